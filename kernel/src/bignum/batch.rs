//! Modular arithmetic on whole vectors: `LANES` numbers at a time, on all threads.

use std::sync::Arc;

use rayon::prelude::*;

use super::backend::Backend;
use super::fixed_base::{Powers, Table};
use super::naturals::{Naturals, check_selectors, check_width, paired_len};
use super::power::power;
use super::ring::{Digits, Ring, Scratch};
use super::{Error, Result, buckets, products};

/// A ring, with its back end hidden. Operands have any width, and results are least residues.
pub trait Arithmetic: Send + Sync {
    fn bits(&self) -> usize;
    fn reduce(&self, numbers: &Naturals) -> Result<Naturals>;
    /// `⌊(x mod m²)/m⌋` for each x.
    fn quotient(&self, numbers: &Naturals) -> Result<Naturals>;
    fn multiply(&self, a: &Naturals, b: &Naturals) -> Result<Naturals>;
    fn power(&self, bases: &Naturals, exponents: &Naturals) -> Result<Naturals>;
    /// `base` has one element.
    fn table(
        self: Arc<Self>,
        base: &Naturals,
        exponent_bits: usize,
        max_rows: usize,
    ) -> Result<Box<dyn Powers>>;
    /// The product of all, as a vector of one.
    fn product(&self, numbers: &Naturals) -> Result<Naturals>;
    /// The inverses of units, modulo m and not its square.
    fn invert(&self, numbers: &Naturals) -> Result<Naturals>;
    /// The product of the powers, for vectors of one length.
    fn multi_power(&self, bases: &Naturals, exponents: &Naturals) -> Result<Naturals>;
    fn vartime_multi_power(&self, bases: &Naturals, exponents: &Naturals) -> Result<Naturals>;
    /// A product for each bit of the selectors, for vectors of one length.
    fn vartime_bit_products(&self, bases: &Naturals, selectors: &Naturals) -> Result<Naturals>;
}

/// Makes `len` numbers. `work` gets the position of a first one, and up to `LANES` rows to write.
fn in_lanes<B: Backend>(
    ring: &Ring<B>,
    len: usize,
    bits: usize,
    work: impl Fn(usize, &mut [u64], &mut Scratch<B>) + Sync,
) -> Result<Naturals> {
    Naturals::build(len, bits, |out, stride| {
        out.par_chunks_mut(B::LANES * stride)
            .enumerate()
            .for_each_init(
                || ring.scratch(),
                |scratch, (index, rows)| work(index * B::LANES, rows, scratch),
            );
        Ok(())
    })
}

impl<B: Backend> Arithmetic for Ring<B> {
    fn bits(&self) -> usize {
        Ring::bits(self)
    }

    fn reduce(&self, numbers: &Naturals) -> Result<Naturals> {
        in_lanes(self, numbers.len(), self.bits(), |first, rows, scratch| {
            self.store(&mut self.load(numbers, first, scratch), rows, scratch);
        })
    }

    fn quotient(&self, numbers: &Naturals) -> Result<Naturals> {
        if self.digits() != Digits::Two {
            return Err(Error::Usage("only a square has a root to divide by".into()));
        }
        let bits = self.root_bits();
        in_lanes(self, numbers.len(), bits, |first, rows, scratch| {
            self.store_quotient(&mut self.load(numbers, first, scratch), rows, scratch);
        })
    }

    fn multiply(&self, a: &Naturals, b: &Naturals) -> Result<Naturals> {
        let len = paired_len(a, b)?;
        in_lanes(self, len, self.bits(), |first, rows, scratch| {
            let mut product = self.load(a, first, scratch);
            self.multiply(&mut product, &self.load(b, first, scratch), scratch);
            self.store(&mut product, rows, scratch);
        })
    }

    fn power(&self, bases: &Naturals, exponents: &Naturals) -> Result<Naturals> {
        let len = paired_len(bases, exponents)?;
        in_lanes(self, len, self.bits(), |first, rows, scratch| {
            let base = self.load(bases, first, scratch);
            let mut result = power(self, &base, exponents, first, scratch);
            self.store(&mut result, rows, scratch);
        })
    }

    fn table(
        self: Arc<Self>,
        base: &Naturals,
        exponent_bits: usize,
        max_rows: usize,
    ) -> Result<Box<dyn Powers>> {
        check_width(exponent_bits)?;
        Ok(Box::new(Table::new(self, base, exponent_bits, max_rows)?))
    }

    fn product(&self, numbers: &Naturals) -> Result<Naturals> {
        products::product(self, numbers)
    }

    fn invert(&self, numbers: &Naturals) -> Result<Naturals> {
        products::invert(self, numbers)
    }

    fn multi_power(&self, bases: &Naturals, exponents: &Naturals) -> Result<Naturals> {
        products::multi_power(self, bases, exponents)
    }

    fn vartime_multi_power(&self, bases: &Naturals, exponents: &Naturals) -> Result<Naturals> {
        buckets::vartime_multi_power(self, bases, exponents)
    }

    fn vartime_bit_products(&self, bases: &Naturals, selectors: &Naturals) -> Result<Naturals> {
        check_selectors(bases, selectors)?;
        buckets::vartime_bit_products(self, bases, selectors)
    }
}
