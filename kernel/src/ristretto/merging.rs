//! Terms of a public multi-scalar multiplication that can share their work.
//!
//! A barrier gives a masked value's two parts one short weight, with opposite signs. Subtracting
//! the points takes one addition, where a term of its own would take seventeen.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;

use curve25519_dalek::RistrettoPoint as Point;
use curve25519_dalek::traits::VartimeMultiscalarMul;

use super::elements::{Exponent, to_dalek};
use crate::bignum::words;

const ORDER: Exponent = [0x5812631a5cf5d3ed, 0x14def9dea2f79cd6, 0, 1 << 60];

/// A point, and whether it counts negatively.
type Signed<'a> = (&'a Point, bool);

struct Term<'a> {
    exponent: Exponent,
    first: Signed<'a>,
    /// The position in `others` of the last point that has joined the first.
    last: Option<usize>,
}

pub struct Merged<'a> {
    terms: Vec<Term<'a>>,
    /// Each with the position of the one that joined the same term before it.
    others: Vec<(Signed<'a>, Option<usize>)>,
}

/// The absolute value of an exponent and whether it is negative, if it has at most 128 bits.
fn short(exponent: &Exponent) -> Option<(u128, bool)> {
    let mut negated = [0; 4];
    words::subtract(&mut negated, &ORDER, exponent);
    match (*exponent, negated) {
        ([low, high, 0, 0], _) => Some((u128::from(high) << 64 | u128::from(low), false)),
        (_, [low, high, 0, 0]) => Some((u128::from(high) << 64 | u128::from(low), true)),
        _ => None,
    }
}

impl<'a> Merged<'a> {
    pub fn vartime_new(pairs: impl Iterator<Item = (&'a Exponent, &'a Point)>) -> Self {
        let (mut terms, mut others) = (Vec::<Term>::new(), Vec::new());
        let mut positions = HashMap::<u128, usize>::new();
        for (exponent, point) in pairs {
            let (exponent, negative) = match short(exponent) {
                None => (*exponent, false),
                Some((0, _)) => continue,
                Some((size, negative)) => match positions.entry(size) {
                    Entry::Occupied(position) => {
                        let before = terms[*position.get()].last.replace(others.len());
                        others.push(((point, negative), before));
                        continue;
                    }
                    Entry::Vacant(position) => {
                        position.insert(terms.len());
                        ([size as u64, (size >> 64) as u64, 0, 0], negative)
                    }
                },
            };
            terms.push(Term {
                exponent,
                first: (point, negative),
                last: None,
            });
        }
        Self { terms, others }
    }

    pub fn len(&self) -> usize {
        self.terms.len()
    }

    fn point(&self, term: &Term) -> Point {
        let (first, negative) = term.first;
        let (mut sum, mut next) = (if negative { -first } else { *first }, term.last);
        while let Some(((point, negative), before)) = next.map(|at| self.others[at]) {
            sum = if negative { sum - point } else { sum + point };
            next = before;
        }
        sum
    }

    /// The sum of some of the terms.
    pub fn vartime_sum(&self, range: Range<usize>) -> Point {
        let terms = &self.terms[range];
        Point::vartime_multiscalar_mul(
            terms.iter().map(|term| to_dalek(&term.exponent)),
            terms.iter().map(|term| self.point(term)),
        )
    }
}
