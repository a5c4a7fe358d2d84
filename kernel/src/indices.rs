//! Positions in a vector. They decide addresses, so they are hidden from peers but not from a
//! program that shares this processor's caches.

use pyo3::exceptions::{PyIndexError, PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use zeroize::Zeroize;

use crate::stream::Stream;
use crate::vector::row_count;

/// A list of positions, for gathering from any of the kernel's vectors.
#[pyclass(frozen, module = "selftrust._kernel")]
pub struct Indices(Vec<usize>);

impl Drop for Indices {
    fn drop(&mut self) {
        self.0.zeroize();
    }
}

impl Indices {
    /// For a length that a caller chose. An ordinary allocation would abort the process.
    fn try_from_fn(len: usize, position: impl Fn(usize) -> usize) -> PyResult<Self> {
        let mut positions = Vec::new();
        let refusal = |_| PyMemoryError::new_err("the vector is too long");
        positions.try_reserve_exact(len).map_err(refusal)?;
        positions.extend((0..len).map(position));
        Ok(Self(positions))
    }

    /// The positions, once all are known to lie in a vector of length `len`.
    pub fn within(&self, len: usize) -> PyResult<&[usize]> {
        if self.0.iter().any(|&index| index >= len) {
            return Err(PyIndexError::new_err("a position is out of range"));
        }
        Ok(&self.0)
    }
}

#[pymethods]
impl Indices {
    #[new]
    fn new(positions: Vec<usize>) -> Self {
        Self(positions)
    }

    /// Positions from 64-bit little-endian numbers.
    #[staticmethod]
    fn from_bytes(data: &[u8]) -> PyResult<Self> {
        row_count(data.len(), 8)?;
        let numbers = data
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| u64::from_le_bytes(bytes));
        Ok(Self(numbers.map(|number| number as usize).collect()))
    }

    /// The uniform permutation of `0..len` that a 32-byte seed selects.
    #[staticmethod]
    fn permutation(seed: [u8; 32], len: usize) -> PyResult<Self> {
        let mut positions = Self::try_from_fn(len, |index| index)?;
        Stream::new(&seed, b"permutation").shuffle(&mut positions.0);
        Ok(positions)
    }

    /// The positions of the bytes that are not zero.
    #[staticmethod]
    fn from_flags(flags: &[u8]) -> Self {
        Self((0..flags.len()).filter(|&i| flags[i] != 0).collect())
    }

    /// `len` bytes: 1 at each of these positions, and 0 elsewhere.
    fn to_flags<'py>(&self, py: Python<'py>, len: usize) -> PyResult<Bound<'py, PyBytes>> {
        let positions = self.within(len)?;
        PyBytes::new_with(py, len, |flags| {
            positions.iter().for_each(|&position| flags[position] = 1);
            Ok(())
        })
    }

    /// Where each of these distinct numbers below `len` stands, from the least to the greatest.
    /// Of a permutation, that is the inverse.
    fn argsort(&self, len: usize) -> PyResult<Self> {
        let mut places = Self::try_from_fn(len, |_| usize::MAX)?;
        for (place, &position) in self.within(len)?.iter().enumerate() {
            if std::mem::replace(&mut places.0[position], place) != usize::MAX {
                return Err(PyValueError::new_err("a position occurs twice"));
            }
        }
        places.0.retain(|&place| place != usize::MAX);
        Ok(places)
    }

    /// The first `count` positions, and the rest.
    fn split(&self, count: usize) -> (Self, Self) {
        let (head, tail) = self.0.split_at(count.min(self.0.len()));
        (Self(head.to_vec()), Self(tail.to_vec()))
    }

    /// The positions, followed by the same ones moved up by `offset`.
    fn with_offset(&self, offset: usize) -> Self {
        let moved = self.0.iter().map(|index| index.saturating_add(offset));
        Self(self.0.iter().copied().chain(moved).collect())
    }

    fn to_ints(&self) -> Vec<usize> {
        self.0.clone()
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }
}
