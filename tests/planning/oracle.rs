//! The manual's rules, written again in the slowest and plainest way.

use gridway::cost::CostGrid;
use gridway::map::{Cell, OccupancyMap, Pose, Region};
use gridway::{Fallback, Params, Plan, Planner};
use nalgebra::Vector2;

type Place = Vector2<f64>;

pub fn is_obstacle(map: &OccupancyMap, params: &Params, cell: Cell) -> bool {
    match map.get(cell) {
        None | Some(-1) => params.inflate_unknown && !params.allow_unknown,
        Some(value) => value >= params.lethal_threshold,
    }
}

fn to_square(place: Place, cell: Cell) -> f64 {
    (place - centre(cell)).map(|along| (along.abs() - 0.5).max(0.0)).norm()
}

fn to_line(place: Place, a: Place, b: Place) -> f64 {
    (a.lerp(&b, ((place - a).dot(&(b - a)) / (b - a).norm_squared().max(1e-300)).clamp(0.0, 1.0)) - place).norm()
}

fn line_to_square(a: Place, b: Place, cell: Cell) -> f64 {
    let corners = Region::new(cell, 2, 2).cells().map(|corner| to_line(centre(corner).add_scalar(-0.5), a, b));
    if clip(a, b, cell).is_some() { 0.0 } else { corners.fold(to_square(a, cell).min(to_square(b, cell)), f64::min) }
}

/// The walls in small groups, touching no others, that lie wholly under a robot of this radius in cells.
fn specks(map: &OccupancyMap, params: &Params, robot: Place, radius: f64) -> Vec<Cell> {
    let is_wall = |cell: &Cell| is_obstacle(map, params, *cell);
    let is_under =
        |cell: &Cell| map.get(*cell) > Some(0) && (centre(*cell) - robot).abs().add_scalar(0.5).norm() <= radius;
    let is_speck = |&cell: &Cell| {
        let group = pathfinding::prelude::bfs_reach(cell, |&at| Region::from(at).grown(1).cells().filter(is_wall));
        let group: Vec<_> = group.take(17).collect();
        group.len() <= 16 && group.iter().all(is_under)
    };
    Region::from(cell_at(robot))
        .grown(radius as i32 + 1)
        .cells()
        .filter(is_under)
        .filter(is_wall)
        .filter(is_speck)
        .collect()
}

/// The narrowest lines across the gaps between these walls that are less than `width` wide.
fn gaps(walls: &[Cell], width: f64) -> Vec<(Place, Place)> {
    let pairs = walls.iter().flat_map(|&a| walls.iter().filter(move |&&b| a < b).map(move |&b| (centre(a), centre(b))));
    let lines = pairs.map(|(a, b)| {
        let inset = (b - a).map(|along| along.clamp(-0.5, 0.5));
        (a + inset, b - inset)
    });
    let is_open = |(a, b): &(Place, Place)| {
        walls.iter().all(|&wall| to_square((a + b) / 2.0, wall) > (b - a).norm() / 2.0 - 1e-9)
    };
    lines.filter(|(a, b)| (0.5..width).contains(&(b - a).norm())).filter(is_open).collect()
}

