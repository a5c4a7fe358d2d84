//! Points from bytes and numbers, and back. What is decoded is public.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::engine::Engine;
use super::field::MAX_WORDS;
use super::rows::Rows;
use super::vectors::{ADDITION, Arithmetic, ROOT, Words};
use crate::bignum::secret::{is_zero, mask};
use crate::bignum::words;
use crate::vector::row_count;

/// Fails for the first item that is not `valid`.
fn require(valid: impl IntoIterator<Item = bool>) -> PyResult<()> {
    match valid.into_iter().position(|valid| !valid) {
        Some(index) => Err(PyValueError::new_err(format!(
            "item {} is not a point on the curve",
            index + 1
        ))),
        None => Ok(()),
    }
}

fn all_zero<T: Default + PartialEq>(items: &[T]) -> bool {
    items.iter().all(|item| *item == T::default())
}

/// All ones if the row is the identity's.
fn identity_mask(row: &[u64]) -> u8 {
    mask(is_zero(row.iter().fold(0, |all, word| all | word))) as u8
}

/// The number in little-endian `bytes`.
fn little(bytes: &[u8]) -> [u64; MAX_WORDS + 1] {
    let mut number = [0; MAX_WORDS + 1];
    words::read_bytes(&mut number, bytes);
    number
}

fn big(bytes: &[u8]) -> [u64; MAX_WORDS + 1] {
    let reversed = &mut [0; 8 * MAX_WORDS][..bytes.len()];
    reversed.copy_from_slice(bytes);
    reversed.reverse();
    little(reversed)
}

impl Arithmetic {
    fn words(&self) -> usize {
        self.width() / 2
    }

    fn is_reduced(&self, number: &[u64]) -> bool {
        words::vartime_less(number, &self.constants.prime.words)
    }

    /// The bytes of a compressed point.
    pub fn element_size(&self) -> usize {
        1 + self.constants.prime.bits.div_ceil(8)
    }

    /// The bytes of a coordinate, with a bit to spare.
    pub fn coordinate_size(&self) -> usize {
        self.constants.prime.bits / 8 + 1
    }

    /// As in SEC 1, but the identity is padded with zeros to the others' length.
    pub fn compress(&self, points: Rows, out: &mut [u8]) {
        for (row, out) in points.iter().zip(out.chunks_mut(self.element_size())) {
            let (x, y) = row.split_at(self.words());
            out[0] = (2 | y[0] as u8 & 1) & !identity_mask(row);
            words::write_bytes(&mut out[1..], x);
            out[1..].reverse();
        }
    }

    pub fn decompress(&self, py: Python<'_>, data: &[u8]) -> PyResult<Words> {
        let (size, words) = (self.element_size(), self.words());
        let len = row_count(data.len(), size)?;
        let engine = self.engine(len);
        let points = self.map(py, len, 2 * words, ROOT, &|range, out| {
            let items = data[range.start * size..range.end * size].chunks(size);
            let xs = items
                .clone()
                .flat_map(|item| big(&item[1..]).into_iter().take(words));
            let xs = Vec::from_iter(xs);
            engine.evaluate(Rows::new(&xs, words), out);
            engine.take_roots(out);
            for ((item, x), row) in items.zip(xs.chunks(words)).zip(out.chunks_mut(2 * words)) {
                let y = &mut row[words..];
                if item[0] & !1 != 2 || all_zero(y) || !self.is_reduced(x) {
                    row.fill(0);
                } else if (y[0] as u8 ^ item[0]) & 1 == 1 {
                    self.constants.prime.negate(y);
                }
            }
        });
        let pairs = points.chunks(2 * words).zip(data.chunks(size));
        require(pairs.map(|(row, item)| !all_zero(row) || all_zero(item)))?;
        Ok(points)
    }

    /// Little-endian x and y, or all ones for the identity.
    pub fn write_coordinates(&self, points: Rows, out: &mut [u8]) {
        let size = self.coordinate_size();
        for (row, out) in points.iter().zip(out.chunks_mut(2 * size)) {
            words::write_bytes(&mut out[..size], &row[..self.words()]);
            words::write_bytes(&mut out[size..], &row[self.words()..]);
            let absent = identity_mask(row);
            out.iter_mut().for_each(|byte| *byte |= absent);
        }
    }

