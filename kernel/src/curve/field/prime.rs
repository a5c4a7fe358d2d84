//! A prime, and the operations on plain numbers modulo it that every field shares.

use crypto_bigint::{JacobiSymbol, Odd, U576};

use super::inverse::invert;
use crate::bignum::{jacobi, words};

/// The words of a number in the largest size class.
pub const MAX_WORDS: usize = 9;
/// Eleven lane limbs hold four times a prime of this many bits.
const MAX_BITS: usize = 570;

const P256: [u64; 4] = [u64::MAX, 0xffff_ffff, 0, 0xffff_ffff_0000_0001];

#[derive(Clone, PartialEq)]
pub struct Prime {
    /// 4, 6 or 9 of them: the size class.
    pub words: Vec<u64>,
    pub bits: usize,
}

impl Prime {
    /// Nothing for an even number, or one of a size that no class takes. Primality is not tested.
    pub fn new(number: &[u64]) -> Option<Self> {
        let bits = words::vartime_bit_length(number);
        let len = [4, 6, MAX_WORDS].into_iter().find(|len| 64 * len >= bits)?;
        let words = Vec::from_iter((0..len).map(|index| words::at(number, index)));
        ((128..=MAX_BITS).contains(&bits) && words[0] & 1 == 1).then_some(Self { words, bits })
    }

    pub fn is_p256(&self) -> bool {
        self.words == P256
    }

    /// −1/p modulo 2^64, by Newton's iteration.
    pub fn montgomery_factor(&self) -> u64 {
        let step = |x: u64, _| x.wrapping_mul(x.wrapping_mul(self.words[0]).wrapping_add(2));
        (0..6).fold(1, step)
    }

    /// 2^`exponent`, reduced.
    pub fn power_of_two(&self, exponent: usize) -> Vec<u64> {
        let len = self.words.len();
        let mut power = vec![0; len + 1];
        power[0] = 1;
        for _ in 0..exponent {
            let half = power.clone();
            words::add(&mut power, &half, &half);
            if !words::vartime_less(&power, &self.words) {
                let double = power.clone();
                words::subtract(&mut power, &double, &self.words);
            }
        }
        power.truncate(len);
        power
    }

    /// `p − a`
    pub fn negate(&self, a: &mut [u64]) {
        let mut copy = [0; MAX_WORDS];
        copy[..a.len()].copy_from_slice(a);
        words::subtract(a, &self.words, &copy);
    }

    /// The inverse in constant time, or zero for zero.
    pub fn invert(&self, out: &mut [u64], a: &[u64]) {
        let invert = match self.words.len() {
            4 => invert::<5>,
            6 => invert::<7>,
            _ => invert::<10>,
        };
        invert(out, a, &self.words, self.montgomery_factor());
    }

    /// Whether `a`, of as many words as the prime, is a square other than zero.
    pub fn vartime_is_square(&self, a: &[u64]) -> bool {
        jacobi::vartime_is_one(a, &self.words).unwrap_or_else(|| {
            let prime = Odd::new(uint(&self.words)).expect("the prime is odd");
            matches!(uint(a).jacobi_symbol_vartime(&prime), JacobiSymbol::One)
        })
    }
}

fn uint(number: &[u64]) -> U576 {
    let mut bytes = [0; U576::BYTES];
    words::write_bytes(&mut bytes, number);
    U576::from_le_slice(&bytes)
}
