//! The class `Naturals`.

use std::sync::Arc;

use pyo3::buffer::PyBuffer;
use pyo3::exceptions::{PyOSError, PyTypeError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PySlice};

use super::UsageError;
use super::integers::{vartime_from_ints, vartime_to_int};
use crate::bignum::naturals::{Naturals, check_width};
use crate::bignum::secret::try_zeroed;
use crate::indices::Indices;
use crate::pool;

/// An immutable vector of non-negative integers with a public width in bits.
#[pyclass(frozen, name = "Naturals", module = "selftrust.paillier")]
pub struct PyNaturals(Arc<Naturals>);

impl From<Naturals> for PyNaturals {
    fn from(numbers: Naturals) -> Self {
        Self(Arc::new(numbers))
    }
}

/// A `Naturals`, or an integer, which stands for a vector of one element as wide as itself.
pub fn operand(value: &Bound<'_, PyAny>) -> PyResult<Arc<Naturals>> {
    match value.cast::<PyNaturals>() {
        Ok(numbers) => Ok(numbers.get().0.clone()),
        Err(_) => vartime_from_ints(std::slice::from_ref(value), None).map(Arc::new),
    }
}

/// An operand of exactly one element.
pub fn single(value: &Bound<'_, PyAny>) -> PyResult<Arc<Naturals>> {
    let numbers = operand(value)?;
    match numbers.len() {
        1 => Ok(numbers),
        len => Err(UsageError::new_err(format!(
            "one number is needed here, not {len}"
        ))),
    }
}

/// A width or a count. A negative one is misuse, not an overflow.
pub fn size(value: i64) -> PyResult<usize> {
    usize::try_from(value).map_err(|_| UsageError::new_err("a width or count cannot be negative"))
}

impl PyNaturals {
    /// An arithmetic operator, which leaves operands of other types to their own methods.
    fn operator(
        &self,
        other: &Bound<'_, PyAny>,
        operation: fn(&Naturals, &Naturals) -> crate::bignum::Result<Naturals>,
    ) -> PyResult<Py<PyAny>> {
        let py = other.py();
        if !other.is_instance_of::<Self>() && !other.hasattr(intern!(py, "__index__"))? {
            return Ok(py.NotImplemented());
        }
        let other = operand(other)?;
        let result = pool::run(py, || operation(&self.0, &other))?;
        Ok(Py::new(py, Self::from(result))?.into_any())
    }
}

#[pymethods]
impl PyNaturals {
    /// Reads numbers of ⌈bits/8⌉ little-endian bytes each, and drops the bits beyond `bits`.
    #[staticmethod]
    fn from_bytes(py: Python<'_>, data: &Bound<'_, PyAny>, bits: i64) -> PyResult<Self> {
        let bits = size(bits)?;
        let mut copy;
        let bytes = match data.cast::<PyBytes>() {
            Ok(bytes) => bytes.as_bytes(),
            // Another thread could change any other buffer once the GIL is released.
            Err(_) => {
                let buffer = PyBuffer::<u8>::get(data)?;
                copy = try_zeroed(buffer.item_count(), 1)?;
                buffer.copy_to_slice(py, &mut copy)?;
                &copy[..]
            }
        };
        Ok(py.detach(|| Naturals::from_bytes(bytes, bits))?.into())
    }

    /// Without `bits` the width is that of the largest value, and is as public as any width.
    #[staticmethod]
    #[pyo3(signature = (values, bits=None))]
    fn from_ints(values: &Bound<'_, PyAny>, bits: Option<i64>) -> PyResult<Self> {
        let mut items = Vec::new();
        for item in values.try_iter()? {
            items.push(item?);
        }
        Ok(vartime_from_ints(&items, bits.map(size).transpose()?)?.into())
    }

    /// Uniform numbers below 2^bits, from the operating system.
    #[staticmethod]
    fn random(py: Python<'_>, count: i64, bits: i64) -> PyResult<Self> {
        let (count, bits) = (size(count)?, size(bits)?);
        check_width(bits)?;
        py.detach(|| {
            let mut bytes = try_zeroed(count, bits.div_ceil(8))?;
            getrandom::fill(&mut bytes).map_err(|error| PyOSError::new_err(error.to_string()))?;
            Ok(Naturals::from_bytes(&bytes, bits)?.into())
        })
    }

