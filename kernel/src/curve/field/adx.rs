//! Four-word arithmetic for x86-64 processors with BMI2, ADX and AVX2.
//!
//! The compiler does not use ADX's two carry chains, so this is assembly. None of it branches.

use std::arch::asm;
use std::arch::x86_64::{
    __m256i, _mm256_add_epi64, _mm256_and_si256, _mm256_cmpeq_epi64, _mm256_or_si256,
    _mm256_set1_epi64x, _mm256_setzero_si256,
};
use std::mem::transmute;

use super::Pair;
use super::portable::{Modulus, Multiplier, Number};

/// Proof that the processor has the three extensions: only `detect` makes one. With `P256` it is
/// for that curve's prime alone.
pub struct Adx<const P256: bool>(());

/// `t0..t4 = t0..t3 + rdx·[source]`, where the flags are clear and `t4` is zero.
#[rustfmt::skip]
macro_rules! add_row {
    ($source:literal, $t0:literal $t1:literal $t2:literal $t3:literal $t4:literal) => { concat!(
        "mulx {hi}, {lo}, [", $source, "];      adcx ", $t0, ", {lo}; adox ", $t1, ", {hi};",
        "mulx {hi}, {lo}, [", $source, " + 8];  adcx ", $t1, ", {lo}; adox ", $t2, ", {hi};",
        "mulx {hi}, {lo}, [", $source, " + 16]; adcx ", $t2, ", {lo}; adox ", $t3, ", {hi};",
        "mulx {hi}, {lo}, [", $source, " + 24]; adcx ", $t3, ", {lo}; adox ", $t4, ", {hi};",
        "adc ", $t4, ", 0;",
    ) };
}

/// `t1, t2, t3, t0 = (t0..t3 + q·p)/2^64`, for the q that makes the division exact.
#[rustfmt::skip]
macro_rules! cancel {
    ($t0:literal $t1:literal $t2:literal $t3:literal) => { concat!(
        "mov rdx, ", $t0, "; imul rdx, [{p} + 32]; xor {lo:e}, {lo:e};",
        // The first step leaves zero in t0, which can then be the top word.
        add_row!("{p}", $t0 $t1 $t2 $t3 $t0),
    ) };
}

/// As `cancel`, for P-256: q is t0, and the prime's three low words are 2^96 − 1.
#[rustfmt::skip]
macro_rules! cancel_p256 {
    ($t0:literal $t1:literal $t2:literal $t3:literal) => { concat!(
        "mov rdx, ", $t0, "; mov {hi}, ", $t0, "; mulx ", $t0, ", {lo}, [{p} + 24];",
        "shl {hi}, 32; shr rdx, 32;",
        "add ", $t1, ", {hi}; adc ", $t2, ", rdx; adc ", $t3, ", {lo}; adc ", $t0, ", 0;",
    ) };
}

/// Runs `$before`, adds `t4..t7` to `t0..t3`, and subtracts the prime unless that borrows.
#[rustfmt::skip]
macro_rules! add_and_reduce {
    ($t:ident, $p:ident, $($before:expr),*) => { asm!(
        $($before,)*
        "xor edx, edx",
        "add {t0}, {t4}; adc {t1}, {t5}; adc {t2}, {t6}; adc {t3}, {t7}; adc edx, 0",
        "mov {t4}, {t0}; mov {t5}, {t1}; mov {t6}, {t2}; mov {t7}, {t3}",
        "sub {t4}, [{p}]; sbb {t5}, [{p} + 8]; sbb {t6}, [{p} + 16]; sbb {t7}, [{p} + 24]",
        "sbb edx, 0 /* {lo} {hi} */",
        "cmovnc {t0}, {t4}; cmovnc {t1}, {t5}; cmovnc {t2}, {t6}; cmovnc {t3}, {t7}",
        p = in(reg) $p,
        t0 = inout(reg) $t[0], t1 = inout(reg) $t[1], t2 = inout(reg) $t[2], t3 = inout(reg) $t[3],
        t4 = inout(reg) $t[4] => _, t5 = inout(reg) $t[5] => _,
        t6 = inout(reg) $t[6] => _, t7 = inout(reg) $t[7] => _,
        lo = out(reg) _, hi = out(reg) _, out("rdx") _,
        options(pure, readonly, nostack),
    ) };
}

