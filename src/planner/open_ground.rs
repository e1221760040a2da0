//! Planning with no map. The planner makes its own: an empty window, which it moves to wherever the robot is going.
//!
//! Outside the window the ground is taken to be open, so the path to a far goal goes on from its edge in a straight line.

use nalgebra::Vector2;

use super::leg::LegRequest;
use super::{Plan, Planner, Scene};
use crate::map::{
    Geometry, MAX_COORDINATE, MAX_SIDE, OCCUPIED, OccupancyMap, Point, Pose, Region, cells_along, wrapped,
};
use crate::path::{SafetyRule, length_of};
use crate::robot::GoalHeading;
use crate::status::{Failure, Fallback, Status};

const MAX_WINDOW_CELLS: f64 = (1 << 24) as f64;
/// The room for detours around the robot and its goals, in metres, unless that is more than `MAX_MARGIN_CELLS`.
const MARGIN: f64 = 25.0;
const MAX_MARGIN_CELLS: f64 = 750.0;
/// The window moves once this part of its margin is left.
const LEAST_MARGIN: f64 = 0.6;
/// How many margins of the way to a goal that does not fit are planned.
const HORIZON: f64 = 2.0;
/// Marks this many metres from the robot are dropped.
const MEMORY_RANGE: f64 = 200.0;
/// A straight line that would have more poses than this has longer steps.
const MAX_LINE_POSES: f64 = 20_000.0;

/// What a planner without a map keeps.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct OpenGround {
    /// Where the robot was when far marks were last dropped.
    swept_at: Point,
    /// Where the last leg left the window.
    exit: Option<Point>,
}

/// A rectangle along the axes.
#[derive(Clone, Copy)]
struct Area {
    min: Point,
    max: Point,
}

impl Area {
    fn around(points: &[Point]) -> Self {
        let first = Self { min: points[0], max: points[0] };
        points.iter().fold(first, |area, point| Self { min: area.min.inf(point), max: area.max.sup(point) })
    }

    fn of(geometry: &Geometry) -> Self {
        Self {
            min: geometry.origin().position,
            max: geometry.to_world([geometry.width() as f64, geometry.height() as f64]),
        }
    }

    fn grown(self, margin: f64) -> Self {
        Self { min: self.min - Vector2::repeat(margin), max: self.max + Vector2::repeat(margin) }
    }

    fn contains(&self, point: Point) -> bool {
        self.min <= point && point <= self.max
    }

    /// Where the line from the middle to a point outside crosses the edge.
    fn edge_towards(&self, point: Point) -> Point {
        let middle = nalgebra::center(&self.min, &self.max);
        middle + (point - middle) / (point - middle).component_div(&(self.max - middle)).amax()
    }
}

impl Scene {
    /// Whether the map is only the planner's own window on open ground.
    pub fn is_open_ground(&self) -> bool {
        self.open_ground.is_some()
    }

    /// The poses that break the rule, but for those beyond the window, where nothing is known to be in the way.
    pub(super) fn unsafe_within_window(
        &self,
        rule: SafetyRule,
        poses: &[Pose],
        from: usize,
    ) -> impl Iterator<Item = usize> {
        let area = self.planned_area();
        let is_outside = move |pose: &Pose| pose.is_finite() && area.is_some_and(|area| !area.contains(pose.position));
        rule.unsafe_poses(poses, from)
            .filter(move |&index| !poses[index.saturating_sub(1)..=index].iter().any(is_outside))
    }

    /// The part of the window in which every profile's body fits.
    fn planned_area(&self) -> Option<Area> {
        let geometry = self.map().filter(|_| self.is_open_ground())?.geometry();
        Some(Area::of(geometry).grown(-self.body_room()))
    }

    fn body_room(&self) -> f64 {
        let radii = self.profiles.iter().map(|profile| profile.motion.robot.shape.circumscribed_radius());
        (radii.fold(0.0, f64::max) + 2.0 * self.params.resolution).min(MAX_MARGIN_CELLS * self.params.resolution)
    }

    fn margin(&self) -> f64 {
        MARGIN.min(MAX_MARGIN_CELLS * self.params.resolution).max(8.0 * self.params.resolution)
    }
}

impl Planner {
    /// Whether `rolling_window` is set and no map has been given, so that [`map`](Self::map) is the planner's own window.
    pub fn is_open_ground(&self) -> bool {
        self.scene.is_open_ground()
    }

