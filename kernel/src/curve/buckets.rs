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

/// The positions of two points, and of their sum.
type Addition = [u32; 3];

struct Sorter<'a, F: Field> {
    adder: Adder<'a, F>,
    left: Buffer<Affine<F>>,
    right: Buffer<Affine<F>>,
    /// What is left of each bucket after the first round, one bucket after another.
    partial: Vec<Point<F>>,
    /// Once two points have had the same x, any sum may be the identity.
    careful: bool,
}

impl<F: Field> Sorter<'_, F> {
    /// Appends the sums of `terms`, which count their buckets from the start of `at`.
    fn fill(&mut self, out: &mut Filled<F>, points: &[Point<F>], terms: &[Term], at: Range<usize>) {
        let mut ends = vec![0_u32; at.len() + 1];
        for term in terms {
            ends[term.bucket as usize + 1] += 1;
        }
        for bucket in 0..at.len() {
            ends[bucket + 1] += ends[bucket];
        }
        // Only positions are sorted: the points do not fit the cache, and are read once.
        let mut sorted = vec![0; terms.len()];
        for term in terms {
            let end = &mut ends[term.bucket as usize];
            sorted[*end as usize] = term.point;
            *end += 1;
        }
        let (mut runs, mut additions) = (Vec::new(), Vec::with_capacity(terms.len() / 2));
        let (mut start, mut next) = (0, 0);
        let room = (terms.len() + at.len()).div_ceil(2).min(terms.len());
        self.partial
            .resize(room.max(self.partial.len()), Pair::default());
        for (bucket, &end) in at.zip(&ends) {
            let (pairs, odd) = sorted[start as usize..end as usize].as_chunks();
            if end > start {
                out.buckets.push(bucket);
                runs.push(next..next + (end - start).div_ceil(2));
                additions.extend(pairs.iter().zip(next..).map(|(&[a, b], sum)| [a, b, sum]));
                (next, start) = (next + (end - start).div_ceil(2), end);
            }
            if let &[point] = odd {
                self.partial[next as usize - 1] = points[point as usize];
            }
        }
        self.add(Some(points), &additions);

        let mut open = runs.clone();
        while !open.is_empty() {
            additions.clear();
            open.retain_mut(|run| {
                let middle = (run.start + run.end).div_ceil(2);
                additions.extend((run.start..).zip(middle..run.end).map(|(a, b)| [a, b, a]));
                run.end = middle;
                run.len() > 1
            });
            self.add(None, &additions);
        }
        out.sums
            .extend(runs.iter().map(|run| self.partial[run.start as usize]));
    }

    /// Adds points of `source`, or else partial sums, into partial sums.
    fn add(&mut self, source: Option<&[Point<F>]>, additions: &[Addition]) {
        for range in even_ranges(additions.len(), self.left.len() * F::LANES) {
            let (len, additions) = (range.len().div_ceil(F::LANES), &additions[range]);
            let (left, right) = (&mut self.left[..len], &mut self.right[..len]);
            let source = source.unwrap_or(&self.partial);
            for slot in 0..len * F::LANES {
                let [a, b, _] = additions[slot.min(additions.len() - 1)];
                let (vector, lane) = (slot / F::LANES, slot % F::LANES);
                F::set_point(&mut left[vector], lane, &source[a as usize]);
                F::set_point(&mut right[vector], lane, &source[b as usize]);
            }
            if self.careful || !self.adder.try_add(left, right) {
                self.careful = true;
                self.adder.add(left, right);
            }
            for (slot, &[_, _, sum]) in additions.iter().enumerate() {
                self.partial[sum as usize] = F::point(&left[slot / F::LANES], slot % F::LANES);
            }
        }
    }
}

impl<F: Field> Filled<F> {
    fn new(expected: usize) -> Self {
        Self {
            buckets: Vec::with_capacity(expected),
            sums: Vec::with_capacity(expected),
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
            partial: Vec::new(),
            careful: false,
        };
        let signed = self.with_negatives(points);
        let is_present = |&index: &usize| points.row(index).iter().any(|&word| word != 0);
        let present = Vec::from_iter((0..points.len()).filter(is_present));

        // A bucket's number is its window, followed by `width` bits for its weight.
        let buckets = windows.len() * points.len().min(1 << (width - 1));
        let (mut digits, mut terms) = (Filled::new(buckets), Vec::new());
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
        let mut halves = Filled::new(0);
        sorter.fill(&mut halves, &digits.sums, &terms, 0..positions << high);

        terms.clear();
        for (index, bucket) in halves.buckets.iter().enumerate() {
            let set = (0..high).filter(|bit| bucket >> bit & 1 == 1);
            terms.extend(set.map(|bit| term((bucket >> high) + bit, index)));
        }
        let mut bits = Filled::new(positions);
        sorter.fill(&mut bits, &halves.sums, &terms, 0..positions);

        let mut sums = zeroed(positions.div_ceil(F::LANES));
        for (position, sum) in bits.buckets.iter().zip(&bits.sums) {
            F::set_point(&mut sums[position / F::LANES], position % F::LANES, sum);
        }
        self.store_points(&sums, out);
    }
}
