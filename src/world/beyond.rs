//! Obstacles past the map's edge. The robot's origin never goes there, but its body could.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::map::{Cell, Region};

/// Anything further out than this many cells counts as if it were this far, which bounds the work and errs safely.
const APRON: i32 = 1024;

/// Cells off the map, as runs along each row.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Beyond {
    /// In order, and apart.
    rows: BTreeMap<i32, Vec<Range<i32>>>,
    hull: Option<Region>,
}

impl Beyond {
    /// Adds the part of `region` that lies outside `map`.
    pub fn add(&mut self, region: Region, map: Region) {
        let apron = map.grown(APRON);
        let within = |cell: Cell| {
            Cell::new(cell.x.clamp(apron.min.x, apron.end.x - 1), cell.y.clamp(apron.min.y, apron.end.y - 1))
        };
        let region = Region { min: within(region.min), end: within(region.end.offset(-1, -1)).offset(1, 1) };
        if region.intersection(map) == region {
            return;
        }
        self.hull = Some(self.hull.map_or(region, |hull| hull.hull(region)));
        for y in region.rows() {
            if map.rows().contains(&y) {
                self.add_run(y, region.min.x..region.end.x.min(map.min.x));
                self.add_run(y, region.min.x.max(map.end.x)..region.end.x);
            } else {
                self.add_run(y, region.columns());
            }
        }
    }

    /// A region that holds every cell.
    pub fn hull(&self) -> Option<Region> {
        self.hull
    }

    pub fn runs(&self, y: i32) -> &[Range<i32>] {
        self.rows.get(&y).map_or(&[], Vec::as_slice)
    }

    pub fn contains(&self, cell: Cell) -> bool {
        self.runs(cell.y).iter().any(|run| run.contains(&cell.x))
    }

    /// A region that holds every cell in which two differ.
    pub fn difference(&self, other: &Self) -> Option<Region> {
        self.hull.into_iter().chain(other.hull).reduce(Region::hull).filter(|_| self != other)
    }

    fn add_run(&mut self, y: i32, new: Range<i32>) {
        if new.is_empty() {
            return;
        }
        let runs = self.rows.entry(y).or_default();
        let touched = runs.partition_point(|run| run.end < new.start)..runs.partition_point(|run| run.start <= new.end);
        let joined = runs[touched.clone()].iter().fold(new, |all, run| all.start.min(run.start)..all.end.max(run.end));
        runs.splice(touched, [joined]);
    }
}
