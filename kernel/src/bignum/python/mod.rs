//! The module `selftrust._kernel.bignum`.

mod elements;
mod integers;
mod modulus;
mod naturals;
mod subgroup;

use pyo3::exceptions::PyMemoryError;
use pyo3::import_exception;
use pyo3::prelude::*;

use super::Error;
pub use modulus::active;

import_exception!(selftrust.errors, InputError);
import_exception!(selftrust.errors, UsageError);

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::Usage(message) => UsageError::new_err(message),
            Error::Input(message) => InputError::new_err(message),
            Error::Memory => PyMemoryError::new_err("the vector does not fit in memory"),
        }
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<naturals::PyNaturals>()?;
    module.add_class::<modulus::Modulus>()?;
    module.add_class::<modulus::FixedBase>()?;
    module.add_class::<subgroup::PySubgroup>()?;
    module.add_class::<elements::Elements>()?;
    module.add_class::<elements::FixedElement>()?;
    module.add_function(wrap_pyfunction!(modulus::active_path, module)?)?;
    module.add_function(wrap_pyfunction!(modulus::available_paths, module)?)?;
    module.add_function(wrap_pyfunction!(modulus::use_path, module)?)
}
