//! Single numbers as little-endian 64-bit words. A missing word counts as zero.

/// The word at `index`.
#[inline]
pub fn at(words: &[u64], index: usize) -> u64 {
    words.get(index).copied().unwrap_or(0)
}

/// The `count` bits from `offset` up, where `count` is below 64.
#[inline]
pub fn bits(words: &[u64], offset: usize, count: usize) -> u64 {
    let index = offset / 64;
    let pair = u128::from(at(words, index)) | u128::from(at(words, index + 1)) << 64;
    (pair >> (offset % 64)) as u64 & ((1 << count) - 1)
}

/// Ors `value` in at bit `offset`, dropping whatever falls beyond the last word.
#[inline]
pub fn set_bits(words: &mut [u64], offset: usize, value: u64) {
    let pair = u128::from(value) << (offset % 64);
    let halves = [pair as u64, (pair >> 64) as u64];
    for (word, half) in words.iter_mut().skip(offset / 64).zip(halves) {
        *word |= half;
    }
}

/// `out = a + b`, which must fit.
pub fn add(out: &mut [u64], a: &[u64], b: &[u64]) {
    let mut carry = 0;
    for (index, word) in out.iter_mut().enumerate() {
        carry += u128::from(at(a, index)) + u128::from(at(b, index));
        *word = carry as u64;
        carry >>= 64;
    }
}

/// `out += a`, which must fit.
pub fn increase(out: &mut [u64], a: &[u64]) {
    let mut carry = 0;
    for (index, word) in out.iter_mut().enumerate() {
        carry += u128::from(*word) + u128::from(at(a, index));
        *word = carry as u64;
        carry >>= 64;
    }
}

/// `out = a − b`, which must not be negative.
pub fn subtract(out: &mut [u64], a: &[u64], b: &[u64]) {
    let mut borrow = 0;
    for (index, word) in out.iter_mut().enumerate() {
        borrow += i128::from(at(a, index)) - i128::from(at(b, index));
        *word = borrow as u64;
        borrow >>= 64;
    }
}

/// `out += a·b`, which must fit. On entry `out` has no more significant words than `b` has words.
pub fn add_product(out: &mut [u64], a: &[u64], b: &[u64]) {
    for (shift, &factor) in a.iter().enumerate() {
        let row = &mut out[shift..];
        let mut carry = 0;
        for (word, &other) in row.iter_mut().zip(b) {
            let sum = u128::from(factor) * u128::from(other) + u128::from(*word) + carry;
            *word = sum as u64;
            carry = sum >> 64;
        }
        if let Some(word) = row.get_mut(b.len()) {
            *word = carry as u64;
        }
    }
}

/// The position of the highest set bit, counted from 1; 0 for zero.
pub fn vartime_bit_length(words: &[u64]) -> usize {
    let top = words.iter().rposition(|&word| word != 0);
    top.map_or(0, |top| {
        64 * (top + 1) - words[top].leading_zeros() as usize
    })
}

/// Whether `a < b`.
pub fn vartime_less(a: &[u64], b: &[u64]) -> bool {
    let descending = (0..a.len().max(b.len())).rev();
    let a = descending.clone().map(|index| at(a, index));
    a.lt(descending.map(|index| at(b, index)))
}

/// Reads little-endian `bytes` into the low words of `out`.
pub fn read_bytes(out: &mut [u64], bytes: &[u8]) {
    let (whole, rest) = bytes.as_chunks();
    for (word, bytes) in out.iter_mut().zip(whole) {
        *word = u64::from_le_bytes(*bytes);
    }
    for (index, &byte) in rest.iter().enumerate() {
        out[whole.len()] |= u64::from(byte) << (8 * index);
    }
}

/// Fills `out` with the low bytes of `words`, little-endian.
pub fn write_bytes(out: &mut [u8], words: &[u64]) {
    let (whole, rest) = out.as_chunks_mut();
    for (bytes, word) in whole.iter_mut().zip(words) {
        *bytes = word.to_le_bytes();
    }
    rest.copy_from_slice(&at(words, whole.len()).to_le_bytes()[..rest.len()]);
}
