//! What goes into a [`Navigator`](super::Navigator), and what it needs from the program around it.

use std::time::Duration;

use super::{Placed, Reading};
use crate::map::{OccupancyMap, Patch, Pose};
use crate::{Params, Plan, Status};

/// A time on the robot's clock, which may be simulated, and may pause or jump. Zero means "not stamped".
pub type Stamp = Duration;

/// Data with the frame and the stamp of its message. An empty frame means the map's.
#[derive(Clone, Debug, PartialEq)]
pub struct Stamped<T> {
    pub frame: String,
    pub stamp: Stamp,
    pub data: T,
}

#[derive(Clone, Debug)]
pub enum Event {
    Map(Stamped<OccupancyMap>),
    Patch(Stamped<Patch>),
    /// `None` lifts the zones.
    Keepout(Option<Stamped<OccupancyMap>>),
    Reading(Reading),
    Goal(Placed),
    /// A goal that was not a pose, with the reason.
    InvalidGoal(String),
    /// A start given by hand, for use without TF.
    Click(Placed),
    Params(Box<Params>),
}

/// The most pressing kind of input that has arrived and is not handled yet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Backlog {
    #[default]
    Empty,
    /// The world has changed; a search in progress is still worth finishing.
    Changes,
    /// There is a new goal or parameter, so the search for the active goal is of no use.
    Orders,
    /// Every search must stop at once.
    Stop,
}

/// The clocks and outputs of the program that runs a navigator.
pub trait Host {
    /// The robot's clock.
    fn clock(&self) -> Stamp;
    /// Real time from any fixed moment; it never goes back.
    fn uptime(&self) -> Duration;
    fn backlog(&self) -> Backlog;
    /// Sends a path to the follower. An empty one stops it.
    fn publish(&mut self, frame: &str, poses: &[Pose]);
    fn report(&mut self, outcome: &Report<'_>);
    /// Tells people that an input was refused, and why.
    fn refuse(&mut self, reason: String);
}

/// What became of a goal.
#[derive(Clone, Copy, Debug)]
pub struct Report<'a> {
    pub plan: &'a Plan,
    pub frame: &'a str,
    pub start: Option<Start>,
    pub goal: Option<Pose>,
}

/// Where the robot is, in the map's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Start {
    pub pose: Pose,
    pub source: StartSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartSource {
    Tf,
    Click,
}

/// Why there cannot even be a search.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{detail}")]
pub struct Hindrance {
    pub status: Status,
    pub detail: String,
}

impl Hindrance {
    pub fn new(status: Status, detail: impl ToString) -> Self {
        Self { status, detail: detail.to_string() }
    }
}
