//! How a request ends.

use std::fmt;

use serde::Serialize;

/// How a request ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// There is a path.
    Ok,
    /// No valid map has come.
    NoMap,
    /// The robot's pose is not known.
    NoStart,
    /// TF does not place the robot or the goal on the map.
    TfError,
    /// The goal is not a pose, or the request is past a limit.
    InvalidGoal,
    /// The parameters would not pass [`Params::validate`](crate::Params::validate), or name no such profile.
    InvalidParams,
    /// The keepout zones that the parameters ask for are not in force.
    NoKeepout,
    /// A source of obstacles has not been heard yet, or has fallen silent.
    StaleSensor,
    /// The robot is off the map.
    StartOutsideMap,
    /// The goal is off the map.
    GoalOutsideMap,
    /// The robot is in contact, with no way out within `start_tolerance`.
    StartOccupied,
    /// The robot does not fit at the goal, nor anywhere that it can reach within `goal_tolerance`.
    GoalOccupied,
    /// Nothing connects the start and the goal.
    NoPath,
    /// The search took over `max_planning_time`.
    Timeout,
    /// The robot has arrived.
    Reached,
    /// The goal was dropped, or the search interrupted.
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

/// Why there is no path.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{detail}")]
pub struct Failure {
    /// For programs.
    pub status: Status,
    /// For people.
    pub detail: String,
}

impl Failure {
    /// A status with its cause.
    pub fn new(status: Status, detail: impl ToString) -> Self {
        Self { status, detail: detail.to_string() }
    }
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
