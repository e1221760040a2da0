//! A search for the active goal, which watches over the path that is out.
//!
//! Nothing that arrives is looked at until the search ends. So a search beside a sound path, which can only find a
//! better one, gives way to any input within [`GRACE`]. One that must replace the path withdraws it within that time,
//! and then runs on however many changes come.

use std::time::Duration;

use super::{Backlog, GRACE, Host, Navigator, ROBOT_TICK};
use crate::map::Pose;
use crate::{Plan, Planner, Request, Status};

/// How long a search is safe from newer orders. Each search that they cut short doubles it, so that no stream of goals
/// or parameters can keep all searches from finishing.
#[derive(Clone, Copy, Default)]
pub(super) struct Patience(Duration);

impl Patience {
    fn doubled(self) -> Self {
        Self(GRACE.max(self.0 * 2))
    }
}

pub(super) enum Searched {
    Interrupted,
    Done(Plan),
    /// Input has waited so long that the plan must be checked against it before it goes out.
    Overtaken(Plan),
}

impl Navigator {
    pub(super) fn search(&mut self, start: Pose, goal: Pose, host: &mut dyn Host) -> Searched {
        let (locator, began, Patience(patience)) = (self.locator(), host.uptime(), self.patience);
        let (frame, sensing, params) = (&self.feed.frame, &self.sensing, &self.params);
        let unsound_since = self.path.as_ref().and_then(|path| path.unsound_since);
        let is_optional = self.path.is_some() && unsound_since.is_none();
        let (mut is_out, mut input_since, mut looked) = (self.path.is_some(), None, began);
        let mut keep_going = || {
            let (now, backlog) = (host.uptime(), host.backlog());
            if is_out && unsound_since.is_some_and(|since| now - since >= GRACE) {
                host.publish(frame, &[]);
                is_out = false;
            }
            let waited = (backlog != Backlog::Empty).then(|| now - *input_since.get_or_insert(now));
            match backlog {
                Backlog::Stop => false,
                Backlog::Orders => !is_optional && now - began < patience,
                _ if !is_optional => true,
                _ if waited.is_some_and(|waited| waited >= GRACE) => false,
                _ if now - looked < ROBOT_TICK => true,
                // TF and sensors go stale without an event.
                _ => {
                    looked = now;
                    locator.start(host.clock()).is_ok() && sensing.lack(params, host.clock()).is_none()
                }
            }
        };
        let previous = self.path.as_ref().filter(|path| path.is_reusable).map(|path| &path.plan);
        let plan = self.feed.planner.plan_with(Request { start, goal, previous, keep_going: &mut keep_going });
        self.feed.change(Planner::take_news);

        self.path.take_if(|_| !is_out);
        if let Some(path) = &mut self.path {
            path.unchecked_since = input_since;
        }
        if plan.status == Status::Cancelled {
            self.patience = if is_optional { self.patience } else { self.patience.doubled() };
            return Searched::Interrupted;
        }
        self.patience = Patience::default();
        let is_overtaken = !plan.poses.is_empty() && input_since.is_some_and(|since| host.uptime() - since >= GRACE);
        if is_overtaken { Searched::Overtaken(plan) } else { Searched::Done(plan) }
    }
}
