//! The cells that a plain search expanded, for a picture.

use rustc_hash::FxHashMap;

use crate::map::{Cell, Region};

/// One bit a cell, however often a search comes back to it.
#[derive(Default)]
pub(super) struct SearchedArea {
    /// By the first cell of each run of 64 along a row.
    words: FxHashMap<Cell, u64>,
}

impl SearchedArea {
    pub fn add(&mut self, cell: Cell) {
        *self.words.entry(Cell::new(cell.x & !63, cell.y)).or_default() |= 1 << (cell.x & 63);
    }

    pub fn regions(&self) -> Vec<Region> {
        let mut regions = Vec::new();
        for (first, &word) in &self.words {
            let mut left = word;
            while left != 0 {
                let skipped = left.trailing_zeros();
                let length = (left >> skipped).trailing_ones();
                regions.push(Region::new(first.offset(skipped as i32, 0), length as i32, 1));
                left &= u64::MAX.checked_shl(skipped + length).unwrap_or(0);
            }
        }
        regions
    }
}
