//! From a start to a goal, for one kind of robot.
//!
//! A motion model is handed a [`Task`] and gives a [`Solution`]. `disc` is for round robots that turn on the spot,
//! whose heading never matters, and `body` for all others. A new kind of robot is a new variant of [`Motion`].

mod body;
mod budget;
mod disc;
mod pockets;
mod refusals;

pub(crate) use body::{AidSettings, Aids};
pub(crate) use budget::Budget;
pub(crate) use disc::{DiscPlanner, round_waypoint};

use self::body::BodyPlanner;
use crate::cost::{Change, CostGrid, Terrain};
use crate::map::{Cell, Pose};
use crate::path::SafetyRule;
use crate::robot::Robot;
use crate::search::tiled::{InstructionSet, TiledSearch};
use crate::search::{Components, GridSearch, Scores};
use crate::status::{Failure, Fallback, Status};

/// Told of each expansion of a plain search.
pub(crate) type Trace<'a> = &'a mut dyn FnMut(Cell, Scores);

/// What a profile says about finding and shaping paths. Distances are in metres.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MotionSettings {
    pub robot: Robot,
    pub search: GridSearch,
    pub start_tolerance: f64,
    pub goal_tolerance: f64,
    pub smooth: bool,
    pub switch_margin: f64,
    pub replan_distance: f64,
}

/// One leg to plan.
pub(crate) struct Task<'a> {
    pub terrain: Terrain<'a>,
    /// There for every robot whose heading matters.
    pub aids: Option<Aids<'a>>,
    pub settings: &'a MotionSettings,
    pub start: Pose,
    pub goal: Pose,
    /// The route to keep to, unless it is unsafe, far from the start, or clearly beaten.
    pub previous: Option<&'a Course>,
}

impl MotionSettings {
    pub fn safety_rule<'a>(&'a self, terrain: Terrain<'a>, aids: Option<Aids<'a>>) -> SafetyRule<'a> {
        let body = aids.map(|aids| (aids.body, aids.distances));
        SafetyRule { terrain, robot: &self.robot, body, start_tolerance: self.start_tolerance }
    }
}

/// What a plan remembers of its route, for the next.
#[derive(Debug)]
pub(crate) enum Course {
    Disc(disc::Course),
    Body(body::Course),
}

/// A path that was found. Lengths and costs are in metres.
pub(crate) struct Solution {
    pub poses: Vec<Pose>,
    pub length: f64,
    pub grid_cost: f64,
    /// False if no cell under it is dear enough to be unknown.
    pub may_cross_unknown: bool,
    pub fallback: Vec<Fallback>,
    pub is_kept: bool,
    pub course: Course,
}

/// A motion model, with all that it keeps from one search to the next.
pub(crate) enum Motion {
    Disc(DiscPlanner),
    Body(BodyPlanner),
}

impl Motion {
    pub fn new(settings: &MotionSettings, instructions: InstructionSet) -> Self {
        match settings.robot.is_free_disc() {
            true => Self::Disc(DiscPlanner::new(settings.search, instructions)),
            false => Self::Body(BodyPlanner::new(settings.search, instructions)),
        }
    }

    /// `components` are those of the grid that cell routes are searched on: the guide, if the task has aids.
    pub fn plan(
        &mut self,
        task: &Task,
        components: &mut Components,
        budget: &mut Budget,
        trace: Option<Trace>,
    ) -> Result<Solution, Failure> {
        let geometry = task.terrain.geometry();
        refusals::check_on_map(geometry, task.start, "start", [Status::NoStart, Status::StartOutsideMap])?;
        refusals::check_on_map(geometry, task.goal, "goal", [Status::InvalidGoal, Status::GoalOutsideMap])?;
        match self {
            Self::Disc(planner) => planner.plan(task, components, budget, trace),
            Self::Body(planner) => planner.plan(task, task.aids.expect("a body's aids"), components, budget, trace),
        }
    }

    /// Makes the next search start from nothing.
    pub fn forget(&mut self) {
        self.cell_planner().forget();
    }

    /// Notes a change of the grid that cell routes are searched on.
    pub fn costs_changed(&mut self, grid: &CostGrid, change: Change) {
        self.cell_planner().costs_changed(grid, change);
    }

    /// The tiled search that cell routes are found by, if any.
    pub fn tiled(&self) -> Option<&TiledSearch> {
        let (Self::Disc(planner) | Self::Body(BodyPlanner { guide: planner, .. })) = self;
        planner.tiled()
    }

    fn cell_planner(&mut self) -> &mut DiscPlanner {
        let (Self::Disc(planner) | Self::Body(BodyPlanner { guide: planner, .. })) = self;
        planner
    }
}
