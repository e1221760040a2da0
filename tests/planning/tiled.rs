//! The tiled search against the plain one and an outside Dijkstra, on every instruction set here.

use fastrand::Rng;
use gridway::cost::CostGrid;
use gridway::map::{Cell, Pose};
use gridway::search::tiled::{InstructionSet, TiledSearch, Unsolved};
use gridway::search::{Algorithm, CellPath, Components, Connectivity, GridSearch, Heuristic, Outcome, unwatched};
use gridway::{Params, Status};

use crate::oracle::{self, assert_close};
use crate::worlds::*;

fn grid_of(width: i32, height: i32, mut cost: impl FnMut(i32, i32) -> u8) -> CostGrid {
    let geometry = geometry(width, height, 1.0, Pose::default());
    CostGrid::from_costs(geometry, geometry.bounds().cells().map(|cell| cost(cell.x, cell.y)).collect())
}

/// Noise, plateaus or an inflated map, in sizes around the multiples of a tile.
fn random_grid(random: &mut Rng) -> CostGrid {
    let [width, height] = [(); 2].map(|()| {
        let any = random.i32(1..140);
        random.choice([1, 2, 15, 16, 17, 30, 31, 32, 46, 64, 65, any, any, any, any, any]).unwrap()
    });
    let blocked = random.choice([0, 1, 10, 30, 40]).unwrap();
    let plateaus: Vec<u8> = (0..64).map(|_| random.choice([0, 0, 0, 1, 100, 252, 254]).unwrap()).collect();
    match random.u8(..4) {
        0 => grid_of(width, height, |_, _| if random.u8(..100) < blocked { 254 } else { 0 }),
        1 => grid_of(width, height, |_, _| if random.u8(..100) < blocked { 253 } else { random.u8(..=252) }),
        2 => grid_of(width + 60, height + 60, |x, y| plateaus[(x / 37 * 8 + y / 41) as usize]),
        _ => planner_on(random_map(random, 200), Params::default()).costs().unwrap().clone(),
    }
}

/// The route, which every instruction set must agree on to the cell.
fn route(grid: &CostGrid, start: Cell, goal: Cell, cost_weight: f64, is_guided: bool) -> Result<CellPath, Unsolved> {
    let algorithm = if is_guided { Algorithm::AStar } else { Algorithm::Dijkstra };
    route_by(&GridSearch { algorithm, cost_weight, ..Params::default().grid_search() }, grid, start, goal)
}

fn route_by(search: &GridSearch, grid: &CostGrid, start: Cell, goal: Cell) -> Result<CellPath, Unsolved> {
    let on = |set| TiledSearch::running(search, set).unwrap().route(grid, start, goal, &mut || true);
    let widest = on(InstructionSet::widest());
    for &set in &InstructionSet::available()[1..] {
        assert_eq!(on(set), widest, "on {}", set.name);
    }
    widest
}

fn cost_of(grid: &CostGrid, path: &CellPath, cost_weight: f64) -> f64 {
    path.cells()
        .zip(path.cells().skip(1))
        .map(|(from, to)| oracle::step(grid, from, to, cost_weight).expect("a legal step"))
        .sum()
}

#[test]
fn it_equals_the_plain_search_on_random_grids() {
    let mut routes = 0;
    for seed in 0..500 {
        let mut random = Rng::with_seed(seed);
        let grid = random_grid(&mut random);
        let mut components = Components::new(&grid);
        for _ in 0..4 {
            let [start, goal] = [(); 2].map(|()| random_cell(&mut random, grid.geometry()));
            let any = random.f64() * 5.0 + 0.01;
            let cost_weight = random.choice([2.0, 2.0, 0.0, 0.1, 1.0, 17.3, any]).unwrap();
            if !grid.is_passable(start) || !grid.is_passable(goal) {
                continue;
            }
            let plain = Params { cost_weight, ..Params::default() }.grid_search().run(&grid, start, goal, unwatched);
            let is_connected = components.reachable(&grid, start).contains(goal);
            match (route(&grid, start, goal, cost_weight, random.bool()), plain) {
                (Ok(path), Outcome::Found(plain)) if is_connected => {
                    assert_eq!((path.corners()[0], path.end()), (start, goal));
                    assert_close(cost_of(&grid, &path, cost_weight), plain.cost / grid.geometry().resolution(), seed);
                    routes += 1;
                }
                (Err(Unsolved::NoRoute), Outcome::Exhausted) if !is_connected => {}
                (tiled, _) => panic!("seed {seed}: the searches and the components disagree; tiled gave {tiled:?}"),
            }
        }
    }
    assert!(routes > 1000, "only {routes} routes were compared");
}

