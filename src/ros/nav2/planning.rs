//! From a planning action's goal to a trip on the map, and from its plan to a result with Nav2's error code.

use std::time::Duration;

use nalgebra::Isometry3;
use r2r::geometry_msgs::msg::{self as geometry, PoseStamped};

use super::contract::{ActionResult, Code, PlanningGoal};
use crate::input::quoted;
use crate::map::Pose;
use crate::navigator::{Locator, Navigator, Placed, PoseError, Report, Stamp, Start, checked_isometry};
use crate::robot::Shape;
use crate::ros::messages;
use crate::ros::node::errands::Trip;
use crate::ros::node::explainer::BlockedLeg;
use crate::{Failure, Journey, Params, Plan, Status, Waypoint};

const MAX_WAYPOINTS: usize = Journey::MAX_WAYPOINTS;

/// What became of a goal.
pub struct Planned {
    /// All legs in one.
    pub plan: Plan,
    pub failed_leg: Option<BlockedLeg>,
    code: Option<Code>,
    waypoints_reached: Option<usize>,
    robot: Option<Start>,
    trip: Trip,
}

impl Planned {
    pub fn new(
        plan: Plan,
        journey: &Journey,
        trip: Trip,
        robot: Option<Start>,
        may_be_partial: bool,
        navigator: &Navigator,
    ) -> Self {
        let params = trip.params(navigator.planner().scene());
        let code = code_of(&plan, &params);
        if code.is_none() {
            return Self { plan, code, failed_leg: None, waypoints_reached: None, robot, trip };
        }
        let done = navigator.planner().partial_plan(journey);
        let start = done.as_ref().and_then(|legs| legs.poses.last().copied()).unwrap_or(trip.start);
        let failed_leg =
            trip.pose(journey.legs_done()).map(|goal| BlockedLeg { start, goal, profile: trip.profile.clone() });
        let is_lacking = matches!(plan.status, Status::NoKeepout | Status::StaleSensor);
        let may_stop_short = may_be_partial && params.allow_partial_planning && !is_lacking;
        match done.filter(|legs| may_stop_short && navigator.planner().still_clear(legs, 0)) {
            Some(mut legs) => {
                legs.detail = format!("{}: {}", plan.status, plan.detail);
                Self { plan: legs, code: None, failed_leg, waypoints_reached: Some(journey.legs_done()), robot, trip }
            }
            None => Self { plan, code, failed_leg, waypoints_reached: None, robot, trip },
        }
    }

    pub fn result(&self, frame: &str, stamp: Stamp, planning_time: Duration) -> ActionResult {
        let Self { plan: Plan { status, detail, poses, .. }, code, waypoints_reached, .. } = self;
        let message = if code.is_some() { format!("{status}: {detail}") } else { detail.clone() };
        ActionResult {
            frame: frame.to_owned(),
            stamp,
            poses: poses.clone(),
            waypoints_reached: *waypoints_reached,
            planning_time,
            code: *code,
            message: message.replace(char::is_control, " "),
        }
    }

    pub fn report<'a>(&'a self, frame: &'a str) -> Report<'a> {
        Report {
            plan: &self.plan,
            frame,
            start: self.robot,
            goal: self.trip.pose(self.trip.waypoints.len().saturating_sub(1)),
        }
    }

    pub fn shape(&self, navigator: &Navigator) -> Shape {
        self.trip.params(navigator.planner().scene()).robot().shape
    }
}

/// The trip, with the robot's pose if it starts there.
pub fn trip_for(goal: &PlanningGoal, navigator: &Navigator, now: Stamp) -> Result<(Trip, Option<Start>), Box<Planned>> {
    let params = navigator.planner().params();
    let refused = |code: Option<Code>, failure| {
        let plan = navigator.failed(failure);
        let code = code.or(code_of(&plan, params));
        Box::new(Planned { plan, code, failed_leg: None, waypoints_reached: None, robot: None, trip: Trip::default() })
    };
    check(goal, params).map_err(|(code, detail)| refused(Some(code), Failure::new(Status::InvalidGoal, detail)))?;
    place(goal, navigator, now).map_err(|failure| refused(None, failure))
}

