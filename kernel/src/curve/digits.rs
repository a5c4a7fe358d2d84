//! Secret scalars as signed odd digits, and the tables of odd multiples that those select from.
//!
//! An odd number below 2^n is the sum of ±2^j over all j below n, where the signs are the bits of
//! its half with a one on top. An even scalar k is taken as −(q − k). No digit is zero, and a sum
//! of leading or of trailing digits is odd. So while a power is built up, a partial result is never
//! the identity nor ± the next term, until the last addition, where the order q comes into reach.

use zeroize::Zeroizing;

use super::affine::Adder;
use super::equation::Equation;
use super::field::{Affine, Field, MAX_WORDS, NEGATIVE};
use super::rows::{Rows, even_ranges};
use crate::bignum::secret::{Buffer, mask, zeroed};
use crate::bignum::words;

pub struct Digits {
    /// Window after window, from the lowest.
    digits: Buffer<u8>,
    lanes: usize,
    columns: usize,
    pub windows: usize,
}

impl Digits {
    /// Digits of `width` bits for `count` scalars, and arbitrary ones for the lanes left over.
    pub fn new(scalars: Rows, count: usize, lanes: usize, order: &[u64], width: usize) -> Self {
        let (windows, columns) = (windows(order, width), count.next_multiple_of(lanes));
        let mut digits = zeroed(windows * columns);
        let mut odd = Zeroizing::new([0; MAX_WORDS + 1]);
        for column in 0..count {
            let scalar = scalars.row(column);
            let even = mask(!scalar[0] & 1);
            words::subtract(&mut odd[..order.len()], order, scalar);
            for (word, &kept) in odd.iter_mut().zip(scalar) {
                *word = (*word & even) | (kept & !even);
            }
            for window in 0..windows {
                let top = u64::from(window == windows - 1) << (width - 1);
                let signs = (words::bits(&*odd, window * width + 1, width) | top) ^ even;
                let negative = (signs >> (width - 1) & 1).wrapping_sub(1);
                let position = (signs ^ negative) % (1 << (width - 1));
                digits[window * columns + column] = position as u8 | (negative as u8 & NEGATIVE);
            }
        }
        Self {
            digits,
            lanes,
            columns,
            windows,
        }
    }

    /// One window's digits for the lanes of one vector.
    #[inline(always)]
    pub fn at(&self, window: usize, vector: usize) -> &[u8] {
        &self.digits[window * self.columns + vector * self.lanes..][..self.lanes]
    }
}

/// How many digits of `width` bits a scalar has.
pub fn windows(order: &[u64], width: usize) -> usize {
    words::vartime_bit_length(order).div_ceil(width)
}

impl<F: Field> Equation<F> {
    /// The digits' multiples, from a table of odd ones. See `Field::lookup` for `shared`.
    #[inline(always)]
    pub fn multiple(&self, table: &[Affine<F>], digits: &[u8], shared: bool) -> Affine<F> {
        let f = &self.f;
        let mut point = f.lookup(table, digits, shared);
        point.y = f.select(f.signs(digits), &self.negate(&point.y), &point.y);
        point
    }

    /// For each point in turn, 1, 3, ..., 2^`width` − 1 times it. None is the identity.
    #[inline(never)]
    pub fn odd_multiples(&self, points: &[Affine<F>], width: usize) -> Buffer<Affine<F>> {
        let entries = 1 << (width - 1);
        let mut tables = zeroed(points.len() * entries);
        for (table, point) in tables.chunks_exact_mut(entries).zip(points) {
            table[0] = *point;
        }
        let most = F::BATCH.min(tables.len() / 2).max(points.len());
        let (mut sums, mut terms, mut adder) = (zeroed(most), zeroed(most), Adder::new(self, most));
        let mut steps = Buffer::new(points.into());
        // Each level doubles the entries that are known, by adding twice their count to each.
        for level in 0..width - 1 {
            terms[..steps.len()].copy_from_slice(&steps);
            adder.add(&mut steps, &terms[..points.len()]);
            let known = |index: usize| (index >> level) * entries + index % (1 << level);
            for range in even_ranges(points.len() << level, most) {
                for (slot, index) in range.clone().enumerate() {
                    (sums[slot], terms[slot]) = (tables[known(index)], steps[index >> level]);
                }
                adder.add_distinct(&mut sums[..range.len()], &terms[..range.len()]);
                for (sum, index) in sums.iter().zip(range) {
                    tables[known(index) + (1 << level)] = *sum;
                }
            }
        }
        tables
    }
}
