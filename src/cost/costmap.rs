//! A cost grid, kept in step with the world.

use super::inflate::Inflation;
use super::model::{CostModel, CostSettings};
use super::{CostGrid, Terrain};
use crate::map::Region;
use crate::world::World;

/// The most cells whose old costs are kept for a moment, to see whether any fell.
const MAX_COMPARED: usize = 1 << 16;

/// A region in which costs were worked out again.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    /// Within the grid.
    pub region: Region,
    /// False if no cost there is lower than before.
    pub may_have_fallen: bool,
}

#[derive(Clone)]
pub(crate) struct Costmap {
    inflation: Inflation,
    grid: CostGrid,
}

impl Costmap {
    pub fn new(world: &World, settings: CostSettings) -> Self {
        let geometry = *world.map().geometry();
        let inflation = Inflation::new(CostModel::new(settings, &geometry));
        let mut grid = CostGrid::free(geometry, inflation.model.roomy_below());
        inflation.write(world, geometry.bounds(), &mut grid);
        Self { inflation, grid }
    }

    pub fn settings(&self) -> &CostSettings {
        &self.inflation.model.settings
    }

    pub fn is_wall(&self, occupancy: i8) -> bool {
        self.inflation.model.is_wall(occupancy)
    }

    pub fn grid(&self) -> &CostGrid {
        &self.grid
    }

    pub fn terrain<'a>(&'a self, world: &'a World) -> Terrain<'a> {
        Terrain { world, model: &self.inflation.model, grid: &self.grid }
    }

    /// Takes in a change of the world within these regions.
    pub fn refresh(&mut self, world: &World, changed: &[Region]) -> Vec<Change> {
        let bounds = self.grid.geometry().bounds();
        let reached = changed.iter().map(|region| region.grown(self.inflation.model.reach).intersection(bounds));
        let mut regions: Vec<Region> = reached.filter(|region| !region.is_empty()).collect();
        // Scattered changes overlap once grown, and one pass over them all is then the lesser work.
        let area = |region: &Region| region.width() * region.height();
        let hull = regions.iter().copied().reduce(Region::hull);
        if let Some(hull) = hull.filter(|hull| area(hull) < 2 * regions.iter().map(area).sum::<usize>()) {
            regions = vec![hull];
        }
        regions.into_iter().map(|region| self.inflate(world, region)).collect()
    }

    fn inflate(&mut self, world: &World, region: Region) -> Change {
        let geometry = *self.grid.geometry();
        let rows = || region.rows().map(|y| geometry.row_span(region, y));
        let is_small = region.width() * region.height() <= MAX_COMPARED;
        let before = is_small.then(|| rows().map(|span| &self.grid.costs[span]).collect::<Vec<_>>().concat());
        self.inflation.write(world, region, &mut self.grid);
        let has_fall = |before: Vec<u8>| {
            let fall = |(old, span): (&[u8], std::ops::Range<usize>)| {
                old.iter().zip(&self.grid.costs[span]).fold(0, |all, (old, &new)| all | old.saturating_sub(new))
            };
            before.chunks(region.width()).zip(rows()).any(|row| fall(row) != 0)
        };
        Change { region, may_have_fallen: before.is_none_or(has_fall) }
    }
}
