//! One step off the default path: other options, long routes, noisy maps and wide fallbacks.

use gridway::cost::{CostGrid, MAX_PASSABLE};
use gridway::map::{Cell, Geometry, OccupancyMap, Point, Pose, Region};
use gridway::search::tiled::TiledSearch;
use gridway::search::{Algorithm, Connectivity, Heuristic};
use gridway::{Fallback, Params, Planner, Status};

use crate::Options;
use crate::bodies::ROBOTS;
use crate::measure::{Times, row, table, timed};
use crate::workload::{Workload, pillars, square_map, square_patch};

/// The median time of the queries, on a planner that has the map already.
fn median(map: &OccupancyMap, params: Params, queries: &[[Pose; 2]], options: &Options) -> f64 {
    let mut planner = Planner::with_instructions(Params { max_planning_time: 600.0, ..params }, options.instructions());
    planner.set_map(map.clone());
    let mut times = Times::default();
    for _ in 0..options.rounds {
        for (case, &[start, goal]) in queries.iter().enumerate() {
            let (plan, time) = timed(|| planner.plan(start, goal));
            assert_ne!(plan.status, Status::Timeout);
            times.record(case, time);
        }
    }
    times.median()
}

type Change = fn(&mut Params);
type Noise = fn(&mut fastrand::Rng) -> i8;

pub fn other_options(workloads: &[Workload], options: &Options) {
    let variants: [(&str, Change); 10] = [
        ("default", |_| {}),
        ("dijkstra", |params| params.algorithm = Algorithm::Dijkstra),
        ("weighted_astar", |params| params.algorithm = Algorithm::WeightedAStar),
        ("greedy", |params| params.algorithm = Algorithm::Greedy),
        ("connectivity 4", |params| params.connectivity = Connectivity::Four),
        ("euclidean", |params| params.heuristic = Heuristic::Euclidean),
        ("chebyshev", |params| params.heuristic = Heuristic::Chebyshev),
        ("cost_weight 0.001", |params| params.cost_weight = 0.001),
        ("cost_weight 500", |params| params.cost_weight = 500.0),
        ("smooth false", |params| params.smooth = false),
    ];
    table("A plan with one option changed, ms", &format!("map | {}", variants.map(|(name, _)| name).join(" | ")));
    for workload in workloads {
        let times = variants.map(|(_, change)| {
            let mut params = workload.params.clone();
            change(&mut params);
            median(&workload.map, params, &workload.queries, options)
        });
        row(&workload.name, &times);
    }
}

pub fn long_routes(options: &Options) {
    table("Long routes, along a corridor that winds every 3 m", "cost_weight | 0.2 km, ms | 1 km | 4 km | 13 km");
    let routes = [480, 1080, 2160, 3960].map(|side| {
        let is_gap = |x: i32, y: i32| if y / 60 % 2 == 0 { x < 60 } else { x >= side - 60 };
        let map = square_map(side, |Cell { x, y }| y % 60 == 0 && y > 0 && !is_gap(x, y));
        (map, [Pose::new(1.5, 1.5, 0.0), Pose::new(1.5, f64::from(side) * 0.05 - 1.5, 0.0)])
    });
    for cost_weight in [2.0, 0.3, 0.05] {
        let params = || Params { cost_weight, ..Params::default() };
        row(&cost_weight.to_string(), &routes.each_ref().map(|(map, ends)| median(map, params(), &[*ends], options)));
    }
}

pub fn noisy_maps(options: &Options) {
    table("A hall of pillars, 1000 x 1000", "its free cells | plan ms | whole map to costs, and the first plan");
    let clean = Workload::with_random_queries(String::new(), pillars(1000));
    let noises: [(&str, Noise); 3] = [
        ("clean", |_| 0),
        ("graded noise", |random| random.i8(0..40)),
        ("5% unknown", |random| -i8::from(random.u8(..100) < 5)),
    ];
    for (name, noise) in noises {
        let mut random = fastrand::Rng::with_seed(1);
        let data = clean.map.data().iter().map(|&value| if value == 0 { noise(&mut random) } else { value });
        let map = OccupancyMap::new(*clean.map.geometry(), data.collect()).expect("one value a cell");
        let first_plan = |&[start, goal]: &[Pose; 2]| {
            let (mut planner, copy) = (Planner::new(Params::default()), map.clone());
            timed(|| (planner.set_map(copy), planner.plan(start, goal))).1
        };
        let first: Times = clean.queries.iter().map(first_plan).collect();
        row(name, &[median(&map, Params::default(), &clean.queries, options), first.median()]);
    }
}

