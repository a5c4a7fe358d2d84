//! The sum of multiples for public scalars, by Pippenger's buckets, with affine additions only.
//!
//! One step does all the work: sort points into buckets, and add each bucket's points in pairs,
//! round after round, so that a round is one large batch however the scalars fall. It is taken
//! three times: with the scalars' signed digits, with the halves of the buckets' numbers, and with
//! the bits of those. What is left is one point for each power of two.

use std::ops::Range;

use super::affine::Adder;
use super::equation::Equation;
use super::field::{Affine, Field, Pair};
use super::rows::{Rows, even_ranges};
use crate::bignum::secret::{Buffer, zeroed};
use crate::bignum::words;

/// Windows are taken together until they have this many terms, so that late rounds stay large.
const TERMS_AT_ONCE: usize = 16_384;

/// The width of digit that takes the fewest additions, and the number of digits.
pub fn plan(terms: usize, bits: usize) -> (usize, usize) {
    // Signed digits need a bit more.
    let plans = (2..=16).map(|width| (width, (bits + 1).div_ceil(width)));
    let additions = |&(width, windows): &(usize, usize)| windows * (terms + (3 << width) / 4);
    plans.min_by_key(additions).expect("there are widths")
}

/// From −2^(width − 1) to 2^(width − 1). It lends its top bit to the next digit, as in Booth's
/// recoding, so no carry runs along the scalar.
#[inline]
fn digit(scalar: &[u64], window: usize, width: usize) -> i64 {
    let bits = match window {
        0 => words::bits(scalar, 0, width) << 1,
        _ => words::bits(scalar, window * width - 1, width + 1),
    };
    bits.div_ceil(2).cast_signed() - (bits >> width << width).cast_signed()
}

#[derive(Clone, Copy)]
struct Term {
    bucket: u32,
    point: u32,
}

fn term(bucket: usize, point: usize) -> Term {
    Term {
        bucket: bucket as u32,
        point: point as u32,
    }
}

type Point<F> = Pair<<F as Field>::Lane>;

/// The buckets that got any term, and their sums.
struct Filled<F: Field> {
    buckets: Vec<usize>,
    sums: Vec<Point<F>>,
}

struct Sorter<'a, F: Field> {
    adder: Adder<'a, F>,
    left: Buffer<Affine<F>>,
    right: Buffer<Affine<F>>,
    sorted: Vec<Point<F>>,
    /// Once two points have had the same x, any sum may be the identity.
    careful: bool,
}

impl<F: Field> Sorter<'_, F> {
    /// Appends the sums of `terms`, which count their buckets from the start of `at`.
    fn fill(&mut self, out: &mut Filled<F>, points: &[Point<F>], terms: &[Term], at: Range<usize>) {
        let mut ends = vec![0; at.len() + 1];
        for term in terms {
            ends[term.bucket as usize + 1] += 1;
        }
        let mut runs = Vec::new();
        for bucket in 0..at.len() {
            ends[bucket + 1] += ends[bucket];
            if ends[bucket + 1] > ends[bucket] {
                out.buckets.push(at.start + bucket);
                runs.push(ends[bucket]..ends[bucket + 1]);
            }
        }
        let len = terms.len().max(self.sorted.len());
        self.sorted.resize(len, Pair::default());
        for term in terms {
            let end = &mut ends[term.bucket as usize];
            self.sorted[*end] = points[term.point as usize];
            *end += 1;
        }
        self.add_runs(runs.clone());
        out.sums
            .extend(runs.iter().map(|run| self.sorted[run.start]));
    }

    /// Leaves the sum of each run of sorted points at its start.
    fn add_runs(&mut self, mut runs: Vec<Range<usize>>) {
        let mut pairs = Vec::new();
        while !runs.is_empty() {
            pairs.clear();
            runs.retain_mut(|run| {
                let middle = run.start + run.len().div_ceil(2);
                pairs.extend((run.start..).zip(middle..run.end));
                run.end = middle;
                run.len() > 1
            });
            for range in even_ranges(pairs.len(), self.left.len() * F::LANES) {
                self.add_pairs(&pairs[range]);
            }
        }
    }

    fn add_pairs(&mut self, pairs: &[(usize, usize)]) {
        let len = pairs.len().div_ceil(F::LANES);
        let (left, right) = (&mut self.left[..len], &mut self.right[..len]);
        for slot in 0..len * F::LANES {
            let (first, second) = pairs[slot.min(pairs.len() - 1)];
            let (vector, lane) = (slot / F::LANES, slot % F::LANES);
            F::set_point(&mut left[vector], lane, &self.sorted[first]);
            F::set_point(&mut right[vector], lane, &self.sorted[second]);
        }
        if self.careful || !self.adder.try_add(left, right) {
            self.careful = true;
            self.adder.add(left, right);
        }
        for (slot, &(first, _)) in pairs.iter().enumerate() {
            self.sorted[first] = F::point(&left[slot / F::LANES], slot % F::LANES);
        }
    }
}