impl<const P256: bool> Adx<P256> {
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("adx")
            && is_x86_feature_detected!("avx2");
        present.then_some(Self(()))
    }

    /// Divides a product by 2^256.
    #[inline(always)]
    #[rustfmt::skip]
    fn reduce(&self, mut t: [u64; 8], p: &Modulus<4>) -> [u64; 4] {
        // SAFETY: `self` proves the instructions, and they read only the five words of `p`.
        unsafe {
            if P256 {
                add_and_reduce!(t, p,
                    cancel_p256!("{t0}" "{t1}" "{t2}" "{t3}"), cancel_p256!("{t1}" "{t2}" "{t3}" "{t0}"),
                    cancel_p256!("{t2}" "{t3}" "{t0}" "{t1}"), cancel_p256!("{t3}" "{t0}" "{t1}" "{t2}"));
            } else {
                add_and_reduce!(t, p,
                    cancel!("{t0}" "{t1}" "{t2}" "{t3}"), cancel!("{t1}" "{t2}" "{t3}" "{t0}"),
                    cancel!("{t2}" "{t3}" "{t0}" "{t1}"), cancel!("{t3}" "{t0}" "{t1}" "{t2}"));
            }
        }
        [t[0], t[1], t[2], t[3]]
    }
}

impl<const P256: bool> Multiplier<4> for Adx<P256> {
    #[inline(always)]
    #[rustfmt::skip]
    fn mul(&self, a: &[u64; 4], b: &[u64; 4], p: &Modulus<4>) -> [u64; 4] {
        let mut t = [0; 8];
        // SAFETY: `self` proves the instructions, and they read only `a` and `b`.
        unsafe { asm!(
            "mov rdx, [{b}]",
            "mulx {t1}, {t0}, [{a}]",
            "mulx {t2}, {lo}, [{a} + 8];  add {t1}, {lo}",
            "mulx {t3}, {lo}, [{a} + 16]; adc {t2}, {lo}",
            "mulx {t4}, {lo}, [{a} + 24]; adc {t3}, {lo}; adc {t4}, 0",
            "mov rdx, [{b} + 8];  xor {t5:e}, {t5:e}", add_row!("{a}", "{t1}" "{t2}" "{t3}" "{t4}" "{t5}"),
            "mov rdx, [{b} + 16]; xor {t6:e}, {t6:e}", add_row!("{a}", "{t2}" "{t3}" "{t4}" "{t5}" "{t6}"),
            // The top word takes the register of `b`, which is needed no longer.
            "mov rdx, [{b} + 24]; xor {b:e}, {b:e}",   add_row!("{a}", "{t3}" "{t4}" "{t5}" "{t6}" "{b}"),
            a = in(reg) a, b = inout(reg) b.as_ptr().expose_provenance() as u64 => t[7],
            t0 = out(reg) t[0], t1 = out(reg) t[1], t2 = out(reg) t[2], t3 = out(reg) t[3],
            t4 = out(reg) t[4], t5 = out(reg) t[5], t6 = out(reg) t[6],
            lo = out(reg) _, hi = out(reg) _, out("rdx") _,
            options(pure, readonly, nostack),
        ) };
        self.reduce(t, p)
    }

