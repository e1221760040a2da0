//! What the sensors have seen of each cell.

use std::ops::Range;

use super::{Beyond, Changes};
use crate::map::{Cell, Geometry, Region};

/// The sensors' word on one cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Sighting {
    #[default]
    Nothing,
    /// A ray went through, so it is free even where the map says unknown.
    Free,
    /// There is an obstacle.
    Mark,
}

/// A [`Sighting`] for each cell of the map. It takes no memory until one is set.
#[derive(Clone)]
pub(crate) struct Live {
    geometry: Geometry,
    cells: Vec<Sighting>,
    mark_count: usize,
    beyond: Beyond,
}

impl Live {
    pub fn new(geometry: Geometry) -> Self {
        Self { geometry, cells: Vec::new(), mark_count: 0, beyond: Beyond::default() }
    }

    /// Empty while nothing has been seen.
    #[inline(always)]
    pub fn sightings(&self, span: Range<usize>) -> &[Sighting] {
        self.cells.get(span).unwrap_or_default()
    }

    pub fn get(&self, cell: Cell) -> Sighting {
        match self.geometry.contains(cell) {
            true => self.cells.get(self.geometry.index(cell)).copied().unwrap_or_default(),
            false if self.beyond.contains(cell) => Sighting::Mark,
            false => Sighting::Nothing,
        }
    }

    /// Sets cells of the map, and returns the regions in which any changed.
    pub fn set(&mut self, sightings: impl IntoIterator<Item = (Cell, Sighting)>) -> Vec<Region> {
        let mut changes = Changes::default();
        for (cell, new) in sightings {
            self.cells.resize(self.geometry.cell_count(), Sighting::Nothing);
            let old = std::mem::replace(&mut self.cells[self.geometry.index(cell)], new);
            if old != new {
                self.mark_count += usize::from(new == Sighting::Mark);
                self.mark_count -= usize::from(old == Sighting::Mark);
                changes.add(cell.into());
            }
        }
        changes.into_regions()
    }

    /// The marks past the map's edge.
    pub fn beyond(&self) -> &Beyond {
        &self.beyond
    }

    /// Replaces them, and returns a region that holds every change.
    pub fn set_beyond(&mut self, beyond: Beyond) -> Option<Region> {
        std::mem::replace(&mut self.beyond, beyond).difference(&self.beyond)
    }

    /// The marked cells of the map.
    pub fn marks(&self) -> Vec<Cell> {
        let rows = self.cells.chunks_exact(self.geometry.width()).zip(0..).filter(|_| self.mark_count > 0);
        rows.filter(|(row, _)| row.iter().fold(false, |any, &seen| any | (seen == Sighting::Mark)))
            .flat_map(|(row, y)| {
                row.iter().zip(0..).filter(|&(&seen, _)| seen == Sighting::Mark).map(move |(_, x)| Cell::new(x, y))
            })
            .collect()
    }
}
