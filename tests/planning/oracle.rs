//! The manual's rules, written again in the slowest and plainest way.

use gridway::cost::CostGrid;
use gridway::map::{Cell, OccupancyMap, Pose, Region};
use gridway::{Fallback, Params, Plan, Planner};
use nalgebra::Vector2;

type Place = Vector2<f64>;

/// Every cell's cost, by measuring to every wall.
pub fn costs(map: &OccupancyMap, params: &Params) -> Vec<u8> {
    let cells = || map.geometry().bounds().cells().zip(map.data().iter().map(|&value| i32::from(value)));
    let (free, lethal) = (i32::from(params.free_threshold), i32::from(params.lethal_threshold));
    let walls: Vec<Cell> = cells().filter(|&(_, value)| value >= lethal).map(|(cell, _)| cell).collect();
    let cost = |(cell, value): (Cell, i32)| {
        let own = match value {
            -1 if params.allow_unknown => 252,
            -1 => 253,
            _ if value >= lethal => 254,
            _ => 252 * (value - free).max(0) / (lethal - free),
        };
        let nearest = walls.iter().map(|wall| (wall.x - cell.x).pow(2) + (wall.y - cell.y).pow(2)).min();
        let inflated = match nearest.map(|square| f64::from(square).sqrt() * map.geometry().resolution()) {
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
    let is_wall = |cell: Cell| map.get(cell).is_some_and(|value| value >= params.lethal_threshold);
    let radius = params.robot_radius / resolution;
    let is_escape = plan.fallback.contains(&Fallback::EscapeStart);
    let mut travelled = 0.0;
    for (index, &(a, b)) in steps(grid, &plan.poses).iter().enumerate() {
        let is_escaping = is_escape && travelled * resolution < params.start_tolerance + resolution;
        travelled += (b - a).norm();
        let is_in = |cell: Cell| [a, b].iter().all(|place| (place - centre(cell)).amax() <= 0.5 + 1e-6);
        if ends.iter().any(|&end| is_in(end) && !is_wall(end)) {
            continue;
        }
        for cell in Region::from(cell_at(a)).grown(radius as i32 + 3).intersection(geometry.bounds()).cells() {
            let is_barred = if is_escaping { is_wall(cell) } else { grid.cost(cell) >= 253 };
            // A start on a wall's very edge touches it, and no path can help that.
            if is_barred && clip(a, b, cell).is_some_and(|(_, leave)| index > 0 || leave > 1e-9) {
                return Err(format!("step {index} from {a:?} to {b:?} touches {cell:?}"));
            }
            if is_wall(cell) && !is_escaping {
                let nearest = a.lerp(&b, ((centre(cell) - a).dot(&(b - a)) / (b - a).norm_squared()).clamp(0.0, 1.0));
                ensure((nearest - centre(cell)).norm() >= radius, "robot_radius from every wall")?;
            }
        }
    }
    if !is_escape && !plan.kept_route {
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
