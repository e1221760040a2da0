//! Paths through waypoints, planned leg by leg.

use super::leg::LegRequest;
use super::route_memory::Leg;
use super::{Plan, Planner, Scene};
use crate::map::{Point, Pose};
use crate::motion::round_waypoint;
use crate::path::length_of;
use crate::robot::GoalHeading;
use crate::status::{Failure, Status};

/// A place to pass through, or to end at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waypoint {
    /// In the map's frame.
    pub position: Point,
    /// The heading that a shaped or steered robot has there. Without one, it takes the heading that suits the path.
    pub yaw: Option<f64>,
}

impl From<Pose> for Waypoint {
    fn from(Pose { position, yaw }: Pose) -> Self {
        Self { position, yaw: Some(yaw) }
    }
}

impl From<Point> for Waypoint {
    fn from(position: Point) -> Self {
        Self { position, yaw: None }
    }
}

/// The route that a journey keeps to, unless it is unsafe or clearly beaten.
#[derive(Clone, Debug, Default)]
pub enum RouteChoice {
    /// None: the best path is planned from scratch.
    #[default]
    Fresh,
    /// That of this plan, for a journey of one leg.
    After(Plan),
    /// That of the planner's last journey to the same goal, within 30 s.
    Remembered,
}

/// A request for [`Planner::advance`], with as much of its answer as is done.
#[derive(Clone, Debug)]
pub struct Journey {
    /// `None` is the profile that the parameters name.
    pub profile: Option<String>,
    /// Metres, in place of the profile's `goal_tolerance`.
    pub goal_tolerance: Option<f64>,
    /// The route to keep to.
    pub route: RouteChoice,
    start: Pose,
    waypoints: Vec<Waypoint>,
    legs: Vec<Leg>,
}

impl Journey {
    /// The most waypoints that a journey may have.
    pub const MAX_WAYPOINTS: usize = 10_000;
    /// The most poses that a path through several waypoints may have.
    pub const MAX_POSES: usize = 1_000_000;

    /// From `start` through each waypoint in turn. The last is the goal.
    pub fn new(start: Pose, waypoints: impl IntoIterator<Item = impl Into<Waypoint>>) -> Self {
        let waypoints = waypoints.into_iter().map(Into::into).collect();
        Self { profile: None, goal_tolerance: None, route: RouteChoice::Fresh, start, waypoints, legs: Vec::new() }
    }

    /// How many waypoints have a path to them, after a failure or an interruption.
    pub fn legs_done(&self) -> usize {
        self.legs.len()
    }

    fn check(&self) -> Result<(), Failure> {
        let refusal = match (self.waypoints.len(), self.goal_tolerance) {
            (0, _) => "there are no goals to go through".into(),
            (count, _) if count > Self::MAX_WAYPOINTS => {
                format!("{count} goals are past the limit of {}", Self::MAX_WAYPOINTS)
            }
            (_, Some(tolerance)) => match crate::Params::default().set("goal_tolerance", tolerance.into()) {
                Ok(()) => return Ok(()),
                Err(error) => error.to_string(),
            },
            _ => return Ok(()),
        };
        Err(Failure::new(Status::InvalidGoal, refusal))
    }

    /// The heading at a waypoint that is halfway between those of the straight lines to it and from it.
    fn bisector(&self, from: Point, index: usize) -> f64 {
        let here = self.waypoints[index].position;
        let next = self.waypoints.get(index + 1).map_or(here, |next| next.position);
        let [arriving, leaving] = [here - from, next - here].map(|line| line.try_normalize(1e-9).unwrap_or_default());
        let heading = (arriving + leaving).try_normalize(1e-3).unwrap_or(arriving);
        Some(heading.y.atan2(heading.x)).filter(|yaw| yaw.is_finite()).unwrap_or_default()
    }
}

impl Planner {
    /// Plans what is left of a journey. `keep_going` is asked every fraction of a millisecond, and may read the scene.
    ///
    /// If it says no, the status is [`Status::Cancelled`]. The journey then keeps its finished legs, and the next call
    /// goes on from the last that is still safe.
    pub fn advance(&mut self, journey: &mut Journey, keep_going: &mut dyn FnMut(&Scene) -> bool) -> Plan {
        if let Err(failure) = journey.check().and_then(|()| self.ready_profile(journey.profile.as_deref())) {
            return self.failed(failure);
        }
        let places = journey.waypoints.iter().map(|waypoint| waypoint.position);
        self.roll_window(&std::iter::once(journey.start.position).chain(places).collect::<Vec<_>>());
        let safe_legs = journey.legs.iter().take_while(|leg| self.still_clear(&leg.plan, 0)).count();
        journey.legs.truncate(safe_legs);
        let mut pose_count: usize = journey.legs.iter().map(|leg| leg.plan.poses.len()).sum();
        let count = journey.waypoints.len();
        for index in safe_legs..count {
            if index > safe_legs && !keep_going(&self.scene) {
                return self.failed(Failure::new(Status::Cancelled, "the search was interrupted"));
            }
            let mut plan = self.next_leg(journey, keep_going);
            pose_count += plan.poses.len();
            if count > 1 && pose_count > Journey::MAX_POSES {
                let detail = format!("the path is past the limit of {} poses", Journey::MAX_POSES);
                return self.failed(Failure::new(Status::InvalidGoal, detail));
            }
            if plan.status != Status::Ok {
                if count > 1 {
                    plan.detail = format!("leg {} of {count}: {}", index + 1, plan.detail);
                }
                return plan;
            }
            journey.legs.push(Leg { goal: journey.waypoints[index].position, plan });
        }
        let mut legs = std::mem::take(&mut journey.legs);
        match journey.route {
            RouteChoice::Remembered => {
                let whole = self.join(&legs);
                self.routes.keep(legs);
                whole
            }
            _ if count == 1 => legs.remove(0).plan,
            _ => self.join(&legs),
        }
    }