    pub fn read_coordinates(&self, py: Python<'_>, data: &[u8]) -> PyResult<Words> {
        let (size, words) = (self.coordinate_size(), self.words());
        let len = row_count(data.len(), 2 * size)?;
        let engine = self.engine(len);
        // Whatever is no point becomes the identity, and is then told from it by its bytes.
        let points = self.map(py, len, 2 * words, ADDITION, &|range, out| {
            let items = data[range.start * 2 * size..].chunks(2 * size);
            for (item, row) in items.zip(out.chunks_mut(2 * words)) {
                let (x, y) = (little(&item[..size]), little(&item[size..]));
                if self.is_reduced(&x) && self.is_reduced(&y) {
                    row[..words].copy_from_slice(&x[..words]);
                    row[words..].copy_from_slice(&y[..words]);
                }
            }
            let mut residues = vec![0; out.len() / 2];
            engine.residues(Rows::new(out, 2 * words), &mut residues);
            for (row, residue) in out.chunks_mut(2 * words).zip(residues.chunks(words)) {
                if !all_zero(residue) {
                    row.fill(0);
                }
            }
        });
        let pairs = points.chunks(2 * words).zip(data.chunks(2 * size));
        require(pairs.map(|(row, item)| !all_zero(row) || item.iter().all(|&byte| byte == 0xff)))?;
        Ok(points)
    }

    /// For each number, reduced, the row of x and y² if there is such a point.
    fn vartime_candidates(&self, engine: &dyn Engine, numbers: Rows) -> Vec<Option<Vec<u64>>> {
        let mut rows = Words::new(vec![0; numbers.len() * self.width()]);
        engine.evaluate(numbers, &mut rows);
        let exists = |row: &&[u64]| self.constants.prime.vartime_is_square(&row[self.words()..]);
        let keep = |row| Some(row).filter(exists).map(<[u64]>::to_vec);
        rows.chunks(self.width()).map(keep).collect()
    }

    /// For each little-endian number that is a point's x when reduced, that with the smaller y.
    pub fn vartime_derive(&self, py: Python<'_>, data: &[u8], size: usize) -> PyResult<Words> {
        let (len, width, words) = (row_count(data.len(), size)?, self.width(), self.words());
        let (engine, long) = (&**self.engine(len), size.div_ceil(8));
        let mut points = self.map(py, len, width, ROOT, &|range, out| {
            let mut numbers = vec![0; range.len() * long];
            let items = data[range.start * size..].chunks(size);
            for (number, item) in numbers.chunks_mut(long).zip(items) {
                words::read_bytes(number, item);
            }
            let found = self.vartime_candidates(engine, Rows::new(&numbers, long));
            let mut rows = Vec::from_iter(found.into_iter().flatten().flatten());
            engine.take_roots(&mut rows);
            for (row, out) in rows.chunks_mut(width).zip(out.chunks_mut(width)) {
                out.copy_from_slice(row);
                self.constants.prime.negate(&mut row[words..]);
                if words::vartime_less(&row[words..], &out[words..]) {
                    out.copy_from_slice(row);
                }
            }
        });
        let mut end = 0;
        for start in (0..points.len()).step_by(width) {
            if !all_zero(&points[start..start + width]) {
                points.copy_within(start..start + width, end);
                end += width;
            }
        }
        points.truncate(end);
        Ok(points)
    }

    /// For each big-endian prefix of `size` bytes, the first point whose x is that and one byte.
    pub fn vartime_embed(&self, py: Python<'_>, data: &[u8], size: usize) -> PyResult<Words> {
        let (len, width, words) = (row_count(data.len(), size)?, self.width(), self.words());
        if size >= (self.constants.prime.bits - 1) / 8 {
            return Err(PyValueError::new_err("the prefixes do not fit the field"));
        }
        let engine = &**self.engine(len);
        let points = self.map(py, len, width, ROOT, &|range, out| {
            let prefixes = &data[range.start * size..];
            let mut waiting = Vec::from_iter(0..range.len());
            let bytes = &mut [0; 8 * MAX_WORDS][..=size];
            for last in 0..=u8::MAX {
                let mut xs = Words::new(Vec::with_capacity(waiting.len() * words));
                for &index in &waiting {
                    bytes[..size].copy_from_slice(&prefixes[index * size..][..size]);
                    bytes[size] = last;
                    xs.extend(&big(bytes)[..words]);
                }
                let mut found = self
                    .vartime_candidates(engine, Rows::new(&xs, words))
                    .into_iter();
                waiting.retain(|&index| {
                    let target = &mut out[index * width..][..width];
                    let row = found.next().flatten();
                    row.map(|row| target.copy_from_slice(&row)).is_none()
                });
                if waiting.is_empty() {
                    break;
                }
            }
            engine.take_roots(out);
        });
        // The chance of 256 failures is 2^−256.
        require(points.chunks(width).map(|row| !all_zero(row)))?;
        Ok(points)
    }
}
