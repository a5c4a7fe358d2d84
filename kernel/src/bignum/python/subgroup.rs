//! The class `Subgroup`: where a modular group's elements come from.

use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt};

use super::InputError;
use super::elements::Elements;
use super::modulus::active;
use super::naturals::single;
use crate::bignum::naturals::Naturals;
use crate::bignum::subgroup::Subgroup;
use crate::pool;
use crate::scalars::{Field, Operand, Scalars};
use crate::vector::row_count;

/// Two are the same if their moduli and orders are.
#[pyclass(frozen, name = "Subgroup", module = "selftrust._kernel.bignum")]
#[derive(Clone)]
pub struct PySubgroup {
    pub group: Arc<Subgroup>,
    field: Field,
    /// The back end that was active when this was made.
    #[pyo3(get)]
    path: &'static str,
}

impl PySubgroup {
    pub fn wrap(&self, numbers: Naturals) -> Elements {
        Elements {
            owner: self.clone(),
            numbers: Arc::new(numbers),
        }
    }

    /// The numbers of a vector, once it is known to be of this group.
    pub fn own<'a>(&self, elements: &'a Elements) -> PyResult<&'a Naturals> {
        if self.group != elements.owner.group {
            return Err(PyValueError::new_err("the elements are of another group"));
        }
        Ok(&elements.numbers)
    }

    pub fn exponents(&self, py: Python<'_>, operand: &Operand) -> PyResult<Naturals> {
        let exponents = self.field.exponents(py, operand)?;
        let rows = (0..exponents.len()).map(|index| exponents.row(index));
        Ok(Naturals::from_rows(exponents.len(), exponents.bits, rows)?)
    }

    fn numbers(&self, data: &[u8]) -> PyResult<Naturals> {
        Ok(Naturals::from_bytes(data, 8 * self.group.element_size())?)
    }
}

#[pymethods]
impl PySubgroup {
    /// The caller has checked that `modulus` is the prime `cofactor`·q + 1, for the field's q.
    #[new]
    fn new(
        modulus: &Bound<'_, PyAny>,
        field: &Bound<'_, Field>,
        cofactor: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let (py, field, path) = (field.py(), field.get().clone(), *active());
        let (modulus, cofactor, order) = (single(modulus)?, single(cofactor)?, field.order_words());
        let group = py.detach(|| Subgroup::new(path, modulus.row(0), order, cofactor.row(0)))?;
        Ok(Self {
            group: Arc::new(group),
            field,
            path: path.name(),
        })
    }

    fn decode(&self, py: Python<'_>, data: &[u8]) -> PyResult<Elements> {
        let numbers = self.numbers(data)?;
        let members = pool::run(py, || self.group.vartime_members(&numbers))?;
        if let Some(index) = members.iter().position(|&member| !member) {
            let message = format!("item {} is not in the group", index + 1);
            return Err(InputError::new_err(message));
        }
        let numbers = Naturals::from_rows(numbers.len(), self.group.bits(), numbers.rows())?;
        Ok(self.wrap(numbers))
    }

    /// A byte for each encoding: 1 if `decode` accepts it, and otherwise 0.
    fn vartime_members<'py>(&self, py: Python<'py>, data: &[u8]) -> PyResult<Bound<'py, PyBytes>> {
        let numbers = self.numbers(data)?;
        let members = pool::run(py, || self.group.vartime_members(&numbers))?;
        let flags = Vec::from_iter(members.into_iter().map(u8::from));
        Ok(PyBytes::new(py, &flags))
    }

    fn vartime_derive(&self, py: Python<'_>, data: &[u8], width: usize) -> PyResult<Elements> {
        row_count(data.len(), width)?;
        let numbers = Naturals::from_bytes(data, width.saturating_mul(8))?;
        Ok(self.wrap(pool::run(py, || self.group.vartime_derive(&numbers))?))
    }

    fn concatenate(&self, parts: Vec<Bound<'_, Elements>>) -> PyResult<Elements> {
        let parts = parts.iter().map(|part| self.own(part.get()));
        let parts = parts.collect::<PyResult<Vec<_>>>()?;
        let len = parts.iter().map(|part| part.len()).sum();
        let rows = parts.iter().flat_map(|part| part.rows());
        Ok(self.wrap(Naturals::from_rows(len, self.group.bits(), rows)?))
    }

    fn encode<'py>(&self, py: Python<'py>, elements: &Elements) -> PyResult<Bound<'py, PyBytes>> {
        self.own(elements)?;
        elements.to_bytes(py)
    }

    fn vartime_power(
        &self,
        py: Python<'_>,
        bases: &Elements,
        exponent: Bound<'_, PyInt>,
    ) -> PyResult<Elements> {
        let exponent = self.exponents(py, &Operand::Integer(exponent.unbind()))?;
        let bases = self.own(bases)?;
        Ok(self.wrap(pool::run(py, || {
            self.group.vartime_power(bases, &exponent)
        })?))
    }

    fn short_multi_power(
        &self,
        py: Python<'_>,
        bases: &Elements,
        scalars: &Scalars,
        bits: usize,
    ) -> PyResult<Elements> {
        self.own(bases)?;
        let whole = bases.paired_exponents(py, scalars)?;
        let short = Naturals::from_rows(whole.len(), bits.clamp(1, whole.bits()), whole.rows())?;
        if !short.equals(&whole) {
            let message = format!("an exponent has more than {bits} bits");
            return Err(PyValueError::new_err(message));
        }
        bases.compute(py, |group, bases| {
            group.arithmetic.multi_power(bases, &short)
        })
    }
}
