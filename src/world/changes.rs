//! Changed cells, gathered into a few rectangles.

use std::collections::BTreeMap;

use crate::map::{Cell, Geometry, Region};

/// Changes within one square of this side share a rectangle.
const BLOCK: usize = 64;

#[derive(Default)]
pub(crate) struct Changes {
    blocks: BTreeMap<(usize, usize), Region>,
}

impl Changes {
    /// Where two layers of one geometry differ.
    pub fn between<T: PartialEq>(geometry: &Geometry, old: &[T], new: &[T]) -> Self {
        let mut changes = Self::default();
        let rows = old.chunks_exact(geometry.width()).zip(new.chunks_exact(geometry.width()));
        for (y, (old, new)) in rows.enumerate().filter(|(_, (old, new))| old != new) {
            let pieces = old.chunks(BLOCK).zip(new.chunks(BLOCK));
            for (block, (old, new)) in pieces.enumerate().filter(|(_, (old, new))| old != new) {
                let differs = |(old, new): (&T, &T)| old != new;
                let first = old.iter().zip(new).position(differs).unwrap_or(0);
                let last = old.iter().zip(new).rposition(differs).unwrap_or(first);
                changes.add(Region::new(
                    Cell::new((block * BLOCK + first) as i32, y as i32),
                    (last + 1 - first) as i32,
                    1,
                ));
            }
        }
        changes
    }

    pub fn add(&mut self, region: Region) {
        let block = (region.min.y as usize / BLOCK, region.min.x as usize / BLOCK);
        self.blocks.entry(block).and_modify(|known| *known = known.hull(region)).or_insert(region);
    }

    pub fn into_regions(self) -> Vec<Region> {
        self.blocks.into_values().collect()
    }
}