/// One corridor is all straight steps and the other nearly all diagonal, and their costs cross.
#[test]
fn it_tells_apart_corridors_that_nearly_tie() {
    for cost_weight in [2.0, 0.37, 1.0] {
        let is_diagonal = |x: i32, y: i32| (y - (400 - (x - 400).abs())).abs() <= 1;
        let at_tie = (2_f64.sqrt() - 1.0) * 252.0 / cost_weight * 790.0;
        for extra in (-150..150).step_by(20).filter(|_| at_tie < 790.0 * 251.0).chain([0]) {
            let total = at_tie.min(790.0 * 251.0) as i32 + extra;
            let grid = grid_of(801, 402, |x, y| match () {
                () if is_diagonal(x, y) || (y == 0 && !(5..795).contains(&x)) => 0,
                () if y == 0 => (total / 790 + i32::from(x - 5 < total % 790)) as u8,
                () => 254,
            });
            let (start, goal) = (Cell::new(0, 0), Cell::new(800, 0));
            let path = route(&grid, start, goal, cost_weight, true).unwrap();
            assert_close(
                cost_of(&grid, &path, cost_weight),
                oracle::least_cost(&grid, start, goal, cost_weight).unwrap(),
                extra,
            );
        }
    }
}

fn serpentine(side: i32) -> impl Fn(i32, i32) -> bool {
    move |x, y| y % 2 == 1 && x != if y % 4 == 1 { side - 1 } else { 0 }
}

#[test]
fn a_route_through_more_tiles_than_are_cached_is_read_back() {
    let grid = grid_of(40_000, 5, |x, y| if serpentine(40_000)(x, y) { 254 } else { (x % 7 == 0).into() });
    let wide = grid_of(1100, 1100, |x, y| if y == 550 && x > 0 { 254 } else { ((x * 7 + y * 3) % 5) as u8 });
    for (grid, start, goal) in
        [(grid, Cell::new(0, 0), Cell::new(20_000, 2)), (wide, Cell::new(1099, 545), Cell::new(1099, 555))]
    {
        let Outcome::Found(plain) = Params::default().grid_search().run(&grid, start, goal, unwatched) else {
            panic!("no route")
        };
        assert_close(cost_of(&grid, &route(&grid, start, goal, 2.0, false).unwrap(), 2.0), plain.cost, start);
    }
}

#[test]
fn a_route_too_long_for_32_bits_goes_on_in_64() {
    let grid = grid_of(601, 601, |x, y| if serpentine(601)(x, y) { 254 } else { 200 });
    let (start, goal) = (Cell::new(0, 0), Cell::new(600, 600));
    let path = route(&grid, start, goal, 2.0, true).unwrap();
    assert_close(cost_of(&grid, &path, 2.0), oracle::least_cost(&grid, start, goal, 2.0).unwrap(), start);
    let greedy = GridSearch { algorithm: Algorithm::Greedy, ..Params::default().grid_search() };
    assert_eq!(route_by(&greedy, &grid, start, goal), Ok(path));
}

#[test]
fn a_route_of_over_a_million_cells_is_optimal() {
    let mut planner =
        planner_on(walls(1501, 1501, serpentine(1501)), Params { max_planning_time: 600.0, ..point_robot() });
    let plan = planner.plan(at(0.025, 0.025), at(75.025, 75.025));
    assert_eq!(plan.status, Status::Ok);
    assert_close(plan.grid_cost, (751.0 * 1500.0 + 1500.0) * 0.05, "751 rows and the steps between them");
}

#[test]
fn extreme_cost_weights_are_optimal_too() {
    for (seed, cost_weight) in [1e-9, 1e-3, 0.02, 99.9, 800.0, 922.0, 1000.0].into_iter().cycle().take(56).enumerate() {
        let mut random = Rng::with_seed(seed as u64);
        let map = drawn_on(geometry(50, 50, 1.0, Pose::default()), |_, _| random.i8(0..64));
        let mut planner = planner_on(map, Params { cost_weight, ..point_robot() });
        let least =
            oracle::least_cost(planner.costs().unwrap(), Cell::new(0, 0), Cell::new(49, 30), cost_weight).unwrap();
        assert_close(planner.plan(at(0.5, 0.5), at(49.5, 30.5)).grid_cost, least, cost_weight);
    }
}

