//! The rules for the active goal: when to replan, what to send, and when the robot has arrived.

use super::active_path::ActivePath;
use super::events::overtaken;
use super::placed::Slot;
use super::search::Searched;
use super::{Host, Navigator, Report, Start};
use crate::map::{Point, Pose};
use crate::{Failure, Fallback, Plan, Status};

/// What the active goal was last told.
#[derive(Clone, Copy)]
pub(super) struct LastAnswer {
    status: Status,
    /// `None` if there could be no search.
    start: Option<Point>,
    revision: u64,
}

/// A search's plan with what it was made for.
pub(super) struct Found {
    plan: Plan,
    start: Start,
    goal: Pose,
    orders: u64,
}

impl Navigator {
    pub(super) fn pursue(&mut self, goal: Result<Pose, Failure>, host: &mut dyn Host) {
        let (goal, start) = match goal.and_then(|goal| Ok((goal, self.sure_start(host)?))) {
            Ok(ends) => ends,
            Err(failure) => return self.wait(failure, host),
        };
        if let Some(found) = self.overtaken.take() {
            self.deliver_if_still_clear(found, host);
        }
        self.check_path(start.pose, goal, host);
        if self.is_answer_owed() || self.has_moved_off(start.pose.position) {
            self.replan(start, goal, host);
        }
        if !self.is_answer_owed() && self.path.as_ref().is_some_and(|path| path.is_at_end(start.pose, &self.params)) {
            self.arrive(Some(start), host);
        }
    }

    /// Nothing will replace the last stretch to a goal that was reached, so it goes at the first doubt.
    pub(super) fn watch_last_stretch(&mut self, host: &mut dyn Host) {
        let Some(goal) = self.path.as_ref().map(|path| path.goal) else { return };
        let start = self.sure_start(host).inspect(|start| self.check_path(start.pose, goal, host));
        if start.is_err() || self.path.as_ref().is_some_and(|path| path.unsound_since.is_some()) {
            self.withdraw(host);
        }
    }

    /// Ends the goal on the follower's word that it has come to the end of a path, if the route ends there too.
    /// A follower may be content with more than `goal_reached_distance`, so `replan_distance` is allowed on top.
    pub fn confirm_arrival(&mut self, is_end: impl FnOnce(Pose) -> bool, host: &mut dyn Host) {
        let limit = self.params.goal_reached_distance + self.params.replan_distance;
        let path = self.path.as_ref().filter(|path| path.is_reusable && path.left() <= limit && !self.goal.is_empty());
        if path.and_then(|path| path.plan.poses.last().copied()).is_some_and(is_end) {
            self.arrive(self.start(host.clock()).ok(), host);
        }
    }

    /// The robot's pose, provided that nothing is lacking that a path's safety rests on.
    fn sure_start(&self, host: &dyn Host) -> Result<Start, Failure> {
        let start = self.start(host.clock())?;
        self.lack(host.clock()).map_or(Ok(start), Err)
    }

    fn wait(&mut self, failure: Failure, host: &mut dyn Host) {
        if self.answer.is_none_or(|answer| answer.status != failure.status) {
            self.deliver(self.failed(failure), None, self.goal.pose(), host);
        }
        self.overtaken = None;
    }

    fn check_path(&mut self, robot: Pose, goal: Pose, host: &dyn Host) {
        if let Some(path) = &mut self.path {
            path.check(robot, goal, &self.feed, &self.params, host.uptime());
        }
    }

    fn is_answer_owed(&self) -> bool {
        self.answer.is_none_or(|answer| answer.start.is_none() || answer.revision != self.feed.revision)
    }

    /// Whether the robot has strayed from its path or, lacking one, moved to where it may get one.
    fn has_moved_off(&self, robot: Point) -> bool {
        let Some(LastAnswer { status, start: Some(start), .. }) = self.answer else { return false };
        let moved = (robot - start).norm();
        match (&self.path, self.planner().map()) {
            (Some(path), _) => path.has_strayed && moved > 0.0,
            (None, Some(map)) if matches!(status, Status::StartOccupied | Status::StartOutsideMap) => {
                moved >= map.geometry().resolution()
            }
            (None, _) => moved > self.params.replan_distance,
        }
    }

