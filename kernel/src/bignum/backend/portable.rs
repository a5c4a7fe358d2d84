//! One number at a time, on any processor with a 64 × 64 → 128-bit multiplication.

use std::hint::black_box;

use super::{Backend, Columns, Limb, unrolled};

/// Limbs of 58 bits leave a `u128` room for 2^12 products, and nine of them hold 512 bits with
/// the headroom that a modulus needs, so the usual sizes fill whole tiles.
#[derive(Clone, Copy)]
pub struct Portable;

const TILE: usize = 9;
const MASK: u64 = (1 << Portable::RADIX) - 1;

impl Limb for u64 {
    #[inline(always)]
    fn lanes(&self) -> &[u64] {
        std::slice::from_ref(self)
    }

    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [u64] {
        std::slice::from_mut(self)
    }
}

/// `a − b`, widened in a way that lets one signed 64-bit multiplication take it.
#[inline(always)]
fn difference(a: u64, b: u64) -> i128 {
    a.wrapping_sub(b).cast_signed().into()
}

impl Backend for Portable {
    const LANES: usize = 1;
    const RADIX: usize = 58;
    const TILE: usize = TILE;

    type Limb = u64;
    /// In two's complement.
    type Sum = u128;

    #[inline(always)]
    fn enter(self, work: impl FnOnce()) {
        work();
    }

    /// Left to x86-64's baseline, the scan of a table takes a third as long as a product. The
    /// same code is three times as fast where the compiler may use AVX2.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    fn enter_scan(self, work: impl FnOnce()) {
        #[target_feature(enable = "avx2")]
        fn with_avx2(work: impl FnOnce()) {
            work();
        }
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has AVX2.
            unsafe { with_avx2(work) }
        } else {
            work();
        }
    }

    #[inline(always)]
    fn zero(self) -> u128 {
        0
    }

    #[inline(always)]
    fn add(self, a: u128, b: u128) -> u128 {
        a.wrapping_add(b)
    }

    #[inline(always)]
    fn add_product(self, sum: u128, a: u64, b: u64) -> u128 {
        sum.wrapping_add(u128::from(a) * u128::from(b))
    }

    #[inline(always)]
    fn subtract(self, sum: u128, a: u64) -> u128 {
        sum.wrapping_sub(a.into())
    }

    #[inline(always)]
    fn low_product(self, sum: u128, a: u64) -> u64 {
        (sum as u64).wrapping_mul(a) & MASK
    }

    #[inline(always)]
    fn cancel(self, sum: u128, a: u64, b: u64) -> u128 {
        self.add_product(sum, a, b) >> Self::RADIX
    }

    #[inline(always)]
    fn split(self, sum: u128) -> (u64, u128) {
        (sum as u64 & MASK, sum >> Self::RADIX)
    }

    /// Karatsuba's identity on every pair of limbs,
    ///
    /// ```text
    /// aᵢ·bⱼ + aⱼ·bᵢ = (aᵢ − aⱼ)·(bⱼ − bᵢ) + aᵢ·bᵢ + aⱼ·bⱼ,
    /// ```
    ///
    /// makes 45 multiplications of a tile's 81. Column k then lacks aᵢ·bᵢ for each i from
    /// k − TILE + 1 to k, a sliding sum that is added once for all the tiles.
    #[inline(never)]
    fn add_diagonal(self, columns: &mut Columns<Self>, a: &[u64], b: &[u64]) {
        if a.is_empty() {
            return;
        }
        let mut like = [0u128; TILE];
        let (a, b) = (a.as_chunks::<TILE>().0, b.as_chunks::<TILE>().0);
        for (a, b) in a.iter().zip(b.iter().rev()) {
            // The barriers make each column load its limbs afresh. Left alone, the optimiser
            // holds on to more limbs than there are registers, and spills.
            let (columns, like, a, b) = black_box((&mut *columns, &mut like, a, b));
            unrolled!(k < 2 * TILE - 1 => {
                black_box(());
                let mut sum = columns[k];
                unrolled!(i < TILE => {
                    if 2 * i < k && k - i < TILE {
                        let product = difference(a[i], a[k - i]) * difference(b[k - i], b[i]);
                        sum = sum.wrapping_add_signed(product);
                    }
                });
                columns[k] = sum;
            });
            unrolled!(i < TILE => {
                like[i] = self.add_product(like[i], a[i], b[i]);
            });
        }
        let mut sliding = 0u128;
        unrolled!(k < 2 * TILE - 1 => {
            sliding = match k < TILE {
                true => sliding.wrapping_add(like[k % TILE]),
                false => sliding.wrapping_sub(like[k % TILE]),
            };
            columns[k] = columns[k].wrapping_add(sliding);
        });
    }

    #[inline(always)]
    fn or_masked(self, a: u64, b: u64, mask: u64) -> u64 {
        a | (b & mask)
    }

    #[inline(always)]
    fn shuffle(self, a: u64, _source: u64) -> u64 {
        a
    }
}
