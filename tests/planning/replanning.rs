//! Replanning: as good as from scratch, and steady.

use fastrand::Rng;
use gridway::map::Pose;
use gridway::search::Algorithm;
use gridway::{Params, Plan, Status};

use crate::oracle::{assert_close, check_path};
use crate::seeds;
use crate::worlds::*;

#[test]
fn a_replan_costs_what_a_search_from_scratch_does() {
    let (mut compared, mut kept) = (0, 0);
    for seed in seeds(250) {
        let mut random = Rng::with_seed(seed);
        let map = random_map(&mut random, 220);
        let geometry = *map.geometry();
        let params = Params {
            switch_margin: random.choice([0.0, 0.05]).unwrap(),
            smooth: random.u8(..6) != 0,
            algorithm: random.choice([Algorithm::AStar, Algorithm::AStar, Algorithm::Dijkstra]).unwrap(),
            ..random_params(&mut random)
        };
        let (mut planner, mut scratch) = (planner_on(map.clone(), params.clone()), planner_on(map, params));
        let [mut start, goal] = [(); 2].map(|()| random_pose(&mut random, &geometry));
        let mut previous = planner.plan(start, goal);
        let mut placed = Vec::new();
        for step in 0..30 {
            for _ in 0..random.u8(..3) {
                let mut patch = random_patch(&mut random, &geometry);
                match placed.pop_if(|_| random.u8(..3) == 0) {
                    Some((x, y, width, height)) => patch = filled(x, y, width, height, 0),
                    None => placed.push((patch.x, patch.y, patch.width, patch.height)),
                }
                assert_eq!(planner.apply_patch(&patch), scratch.apply_patch(&patch));
            }
            match (random.u8(..8), previous.poses.get(random.usize(..8))) {
                (0, _) => start = random_pose(&mut random, &geometry),
                (1..4, Some(&pose)) => start = pose,
                (4..6, Some(pose)) => {
                    start = at(pose.position.x + random.f64() * 0.4 - 0.2, pose.position.y + random.f64() * 0.4 - 0.2)
                }
                _ => {}
            }
            let (plan, fresh) = (replan(&mut planner, start, goal, &previous), scratch.plan(start, goal));
            assert_eq!((plan.status, &plan.fallback), (fresh.status, &fresh.fallback), "seed {seed}, step {step}");
            if plan.status == Status::Ok {
                assert_close(plan.grid_cost, fresh.grid_cost, (seed, step));
                assert_eq!(check_path(&planner, &plan, start, goal), Ok(()), "seed {seed}, step {step}");
                (compared, kept) = (compared + 1, kept + u32::from(plan.kept_route));
                previous = plan;
            }
        }
    }
    assert!(compared > 3000 && kept > 800, "{compared} compared, {kept} kept");
}

fn passes_above(plan: &Plan) -> bool {
    plan.poses.iter().find(|pose| pose.position.x > 5.0).unwrap().position.y > 5.0
}

#[test]
fn a_jittering_robot_keeps_its_side_until_that_side_closes() {
    for (algorithm, smooth) in [(Algorithm::AStar, true), (Algorithm::AStar, false), (Algorithm::Bidirectional, true)] {
        let block = |x, y| (80..120).contains(&x) && (80..120).contains(&y);
        let mut planner = planner_on(walls(200, 200, block), Params { algorithm, smooth, ..Params::default() });
        let (mut random, goal) = (Rng::with_seed(1), at(9.0, 5.0));
        let mut plan = planner.plan(at(1.0, 5.0), goal);
        let side = passes_above(&plan);
        for _ in 0..50 {
            let start = at(1.0 + f64::from(random.i8(-1..=1)) * 0.05, 5.0 + f64::from(random.i8(-1..=1)) * 0.05);
            plan = replan(&mut planner, start, goal, &plan);
            assert!(plan.kept_route && passes_above(&plan) == side, "{algorithm}, smooth {smooth}");
        }
        planner.apply_patch(&filled(100, if side { 100 } else { 0 }, 2, 100, 100)).unwrap();
        assert!(!planner.still_clear(&plan, 0));
        plan = replan(&mut planner, at(1.0, 5.0), goal, &plan);
        assert!(!plan.kept_route && passes_above(&plan) != side);
    }
}

