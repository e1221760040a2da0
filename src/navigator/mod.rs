//! When to plan: the active goal, and every rule for replanning, withdrawing and arriving.
//!
//! [`Navigator`] is a plain state machine around a [`Planner`]. It is handed [`Event`]s, reads the robot's pose from
//! [`Frames`], and gets the time from and sends its outputs to a [`Host`], so it needs no ROS, threads or sleeps.

mod active_path;
mod events;
mod frames;
mod map_feed;
mod placed;
mod sensing;

use std::time::Duration;

pub use events::{Backlog, Event, Hindrance, Host, Report, Stamp, Stamped, Start, StartSource};
pub use frames::{FrameError, Frames, MAX_FRAMES, Transform};
pub use map_feed::DEFAULT_FRAME;
pub use placed::{Placed, PoseError, checked_isometry, flattened};
pub use sensing::{Reading, Sweep};

use crate::map::{Point, Pose};
use crate::{Params, Plan, Planner, Request, Status};
use active_path::ActivePath;
use map_feed::MapFeed;
use placed::Slot;
use sensing::Sensing;

/// How long a path that is blocked, or may be, stays out while a search runs.
pub const GRACE: Duration = Duration::from_millis(100);
/// How often the robot's pose is looked at while there is a goal.
const ROBOT_TICK: Duration = Duration::from_millis(50);

/// Hand it every event that has arrived with [`handle`](Self::handle), then call [`step`](Self::step) once: that is
/// how bursts coalesce. Step again by [`next_step_in`](Self::next_step_in), so that it sees the robot move.
pub struct Navigator {
    feed: MapFeed,
    sensing: Sensing,
    frames: Frames,
    goal: Slot,
    click: Slot,
    /// The path that is out, unless that is empty.
    route: Option<ActivePath>,
    /// The last answer to the active goal; `None` when a new one is owed.
    answer: Option<LastAnswer>,
    /// How long the next search may keep changes from being checked against the route.
    patience: Duration,
}

#[derive(Clone, Copy)]
struct LastAnswer {
    status: Status,
    /// `None` if there could be no search.
    start: Option<Point>,
    revision: u64,
}

impl Navigator {
    /// `params` must be valid, here and in [`Event::Params`].
    pub fn new(params: Params, frames: Frames) -> Self {
        let (feed, goal, click) = (MapFeed::new(params), Slot::default(), Slot::default());
        let navigator =
            Self { feed, sensing: Sensing::default(), frames, goal, click, route: None, answer: None, patience: GRACE };
        navigator.frames.set_timeout(navigator.transform_timeout());
        navigator
    }

    pub fn handle(&mut self, event: Event, host: &mut dyn Host) {
        match event {
            Event::Map(map) => {
                if let Some(old_frame) = self.feed.set_map(map, host) {
                    self.goal.unsettle(&old_frame, host.uptime());
                    self.click.unsettle(&old_frame, host.uptime());
                    self.withdraw(host);
                }
            }
            Event::Patch(patch) => self.feed.patch(patch, host),
            Event::Keepout(mask) => self.feed.set_keepout(mask, host),
            Event::Reading(reading) => self.sensing.queue(reading, host),
            Event::Goal(goal) => {
                self.answer.take_if(|_| self.goal.pose().is_none());
                self.goal.offer(goal, host.uptime());
            }
            Event::InvalidGoal(reason) => self.refuse_goal(Hindrance::new(Status::InvalidGoal, reason), host),
            Event::Click(click) => self.click.offer(click, host.uptime()),
            Event::Params(params) => self.set_params(*params),
        }
        self.settle(host);
    }

