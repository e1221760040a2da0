//! How far the nearest obstacle is from any place, and exactly which cells are obstacles.

use fearless_simd::{f32x4, i32x4, prelude::*};

use super::{CostSettings, Costmap, Falloff, LETHAL, MAX_PASSABLE};
use crate::map::{OCCUPIED, Region};
use crate::world::World;

const WORD: usize = u64::BITS as usize;
/// The most cells that one read of a word gives, from any bit of its first byte on.
const READ: usize = WORD - 8;

/// Distances in cells, up to a cap, kept in step with the world.
#[derive(Clone)]
pub(crate) struct DistanceField {
    costmap: Costmap,
    /// The cells of distance that a unit of the costmap stands for.
    unit: f32,
    /// A bit for each obstacle, row by row, and a word to spare.
    obstacles: Vec<[u8; 8]>,
    words_a_row: usize,
}

impl CostSettings {
    /// Settings with the same obstacles, inflated from scratch even if the map comes inflated.
    pub fn uninflated(self) -> Self {
        match self.map_is_costmap {
            true => Self { map_is_costmap: false, free_threshold: 0, lethal_threshold: OCCUPIED, ..self },
            false => self,
        }
    }

    /// Those of a distance field to the same obstacles, up to `cap` metres.
    pub fn for_distances(self, cap: f64) -> Self {
        let inflates_unknown = self.inflates_unknown();
        Self {
            inscribed_radius: 0.0,
            inflation_radius: cap,
            cost_scaling_factor: 0.0,
            free_threshold: 0,
            allow_unknown: !inflates_unknown,
            inflate_unknown: inflates_unknown,
            falloff: Falloff::Linear,
            ..self.uninflated()
        }
    }
}

impl DistanceField {
    /// `settings` come from [`CostSettings::for_distances`].
    pub fn new(world: &World, settings: CostSettings) -> Self {
        let geometry = world.map().geometry();
        let words_a_row = geometry.width().div_ceil(WORD);
        let mut field = Self {
            costmap: Costmap::new(world, settings),
            unit: (settings.inflation_radius / geometry.resolution() / f64::from(MAX_PASSABLE)) as f32,
            obstacles: vec![[0; 8]; words_a_row * geometry.height() + 1],
            words_a_row,
        };
        field.note_obstacles(geometry.bounds());
        field
    }

    pub fn settings(&self) -> &CostSettings {
        self.costmap.settings()
    }

    /// Takes in a change of the world within these regions.
    pub fn refresh(&mut self, world: &World, changed: &[Region]) {
        self.costmap.refresh(world, changed);
        changed.iter().for_each(|region| self.note_obstacles(region.intersection(world.map().geometry().bounds())));
    }

    /// The distances of the four cell centres around each of some places, interpolated. Whole numbers are centres, and
    /// a place off the map counts as the nearest on it.
    ///
    /// The true distance's square is at least this one's less a half.
    #[inline(always)]
    pub fn distances<S: Simd>(&self, x: f32x4<S>, y: f32x4<S>) -> f32x4<S> {
        let (simd, grid) = (x.simd, self.costmap.grid());
        let (width, height) = (grid.geometry().width(), grid.geometry().height());
        let within = |at: f32x4<S>, size: usize| {
            let at = at.max(0.0).min((size - 1) as f32);
            let before = at.min(size.saturating_sub(2) as f32).to_int::<i32x4<S>>();
            (before, at - before.to_float::<f32x4<S>>())
        };
        let ((columns, rightward), (rows, upward)) = (within(x, width), within(y, height));
        let (right, up) = (usize::from(width > 1), if height > 1 { width } else { 0 });
        let corners = i32x4::from_fn(
            simd,
            #[inline(always)]
            |lane| {
                let near = &grid.costs()[rows[lane] as usize * width + columns[lane] as usize..][..=up + right];
                i32::from_le_bytes([near[0], near[right], near[up], near[up + right]])
            },
        );
        let corner = |index: u32| ((corners >> (8 * index)) & 0xff).to_float::<f32x4<S>>();
        let between = |low: f32x4<S>, high: f32x4<S>, part: f32x4<S>| low + (high - low) * part;
        let cost = between(between(corner(0), corner(1), rightward), between(corner(2), corner(3), rightward), upward);
        (f32x4::splat(simd, MAX_PASSABLE.into()) - cost) * self.unit
    }

    /// The most by which [`distances`](Self::distances) fall short for want of precision.
    pub fn precision(&self) -> f32 {
        3.0 * self.unit
    }

    /// Whether a row of the map has an obstacle in `count` columns from `first` on, which are on the map.
    #[inline(always)]
    pub fn has_obstacle(&self, row: usize, first: usize, count: usize) -> bool {
        let bytes = self.obstacles.as_flattened();
        let read = |first: usize, count: usize| {
            let word = bytes[row * self.words_a_row * 8 + first / 8..]
                .first_chunk()
                .map_or(0, |word| u64::from_le_bytes(*word));
            word >> (first % 8) & ((1 << count) - 1) != 0
        };
        match count <= READ {
            true => read(first, count),
            false => (0..count).step_by(READ).any(|done| read(first + done, READ.min(count - done))),
        }
    }

    fn note_obstacles(&mut self, region: Region) {
        let grid = self.costmap.grid();
        let width = grid.geometry().width();
        for row in region.rows().filter(|_| !region.is_empty()).map(|row| row as usize) {
            for word in region.min.x as usize / WORD..(region.end.x as usize).div_ceil(WORD) {
                let costs = &grid.costs()[row * width..][word * WORD..width.min((word + 1) * WORD)];
                let has_any = costs.iter().fold(0, |most, &cost| most.max(cost)) == LETHAL;
                let bits = || costs.iter().rev().fold(0, |bits, &cost| bits << 1 | u64::from(cost == LETHAL));
                self.obstacles[row * self.words_a_row + word] = u64::to_le_bytes(if has_any { bits() } else { 0 });
            }
        }
    }
}