/// Holds an escape to never going deeper, and to passing no gap that the robot does not fit, unless it began in one.
fn check_escape(steps: &[(Place, Place)], walls: &[Cell], radius: f64) -> Result<(), String> {
    let clearance = |a: Place, b: Place| walls.iter().map(|&wall| line_to_square(a, b, wall)).fold(radius, f64::min);
    if let Some((a, b)) = steps.iter().find(|&&(a, b)| clearance(a, b) < clearance(a, a) - 1e-5) {
        return Err(format!("the escape goes deeper from {a:?} to {b:?}"));
    }
    let gaps = gaps(walls, 2.0 * radius);
    let parts = |(a, b): (Place, Place), (c, d): (Place, Place)| (b - a).perp(&(c - a)) * (b - a).perp(&(d - a)) < 0.0;
    let began_in_one = gaps.iter().any(|&(a, b)| to_line(steps[0].0, a, b) <= 1.0);
    // A gap between parallel walls has a length, and the robot may begin anywhere along it.
    let began_along = |(a, b): (Place, Place)| {
        let across = (b - a).normalize();
        let shift = (steps[0].0 - a) - across * across.dot(&(steps[0].0 - a));
        let is_side = |end: Place| walls.iter().any(|&wall| to_square(end + shift, wall) <= 0.75);
        is_side(a) && is_side(b) && to_line(steps[0].0, a + shift, b + shift) < 1e-6
    };
    let is_passed = |gap| steps.iter().any(|&step| parts(gap, step) && parts(step, gap));
    match gaps.iter().find(|&&gap| is_passed(gap) && !began_along(gap)) {
        Some(gap) if !began_in_one => Err(format!("the escape from {:?} passes the gap {gap:?}", steps[0].0)),
        _ => Ok(()),
    }
}

/// Every cell's cost, by measuring to every wall's square.
pub fn costs(map: &OccupancyMap, params: &Params) -> Vec<u8> {
    let cells = || map.geometry().bounds().cells().zip(map.data().iter().map(|&value| i32::from(value)));
    let (free, lethal) = (i32::from(params.free_threshold), i32::from(params.lethal_threshold));
    let around = map.geometry().bounds().grown(1).cells();
    let walls: Vec<Cell> = around.filter(|&cell| is_obstacle(map, params, cell)).collect();
    let cost = |(cell, value): (Cell, i32)| {
        let own = match value {
            -1 if params.allow_unknown => 252,
            -1 if params.inflate_unknown => 254,
            -1 => 253,
            _ if value >= lethal => 254,
            _ => 252 * (value - free).max(0) / (lethal - free),
        };
        let nearest = walls.iter().map(|&wall| to_square(centre(cell), wall)).min_by(f64::total_cmp);
        let inflated = match nearest.map(|cells| cells * map.geometry().resolution()) {
            Some(metres) if metres <= params.robot_radius + 1e-6 => 253,
            Some(metres) if metres <= params.inflation_radius + 1e-6 => {
                (252.0 * (-params.cost_scaling_factor * (metres - params.robot_radius)).exp()) as i32
            }
            _ => 0,
        };
        own.max(inflated) as u8
    };
    cells().map(cost).collect()
}

/// The cost of one step in cells, if it is legal.
pub fn step(grid: &CostGrid, from: Cell, to: Cell, cost_weight: f64) -> Option<f64> {
    let touched = [from, to, Cell::new(from.x, to.y), Cell::new(to.x, from.y)];
    let length = f64::from(to.x - from.x).hypot(f64::from(to.y - from.y));
    (touched.iter().all(|&cell| grid.cost(cell) < 253) && (1.0..1.5).contains(&length))
        .then(|| length * (1.0 + cost_weight * (f64::from(grid.cost(from)) + f64::from(grid.cost(to))) / 504.0))
}

/// The least cost in cells, by the `pathfinding` crate's Dijkstra.
pub fn least_cost(grid: &CostGrid, start: Cell, goal: Cell, cost_weight: f64) -> Option<f64> {
    let moves = |&from: &Cell| {
        Region::from(from)
            .grown(1)
            .cells()
            .filter_map(move |to| Some((to, (step(grid, from, to, cost_weight)? * 1e9) as u64)))
    };
    let found = pathfinding::prelude::dijkstra(&start, moves, |&cell| cell == goal);
    found.filter(|_| grid.cost(start) < 253).map(|(_, cost)| cost as f64 / 1e9)
}

#[track_caller]
pub fn assert_close(actual: f64, expected: f64, context: impl std::fmt::Debug) {
    assert!((actual - expected).abs() <= 1e-4 * expected + 1e-6, "{actual} is not {expected}: {context:?}");
}