    /// Does whatever is due: plans, withdraws a path, or ends the goal.
    pub fn step(&mut self, host: &mut dyn Host) {
        self.sensing.apply(&mut self.feed, &self.frames, host);
        self.settle(host);
        let Some(goal) = self.goal.get() else {
            // Nothing will replace the last stretch to a goal that was reached.
            if self.check_route(None, host.uptime()) {
                self.withdraw(host);
            }
            return;
        };
        let (goal, start) = match goal.and_then(|goal| Ok((goal, self.start(host.clock())?))) {
            Ok(ends) => ends,
            Err(failure) => return self.wait(failure, host),
        };
        if let Some(lack) = self.sensing.lack(self.params(), host.clock()) {
            return self.wait(lack, host);
        }
        self.check_route(Some(start.pose.position), host.uptime());
        if self.is_answer_owed() || self.has_moved_off(start.pose.position) {
            self.replan(start, goal, host);
        }
        self.check_arrival(start, host);
    }

    /// Drops the goal and stops the follower. Returns whether there was a goal.
    pub fn cancel(&mut self, reason: &str, host: &mut dyn Host) -> bool {
        let had_goal = !self.goal.is_empty();
        if had_goal {
            self.goal = Slot::default();
            self.deliver(self.failed(Hindrance::new(Status::Cancelled, reason)), None, host);
        }
        had_goal
    }

    /// Ends the goal on the follower's word that it has come to the end of a path, if the route ends there too.
    /// A follower may be content with more than `goal_reached_distance`, so `replan_distance` is allowed on top.
    pub fn confirm_arrival(&mut self, is_end: impl FnOnce(Pose) -> bool, host: &mut dyn Host) {
        let limit = self.params().goal_reached_distance + self.params().replan_distance;
        let route = self.route.as_ref().filter(|route| route.current && route.left() <= limit && !self.goal.is_empty());
        if route.and_then(|route| route.plan.poses.last().copied()).is_some_and(is_end) {
            self.arrive(self.start(host.clock()).ok(), host);
        }
    }

    /// How soon to step again though no event comes, as time and TF can make something due. `None` if they cannot.
    pub fn next_step_in(&self) -> Option<Duration> {
        self.sensing.next_step_in().into_iter().chain((!self.goal.is_empty()).then_some(ROBOT_TICK)).min()
    }

    /// The map's frame, which is that of every path.
    pub fn frame(&self) -> &str {
        &self.feed.frame
    }

    pub fn planner(&self) -> &Planner {
        &self.feed.planner
    }

    /// A number that goes up whenever the planner's costs may have changed.
    pub fn revision(&self) -> u64 {
        self.feed.revision
    }

    /// How many scans have been placed on the map so far.
    pub fn scans_applied(&self) -> u64 {
        self.sensing.applied
    }

    /// What is amiss with the sensors, whether or not it stops the robot.
    pub fn sensor_warning(&self, host: &dyn Host) -> Option<String> {
        self.sensing.warning(self.params(), host.clock())
    }

    /// Forgets the scan marks at the points that `doomed` picks.
    pub fn clear_obstacles(&mut self, doomed: impl Fn(Point) -> bool) {
        self.feed.change(|planner| planner.clear_obstacles(doomed));
    }

    /// Answers a request on the side, leaving the active goal alone. `goal_tolerance` overrides the parameter.
    pub fn plan_aside(&mut self, request: Request<'_>, goal_tolerance: Option<f64>) -> Plan {
        let planner = &mut self.feed.planner;
        let Some(goal_tolerance) = goal_tolerance else { return planner.plan_with(request) };
        let (usual, mut special) = (planner.params().clone(), planner.params().clone());
        if let Err(error) = special.set("goal_tolerance", goal_tolerance.into()) {
            return self.failed(Hindrance::new(Status::InvalidGoal, error));
        }
        planner.set_params(special);
        let plan = planner.plan_with(request);
        planner.set_params(usual);
        plan
    }

    /// A plan that says why there was no search.
    pub fn failed(&self, failure: Hindrance) -> Plan {
        Plan::failed(failure.status, failure.detail, self.params().algorithm)
    }

    /// Puts a pose on the map, by the latest transforms.
    pub fn locate(&self, placed: &Placed, now: Stamp) -> Result<Pose, Hindrance> {
        locate(&self.feed, &self.frames, placed, now)
    }

