//! Pippenger's bucket method, for public exponents.
//!
//! Each lane takes another window of the same exponent, so no two lanes ever want one bucket.

use rayon::prelude::*;

use super::Result;
use super::backend::{Backend, Limb};
use super::naturals::Naturals;
use super::products::{first_lane, join_windows, multi_power};
use super::ring::{Element, Ring, Scratch};
use super::secret::{Buffer, try_zeroed};
use super::words;

/// Fewer terms do not pay for combining the buckets.
const MIN_TERMS: usize = 64;

/// The most that one thread's buckets take.
const MAX_BUCKET_BYTES: usize = 32 << 20;

pub fn vartime_multi_power<B: Backend>(
    ring: &Ring<B>,
    bases: &Naturals,
    exponents: &Naturals,
) -> Result<Naturals> {
    if bases.len() < MIN_TERMS {
        return multi_power(ring, bases, exponents);
    }
    let loaded = load_rows(ring, bases)?;
    let window = best_window(ring, exponents);
    let count = exponents.bits().div_ceil(window);
    let passes: Vec<_> = (0..count.div_ceil(B::LANES))
        .into_par_iter()
        .map_init(
            || Buckets::new(ring, window),
            |buckets, pass| {
                buckets.fill(&loaded, exponents, pass * B::LANES);
                buckets.combine()
            },
        )
        .collect();
    let partials: Vec<_> = (0..count)
        .map(|position| ring.rearrange(&passes[position / B::LANES], |_| Some(position % B::LANES)))
        .collect();
    let partials = partials.iter().map(|partial| &partial[..]);
    first_lane(
        ring,
        join_windows(ring, partials, window, &mut ring.scratch()),
    )
}

/// For each bit position of the selectors, the product of the bases whose selector has that bit.
///
/// A base goes into one bucket for each window of its selector, so it takes part in a window's
/// worth of products for the price of one.
pub fn vartime_bit_products<B: Backend>(
    ring: &Ring<B>,
    bases: &Naturals,
    selectors: &Naturals,
) -> Result<Naturals> {
    let loaded = load_rows(ring, bases)?;
    let passes = |window: usize| selectors.bits().div_ceil(window * B::LANES);
    let window = (1..=widest_window(ring))
        .min_by_key(|&window| passes(window) * (bases.len() + (B::LANES.min(2) << window)))
        .unwrap_or(1);
    Naturals::build(selectors.bits(), ring.bits(), |out, stride| {
        let tasks = out.par_chunks_mut(window * B::LANES * stride).enumerate();
        tasks.for_each(|(pass, out)| {
            let (mut buckets, mut scratch) = (Buckets::new(ring, window), ring.scratch());
            buckets.fill(&loaded, selectors, pass * B::LANES);
            for bit in (0..window).rev() {
                let mut rows = vec![0; B::LANES * stride];
                ring.store(&mut buckets.fold(bit), &mut rows, &mut scratch);
                let places = out.chunks_exact_mut(stride).skip(bit).step_by(window);
                for (place, row) in places.zip(rows.chunks_exact(stride)) {
                    place.copy_from_slice(row);
                }
            }
        });
        Ok(())
    })
}

/// The residues, each with its limbs side by side.
fn load_rows<B: Backend>(ring: &Ring<B>, bases: &Naturals) -> Result<Buffer<u64>> {
    let len = ring.element_len();
    let mut loaded = try_zeroed(bases.len().next_multiple_of(B::LANES), len)?;
    loaded
        .par_chunks_mut(B::LANES * len)
        .enumerate()
        .for_each_init(
            || ring.scratch(),
            |scratch, (index, rows)| {
                let element = ring.load(bases, index * B::LANES, scratch);
                for (lane, row) in rows.chunks_exact_mut(len).enumerate() {
                    read_lane(row, &element, lane);
                }
            },
        );
    Ok(loaded)
}

fn widest_window<B: Backend>(ring: &Ring<B>) -> usize {
    let fitting = (MAX_BUCKET_BYTES / size_of_val(ring.one())).ilog2() as usize;
    fitting.min(16)
}

/// A pass costs a product for each exponent that reaches it, and up to two for each bucket.
fn best_window<B: Backend>(ring: &Ring<B>, exponents: &Naturals) -> usize {
    let total_bits: usize = exponents.rows().map(words::vartime_bit_length).sum();
    let cost = |window: usize| {
        let passes = |bits: usize| bits.div_ceil(window * B::LANES);
        // A single lane saves the product that would fill an empty bucket.
        let per_pass = B::LANES.min(2) << window;
        passes(total_bits.div_ceil(exponents.len())) * exponents.len()
            + passes(exponents.bits()) * per_pass
    };
    (1..=widest_window(ring))
        .min_by_key(|&window| cost(window))
        .unwrap_or(1)
}

