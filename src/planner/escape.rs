//! The Dijkstra fallback for a blocked start: the shortest way out that never loses clearance.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::ControlFlow;

use super::budget::Budget;
use super::plan::{Failure, Status};
use crate::Params;
use crate::cost::LayeredCosts;
use crate::map::{Cell, Region, UNKNOWN};
use crate::search::{CellPath, Outcome, Scores, SearchSpace, dijkstra};

/// The way from a blocked cell to a passable one within `start_tolerance`. An exit that
/// `leads_on` is better than a nearer one that does not.
pub(super) fn escape_start(
    layers: &LayeredCosts,
    params: &Params,
    start: Cell,
    mut leads_on: impl FnMut(Cell) -> bool,
    budget: &mut Budget,
) -> Result<CellPath, Failure> {
    if layers.is_wall(start) {
        return Err(Failure(Status::StartOccupied, "the start is inside an obstacle".into()));
    }
    let resolution = layers.map().geometry().resolution();
    let tolerance = (params.start_tolerance + 1e-6) / resolution;
    // The band of a ready-made costmap may be wider than our own radius.
    let radius = params.robot_radius + if params.map_is_costmap { params.start_tolerance } else { 0.0 };
    let band = Band { layers, params, sight: (radius + 1e-6) / resolution, clearances: RefCell::default() };

    let mut search = |is_exit: &mut dyn FnMut(Cell) -> bool| {
        let mut is_spent = false;
        let watch = |_: &Cell, scores: Scores| {
            is_spent = !budget.allows_more();
            if is_spent || scores.g > tolerance { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        match dijkstra(&band, start, |&cell| layers.grid().is_passable(cell) && is_exit(cell), watch) {
            Outcome::Found(route) if route.cost <= tolerance => Ok(Some(CellPath::through(start, route.states))),
            _ if is_spent => Err(budget.spent()),
            _ => Ok(None),
        }
    };
    if let Some(way_out) = search(&mut leads_on)? {
        return Ok(way_out);
    }
    search(&mut |_| true)?.ok_or_else(|| {
        let cause = match () {
            () if layers.is_keepout(start) => "in a keepout zone",
            () if band.is_forbidden_unknown(start) => "in unknown space and allow_unknown is false",
            () => "nearer to an obstacle than robot_radius",
        };
        Failure(
            Status::StartOccupied,
            format!("the start is {cause}, with no way out within start_tolerance ({} m)", params.start_tolerance),
        )
    })
}

/// The moves open to a robot that stands where it should not.
struct Band<'a> {
    layers: &'a LayeredCosts,
    params: &'a Params,
    /// Anything further than this many cells is far enough.
    sight: f64,
    clearances: RefCell<HashMap<Cell, [f64; 2]>>,
}

impl Band<'_> {
    fn is_forbidden_unknown(&self, cell: Cell) -> bool {
        !self.params.allow_unknown && self.layers.map().get(cell) == Some(UNKNOWN)
    }

    /// The distance to a wall, and to a keepout zone, which is negative inside one.
    fn clearance(&self, cell: Cell) -> [f64; 2] {
        *self.clearances.borrow_mut().entry(cell).or_insert_with(|| {
            let keepout = if self.layers.is_keepout(cell) {
                let sight = self.params.start_tolerance / self.layers.map().geometry().resolution();
                -self.distance_to(cell, sight, |other| !self.layers.is_keepout(other))
            } else {
                self.distance_to(cell, self.sight, |other| self.layers.is_keepout(other))
            };
            [self.distance_to(cell, self.sight, |other| self.layers.is_wall(other)), keepout]
        })
    }

    fn distance_to(&self, cell: Cell, sight: f64, is_wanted: impl Fn(Cell) -> bool) -> f64 {
        let window =
            Region::from(cell).grown(sight.min(65_535.0) as i32).intersection(self.layers.map().geometry().bounds());
        let distances = window.cells().filter(|&other| is_wanted(other));
        distances.map(|other| f64::from(other.x - cell.x).hypot(f64::from(other.y - cell.y))).fold(sight, f64::min)
    }
}

impl SearchSpace for Band<'_> {
    type State = Cell;

    fn moves(&self, &from: &Cell, mut visit: impl FnMut(Cell, f64)) {
        let may_touch = |cell: Cell| {
            let is_on_map = self.layers.map().geometry().contains(cell);
            is_on_map
                && !self.layers.is_wall(cell)
                && (!self.is_forbidden_unknown(cell) || self.is_forbidden_unknown(from))
        };
        let [wall, keepout] = self.clearance(from);
        for to in Region::from(from).grown(1).cells().filter(|&to| to != from) {
            if [to, Cell::new(from.x, to.y), Cell::new(to.x, from.y)].into_iter().all(may_touch) {
                let clearance = self.clearance(to);
                if clearance[0] >= wall && clearance[1] >= keepout {
                    visit(to, f64::from(to.x - from.x).hypot(f64::from(to.y - from.y)));
                }
            }
        }
    }
}
