//! The group ristretto255, as vectors.

mod elements;
mod merging;

use pyo3::prelude::*;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<elements::Elements>()?;
    module.add_class::<elements::FixedBase>()
}
