//! Vectors of non-negative integers, with exact arithmetic.

use rayon::prelude::*;

use super::secret::{Buffer, try_zeroed};
use super::{Error, Result, words};

/// The widest number. It keeps every sum of widths and offsets far from overflow.
pub const MAX_BITS: usize = 1 << 24;

/// Fewer rows than this are not worth handing to another thread for exact arithmetic.
const ROWS_PER_TASK: usize = 256;

/// Numbers below `2^bits`, each in a row of `⌈bits/64⌉` words. `bits` is at least 1.
pub struct Naturals {
    bits: usize,
    words: Buffer<u64>,
}

/// The length of an elementwise result: a vector of one element pairs with any other.
pub fn paired_len(a: &Naturals, b: &Naturals) -> Result<usize> {
    match (a.len(), b.len()) {
        (1, len) | (len, 1) => Ok(len),
        (a, b) if a == b => Ok(a),
        (a, b) => Err(Error::Usage(format!(
            "vectors of lengths {a} and {b} cannot be paired"
        ))),
    }
}

/// Selectors never broadcast: each number has its own.
pub fn check_selectors(numbers: &Naturals, selectors: &Naturals) -> Result<()> {
    match (numbers.len(), selectors.len()) {
        (a, b) if a == b => Ok(()),
        (a, b) => Err(Error::Usage(format!(
            "{a} numbers take as many selectors, not {b}"
        ))),
    }
}

pub fn check_width(bits: usize) -> Result<()> {
    if (1..=MAX_BITS).contains(&bits) {
        return Ok(());
    }
    Err(Error::Usage(format!("a width is 1 to {MAX_BITS} bits")))
}

impl Naturals {
    /// Lets `fill` write the rows, which start as zeros, and then drops any bits beyond the width.
    pub fn build(
        len: usize,
        bits: usize,
        fill: impl FnOnce(&mut [u64], usize) -> Result<()>,
    ) -> Result<Self> {
        check_width(bits)?;
        let stride = bits.div_ceil(64);
        let mut words = try_zeroed(len, stride)?;
        fill(&mut words, stride)?;
        for row in words.chunks_exact_mut(stride) {
            row[stride - 1] &= u64::MAX >> (64 * stride - bits);
        }
        Ok(Self { bits, words })
    }

    /// Copies `len` rows, each cut or padded to `bits`.
    pub fn from_rows<'a>(
        len: usize,
        bits: usize,
        rows: impl Iterator<Item = &'a [u64]>,
    ) -> Result<Self> {
        Self::build(len, bits, |out, stride| {
            for (out, row) in out.chunks_exact_mut(stride).zip(rows) {
                let shared = stride.min(row.len());
                out[..shared].copy_from_slice(&row[..shared]);
            }
            Ok(())
        })
    }

    pub fn from_bytes(data: &[u8], bits: usize) -> Result<Self> {
        check_width(bits)?;
        let size = bits.div_ceil(8);
        if !data.len().is_multiple_of(size) {
            return Err(Error::Input(format!(
                "{} bytes are not a whole number of {size}-byte numbers",
                data.len()
            )));
        }
        Self::build(data.len() / size, bits, |out, stride| {
            for (row, bytes) in out.chunks_exact_mut(stride).zip(data.chunks_exact(size)) {
                words::read_bytes(row, bytes);
            }
            Ok(())
        })
    }

    /// The number of bytes of one element.
    pub fn byte_size(&self) -> usize {
        self.bits.div_ceil(8)
    }

    /// Fills `out`, of `len · byte_size` bytes.
    pub fn write_bytes(&self, out: &mut [u8]) {
        for (bytes, row) in out.chunks_exact_mut(self.byte_size()).zip(self.rows()) {
            words::write_bytes(bytes, row);
        }
    }

    pub fn bits(&self) -> usize {
        self.bits
    }

    pub fn len(&self) -> usize {
        self.words.len() / self.stride()
    }

    fn stride(&self) -> usize {
        self.bits.div_ceil(64)
    }

    pub fn rows(&self) -> impl Iterator<Item = &[u64]> {
        self.words.chunks_exact(self.stride())
    }

    /// The row at `index` of a vector that is not empty. Past the end the last row repeats, which
    /// both broadcasts a single element and fills the spare lanes of a batch.
    pub fn row(&self, index: usize) -> &[u64] {
        let stride = self.stride();
        &self.words[(index * stride).min(self.words.len() - stride)..][..stride]
    }

    pub fn add(&self, other: &Self) -> Result<Self> {
        self.pairwise(other, self.bits.max(other.bits) + 1, words::add)
    }

    pub fn multiply(&self, other: &Self) -> Result<Self> {
        self.pairwise(other, self.bits + other.bits, words::add_product)
    }

    /// For each bit position of the selectors, the sum of the numbers whose selector has that bit.
    /// The time depends on the selectors, and not on the numbers.
    pub fn bit_sums(&self, selectors: &Self) -> Result<Self> {
        check_selectors(self, selectors)?;
        let growth = self.len().next_power_of_two().ilog2() as usize;
        Self::build(selectors.bits, self.bits + growth, |out, stride| {
            let sums = out.par_chunks_exact_mut(stride).enumerate();
            sums.for_each(|(bit, sum)| {
                for (row, selector) in self.rows().zip(selectors.rows()) {
                    if words::bits(selector, bit, 1) == 1 {
                        words::increase(sum, row);
                    }
                }
            });
            Ok(())
        })
    }

    fn pairwise(
        &self,
        other: &Self,
        bits: usize,
        operation: impl Fn(&mut [u64], &[u64], &[u64]) + Sync,
    ) -> Result<Self> {
        Self::build(paired_len(self, other)?, bits, |out, stride| {
            out.par_chunks_exact_mut(stride)
                .with_min_len(ROWS_PER_TASK)
                .enumerate()
                .for_each(|(index, out)| operation(out, self.row(index), other.row(index)));
            Ok(())
        })
    }

    /// Whether both hold the same numbers, whatever their widths. Only the answer is revealed.
    pub fn equals(&self, other: &Self) -> bool {
        let mut difference = 0;
        for (a, b) in self.rows().zip(other.rows()) {
            for index in 0..a.len().max(b.len()) {
                difference |= words::at(a, index) ^ words::at(b, index);
            }
        }
        self.len() == other.len() && std::hint::black_box(difference) == 0
    }

    /// The position of the first element that is not in `low..high`.
    pub fn vartime_first_outside(&self, low: &[u64], high: &[u64]) -> Option<usize> {
        self.rows()
            .position(|row| words::vartime_less(row, low) || !words::vartime_less(row, high))
    }
}