/// The parts of the way from `a` to `b` between which it is in a cell's closed square.
fn clip(a: Place, b: Place, cell: Cell) -> Option<(f64, f64)> {
    let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
    for (axis, low) in [cell.x, cell.y].map(f64::from).into_iter().enumerate() {
        let run = b[axis] - a[axis];
        if run.abs() < 1e-12 {
            (low..=low + 1.0).contains(&a[axis]).then_some(())?;
        } else {
            let (first, second) = ((low - a[axis]) / run, (low + 1.0 - a[axis]) / run);
            (enter, leave) = (enter.max(first.min(second)), leave.min(first.max(second)));
        }
    }
    (enter <= leave).then_some((enter, leave))
}

fn cell_at(place: Place) -> Cell {
    Cell::new(place.x.floor() as i32, place.y.floor() as i32)
}

fn centre(cell: Cell) -> Place {
    Place::new(cell.x.into(), cell.y.into()).add_scalar(0.5)
}

fn steps(grid: &CostGrid, poses: &[Pose]) -> Vec<(Place, Place)> {
    // Rounding may put a pose that is on the map's edge a hair outside it.
    let on_grid = |pose: &Pose| {
        grid.geometry().to_grid(pose.position).map(|along| if along.abs() < 1e-9 { 0.0 } else { along }).into()
    };
    let places: Vec<Place> = poses.iter().map(on_grid).collect();
    places.windows(2).map(|pair| (pair[0], pair[1])).collect()
}

/// The step formula integrated along the poses, in metres, and at an edge with the cheaper cell.
pub fn integrated_cost(grid: &CostGrid, poses: &[Pose], cost_weight: f64) -> f64 {
    let of_step = |&(a, b): &(Place, Place)| {
        let pieces: Vec<_> = Region::from(cell_at(a))
            .grown(2)
            .cells()
            .filter_map(|cell| Some((clip(a, b, cell)?, grid.cost(cell))))
            .collect();
        let mut cuts: Vec<f64> = pieces.iter().flat_map(|&((enter, leave), _)| [enter, leave]).collect();
        cuts.sort_by(f64::total_cmp);
        let cost_at = |part: f64| {
            pieces.iter().filter(|((enter, leave), _)| (*enter..=*leave).contains(&part)).map(|piece| piece.1).min()
        };
        let weighted =
            cuts.windows(2).map(|cut| (cut[1] - cut[0]) * f64::from(cost_at((cut[0] + cut[1]) / 2.0).unwrap()));
        (b - a).norm() * (1.0 + cost_weight * weighted.sum::<f64>() / 252.0)
    };
    steps(grid, poses).iter().map(of_step).sum::<f64>() * grid.geometry().resolution()
}

/// Whether a robot on a passable cell could still overlap a wall between `pose` and the cell's centre.
pub fn is_tight(map: &OccupancyMap, params: &Params, pose: Pose) -> bool {
    let (cell, place) = (map.geometry().cell_at(pose.position).unwrap(), map.geometry().to_grid(pose.position).into());
    let radius = params.robot_radius / map.geometry().resolution();
    let mut walls = Region::from(cell).grown(radius as i32 + 2).cells().filter(|&it| is_obstacle(map, params, it));
    walls.any(|wall| line_to_square(place, centre(cell), wall) <= radius.max(1e-4))
}

/// Whether the planner may overlook some walls under a robot at `pose`.
pub fn has_specks(map: &OccupancyMap, params: &Params, pose: Pose) -> bool {
    let radius = params.robot_radius / map.geometry().resolution();
    !specks(map, params, map.geometry().to_grid(pose.position).into(), radius).is_empty()
}

