//! What Nav2 asks of a planner server and what it is told, in no release's own messages. `release` converts.

#![allow(dead_code, reason = "no release has messages for all of it")]

use std::time::Duration;

use r2r::geometry_msgs::msg::PoseStamped;
use r2r::nav_msgs::msg::Path;
use r2r::{WrappedActionTypeSupport, WrappedServiceTypeSupport};

use crate::cost::LETHAL;
use crate::map::Pose;
use crate::navigator::Stamp;
use crate::ros::messages;

/// The error code `UNKNOWN` of each action, from which its others count.
pub const FIRST_CODE_TO_POSE: u16 = 200;
pub const FIRST_CODE_THROUGH_POSES: u16 = 300;

/// One of the two planning actions.
pub trait PlanningAction: WrappedActionTypeSupport + 'static {
    fn goal(goal: Self::Goal) -> PlanningGoal;
    fn result(result: &ActionResult) -> Self::Result;
}

#[derive(Default)]
pub struct PlanningGoal {
    /// `None` stands for the robot's pose.
    pub start: Option<PoseStamped>,
    pub waypoints: Vec<PoseStamped>,
    pub planner_id: String,
    /// Whether the result has a way to say that only the first waypoints are reached.
    pub may_be_partial: bool,
}

/// Nav2's error codes, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Unknown,
    InvalidPlanner,
    TfError,
    StartOutsideMap,
    GoalOutsideMap,
    StartOccupied,
    GoalOccupied,
    Timeout,
    NoValidPath,
    NoViapointsGiven,
}

/// An action's result, in a tenth of the memory of its message.
#[derive(Default)]
pub struct ActionResult {
    pub frame: String,
    pub stamp: Stamp,
    pub poses: Vec<Pose>,
    /// For a path that stops short, how many waypoints it reaches.
    pub waypoints_reached: Option<usize>,
    pub planning_time: Duration,
    pub code: Option<Code>,
    pub message: String,
}

impl ActionResult {
    pub fn failed(code: Code, message: &str) -> Self {
        Self { code: Some(code), message: message.replace(char::is_control, " "), ..Self::default() }
    }

    pub fn path(&self) -> Path {
        messages::path(&self.frame, self.stamp, &self.poses)
    }

    pub fn span(&self) -> r2r::builtin_interfaces::msg::Duration {
        let time = messages::time(self.planning_time);
        r2r::builtin_interfaces::msg::Duration { sec: time.sec, nanosec: time.nanosec }
    }

    pub fn error_code(&self, first: u16) -> u16 {
        self.code.map_or(0, |code| first + code as u16)
    }
}

/// A service, with what it asks and what it is told.
pub trait Service: WrappedServiceTypeSupport<Request: Default, Response: Send> + 'static {
    type Question;
    type Reply;

    fn question(request: Self::Request) -> Self::Question;
    fn response(reply: Self::Reply) -> Self::Response;
}

/// The question of `is_path_valid`.
pub struct PathCheck {
    pub path: Path,
    /// A pose is also invalid from this cost up.
    pub max_cost: u8,
    pub unknown_is_obstacle: bool,
    /// Corners to use in place of the robot's, unless empty.
    pub footprint: String,
    /// How many metres ahead of the robot to look.
    pub lookahead: f64,
    pub stops_at_first: bool,
    /// The one layer that the caller would have looked at, unless empty.
    pub layer: String,
}

impl PathCheck {
    pub fn of(path: Path) -> Self {
        let (footprint, layer, lookahead) = (String::new(), String::new(), f64::INFINITY);
        Self { path, max_cost: LETHAL, unknown_is_obstacle: false, footprint, lookahead, stops_at_first: false, layer }
    }
}

/// The reply of `is_path_valid`.
#[derive(Default)]
pub struct PathVerdict {
    pub is_valid: bool,
    pub invalid_poses: Vec<i32>,
    /// Whether the robot's pose and all that costs rest on were known.
    pub is_informed: bool,
}

pub struct CostQuestion {
    pub poses: Vec<PoseStamped>,
    pub use_footprint: bool,
}

#[derive(Clone, Copy)]
pub enum PoseCost {
    Known(u8),
    OffTheMap,
    /// TF cannot put the pose on the map.
    Unplaced,
}

/// The question of a clearing service, whose reply is whether it was done.
pub struct ClearRequest {
    pub area: ClearedArea,
    /// None stands for all.
    pub layers: Vec<String>,
}

pub enum ClearedArea {
    All,
    /// A square around a pose, or else around the robot.
    Inside {
        side: f64,
        centre: Option<PoseStamped>,
    },
    /// All but a square around the robot.
    Outside {
        side: f64,
    },
}
