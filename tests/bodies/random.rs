//! Random robots on random and real maps, and paths planted in clutter.
//!
//! `GRIDWAY_TEST_PLANS` sets how many plans each test checks, and `GRIDWAY_TEST_MAPS` the real maps.

use std::path::PathBuf;

use fastrand::Rng;
use gridway::map::{OccupancyMap, Pose};
use gridway::robot::GoalHeading;
use gridway::search::tiled::InstructionSet;
use gridway::{Params, Planner, Status};
use nalgebra::Isometry2;

use crate::oracle::{Outline, check_drive};
use crate::robots::*;
use crate::worlds::*;

fn plans_wanted(usually: usize) -> usize {
    std::env::var("GRIDWAY_TEST_PLANS").map_or(usually, |count| count.parse().unwrap())
}

fn seeds() -> impl Iterator<Item = u64> {
    std::env::var("GRIDWAY_TEST_SEED").map_or(0, |first| first.parse().unwrap())..
}

/// Plans between random poses, and returns how many paths it checked.
fn check_some(planner: &mut Planner, random: &mut Rng, context: &str) -> usize {
    let map = planner.map().unwrap().clone();
    let mut on_floor = || {
        let cells = std::iter::repeat_with(|| random_cell(random, map.geometry())).take(100);
        let cell = cells.reduce(|best, cell| if map.get(best) == Some(0) { best } else { cell });
        random_pose_in(random, map.geometry(), cell.unwrap())
    };
    let checked = (0..5).map(|_| (on_floor(), on_floor())).filter(|&(start, goal)| {
        let plan = planner.plan(start, goal);
        assert_ne!(plan.status, Status::Timeout, "{context}: {start:?} to {goal:?}");
        if plan.status == Status::Ok {
            assert_eq!(check_drive(planner, &plan, start, goal), Ok(()), "{context}: {start:?} to {goal:?}");
        }
        plan.status == Status::Ok
    });
    checked.count()
}

fn patient(random: &mut Rng) -> Params {
    Params {
        goal_heading: random
            .choice([GoalHeading::Exact, GoalHeading::Exact, GoalHeading::Either, GoalHeading::Any])
            .unwrap(),
        max_planning_time: 600.0,
        ..random_robot(random)
    }
}

#[test]
fn on_random_maps_no_step_overlaps_or_cannot_be_driven() {
    let mut checked = 0;
    for seed in seeds() {
        let mut random = Rng::with_seed(seed);
        let params =
            Params { allow_unknown: random.u8(..4) != 0, inflate_unknown: random.bool(), ..patient(&mut random) };
        let params = Params { final_approach: [0.0, 0.5, 1.7][seed as usize % 3], ..params };
        let geometry = *random_map(&mut random, 200).geometry();
        let mut planner = planner_on(drawn_on(geometry, |_, _| 0), params);
        for _ in 0..geometry.cell_count() / 1500 {
            planner.apply_patch(&random_patch(&mut random, &geometry)).unwrap();
        }
        checked += check_some(&mut planner, &mut random, &format!("seed {seed}"));
        if checked >= plans_wanted(600) {
            break;
        }
    }
}

#[test]
fn on_real_maps_no_step_overlaps_or_cannot_be_driven() {
    let bundled =
        || ["office", "warehouse"].map(|name| format!("{}/maps/{name}.yaml", env!("CARGO_MANIFEST_DIR")).into()).into();
    let paths: Vec<PathBuf> =
        std::env::var_os("GRIDWAY_TEST_MAPS").map_or_else(bundled, |all| std::env::split_paths(&all).collect());
    for path in &paths {
        let (mut planner, mut checked) = (planner_on(gridway::map::load(path).unwrap(), Params::default()), 0);
        for seed in seeds() {
            let mut random = Rng::with_seed(seed);
            planner.set_params(patient(&mut random));
            checked += (0..4)
                .map(|_| check_some(&mut planner, &mut random, &format!("{}, seed {seed}", path.display())))
                .sum::<usize>();
            if checked >= plans_wanted(150).div_ceil(paths.len()) {
                break;
            }
        }
    }
}

