//! Scalars as arguments: of their own operators, and as the exponents of a group's elements.

use pyo3::prelude::*;
use pyo3::types::PyInt;
use zeroize::Zeroizing;

use super::{Field, Scalars};
use crate::vector::Vector;

/// The other side of an operator: a vector, or an integer that stands for a vector of one.
pub enum Operand {
    Vector(Scalars),
    Integer(Py<PyInt>),
}

impl From<&Scalars> for Operand {
    fn from(scalars: &Scalars) -> Self {
        Self::Vector(scalars.clone())
    }
}

impl FromPyObject<'_, '_> for Operand {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(scalars) = object.cast::<Scalars>() {
            return Ok(scalars.get().into());
        }
        Ok(Self::Integer(object.cast::<PyInt>()?.to_owned().unbind()))
    }
}

/// Numbers below the order, each in `words` little-endian words.
pub struct Exponents {
    pub words: usize,
    /// The bit length of the order.
    pub bits: usize,
    pub data: Zeroizing<Vec<u64>>,
}

impl Exponents {
    pub fn len(&self) -> usize {
        self.data.len() / self.words
    }

    pub fn row(&self, index: usize) -> &[u64] {
        &self.data[index * self.words..][..self.words]
    }
}

impl Field {
    /// The words of an operand, which must be of this field if it is a vector.
    pub(super) fn resolve(&self, py: Python<'_>, operand: &Operand) -> PyResult<Vector<u64>> {
        match operand {
            Operand::Vector(scalars) => self.own(scalars).cloned(),
            Operand::Integer(number) => {
                let rows = self.vartime_rows(std::slice::from_ref(number.bind(py)))?;
                Ok(self.wrap(rows).rows)
            }
        }
    }

    pub fn exponents(&self, py: Python<'_>, operand: &Operand) -> PyResult<Exponents> {
        let rows: &[u64] = &self.resolve(py, operand)?;
        let (words, bits) = (self.width(), self.order().bits);
        let data = with_ring!(self, |ring| self.rows(py, rows.len() / words, 1, |i| {
            ring.leave(&ring.at(rows, i))
        }))?;
        Ok(Exponents { words, bits, data })
    }
}
