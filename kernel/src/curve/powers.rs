//! Multiples of variable points, and their sum, in constant time.

use super::affine::Adder;
use super::digits::{Digits, windows};
use super::equation::Equation;
use super::field::{Affine, Field, Pair};
use super::jacobian::Jacobian;
use super::rows::{Rows, even_ranges};
use crate::bignum::secret::zeroed;
use crate::bignum::words;

/// The bits of a digit, where each point needs a table of its own.
const WIDTH: usize = 5;
const ENTRIES: usize = 1 << (WIDTH - 1);

impl<F: Field> Equation<F> {
    /// How many points get their tables at once.
    const BLOCK: usize = F::BATCH / 4 * F::LANES;

    pub fn powers(&self, points: Rows, scalars: Rows, out: &mut [u64]) {
        for range in even_ranges(out.len() / points.width, Self::BLOCK) {
            let (rows, count) = (scalars.part(range.clone()), range.len());
            let digits = Digits::new(rows, count, F::LANES, &self.order, WIDTH);
            let mut bases = self.load_points(points.part(range.clone()), count);
            let absent = self.replace_identities(&mut bases);
            let tables = self.odd_multiples(&bases, WIDTH);
            let mut sums = zeroed(bases.len());
            for (vector, table) in tables.chunks_exact(ENTRIES).enumerate() {
                let term = |window| self.multiple(table, digits.at(window, vector), false);
                let sum = &mut sums[vector];
                *sum = self.lift(&term(digits.windows - 1));
                for window in (1..digits.windows - 1).rev() {
                    self.double(sum, WIDTH);
                    self.add_distinct(sum, &term(window));
                }
                self.double(sum, WIDTH);
                self.add(sum, &term(0), false);
            }
            let mut powers = self.normalise(&sums);
            self.restore_identities(&mut powers, &absent);
            let out = &mut out[range.start * points.width..range.end * points.width];
            self.store_points(&powers, out);
        }
    }

    /// Doubles and adds, for a public scalar that is positive and shorter than the order.
    pub fn vartime_powers(&self, points: Rows, scalar: &[u64], out: &mut [u64]) {
        let mut bases = self.load_points(points, points.len());
        let absent = self.replace_identities(&mut bases);
        let mut sums = zeroed(bases.len());
        for (sum, base) in sums.iter_mut().zip(bases.iter()) {
            *sum = self.lift(base);
            for bit in (0..words::vartime_bit_length(scalar) - 1).rev() {
                self.double(sum, 1);
                if words::bits(scalar, bit, 1) == 1 {
                    self.add_distinct(sum, base);
                }
            }
        }
        let mut powers = self.normalise(&sums);
        self.restore_identities(&mut powers, &absent);
        self.store_points(&powers, out);
    }

    /// The sum of the multiples, in one part for each lane.
    ///
    /// Each window's terms are added up apart, so all points share the doublings. Several rows of
    /// such sums are kept, to fill a batch.
    pub fn multi_power(&self, points: Rows, scalars: Rows, out: &mut [u64]) {
        let (f, windows) = (&self.f, windows(&self.order, WIDTH));
        let rows = (F::BATCH / windows).clamp(1, points.len().div_ceil(F::LANES));
        let (mut sums, mut terms) = (zeroed(rows * windows), zeroed(rows * windows));
        let (mut adder, mut started) = (Adder::new(self, sums.len()), false);
        for range in even_ranges(points.len(), Self::BLOCK) {
            let (part, count) = (scalars.part(range.clone()), range.len());
            let digits = Digits::new(part, count, F::LANES, &self.order, WIDTH);
            let mut bases = self.load_points(points.part(range), count);
            let absent = self.replace_identities(&mut bases);
            let tables = self.odd_multiples(&bases, WIDTH);
            for vectors in even_ranges(bases.len(), rows) {
                let len = vectors.len() * windows;
                entered!(f, {
                    for (row, vector) in terms.chunks_exact_mut(windows).zip(vectors) {
                        let table = &tables[vector * ENTRIES..][..ENTRIES];
                        for (window, term) in row.iter_mut().enumerate() {
                            let multiple = self.multiple(table, digits.at(window, vector), false);
                            *term = self.select(absent[vector], &Pair::default(), &multiple);
                        }
                    }
                });
                if std::mem::replace(&mut started, true) {
                    adder.add(&mut sums[..len], &terms[..len]);
                } else {
                    sums[..len].copy_from_slice(&terms[..len]);
                }
            }
        }
        adder.fold(&mut sums, windows);
        self.horner(&sums[..windows], WIDTH, false, out);
    }

    /// The sum of 2^(`width`·i) times term i.
    #[inline(never)]
    pub fn horner(&self, terms: &[Affine<F>], width: usize, public: bool, out: &mut [u64]) {
        let mut sum = Jacobian::<F>::default();
        for (index, term) in terms.iter().rev().enumerate() {
            self.double(&mut sum, width * index.min(1));
            if !(public && F::LANES == 1 && self.f.any(self.f.is_zero(&term.y))) {
                self.add(&mut sum, term, public);
            }
        }
        self.store_points(&self.normalise(&[sum]), out);
    }
}