    fn replan(&mut self, start: Start, goal: Pose, host: &mut dyn Host) {
        let is_retry = !self.is_answer_owed() && self.path.is_none();
        let searched = self.search(start.pose, goal, host);
        let sound_path = self.path.as_mut().filter(|path| path.unsound_since.is_none());
        match (searched, sound_path) {
            (Searched::Interrupted, None) => self.answer = None,
            // Once is chance, and the next search may well finish.
            (Searched::Interrupted, Some(path)) => match std::mem::replace(&mut path.has_outlasted_a_search, true) {
                true => self.keep_path("changes come faster than a better route can be sought", start, goal, host),
                false => self.answer = None,
            },
            (Searched::Overtaken(plan), _) => {
                (self.answer, self.overtaken) = (None, Some(Found { plan, start, goal, orders: self.orders }));
            }
            (Searched::Done(plan), Some(_)) if plan.status == Status::Timeout => {
                self.keep_path(&plan.detail, start, goal, host);
            }
            (Searched::Done(plan), _) => match &mut self.answer {
                Some(answer) if is_retry && answer.status == plan.status => answer.start = Some(start.pose.position),
                _ => self.deliver(plan, Some(start), Some(goal), host),
            },
        }
    }

    fn deliver_if_still_clear(&mut self, Found { plan, start, goal, orders }: Found, host: &mut dyn Host) {
        if self.planner().still_clear(&plan, 0) && (orders == self.orders || self.robot_changed_at <= orders) {
            self.deliver(plan, Some(start), Some(goal), host);
            if orders != self.orders {
                self.start_afresh();
            }
        } else if self.path.is_none() {
            self.deliver(self.failed(overtaken()), Some(start), Some(goal), host);
            self.answer = None;
        }
    }

    /// Answers with the path that is out, which the follower has already.
    fn keep_path(&mut self, cause: &str, start: Start, goal: Pose, host: &mut dyn Host) {
        let Some(path) = &self.path else { return };
        let mut plan = path.remainder();
        (plan.kept_route, plan.detail) = (true, format!("the old route stays, as it is safe: {cause}"));
        host.report(&Report { plan: &plan, frame: self.frame(), start: Some(start), goal: Some(goal) });
        let (start, revision) = (Some(start.pose.position), self.feed.revision);
        self.answer = Some(LastAnswer { status: Status::Ok, start, revision });
    }

    fn arrive(&mut self, start: Option<Start>, host: &mut dyn Host) {
        let Some(path) = &self.path else { return };
        let mut plan = path.remainder();
        plan.status = Status::Reached;
        plan.fallback.retain(|fallback| *fallback == Fallback::NearestGoal);
        host.publish(self.frame(), &plan.poses);
        host.report(&Report { plan: &plan, frame: self.frame(), start, goal: self.goal.pose() });
        (self.goal, self.answer, self.overtaken) = (Slot::default(), None, None);
    }

    pub(super) fn deliver(&mut self, plan: Plan, start: Option<Start>, goal: Option<Pose>, host: &mut dyn Host) {
        host.publish(self.frame(), &plan.poses);
        host.report(&Report { plan: &plan, frame: self.frame(), start, goal });
        let revision = self.feed.revision;
        self.answer = Some(LastAnswer { status: plan.status, start: start.map(|start| start.pose.position), revision });
        self.path = goal.filter(|_| !plan.poses.is_empty()).map(|goal| ActivePath::new(plan, goal, revision));
    }

    pub(super) fn withdraw(&mut self, host: &mut dyn Host) {
        self.overtaken = None;
        if self.path.take().is_some() {
            host.publish(self.frame(), &[]);
            self.answer = None;
        }
    }
}
