//! The Dijkstra fallback for a goal that is blocked or cut off: the nearest cell that counts as arriving.

use std::ops::ControlFlow;

use crate::cost::Terrain;
use crate::map::{Cell, Point, Region};
use crate::motion::Budget;
use crate::motion::pockets::{BESIDE, Pockets};
use crate::path::{GridPoint, cell_of, centre_of, to_grid_point};
use crate::search::{Reachable, Scores, SearchSpace, dijkstra};
use crate::status::Failure;

/// The reachable cell nearest to `goal` within `goal_tolerance`, with no wall between the two but
/// the obstacle that the goal is in. `None` if there is none.
pub(super) fn nearest_goal(
    terrain: Terrain,
    goal_tolerance: f64,
    goal: Point,
    reachable: &mut Reachable,
    budget: &mut Budget,
) -> Result<Option<Cell>, Failure> {
    let geometry = terrain.geometry();
    let tolerance = (goal_tolerance + 1e-6) / geometry.resolution();
    let disc = Disc { terrain, centre: to_grid_point(geometry, goal), radius: tolerance };
    let goal_cell = cell_of(disc.centre);
    let around = Region::from(goal_cell).grown(tolerance.min(65_535.0) as i32 + 1).intersection(geometry.bounds());
    // A sealed goal is the common case, and this look costs far less than the search.
    if !around.cells().any(|cell| reachable.contains(cell) || budget.step().is_break()) {
        return Ok(None);
    }
    let mut pockets = Pockets::new(terrain);
    let mut is_spent = false;
    // The cells come nearest first, so the watcher, which may spend time, picks the first that will do.
    let mut arrival = None;
    let watch = |&cell: &Cell, _: Scores| {
        if reachable.contains(cell) && disc.distance(cell) <= tolerance {
            match pockets.is_in_view(goal, geometry.centre(cell), budget) {
                Ok(is_in_view) => arrival = is_in_view.then_some(cell),
                Err(_) => is_spent = true,
            }
        }
        is_spent |= budget.step().is_break();
        if is_spent || arrival.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    dijkstra(&disc, goal_cell, |_| false, watch);
    if is_spent { Err(budget.spent()) } else { Ok(arrival) }
}

/// The cells around the goal. A move outward costs the distance gained, so they come nearest first.
struct Disc<'a> {
    terrain: Terrain<'a>,
    centre: GridPoint,
    radius: f64,
}

impl Disc<'_> {
    fn distance(&self, cell: Cell) -> f64 {
        (centre_of(cell) - self.centre).norm()
    }
}

impl SearchSpace for Disc<'_> {
    type State = Cell;

    fn moves(&self, &from: &Cell, mut visit: impl FnMut(Cell, f64)) {
        let here = self.distance(from);
        for to in BESIDE.map(|(dx, dy)| from.offset(dx, dy)) {
            let there = self.distance(to);
            if (here - 1e-6..=self.radius).contains(&there) && self.terrain.geometry().contains(to) {
                visit(to, (there - here).max(0.0));
            }
        }
    }
}
