//! What goes into a [`Navigator`](super::Navigator), and what it needs from the program around it.

use std::time::Duration;

use super::{Placed, Reading};
use crate::map::{OccupancyMap, Patch, Pose};
use crate::{Failure, Params, Plan, Status};

/// A time on the robot's clock, which may be simulated, and may pause or jump. Zero means "not stamped".
pub type Stamp = Duration;

/// Data with the frame and the stamp of its message. An empty frame means the map's.
#[derive(Clone, Debug, PartialEq)]
pub struct Stamped<T> {
    /// The frame's name.
    pub frame: String,
    /// When it was so.
    pub stamp: Stamp,
    /// What the message says.
    pub data: T,
}

/// An input.
#[derive(Clone, Debug)]
pub enum Event {
    /// A whole map, which replaces the last with its patches.
    Map(Stamped<OccupancyMap>),
    /// New cells for part of the map.
    Patch(Stamped<Patch>),
    /// A keepout mask; `None` lifts the zones.
    Keepout(Option<Stamped<OccupancyMap>>),
    /// Something offers the keepout filter's info, so there are zones to wait for.
    KeepoutAnnounced,
    /// What a sensor saw.
    Reading(Reading),
    /// Replaces the active goal, once it can be placed on the map.
    Goal(Placed),
    /// A goal that was not a pose, with the reason.
    InvalidGoal(String),
    /// A start given by hand, for use without TF.
    Click(Placed),
    /// All parameters, valid as a whole.
    Params(Box<Params>),
}

/// The most pressing kind of input that has arrived and is not handled yet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Backlog {
    /// There is none.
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
    /// What waits to be handled.
    fn backlog(&self) -> Backlog;
    /// Sends a path to the follower. An empty one stops it.
    fn publish(&mut self, frame: &str, poses: &[Pose]);
    /// Tells of an outcome, after its path.
    fn report(&mut self, outcome: &Report<'_>);
    /// Tells people that an input was refused, and why.
    fn refuse(&mut self, reason: String);
}

/// What became of a goal.
#[derive(Clone, Copy, Debug)]
pub struct Report<'a> {
    /// The path, or why there is none.
    pub plan: &'a Plan,
    /// The map's.
    pub frame: &'a str,
    /// Where the robot was, if that counted.
    pub start: Option<Start>,
    /// `None` if it is not on the map, or no longer active.
    pub goal: Option<Pose>,
}

/// Where the robot is, in the map's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Start {
    /// Of `robot_frame`.
    pub pose: Pose,
    /// How it is known.
    pub source: StartSource,
}

/// How the robot's pose is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartSource {
    /// From the transforms.
    Tf,
    /// From [`Event::Click`].
    Click,
}

/// For a path that was no longer safe by the time it was found.
pub(crate) fn overtaken() -> Failure {
    Failure::new(Status::Timeout, "the world changed across the path while it was being sought")
}
