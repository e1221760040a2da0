//! The path that the follower has: how far along it the robot is, and whether it may stay out.

use std::time::Duration;

use super::map_feed::MapFeed;
use crate::cost::{CostGrid, LETHAL};
use crate::map::{Point, Pose, cells_along, wrapped};
use crate::path::Progress;
use crate::{Params, Plan};

/// Radians within which a heading is as good as another; Nav2's stock goal checker allows as much.
const HEADING_TOLERANCE: f64 = 0.25;

pub(super) struct ActivePath {
    pub plan: Plan,
    /// What it was planned for.
    pub goal: Pose,
    /// Whether the goal and the parameters are still those that it was planned for.
    pub is_reusable: bool,
    pub is_for_another_robot: bool,
    pub has_strayed: bool,
    pub has_outlasted_a_search: bool,
    /// The uptime from which it has been blocked, out of the robot's reach, or for another goal or robot.
    pub unsound_since: Option<Duration>,
    /// The uptime from which a search kept input from being checked against it.
    pub unchecked_since: Option<Duration>,
    /// The revision of the costs that `is_clear` holds for.
    checked: u64,
    is_clear: bool,
    progress: Progress,
}

impl ActivePath {
    /// `plan` must have a pose.
    pub fn new(plan: Plan, goal: Pose, revision: u64) -> Self {
        Self {
            progress: Progress::new(plan.poses.clone()),
            plan,
            goal,
            is_reusable: true,
            is_for_another_robot: false,
            has_strayed: false,
            has_outlasted_a_search: false,
            unsound_since: None,
            unchecked_since: None,
            checked: revision,
            is_clear: true,
        }
    }

    /// Follows the robot, and judges what is ahead of it for the goal in force.
    pub fn check(&mut self, robot: Pose, goal: Pose, feed: &MapFeed, params: &Params, uptime: Duration) {
        let passed = self.progress.passed();
        self.progress.track(robot);
        let has_gone_back = self.progress.passed() < passed;
        if std::mem::replace(&mut self.checked, feed.revision) != feed.revision || has_gone_back {
            self.is_clear = feed.planner.still_clear(&self.plan, self.progress.passed());
        }
        self.has_strayed = self.progress.offset() > params.replan_distance
            || feed.planner.costs().is_some_and(|costs| is_cut_off(costs, robot.position, self.progress.foot()));
        let is_for_goal =
            (goal.position - self.goal.position).norm() <= params.goal_reached_distance && heads_alike(goal, self.goal);
        let is_sound = self.is_clear && is_for_goal && !self.has_strayed && !self.is_for_another_robot;
        let since = self.unchecked_since.take().unwrap_or(uptime);
        self.unsound_since = (!is_sound).then(|| self.unsound_since.unwrap_or(since));
    }

    /// How far the robot has to go, its way back to the path included.
    pub fn left(&self) -> f64 {
        self.progress.left()
    }

    /// A shaped or steered robot must also have done its turning, and its last change of direction.
    pub fn is_at_end(&self, robot: Pose, params: &Params) -> bool {
        let is_turned =
            || heads_alike(robot, self.plan.poses[self.plan.poses.len() - 1]) && self.remainder().cusps == 0;
        self.left() <= params.goal_reached_distance
            && !self.has_strayed
            && (params.robot().is_free_disc() || is_turned())
    }

    /// The plan, cut down to the stretch ahead of the robot.
    pub fn remainder(&self) -> Plan {
        self.plan.rest(self.progress.passed() + 1)
    }
}

fn heads_alike(one: Pose, other: Pose) -> bool {
    wrapped(one.yaw - other.yaw).abs() <= HEADING_TOLERANCE
}

/// Whether the straight way back to the path leads through a wall, or through a gap that the robot does not fit.
/// Either end may well be too near a wall itself.
fn is_cut_off(costs: &CostGrid, robot: Point, foot: Point) -> bool {
    let way: Vec<_> = cells_along(costs.geometry(), robot, foot).collect();
    let is_passable = |cell: &_| costs.is_passable(*cell);
    let between_open_cells = match (way.iter().position(is_passable), way.iter().rposition(is_passable)) {
        (Some(first), Some(last)) => &way[first..last],
        _ => &[],
    };
    let is_wall = |cell: &_| costs.cost(*cell) >= LETHAL;
    // One blocked cell is a corner that the line clips.
    between_open_cells.iter().filter(|cell| !is_passable(cell)).count() > 1
        || (way.last().is_some_and(|cell| !is_wall(cell)) && way.iter().skip_while(|cell| is_wall(cell)).any(is_wall))
}
