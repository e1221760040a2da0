//! Taking in what the sensors see.

use super::Planner;
use crate::cost::Scan;
use crate::map::{Cell, Point, cells_along};
use crate::world::{Sighting, World};

impl Planner {
    /// Marks and clears live obstacles, and returns whether any came or went. The map's own walls are never cleared.
    pub fn apply_scan(&mut self, scan: &Scan) -> bool {
        let Some(terrain) = self.scene.terrain(None) else { return false };
        let geometry = terrain.geometry();
        let mut hits: Vec<Cell> = scan.rays.iter().filter_map(|ray| geometry.cell_at(ray.hit?)).collect();
        hits.retain(|&cell| !terrain.is_mapped_wall(cell));
        hits.sort_unstable();
        let crossed = scan.rays.iter().flat_map(|ray| cells_along(geometry, scan.origin, ray.clear_to));
        let cleared = crossed.filter(|&cell| terrain.is_marked(cell) && hits.binary_search(&cell).is_err());
        let marked = hits.iter().map(|&cell| (cell, Sighting::Mark));
        let sightings: Vec<_> = cleared.map(|cell| (cell, Sighting::Nothing)).chain(marked).collect();
        self.change_world(|world| world.live.set(sightings))
    }

    /// Forgets the live obstacles at the places that `doomed` picks, and returns whether there were any.
    pub fn clear_obstacles(&mut self, doomed: impl Fn(Point) -> bool) -> bool {
        self.change_world(|world| {
            let geometry = *world.map().geometry();
            let marks = world.live.marks().into_iter().filter(|&cell| doomed(geometry.centre(cell)));
            world.live.set(marks.map(|cell| (cell, Sighting::Nothing)))
        })
    }

    /// Gives a world of another geometry what the sensors have seen, before its costs are worked out.
    pub(super) fn carry_sightings_over(&mut self, new: &mut World) {
        let Some(old) = self.scene.world.take() else { return };
        let (from, to) = (old.map().geometry(), *new.map().geometry());
        let moved = old.live.marks().into_iter().filter_map(|cell| to.cell_at(from.centre(cell)));
        new.live.set(moved.map(|cell| (cell, Sighting::Mark)));
    }
}
