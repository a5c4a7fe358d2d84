//! Square roots of public numbers, by the method of Tonelli and Shanks.
//!
//! Here the order less one is 2^s·t, with t odd.

use super::ring::Ring;
use crate::bignum::words;

const WINDOW: usize = 4;

impl<const N: usize> Ring<'_, N> {
    /// s.
    fn twos(&self) -> usize {
        let set = |&position: &usize| words::bits(&self.order.words, position, 1) == 1;
        (1..self.order.bits)
            .find(set)
            .expect("the order is above 1")
    }

    /// `value` to the power 2^`count`.
    fn squarings(&self, value: &[u64; N], count: usize) -> [u64; N] {
        (0..count).fold(*value, |power, _| self.mul(&power, &power))
    }

    /// `base` to the power of the order without its lowest `shift` bits.
    fn vartime_power(&self, base: &[u64; N], shift: usize) -> [u64; N] {
        let mut table = [self.one(); 1 << WINDOW];
        for digit in 1..table.len() {
            table[digit] = self.mul(&table[digit - 1], base);
        }
        let positions = (shift..self.order.bits).step_by(WINDOW).rev();
        positions.fold(self.one(), |power, position| {
            let power = self.squarings(&power, WINDOW);
            match words::bits(&self.order.words, position, WINDOW) {
                0 => power,
                digit => self.mul(&power, &table[digit as usize]),
            }
        })
    }

    /// The power t of the least number that is no square. By Bach's bound a prime has one in range.
    fn root_of_unity(&self, twos: usize) -> Option<[u64; N]> {
        let search = || {
            let candidates = 2..2 * self.order.bits.pow(2) as u64;
            let mut powers = candidates.map(|z| self.vartime_power(&self.small(z), twos));
            let root = powers.find(|power| self.squarings(power, twos - 1) != self.one());
            root.map(Vec::from)
        };
        let root = self.order.root_of_unity.get_or_init(search).as_ref()?;
        Some(self.at(root, 0))
    }

    /// The square root in the lower half of the field, if there is one.
    pub fn vartime_sqrt(&self, value: &[u64; N]) -> Option<[u64; N]> {
        if *value == self.zero() {
            return Some(*value);
        }
        let (one, twos) = (self.one(), self.twos());
        let half = self.vartime_power(value, twos + 1);
        // root² = value·error throughout, and each round lowers the order of the error.
        let mut root = self.mul(&half, value);
        let mut error = self.mul(&half, &root);
        let mut bound = twos;
        while error != one {
            let mut square = error;
            bound = (1..bound).find(|_| {
                square = self.mul(&square, &square);
                square == one
            })?;
            let step = self.squarings(&self.root_of_unity(twos)?, twos - bound - 1);
            root = self.mul(&root, &step);
            error = self.mul(&error, &self.mul(&step, &step));
        }
        let other = self.neg(&root);
        let lower = words::vartime_less(&self.leave(&root), &self.leave(&other));
        Some(if lower { root } else { other })
    }
}
