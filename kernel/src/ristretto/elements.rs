//! Vectors of group elements. `selftrust.groups.Elements` documents each call.
//!
//! Python writes the group multiplicatively, as the protocols do, and dalek additively.

use std::ops::Range;

use curve25519_dalek::constants::RISTRETTO_BASEPOINT_POINT;
use curve25519_dalek::ristretto::{CompressedRistretto, RistrettoBasepointTable};
use curve25519_dalek::traits::{MultiscalarMul, VartimeMultiscalarMul};
use curve25519_dalek::{RistrettoPoint as Point, Scalar};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyInt, PyNone};
use rayon::prelude::*;
use zeroize::Zeroizing;

use super::merging::Merged;
use crate::bignum::words;
use crate::indices::Indices;
use crate::pool;
use crate::scalars::{Field, Operand, Scalars};
use crate::vector::{Vector, broadcast_at, broadcast_len, row_count, same_len};

const SIZE: usize = 32;
const UNIFORM_SIZE: usize = 64;

/// Rough costs in nanoseconds, which decide whether a call is worth other threads.
const ADDITION: usize = 200;
const ENCODING: usize = 5_000;
const MULTIPLICATION: usize = 15_000;

/// The constant-time method keeps a table for each term; this many stay in the cache.
const STRAUS_TERMS: usize = 128;
/// The bucket method gains little from more terms than this at once.
const PIPPENGER_TERMS: usize = 16_384;

/// The third argument of Python's `pow`, which has no meaning here.
type NoModulus<'py> = Option<Bound<'py, PyNone>>;

/// A number below the order, in little-endian words.
pub type Exponent = [u64; 4];

fn exponents(py: Python<'_>, operand: &Operand) -> PyResult<Zeroizing<Vec<u64>>> {
    static FIELD: PyOnceLock<Field> = PyOnceLock::new();
    let field = FIELD.get_or_try_init(py, || {
        let low = 27742317777372353535851937790883648493_u128;
        Field::new(PyInt::new(py, 1).lshift(252)?.add(low)?.cast()?)
    })?;
    Ok(field.exponents(py, operand)?.data)
}

pub fn to_dalek(exponent: &Exponent) -> Scalar {
    let mut bytes = [0; SIZE];
    words::write_bytes(&mut bytes, exponent);
    Scalar::from_bytes_mod_order(bytes)
}

#[pyclass(frozen, module = "selftrust._kernel.ristretto")]
pub struct Elements(Vector<Point>);

impl From<Vec<Point>> for Elements {
    fn from(points: Vec<Point>) -> Self {
        Self(points.into())
    }
}

impl Elements {
    fn zip<T: Sync>(
        &self,
        py: Python<'_>,
        right: &[T],
        nanos: usize,
        f: impl Fn(&Point, &T) -> Point + Sync,
    ) -> PyResult<Self> {
        let left: &[Point] = &self.0;
        let len = broadcast_len(left.len(), right.len())?;
        let item = |i| f(broadcast_at(left, i), broadcast_at(right, i));
        Ok(pool::map(py, len, nanos, item).into())
    }

    fn multiscalar(
        &self,
        py: Python<'_>,
        scalars: &Scalars,
        most: usize,
        part: impl Fn(&[Exponent], &[Point]) -> Point + Sync,
    ) -> PyResult<Self> {
        let scalars = exponents(py, &scalars.into())?;
        let (scalars, points): (&[Exponent], &[Point]) = (scalars.as_chunks().0, &self.0);
        let len = same_len(scalars.len(), points.len())?;
        let piece = |range: Range<usize>| part(&scalars[range.clone()], &points[range]);
        Ok(sum_in_pieces(py, len, most, piece))
    }
}

/// The sum of `part` over pieces of at most `most` of `len` terms, spread evenly over the threads.
fn sum_in_pieces(
    py: Python<'_>,
    len: usize,
    most: usize,
    part: impl Fn(Range<usize>) -> Point + Sync,
) -> Elements {
    let sum = if len <= STRAUS_TERMS {
        part(0..len)
    } else if pool::would_queue(len.saturating_mul(MULTIPLICATION)) {
        py.detach(|| part(0..len))
    } else {
        pool::run(py, || {
            let pieces = len
                .div_ceil(most)
                .next_multiple_of(rayon::current_num_threads());
            let size = len.div_ceil(pieces).max(most / 32);
            let starts = (0..len).into_par_iter().step_by(size);
            starts.map(|start| part(start..len.min(start + size))).sum()
        })
    };
    vec![sum].into()
}

#[pymethods]
impl Elements {
    #[staticmethod]
    fn generator() -> Self {
        vec![RISTRETTO_BASEPOINT_POINT].into()
    }

    #[staticmethod]
    fn from_uniform_bytes(py: Python<'_>, data: &[u8]) -> PyResult<Self> {
        let len = row_count(data.len(), UNIFORM_SIZE)?;
        let rows = data.as_chunks().0;
        Ok(pool::map(py, len, 2 * ENCODING, |i| {
            Point::from_uniform_bytes(&rows[i])
        })
        .into())
    }