pub fn wide_fallbacks(workloads: &[Workload], options: &Options) {
    table("A goal sealed in a room of 2 m", "map | goal_tolerance 0.5, ms | 5 | 20 | dijkstra to the goal, unsealed");
    for Workload { name, map, params, queries, .. } in workloads {
        let ends = queries.iter().find(|[start, goal]| (goal.position - start.position).norm() > 3.0);
        let Some((&ends, goal)) = ends.and_then(|ends| Some((ends, map.geometry().cell_at(ends[1].position)?))) else {
            continue;
        };
        let half_side = (1.0 / map.geometry().resolution()).ceil() as i32;
        let is_wall = |cell: Cell| (cell.x - goal.x).abs().max((cell.y - goal.y).abs()) == half_side;
        let mut planner = Planner::new(params.clone());
        planner.set_map(map.clone());
        planner
            .apply_patch(&square_patch(map, goal, half_side, |cell| 100 * i8::from(is_wall(cell))))
            .expect("it fits");
        let sealed = planner.map().expect("a map was set");
        let [near, far, furthest] = [0.5, 5.0, 20.0]
            .map(|goal_tolerance| median(sealed, Params { goal_tolerance, ..params.clone() }, &[ends], options));
        let flood = median(map, Params { algorithm: Algorithm::Dijkstra, ..params.clone() }, &[ends], options);
        row(name, &[near, far, furthest, flood]);
    }
    blocked_ends(options);
}

/// Something in the way on a floor of 6 x 6 m, a start and a goal that it blocks, and a pose that is clear of it.
struct Blockage {
    name: String,
    covers: fn(Point) -> bool,
    is_zone: bool,
    params: Params,
    start: Pose,
    goal: Pose,
    clear: Pose,
}

fn blockages() -> Vec<Blockage> {
    let at = |x| Pose::new(x, 3.0, 0.0);
    let within = |metres, params| Params { start_tolerance: metres, goal_tolerance: metres, ..params };
    let wall = || Blockage {
        name: "radius 0.6, 0.1 m from a wall".into(),
        covers: |point| point.x < 1.0,
        is_zone: false,
        params: within(1.0, Params { robot_radius: 0.6, ..Params::default() }),
        start: at(1.1),
        goal: at(0.9),
        clear: at(3.0),
    };
    let slanted = Blockage {
        name: "the same, in a slanted corner".into(),
        covers: |point| point.x - 1.0 < 0.6 * (point.y - 3.0).max(2.0 * (3.0 - point.y)),
        start: at(1.2),
        ..wall()
    };
    let zone = Blockage {
        name: "radius 0.22, 1.5 m inside a zone".into(),
        covers: |point| point.x < 4.0,
        is_zone: true,
        params: within(2.0, Params::default()),
        start: at(2.5),
        goal: at(2.5),
        clear: at(5.0),
    };
    let shaped = ROBOTS[..3].iter().flat_map(|robot| {
        [1.0, 5.0].map(|metres| Blockage {
            name: format!("{}, 0.1 m into a wall, tolerance {metres}", robot.name),
            params: within(metres, robot.params()),
            start: at(0.9 + robot.size[0]),
            ..wall()
        })
    });
    [wall(), slanted, zone].into_iter().chain(shaped).collect()
}