    #[inline(always)]
    #[rustfmt::skip]
    fn square(&self, a: &[u64; 4], p: &Modulus<4>) -> [u64; 4] {
        let mut t = [0; 8];
        // SAFETY: `self` proves the instructions, and they read only `a`.
        unsafe { asm!(
            // The products above the diagonal.
            "mov rdx, [{a}]",
            "mulx {t2}, {t1}, [{a} + 8]",
            "mulx {t3}, {lo}, [{a} + 16]; add {t2}, {lo}",
            "mulx {t4}, {lo}, [{a} + 24]; adc {t3}, {lo}",
            "mov rdx, [{a} + 24]",
            "mulx {t5}, {lo}, [{a} + 8];  adc {t4}, {lo}",
            "mulx {t6}, {lo}, [{a} + 16]; adc {t5}, {lo}; adc {t6}, 0",
            "mov rdx, [{a} + 8]",
            "mulx {hi}, {lo}, [{a} + 16]; add {t3}, {lo}; adc {t4}, {hi}; adc {t5}, 0; adc {t6}, 0",
            // One carry chain doubles them, and the other adds the squares.
            "xor {t7:e}, {t7:e}",
            "mov rdx, [{a}];      mulx {hi}, {t0}, rdx",
            "adcx {t1}, {t1}; adox {t1}, {hi}",
            "mov rdx, [{a} + 8];  mulx {hi}, {lo}, rdx",
            "adcx {t2}, {t2}; adox {t2}, {lo}; adcx {t3}, {t3}; adox {t3}, {hi}",
            "mov rdx, [{a} + 16]; mulx {hi}, {lo}, rdx",
            "adcx {t4}, {t4}; adox {t4}, {lo}; adcx {t5}, {t5}; adox {t5}, {hi}",
            "mov rdx, [{a} + 24]; mulx {hi}, {lo}, rdx",
            "adcx {t6}, {t6}; adox {t6}, {lo}; adcx {t7}, {t7}; adox {t7}, {hi}",
            a = in(reg) a,
            t0 = out(reg) t[0], t1 = out(reg) t[1], t2 = out(reg) t[2], t3 = out(reg) t[3],
            t4 = out(reg) t[4], t5 = out(reg) t[5], t6 = out(reg) t[6], t7 = out(reg) t[7],
            lo = out(reg) _, hi = out(reg) _, out("rdx") _,
            options(pure, readonly, nostack),
        ) };
        self.reduce(t, p)
    }

    #[inline(always)]
    fn add(&self, a: &[u64; 4], b: &[u64; 4], p: &Modulus<4>) -> [u64; 4] {
        let mut t = [a[0], a[1], a[2], a[3], b[0], b[1], b[2], b[3]];
        // SAFETY: the instructions are x86-64's own, and read only `p`.
        unsafe { add_and_reduce!(t, p,) };
        [t[0], t[1], t[2], t[3]]
    }

    #[inline(always)]
    #[rustfmt::skip]
    fn sub(&self, a: &[u64; 4], b: &[u64; 4], p: &Modulus<4>) -> [u64; 4] {
        let mut t = *a;
        // SAFETY: the instructions are x86-64's own, and read only `p`.
        unsafe { asm!(
            "sub {t0}, {b0}; sbb {t1}, {b1}; sbb {t2}, {b2}; sbb {t3}, {b3}",
            "sbb {b0}, {b0}; mov {b1}, {b0}; mov {b2}, {b0}; mov {b3}, {b0}",
            "and {b0}, [{p}]; and {b1}, [{p} + 8]; and {b2}, [{p} + 16]; and {b3}, [{p} + 24]",
            "add {t0}, {b0}; adc {t1}, {b1}; adc {t2}, {b2}; adc {t3}, {b3}",
            p = in(reg) p,
            t0 = inout(reg) t[0], t1 = inout(reg) t[1], t2 = inout(reg) t[2], t3 = inout(reg) t[3],
            b0 = inout(reg) b[0] => _, b1 = inout(reg) b[1] => _,
            b2 = inout(reg) b[2] => _, b3 = inout(reg) b[3] => _,
            options(pure, readonly, nostack),
        ) };
        t
    }

    #[inline(always)]
    fn lookup(&self, table: &[Pair<Number<4>>], position: u64) -> Pair<Number<4>> {
        // SAFETY: `self` proves AVX2.
        unsafe { lookup(table, position) }
    }
}

#[target_feature(enable = "avx2")]
fn lookup(table: &[Pair<Number<4>>], position: u64) -> Pair<Number<4>> {
    let position = _mm256_set1_epi64x(position.cast_signed());
    let (mut index, mut found) = (_mm256_setzero_si256(), [_mm256_setzero_si256(); 2]);
    for &entry in table {
        // SAFETY: both types are 64 bytes of which any value is valid.
        let entry = unsafe { transmute::<Pair<Number<4>>, [__m256i; 2]>(entry) };
        let wanted = _mm256_cmpeq_epi64(index, position);
        found[0] = _mm256_or_si256(found[0], _mm256_and_si256(entry[0], wanted));
        found[1] = _mm256_or_si256(found[1], _mm256_and_si256(entry[1], wanted));
        index = _mm256_add_epi64(index, _mm256_set1_epi64x(1));
    }
    // SAFETY: as above.
    unsafe { transmute::<[__m256i; 2], Pair<Number<4>>>(found) }
}
