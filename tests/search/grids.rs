//! Cost grids, with every algorithm, heuristic and connectivity.

use std::f64::consts::SQRT_2;
use std::ops::ControlFlow;

use gridway::cost::CostGrid;
use gridway::map::{Cell, Geometry, Pose};
use gridway::search::{Algorithm, Connectivity, GridSearch, Heuristic, Outcome, Scores, unwatched};
use pathfinding::prelude as oracle;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const WORKED: [(&str, usize); 2] = [("S...# .##.# ..... .#.#. ....G", 8), ("S...#. .##.#. .#.... ...##. ##...G", 9)];

fn grid(width: usize, resolution: f64, costs: Vec<u8>) -> CostGrid {
    let geometry = Geometry::new(width as u64, (costs.len() / width) as u64, resolution, Pose::default()).unwrap();
    CostGrid::from_costs(geometry, costs)
}

fn drawn(picture: &str) -> CostGrid {
    let costs = picture.bytes().filter(|&byte| byte != b' ').map(|byte| if byte == b'#' { 254 } else { 0 });
    grid(picture.find(' ').unwrap(), 1.0, costs.collect())
}

fn far_corner(grid: &CostGrid) -> Cell {
    grid.geometry().bounds().end.offset(-1, -1)
}

fn search(algorithm: Algorithm, connectivity: Connectivity) -> GridSearch {
    GridSearch { algorithm, connectivity, heuristic: Heuristic::Auto, heuristic_weight: 1.5, cost_weight: 2.0 }
}

fn expansions(search: GridSearch, grid: &CostGrid) -> (Outcome<Cell>, Vec<(Cell, Scores)>) {
    let mut seen = Vec::new();
    let outcome = search.run(grid, Cell::new(0, 0), far_corner(grid), |&cell, scores| {
        seen.push((cell, scores));
        ControlFlow::Continue(())
    });
    (outcome, seen)
}

/// The steps from a cell, written out again from the cost model.
fn steps(grid: &CostGrid, search: GridSearch, from: Cell) -> Vec<(Cell, f64)> {
    let open = |dx, dy| grid.cost(from.offset(dx, dy)) < 253;
    let around = (-1..=1).flat_map(|dx| (-1..=1).map(move |dy| (dx, dy)));
    around
        .filter(|&(dx, dy)| (dx, dy) != (0, 0) && open(dx, dy) && open(dx, 0) && open(0, dy))
        .filter(|&(dx, dy)| dx * dy == 0 || search.connectivity == Connectivity::Eight)
        .map(|(dx, dy)| {
            let length = grid.geometry().resolution() * if dx * dy == 0 { 1.0 } else { SQRT_2 };
            let costs = f64::from(grid.cost(from)) + f64::from(grid.cost(from.offset(dx, dy)));
            (from.offset(dx, dy), length * (1.0 + search.cost_weight * costs / 504.0))
        })
        .collect()
}

fn check_promise(grid: &CostGrid, search: GridSearch, start: Cell, goal: Cell, best: Option<(f64, usize)>) {
    let route = search.run(grid, start, goal, unwatched).route();
    assert_eq!(route.is_some(), best.is_some(), "{search:?}");
    let Some((route, (least, fewest))) = route.zip(best) else { return };
    assert_eq!((route.states[0], *route.states.last().unwrap()), (start, goal));
    let price =
        |pair: &[Cell]| steps(grid, search, pair[0]).iter().find(|step| step.0 == pair[1]).expect("a legal step").1;
    assert!((route.states.windows(2).map(price).sum::<f64>() - route.cost).abs() < 1e-6, "{search:?}");
    let admissible = search.heuristic.is_admissible(search.connectivity);
    let factor = match search.algorithm {
        Algorithm::Bfs | Algorithm::Iddfs => return assert_eq!(route.states.len(), fewest, "{search:?}"),
        Algorithm::Dijkstra => 1.0,
        Algorithm::AStar | Algorithm::Bidirectional if admissible => 1.0,
        Algorithm::WeightedAStar if admissible => search.heuristic_weight,
        _ => return,
    };
    assert!(route.cost <= factor * least + 1e-6, "{search:?}: {} against {least}", route.cost);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_promise_holds(
        (width, mut costs) in (1..70usize, 1..45usize).prop_flat_map(|(width, height)| {
            (Just(width), vec(prop_oneof![5 => Just(0u8), 3 => 0..=252u8, 2 => 253..=254u8], width * height))
        }),
        ends in any::<[prop::sample::Index; 2]>(),
        cost_weight in prop_oneof![Just(0.0), 0.0..5.0],
        heuristic_weight in 1.0..3.0,
    ) {
        let ends = ends.map(|end| end.index(costs.len()));
        ends.iter().for_each(|&end| costs[end] %= 253);
        let [start, goal] = ends.map(|end| Cell::new((end % width) as i32, (end / width) as i32));
        let grid = grid(width, 0.05, costs);
        for connectivity in Connectivity::ALL {
            let base = GridSearch { cost_weight, heuristic_weight, ..search(Algorithm::AStar, connectivity) };
            let in_picometres = |&at: &Cell| steps(&grid, base, at).into_iter().map(|(to, cost)| (to, (cost * 1e12) as u64));
            let least = oracle::dijkstra(&start, in_picometres, |&at| at == goal).map(|(_, cost)| cost as f64 / 1e12);
            let fewest = oracle::bfs(&start, |at| in_picometres(at).map(|step| step.0), |&at| at == goal).map(|path| path.len());
            for algorithm in Algorithm::ALL {
                for heuristic in Heuristic::ALL {
                    check_promise(&grid, GridSearch { algorithm, heuristic, ..base }, start, goal, least.zip(fewest));
                }
            }
        }
    }
}

