//! When to plan: the active goal, and every rule for replanning, withdrawing and arriving.
//!
//! [`Navigator`] is a plain state machine around a [`Planner`]. It is handed [`Event`]s, reads the robot's pose from
//! [`Frames`], and gets the time from and sends its outputs to a [`Host`], so it needs no ROS, threads or sleeps.
//! `map_feed`, `zones` and `sensing` keep the planner's world current, and `pursuit` has the rules for the goal.

mod active_path;
mod events;
mod frames;
mod locator;
mod map_feed;
mod placed;
mod pursuit;
mod search;
mod sensing;
mod zones;

use std::time::Duration;

#[cfg(feature = "ros")]
pub(crate) use events::overtaken;
pub use events::{Backlog, Event, Host, Report, Stamp, Stamped, Start, StartSource};
pub use frames::{FrameError, Frames, MAX_FRAMES, Transform};
pub use locator::Locator;
pub use map_feed::DEFAULT_FRAME;
pub use placed::{Placed, PoseError, checked_isometry, flattened};
pub use sensing::Reading;

use crate::map::{OccupancyMap, Point};
use crate::robot::Robot;
use crate::{Failure, Journey, Params, Plan, Planner, Scene, Status};
use active_path::ActivePath;
use map_feed::MapFeed;
use placed::Slot;
use pursuit::{Found, LastAnswer};
use search::Patience;
use sensing::Sensing;
use zones::Zones;

/// How long a path that is unsound, or may be, stays out while a search runs. It leaves the follower's stop time to
/// arrive within 100 ms.
const GRACE: Duration = Duration::from_millis(75);
/// How often the robot's pose is looked at while there is a goal or a path.
const ROBOT_TICK: Duration = Duration::from_millis(50);

/// Hand it every event that has arrived with [`handle`](Self::handle), then call [`step`](Self::step) once: that is
/// how bursts coalesce. Step again by [`next_step_in`](Self::next_step_in), so that it sees the robot move.
pub struct Navigator {
    feed: MapFeed,
    zones: Zones,
    sensing: Sensing,
    frames: Frames,
    /// Those of the active profile.
    params: Params,
    goal: Slot,
    click: Slot,
    /// Counts new goals and parameters.
    orders: u64,
    /// The count at which the robot's shape or steering last changed.
    robot_changed_at: u64,
    /// The path that is out, unless that is empty.
    path: Option<ActivePath>,
    /// `None` when a new one is owed.
    answer: Option<LastAnswer>,
    /// A plan that waits to be checked against what came while it was sought.
    overtaken: Option<Found>,
    patience: Patience,
}

impl Navigator {
    /// `params` must be valid, here and in [`Event::Params`].
    pub fn new(params: Params, frames: Frames) -> Self {
        frames.set_timeout(Duration::from_secs_f64(params.transform_timeout));
        Self {
            params: of_active_profile(&params),
            sensing: Sensing::new(&params),
            feed: MapFeed::new(params),
            zones: Zones::default(),
            frames,
            goal: Slot::default(),
            click: Slot::default(),
            orders: 0,
            robot_changed_at: 0,
            path: None,
            answer: None,
            overtaken: None,
            patience: Patience::default(),
        }
    }

    /// Takes note of an event. It never searches.
    pub fn handle(&mut self, event: Event, host: &mut dyn Host) {
        match event {
            Event::Map(map) => {
                let old_frame = self.feed.set_map(map, host);
                self.leave_frame(old_frame, host);
            }
            Event::Patch(patch) => self.feed.patch(patch, host),
            Event::Keepout(mask) => self.zones.set_mask(mask, &mut self.feed),
            Event::KeepoutAnnounced => self.zones.is_announced = true,
            Event::Reading(reading) => self.sensing.queue(reading, host),
            Event::Goal(goal) => {
                self.answer.take_if(|_| self.goal.pose().is_none());
                self.goal.offer(goal, host.uptime());
            }
            Event::InvalidGoal(reason) => self.refuse_goal(Failure::new(Status::InvalidGoal, reason), host),
            Event::Click(click) => self.click.offer(click, host.uptime()),
            Event::Params(params) => {
                self.set_params(*params);
                let old_frame = self.feed.enter_global_frame();
                self.leave_frame(old_frame, host);
            }
        }
        self.settle(host);
    }

    /// Does whatever is due: plans, withdraws a path, or ends the goal.
    pub fn step(&mut self, host: &mut dyn Host) {
        self.zones.place(&mut self.feed, &self.frames, host.clock());
        self.sensing.apply(&mut self.feed, &self.frames, host);
        self.settle(host);
        match self.goal.get() {
            Some(goal) => self.pursue(goal, host),
            None => self.watch_last_stretch(host),
        }
    }

    /// Drops the goal and stops the follower, also on its last stretch. Returns whether there was a goal.
    pub fn cancel(&mut self, reason: &str, host: &mut dyn Host) -> bool {
        let had_goal = !std::mem::take(&mut self.goal).is_empty();
        if had_goal {
            self.deliver(self.failed(Failure::new(Status::Cancelled, reason)), None, None, host);
        }
        self.withdraw(host);
        self.patience = Patience::default();
        had_goal
    }

    /// How soon to step again though no event comes, as time and TF can make something due. `None` if they cannot.
    pub fn next_step_in(&self) -> Option<Duration> {
        let robot_tick = (!self.goal.is_empty() || self.path.is_some()).then_some(ROBOT_TICK);
        self.sensing.next_step_in().into_iter().chain(robot_tick).min()
    }

