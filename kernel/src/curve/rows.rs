//! Numbers or points as they are stored: rows of little-endian words.

use std::ops::Range;

/// A point's row is x and then y, both reduced, or all zeros for the identity.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub data: &'a [u64],
    pub width: usize,
}

impl<'a> Rows<'a> {
    pub fn new(data: &'a [u64], width: usize) -> Self {
        Self { data, width }
    }

    pub fn len(self) -> usize {
        self.data.len() / self.width
    }

    /// A single row stands for any number of copies, here and in `part`.
    #[inline]
    pub fn row(self, index: usize) -> &'a [u64] {
        self.part(index..index + 1).data
    }

    #[inline]
    pub fn part(self, range: Range<usize>) -> Self {
        if self.data.len() == self.width {
            return self;
        }
        let words = range.start * self.width..range.end * self.width;
        Self::new(&self.data[words], self.width)
    }

    pub fn iter(self) -> impl Iterator<Item = &'a [u64]> {
        self.data.chunks_exact(self.width)
    }
}

/// `0..len` in nearly equal ranges of at most `most`.
pub fn even_ranges(len: usize, most: usize) -> impl Iterator<Item = Range<usize>> {
    let size = len.div_ceil(len.div_ceil(most).max(1)).max(1);
    let range = move |start| start..len.min(start + size);
    (0..len).step_by(size).map(range)
}