#[test]
fn every_option_keeps_its_promise() {
    let mut routes = 0;
    for seed in 0..1500 {
        let mut random = Rng::with_seed(seed);
        let grid = random_grid(&mut random);
        let [start, goal] = [(); 2].map(|()| random_cell(&mut random, grid.geometry()));
        let algorithms = [Algorithm::AStar, Algorithm::Dijkstra, Algorithm::WeightedAStar, Algorithm::Greedy];
        let any = 10_f64.powf(random.f64() * 9.0 - 6.0);
        let search = GridSearch {
            algorithm: random.choice(algorithms).unwrap(),
            heuristic: random.choice(Heuristic::ALL).unwrap(),
            heuristic_weight: random.choice([1.0, 1.05, 1.5, 4.0, 1000.0]).unwrap(),
            connectivity: random.choice(Connectivity::ALL).unwrap(),
            cost_weight: random.choice([2.0, 0.0, 1000.0, any, any]).unwrap(),
        };
        let plain = GridSearch { algorithm: Algorithm::Dijkstra, ..search }.run(&grid, start, goal, unwatched);
        let (tiled, Outcome::Found(least)) = (route_by(&search, &grid, start, goal), plain) else {
            assert_eq!(route_by(&search, &grid, start, goal), Err(Unsolved::NoRoute), "seed {seed}");
            continue;
        };
        let path = tiled.unwrap_or_else(|unsolved| panic!("seed {seed}, {search:?}: {unsolved}"));
        assert_eq!((path.corners()[0], path.end()), (start, goal));
        let is_straight = |run: &[Cell]| run[0].x == run[1].x || run[0].y == run[1].y;
        assert!(search.connectivity == Connectivity::Eight || path.corners().windows(2).all(is_straight));
        let overestimate = if search.heuristic.is_admissible(search.connectivity) { 1.0 } else { 2_f64.sqrt() };
        let promise = match search.algorithm {
            Algorithm::Dijkstra => 1.0,
            Algorithm::AStar => overestimate,
            Algorithm::WeightedAStar => overestimate * search.heuristic_weight,
            _ => f64::MAX,
        };
        let cost = cost_of(&grid, &path, search.cost_weight) * grid.geometry().resolution();
        assert!(cost <= least.cost * 1.0001 * promise, "seed {seed}, {search:?}: {cost} for {}", least.cost);
        routes += 1;
    }
    assert!(routes > 700, "only {routes} routes were compared");
}

#[test]
fn the_cost_to_go_is_the_least_from_any_cell() {
    let mut costs = 0;
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let grid = random_grid(&mut random);
        let [start, goal] = [(); 2].map(|()| random_cell(&mut random, grid.geometry()));
        let cost_weight = random.choice([2.0, 2.0, 0.0, 0.001, 777.7]).unwrap();
        let mut search = TiledSearch::new(cost_weight, true, InstructionSet::widest()).unwrap();
        assert_eq!(search.cost_to_go(&grid, start), None, "it has no goal yet");
        if search.aim(&grid, start, goal).is_err() {
            continue;
        }
        let mut cell = start;
        for _ in 0..16 {
            let least = grid.is_passable(cell).then(|| oracle::least_cost(&grid, cell, goal, cost_weight)).flatten();
            let found = search.cost_to_go(&grid, cell);
            assert_eq!(found.is_some(), least.is_some(), "seed {seed}");
            if let Some((found, least)) = found.zip(least) {
                assert_close(f64::from(found), least, seed);
                costs += 1;
            }
            let near = cell.offset(random.i32(-4..5), random.i32(-4..5));
            cell = if random.u8(..4) == 0 { random_cell(&mut random, grid.geometry()) } else { near };
        }
    }
    assert!(costs > 700, "only {costs} costs were compared");
}

#[test]
fn distances_that_lead_nowhere_are_reported() {
    let mut search = TiledSearch::new(2.0, true, InstructionSet::widest()).unwrap();
    let (start, goal) = (Cell::new(0, 0), Cell::new(60, 0));
    assert_eq!(search.least_cost(&grid_of(61, 1, |_, _| 0), start, goal, &mut || true), Ok(60.0));
    let changed_unannounced = grid_of(61, 1, |x, _| if x == 20 { 254 } else { 0 });
    assert_eq!(search.route(&changed_unannounced, start, goal, &mut || true), Err(Unsolved::Inconsistent));
}
