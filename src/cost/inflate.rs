//! Occupancy to cost, for any region of a map, with exact inflation.

use fearless_simd::{Level, Simd, dispatch};

use super::distance::{ByEnvelope, BySquares, ByTables, Gap, OVERHANG, RowInflater};
use super::model::{CostModel, Falloff};
use super::{CostGrid, LETHAL};
use crate::map::{Cell, Region, UNKNOWN};
use crate::world::{Sighting, World, Zones};

/// Rows worked on at a time, few enough that their distances stay in the cache.
const BAND_ROWS: i32 = 4 * super::TILE_STRIDE;

/// A cost model, ready to be applied.
#[derive(Clone)]
pub(super) struct Inflation {
    pub model: CostModel,
    inflater: Inflater,
}

#[derive(Clone)]
enum Inflater {
    Tables(ByTables),
    Squares(BySquares),
    Envelope(Box<ByEnvelope>),
}

impl Inflation {
    pub fn new(model: CostModel) -> Self {
        let inflater = (ByTables::new(&model).map(Inflater::Tables))
            .or_else(|| BySquares::new(&model).map(Inflater::Squares))
            .unwrap_or_else(|| Inflater::Envelope(Box::new(ByEnvelope::new(model.clone()))));
        Self { inflater, model }
    }

    /// Writes the costs of a region of the map.
    pub fn write(&self, world: &World, region: Region, grid: &mut CostGrid) {
        let layers = Layers { model: &self.model, world };
        match &self.inflater {
            Inflater::Tables(tables) => dispatch!(Level::new(), simd => layers.write(simd, tables, region, grid)),
            Inflater::Squares(squares) => dispatch!(Level::new(), simd => layers.write(simd, squares, region, grid)),
            Inflater::Envelope(envelope) => {
                dispatch!(Level::new(), simd => layers.write(simd, &**envelope, region, grid))
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Layers<'a> {
    model: &'a CostModel,
    world: &'a World,
}

impl Layers<'_> {
    /// Finds each cell's gap to the nearest wall in its column, above or below, and hands the rows to `inflater`.
    #[inline(always)]
    fn write<S: Simd, I: RowInflater>(self, simd: S, inflater: &I, region: Region, grid: &mut CostGrid) {
        let geometry = self.world.map().geometry();
        let reach = self.model.reach;
        let window = region.grown(reach).intersection(self.extent());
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
                match self.model.settings.falloff {
                    Falloff::Exponential => self.own_costs(region, y, costs),
                    Falloff::Linear => costs.fill(0),
                }
                inflater.inflate(simd, &row, margin, costs);
            }
            grid.classify_tiles(Region { min: Cell::new(region.min.x, first), end: Cell::new(region.end.x, end) });
        }
    }

    /// The map, and as much around it as holds obstacles.
    fn extent(self) -> Region {
        let bounds = self.world.map().geometry().bounds();
        match self.model.settings.inflates_unknown() {
            true => bounds.grown(1),
            false => self.world.beyond().iter().filter_map(|beyond| beyond.hull()).fold(bounds, Region::hull),
        }
    }

    /// Moves each column's distance to the last obstacle that it passed on to row `y`.
    #[inline(always)]
    fn advance_gaps<G: Gap>(self, window: Region, y: i32, gaps: &mut [G]) {
        let bounds = self.world.map().geometry().bounds();
        let on_map = window.intersection(bounds);
        if on_map == window {
            return self.advance_on_map(window, y, gaps);
        }
        let place = |x: i32| (x.clamp(window.min.x, window.end.x) - window.min.x) as usize;
        let (outside, rest) = gaps.split_at_mut(place(on_map.min.x));
        let (inside, rest) = rest.split_at_mut(if bounds.rows().contains(&y) { on_map.width() } else { 0 });
        if !inside.is_empty() {
            self.advance_on_map(on_map, y, inside);
        }
        let is_walled_in = self.model.settings.inflates_unknown();
        outside.iter_mut().chain(rest).for_each(|gap| *gap = if is_walled_in { G::WALL } else { gap.further() });
        for run in self.world.beyond().iter().flat_map(|beyond| beyond.runs(y)) {
            gaps[place(run.start)..place(run.end)].fill(G::WALL);
        }
    }

    #[inline(always)]
    fn advance_on_map<G: Gap>(self, window: Region, y: i32, gaps: &mut [G]) {
        let span = self.world.map().geometry().row_span(window, y);
        let (values, sightings) = (&self.world.map().data()[span.clone()], self.world.live.sightings(span.clone()));
        let threshold = if self.model.settings.map_is_costmap { u8::MAX } else { self.model.wall_threshold };
        for (gap, &value) in gaps.iter_mut().zip(values) {
            *gap = if (value as u8 >= threshold) & (value != UNKNOWN) { G::WALL } else { gap.further() };
        }
        if self.model.settings.inflates_unknown() {
            for (index, (gap, &value)) in gaps.iter_mut().zip(values).enumerate() {
                *gap = if value == UNKNOWN && sightings.get(index) != Some(&Sighting::Free) { G::WALL } else { *gap };
            }
        }
        for (gap, &sighting) in gaps.iter_mut().zip(sightings) {
            *gap = if sighting == Sighting::Mark { G::WALL } else { *gap };
        }
        for (gap, &cost) in gaps.iter_mut().zip(self.world.zones.costs(span)) {
            *gap = if cost == Zones::KEEPOUT { G::WALL } else { *gap };
        }
    }

    /// The costs of a row before inflation. Marks get theirs from inflation.
    #[inline(always)]
    fn own_costs(self, region: Region, y: i32, costs: &mut [u8]) {
        let span = self.world.map().geometry().row_span(region, y);
        let values = &self.world.map().data()[span.clone()];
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
        for ((cost, &value), &sighting) in costs.iter_mut().zip(values).zip(self.world.live.sightings(span.clone())) {
            *cost = if (value == UNKNOWN) & (sighting == Sighting::Free) { 0 } else { *cost };
        }
        for (cost, &in_zone) in costs.iter_mut().zip(self.world.zones.costs(span)) {
            *cost = in_zone.max(*cost);
        }
    }
}