    /// Opens, rescales or closes the window, as new parameters ask.
    pub(super) fn keep_window(&mut self) {
        let geometry = self.map().map(|map| *map.geometry());
        if !self.params().rolling_window && self.scene.open_ground.take().is_some() {
            self.drop_map();
        } else if self.params().rolling_window && !self.scene.profiles.is_empty() {
            if geometry.is_none() {
                self.scene.open_ground = Some(OpenGround::default());
            }
            if self.is_open_ground() && geometry.is_none_or(|old| old.resolution() != self.params().resolution) {
                let middle = geometry.map(|old| Area::of(&old)).map(|old| nalgebra::center(&old.min, &old.max));
                self.move_window(Area::around(&[middle.unwrap_or_default()]));
            }
        }
    }

    /// Keeps a robot that has no goal in the window, and forgets the marks that a sensor has left far behind.
    pub(super) fn follow_robot(&mut self, place: Point, is_robot: bool) {
        let (Some(area), Some(ground)) = (self.scene.planned_area(), &mut self.scene.open_ground) else { return };
        if is_robot && (place - ground.swept_at).norm() > MARGIN {
            ground.swept_at = place;
            if let Some(memory) = &mut self.senses.memory {
                memory.marks.remove(|_, mark| (mark - place).norm() > MEMORY_RANGE);
            }
        }
        if is_robot && !area.contains(place) {
            self.roll_window(&[place]);
        }
    }

    /// Moves the window, if need be, so that it holds a route through these places, or else the route's beginning.
    pub(super) fn roll_window(&mut self, route: &[Point]) {
        let is_sound = route.iter().flat_map(|place| place.iter()).all(|along| along.abs() <= MAX_COORDINATE / 2.0);
        let Some(window) = self.scene.planned_area().filter(|_| is_sound && !self.scene.profiles.is_empty()) else {
            return;
        };
        let (margin, resolution) = (self.scene.margin(), self.params().resolution);
        let whole = Area::around(route).grown(margin + self.scene.body_room());
        let cells = (whole.max - whole.min) / resolution;
        let fits = cells.product() <= MAX_WINDOW_CELLS && cells.max() < (MAX_SIDE - 2) as f64;
        let wanted = if fits { Area::around(route) } else { Area::around(&beginning(route, HORIZON * margin)) };
        let needed = wanted.grown(LEAST_MARGIN * margin);
        if !(window.contains(needed.min) && window.contains(needed.max)) {
            self.move_window(wanted);
        }
    }

    /// Plans a leg, of which the parts outside the window are straight lines.
    pub(super) fn across_window(
        &mut self,
        request: &LegRequest,
        plan: impl FnOnce(&mut Self, &LegRequest) -> Plan,
    ) -> Plan {
        let LegRequest { start, goal, .. } = *request;
        let is_sound = |pose: Pose| pose.is_finite() && pose.position.coords.amax() <= MAX_COORDINATE / 2.0;
        let Some(area) = self.scene.planned_area().filter(|_| is_sound(start) && is_sound(goal)) else {
            return plan(self, request);
        };
        let inside = area.grown(-self.params().resolution);
        let edge = |end: Pose| (!area.contains(end.position)).then(|| inside.edge_towards(end.position));
        let (entry, exit) = (edge(start), edge(goal));
        let is_same_exit =
            self.scene.open_ground.iter_mut().all(|ground| std::mem::replace(&mut ground.exit, exit) == exit);
        if entry.is_none() && exit.is_none() {
            return plan(self, &if is_same_exit { *request } else { request.after(None) });
        }
        let resolution = self.params().resolution;
        let straight = line(start.position, goal.position, resolution);
        let mut whole = if entry.is_some() && exit.is_some() && self.scene.is_safe(request.profile, &straight, 0) {
            Plan { poses: straight, ..Plan::failed(Status::Ok, "", self.params().algorithm) }
        } else {
            let mut head = entry.map_or(Vec::new(), |entry| line(start.position, entry, resolution));
            let mut inside = if is_same_exit && entry.is_none() { *request } else { request.after(None) };
            inside.start = head.pop().unwrap_or(start);
            if let Some(exit) = exit {
                inside.goal = Pose { position: exit, yaw: heading(exit, goal.position) };
                (inside.goal_heading, inside.goal_tolerance) = (Some(GoalHeading::Exact), Some(MARGIN / 5.0));
            }
            let mut plan = plan(self, &inside);
            let Some(last) = plan.poses.last().copied() else { return plan };
            plan.poses.splice(..0, head);
            plan.poses.extend(exit.iter().flat_map(|_| line(last.position, goal.position, resolution)).skip(1));
            plan
        };
        if exit.is_some() {
            let is_free_disc = self.scene.safety_rule(request.profile).is_some_and(|rule| rule.robot.is_free_disc());
            let last = whole.poses.len() - 1;
            whole.poses[last].yaw = if is_free_disc { goal.yaw } else { whole.poses[last].yaw };
            (whole.goal_offset, whole.goal_yaw_offset) = (0.0, wrapped(whole.poses[last].yaw - goal.yaw).abs());
            whole.fallback.retain(|&fallback| fallback != Fallback::NearestGoal);
        }
        let length = length_of(&whole.poses);
        (whole.grid_cost, whole.length) = (whole.grid_cost + length - whole.length, length);
        if self.meets_zone_outside(area, &whole.poses) {
            let detail =
                "a keepout zone lies on the way beyond the rolling window; give a nearer goal or a coarser resolution";
            return self.failed(Failure::new(Status::NoPath, detail));
        }
        match self.scene.is_safe(request.profile, &whole.poses, 0) {
            true => whole,
            false => {
                self.failed(Failure::new(Status::NoPath, "an obstacle stands where the way leaves the rolling window"))
            }
        }
    }

