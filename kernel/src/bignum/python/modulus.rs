//! The classes `Modulus` and `FixedBase`, and the path that new moduli take.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;

use super::UsageError;
use super::naturals::{PyNaturals, operand, single, size};
use crate::bignum::batch::Arithmetic;
use crate::bignum::fixed_base::Powers;
use crate::bignum::path::Path;
use crate::bignum::ring::Digits;
use crate::pool;

pub fn active() -> MutexGuard<'static, Path> {
    static ACTIVE: LazyLock<Mutex<Path>> = LazyLock::new(|| Mutex::new(Path::from_environment()));
    ACTIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The back end that a new `Modulus` gets.
#[pyfunction]
pub fn active_path() -> &'static str {
    active().name()
}

/// The back ends that this processor can run, the fastest first.
#[pyfunction]
pub fn available_paths() -> Vec<&'static str> {
    Path::available().into_iter().map(Path::name).collect()
}

/// Sets the back end of later moduli, in the whole process. For tests and benchmarks.
#[pyfunction]
pub fn use_path(name: &str) -> PyResult<()> {
    let Some(path) = Path::available().into_iter().find(|p| p.name() == name) else {
        let known = available_paths().join(", ");
        let message = format!("this processor has no path {name:?}, only {known}");
        return Err(UsageError::new_err(message));
    };
    *active() = path;
    Ok(())
}

/// Constant-time arithmetic modulo an odd number, of which only the bit length is public.
#[pyclass(frozen, module = "selftrust._kernel.bignum")]
pub struct Modulus {
    arithmetic: Arc<dyn Arithmetic>,
    /// The back end that was active when this was made.
    #[pyo3(get)]
    path: &'static str,
}

impl Modulus {
    fn with_digits(root: &Bound<'_, PyAny>, digits: Digits) -> PyResult<Self> {
        let (py, root, path) = (root.py(), single(root)?, *active());
        Ok(Self {
            arithmetic: py.detach(|| path.arithmetic(root.row(0), digits))?,
            path: path.name(),
        })
    }
}

#[pymethods]
impl Modulus {
    #[new]
    fn new(value: &Bound<'_, PyAny>) -> PyResult<Self> {
        Self::with_digits(value, Digits::One)
    }

    /// The modulus root², which is faster made this way.
    #[staticmethod]
    fn square_of(root: &Bound<'_, PyAny>) -> PyResult<Self> {
        Self::with_digits(root, Digits::Two)
    }

    /// The width of a result. For a square, twice the bit length of its root.
    #[getter]
    fn bits(&self) -> usize {
        self.arithmetic.bits()
    }

    fn reduce(&self, py: Python<'_>, numbers: &Bound<'_, PyAny>) -> PyResult<PyNaturals> {
        let numbers = operand(numbers)?;
        Ok(pool::run(py, || self.arithmetic.reduce(&numbers))?.into())
    }

    /// `x % root**2 // root` for each x, on a modulus from `square_of`.
    fn quotient(&self, py: Python<'_>, numbers: &Bound<'_, PyAny>) -> PyResult<PyNaturals> {
        let numbers = operand(numbers)?;
        Ok(pool::run(py, || self.arithmetic.quotient(&numbers))?.into())
    }

    fn multiply(
        &self,
        py: Python<'_>,
        a: &Bound<'_, PyAny>,
        b: &Bound<'_, PyAny>,
    ) -> PyResult<PyNaturals> {
        let (a, b) = (operand(a)?, operand(b)?);
        Ok(pool::run(py, || self.arithmetic.multiply(&a, &b))?.into())
    }

    fn power(
        &self,
        py: Python<'_>,
        bases: &Bound<'_, PyAny>,
        exponents: &Bound<'_, PyAny>,
    ) -> PyResult<PyNaturals> {
        let (bases, exponents) = (operand(bases)?, operand(exponents)?);
        Ok(pool::run(py, || self.arithmetic.power(&bases, &exponents))?.into())
    }

    /// For each bit position of the selectors, the product of the bases that have it set.
    fn vartime_bit_products(
        &self,
        py: Python<'_>,
        bases: &Bound<'_, PyAny>,
        selectors: &Bound<'_, PyAny>,
    ) -> PyResult<PyNaturals> {
        let (bases, selectors) = (operand(bases)?, operand(selectors)?);
        let products = || self.arithmetic.vartime_bit_products(&bases, &selectors);
        Ok(pool::run(py, products)?.into())
    }

    /// Builds the table for powers of `base` with exponents up to the given width.
    fn fixed_base(
        &self,
        py: Python<'_>,
        base: &Bound<'_, PyAny>,
        exponent_bits: i64,
    ) -> PyResult<FixedBase> {
        let (base, bits) = (single(base)?, size(exponent_bits)?);
        let table = pool::run(py, || {
            self.arithmetic.clone().table(&base, bits, usize::MAX)
        })?;
        Ok(FixedBase(table))
    }

    fn __repr__(&self) -> String {
        format!("<Modulus: {} bits, {}>", self.bits(), self.path)
    }
}

/// A table of the powers of one base. It is immutable, so threads may share it.
#[pyclass(frozen, module = "selftrust._kernel.bignum")]
pub struct FixedBase(Box<dyn Powers>);

#[pymethods]
impl FixedBase {
    #[getter]
    fn exponent_bits(&self) -> usize {
        self.0.exponent_bits()
    }

    fn power(&self, py: Python<'_>, exponents: &Bound<'_, PyAny>) -> PyResult<PyNaturals> {
        let exponents = operand(exponents)?;
        Ok(pool::run(py, || self.0.power(&exponents))?.into())
    }
}
