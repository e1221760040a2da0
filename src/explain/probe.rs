//! Asking the same question of a planner under other parameters.

use crate::map::Pose;
use crate::{Params, Planner, Request, Status};

pub(super) struct Interrupted;

pub(super) struct Experiment<'a> {
    pub planner: Planner,
    pub start: Pose,
    pub goal: Pose,
    pub keep_going: &'a mut dyn FnMut() -> bool,
}

impl Experiment<'_> {
    /// The path with these parameters, if there is one.
    pub fn path(&mut self, params: &Params) -> Result<Option<Vec<Pose>>, Interrupted> {
        if !(self.keep_going)() {
            return Err(Interrupted);
        }
        self.planner.set_params(params.clone());
        let request = Request { start: self.start, goal: self.goal, previous: None, keep_going: self.keep_going };
        match self.planner.plan_with(request) {
            plan if plan.status == Status::Cancelled => Err(Interrupted),
            plan => Ok((plan.status == Status::Ok).then_some(plan.poses)),
        }
    }
}
