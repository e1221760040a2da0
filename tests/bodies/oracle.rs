//! What the manual promises of a shaped or steered robot's path, written again in the plainest way.

use std::f64::consts::{PI, TAU};

use gridway::map::{Cell, OccupancyMap, Point, Pose, Region};
use gridway::robot::GoalHeading;
use gridway::{Fallback, Params, Plan, Planner};
use nalgebra::{Isometry2, Vector2};

pub fn turn_between(from: f64, to: f64) -> f64 {
    (to - from + PI).rem_euclid(TAU) - PI
}

fn sides(corners: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    (0..corners.len()).map(|index| (corners[index], corners[(index + 1) % corners.len()]))
}

/// The distance from a point to a polygon's outline; negative inside.
fn to_polygon(corners: &[Point], point: Point) -> f64 {
    let to_side = |(a, b): (Point, Point)| {
        (a.lerp(&b, ((point - a).dot(&(b - a)) / (b - a).norm_squared()).clamp(0.0, 1.0)) - point).norm()
    };
    let crossings = sides(corners)
        .filter(|(a, b)| (a.y > point.y) != (b.y > point.y) && ((b - a).perp(&(point - a)) > 0.0) == (b.y > a.y));
    sides(corners).map(to_side).fold(f64::MAX, f64::min) * if crossings.count() % 2 == 1 { -1.0 } else { 1.0 }
}

/// The bare robot on a map.
pub struct Outline<'a> {
    map: &'a OccupancyMap,
    params: &'a Params,
    reach: f64,
}

impl<'a> Outline<'a> {
    pub fn new(map: &'a OccupancyMap, params: &'a Params) -> Self {
        let furthest = params.footprint.corners().iter().map(|corner| corner.coords.norm()).reduce(f64::max);
        Self { map, params, reach: furthest.unwrap_or(params.robot_radius) }
    }

    pub fn padding(&self) -> f64 {
        if self.params.footprint.is_empty() { 0.0 } else { self.params.footprint_padding }
    }

    /// The cells whose squares may be within `spare` of the body.
    pub fn cells_near(&self, pose: Pose, spare: f64) -> impl Iterator<Item = Cell> {
        let geometry = self.map.geometry();
        let [x, y] = geometry.to_grid(pose.position).map(|along| along.floor() as i32);
        Region::from(Cell::new(x, y)).grown(((self.reach + spare) / geometry.resolution()) as i32 + 2).cells()
    }

    /// The distance from the body to a cell's square, exact if under `spare`; negative if they overlap.
    pub fn to_cell(&self, pose: &Isometry2<f64>, cell: Cell, spare: f64) -> f64 {
        let (geometry, body) = (self.map.geometry(), self.params.footprint.corners());
        let to_body =
            |point: Point| if body.is_empty() { point.coords.norm() - self.reach } else { to_polygon(body, point) };
        let at_least = to_body(pose.inverse_transform_point(&geometry.centre(cell))) - 0.71 * geometry.resolution();
        if at_least > spare {
            return at_least;
        }
        let corner = |(x, y): (i32, i32)| {
            pose.inverse_transform_point(&geometry.to_world([(cell.x + x).into(), (cell.y + y).into()]))
        };
        let square = [(0, 0), (1, 0), (1, 1), (0, 1)].map(corner);
        if body.is_empty() {
            return to_polygon(&square, Point::origin()) - self.reach;
        }
        let parts =
            |(a, b): (Point, Point), (c, d): (Point, Point)| (b - a).perp(&(c - a)) * (b - a).perp(&(d - a)) < 0.0;
        let is_crossed = sides(body).any(|one| sides(&square).any(|other| parts(one, other) && parts(other, one)));
        let nearest =
            square.iter().map(|&corner| to_body(corner)).chain(body.iter().map(|&corner| to_polygon(&square, corner)));
        nearest.fold(if is_crossed { -1e-9 } else { f64::MAX }, f64::min)
    }

    pub fn is_obstacle(&self, cell: Cell) -> bool {
        match self.map.get(cell) {
            None | Some(-1) => self.params.inflate_unknown && !self.params.allow_unknown,
            Some(value) => value >= self.params.lethal_threshold,
        }
    }

    /// The distance to the nearest obstacle that is not `excused`, up to `most`.
    pub fn clearance(&self, pose: Pose, most: f64, excused: &[Cell]) -> f64 {
        let placed = Isometry2::new(pose.position.coords, pose.yaw);
        let obstacles = self.cells_near(pose, most).filter(|&cell| self.is_obstacle(cell) && !excused.contains(&cell));
        obstacles.fold(most, |least, cell| least.min(self.to_cell(&placed, cell, least)))
    }

    /// The walls that lie wholly under the body, of which the planner may overlook the small and lonely.
    fn walls_under(&self, pose: Pose) -> Vec<Cell> {
        let placed = Isometry2::new(pose.position.coords, pose.yaw);
        let is_under = |cell: Cell| self.is_obstacle(cell) && self.to_cell(&placed, cell, 1.0) < self.padding();
        let around = |&cell: &Cell| Region::from(cell).grown(1).cells().filter(|&other| self.is_obstacle(other));
        let is_speck = |&cell: &Cell| {
            let group: Vec<_> = pathfinding::prelude::bfs_reach(cell, around).take(17).collect();
            group.len() <= 16 && group.into_iter().all(is_under)
        };
        self.cells_near(pose, 0.0).filter(|&cell| is_under(cell)).filter(is_speck).collect()
    }

