//! Maps for the tests, drawn by hand or at random.

use fastrand::Rng;
use gridway::map::{Cell, Geometry, OccupancyMap, Patch, Pose};
use gridway::{Params, Plan, Planner, Request};

pub fn at(x: f64, y: f64) -> Pose {
    Pose::new(x, y, 0.0)
}

pub fn geometry(width: i32, height: i32, resolution: f64, origin: Pose) -> Geometry {
    Geometry::new(width as u64, height as u64, resolution, origin).unwrap()
}

pub fn drawn_on(geometry: Geometry, mut value: impl FnMut(i32, i32) -> i8) -> OccupancyMap {
    OccupancyMap::new(geometry, geometry.bounds().cells().map(|cell| value(cell.x, cell.y)).collect()).unwrap()
}

/// A map of 0.05 m cells from (0, 0), with a wall wherever `is_wall` says.
pub fn walls(width: i32, height: i32, is_wall: impl Fn(i32, i32) -> bool) -> OccupancyMap {
    drawn_on(geometry(width, height, 0.05, Pose::default()), |x, y| if is_wall(x, y) { 100 } else { 0 })
}

/// How many cells a cell is from another, along the axis where it is furthest.
pub fn ring(x: i32, y: i32, centre: (i32, i32)) -> i32 {
    (x - centre.0).abs().max((y - centre.1).abs())
}

pub fn planner_on(map: OccupancyMap, params: Params) -> Planner {
    let mut planner = Planner::new(params);
    planner.set_map(map);
    planner
}

pub fn point_robot() -> Params {
    Params { robot_radius: 0.0, inflation_radius: 0.0, ..Params::default() }
}

pub fn filled(x: i32, y: i32, width: u32, height: u32, value: i8) -> Patch {
    Patch { x, y, width, height, data: vec![value; (width * height) as usize] }
}

pub fn replan(planner: &mut Planner, start: Pose, goal: Pose, previous: &Plan) -> Plan {
    planner.plan_with(Request { start, goal, previous: Some(previous), keep_going: &mut || true })
}

/// A rectangle of a wall, of floor, of unknown space or of graded occupancy.
pub fn random_patch(random: &mut Rng, geometry: &Geometry) -> Patch {
    let (x, y) = (random.usize(..geometry.width()), random.usize(..geometry.height()));
    let [width, height] = [geometry.width() - x, geometry.height() - y].map(|room| {
        let most = random.choice([1, 3, 12, 40]).unwrap();
        random.usize(1..=room.min(most)) as u32
    });
    let graded = random.i8(0..=100);
    filled(x as i32, y as i32, width, height, random.choice([100, 100, 100, 0, 0, -1, graded]).unwrap())
}

/// Rectangles on a grid of awkward size that may be shifted and turned.
pub fn random_map(random: &mut Rng, max_side: i32) -> OccupancyMap {
    let origin = Pose::new(
        random.f64() * 20.0 - 10.0,
        random.f64() * 20.0 - 10.0,
        random.choice([0.0, 0.0, 1.0, -3.1]).unwrap(),
    );
    let resolution = random.choice([0.05, 0.05, 0.03, 0.1]).unwrap();
    let geometry = geometry(random.i32(1..=max_side), random.i32(1..=max_side), resolution, origin);
    let mut map = drawn_on(geometry, |_, _| 0);
    for _ in 0..random.usize(..=geometry.cell_count() / 400 + 1) {
        map.apply(&random_patch(random, &geometry)).unwrap();
    }
    map
}

pub fn random_params(random: &mut Rng) -> Params {
    if random.bool() {
        return Params::default();
    }
    Params {
        robot_radius: random.choice([0.0, 0.05, 0.1, 0.15, 0.27]).unwrap(),
        inflation_radius: random.choice([0.0, 0.2, 0.55]).unwrap(),
        cost_scaling_factor: random.choice([0.0, 3.0, 10.0, 200.0]).unwrap(),
        cost_weight: random.choice([0.0, 0.37, 2.0, 10.0]).unwrap(),
        allow_unknown: random.bool(),
        inflate_unknown: random.u8(..3) == 0,
        ..Params::default()
    }
}

pub fn random_cell(random: &mut Rng, geometry: &Geometry) -> Cell {
    Cell::new(random.i32(geometry.bounds().columns()), random.i32(geometry.bounds().rows()))
}

/// A pose at a cell's centre, on its corner, or anywhere in it.
pub fn random_pose_in(random: &mut Rng, geometry: &Geometry, cell: Cell) -> Pose {
    let anywhere = [random.f64(), random.f64()];
    let [x, y] = random.choice([[0.5, 0.5], [0.0, 0.0], anywhere, anywhere]).unwrap();
    Pose { position: geometry.to_world([f64::from(cell.x) + x, f64::from(cell.y) + y]), yaw: random.f64() * 6.0 - 3.0 }
}

pub fn random_pose(random: &mut Rng, geometry: &Geometry) -> Pose {
    let cell = random_cell(random, geometry);
    random_pose_in(random, geometry, cell)
}