impl<F: Field> Filled<F> {
    fn new() -> Self {
        Self {
            buckets: Vec::new(),
            sums: Vec::new(),
        }
    }
}

impl<F: Field> Equation<F> {
    /// Each point, followed by its negative.
    fn with_negatives(&self, points: Rows) -> Vec<Point<F>> {
        let mut both = Vec::with_capacity(2 * points.len());
        for range in even_ranges(points.len(), F::BATCH * F::LANES) {
            for point in self
                .load_points(points.part(range.clone()), range.len())
                .iter()
            {
                let y = self.negate(&point.y);
                let negative = Pair { x: point.x, y };
                let lanes = 0..F::LANES.min(range.end - both.len() / 2);
                both.extend(lanes.flat_map(|lane| [point, &negative].map(|p| F::point(p, lane))));
            }
        }
        both
    }

    /// What some windows of `width` bits add to the sum: a point for each of their bits, which
    /// counts two to the power of that bit's position.
    pub fn vartime_bit_sums(
        &self,
        points: Rows,
        scalars: Rows,
        width: usize,
        windows: Range<usize>,
        out: &mut [u64],
    ) {
        let most = F::BATCH.min((points.len() * windows.len() * 2).div_ceil(F::LANES));
        let mut sorter = Sorter {
            adder: Adder::new(self, most),
            left: zeroed(most),
            right: zeroed(most),
            sorted: Vec::new(),
            careful: false,
        };
        let signed = self.with_negatives(points);
        let is_present = |&index: &usize| points.row(index).iter().any(|&word| word != 0);
        let present = Vec::from_iter((0..points.len()).filter(is_present));

        // A bucket's number is its window, followed by `width` bits for its weight.
        let (mut digits, mut terms) = (Filled::new(), Vec::new());
        for group in even_ranges(windows.len(), TERMS_AT_ONCE.div_ceil(points.len())) {
            terms.clear();
            for (row, window) in group.clone().enumerate() {
                for &index in &present {
                    let digit = digit(scalars.row(index), windows.start + window, width);
                    if digit != 0 {
                        let bucket = row << width | digit.unsigned_abs() as usize;
                        terms.push(term(bucket, 2 * index + usize::from(digit < 0)));
                    }
                }
            }
            let buckets = group.start << width..group.end << width;
            sorter.fill(&mut digits, &signed, &terms, buckets);
        }

        // Here it is the position of a half's lowest bit, followed by that half.
        let (low, high, positions) = (width / 2, width.div_ceil(2), windows.len() * width);
        terms.clear();
        for (index, bucket) in digits.buckets.iter().enumerate() {
            let (position, weight) = ((bucket >> width) * width, bucket % (1 << width));
            let halves = [
                (position, weight % (1 << low)),
                (position + low, weight >> low),
            ];
            for (position, half) in halves.into_iter().filter(|&(_, half)| half != 0) {
                terms.push(term(position << high | half, index));
            }
        }
        let mut halves = Filled::new();
        sorter.fill(&mut halves, &digits.sums, &terms, 0..positions << high);

        terms.clear();
        for (index, bucket) in halves.buckets.iter().enumerate() {
            let set = (0..high).filter(|bit| bucket >> bit & 1 == 1);
            terms.extend(set.map(|bit| term((bucket >> high) + bit, index)));
        }
        let mut bits = Filled::new();
        sorter.fill(&mut bits, &halves.sums, &terms, 0..positions);

        let mut sums = zeroed(positions.div_ceil(F::LANES));
        for (position, sum) in bits.buckets.iter().zip(&bits.sums) {
            F::set_point(&mut sums[position / F::LANES], position % F::LANES, sum);
        }
        self.store_points(&sums, out);
    }
}
