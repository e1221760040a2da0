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
    /// For [`route_aside`](Self::route_aside).
    aside: Option<TiledSearch>,
}

impl Router {
    pub fn new(search: GridSearch, instructions: InstructionSet) -> Self {
        let [tiled, aside] = [(); 2].map(|()| TiledSearch::running(&search, instructions));
        Self { plain: search, instructions, tiled, aside }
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
                ask_tiled(&mut self.tiled, budget, |tiled, keep_going| tiled.route(grid, start, goal, keep_going))?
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
        ask_tiled(&mut self.tiled, budget, |tiled, keep_going| tiled.least_cost(grid, start, goal, keep_going))
    }

    /// A route to somewhere other than the goal, which leaves what is known of the way to the goal alone.
    pub fn route_aside(
        &mut self,
        grid: &CostGrid,
        [start, end]: [Cell; 2],
        budget: &mut Budget,
    ) -> Result<CellPath, Failure> {
        // It is told of no change to the costs.
        self.aside.iter_mut().for_each(TiledSearch::forget);
        let path = ask_tiled(&mut self.aside, budget, |tiled, keep_going| tiled.route(grid, start, end, keep_going))?;
        path.map_or_else(|| self.route_plainly(grid, [start, end], None, budget), Ok)
    }

    fn route_plainly(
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
}

/// `None` leaves the question to the plain search.
fn ask_tiled<T>(
    tiled: &mut Option<TiledSearch>,
    budget: &mut Budget,
    ask: impl FnOnce(&mut TiledSearch, &mut dyn FnMut() -> bool) -> Result<T, Unsolved>,
) -> Result<Option<T>, Failure> {
    let Some(tiled) = tiled else { return Ok(None) };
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