/// A random drive that stays well within a 10 x 10 m floor.
fn random_drive(random: &mut Rng, params: &Params) -> Vec<Pose> {
    let mut poses = vec![Pose::new(5.0, 5.0, random.f64() * 6.0)];
    for _ in 0..random.usize(2..7) {
        let gear = if params.allow_reverse && random.u8(..4) == 0 { -1.0 } else { 1.0 };
        let (side, radius) = (
            random.choice([-1.0, 0.0, 1.0]).unwrap(),
            // The planner's arcs are 0.2% wider than the least, so that their chords keep to it.
            1.003 * params.min_turning_radius + random.choice([0.0, 0.2, 1.0]).unwrap(),
        );
        let length = if side == 0.0 { 0.02 } else { 0.02_f64.min(0.04 * radius) };
        let turn = if radius == 0.0 { 0.04 * side } else { side * length / radius };
        for _ in 0..random.usize(15..70) {
            let last = poses[poses.len() - 1];
            let (sin, cos) = (last.yaw + turn / 2.0).sin_cos();
            let next = Pose::new(
                last.position.x + gear * length * cos,
                last.position.y + gear * length * sin,
                last.yaw + turn,
            );
            poses.extend(((next.position - at(5.0, 5.0).position).amax() < 3.9).then_some(next));
        }
    }
    poses
}

/// Clutter everywhere but within a cell of the padded body along a drive.
fn cluttered_around(random: &mut Rng, params: &Params, drive: &[Pose]) -> OccupancyMap {
    let (density, open) = (random.choice([2, 10, 100, 1000]).unwrap(), open_floor(10.0, 10.0));
    let outline = Outline::new(&open, params);
    // The planner's padding has square corners, and the poses are a little apart.
    let spare = 0.05 + 1.5 * outline.padding() + 0.002;
    let mut values: Vec<i8> = open.data().iter().map(|_| if random.u16(..1000) < density { 100 } else { 0 }).collect();
    for &pose in drive {
        let placed = Isometry2::new(pose.position.coords, pose.yaw);
        for cell in outline.cells_near(pose, spare).filter(|&cell| open.geometry().contains(cell)) {
            let value = &mut values[open.geometry().index(cell)];
            *value *= i8::from(*value != 0 && outline.to_cell(&placed, cell, spare) > spare);
        }
    }
    OccupancyMap::new(*open.geometry(), values).unwrap()
}

#[test]
fn a_path_planted_in_clutter_with_a_cell_to_spare_is_found() {
    let mut missed = Vec::new();
    for seed in seeds().take(plans_wanted(150)) {
        let mut random = Rng::with_seed(seed);
        let params =
            Params { goal_tolerance: 0.0, start_tolerance: 0.0, max_planning_time: 600.0, ..random_robot(&mut random) };
        let planted = random_drive(&mut random, &params);
        let (start, goal) = (planted[0], planted[planted.len() - 1]);
        let mut planner = planner_on(cluttered_around(&mut random, &params, &planted), params);
        let plan = planner.plan(start, goal);
        match plan.status {
            Status::Ok => assert_eq!(check_drive(&planner, &plan, start, goal), Ok(()), "seed {seed}"),
            status => missed.push((seed, status, plan.expanded)),
        }
    }
    assert_eq!(missed, []);
}

#[test]
fn every_instruction_set_gives_the_same_path() {
    let map = gridway::map::load(concat!(env!("CARGO_MANIFEST_DIR"), "/maps/office.yaml").as_ref()).unwrap();
    for params in [car(1.0, true), cart(0.6, 0.6, 0.5)] {
        let plan_on = |set| {
            let mut planner = Planner::with_instructions(params.clone(), set);
            planner.set_map(map.clone());
            drive(&mut planner, at(1.5, 7.5), Pose::new(22.0, 13.0, 1.57)).poses
        };
        let paths: Vec<_> = InstructionSet::available().into_iter().map(plan_on).collect();
        assert!(paths.iter().all(|path| *path == paths[0]));
    }
}
