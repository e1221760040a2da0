//! What is laid over the map: keepout zones and live obstacles, in one byte a cell.

use std::ops::Range;

use nalgebra::{Point2, Vector2};

use super::Scan;
use super::changes::Changes;
use crate::map::{Cell, Geometry, OCCUPIED, OccupancyMap, Point, Region, UNKNOWN, cells_along};

/// Set where a scan saw an obstacle. The other bits hold the mask's occupancy, so a byte reads as
/// the occupancy of both layers together.
const MARKED: u8 = 0x80;

/// Takes no memory until one of the layers is used.
#[derive(Default)]
pub(super) struct Overlay {
    values: Vec<u8>,
}

impl Overlay {
    /// The occupancy of a span of cells, where anything above 100 is a wall. Empty while unused.
    #[inline(always)]
    pub fn values(&self, span: Range<usize>) -> &[u8] {
        self.values.get(span).unwrap_or_default()
    }

    pub fn is_marked(&self, index: usize) -> bool {
        self.values.get(index).is_some_and(|value| value & MARKED != 0)
    }

    pub fn mask_value(&self, index: usize) -> i8 {
        self.values.get(index).map_or(0, |value| (value & !MARKED) as i8)
    }

    /// Replaces the keepout layer.
    pub fn set_mask(&mut self, geometry: &Geometry, mask: Option<&OccupancyMap>) -> Changes {
        if mask.is_none() && self.values.is_empty() {
            return Changes::default();
        }
        self.values.resize(geometry.cell_count(), 0);
        let mut values: Vec<u8> = self.values.iter().map(|value| value & MARKED).collect();
        if let Some(mask) = mask {
            paint_mask(mask, geometry, &mut values);
        }
        let changes = Changes::between(geometry, &self.values, &values);
        self.values = values;
        changes
    }

    /// Clears the marks that the rays pass through, then marks where they end if that `is_news`.
    pub fn apply_scan(&mut self, geometry: &Geometry, scan: &Scan, is_news: impl Fn(Cell) -> bool) -> Changes {
        self.values.resize(geometry.cell_count(), 0);
        let mut hits: Vec<Cell> = scan.rays.iter().filter_map(|ray| geometry.cell_at(ray.hit?)).collect();
        hits.retain(|&cell| is_news(cell));
        hits.sort_unstable();
        let mut changes = Changes::default();
        for ray in &scan.rays {
            for cell in cells_along(geometry, scan.origin, ray.clear_to) {
                let value = &mut self.values[geometry.index(cell)];
                if *value & MARKED != 0 && hits.binary_search(&cell).is_err() {
                    *value &= !MARKED;
                    changes.add(cell.into());
                }
            }
        }
        for cell in hits {
            let value = &mut self.values[geometry.index(cell)];
            if *value & MARKED == 0 {
                *value |= MARKED;
                changes.add(cell.into());
            }
        }
        changes
    }

    pub fn clear_marks(&mut self, geometry: &Geometry, doomed: impl Fn(Point) -> bool) -> Changes {
        let mut changes = Changes::default();
        for cell in self.marks(geometry).into_iter().filter(|&cell| doomed(geometry.centre(cell))) {
            self.values[geometry.index(cell)] &= !MARKED;
            changes.add(cell.into());
        }
        changes
    }

    /// The marks alone, at the same places in the world on another grid.
    pub fn marks_moved(&self, from: &Geometry, to: &Geometry) -> Self {
        let mut moved = Self::default();
        for cell in self.marks(from).into_iter().filter_map(|cell| to.cell_at(from.centre(cell))) {
            moved.values.resize(to.cell_count(), 0);
            moved.values[to.index(cell)] = MARKED;
        }
        moved
    }

    fn marks(&self, geometry: &Geometry) -> Vec<Cell> {
        let rows = self.values.chunks_exact(geometry.width()).zip(0..);
        rows.filter(|(row, _)| row.iter().fold(0, |all, value| all | value) & MARKED != 0)
            .flat_map(|(row, y)| {
                row.iter().zip(0..).filter(|&(value, _)| value & MARKED != 0).map(move |(_, x)| Cell::new(x, y))
            })
            .collect()
    }
}

/// Gives each mask cell's value to the cell centres that surround it. Inflation measures from
/// centres, so this keeps the robot's whole body off the zone's whole area, however the grids lie.
fn paint_mask(mask: &OccupancyMap, geometry: &Geometry, values: &mut [u8]) {
    let from = mask.geometry();
    let turn = from.origin().yaw - geometry.origin().yaw;
    let half_side = 0.5 * from.resolution() / geometry.resolution() * (turn.cos().abs() + turn.sin().abs());
    let reach = Vector2::repeat(half_side + 1.0 - 1e-6);
    for (cell, &value) in from.bounds().cells().zip(mask.data()).filter(|&(_, &value)| value != 0 && value != UNKNOWN) {
        let value = (value as u8).min(OCCUPIED as u8);
        let centre = Point2::from(geometry.to_grid(from.centre(cell))) - Vector2::repeat(0.5);
        let [min, end] = [centre - reach, centre + reach].map(|at| Cell::new(at.x.ceil() as i32, at.y.ceil() as i32));
        let region = Region { min, end }.intersection(geometry.bounds());
        for y in region.rows().filter(|_| !region.is_empty()) {
            for painted in &mut values[geometry.row_span(region, y)] {
                *painted = (*painted & MARKED) | (*painted & !MARKED).max(value);
            }
        }
    }
}
