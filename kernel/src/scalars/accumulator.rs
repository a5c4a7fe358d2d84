//! A vector of scalars that is added to in place, so that a small term costs little.

use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;

use super::field::{Field, Rows};
use super::vector::Scalars;
use crate::indices::Indices;
use crate::vector::same_len;

#[pyclass(module = "selftrust._kernel")]
pub struct Accumulator {
    field: Field,
    sums: Rows,
}

impl Accumulator {
    pub fn new(field: &Field, len: usize) -> PyResult<Self> {
        let (field, sums) = (field.clone(), field.zeros(len)?);
        Ok(Self { field, sums })
    }

    fn len(&self) -> usize {
        self.sums.len() / self.field.width()
    }

    fn add_at(&mut self, terms: &Scalars, positions: impl Iterator<Item = usize>) -> PyResult<()> {
        let (sums, terms): (&mut [u64], &[u64]) = (&mut self.sums, self.field.own(terms)?);
        with_ring!(self.field, |ring| {
            for (index, position) in positions.enumerate() {
                let sum = ring.add(&ring.at(sums, position), &ring.at(terms, index));
                ring.put(sums, position, &sum);
            }
        });
        Ok(())
    }
}

#[pymethods]
impl Accumulator {
    #[pyo3(signature = (terms, start = 0))]
    fn add(&mut self, terms: &Scalars, start: usize) -> PyResult<()> {
        let end = start.saturating_add(terms.len());
        if end > self.len() {
            return Err(PyIndexError::new_err("the terms do not fit"));
        }
        self.add_at(terms, start..end)
    }

    fn scatter(&mut self, terms: &Scalars, indices: &Indices) -> PyResult<()> {
        let positions = indices.within(self.len())?;
        same_len(positions.len(), terms.len())?;
        self.add_at(terms, positions.iter().copied())
    }

    fn finish(&mut self) -> Scalars {
        self.field.wrap(std::mem::take(&mut self.sums))
    }
}
