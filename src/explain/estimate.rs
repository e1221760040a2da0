//! Where to look for the largest radius that passes, from one inflation in place of one for each radius.
//!
//! It only chooses which radii are tried first. The planner has the last word.

use super::cell_set::CellSet;
use crate::cost::{CostGrid, Costmap, MAX_PASSABLE, Terrain};
use crate::map::{Cell, Point, Region};

/// Past this many cells of radius, there are too many distances to list.
const MAX_REACH: f64 = 512.0;

/// The metres from the walls at which the widest route's narrowest cell may be, in rising order. There are none if
/// that is `cap` or more.
///
/// `floor` is what a robot of no size may enter, and the start may move by `start_tolerance` to get clear.
pub(super) fn clearances(
    terrain: Terrain,
    floor: &CellSet,
    ends: [Point; 2],
    start_tolerance: f64,
    cap: f64,
) -> Vec<f64> {
    let (geometry, resolution) = (terrain.geometry(), terrain.geometry().resolution());
    let ([Some(start), Some(goal)], true) = (ends.map(|end| geometry.cell_at(end)), cap <= MAX_REACH * resolution)
    else {
        return Vec::new();
    };
    let field = Costmap::new(terrain.world, terrain.settings().for_distances(cap));
    let start = climb(field.grid(), floor, start, start_tolerance / resolution);

    let nearness = |metres: f64| (f64::from(MAX_PASSABLE) * (1.0 - metres / cap)).ceil() as u8;
    let mut distances = distances_below(cap, resolution);
    let mut levels: Vec<_> = distances.iter().map(|&metres| nearness(metres)).chain([0]).collect();
    levels.dedup();
    let open = levels.partition_point(|&level| CellSet::up_to(field.grid(), level).within(floor).joins(start, goal));
    distances.retain(|&metres| nearness(metres) == levels[open.saturating_sub(1)]);
    distances
}

/// Each that the centre of one cell can have from the square of another, in rising order.
fn distances_below(cap: f64, resolution: f64) -> Vec<f64> {
    let to_square = |cells: u32| (f64::from(cells) - 0.5).max(0.0);
    let offsets = (1..=(cap / resolution) as u32 + 1).flat_map(|far| (0..=far).map(move |near| (far, near)));
    let distances = offsets.map(|(far, near)| to_square(far).hypot(to_square(near)) * resolution);
    let mut distances: Vec<_> = distances.filter(|&metres| metres < cap).collect();
    distances.sort_by(f64::total_cmp);
    distances
}

/// Where a robot ends that backs away from the walls for up to `reach` cells.
fn climb(nearness: &CostGrid, floor: &CellSet, start: Cell, reach: f64) -> Cell {
    let step = |&here: &Cell| {
        let is_in_reach = |cell: &Cell| f64::from(cell.x - start.x).hypot((cell.y - start.y).into()) <= reach;
        let around = Region::from(here).grown(1).cells().filter(|cell| floor.contains(*cell) && is_in_reach(cell));
        around.min_by_key(|&cell| nearness.cost(cell)).filter(|&next| nearness.cost(next) < nearness.cost(here))
    };
    std::iter::successors(Some(start), step).last().unwrap_or(start)
}
