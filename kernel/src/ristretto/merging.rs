//! Terms of a public multi-scalar multiplication that can share their work.
//!
//! A barrier gives a masked value's two parts one short weight, with opposite signs. Subtracting
//! the points takes one addition, where a term of its own would take seventeen.

use std::ops::Range;

use curve25519_dalek::traits::VartimeMultiscalarMul;
use curve25519_dalek::{RistrettoPoint as Point, Scalar};

use super::elements::{Exponent, to_dalek};
use crate::bignum::words;

const ORDER: Exponent = [0x5812631a5cf5d3ed, 0x14def9dea2f79cd6, 0, 1 << 60];

/// A term whose exponent has at most 128 bits and a sign.
struct Short<'a> {
    size: u128,
    negative: bool,
    point: &'a Point,
}

impl<'a> Short<'a> {
    fn vartime_new(exponent: &Exponent, point: &'a Point) -> Option<Self> {
        let mut negated = [0; 4];
        words::subtract(&mut negated, &ORDER, exponent);
        let (low, high, negative) = match (*exponent, negated) {
            ([low, high, 0, 0], _) => (low, high, false),
            (_, [low, high, 0, 0]) => (low, high, true),
            _ => return None,
        };
        Some(Self {
            size: u128::from(high) << 64 | u128::from(low),
            negative,
            point,
        })
    }

    fn signed_point(&self) -> Point {
        if self.negative {
            -self.point
        } else {
            *self.point
        }
    }
}

/// The long terms, and after them the short ones, among which equal sizes are neighbours.
pub struct Merged<'a> {
    long: Vec<(&'a Exponent, &'a Point)>,
    short: Vec<Short<'a>>,
}

impl<'a> Merged<'a> {
    pub fn vartime_new(exponents: &'a [Exponent], points: impl Iterator<Item = &'a Point>) -> Self {
        // Room that stays untouched costs nothing, while growing would copy into fresh pages.
        let mut long = Vec::with_capacity(exponents.len());
        let mut short = Vec::with_capacity(exponents.len());
        for (exponent, point) in exponents.iter().zip(points) {
            match Short::vartime_new(exponent, point) {
                None => long.push((exponent, point)),
                Some(Short { size: 0, .. }) => {}
                Some(term) => short.push(term),
            }
        }
        short.sort_unstable_by_key(|term| term.size);
        Self { long, short }
    }

    pub fn len(&self) -> usize {
        self.long.len() + self.short.len()
    }

    /// The sum of some of the terms.
    pub fn vartime_sum(&self, Range { start, end }: Range<usize>) -> Point {
        let border = self.long.len();
        let long = &self.long[start.min(border)..end.min(border)];
        let short = &self.short[start.saturating_sub(border)..end.saturating_sub(border)];
        let runs = Vec::from_iter(short.chunk_by(|a, b| a.size == b.size));
        let sum_of = |run: &&[Short]| {
            let rest = run[1..].iter().map(Short::signed_point);
            rest.fold(run[0].signed_point(), |sum, point| sum + point)
        };
        let exponents = long.iter().map(|(exponent, _)| to_dalek(exponent));
        let points = long.iter().map(|(_, point)| **point);
        Point::vartime_multiscalar_mul(
            exponents.chain(runs.iter().map(|run| Scalar::from(run[0].size))),
            points.chain(runs.iter().map(sum_of)),
        )
    }
}