    /// Where the robot is: by TF or, as long as TF is silent, by the last click.
    pub fn start(&self, now: Stamp) -> Result<Start, Hindrance> {
        let frame = self.params().robot_frame.trim_start_matches('/');
        match self.locate(&Placed::new(frame, Pose::default()), now) {
            Ok(pose) => Ok(Start { pose, source: StartSource::Tf }),
            Err(failure) if failure.status == Status::NoMap || self.frames.heard_moving() => Err(failure),
            Err(failure) => match self.click.get() {
                Some(click) => click.map(|pose| Start { pose, source: StartSource::Click }),
                None => Err(Hindrance::new(Status::NoStart, format!("waiting for TF or an initialpose: {failure}"))),
            },
        }
    }

    fn params(&self) -> &Params {
        self.feed.planner.params()
    }

    fn transform_timeout(&self) -> Duration {
        Duration::from_secs_f64(self.params().transform_timeout)
    }

    fn set_params(&mut self, params: Params) {
        if params == *self.params() {
            return;
        }
        self.sensing.set_params(&params, &mut self.feed);
        self.feed.planner.set_params(params);
        self.feed.revision += 1;
        self.frames.set_timeout(self.transform_timeout());
        self.start_afresh();
    }

    fn start_afresh(&mut self) {
        self.answer = None;
        if let Some(route) = &mut self.route {
            route.current = false;
        }
    }

