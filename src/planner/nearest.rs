//! The Dijkstra fallback for a goal that is blocked or cut off: the nearest cell that counts as arriving.

use std::collections::HashMap;
use std::ops::ControlFlow;

use super::budget::Budget;
use super::plan::{Failure, Status};
use crate::Params;
use crate::cost::LayeredCosts;
use crate::map::{Cell, Point, Region, UNKNOWN, cells_along};
use crate::path::{Spot, spot_of, to_spot};
use crate::search::{Outcome, Reachable, Scores, SearchSpace, dijkstra};

/// The reachable cell nearest to `goal` within `goal_tolerance`, with no wall between the two but
/// the obstacle that the goal is in.
pub(super) fn nearest_goal(
    layers: &LayeredCosts,
    params: &Params,
    (goal, goal_cell): (Point, Cell),
    reachable: &mut Reachable,
    budget: &mut Budget,
) -> Result<Cell, Failure> {
    let geometry = layers.map().geometry();
    let tolerance = (params.goal_tolerance + 1e-6) / geometry.resolution();
    let disc = Disc { layers, centre: to_spot(geometry, goal), radius: tolerance };
    let around = Region::from(goal_cell).grown(tolerance.min(65_535.0) as i32 + 1).intersection(geometry.bounds());
    // A sealed goal is the common case, and this look costs far less than the search.
    if !around.cells().any(|cell| reachable.contains(cell) || budget.step().is_break()) {
        return Err(refusal(layers, params, goal_cell));
    }
    let mut pockets = Pockets { layers, known: HashMap::new(), is_spent: false };
    let budget = std::cell::RefCell::new(budget);

    let mut is_arrival = |&cell: &Cell| {
        reachable.contains(cell) && disc.distance(cell) <= tolerance && {
            let line = || cells_along(geometry, goal, geometry.centre(cell));
            let walls = line().enumerate().filter(|&(_, cell)| layers.is_wall(cell));
            let last_wall = walls.last().map_or(0, |(index, _)| index);
            line().take(last_wall).all(|cell| layers.is_wall(cell) || pockets.holds(cell, &mut budget.borrow_mut()))
        }
    };
    let outcome = dijkstra(&disc, goal_cell, &mut is_arrival, |_: &Cell, _: Scores| budget.borrow_mut().step());
    match outcome {
        _ if pockets.is_spent => Err(budget.borrow().spent()),
        Outcome::Found(route) => Ok(route.states[route.states.len() - 1]),
        Outcome::Stopped => Err(budget.borrow().spent()),
        Outcome::Exhausted => Err(refusal(layers, params, goal_cell)),
    }
}

fn refusal(layers: &LayeredCosts, params: &Params, goal: Cell) -> Failure {
    let (status, cause) = match () {
        () if layers.grid().is_passable(goal) => (Status::NoPath, "cut off from the start"),
        () if layers.is_wall(goal) => (Status::GoalOccupied, "inside an obstacle"),
        () if layers.is_keepout(goal) => (Status::GoalOccupied, "in a keepout zone"),
        () if !params.allow_unknown && layers.map().get(goal) == Some(UNKNOWN) => {
            (Status::GoalOccupied, "in unknown space and allow_unknown is false")
        }
        () => (Status::GoalOccupied, "nearer to an obstacle than robot_radius"),
    };
    Failure(
        status,
        format!("the goal is {cause}, and no place within goal_tolerance ({} m) can be reached", params.goal_tolerance),
    )
}

const BESIDE: [(i32, i32); 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];

/// The cells around the goal. A move outward costs the distance gained, so they come nearest first.
struct Disc<'a> {
    layers: &'a LayeredCosts,
    centre: Spot,
    radius: f64,
}

impl Disc<'_> {
    fn distance(&self, cell: Cell) -> f64 {
        (spot_of(cell) - self.centre).norm()
    }
}

impl SearchSpace for Disc<'_> {
    type State = Cell;

    fn moves(&self, &from: &Cell, mut visit: impl FnMut(Cell, f64)) {
        let here = self.distance(from);
        for to in BESIDE.map(|(dx, dy)| from.offset(dx, dy)) {
            let there = self.distance(to);
            if (here - 1e-6..=self.radius).contains(&there) && self.layers.map().geometry().contains(to) {
                visit(to, (there - here).max(0.0));
            }
        }
    }
}

/// Hollows inside an obstacle, which have no room for the robot anywhere.
struct Pockets<'a> {
    layers: &'a LayeredCosts,
    known: HashMap<Cell, bool>,
    is_spent: bool,
}

impl Pockets<'_> {
    fn holds(&mut self, cell: Cell, budget: &mut Budget) -> bool {
        if let Some(&is_pocket) = self.known.get(&cell) {
            return is_pocket;
        }
        let mut flooded = Vec::new();
        let watch = |&cell: &Cell, _: Scores| -> ControlFlow<()> {
            flooded.push(cell);
            budget.step()
        };
        let has_room = |&cell: &Cell| self.layers.has_room(cell) || self.known.get(&cell) == Some(&false);
        let outcome = dijkstra(self, cell, has_room, watch);
        self.is_spent |= matches!(outcome, Outcome::Stopped);
        let is_pocket = matches!(outcome, Outcome::Exhausted);
        self.known.extend(flooded.into_iter().map(|cell| (cell, is_pocket)));
        is_pocket
    }
}

impl SearchSpace for Pockets<'_> {
    type State = Cell;

    fn moves(&self, &from: &Cell, mut visit: impl FnMut(Cell, f64)) {
        for to in BESIDE.map(|(dx, dy)| from.offset(dx, dy)) {
            if self.layers.map().geometry().contains(to) && !self.layers.is_wall(to) {
                visit(to, 1.0);
            }
        }
    }
}