    /// The map's frame, which is that of every path.
    pub fn frame(&self) -> &str {
        &self.feed.frame
    }

    /// The planner, with all that events have told it.
    pub fn planner(&self) -> &Planner {
        &self.feed.planner
    }

    /// The robot of the active profile.
    pub fn robot(&self) -> Robot {
        self.params.robot()
    }

    /// The keepout mask, where it lies on the map.
    pub fn keepout_mask(&self) -> Option<OccupancyMap> {
        self.zones.placed_mask()
    }

    /// A number that goes up whenever the planner's costs may have changed.
    pub fn revision(&self) -> u64 {
        self.feed.revision
    }

    /// How many readings have been placed on the map so far.
    pub fn scans_applied(&self) -> u64 {
        self.sensing.applied
    }

    /// What is missing of the map, the zones and the sensors. While anything is, there must be no path.
    pub fn lack(&self, now: Stamp) -> Option<Failure> {
        let no_map = self.planner().map().is_none().then(|| Failure::new(Status::NoMap, "waiting for a map"));
        no_map.or_else(|| self.zones.lack(&self.params)).or_else(|| self.sensing.lack(&self.params, now))
    }

    /// What is amiss, whether or not it stops the robot.
    pub fn warning(&self, now: Stamp) -> Option<String> {
        self.zones.warning(&self.params).or_else(|| self.sensing.warning(&self.params, now))
    }

    /// Forgets the live marks at the points that `doomed` picks.
    pub fn clear_obstacles(&mut self, doomed: impl Fn(Point) -> bool) {
        self.feed.change(|planner| planner.clear_obstacles(doomed));
    }

    /// Plans for someone else, leaving the active goal alone.
    pub fn advance(&mut self, journey: &mut Journey, keep_going: &mut dyn FnMut(&Scene) -> bool) -> Plan {
        let plan = self.feed.planner.advance(journey, keep_going);
        self.feed.change(Planner::take_news);
        plan
    }

    /// Keeps to the routes that a fork of the planner has found.
    pub fn adopt_routes(&mut self, fork: Planner) {
        self.feed.planner.adopt_routes(fork);
    }

    /// A plan that says why there was no search.
    pub fn failed(&self, failure: Failure) -> Plan {
        Plan::failed(failure.status, failure.detail, self.params.algorithm)
    }

    /// A way to put poses on the map in force.
    pub fn locator(&self) -> Locator {
        Locator {
            frames: self.frames.clone(),
            map_frame: self.planner().map().map(|_| self.feed.frame.clone()),
            robot_frame: self.params.robot_frame.trim_start_matches('/').to_owned(),
            click: self.click.get(),
        }
    }

    /// Where the robot is.
    pub fn start(&self, now: Stamp) -> Result<Start, Failure> {
        self.locator().start(now)
    }

    fn set_params(&mut self, params: Params) {
        if params == *self.planner().params() {
            return;
        }
        self.sensing.set_params(&params);
        self.zones.set_params(&self.params, &params);
        self.frames.set_timeout(Duration::from_secs_f64(params.transform_timeout));
        let old = std::mem::replace(&mut self.params, of_active_profile(&params));
        self.feed.planner.set_params(params);
        self.feed.revision += 1;
        self.start_afresh();
        if old.robot() != self.params.robot() {
            self.robot_changed_at = self.orders;
            self.path.iter_mut().for_each(|path| path.is_for_another_robot = true);
        }
    }

    /// Has the goal and the click placed anew, if the map has gone over to another frame.
    fn leave_frame(&mut self, old_frame: Option<String>, host: &mut dyn Host) {
        if let Some(old_frame) = old_frame {
            self.goal.unsettle(&old_frame, host.uptime());
            self.click.unsettle(&old_frame, host.uptime());
            self.withdraw(host);
        }
    }

    fn start_afresh(&mut self) {
        (self.answer, self.orders) = (None, self.orders + 1);
        self.path.iter_mut().for_each(|path| path.is_reusable = false);
    }

    /// Puts a new goal or click in force, once it can be placed on the map.
    fn settle(&mut self, host: &mut dyn Host) {
        if !self.goal.has_newcomer() && !self.click.has_newcomer() {
            return;
        }
        let (now, uptime, locator, old_goal) = (host.clock(), host.uptime(), self.locator(), self.goal.pose());
        let locate = |placed: &Placed| locator.locate(placed, now);
        let wait = Duration::from_secs_f64(self.params.transform_timeout);
        let (goal, click) = (self.goal.settle(locate, uptime, wait), self.click.settle(locate, uptime, wait));
        match goal {
            // A goal that is sent again is answered again, and keeps its route.
            Some(Ok(())) if self.goal.pose() == old_goal => self.answer = None,
            Some(Ok(())) => self.start_afresh(),
            Some(Err(failure)) => self.refuse_goal(failure, host),
            None => {}
        }
        match click {
            Some(Ok(())) if self.start(now).is_ok_and(|start| start.source == StartSource::Click) => self.answer = None,
            Some(Err(failure)) => host.refuse(format!("refused an initialpose: {failure}")),
            _ => {}
        }
    }

    /// The last good goal, if there is one, keeps its path.
    fn refuse_goal(&mut self, failure: Failure, host: &mut dyn Host) {
        if self.goal.pose().is_none() {
            self.path = None;
            host.publish(self.frame(), &[]);
        }
        host.report(&Report { plan: &self.failed(failure), frame: self.frame(), start: None, goal: None });
    }
}

fn of_active_profile(params: &Params) -> Params {
    params.for_profile(&params.profile).unwrap_or_else(|_| params.clone())
}
