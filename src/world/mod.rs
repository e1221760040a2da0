//! What is out there, whoever looks at it: the map with its patches, the keepout zones, and what the sensors saw.
//!
//! Each change returns the regions that it touched, so that `cost` need inflate only around those.

mod beyond;
mod changes;
mod live;
mod zones;

pub(crate) use beyond::Beyond;
pub(crate) use changes::Changes;
pub(crate) use live::{Live, Sighting};
pub(crate) use zones::Zones;

use crate::map::{Cell, MapError, OccupancyMap, Patch, Region, UNKNOWN};

#[derive(Clone)]
pub(crate) struct World {
    map: OccupancyMap,
    pub zones: Zones,
    pub live: Live,
}

/// What [`World::lift`] took out of the map and the zones.
pub(crate) struct Lifted(Vec<LiftedCell>);

struct LiftedCell {
    cell: Cell,
    occupancy: i8,
    zone_cost: u8,
}

impl World {
    pub fn new(map: OccupancyMap, mask: Option<&OccupancyMap>) -> Self {
        Self { zones: Zones::new(map.geometry(), mask), live: Live::new(*map.geometry()), map }
    }

    #[inline(always)]
    pub fn map(&self) -> &OccupancyMap {
        &self.map
    }

    /// Takes a map of the same geometry.
    pub fn update_map(&mut self, map: OccupancyMap) -> Vec<Region> {
        assert_eq!(map.geometry(), self.map.geometry());
        let changes = Changes::between(map.geometry(), self.map.data(), map.data());
        self.map = map;
        changes.into_regions()
    }

    pub fn apply_patch(&mut self, patch: &Patch) -> Result<Vec<Region>, MapError> {
        Ok(self.map.apply(patch)?.into_iter().collect())
    }

    pub fn set_mask(&mut self, mask: Option<&OccupancyMap>) -> Vec<Region> {
        let old = std::mem::replace(&mut self.zones, Zones::new(self.map.geometry(), mask));
        self.zones.differences(&old, self.map.geometry())
    }

    /// Whether neither the map nor a sensor has seen a cell. All beyond the map's edge is unknown.
    pub fn is_unknown(&self, cell: Cell) -> bool {
        self.map.get(cell).is_none_or(|value| value == UNKNOWN && self.live.get(cell) == Sighting::Nothing)
    }

    /// The zones and the marks that lie past the map's edge.
    pub fn beyond(&self) -> [&Beyond; 2] {
        [&self.zones.beyond, self.live.beyond()]
    }

    /// Makes cells of the map plain floor, until they are [put back](Self::put_back).
    pub fn lift(&mut self, cells: &[Cell]) -> Lifted {
        let lift = |&cell: &Cell| LiftedCell {
            cell,
            occupancy: self.map.replace(cell, 0),
            zone_cost: self.zones.replace(self.map.geometry().index(cell), 0),
        };
        Lifted(cells.iter().map(lift).collect())
    }

    pub fn put_back(&mut self, Lifted(cells): Lifted) {
        for LiftedCell { cell, occupancy, zone_cost } in cells {
            self.map.replace(cell, occupancy);
            self.zones.replace(self.map.geometry().index(cell), zone_cost);
        }
    }
}