    /// Whether the padding is clear all the way from one pose to the next.
    fn sweeps_clear(&self, from: Pose, to: Pose, excused: &[Cell]) -> bool {
        let turn = turn_between(from.yaw, to.yaw);
        let (travel, mut part) = ((to.position - from.position).norm() + self.reach * turn.abs(), 0.0_f64);
        loop {
            let pose = Pose { position: from.position.lerp(&to.position, part), yaw: from.yaw + turn * part };
            let spare = self.clearance(pose, self.padding() + travel + 1e-3, excused) - self.padding();
            if spare < -1e-6 || (spare <= 0.0 && self.padding() == 0.0) || part == 1.0 {
                return spare >= -1e-6 && (spare > 0.0 || self.padding() > 0.0);
            }
            part = (part + (spare / travel).max(1.0 / 16.0)).min(1.0);
        }
    }
}

/// Holds a plan to all that the manual promises.
pub fn check_drive(planner: &Planner, plan: &Plan, start: Pose, goal: Pose) -> Result<(), String> {
    let (map, params, poses) = (planner.map().unwrap(), planner.params(), &plan.poses);
    let ensure = |holds: bool, promise: &str| if holds { Ok(()) } else { Err(promise.to_string()) };
    let (resolution, last) = (map.geometry().resolution(), poses[poses.len() - 1]);
    ensure(
        poses[0].position == start.position && turn_between(poses[0].yaw, start.yaw).abs() < 1e-3,
        "the exact start",
    )?;
    let yaw_offset = turn_between(last.yaw, goal.yaw).abs();
    let has_heading = match params.goal_heading {
        GoalHeading::Exact => yaw_offset < 1e-9,
        GoalHeading::Either => yaw_offset.min(PI - yaw_offset) < 1e-6,
        GoalHeading::Any => true,
    };
    ensure(
        (last.position == goal.position && has_heading) || plan.fallback.contains(&Fallback::NearestGoal),
        "the exact goal",
    )?;
    ensure(
        (yaw_offset - plan.goal_yaw_offset).abs() < 1e-9 && plan.goal_offset <= params.goal_tolerance + 1e-6,
        "the offsets",
    )?;

    let outline = Outline::new(map, params);
    let (specks, may_escape) = (outline.walls_under(start), plan.fallback.contains(&Fallback::EscapeStart));
    let (mut length, mut reversed, mut cusps, mut gear) = (0.0, 0.0, 0, 0.0);
    for (index, (from, to)) in poses.iter().copied().zip(poses[1..].iter().copied()).enumerate() {
        let ensure =
            |holds: bool, promise: &str| ensure(holds, &format!("{promise}, in step {index} from {from} to {to}"));
        let (step, turn) = (to.position - from.position, turn_between(from.yaw, to.yaw));
        let heading = Vector2::new((from.yaw + turn / 2.0).cos(), (from.yaw + turn / 2.0).sin());
        length += step.norm();
        let is_escaping = may_escape && length <= params.start_tolerance + 1e-5;
        ensure(step.norm() <= resolution && turn.abs() <= 0.1 && step.norm() + turn.abs() > 1e-6, "a small step")?;
        ensure(heading.perp(&step).abs() <= 1e-3 * resolution, "no sliding")?;
        ensure(step.norm() + 1e-6 >= params.min_turning_radius * turn.abs(), "the turning radius")?;
        ensure(map.geometry().cell_at(to.position).is_some(), "on the map")?;
        let value = map.get(map.geometry().cell_at(to.position).unwrap());
        // Inflated, it is the body's obstacle, and an origin outside the body may pass over it as over a wall.
        let is_open = params.allow_unknown || params.inflate_unknown || value != Some(-1);
        ensure(is_open || is_escaping, "out of unknown space")?;
        if step.norm() > 1e-6 {
            let new_gear = heading.dot(&step).signum();
            ensure(new_gear > 0.0 || params.allow_reverse || is_escaping, "forwards only")?;
            (cusps, reversed) =
                (cusps + usize::from(gear * new_gear < 0.0), reversed + step.norm() * f64::from(new_gear < 0.0));
            gear = new_gear;
        }
        if !outline.sweeps_clear(from, to, &specks) {
            ensure(is_escaping, "clearance")?;
            let [before, after] = [from, to].map(|pose| outline.clearance(pose, 1e-3, &specks));
            ensure(before <= 0.0 || after > 0.0, "no new contact in an escape")?;
        }
    }
    ensure(outline.sweeps_clear(last, last, &specks), "a clear end")?;
    ensure(
        (length - plan.length).abs() < 1e-6 && (reversed - plan.reverse_length).abs() < 1e-5 && cusps == plan.cusps,
        "the figures",
    )?;
    ensure(planner.still_clear(plan, 0), "still clear on the map it was made on")
}