fn check(goal: &PlanningGoal, params: &Params) -> Result<(), (Code, String)> {
    if !goal.planner_id.is_empty() && !params.all_planner_ids().any(|id| id == goal.planner_id) {
        let known = params.all_planner_ids().collect::<Vec<_>>().join(" ");
        return Err((Code::InvalidPlanner, format!("planner_id {} is not one of: {known}", quoted(&goal.planner_id))));
    }
    match goal.waypoints.len() {
        0 => Err((Code::NoViapointsGiven, "there are no goals to go through".into())),
        1..=MAX_WAYPOINTS => Ok(()),
        count => Err((Code::Unknown, format!("{count} goals are past the limit of {MAX_WAYPOINTS}"))),
    }
}

fn place(goal: &PlanningGoal, navigator: &Navigator, now: Stamp) -> Result<(Trip, Option<Start>), Failure> {
    navigator.lack(now).map_or(Ok(()), Err)?;
    let (locator, mut robot, count) = (navigator.locator(), None, goal.waypoints.len());
    let start = match &goal.start {
        Some(start) => locate(&locator, start, "start", Status::StartOutsideMap, now)?,
        None => robot.insert(locator.start(now)?).pose,
    };
    let waypoints = goal.waypoints.iter().enumerate().map(|(index, pose)| {
        // Those who name only places to pass leave the orientation as it comes.
        let has_heading = index + 1 == count || pose.pose.orientation.z != 0.0;
        let waypoint = |at: Pose| Waypoint { position: at.position, yaw: has_heading.then_some(at.yaw) };
        locate(&locator, pose, "goal", Status::GoalOutsideMap, now).map(waypoint).map_err(|failure| match count {
            1 => failure,
            _ => Failure::new(failure.status, format!("leg {} of {count}: {failure}", index + 1)),
        })
    });
    let profile = Some(goal.planner_id.clone()).filter(|id| !id.is_empty());
    Ok((
        Trip { start, waypoints: waypoints.collect::<Result<_, _>>()?, profile, goal_tolerance: None, is_steady: true },
        robot,
    ))
}

/// Nav2's default trees recover only from `Unknown`, `Timeout` and `NoValidPath`.
fn code_of(plan: &Plan, params: &Params) -> Option<Code> {
    Some(match plan.status {
        Status::Ok => return None,
        // Clearing the costmap, the first recovery, is just what may help.
        _ if plan.blocked_by_marks => Code::NoValidPath,
        // Nav2's planners call a goal occupied only if they have no tolerance.
        Status::GoalOccupied if params.goal_tolerance == 0.0 => Code::GoalOccupied,
        Status::GoalOccupied | Status::NoPath => Code::NoValidPath,
        Status::StartOccupied => Code::StartOccupied,
        Status::NoStart | Status::TfError => Code::TfError,
        Status::StartOutsideMap => Code::StartOutsideMap,
        Status::GoalOutsideMap => Code::GoalOutsideMap,
        // Nav2 says so too when its costmap does not become current.
        Status::Timeout | Status::NoMap | Status::NoKeepout | Status::StaleSensor => Code::Timeout,
        Status::InvalidGoal | Status::InvalidParams | Status::Reached | Status::Cancelled => Code::Unknown,
    })
}

/// Puts a pose on the map. `outside` is the status for a position that no map can hold.
pub fn locate(
    locator: &Locator,
    PoseStamped { header, pose }: &PoseStamped,
    what: &str,
    outside: Status,
    now: Stamp,
) -> Result<Pose, Failure> {
    let pose = isometry(pose).map_err(|error| {
        let status = if matches!(error, PoseError::Position(_)) { outside } else { Status::InvalidGoal };
        Failure::new(status, format!("refused the {what}: {error}"))
    })?;
    locator.locate(&Placed { frame: messages::frame_name(&header.frame_id), pose }, now)
}

/// Nav2 takes quaternions of any length, and its users send them.
pub fn isometry(geometry::Pose { position: p, orientation: q }: &geometry::Pose) -> Result<Isometry3<f64>, PoseError> {
    let norm = Some(q.x.hypot(q.y).hypot(q.z.hypot(q.w))).filter(|norm| norm.is_normal()).unwrap_or(1.0);
    checked_isometry([p.x, p.y, p.z], [q.x, q.y, q.z, q.w].map(|part| part / norm))
}
