//! Choosing the search for a request: the tiled engine where it applies, else the plain one.

use std::ops::ControlFlow;

use crate::cost::CostGrid;
use crate::map::Cell;
use crate::motion::{Budget, Trace};
use crate::search::tiled::{InstructionSet, TiledSearch, Unsolved};
use crate::search::{CellPath, GridSearch, Outcome, Scores};
use crate::status::{Failure, Status};

pub(super) struct Router {
    plain: GridSearch,
    pub instructions: InstructionSet,
    pub tiled: Option<TiledSearch>,
}

impl Router {
    pub fn new(search: GridSearch, instructions: InstructionSet) -> Self {
        Self { plain: search, instructions, tiled: TiledSearch::running(&search, instructions) }
    }

    /// Makes the next search start from nothing.
    pub fn forget(&mut self) {
        self.tiled.iter_mut().for_each(TiledSearch::forget);
    }

    /// The route between two cells that are known to be connected.
    pub fn route(
        &mut self,
        grid: &CostGrid,
        [start, goal]: [Cell; 2],
        trace: Option<Trace>,
        budget: &mut Budget,
    ) -> Result<CellPath, Failure> {
        if trace.is_none()
            && let Some(path) =
                self.ask_tiled(budget, |tiled, keep_going| tiled.route(grid, start, goal, keep_going))?
        {
            return Ok(path);
        }
        self.route_plainly(grid, [start, goal], trace, budget)
    }

    /// What [`route`](Self::route) would cost, in cell lengths, if that can be told more cheaply.
    pub fn least_cost(
        &mut self,
        grid: &CostGrid,
        [start, goal]: [Cell; 2],
        budget: &mut Budget,
    ) -> Result<Option<f64>, Failure> {
        if !self.tiled.as_ref().is_some_and(TiledSearch::is_exact) {
            return Ok(None);
        }
        self.ask_tiled(budget, |tiled, keep_going| tiled.least_cost(grid, start, goal, keep_going))
    }

    /// A route by the plain search, which leaves what the tiled one knows alone.
    pub fn route_plainly(
        &self,
        grid: &CostGrid,
        [start, goal]: [Cell; 2],
        mut trace: Option<Trace>,
        budget: &mut Budget,
    ) -> Result<CellPath, Failure> {
        let watch = |&cell: &Cell, scores: Scores| -> ControlFlow<()> {
            trace.iter_mut().for_each(|trace| trace(cell, scores));
            budget.expanded += 1;
            budget.step()
        };
        match self.plain.run(grid, start, goal, watch) {
            Outcome::Found(route) => Ok(CellPath::through(start, route.states)),
            Outcome::Exhausted => Err(Failure::new(Status::NoPath, "the goal is cut off from the start")),
            Outcome::Stopped => Err(budget.spent()),
        }
    }

    /// `None` leaves the question to the plain search.
    fn ask_tiled<T>(
        &mut self,
        budget: &mut Budget,
        ask: impl FnOnce(&mut TiledSearch, &mut dyn FnMut() -> bool) -> Result<T, Unsolved>,
    ) -> Result<Option<T>, Failure> {
        let Some(tiled) = &mut self.tiled else { return Ok(None) };
        let answer = ask(tiled, &mut || budget.allows_more());
        budget.expanded += tiled.take_expanded();
        match answer {
            Err(Unsolved::Stopped) => Err(budget.spent()),
            Ok(answer) => Ok(Some(answer)),
            // The ends are known to be connected, so no route is a fault as well.
            Err(fault) => {
                tiled.forget();
                debug_assert!(false, "{fault}");
                Err(Failure::new(Status::NoPath, format!("a fault in gridway, which should be reported: {fault}")))
            }
        }
    }
}
