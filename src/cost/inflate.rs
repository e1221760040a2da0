//! Occupancy to cost, for any region of a map, with exact inflation.

use fearless_simd::{Level, Simd, dispatch};

use super::distance::{RowInflater, costs_of_squares};
use super::model::CostModel;
use super::overlay::Overlay;
use super::{CostGrid, LETHAL};
use crate::map::{Cell, OccupancyMap, Region, UNKNOWN};

/// Rows worked on at a time, few enough that their distances stay in the cache.
const BAND_ROWS: i32 = 4 * super::TILE_STRIDE;

/// A cost model, ready to be applied.
pub(super) struct Inflation {
    pub model: CostModel,
    of_square: Vec<u8>,
}

impl Inflation {
    pub fn new(model: CostModel) -> Self {
        Self { of_square: costs_of_squares(&model), model }
    }

    /// Writes the costs of a region of the map.
    pub fn write(&self, map: &OccupancyMap, overlay: &Overlay, region: Region, grid: &mut CostGrid) {
        let layers = Layers { model: &self.model, map, overlay };
        dispatch!(Level::new(), simd => self.write_with(simd, layers, region, grid));
    }

    #[inline(always)]
    fn write_with<S: Simd>(&self, simd: S, layers: Layers, region: Region, grid: &mut CostGrid) {
        let geometry = *layers.map.geometry();
        let reach = self.model.reach;
        let window = region.grown(reach).intersection(geometry.bounds());
        let width = window.width();
        let band_rows = BAND_ROWS.max(reach).min(region.height() as i32);
        let mut inflater = RowInflater::new(&self.model, &self.of_square);
        let mut band_gaps = vec![0; band_rows as usize * width];
        let (mut below, mut above) = (vec![u16::MAX; width], vec![u16::MAX; width]);

        for y in window.min.y..region.min.y {
            layers.advance_gaps(window, y, &mut below);
        }
        for first in region.rows().step_by(band_rows as usize) {
            let end = (first + band_rows).min(region.end.y);
            above.fill(u16::MAX);
            for y in (first..(end + reach).min(window.end.y)).rev() {
                layers.advance_gaps(window, y, &mut above);
                if y < end {
                    band_gaps[(y - first) as usize * width..][..width].copy_from_slice(&above);
                }
            }
            for (y, gaps) in (first..end).zip(band_gaps.chunks_exact_mut(width)) {
                for (gap, below) in gaps.iter_mut().zip(&mut below) {
                    *below = if *gap == 0 { 0 } else { below.saturating_add(1) };
                    *gap = (*gap).min(*below);
                }
                let costs = &mut grid.costs[geometry.row_span(region, y)];
                layers.own_costs(region, y, costs);
                inflater.inflate(simd, gaps, (region.min.x - window.min.x) as usize, costs);
            }
            grid.classify_tiles(Region { min: Cell::new(region.min.x, first), end: Cell::new(region.end.x, end) });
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
    /// Moves each column's distance to the last wall that it passed on to row `y`.
    #[inline(always)]
    fn advance_gaps(self, window: Region, y: i32, gaps: &mut [u16]) {
        let span = self.map.geometry().row_span(window, y);
        let threshold = if self.model.inflates_map { self.model.wall_threshold } else { u8::MAX };
        for (gap, &value) in gaps.iter_mut().zip(&self.map.data()[span.clone()]) {
            *gap = if (value as u8 >= threshold) & (value != UNKNOWN) { 0 } else { gap.saturating_add(1) };
        }
        let threshold = self.model.wall_threshold;
        for (gap, &value) in gaps.iter_mut().zip(self.overlay.values(span)) {
            *gap = if value >= threshold { 0 } else { *gap };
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