    #[staticmethod]
    fn decode(py: Python<'_>, data: &[u8]) -> PyResult<Self> {
        let len = row_count(data.len(), SIZE)?;
        let rows = data.as_chunks().0;
        let points = pool::map(py, len, ENCODING, |i| {
            CompressedRistretto(rows[i]).decompress()
        });
        let points: Option<Vec<_>> = points.into_iter().collect();
        let refusal = || PyValueError::new_err("an encoding is not that of a group element");
        Ok(points.ok_or_else(refusal)?.into())
    }

    #[staticmethod]
    fn concatenate(parts: Vec<Bound<'_, Self>>) -> Self {
        Self(Vector::concatenate(parts.iter().map(|part| &part.get().0)))
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        let points: &[Point] = &self.0;
        let rows = pool::map(py, points.len(), ENCODING, |i| points[i].compress().0);
        PyBytes::new(py, rows.as_flattened())
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn __repr__(&self) -> String {
        format!("<Elements: {} of ristretto255>", self.0.len())
    }

    fn __getitem__(&self, key: &Bound<'_, PyAny>) -> PyResult<Self> {
        self.0.get(key).map(Self)
    }

    fn take(&self, indices: &Indices) -> PyResult<Self> {
        self.0.take(indices).map(Self)
    }

    fn __eq__(&self, other: &Self) -> bool {
        *self.0 == *other.0
    }

    fn __mul__(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        self.zip(py, &other.0, ADDITION, |a, b| a + b)
    }

    fn __truediv__(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        self.zip(py, &other.0, ADDITION, |a, b| a - b)
    }

    fn __pow__(&self, py: Python<'_>, scalars: Operand, _modulus: NoModulus<'_>) -> PyResult<Self> {
        let scalars = exponents(py, &scalars)?;
        self.zip(py, scalars.as_chunks().0, 2 * MULTIPLICATION, |a, x| {
            a * to_dalek(x)
        })
    }

    fn product(&self, py: Python<'_>) -> Self {
        vec![py.detach(|| self.0.iter().sum::<Point>())].into()
    }

    fn multi_power(&self, py: Python<'_>, scalars: &Scalars) -> PyResult<Self> {
        self.multiscalar(py, scalars, STRAUS_TERMS, |scalars, points| {
            Point::multiscalar_mul(scalars.iter().map(to_dalek), points)
        })
    }

    fn vartime_multi_power(&self, py: Python<'_>, scalars: &Scalars) -> PyResult<Self> {
        self.multiscalar(py, scalars, PIPPENGER_TERMS, |scalars, points| {
            let terms = scalars.iter().zip(points).filter(|&(x, _)| *x != [0; 4]);
            let (scalars, points): (Vec<_>, Vec<&Point>) =
                terms.map(|(x, point)| (to_dalek(x), point)).unzip();
            Point::vartime_multiscalar_mul(scalars, points)
        })
    }

    /// `vartime_multi_power` of the parts end to end, which are not copied.
    #[staticmethod]
    fn vartime_power_product(
        py: Python<'_>,
        parts: Vec<Bound<'_, Self>>,
        scalars: &Scalars,
    ) -> PyResult<Self> {
        let parts: Vec<&[Point]> = parts.iter().map(|part| &*part.get().0).collect();
        let scalars = exponents(py, &scalars.into())?;
        let scalars: &[Exponent] = scalars.as_chunks().0;
        let len = same_len(scalars.len(), parts.iter().map(|part| part.len()).sum())?;
        let merge = || Merged::vartime_new(scalars, parts.iter().copied().flatten());
        let merged = if len <= STRAUS_TERMS {
            merge()
        } else {
            py.detach(merge)
        };
        let piece = |range| merged.vartime_sum(range);
        Ok(sum_in_pieces(py, merged.len(), PIPPENGER_TERMS, piece))
    }

    fn fixed_base(&self) -> PyResult<FixedBase> {
        same_len(self.0.len(), 1)?;
        Ok(FixedBase(Box::new(RistrettoBasepointTable::create(
            &self.0[0],
        ))))
    }
}

/// One element with a table of its multiples, which is read in constant time.
#[pyclass(frozen, module = "selftrust._kernel.ristretto")]
pub struct FixedBase(Box<RistrettoBasepointTable>);

#[pymethods]
impl FixedBase {
    fn __pow__(
        &self,
        py: Python<'_>,
        scalars: Operand,
        _modulus: NoModulus<'_>,
    ) -> PyResult<Elements> {
        let scalars = exponents(py, &scalars)?;
        let scalars: &[Exponent] = scalars.as_chunks().0;
        let item = |i| &*self.0 * &to_dalek(&scalars[i]);
        Ok(pool::map(py, scalars.len(), MULTIPLICATION, item).into())
    }
}