fn read_lane<L: Limb>(row: &mut [u64], element: &[L], lane: usize) {
    for (word, limb) in row.iter_mut().zip(element) {
        *word = limb.lanes()[lane];
    }
}

fn write_lane<L: Limb>(element: &mut [L], lane: usize, row: &[u64]) {
    for (limb, &word) in element.iter_mut().zip(row) {
        limb.lanes_mut()[lane] = word;
    }
}

/// A bucket for each digit and lane. Each holds one number's limbs side by side.
struct Buckets<'a, B: Backend> {
    ring: &'a Ring<B>,
    window: usize,
    rows: Vec<u64>,
    filled: Vec<bool>,
    scratch: Scratch<B>,
}

impl<'a, B: Backend> Buckets<'a, B> {
    fn new(ring: &'a Ring<B>, window: usize) -> Self {
        let count = B::LANES << window;
        Self {
            ring,
            window,
            rows: vec![0; count * ring.element_len()],
            filled: vec![false; count],
            scratch: ring.scratch(),
        }
    }

    fn row(&mut self, bucket: usize) -> &mut [u64] {
        let len = self.ring.element_len();
        &mut self.rows[bucket * len..][..len]
    }

    /// Lane l of bucket d becomes the product of the bases with digit d in window `first + l`.
    fn fill(&mut self, bases: &[u64], exponents: &Naturals, first: usize) {
        let (ring, window) = (self.ring, self.window);
        let (mut contents, mut factor) = (ring.zero(), ring.zero());
        let mut occupied = Vec::with_capacity(B::LANES);
        self.filled.fill(false);
        for (base, exponent) in bases.chunks_exact(ring.element_len()).zip(exponents.rows()) {
            for lane in 0..B::LANES {
                let digit = words::bits(exponent, (first + lane) * window, window) as usize;
                let bucket = digit * B::LANES + lane;
                if self.filled[bucket] {
                    write_lane(&mut contents, lane, self.row(bucket));
                    occupied.push(bucket);
                } else if digit != 0 {
                    self.row(bucket).copy_from_slice(base);
                    self.filled[bucket] = true;
                }
            }
            if occupied.is_empty() {
                continue;
            }
            for (limb, &word) in factor.iter_mut().zip(base) {
                *limb = B::Limb::from_fn(|_| word);
            }
            ring.multiply(&mut contents, &factor, &mut self.scratch);
            for bucket in occupied.drain(..) {
                read_lane(self.row(bucket), &contents, bucket % B::LANES);
            }
        }
    }

    /// The buckets of one digit, with ones for the empty ones. False if all are empty.
    fn read(&mut self, digit: usize, out: &mut [B::Limb]) -> bool {
        let first = digit * B::LANES;
        out.copy_from_slice(self.ring.one());
        for lane in 0..B::LANES {
            if self.filled[first + lane] {
                write_lane(out, lane, self.row(first + lane));
            }
        }
        self.filled[first..][..B::LANES].contains(&true)
    }

    /// The product of the buckets whose digit has `bit`, which is the highest still in use. Each
    /// is merged into the bucket of its digit without that bit.
    fn fold(&mut self, bit: usize) -> Element<B> {
        let ring = self.ring;
        let mut total = Element::<B>::new(ring.one().into());
        let (mut upper, mut lower) = (ring.zero(), ring.zero());
        for digit in 0..1 << bit {
            if !self.read(digit + (1 << bit), &mut upper) {
                continue;
            }
            ring.multiply(&mut total, &upper, &mut self.scratch);
            if self.read(digit, &mut lower) {
                ring.multiply(&mut upper, &lower, &mut self.scratch);
            }
            for lane in 0..B::LANES {
                read_lane(self.row(digit * B::LANES + lane), &upper, lane);
                self.filled[digit * B::LANES + lane] = true;
            }
        }
        total
    }

    /// Π bucket(d)^d, as the product of the running products from the highest digit down.
    fn combine(&mut self) -> Element<B> {
        let ring = self.ring;
        let mut running = Element::<B>::new(ring.one().into());
        let (mut total, mut factor) = (running.clone(), ring.zero());
        let highest = self.filled.iter().rposition(|&filled| filled).unwrap_or(0) / B::LANES;
        for digit in (1..=highest).rev() {
            if self.read(digit, &mut factor) {
                ring.multiply(&mut running, &factor, &mut self.scratch);
            }
            ring.multiply(&mut total, &running, &mut self.scratch);
        }
        total
    }
}
