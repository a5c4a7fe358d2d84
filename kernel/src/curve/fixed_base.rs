//! Multiples of one point in constant time: a look-up and an addition for each window.

use super::affine::Adder;
use super::digits::{Digits, windows};
use super::equation::Equation;
use super::field::{Affine, Field};
use super::rows::{Rows, even_ranges};
use crate::bignum::secret::{Buffer, zeroed};

/// The bits of a digit.
const WIDTH: usize = 6;
const ENTRIES: usize = 1 << (WIDTH - 1);

/// For fewer vectors than this, an inversion a window costs more than affine additions save.
const FEWEST_AFFINE: usize = 40;

pub struct Table<F: Field> {
    /// For each window, the odd multiples of its weight times the base, spread over the lanes.
    entries: Buffer<Affine<F>>,
    /// Whether the base is the identity, and the entries are the generator's instead.
    absent: F::Mask,
}

impl<F: Field> Table<F> {
    pub fn new(curve: &Equation<F>, base: Rows) -> Self {
        let windows = windows(&curve.order, WIDTH);
        let mut base = curve.load_points(base, F::LANES);
        let absent = curve.replace_identities(&mut base)[0];
        let (mut chain, mut weighted) = (zeroed(windows), curve.lift(&base[0]));
        for link in chain.iter_mut() {
            *link = weighted;
            curve.double(&mut weighted, WIDTH);
        }
        // So far all lanes are alike. Now each takes a window, and in the end an entry.
        let chain = curve.normalise(&chain);
        let mut bases = zeroed(windows.div_ceil(F::LANES));
        for window in 0..bases.len() * F::LANES {
            set_point::<F>(&mut bases, window, &chain[window % windows], 0);
        }
        let multiples = curve.odd_multiples(&bases, WIDTH);
        let mut entries = zeroed(windows * ENTRIES / F::LANES);
        for index in 0..windows * ENTRIES {
            let (window, entry) = (index / ENTRIES, index % ENTRIES);
            let source = &multiples[window / F::LANES * ENTRIES + entry];
            set_point::<F>(&mut entries, index, source, window % F::LANES);
        }
        Self { entries, absent }
    }

    pub fn powers(&self, curve: &Equation<F>, scalars: Rows, out: &mut [u64]) {
        let width = 2 * curve.words;
        for range in even_ranges(scalars.len(), F::BATCH * F::LANES) {
            let (part, count) = (scalars.part(range.clone()), range.len());
            let digits = Digits::new(part, count, F::LANES, &curve.order, WIDTH);
            let vectors = count.div_ceil(F::LANES);
            let mut powers = if vectors < FEWEST_AFFINE {
                self.one_by_one(curve, &digits, vectors)
            } else {
                self.together(curve, &digits, vectors)
            };
            // `vec!` would branch on whether the mask is zero.
            let mut absent = zeroed(vectors);
            absent.fill(self.absent);
            curve.restore_identities(&mut powers, &absent);
            curve.store_points(&powers, &mut out[range.start * width..range.end * width]);
        }
    }

    /// One window's terms.
    #[inline(never)]
    fn look_up(
        &self,
        curve: &Equation<F>,
        digits: &Digits,
        window: usize,
        terms: &mut [Affine<F>],
    ) {
        let table = &self.entries[window * ENTRIES / F::LANES..][..ENTRIES / F::LANES];
        entered!(curve.f, {
            for (vector, term) in terms.iter_mut().enumerate() {
                *term = curve.multiple(table, digits.at(window, vector), true);
            }
        });
    }

    fn one_by_one(&self, curve: &Equation<F>, digits: &Digits, len: usize) -> Buffer<Affine<F>> {
        let (mut sums, mut terms) = (zeroed(len), zeroed(len));
        for window in 0..digits.windows {
            self.look_up(curve, digits, window, &mut terms);
            for (sum, term) in sums.iter_mut().zip(terms.iter()) {
                if window == 0 {
                    *sum = curve.lift(term);
                } else if window < digits.windows - 1 {
                    curve.add_distinct(sum, term);
                } else {
                    curve.add(sum, term, false);
                }
            }
        }
        curve.normalise(&sums)
    }

    fn together(&self, curve: &Equation<F>, digits: &Digits, len: usize) -> Buffer<Affine<F>> {
        let (mut sums, mut terms, mut adder) = (zeroed(len), zeroed(len), Adder::new(curve, len));
        self.look_up(curve, digits, 0, &mut sums);
        for window in 1..digits.windows {
            self.look_up(curve, digits, window, &mut terms);
            if window < digits.windows - 1 {
                adder.add_distinct(&mut sums, &terms);
            } else {
                adder.add(&mut sums, &terms);
            }
        }
        sums
    }
}

/// Copies one lane of `source` to point `index` of `points`.
fn set_point<F: Field>(points: &mut [Affine<F>], index: usize, source: &Affine<F>, lane: usize) {
    let target = &mut points[index / F::LANES];
    F::set_point(target, index % F::LANES, &F::point(source, lane));
}