    /// Puts a new goal or click in force, once it can be placed on the map.
    fn settle(&mut self, host: &mut dyn Host) {
        let (now, uptime, patience) = (host.clock(), host.uptime(), self.transform_timeout());
        let locate = |placed: &Placed| locate(&self.feed, &self.frames, placed, now);
        let (goal, click) = (self.goal.settle(locate, uptime, patience), self.click.settle(locate, uptime, patience));
        match goal {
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
    fn refuse_goal(&mut self, failure: Hindrance, host: &mut dyn Host) {
        if self.goal.pose().is_none() {
            self.route = None;
            host.publish(self.frame(), &[]);
        }
        host.report(&Report { plan: &self.failed(failure), frame: self.frame(), start: None, goal: None });
    }

    fn wait(&mut self, failure: Hindrance, host: &mut dyn Host) {
        if self.answer.is_none_or(|answer| answer.status != failure.status) {
            self.deliver(self.failed(failure), None, host);
        }
    }

    /// Follows the robot along the route, and returns whether what is ahead of it is blocked.
    fn check_route(&mut self, robot: Option<Point>, uptime: Duration) -> bool {
        let Some(route) = &mut self.route else { return false };
        if let Some(robot) = robot {
            route.track(robot);
        }
        if std::mem::replace(&mut route.checked, self.feed.revision) != self.feed.revision {
            let is_clear = self.feed.planner.still_clear(&route.plan, route.passed());
            route.blocked_since = route.blocked_since.or(Some(uptime)).filter(|_| !is_clear);
        }
        route.blocked_since.is_some()
    }

    fn is_answer_owed(&self) -> bool {
        self.answer.is_none_or(|answer| answer.start.is_none() || answer.revision != self.feed.revision)
    }

    /// Whether the robot has strayed from its path or, lacking one, moved to where it may get one.
    fn has_moved_off(&self, robot: Point) -> bool {
        let Some(LastAnswer { status, start: Some(start), .. }) = self.answer else { return false };
        let (moved, limit) = ((robot - start).norm(), self.params().replan_distance);
        match (&self.route, self.planner().map()) {
            (Some(route), _) => route.offset() > limit && moved > 0.0,
            (None, Some(map)) if matches!(status, Status::StartOccupied | Status::StartOutsideMap) => {
                moved >= map.geometry().resolution()
            }
            (None, _) => moved > limit,
        }
    }

    fn replan(&mut self, start: Start, goal: Pose, host: &mut dyn Host) {
        let is_retry = !self.is_answer_owed() && self.route.is_none();
        let Some(plan) = self.search(start.pose, goal, host) else { return self.answer = None };
        if plan.poses.is_empty() && self.sensing.forget_unseen(&mut self.feed, host.clock()) {
            return self.replan(start, goal, host);
        }
        match &mut self.answer {
            Some(answer) if is_retry && answer.status == plan.status => answer.start = Some(start.pose.position),
            _ => self.deliver(plan, Some(start), host),
        }
    }

    /// Searches while watching over the path that is out. Returns `None` if it was interrupted.
    ///
    /// Changes that arrive meanwhile may block that path, so a long search breaks off to look at them. Each time it
    /// does, the next may run twice as long, so no stream of maps can keep it from finishing.
    fn search(&mut self, start: Pose, goal: Pose, host: &mut dyn Host) -> Option<Plan> {
        let (MapFeed { planner, frame, .. }, route) = (&mut self.feed, self.route.as_ref());
        let (mut is_out, mut changes_since, mut broke_off) = (route.is_some(), None, false);
        let blocked_since = route.and_then(|route| route.blocked_since);
        let mut keep_going = || {
            let now = host.uptime();
            if is_out && blocked_since.is_some_and(|since| now - since >= GRACE) {
                host.publish(frame, &[]);
                is_out = false;
            }
            match host.backlog() {
                Backlog::Orders | Backlog::Stop => return false,
                Backlog::Changes if is_out && blocked_since.is_none() => {
                    broke_off = now - *changes_since.get_or_insert(now) >= self.patience;
                }
                Backlog::Changes | Backlog::Empty => {}
            }
            !broke_off
        };
        let previous = route.filter(|route| route.current).map(|route| &route.plan);
        let plan = planner.plan_with(Request { start, goal, previous, keep_going: &mut keep_going });
        if !is_out {
            self.route = None;
        }
        let plan = Some(plan).filter(|plan| plan.status != Status::Cancelled);
        self.patience = if broke_off { self.patience * 2 } else { GRACE };
        plan
    }

    fn check_arrival(&mut self, start: Start, host: &mut dyn Host) {
        let is_near = |route: &ActivePath| route.left() <= self.params().goal_reached_distance;
        if !self.is_answer_owed() && self.route.as_ref().is_some_and(is_near) {
            self.arrive(Some(start), host);
        }
    }

    fn arrive(&mut self, start: Option<Start>, host: &mut dyn Host) {
        let Some(route) = &self.route else { return };
        let mut plan = route.remainder();
        plan.status = Status::Reached;
        host.publish(self.frame(), &plan.poses);
        host.report(&Report { plan: &plan, frame: self.frame(), start, goal: self.goal.pose() });
        (self.goal, self.answer) = (Slot::default(), None);
    }

    fn deliver(&mut self, plan: Plan, start: Option<Start>, host: &mut dyn Host) {
        host.publish(self.frame(), &plan.poses);
        host.report(&Report { plan: &plan, frame: self.frame(), start, goal: self.goal.pose() });
        let revision = self.feed.revision;
        self.answer = Some(LastAnswer { status: plan.status, start: start.map(|start| start.pose.position), revision });
        self.route = (!plan.poses.is_empty()).then(|| ActivePath::new(plan, revision));
    }

    fn withdraw(&mut self, host: &mut dyn Host) {
        if self.route.take().is_some() {
            host.publish(self.frame(), &[]);
            self.answer = None;
        }
    }
}

fn locate(feed: &MapFeed, frames: &Frames, placed: &Placed, now: Stamp) -> Result<Pose, Hindrance> {
    if feed.planner.map().is_none() {
        return Err(Hindrance::new(Status::NoMap, "waiting for a map"));
    }
    let frame = if placed.frame.is_empty() { &feed.frame } else { &placed.frame };
    let to_map = frames.latest(&feed.frame, frame, now).map_err(|error| Hindrance::new(Status::TfError, error))?;
    Ok(flattened(&(to_map * placed.pose)))
}
