//! What a request for a plan gives back.

use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::cost::Terrain;
use crate::map::{Pose, wrapped};
use crate::motion::{Course, Solution, Task};
use crate::path::{Direction, length_of, stretches};
use crate::search::Algorithm;
use crate::status::{Fallback, Status};

/// A path, or the reason that there is none. Lengths and costs are in metres.
#[derive(Clone, Debug, Serialize)]
pub struct Plan {
    /// [`Status::Ok`], or why there is no path.
    pub status: Status,
    /// The cause of a failure, for people.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub detail: String,
    /// The search that found the cell route.
    pub algorithm: Algorithm,
    /// The ways in which the plan made do.
    pub fallback: Vec<Fallback>,
    /// The cost of the search's cell route, before smoothing. A kept route was compared with it.
    pub grid_cost: f64,
    /// Along the poses.
    pub length: f64,
    /// How much of that is driven backwards.
    pub reverse_length: f64,
    /// How often the robot changes between forwards and backwards.
    pub cusps: usize,
    /// How far from the goal the path ends.
    pub goal_offset: f64,
    /// The radians between the last pose's heading and the goal's.
    pub goal_yaw_offset: f64,
    /// How much of the path lies over unknown cells.
    pub unknown_length: f64,
    /// Cells expanded; for the tiled search, those of the tiles visited.
    pub expanded: u64,
    /// From the request to the finished poses.
    pub planning_ms: f64,
    /// The path follows the previous plan's route.
    #[serde(skip)]
    pub kept_route: bool,
    /// There is no path, but without the sensors' marks there would be.
    #[serde(skip)]
    pub blocked_by_marks: bool,
    /// The profile that was asked for; `None` is the one that the parameters name.
    #[serde(skip)]
    pub profile: Option<String>,
    /// From the start to the goal; empty on failure.
    #[serde(serialize_with = "as_triples")]
    pub poses: Vec<Pose>,
    #[serde(skip)]
    pub(super) course: Option<Arc<Course>>,
}

impl Plan {
    /// An outcome without a path.
    pub fn failed(status: Status, detail: impl Into<String>, algorithm: Algorithm) -> Self {
        Self { detail: detail.into(), ..Self::blank(status, algorithm) }
    }

    pub(super) fn found(task: &Task, solution: Solution) -> Self {
        let Solution { poses, length, grid_cost, may_cross_unknown, fallback, is_kept, course } = solution;
        let last = poses[poses.len() - 1];
        let mut plan = Self {
            fallback,
            grid_cost,
            length,
            goal_offset: (last.position - task.goal.position).norm(),
            goal_yaw_offset: wrapped(last.yaw - task.goal.yaw).abs(),
            unknown_length: if may_cross_unknown { unknown_length(task.terrain, &poses) } else { 0.0 },
            kept_route: is_kept,
            poses,
            course: Some(Arc::new(course)),
            ..Self::blank(Status::Ok, task.settings.search.algorithm)
        };
        if !task.settings.robot.is_free_disc() {
            plan.count_reversals();
        }
        plan
    }

    /// What is left of a plan from one of its poses on: at least the last.
    pub(crate) fn rest(&self, first: usize) -> Self {
        let poses = self.poses[first.min(self.poses.len().saturating_sub(1))..].to_vec();
        let mut rest = Self { length: length_of(&poses), poses, ..self.clone() };
        if self.reverse_length > 0.0 {
            rest.count_reversals();
        }
        rest
    }

    /// Works out `cusps` and `reverse_length` from the poses.
    pub(super) fn count_reversals(&mut self) {
        let mut driven = stretches(&self.poses);
        driven.retain(|stretch| stretch.direction != Direction::Turn);
        self.cusps = driven.windows(2).filter(|pair| pair[0].direction != pair[1].direction).count();
        let reversed = driven.iter().filter(|stretch| stretch.direction == Direction::Reverse);
        self.reverse_length =
            reversed.fold(0.0, |sum, stretch| sum + length_of(&self.poses[stretch.first..=stretch.end]));
    }

    fn blank(status: Status, algorithm: Algorithm) -> Self {
        Self {
            status,
            detail: String::new(),
            algorithm,
            fallback: Vec::new(),
            grid_cost: 0.0,
            length: 0.0,
            reverse_length: 0.0,
            cusps: 0,
            goal_offset: 0.0,
            goal_yaw_offset: 0.0,
            unknown_length: 0.0,
            expanded: 0,
            planning_ms: 0.0,
            kept_route: false,
            blocked_by_marks: false,
            profile: None,
            poses: Vec::new(),
            course: None,
        }
    }
}

/// Judged at the middle of each step.
fn unknown_length(terrain: Terrain, poses: &[Pose]) -> f64 {
    let steps = poses.windows(2).map(|step| (step[0].position, step[1].position - step[0].position));
    let is_unknown = |point| terrain.geometry().cell_at(point).is_some_and(|cell| terrain.is_unknown(cell));
    steps.filter(|&(from, step)| is_unknown(from + step / 2.0)).fold(0.0, |length, (_, step)| length + step.norm())
}

fn as_triples<S: Serializer>(poses: &[Pose], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(poses.iter().map(|pose| [pose.position.x, pose.position.y, pose.yaw]))
}
