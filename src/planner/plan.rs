//! What a request for a plan gives back.

use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::steady::Course;
use crate::map::Pose;
use crate::search::Algorithm;

/// How a request ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    NoMap,
    NoStart,
    TfError,
    InvalidGoal,
    StartOutsideMap,
    GoalOutsideMap,
    StartOccupied,
    GoalOccupied,
    NoPath,
    Timeout,
    Reached,
    Cancelled,
}

/// A way in which a plan made do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fallback {
    /// The robot stood too near a wall or in a keepout zone, and the path first leads it out.
    EscapeStart,
    /// The goal is blocked or cut off, and the path ends as near to it as it can.
    NearestGoal,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Fallback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A path, or the reason that there is none. Lengths and costs are in metres.
#[derive(Clone, Debug, Serialize)]
pub struct Plan {
    pub status: Status,
    /// The cause of a failure, for people.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub detail: String,
    pub algorithm: Algorithm,
    pub fallback: Vec<Fallback>,
    /// The cost of the search's cell path, before smoothing. A kept route was compared with that path.
    pub grid_cost: f64,
    pub length: f64,
    /// How far from the goal the path ends.
    pub goal_offset: f64,
    /// How much of the path lies over unknown cells.
    pub unknown_length: f64,
    /// Cells expanded; for the tiled search, those of the tiles visited.
    pub expanded: u64,
    pub planning_ms: f64,
    /// The path follows the previous plan's route.
    #[serde(skip)]
    pub kept_route: bool,
    /// From the start to the goal; empty on failure.
    #[serde(serialize_with = "as_triples")]
    pub poses: Vec<Pose>,
    #[serde(skip)]
    pub(super) course: Option<Arc<Course>>,
}

impl Plan {
    /// An outcome without a path.
    pub fn failed(status: Status, detail: impl Into<String>, algorithm: Algorithm) -> Self {
        Self {
            status,
            detail: detail.into(),
            algorithm,
            fallback: Vec::new(),
            grid_cost: 0.0,
            length: 0.0,
            goal_offset: 0.0,
            unknown_length: 0.0,
            expanded: 0,
            planning_ms: 0.0,
            kept_route: false,
            poses: Vec::new(),
            course: None,
        }
    }
}

/// Why a step of planning could not go on.
pub(super) struct Failure(pub Status, pub String);

fn as_triples<S: Serializer>(poses: &[Pose], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(poses.iter().map(|pose| [pose.position.x, pose.position.y, pose.yaw]))
}
