//! Inversion in constant time, by Bernstein and Yang's divsteps with δ starting at one half.
//!
//! It keeps f ≡ d·a and g ≡ e·a, and ends with f = ±1. Numbers are in limbs of 60 bits, of which
//! the last has the sign. At these sizes it is three times as fast as crypto-bigint's.

use std::array::from_fn;

use super::portable::opaque;
use crate::bignum::words;

const RADIX: usize = 60;
const LIMB: i64 = (1 << RADIX) - 1;

/// The rows that give 2^steps times the next f and the next g. The magnitudes in a row sum to at
/// most that factor.
type Matrix = [[i64; 2]; 2];

/// All ones if `a` is negative.
#[inline(always)]
fn sign(a: i64) -> i64 {
    opaque((a >> 63).cast_unsigned()).cast_signed()
}

/// What decides the next steps.
struct Lowest {
    /// −(δ + ½)
    zeta: i64,
    f: i64,
    g: i64,
}

impl Lowest {
    /// So few steps that a row's two entries fit one word.
    #[inline(always)]
    fn half_round(&mut self) -> Matrix {
        let Self { zeta, f, g } = self;
        let (mut of_f, mut of_g) = (1_i64, 1_i64 << 32);
        for _ in 0..RADIX / 2 {
            let (positive, odd) = (sign(*zeta), sign(*g << 63));
            let swap = positive & odd;
            *g = g.wrapping_add((*f ^ positive).wrapping_sub(positive) & odd);
            of_g += ((of_f ^ positive) - positive) & odd;
            *f = f.wrapping_add(*g & swap);
            of_f = (of_f + (of_g & swap)) << 1;
            (*zeta, *g) = ((*zeta ^ swap) - 1, *g >> 1);
        }
        let unpack = |row: i64| [i64::from(row as i32), (row + (1 << 31)) >> 32];
        [unpack(of_f), unpack(of_g)]
    }

    #[inline(always)]
    fn round(&mut self) -> Matrix {
        let ([a, b], [c, d]) = (self.half_round(), self.half_round());
        let row = |[u, v]: [i64; 2]| [u * a[0] + v * b[0], u * a[1] + v * b[1]];
        [row(c), row(d)]
    }
}

/// The sum of the numbers times their factors, divided by 2^60, which is exact.
#[inline(always)]
fn combine<const L: usize, const K: usize>(terms: [(i64, &[i64; L]); K]) -> [i64; L] {
    let (mut out, mut sum) = ([0; L], 0);
    for index in 0..L {
        for &(factor, number) in &terms {
            sum += i128::from(factor) * i128::from(number[index]);
        }
        // The lowest limb is zero, and is overwritten.
        out[index.max(1) - 1] = sum as i64 & LIMB;
        sum >>= RADIX;
    }
    out[L - 1] = sum as i64;
    out
}

/// `out = 1/a` modulo `prime`, or zero for zero. `factor` is −1/prime modulo 2^64, and `L` limbs
/// hold twice the prime.
pub fn invert<const L: usize>(out: &mut [u64], a: &[u64], prime: &[u64], factor: u64) {
    let limbs = |number| from_fn(|i| words::bits(number, i * RADIX, RADIX).cast_signed());
    let p: [i64; L] = limbs(prime);
    let (mut f, mut g, mut d, mut e) = (p, limbs(a), [0; L], limbs(&[1]));
    // The bound that Wuille's safegcd-bounds gives for this start of δ.
    let steps = (45_907 * words::vartime_bit_length(prime) + 30_179) / 19_929;
    let mut lowest = Lowest {
        zeta: -1,
        f: 0,
        g: 0,
    };
    for _ in 0..steps.div_ceil(RADIX) {
        (lowest.f, lowest.g) = (f[0], g[0]);
        let [of_f, of_g] = lowest.round();
        let exact = |[u, v]: [i64; 2]| combine([(u, &f), (v, &g)]);
        (f, g) = (exact(of_f), exact(of_g));
        // d and e stay between −2p and p: a negative one counts as p more, and the multiple of p
        // that makes the division exact is not positive.
        let modular = |[u, v]: [i64; 2]| {
            let lift = (u & sign(d[L - 1])) + (v & sign(e[L - 1]));
            let low = u.wrapping_mul(d[0]).wrapping_add(v.wrapping_mul(e[0]));
            let excess = lift.wrapping_sub(low.wrapping_mul(factor.cast_signed())) & LIMB;
            combine([(u, &d), (v, &e), (lift - excess, &p)])
        };
        (d, e) = (modular(of_f), modular(of_g));
    }
    let one = 1 << RADIX;
    let lift = |scale, d: [i64; L]| combine([(scale, &d), (scale & sign(d[L - 1]), &p)]);
    let inverse = lift(one, lift((1 | sign(f[L - 1])) * one, d));
    out.fill(0);
    for (index, limb) in inverse.iter().enumerate() {
        words::set_bits(out, index * RADIX, limb.cast_unsigned());
    }
}