/// Each time is that of a whole plan, so a fallback's own is what it takes over the plan that needs none.
fn blocked_ends(options: &Options) {
    table(
        "A blocked start, and a blocked goal",
        "case | cell, m | with escape_start, ms | the plan without | with nearest_goal | the plan without | one tiled pass over the reach",
    );
    for Blockage { name, covers, is_zone, params, start, goal, clear } in blockages() {
        for resolution in [0.05, 0.02, 0.005] {
            let side = (6.0 / resolution) as u64;
            let geometry = Geometry::new(side, side, resolution, Pose::default()).expect("within the limits");
            let drawn = |is_shown: bool| {
                let data = geometry.bounds().cells().map(|cell| is_shown && covers(geometry.centre(cell)));
                OccupancyMap::new(geometry, data.map(|it| 100 * i8::from(it)).collect()).expect("one value a cell")
            };
            let mut planner = Planner::with_instructions(params.clone(), options.instructions());
            planner.set_map(drawn(!is_zone));
            planner.set_keepout(is_zone.then(|| drawn(true)));
            let (leaving, arriving) = (planner.plan(start, clear), planner.plan(clear, goal));
            assert_eq!(leaving.fallback, [Fallback::EscapeStart], "{name} on {resolution} m: {}", leaving.detail);
            assert_eq!(arriving.fallback, [Fallback::NearestGoal], "{name} on {resolution} m: {}", arriving.detail);
            let exit = leaving.poses.iter().find(|&&pose| planner.plan(pose, clear).fallback.is_empty());
            let (exit, end) = (*exit.expect("an escape ends"), arriving.poses[arriving.poses.len() - 1]);
            let plans = [[start, clear], [exit, clear], [clear, goal], [clear, end]]
                .map(|[start, goal]| best_time(options, || planner.plan(start, goal)));
            let pass = tiled_pass(&planner, start.position, options);
            row(&format!("{name} | {resolution}"), &[&plans[..], &[pass]].concat());
        }
    }
}

/// The time of a tiled Dijkstra over all cells within the tolerance of a place, with the blocked ones opened.
fn tiled_pass(planner: &Planner, place: Point, options: &Options) -> f64 {
    let (costs, params) = (planner.costs().expect("a map was set"), planner.params());
    let (geometry, resolution) = (costs.geometry(), costs.geometry().resolution());
    let centre = geometry.cell_at(place).expect("on the map");
    let reach =
        Region::from(centre).grown((params.start_tolerance / resolution) as i32).intersection(geometry.bounds());
    let cropped = Geometry::new(reach.width() as u64, reach.height() as u64, resolution, Pose::default());
    let opened = reach.cells().map(|cell| costs.cost(cell).min(MAX_PASSABLE)).collect();
    let grid = CostGrid::from_costs(cropped.expect("a part of the map"), opened);
    let (source, last) = (centre.offset(-reach.min.x, -reach.min.y), grid.geometry().bounds().end.offset(-1, -1));
    let mut search = TiledSearch::new(params.cost_weight, false, options.instructions()).expect("the usual weight");
    best_time(options, || {
        search.forget();
        search.aim(&grid, source, source).expect("every cell is open");
        [(0, 0), (last.x, 0), (0, last.y), (last.x, last.y)].map(|(x, y)| search.cost_to_go(&grid, Cell::new(x, y)))
    })
}

fn best_time<T>(options: &Options, mut work: impl FnMut() -> T) -> f64 {
    (0..options.rounds).map(|_| timed(&mut work).1).fold(f64::MAX, f64::min)
}

pub fn wide_inflation(options: &Options) {
    table("A ring of obstacles 5 m across appears", "cell, m | inflation_radius 0.7, ms | 1.5");
    for resolution in [0.05, 0.02, 0.01] {
        let side = (12.0 / resolution) as u64;
        let geometry = Geometry::new(side, side, resolution, Pose::default()).expect("within the limits");
        let map = OccupancyMap::new(geometry, vec![0; geometry.cell_count()]).expect("one value a cell");
        let (middle, radius) = (side as i32 / 2, (2.5 / resolution) as i32);
        let is_ring = |cell: Cell| f64::from(cell.x - middle).hypot(f64::from(cell.y - middle)) as i32 == radius;
        let ring = square_patch(&map, Cell::new(middle, middle), radius, |cell| 100 * i8::from(is_ring(cell)));
        let best = |inflation_radius| {
            let mut times = Times::default();
            for _ in 0..options.rounds {
                let mut planner = Planner::new(Params { inflation_radius, ..Params::default() });
                planner.set_map(map.clone());
                times.record(0, timed(|| planner.apply_patch(&ring).expect("it fits")).1);
            }
            times.median()
        };
        row(&resolution.to_string(), &[0.7, 1.5].map(best));
    }
}