#[test]
fn the_worked_examples_take_8_and_9_steps_with_or_without_diagonals() {
    for (picture, steps) in WORKED {
        for connectivity in Connectivity::ALL {
            for algorithm in
                [Algorithm::AStar, Algorithm::Dijkstra, Algorithm::Bidirectional, Algorithm::Bfs, Algorithm::Iddfs]
            {
                let route = expansions(search(algorithm, connectivity), &drawn(picture)).0.route().unwrap();
                assert_eq!((route.states.len() - 1, route.cost), (steps, steps as f64), "{algorithm} {connectivity}");
            }
        }
    }
}

#[test]
fn the_trace_of_a_small_case_is_as_worked_by_hand() {
    let (_, seen) = expansions(search(Algorithm::AStar, Connectivity::Four), &drawn("S#. ..G"));
    let rows: Vec<_> = seen.iter().map(|(cell, scores)| (cell.x, cell.y, scores.f, scores.g, scores.h)).collect();
    assert_eq!(rows, [(0, 0, 3.0, 0.0, 3.0), (0, 1, 3.0, 1.0, 2.0), (1, 1, 3.0, 2.0, 1.0), (2, 1, 3.0, 3.0, 0.0)]);
}

#[test]
fn every_algorithm_stops_when_told_and_repeats_itself_exactly() {
    let open = grid(40, 0.05, vec![0; 1600]);
    for algorithm in Algorithm::ALL {
        let search = search(algorithm, Connectivity::Eight);
        assert_eq!(expansions(search, &open), expansions(search, &open));
        let mut calls = 0;
        let outcome = search.run(&open, Cell::new(0, 0), far_corner(&open), |_, _| {
            calls += 1;
            if calls == 10 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        assert_eq!((outcome, calls), (Outcome::Stopped, 10), "{algorithm}");
    }
}

#[test]
fn ties_on_open_ground_do_not_flood_it() {
    let (_, seen) = expansions(search(Algorithm::AStar, Connectivity::Eight), &grid(300, 0.05, vec![0; 300 * 120]));
    assert!(seen.len() < 900, "{}", seen.len());
}

#[test]
fn the_work_of_each_algorithm_is_linear_in_the_area_even_with_no_route() {
    let mut costs: Vec<u8> = (0..200 * 200usize).map(|index| (index * index / 7 % 250) as u8).collect();
    costs[150 * 200..151 * 200].fill(254);
    let halved = grid(200, 0.05, costs);
    for algorithm in Algorithm::ALL {
        let (outcome, seen) = expansions(search(algorithm, Connectivity::Eight), &halved);
        let visits = if algorithm == Algorithm::Iddfs { 13 } else { 1 };
        assert_eq!(outcome, Outcome::Exhausted);
        assert!(seen.len() <= visits * 200 * 200, "{algorithm}: {}", seen.len());
    }
}

#[test]
fn there_is_no_route_from_or_to_a_wall_or_a_cell_off_the_grid() {
    let grid = drawn("..# ...");
    for algorithm in Algorithm::ALL {
        for bad in [Cell::new(2, 0), Cell::new(-1, 0), Cell::new(0, 900)] {
            for (start, goal) in [(bad, Cell::new(0, 0)), (Cell::new(0, 0), bad)] {
                assert_eq!(
                    search(algorithm, Connectivity::Eight).run(&grid, start, goal, unwatched),
                    Outcome::Exhausted
                );
            }
        }
    }
}
