//! Answers one goal of a planning action on the worker: checks it, plans leg by leg, and names Nav2's error code.
//!
//! Nav2's behaviour tree asks for the same goal again and again. [`Routes`] remembers the last answers, so that the
//! planner can keep to their routes.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use r2r::geometry_msgs::msg::{PoseStamped, Quaternion};

use crate::input::quoted;
use crate::map::Pose;
use crate::navigator::{Hindrance, Navigator, PoseError, Report, Stamp, Start};
use crate::ros::messages;
use crate::{Params, Plan, Request, Status};

pub const MAX_POSES: usize = 1_000_000;
const MAX_GOALS: usize = 10_000;
/// Enough for other clients' requests between two of the tree's.
const ROUTES_KEPT: usize = 4;
/// Outlasts the tree's recoveries. A later request is a new journey.
const ROUTE_MEMORY: Duration = Duration::from_secs(30);
/// Metres. A goal given in a moving frame lands somewhere slightly else each time.
const SAME_GOAL: f64 = 0.1;

/// Nav2's error codes, counted from an action's `UNKNOWN`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Unknown,
    InvalidPlanner,
    TfError,
    StartOutsideMap,
    GoalOutsideMap,
    StartOccupied,
    GoalOccupied,
    Timeout,
    NoValidPath,
    NoViapointsGiven,
}

impl Code {
    fn of(status: Status) -> Self {
        match status {
            Status::NoStart | Status::TfError => Self::TfError,
            Status::StartOutsideMap => Self::StartOutsideMap,
            Status::GoalOutsideMap => Self::GoalOutsideMap,
            Status::StartOccupied => Self::StartOccupied,
            Status::GoalOccupied => Self::GoalOccupied,
            // Nav2 says so too when its costmap never becomes ready.
            Status::Timeout | Status::NoMap | Status::NoKeepout | Status::StaleSensor => Self::Timeout,
            Status::NoPath => Self::NoValidPath,
            Status::InvalidParams => Self::InvalidPlanner,
            Status::InvalidGoal | Status::Ok | Status::Reached | Status::Cancelled => Self::Unknown,
        }
    }
}

#[derive(Default)]
pub struct PlanningGoal {
    /// `None` stands for the robot's pose.
    pub start: Option<PoseStamped>,
    pub goals: Vec<PoseStamped>,
    pub planner_id: String,
}

/// An action's result, in a tenth of the memory of its message.
#[derive(Default)]
pub struct ActionResult {
    pub frame: String,
    pub stamp: Stamp,
    pub poses: Vec<Pose>,
    pub planning_time: Duration,
    pub code: Option<Code>,
    pub message: String,
}

impl ActionResult {
    pub fn failed(code: Code, message: &str) -> Self {
        Self { code: Some(code), message: message.replace(char::is_control, " "), ..Self::default() }
    }
}

/// What became of a query.
pub struct Planned {
    /// All legs in one.
    pub plan: Plan,
    code: Option<Code>,
    robot: Option<Start>,
    goal: Option<Pose>,
}

impl Planned {
    pub fn answer(&self, frame: &str, stamp: Stamp, planning_time: Duration) -> ActionResult {
        let Plan { status, detail, poses, .. } = &self.plan;
        let failure = self.code.map(|code| ActionResult::failed(code, &format!("{status}: {detail}")));
        ActionResult {
            frame: frame.to_owned(),
            stamp,
            poses: poses.clone(),
            planning_time,
            ..failure.unwrap_or_default()
        }
    }

    pub fn outcome<'a>(&'a self, frame: &'a str) -> Report<'a> {
        Report { plan: &self.plan, frame, start: self.robot, goal: self.goal }
    }
}

struct Refusal(Code, Hindrance);

impl Refusal {
    fn invalid(code: Code, detail: impl ToString) -> Self {
        Self(code, Hindrance::new(Status::InvalidGoal, detail))
    }
}

impl From<Hindrance> for Refusal {
    fn from(failure: Hindrance) -> Self {
        Self(Code::of(failure.status), failure)
    }
}

struct Leg {
    goal: Pose,
    plan: Plan,
}

#[derive(Default)]
pub struct Routes {
    /// The parameters and the frame that `recent` was planned with.
    setting: (Params, String),
    /// Newest first.
    recent: VecDeque<(Instant, Vec<Leg>)>,
}

impl Routes {
    /// Returns `None` if `keep_going` broke it off. `began` is the time of the first attempt.
    pub fn plan(
        &mut self,
        query: &PlanningGoal,
        navigator: &mut Navigator,
        now: Stamp,
        began: Instant,
        keep_going: &mut dyn FnMut() -> bool,
    ) -> Option<Planned> {
        let (mut robot, mut goal) = (None, None);
        let plan = query.check(navigator.planner().params()).and_then(|()| {
            let start = match &query.start {
                Some(start) => locate(navigator, start, "start", Status::StartOutsideMap, now)?,
                None => robot.insert(navigator.start(now)?).pose,
            };
            let goals = query.goals.iter().enumerate().map(|(index, pose)| {
                let located = locate(navigator, pose, "goal", Status::GoalOutsideMap, now);
                located.map_err(|failure| on_leg(failure, index, query.goals.len()))
            });
            let goals = goals.collect::<Result<Vec<_>, _>>()?;
            goal = goals.last().copied();
            Ok(self.plan_legs(start, &goals, navigator, keep_going)?)
        });
        let Refusal(mut code, mut failure) = match plan {
            Ok(plan) => return Some(Planned { plan, code: None, robot, goal }),
            Err(refusal) => refusal,
        };
        if failure.status == Status::Cancelled {
            // Each attempt has a time limit of its own, so interruptions alone would never end it.
            let limit = navigator.planner().params().max_planning_time;
            if began.elapsed().as_secs_f64() < limit * query.goals.len() as f64 {
                return None;
            }
            let detail = format!("no answer within max_planning_time ({limit} s)");
            (code, failure) = (Code::Timeout, Hindrance::new(Status::Timeout, detail));
        }
        Some(Planned { plan: navigator.failed(failure), code: Some(code), robot, goal })
    }