    /// The vectors one after the other, as wide as the widest.
    #[staticmethod]
    fn concatenate(py: Python<'_>, vectors: &Bound<'_, PyAny>) -> PyResult<Self> {
        let mut parts = Vec::new();
        for vector in vectors.try_iter()? {
            parts.push(vector?.cast::<Self>()?.get().0.clone());
        }
        let len = parts.iter().map(|part| part.len()).sum();
        let bits = parts.iter().map(|part| part.bits()).max().unwrap_or(1);
        let rows = parts.iter().flat_map(|part| part.rows());
        Ok(py.detach(|| Naturals::from_rows(len, bits, rows))?.into())
    }

    /// The width: every element is below 2^bits.
    #[getter]
    fn bits(&self) -> usize {
        self.0.bits()
    }

    /// The layout that `from_bytes` reads.
    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        PyBytes::new_with(py, self.0.len() * self.0.byte_size(), |out| {
            py.detach(|| self.0.write_bytes(out));
            Ok(())
        })
    }

    /// The elements as Python's integers.
    fn to_ints<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.0.rows().map(|row| vartime_to_int(py, row)).collect()
    }

    /// The elements at the given public positions.
    fn take(&self, py: Python<'_>, indices: &Indices) -> PyResult<Self> {
        let positions = indices.within(self.0.len())?;
        let rows = positions.iter().map(|&position| self.0.row(position));
        let taken = py.detach(|| Naturals::from_rows(positions.len(), self.0.bits(), rows))?;
        Ok(taken.into())
    }

    /// The elements modulo 2^bits, at that width.
    fn resize(&self, py: Python<'_>, bits: i64) -> PyResult<Self> {
        let bits = size(bits)?;
        let resized = py.detach(|| Naturals::from_rows(self.0.len(), bits, self.0.rows()))?;
        Ok(resized.into())
    }

    /// For each bit position of the public selectors, the sum of the elements that have it set.
    fn bit_sums(&self, py: Python<'_>, selectors: &Self) -> PyResult<Self> {
        Ok(pool::run(py, || self.0.bit_sums(&selectors.0))?.into())
    }

    /// The position of the first element outside `range(low, high)`, if any. For public data.
    fn vartime_first_outside(
        &self,
        py: Python<'_>,
        low: &Bound<'_, PyAny>,
        high: &Bound<'_, PyAny>,
    ) -> PyResult<Option<usize>> {
        let (low, high) = (single(low)?, single(high)?);
        Ok(py.detach(|| self.0.vartime_first_outside(low.row(0), high.row(0))))
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn __getitem__(&self, py: Python<'_>, key: &Bound<'_, PyAny>) -> PyResult<Self> {
        let Ok(slice) = key.cast::<PySlice>() else {
            let message = "Naturals takes only slices; to_ints() gives single numbers";
            return Err(PyTypeError::new_err(message));
        };
        let span = slice.indices(self.0.len().cast_signed())?;
        if span.step != 1 {
            return Err(UsageError::new_err("a slice's step must be 1; use take()"));
        }
        let rows = self.0.rows().skip(span.start.cast_unsigned());
        let part = py.detach(|| Naturals::from_rows(span.slicelength, self.0.bits(), rows))?;
        Ok(part.into())
    }

    fn __add__(&self, other: &Bound<'_, PyAny>) -> PyResult<Py<PyAny>> {
        self.operator(other, Naturals::add)
    }

    fn __radd__(&self, other: &Bound<'_, PyAny>) -> PyResult<Py<PyAny>> {
        self.__add__(other)
    }

    fn __mul__(&self, other: &Bound<'_, PyAny>) -> PyResult<Py<PyAny>> {
        self.operator(other, Naturals::multiply)
    }

    fn __rmul__(&self, other: &Bound<'_, PyAny>) -> PyResult<Py<PyAny>> {
        self.__mul__(other)
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> bool {
        py.detach(|| self.0.equals(&other.0))
    }

    fn __repr__(&self) -> String {
        format!("<Naturals: {} of {} bits>", self.0.len(), self.0.bits())
    }
}