    /// The plan through the waypoints that a journey had reached when it failed, if it had reached any.
    pub fn partial_plan(&self, journey: &Journey) -> Option<Plan> {
        (!journey.legs.is_empty()).then(|| self.join(&journey.legs))
    }

    /// Forgets the routes of recent journeys, as when the map has gone over to another frame.
    pub fn forget_routes(&mut self) {
        self.routes.clear();
    }

    /// Takes over the routes that a [`fork`](Self::fork) remembers.
    pub fn adopt_routes(&mut self, fork: Self) {
        self.routes = fork.routes;
    }

    fn next_leg(&mut self, journey: &Journey, keep_going: &mut dyn FnMut(&Scene) -> bool) -> Plan {
        let (index, profile) = (journey.legs.len(), journey.profile.as_deref());
        let (Waypoint { position, yaw }, legs_after) = (journey.waypoints[index], journey.waypoints.len() - 1 - index);
        let start = journey.legs.last().and_then(|leg| leg.plan.poses.last().copied()).unwrap_or(journey.start);
        // Nav2's tree drops the waypoints that the robot has passed, so legs pair up from the end.
        let remembered = matches!(journey.route, RouteChoice::Remembered)
            .then(|| self.routes.recall(journey.waypoints[index + legs_after].position, profile))
            .and_then(|legs| legs.iter().nth_back(legs_after).filter(|leg| leg.leads_to(position)))
            .map(|leg| leg.plan.clone());
        let previous = match &journey.route {
            RouteChoice::After(plan) if journey.waypoints.len() == 1 => Some(plan),
            _ => remembered.as_ref(),
        };
        let kept_yaw = previous.and_then(|plan| plan.poses.last()).map(|pose| pose.yaw);
        let goal = Pose { position, yaw: yaw.or(kept_yaw).unwrap_or_else(|| journey.bisector(start.position, index)) };
        let request = LegRequest { profile, goal_tolerance: journey.goal_tolerance, ..LegRequest::new(start, goal) };
        let request = request.after(previous);
        let is_free_disc = self.scene.safety_rule(profile).is_some_and(|rule| rule.robot.is_free_disc());
        if yaw.is_some() || is_free_disc {
            return self.plan_leg(&request, keep_going, None);
        }
        let any_way = self.plan_leg(&LegRequest { goal_heading: Some(GoalHeading::Any), ..request }, keep_going, None);
        let any_way = Plan { goal_yaw_offset: 0.0, ..any_way };
        if legs_after == 0 || any_way.status != Status::Ok {
            return any_way;
        }
        let exact = LegRequest { goal_heading: Some(GoalHeading::Exact), goal_tolerance: Some(0.0), ..request };
        let turning = self.plan_leg(&exact, keep_going, None);
        let is_smooth = turning.status == Status::Ok && turning.cusps <= any_way.cusps;
        let is_worth_it = is_smooth && turning.length <= any_way.length * 1.25 + 1.0;
        if is_worth_it || turning.status == Status::Cancelled { turning } else { any_way }
    }

    /// The legs as one plan, in which the pose that two share appears once.
    fn join(&self, legs: &[Leg]) -> Plan {
        let mut whole = legs[0].plan.clone();
        let Some(rule) = self.scene.safety_rule(legs[0].plan.profile.as_deref()).filter(|_| legs.len() > 1) else {
            return whole;
        };
        let is_smooth = self.scene.profile_params(whole.profile.as_deref()).is_some_and(|params| params.smooth);
        let mut last_waypoint = 0;
        for Leg { plan: leg, .. } in &legs[1..] {
            let waypoint = whole.poses.len() - 1;
            whole.poses.splice(waypoint.., leg.poses.iter().copied());
            if rule.robot.is_free_disc() && is_smooth && leg.poses.len() > 1 {
                // The curve before this one has taken the first half of the leg between them.
                let first_free = last_waypoint + (waypoint - last_waypoint) / 2;
                let is_clear = |poses: &[Pose]| rule.without_escape().unsafe_poses(poses, 0).next().is_none();
                let resolution = rule.terrain.geometry().resolution();
                last_waypoint = round_waypoint(&mut whole.poses, waypoint, first_free, resolution, is_clear);
            }
            add_figures(&mut whole, leg);
        }
        (whole.length, whole.course) = (length_of(&whole.poses), None);
        if !rule.robot.is_free_disc() {
            whole.count_reversals();
        }
        whole
    }
}

fn add_figures(whole: &mut Plan, leg: &Plan) {
    for fallback in &leg.fallback {
        if !whole.fallback.contains(fallback) {
            whole.fallback.push(*fallback);
        }
    }
    whole.kept_route &= leg.kept_route;
    whole.goal_offset = whole.goal_offset.max(leg.goal_offset);
    whole.goal_yaw_offset = leg.goal_yaw_offset;
    whole.grid_cost += leg.grid_cost;
    whole.unknown_length += leg.unknown_length;
    whole.expanded += leg.expanded;
    whole.planning_ms += leg.planning_ms;
}
