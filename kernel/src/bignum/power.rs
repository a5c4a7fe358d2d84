//! Exponentiation with fixed windows. The steps depend only on the exponents' width.

use super::backend::{Backend, Limb};
use super::lookup::select;
use super::naturals::Naturals;
use super::ring::{Element, Ring, Scratch};
use super::secret::zeroed;
use super::words;

/// Roughly how many table entries can be scanned in the time of a multiplication.
const ENTRIES_PER_PRODUCT: usize = 96;

/// The window that costs least: making the table, then a scan and a product for each window.
pub fn best_window(exponent_bits: usize) -> usize {
    let cost = |window: usize| {
        let entries = 1 << window;
        (entries - 2) * ENTRIES_PER_PRODUCT
            + exponent_bits.div_ceil(window) * (ENTRIES_PER_PRODUCT + entries)
    };
    (1..=6).min_by_key(|&window| cost(window)).unwrap_or(1)
}

/// Window number `position` of the `LANES` exponents from `first` on.
pub fn window_digits<L: Limb>(
    exponents: &Naturals,
    first: usize,
    position: usize,
    window: usize,
) -> L {
    L::from_fn(|lane| words::bits(exponents.row(first + lane), position * window, window))
}

/// Raises each lane of `base` to its own exponent, from position `first` on. 0⁰ is 1.
pub fn power<B: Backend>(
    ring: &Ring<B>,
    base: &[B::Limb],
    exponents: &Naturals,
    first: usize,
    scratch: &mut Scratch<B>,
) -> Element<B> {
    let window = best_window(exponents.bits());
    let table = small_powers(ring, base, 1 << window, scratch);
    let look_up = |out: &mut [B::Limb], position| {
        let digits = window_digits(exponents, first, position, window);
        select(ring.backend(), out, &table, digits);
    };

    let (mut result, mut factor) = (ring.zero(), ring.zero());
    let top = (exponents.bits() - 1) / window;
    look_up(&mut result, top);
    for position in (0..top).rev() {
        for _ in 0..window {
            ring.square(&mut result, scratch);
        }
        look_up(&mut factor, position);
        ring.multiply(&mut result, &factor, scratch);
    }
    result
}

/// The elements `base^0` to `base^(count − 1)`, one after the other; `count` is at least 2.
pub fn small_powers<B: Backend>(
    ring: &Ring<B>,
    base: &[B::Limb],
    count: usize,
    scratch: &mut Scratch<B>,
) -> Element<B> {
    let len = ring.element_len();
    let mut table = zeroed(count * len);
    table[..len].copy_from_slice(ring.one());
    table[len..2 * len].copy_from_slice(base);
    for exponent in 2..count {
        let (known, rest) = table.split_at_mut(exponent * len);
        let entry = &mut rest[..len];
        if exponent.is_multiple_of(2) {
            entry.copy_from_slice(&known[exponent / 2 * len..][..len]);
            ring.square(entry, scratch);
        } else {
            entry.copy_from_slice(&known[(exponent - 1) * len..]);
            ring.multiply(entry, base, scratch);
        }
    }
    table
}