/// Holds a plan to all that the manual promises of a delivered path.
pub fn check_path(planner: &Planner, plan: &Plan, start: Pose, goal: Pose) -> Result<(), String> {
    let (grid, map, params) = (planner.costs().unwrap(), planner.map().unwrap(), planner.params());
    let geometry = grid.geometry();
    let resolution = geometry.resolution();
    let ensure = |holds: bool, promise: &str| if holds { Ok(()) } else { Err(promise.to_string()) };
    let (first, last) = (plan.poses[0], plan.poses[plan.poses.len() - 1]);
    ensure(plan.poses.iter().all(Pose::is_finite), "finite poses")?;
    ensure(
        (first.position - start.position).norm() < 1e-6 && last.yaw == goal.yaw,
        "the exact start, and the goal's yaw",
    )?;
    ensure((last.position != goal.position) == plan.fallback.contains(&Fallback::NearestGoal), "the exact goal")?;
    ensure(((last.position - goal.position).norm() - plan.goal_offset).abs() < 1e-9, "goal_offset")?;
    ensure(plan.goal_offset <= params.goal_tolerance + 2e-6, "within goal_tolerance")?;
    let runs = || plan.poses.windows(2).map(|pair| (pair[0].yaw, pair[1].position - pair[0].position));
    ensure((runs().map(|(_, run)| run.norm()).sum::<f64>() - plan.length).abs() < 1e-5, "length")?;
    ensure(
        runs().all(|(yaw, run)| (run.normalize() - Place::new(yaw.cos(), yaw.sin())).norm() < 1e-4),
        "facing along the path",
    )?;
    ensure(!params.smooth || runs().all(|(_, run)| run.norm() <= resolution * (1.0 + 1e-6)), "a cell apart at most")?;

    let ends = [first, last].map(|pose| geometry.cell_at(pose.position).unwrap());
    let (radius, steps) = (params.robot_radius / resolution, steps(grid, &plan.poses));
    let specks = specks(map, params, geometry.to_grid(first.position).into(), radius);
    let walls_near = |place: Place, reach: f64| {
        let near = Region::from(cell_at(place)).grown(reach as i32 + 3).cells();
        near.filter(|cell| is_obstacle(map, params, *cell) && !specks.contains(cell))
    };
    let is_in = |cell: Cell, (a, b): (Place, Place)| [a, b].iter().all(|at| (at - centre(cell)).amax() <= 0.5 + 1e-6);
    let is_on_open_cells = |&(a, b): &(Place, Place)| {
        let mut near = Region::from(cell_at(a)).grown(2).intersection(geometry.bounds()).cells();
        [cell_at(a), cell_at(b), ends[0], ends[1]].iter().any(|&cell| grid.cost(cell) < 253 && is_in(cell, (a, b)))
            || !specks.is_empty()
            || near.all(|cell| grid.cost(cell) < 253 || clip(a, b, cell).is_none())
    };
    let is_clear = |step @ &(a, b): &(Place, Place)| {
        is_on_open_cells(step)
            && walls_near(a, radius).all(|wall| line_to_square(a, b, wall) > (radius - 1e-6).max(0.0))
    };
    let is_escape = plan.fallback.contains(&Fallback::EscapeStart);
    let escape = &steps[..steps.iter().rposition(|step| !is_clear(step)).map_or(0, |last| last + 1)];
    if let Some(last) = escape.last() {
        let length = escape.iter().map(|(a, b)| (b - a).norm()).sum::<f64>();
        ensure(is_escape && length * resolution <= params.start_tolerance + 2e-6, &format!("clearance on {last:?}"))?;
        let is_solid = |cell: &Cell| map.get(*cell) > Some(0);
        let walls: Vec<_> = walls_near(escape[0].0, 2.0 * radius + length).filter(is_solid).collect();
        check_escape(escape, &walls, radius)?;
    }
    if !is_escape && !plan.kept_route && specks.is_empty() {
        let offsets: f64 =
            [first, last].iter().zip(ends).map(|(pose, end)| (pose.position - geometry.centre(end)).norm()).sum();
        let (cost, allowed) = (
            integrated_cost(grid, &plan.poses, params.cost_weight),
            plan.grid_cost + offsets * (1.0 + params.cost_weight),
        );
        ensure(cost <= allowed + 1e-4, &format!("a cost of {cost} within the cell path's {allowed}"))?;
    }
    ensure(planner.still_clear(plan, 0), "still clear on the map it was made on")
}
