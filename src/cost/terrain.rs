//! What stands in each cell, by one profile's thresholds.

use super::model::{CostModel, CostSettings};
use super::{CostGrid, LETHAL, MAX_PASSABLE};
use crate::map::{Cell, Geometry, OccupancyMap, Region};
use crate::world::{Sighting, World};

/// The world and its costs for one profile. Its questions may be asked of cells past the map's edge too.
#[derive(Clone, Copy)]
pub struct Terrain<'a> {
    pub(crate) world: &'a World,
    pub(super) model: &'a CostModel,
    pub(super) grid: &'a CostGrid,
}

impl<'a> Terrain<'a> {
    /// The map, with its patches.
    pub fn map(&self) -> &'a OccupancyMap {
        self.world.map()
    }

    /// The cost of each cell.
    #[inline]
    pub fn costs(&self) -> &'a CostGrid {
        self.grid
    }

    /// Whether the map has a wall in a cell.
    pub fn is_mapped_wall(&self, cell: Cell) -> bool {
        self.map().get(cell).is_some_and(|value| self.model.is_wall(value))
    }

    /// Whether a sensor has marked an obstacle in a cell.
    pub fn is_marked(&self, cell: Cell) -> bool {
        self.world.live.get(cell) == Sighting::Mark
    }

    /// Whether the map or a sensor has something solid in a cell.
    pub fn is_wall(&self, cell: Cell) -> bool {
        self.is_mapped_wall(cell) || self.is_marked(cell)
    }

    /// Whether a cell is in a keepout zone.
    pub fn is_zone(&self, cell: Cell) -> bool {
        self.world.zones.is_keepout(self.geometry(), cell)
    }

    /// Whether neither the map nor a sensor has seen a cell.
    pub fn is_unknown(&self, cell: Cell) -> bool {
        self.world.is_unknown(cell)
    }

    /// Whether the whole body stays out of a cell: a wall, a mark, a zone, or unknown space with `inflate_unknown`.
    #[inline]
    pub fn is_obstacle(&self, cell: Cell) -> bool {
        if self.geometry().contains(cell) {
            return self.grid.cost(cell) >= LETHAL;
        }
        self.settings().inflates_unknown() || self.world.beyond().iter().any(|beyond| beyond.contains(cell))
    }

    #[inline]
    pub(crate) fn geometry(&self) -> &'a Geometry {
        self.grid.geometry()
    }

    pub(crate) fn settings(&self) -> &'a CostSettings {
        &self.model.settings
    }

    /// Whether a cell of the map is closed to the robot's origin in itself, whatever is near it.
    pub(crate) fn is_closed(&self, cell: Cell) -> bool {
        let value = self.map().get(cell).filter(|&value| value != crate::map::UNKNOWN || self.is_unknown(cell));
        value.is_some_and(|value| self.model.of_occupancy[usize::from(value as u8)] > MAX_PASSABLE)
    }

    pub(crate) fn has_obstacles_beyond(&self) -> bool {
        self.settings().inflates_unknown() || self.world.beyond().iter().any(|beyond| beyond.hull().is_some())
    }

    /// Whether the robot would fit between the walls at a cell, even if it may not go there.
    pub(crate) fn has_room(&self, cell: Cell) -> bool {
        let is_too_near = |other: Cell| {
            self.is_wall(other) && self.model.of_offset(other.x - cell.x, other.y - cell.y) > MAX_PASSABLE
        };
        let mut around = Region::from(cell).grown(self.model.reach).intersection(self.geometry().bounds()).cells();
        self.grid.is_passable(cell) || ((self.is_unknown(cell) || self.is_zone(cell)) && !around.any(is_too_near))
    }
}
