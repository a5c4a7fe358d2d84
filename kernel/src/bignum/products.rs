//! Products over a whole vector, in constant time: of numbers, of powers, and for inverting.

use std::ops::Range;

use crypto_bigint::{BoxedUint, Odd};
use rayon::prelude::*;
use zeroize::Zeroizing;

use super::backend::Backend;
use super::lookup::select;
use super::naturals::Naturals;
use super::power::{best_window, small_powers, window_digits};
use super::ring::{Element, Ring, Scratch};
use super::secret::try_zeroed;
use super::{Error, Result, words};

/// So many numbers share one true inversion in each lane.
const INVERSIONS_PER_TASK: usize = 1024;

/// The `LANES` numbers from `first` on, with ones past the vector's end.
fn load_factors<B: Backend>(
    ring: &Ring<B>,
    numbers: &Naturals,
    first: usize,
    scratch: &mut Scratch<B>,
) -> Element<B> {
    let loaded = ring.load(numbers, first, scratch);
    ring.rearrange(&loaded, |lane| {
        (first + lane < numbers.len()).then_some(lane)
    })
}

/// The first lane of `x`, as a vector of one.
pub fn first_lane<B: Backend>(ring: &Ring<B>, mut x: Element<B>) -> Result<Naturals> {
    Naturals::build(1, ring.bits(), |out, _| {
        ring.store(&mut x, out, &mut ring.scratch());
        Ok(())
    })
}

/// Gives each thread a share of the positions below `len`, and multiplies all lanes of all results.
fn product_of_shares<B: Backend>(
    ring: &Ring<B>,
    len: usize,
    work: impl Fn(Range<usize>, &mut Scratch<B>) -> Result<Element<B>> + Sync,
) -> Result<Naturals> {
    let share = len.div_ceil(rayon::current_num_threads()).max(1);
    let share = share.next_multiple_of(B::LANES);
    let parts: Vec<_> = (0..len.div_ceil(share))
        .into_par_iter()
        .map(|task| {
            work(
                task * share..len.min((task + 1) * share),
                &mut ring.scratch(),
            )
        })
        .collect();
    let (mut total, scratch) = (Element::<B>::new(ring.one().into()), &mut ring.scratch());
    for part in parts {
        ring.multiply(&mut total, &part?, scratch);
    }
    for bit in 0..B::LANES.ilog2() {
        let neighbours = ring.rearrange(&total, |lane| Some(lane ^ (1 << bit)));
        ring.multiply(&mut total, &neighbours, scratch);
    }
    first_lane(ring, total)
}

pub fn product<B: Backend>(ring: &Ring<B>, numbers: &Naturals) -> Result<Naturals> {
    product_of_shares(ring, numbers.len(), |share, scratch| {
        let mut total = Element::<B>::new(ring.one().into());
        for first in share.step_by(B::LANES) {
            ring.multiply(
                &mut total,
                &load_factors(ring, numbers, first, scratch),
                scratch,
            );
        }
        Ok(total)
    })
}

/// Straus's method with its loops exchanged: a running product for each window, so that a single
/// base's table is needed at a time, and all bases share the squarings at the end.
pub fn multi_power<B: Backend>(
    ring: &Ring<B>,
    bases: &Naturals,
    exponents: &Naturals,
) -> Result<Naturals> {
    let (len, window) = (ring.element_len(), best_window(exponents.bits()));
    product_of_shares(ring, bases.len(), |share, scratch| {
        let mut partials = try_zeroed(exponents.bits().div_ceil(window), len)?;
        let mut factor = ring.zero();
        for first in share.clone().step_by(B::LANES) {
            let base = load_factors(ring, bases, first, scratch);
            let table = small_powers(ring, &base, 1 << window, scratch);
            for (position, partial) in partials.chunks_exact_mut(len).enumerate() {
                let digits = window_digits(exponents, first, position, window);
                if first == share.start {
                    select(ring.backend(), partial, &table, digits);
                } else {
                    select(ring.backend(), &mut factor, &table, digits);
                    ring.multiply(partial, &factor, scratch);
                }
            }
        }
        Ok(join_windows(
            ring,
            partials.chunks_exact(len),
            window,
            scratch,
        ))
    })
}

/// Π partialᵢ^(2^(window·i)), by Horner's rule.
pub fn join_windows<'a, B: Backend>(
    ring: &Ring<B>,
    partials: impl DoubleEndedIterator<Item = &'a [B::Limb]>,
    window: usize,
    scratch: &mut Scratch<B>,
) -> Element<B> {
    let mut descending = partials.rev();
    let mut total = Element::<B>::new(descending.next().unwrap_or(ring.one()).into());
    for partial in descending {
        for _ in 0..window {
            ring.square(&mut total, scratch);
        }
        ring.multiply(&mut total, partial, scratch);
    }
    total
}

/// Montgomery's trick: three products a number, and one inversion for all.
pub fn invert<B: Backend>(ring: &Ring<B>, numbers: &Naturals) -> Result<Naturals> {
    Naturals::build(numbers.len(), ring.bits(), |out, stride| {
        let tasks = out.par_chunks_mut(INVERSIONS_PER_TASK * stride).enumerate();
        tasks.try_for_each(|(task, out)| {
            let scratch = &mut ring.scratch();
            let lanes = B::LANES.min(out.len() / stride);
            let mut running = Element::<B>::new(ring.one().into());
            let mut steps = Vec::new();
            let firsts = (task * INVERSIONS_PER_TASK..).step_by(B::LANES);
            for (rows, first) in out.chunks_mut(B::LANES * stride).zip(firsts) {
                let (before, factor) = (running.clone(), ring.load(numbers, first, scratch));
                ring.multiply(&mut running, &factor, scratch);
                steps.push((rows, before, factor));
            }
            let mut running = invert_lanes(ring, running, lanes, scratch)?;
            for (rows, mut before, factor) in steps.into_iter().rev() {
                ring.multiply(&mut before, &running, scratch);
                ring.store(&mut before, rows, scratch);
                ring.multiply(&mut running, &factor, scratch);
            }
            Ok(())
        })
    })
}

/// The inverses of the first `lanes` lanes, by crypto-bigint's constant-time divsteps.
fn invert_lanes<B: Backend>(
    ring: &Ring<B>,
    mut x: Element<B>,
    lanes: usize,
    scratch: &mut Scratch<B>,
) -> Result<Element<B>> {
    let number = |row: &[u64]| {
        let mut bytes = Zeroizing::new(vec![0; size_of_val(row)]);
        words::write_bytes(&mut bytes, row);
        let number = BoxedUint::from_le_slice(&bytes, 64 * row.len() as u32);
        Zeroizing::new(number.expect("the precision is that of the bytes"))
    };
    let modulus = Odd::new((*number(ring.root())).clone()).expect("a modulus is odd");
    let inverses = Naturals::build(lanes, ring.bits(), |rows, stride| {
        ring.store(&mut x, rows, scratch);
        for row in rows.chunks_exact_mut(stride) {
            let inverse = number(row).invert_odd_mod(&modulus).into_option();
            let inverse = inverse.ok_or_else(|| Error::Usage("a number has no inverse".into()))?;
            words::read_bytes(row, &Zeroizing::new(Zeroizing::new(inverse).to_le_bytes()));
        }
        Ok(())
    })?;
    Ok(ring.load(&inverses, 0, scratch))
}
