//! The hashing loop of Fischlin's transform.
//!
//! Row r has a challenge e below 2^13 and one response in each column. The row *holds* if
//! SHA-256(prefix, r, e, responses) starts with a zero byte.

use pyo3::prelude::*;
use sha2::{Digest, Sha256};

use super::ring::Ring;
use super::{Field, Scalars};
use crate::bignum::words;
use crate::pool;
use crate::stream::Stream;
use crate::vector::same_len;

const CHALLENGES: u64 = 1 << 13;
const HASH_NANOS: usize = 300;

impl<const N: usize> Ring<'_, N> {
    /// How many challenges there are: fewer only if the order is tiny.
    fn challenges(&self) -> u64 {
        let order = &self.order.words;
        if words::vartime_less(order, &[CHALLENGES]) {
            order[0]
        } else {
            CHALLENGES
        }
    }

    fn holds(
        &self,
        prefix: &[u8; 32],
        row: usize,
        e: u64,
        responses: impl Iterator<Item = [u64; N]>,
    ) -> bool {
        let mut hash = Sha256::new_with_prefix(prefix);
        hash.update((row as u64).to_le_bytes());
        hash.update((e as u16).to_le_bytes());
        for response in responses {
            let bytes = self.leave(&response).map(u64::to_le_bytes);
            hash.update(&bytes.as_flattened()[..self.order.bits.div_ceil(8)]);
        }
        hash.finalize()[0] == 0
    }
}

fn columns<'a>(
    field: &Field,
    vectors: &'a [Bound<'_, Scalars>],
    rows: usize,
) -> PyResult<Vec<&'a [u64]>> {
    let column = |vector: &'a Bound<'_, Scalars>| {
        same_len(vector.get().len(), rows)?;
        Ok(&**field.own(vector.get())?)
    };
    vectors.iter().map(column).collect()
}

/// For each row, a challenge e such that the row holds with the responses `nonce + e·witness`,
/// or `None` if some row has none.
///
/// The secret `seed` sets the order of trying: a known order would let an onlooker test a guess
/// at the witness. The number of tries, and so the time, does not depend on the witness.
pub fn find_challenges(
    py: Python<'_>,
    field: &Field,
    prefix: &[u8; 32],
    nonces: &[Bound<'_, Scalars>],
    witnesses: &[Bound<'_, Scalars>],
    seed: &[u8; 32],
) -> PyResult<Option<Scalars>> {
    same_len(nonces.len(), witnesses.len())?;
    let rows = nonces.first().map_or(0, |column| column.get().len());
    let nonces = columns(field, nonces, rows)?;
    let witnesses = columns(field, witnesses, rows)?;
    // A row takes 256 tries on average, each of which costs about as much as twelve products.
    let found = with_ring!(field, |ring| field.all_rows(py, rows, 256 * 12, |row| {
        let stream = Stream::new(seed, &(row as u64).to_le_bytes());
        stream.shuffled(ring.challenges() as usize).find_map(|e| {
            let challenge = ring.small(e as u64);
            let responses = nonces.iter().zip(&witnesses).map(|(nonce, witness)| {
                let product = ring.mul(&challenge, &ring.at(witness, row));
                ring.add(&ring.at(nonce, row), &product)
            });
            ring.holds(prefix, row, e as u64, responses)
                .then_some(challenge)
        })
    }))?;
    Ok(found.map(|rows| field.wrap(rows)))
}

/// Whether every challenge is in range and every row holds.
pub fn challenges_hold(
    py: Python<'_>,
    field: &Field,
    prefix: &[u8; 32],
    challenges: &Scalars,
    responses: &[Bound<'_, Scalars>],
) -> PyResult<bool> {
    let challenges = field.exponents(py, &challenges.into())?;
    let responses = columns(field, responses, challenges.len())?;
    let verdicts = with_ring!(field, |ring| pool::map(
        py,
        challenges.len(),
        HASH_NANOS,
        |row| {
            let e = challenges.row(row);
            let responses = responses.iter().map(|column| ring.at(column, row));
            words::vartime_less(e, &[CHALLENGES]) && ring.holds(prefix, row, e[0], responses)
        }
    ));
    Ok(verdicts.into_iter().all(|ok| ok))
}
