//! Planning from one pose to another.

use std::time::Instant;

use super::{Plan, Planner, Scene};
use crate::map::{Cell, Pose, Region};
use crate::motion::{Budget, MotionSettings, Task, Trace};
use crate::path::specks_under;
use crate::robot::GoalHeading;
use crate::status::{Failure, Status};
use crate::world::Sighting;

/// The seconds given to finding out whether marks alone are in the way. If that is too few, they are taken to be.
const PROBE_TIME: f64 = 0.05;

#[derive(Clone, Copy)]
pub(super) struct LegRequest<'a> {
    pub start: Pose,
    pub goal: Pose,
    pub profile: Option<&'a str>,
    /// In place of the profile's.
    pub goal_tolerance: Option<f64>,
    /// In place of the profile's.
    pub goal_heading: Option<GoalHeading>,
    pub previous: Option<&'a Plan>,
    pub reuses_search: bool,
}

impl<'a> LegRequest<'a> {
    pub fn new(start: Pose, goal: Pose) -> Self {
        Self {
            start,
            goal,
            profile: None,
            goal_tolerance: None,
            goal_heading: None,
            previous: None,
            reuses_search: false,
        }
    }

    pub fn after(self, previous: Option<&'a Plan>) -> Self {
        Self { previous, reuses_search: previous.is_some(), ..self }
    }
}

impl Planner {
    /// Plans a leg that is part of no journey.
    pub(super) fn plan_alone(
        &mut self,
        request: &LegRequest,
        keep_going: &mut dyn FnMut(&Scene) -> bool,
        trace: Option<Trace>,
    ) -> Plan {
        self.roll_window(&[request.start.position, request.goal.position]);
        self.plan_leg(request, keep_going, trace)
    }

    pub(super) fn plan_leg(
        &mut self,
        request: &LegRequest,
        keep_going: &mut dyn FnMut(&Scene) -> bool,
        trace: Option<Trace>,
    ) -> Plan {
        let began = Instant::now();
        let plan = match self.ready_profile(request.profile) {
            Ok(profile) => self.across_window(request, |planner, request| {
                planner.without_specks(profile, request.start, |planner| {
                    let seconds = planner.scene.profiles[profile].params.max_planning_time;
                    let mut plan = planner.search(profile, request, seconds, keep_going, trace);
                    planner.blame_marks(profile, request, &mut plan);
                    let search =
                        |planner: &mut Self| planner.search(profile, &request.after(None), seconds, keep_going, None);
                    planner.pass_through_ghosts(request, plan, search)
                })
            }),
            Err(failure) => self.failed(failure),
        };
        Plan { profile: request.profile.map(str::to_owned), planning_ms: began.elapsed().as_secs_f64() * 1e3, ..plan }
    }

    pub(super) fn failed(&self, Failure { status, detail }: Failure) -> Plan {
        Plan::failed(status, detail, self.params().algorithm)
    }

    /// A profile's place among the scene's, if all that safety rests on is there.
    pub(super) fn ready_profile(&self, name: Option<&str>) -> Result<usize, Failure> {
        let profile = self.scene.find_profile(name)?;
        self.keepout.check(self.params())?;
        self.map().map(|_| profile).ok_or_else(|| Failure::new(Status::NoMap, "there is no map yet"))
    }

    /// Does `work` on the map without the specks under the robot.
    fn without_specks<T>(&mut self, profile: usize, robot: Pose, work: impl FnOnce(&mut Self) -> T) -> T {
        let shape = &self.scene.profiles[profile].motion.robot.shape;
        let specks = self.scene.terrain_of(profile).map(|it| specks_under(it, shape, robot)).unwrap_or_default();
        let Some(world) = self.scene.world.as_mut().filter(|_| !specks.is_empty()) else { return work(self) };
        let regions = || specks.iter().copied().map(Region::from).collect();
        let lifted = world.lift(&specks);
        self.change_world(|_| regions());
        let result = work(self);
        self.change_world(|world| {
            world.put_back(lifted);
            regions()
        });
        result
    }

    /// Notes in a failure whether there would be a path without the sensors' marks.
    fn blame_marks(&mut self, profile: usize, request: &LegRequest, plan: &mut Plan) {
        let is_blocked = matches!(plan.status, Status::NoPath | Status::StartOccupied | Status::GoalOccupied);
        let world = self.scene.world.as_ref().filter(|_| is_blocked);
        let Some(marks) = world.map(|world| world.live.marks()).filter(|marks| !marks.is_empty()) else { return };
        let all = |sighting: Sighting| marks.iter().map(move |&cell: &Cell| (cell, sighting));
        self.change_world(|world| world.live.set(all(Sighting::Free)));
        // Nobody else may read the scene while its marks are missing.
        let unmarked = self.search(profile, &request.after(None), PROBE_TIME, &mut |_| true, None);
        self.change_world(|world| world.live.set(all(Sighting::Mark)));
        if matches!(unmarked.status, Status::Ok | Status::Timeout) {
            plan.blocked_by_marks = true;
            plan.detail += "; the cause is obstacles that the sensors marked";
        }
    }

    fn search(
        &mut self,
        profile: usize,
        request: &LegRequest,
        seconds: f64,
        keep_going: &mut dyn FnMut(&Scene) -> bool,
        trace: Option<Trace>,
    ) -> Plan {
        let (scene, motion) = (&self.scene, &mut self.motions[profile]);
        let (terrain, costmap) =
            scene.terrain_of(profile).zip(scene.searched_costmap(profile)).expect("a ready profile");
        let special = request.special_settings(&scene.profiles[profile].motion);
        let settings = special.as_ref().unwrap_or(&scene.profiles[profile].motion);
        if !request.reuses_search {
            motion.forget();
        }
        let previous =
            request.previous.and_then(|plan| plan.course.as_deref()).filter(|_| settings.switch_margin > 0.0);
        let task = Task {
            terrain,
            aids: scene.aids_of(profile),
            settings,
            start: request.start,
            goal: request.goal,
            previous,
        };
        let mut keep_going = || keep_going(scene);
        let mut budget = Budget::new(seconds, &mut keep_going);
        let plan = match motion.plan(&task, &mut self.components[costmap], &mut budget, trace) {
            Ok(solution) => Plan::found(&task, solution),
            Err(Failure { status, detail }) => Plan::failed(status, detail, settings.search.algorithm),
        };
        Plan { expanded: budget.expanded, ..plan }
    }
}

impl LegRequest<'_> {
    /// The profile's settings with this request's own, if it has any.
    fn special_settings(&self, usual: &MotionSettings) -> Option<MotionSettings> {
        (self.goal_tolerance.is_some() || self.goal_heading.is_some()).then(|| {
            let mut special = usual.clone();
            special.goal_tolerance = self.goal_tolerance.unwrap_or(usual.goal_tolerance);
            special.robot.steering.goal_heading = self.goal_heading.unwrap_or(usual.robot.steering.goal_heading);
            special
        })
    }
}