    fn plan_legs(
        &mut self,
        mut start: Pose,
        goals: &[Pose],
        navigator: &mut Navigator,
        keep_going: &mut dyn FnMut() -> bool,
    ) -> Result<Plan, Hindrance> {
        self.forget_outdated(navigator);
        let is_same = |leg: &Leg, goal: &Pose| (leg.goal.position - goal.position).norm() <= SAME_GOAL;
        let ends_alike = |legs: &[Leg]| legs.last().zip(goals.last()).is_some_and(|(leg, goal)| is_same(leg, goal));
        let known = self.recent.iter().position(|(_, legs)| ends_alike(legs));
        let old_legs = known.map_or(&[][..], |index| &self.recent[index].1);

        let (mut whole, mut legs) = (navigator.failed(Hindrance::new(Status::Ok, "")), Vec::new());
        for (index, &goal) in goals.iter().enumerate() {
            // The tree drops the goals that the robot has passed, so legs pair up from the end.
            let old = old_legs.iter().nth_back(goals.len() - 1 - index).filter(|leg| is_same(leg, &goal));
            let plan = match index == 0 || keep_going() {
                true => {
                    navigator.plan_aside(Request { start, goal, previous: old.map(|leg| &leg.plan), keep_going }, None)
                }
                false => navigator.failed(Hindrance::new(Status::Cancelled, "")),
            };
            let Some(&end) = plan.poses.last() else {
                return Err(on_leg(Hindrance::new(plan.status, plan.detail), index, goals.len()));
            };
            append(&mut whole, &plan);
            if whole.poses.len() > MAX_POSES {
                return Err(Hindrance::new(
                    Status::InvalidGoal,
                    format!("the path is past the limit of {MAX_POSES} poses"),
                ));
            }
            legs.push(Leg { goal, plan });
            start = end;
        }
        known.and_then(|index| self.recent.remove(index));
        self.recent.push_front((Instant::now(), legs));
        self.recent.truncate(ROUTES_KEPT);
        Ok(whole)
    }

    fn forget_outdated(&mut self, navigator: &Navigator) {
        let (params, frame) = (navigator.planner().params(), navigator.frame());
        if (params, frame) != (&self.setting.0, &self.setting.1) {
            *self = Self { setting: (params.clone(), frame.to_owned()), recent: VecDeque::new() };
        }
        self.recent.retain(|(planned, _)| planned.elapsed() < ROUTE_MEMORY);
    }
}

impl PlanningGoal {
    fn check(&self, params: &Params) -> Result<(), Refusal> {
        let mut known = params.planner_ids.split([' ', ',']);
        if !self.planner_id.is_empty() && !known.any(|id| id == self.planner_id) {
            let detail = format!("planner_id {} is not one of: {}", quoted(&self.planner_id), params.planner_ids);
            return Err(Refusal::invalid(Code::InvalidPlanner, detail));
        }
        match self.goals.len() {
            0 => Err(Refusal::invalid(Code::NoViapointsGiven, "there are no goals to go through")),
            1..=MAX_GOALS => Ok(()),
            count => Err(Refusal::invalid(Code::Unknown, format!("{count} goals are past the limit of {MAX_GOALS}"))),
        }
    }
}

/// Puts a pose on the map. `outside` is the status for a position that no map can hold.
pub fn locate(
    navigator: &Navigator,
    PoseStamped { header, pose }: &PoseStamped,
    what: &str,
    outside: Status,
    now: Stamp,
) -> Result<Pose, Hindrance> {
    // Nav2 takes quaternions of any length, and its users send them.
    let Quaternion { x, y, z, w } = pose.orientation;
    let (norm, mut pose) = (x.hypot(y).hypot(z.hypot(w)), pose.clone());
    if norm.is_normal() {
        pose.orientation = Quaternion { x: x / norm, y: y / norm, z: z / norm, w: w / norm };
    }
    let placed = messages::placed(header, &pose).map_err(|error| {
        let status = if matches!(error, PoseError::Position(_)) { outside } else { Status::InvalidGoal };
        Hindrance::new(status, format!("refused the {what}: {error}"))
    })?;
    navigator.locate(&placed, now)
}

fn on_leg(failure: Hindrance, index: usize, count: usize) -> Hindrance {
    match count {
        1 => failure,
        _ => Hindrance::new(failure.status, format!("leg {} of {count}: {failure}", index + 1)),
    }
}

/// The pose that two legs share appears once, with the yaw of its goal.
fn append(whole: &mut Plan, leg: &Plan) {
    whole.kept_route = leg.kept_route && (whole.kept_route || whole.poses.is_empty());
    if leg.poses.len() == 1 {
        whole.poses.pop();
    }
    let is_shared = !whole.poses.is_empty() && leg.poses.len() > 1;
    whole.poses.extend(&leg.poses[usize::from(is_shared)..]);
    for fallback in &leg.fallback {
        if !whole.fallback.contains(fallback) {
            whole.fallback.push(*fallback);
        }
    }
    whole.goal_offset = whole.goal_offset.max(leg.goal_offset);
    whole.grid_cost += leg.grid_cost;
    whole.length += leg.length;
    whole.unknown_length += leg.unknown_length;
    whole.expanded += leg.expanded;
    whole.planning_ms += leg.planning_ms;
}
