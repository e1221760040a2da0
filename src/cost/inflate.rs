//! Occupancy to cost, for any region of a map, with exact inflation.

use fearless_simd::{Level, Simd, dispatch};

use super::distance::{ByEnvelope, ByTables, Gap, OVERHANG, RowInflater};
use super::model::CostModel;
use super::overlay::Overlay;
use super::{CostGrid, LETHAL};
use crate::map::{Cell, OccupancyMap, Region, UNKNOWN};

/// Rows worked on at a time, few enough that their distances stay in the cache.
const BAND_ROWS: i32 = 4 * super::TILE_STRIDE;

/// A cost model, ready to be applied.
pub(super) struct Inflation {
    pub model: CostModel,
    tables: Option<ByTables>,
}

impl Inflation {
    pub fn new(model: CostModel) -> Self {
        Self { tables: ByTables::new(&model), model }
    }

    /// Writes the costs of a region of the map.
    pub fn write(&self, map: &OccupancyMap, overlay: &Overlay, region: Region, grid: &mut CostGrid) {
        let layers = Layers { model: &self.model, map, overlay };
        match &self.tables {
            Some(tables) => dispatch!(Level::new(), simd => layers.write(simd, tables, region, grid)),
            None => dispatch!(Level::new(), simd => layers.write(simd, &ByEnvelope(&self.model), region, grid)),
        }
    }
}

#[derive(Clone, Copy)]
struct Layers<'a> {
    model: &'a CostModel,
    map: &'a OccupancyMap,
    overlay: &'a Overlay,
}

impl Layers<'_> {
    /// Finds each cell's gap to the nearest wall in its column, above or below, and hands the rows to `inflater`.
    #[inline(always)]
    fn write<S: Simd, I: RowInflater>(self, simd: S, inflater: &I, region: Region, grid: &mut CostGrid) {
        let geometry = self.map.geometry();
        let reach = self.model.reach;
        let window = region.grown(reach).intersection(geometry.bounds());
        let width = window.width();
        let margin = (reach as usize).min(width);
        let band_rows = BAND_ROWS.max(reach).min(region.height() as i32);
        let far = |length: usize| vec![I::Gap::FAR; length];
        let (mut band, mut below, mut above) = (far(band_rows as usize * width), far(width), far(width));
        let mut row = far(region.width() + 2 * margin + OVERHANG);
        let window_in_row = margin - (region.min.x - window.min.x) as usize;

        for y in window.min.y..region.min.y {
            self.advance_gaps(window, y, &mut below);
        }
        for first in region.rows().step_by(band_rows as usize) {
            let end = (first + band_rows).min(region.end.y);
            above.fill(I::Gap::FAR);
            for y in (first..(end + reach).min(window.end.y)).rev() {
                self.advance_gaps(window, y, &mut above);
                if y < end {
                    band[(y - first) as usize * width..][..width].copy_from_slice(&above);
                }
            }
            for (y, above) in (first..end).zip(band.chunks_exact(width)) {
                for ((gap, below), &above) in row[window_in_row..].iter_mut().zip(&mut below).zip(above) {
                    *below = if above == I::Gap::WALL { above } else { below.further() };
                    *gap = above.min(*below);
                }
                let costs = &mut grid.costs[geometry.row_span(region, y)];
                self.own_costs(region, y, costs);
                inflater.inflate(simd, &row, margin, costs);
            }
            grid.classify_tiles(Region { min: Cell::new(region.min.x, first), end: Cell::new(region.end.x, end) });
        }
    }

    /// Moves each column's distance to the last wall that it passed on to row `y`.
    #[inline(always)]
    fn advance_gaps<G: Gap>(self, window: Region, y: i32, gaps: &mut [G]) {
        let span = self.map.geometry().row_span(window, y);
        let threshold = if self.model.inflates_map { self.model.wall_threshold } else { u8::MAX };
        for (gap, &value) in gaps.iter_mut().zip(&self.map.data()[span.clone()]) {
            *gap = if (value as u8 >= threshold) & (value != UNKNOWN) { G::WALL } else { gap.further() };
        }
        let threshold = self.model.wall_threshold;
        for (gap, &value) in gaps.iter_mut().zip(self.overlay.values(span)) {
            *gap = if value >= threshold { G::WALL } else { *gap };
        }
    }

    /// The costs of a row before inflation.
    #[inline(always)]
    fn own_costs(self, region: Region, y: i32, costs: &mut [u8]) {
        let span = self.map.geometry().row_span(region, y);
        let values = &self.map.data()[span.clone()];
        let CostModel { ref of_occupancy, free_threshold, wall_threshold, .. } = *self.model;
        let unknown = of_occupancy[usize::from(UNKNOWN as u8)];
        // Comparisons run on whole vectors and a table does not, so it is kept for rows with graded cells.
        let mut graded = 0;
        for (cost, &value) in costs.iter_mut().zip(values) {
            let known = if value as u8 >= wall_threshold { LETHAL } else { 0 };
            *cost = if value == UNKNOWN { unknown } else { known };
            graded |= u8::from((value as u8 > free_threshold) & ((value as u8) < wall_threshold));
        }
        if graded != 0 {
            for (cost, &value) in costs.iter_mut().zip(values) {
                *cost = of_occupancy[usize::from(value as u8)];
            }
        }
        let laid_over = self.overlay.values(span);
        if laid_over.iter().fold(0, |most, &value| value.max(most)) > free_threshold {
            for (cost, &value) in costs.iter_mut().zip(laid_over) {
                *cost = of_occupancy[usize::from(value)].max(*cost);
            }
        }
    }
}
