//! Pseudorandom streams from seeds, by SHAKE256.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use shake::digest::{ExtendableOutput, Update, XofReader};
use shake::{Shake256, Shake256Reader};
use zeroize::Zeroizing;

use crate::vector::row_count;

const SEED_SIZE: usize = 32;

pub struct Stream(Shake256Reader);

impl Stream {
    pub fn new(seed: &[u8; SEED_SIZE], label: &[u8]) -> Self {
        Self(Shake256::default().chain(seed).chain(label).finalize_xof())
    }

    /// A uniform number below `bound`, which is positive, by rejection.
    pub fn below(&mut self, bound: usize) -> usize {
        let mask = bound.next_power_of_two() as u64 - 1;
        loop {
            let mut bytes = [0; 8];
            self.0.read(&mut bytes);
            let draw = (u64::from_le_bytes(bytes) & mask) as usize;
            if draw < bound {
                return draw;
            }
        }
    }

    /// Fisher-Yates, one step an item: the numbers below `len` in uniform order.
    pub fn shuffled(mut self, len: usize) -> impl Iterator<Item = usize> {
        // These end up as the whole permutation.
        let mut numbers = Zeroizing::new(Vec::from_iter(0..len));
        (0..len).map(move |position| self.step(&mut numbers, position))
    }

    /// What `shuffled` gives, in place.
    pub fn shuffle(mut self, numbers: &mut [usize]) {
        for position in 0..numbers.len() {
            self.step(numbers, position);
        }
    }

    fn step(&mut self, numbers: &mut [usize], position: usize) -> usize {
        numbers.swap(position, position + self.below(numbers.len() - position));
        numbers[position]
    }
}

/// For each 32-byte seed in turn, the first `size` bytes of SHAKE256(seed, label).
#[pyfunction]
pub fn expand_seeds<'py>(
    py: Python<'py>,
    seeds: &[u8],
    label: &[u8],
    size: usize,
) -> PyResult<Bound<'py, PyBytes>> {
    let count = row_count(seeds.len(), SEED_SIZE)?;
    PyBytes::new_with(py, count.saturating_mul(size), |output| {
        py.detach(|| {
            for (seed, row) in seeds
                .as_chunks()
                .0
                .iter()
                .zip(output.chunks_mut(size.max(1)))
            {
                Stream::new(seed, label).0.read(row);
            }
        });
        Ok(())
    })
}
