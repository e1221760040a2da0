//! Optimal paths for a round robot that turns on the spot.
//!
//! `pipeline` runs a task through the fallbacks (`escape`, `nearest`), the search (`routing`), the choice between the
//! old route and a new one (`steady`) and the making of poses (`delivery`). There a polyline is straightened where a
//! shortcut is cheaper, its corners are rounded with what that saved, and it is resampled at even steps.
//! Everything here is measured in cells.

mod delivery;
mod escape;
mod nearest;
mod pipeline;
mod polyline;
mod resample;
mod round;
mod routing;
mod shadows;
mod steady;
mod straighten;
mod waypoint;

pub(crate) use steady::Course;
pub(crate) use waypoint::round_waypoint;

use self::pipeline::Pipeline;
use self::routing::Router;
use super::{Budget, Solution, Task, Trace};
use crate::cost::{Change, CostGrid};
use crate::search::tiled::{InstructionSet, TiledSearch};
use crate::search::{Components, GridSearch};
use crate::status::Failure;

pub(crate) struct DiscPlanner {
    router: Router,
}

impl DiscPlanner {
    pub fn new(search: GridSearch, instructions: InstructionSet) -> Self {
        Self { router: Router::new(search, instructions) }
    }

    pub fn plan(
        &mut self,
        task: &Task,
        components: &mut Components,
        budget: &mut Budget,
        trace: Option<Trace>,
    ) -> Result<Solution, Failure> {
        Pipeline { task, components, router: &mut self.router, budget }.run(trace)
    }

    pub fn forget(&mut self) {
        self.router.forget();
    }

    pub fn costs_changed(&mut self, grid: &CostGrid, change: Change) {
        self.router.tiled.iter_mut().for_each(|tiled| tiled.costs_changed(grid, change));
    }

    pub fn tiled(&self) -> Option<&TiledSearch> {
        self.router.tiled.as_ref()
    }
}