/// The margin is a part of the stretch that differs, so a long shared corridor does not hide a saving.
#[test]
fn a_route_is_left_only_for_a_clear_saving() {
    for (top, switches) in [(119, false), (104, true)] {
        let is_wall =
            |x, y: i32| ((80..120).contains(&x) && (78..=top).contains(&y)) || (x > 180 && (y - 100).abs() > 20);
        let open = walls(2000, 200, is_wall);
        let mut planner = planner_on(open.clone(), Params::default());
        planner.apply_patch(&filled(100, 100, 1, 100, 100)).unwrap();
        let (start, goal) = (at(2.0, 5.0), at(99.0, 5.0));
        let below = planner.plan(start, goal);
        planner.set_map(open);
        assert!(!passes_above(&below));
        assert_eq!(passes_above(&replan(&mut planner, start, goal, &below)), switches, "top {top}");
        assert!(passes_above(&planner.plan(start, goal)));
    }
}

#[test]
fn a_route_outlives_a_moved_origin_and_a_new_resolution() {
    let drawn = |cells: i32, resolution: f64, origin: f64| {
        let inside = |cell: i32| (4.0..6.0).contains(&(origin + (f64::from(cell) + 0.5) * resolution));
        drawn_on(
            geometry(cells, cells, resolution, at(origin, origin)),
            |x, y| if inside(x) && inside(y) { 100 } else { 0 },
        )
    };
    let mut planner = planner_on(drawn(200, 0.05, 0.0), Params::default());
    let goal = at(9.0, 5.0);
    let mut plan = planner.plan(at(1.0, 5.1), goal);
    for (cells, resolution, origin) in [(260, 0.05, -1.013), (300, 0.04, -0.5), (200, 0.05, 0.0)] {
        assert!(planner.set_map(drawn(cells, resolution, origin)));
        plan = replan(&mut planner, at(1.0, 4.95), goal, &plan);
        assert!(plan.kept_route && passes_above(&plan));
        assert_eq!(check_path(&planner, &plan, at(1.0, 4.95), goal), Ok(()));
    }
}

#[test]
fn a_robot_that_strayed_starts_afresh() {
    let mut planner = planner_on(walls(200, 200, |_, _| false), Params::default());
    let plan = planner.plan(at(1.0, 5.0), at(9.0, 5.0));
    assert!(replan(&mut planner, at(3.0, 5.4), at(9.0, 5.0), &plan).kept_route);
    assert!(!replan(&mut planner, at(3.0, 5.6), at(9.0, 5.0), &plan).kept_route);
}

#[test]
fn moving_along_and_changes_elsewhere_search_next_to_nothing() {
    let mut planner =
        planner_on(walls(600, 600, |x, y| x % 200 == 150 && (y + x / 200 * 300) % 600 > 100), Params::default());
    let goal = Pose::new(29.0, 20.0, 1.0);
    let first = planner.plan(at(1.0, 20.0), goal);
    let moved = replan(&mut planner, first.poses[20], goal, &first);
    planner.apply_patch(&filled(400, 590, 4, 4, 100)).unwrap();
    let changed = replan(&mut planner, first.poses[20], goal, &moved);
    assert!(moved.kept_route && changed.kept_route);
    assert!((moved.expanded + changed.expanded) * 20 < first.expanded);
}

#[test]
fn an_unsmoothed_route_is_rejoined_cell_by_cell_and_without_a_new_search() {
    let is_wall = |x, y| x % 200 == 150 && (y + x / 200 * 300) % 600 > 100;
    let mut planner = planner_on(walls(600, 600, is_wall), Params { smooth: false, ..Params::default() });
    let (goal, geometry) = (at(29.01, 20.02), *planner.map().unwrap().geometry());
    let first = planner.plan(at(1.0, 20.0), goal);
    for (index, aside) in [(20, 0.0), (40, 0.13), (60, -0.3)] {
        let start = at(first.poses[index].position.x + aside, first.poses[index].position.y);
        let plan = replan(&mut planner, start, goal, &first);
        assert!(plan.kept_route && plan.expanded * 20 < first.expanded, "{} of {}", plan.expanded, first.expanded);
        for step in plan.poses[1..plan.poses.len() - 1].windows(2) {
            let [from, to] = [step[0], step[1]].map(|pose| geometry.cell_at(pose.position).unwrap());
            assert!((geometry.centre(to) - step[1].position).norm() < 1e-9, "{}", step[1]);
            assert_eq!(ring(from.x, from.y, (to.x, to.y)), 1);
        }
    }
}

#[test]
fn only_the_path_ahead_must_be_clear() {
    let mut planner = planner_on(walls(200, 50, |_, _| false), Params::default());
    let plan = planner.plan(at(1.0, 1.0), at(9.0, 1.0));
    planner.apply_patch(&filled(60, 22, 1, 1, 100)).unwrap();
    assert!(!planner.still_clear(&plan, 0) && planner.still_clear(&plan, 60));
    planner.set_map(walls(100, 50, |_, _| false));
    assert!(!planner.still_clear(&plan, 60), "the map has shrunk away from under it");
}
