//! Square roots, with the same steps in every lane.

use super::equation::{Equation, constant};
use super::field::Field;
use crate::bignum::words;

/// The most bits that one product takes from an exponent.
const WINDOW: usize = 4;

/// For p − 1 = 2^s·m with m odd.
pub struct Roots<F: Field> {
    s: usize,
    /// The powers 1, 2, 4, ..., 2^(s − 1) of an element of order 2^s.
    units: Vec<F::Number>,
}

impl<F: Field> Roots<F> {
    pub fn new(curve: &Equation<F>) -> Self {
        let (f, prime) = (&curve.f, curve.f.prime());
        let s = (1..).find(|&bit| words::bits(&prime.words, bit, 1) == 1);
        let s = s.expect("a prime is above one");
        let mut units = Vec::new();
        if s > 1 {
            let mut other = vec![0; curve.words];
            other[0] = 2;
            while prime.vartime_is_square(&other) {
                other[0] += 1;
            }
            let other = constant(f, &other);
            units = power(f, &[other], &prime.words, s);
            for last in 0..s - 1 {
                units.push(f.square(&units[last]));
            }
        }
        Self { s, units }
    }

    /// A root of each square, and nonsense for other numbers. If p = 3 mod 4, the root of a is
    /// a^((p + 1)/4).
    pub fn of(&self, curve: &Equation<F>, squares: &[F::Number]) -> Vec<F::Number> {
        let (f, p) = (&curve.f, &curve.f.prime().words);
        if self.s == 1 {
            let mut successor = vec![0; p.len() + 1];
            words::add(&mut successor, p, &[1]);
            return power(f, squares, &successor, 2);
        }
        // As Tonelli and Shanks do: with r = a^((m + 1)/2), r² = a·a^m, and a^m has order 2^k.
        let root = |(a, w): (&F::Number, F::Number)| {
            let (mut root, mut clear) = (f.mul(a, &w), Vec::new());
            self.logarithm(curve, f.mul(&root, &w), self.s, &mut clear);
            for (unit, &clear) in self.units.iter().zip(&clear[1..]) {
                root = f.select(clear, &root, &f.mul(&root, unit));
            }
            root
        };
        let powers = power(f, squares, p, self.s + 1);
        squares.iter().zip(powers).map(root).collect()
    }

    /// Appends, from the lowest, where the bits of e are clear, for t·u^e = 1 with u the unit of
    /// order 2^`bits`. Taking e by halves costs about s·log s products, and bit by bit s²/2.
    fn logarithm(&self, curve: &Equation<F>, t: F::Number, bits: usize, clear: &mut Vec<F::Mask>) {
        let f = &curve.f;
        if bits == 1 {
            return clear.push(f.is_zero(&f.sub(&t, &curve.one)));
        }
        let (first, low) = (clear.len(), bits / 2);
        self.logarithm(curve, (low..bits).fold(t, |t, _| f.square(&t)), low, clear);
        let factors = self.units[self.s - bits..].iter().zip(&clear[first..]);
        let rest = factors.fold(t, |t, (unit, &clear)| f.select(clear, &t, &f.mul(&t, unit)));
        self.logarithm(curve, rest, bits - low, clear);
    }
}

/// Each base to the power `exponent >> shift`, which is public and not zero. The bases go in step,
/// so that no product waits for the one before it.
#[inline(never)]
fn power<F: Field>(f: &F, bases: &[F::Number], exponent: &[u64], shift: usize) -> Vec<F::Number> {
    let square = |numbers: &mut [F::Number], times| {
        entered!(f, {
            for _ in 0..times {
                for number in numbers.iter_mut() {
                    *number = f.square(number);
                }
            }
        });
    };
    let multiply = |numbers: &mut [F::Number], factors: &[F::Number]| {
        for (number, factor) in numbers.iter_mut().zip(factors) {
            *number = f.mul(number, factor);
        }
    };
    let (mut odd_powers, mut squares) = (vec![bases.to_vec()], bases.to_vec());
    square(&mut squares, 1);
    for last in 0..(1 << (WINDOW - 1)) - 1 {
        odd_powers.push(odd_powers[last].clone());
        multiply(&mut odd_powers[last + 1], &squares);
    }
    let (mut powers, mut end) = (Vec::new(), words::vartime_bit_length(exponent));
    let is_set = |&bit: &usize| words::bits(exponent, bit, 1) == 1;
    while let Some(top) = (shift..end).rfind(is_set) {
        let reach = (top + 1).saturating_sub(WINDOW).max(shift);
        let start = (reach..top).find(is_set).unwrap_or(top);
        let factors = &odd_powers[words::bits(exponent, start, top + 1 - start) as usize / 2];
        if powers.is_empty() {
            powers.clone_from(factors);
        } else {
            square(&mut powers, end - start);
            multiply(&mut powers, factors);
        }
        end = start;
    }
    square(&mut powers, end - shift);
    powers
}