    /// Whether the body could touch a keepout zone on the steps outside `area`, which no search has seen.
    fn meets_zone_outside(&self, area: Area, poses: &[Pose]) -> bool {
        let Some(mask) = self.keepout() else { return false };
        let (geometry, room) = (mask.geometry(), self.scene.body_room());
        let is_zone = |cell| mask.get(cell).is_some_and(|value| value >= OCCUPIED);
        // The mask's edge is no limit to the body, so the path is traced on a grid that reaches beyond it.
        let reach = (room / geometry.resolution()).ceil() as i32;
        let corner = Pose { position: geometry.to_world([-f64::from(reach); 2]), ..geometry.origin() };
        let [width, height] = [geometry.width(), geometry.height()].map(|side| side as u64 + 2 * reach as u64);
        let Ok(wider) = Geometry::new(width, height, geometry.resolution(), corner) else { return true };
        let outside = poses.windows(2).filter(|step| step.iter().any(|pose| !area.contains(pose.position)));
        let mut crossed = outside.flat_map(|step| cells_along(&wider, step[0].position, step[1].position));
        crossed.any(|cell| Region::from(cell.offset(-reach, -reach)).grown(reach).cells().any(is_zone))
    }

    /// Its cells keep to one lattice in the world, so that marks stay in the same ones.
    fn move_window(&mut self, wanted: Area) {
        let (area, resolution) = (wanted.grown(self.scene.margin() + self.scene.body_room()), self.params().resolution);
        let (min, max) = ((area.min / resolution).map(f64::floor), (area.max / resolution).map(f64::ceil));
        let (origin, size) = (Pose { position: min * resolution, yaw: 0.0 }, max - min);
        let geometry = Geometry::new(size.x as u64, size.y as u64, resolution, origin);
        if let Ok(map) = geometry.and_then(|geometry| OccupancyMap::new(geometry, vec![0; geometry.cell_count()])) {
            self.senses.has_news |= self.replace_map(map);
        }
    }
}

/// The first `length` metres of a route.
fn beginning(route: &[Point], mut length: f64) -> Vec<Point> {
    let mut places = vec![route[0]];
    for step in route.windows(2) {
        places.push(step[0] + (step[1] - step[0]).cap_magnitude(length));
        length -= (step[1] - step[0]).norm();
        if length <= 0.0 {
            break;
        }
    }
    places
}

fn heading(from: Point, to: Point) -> f64 {
    (to.y - from.y).atan2(to.x - from.x)
}

fn line(from: Point, to: Point, spacing: f64) -> Vec<Pose> {
    let (steps, yaw) = (((to - from).norm() / spacing).ceil().clamp(1.0, MAX_LINE_POSES), heading(from, to));
    (0..=steps as u32).map(|step| Pose { position: from.lerp(&to, f64::from(step) / steps), yaw }).collect()
}
