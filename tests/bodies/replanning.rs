//! Replans keep the route and rejoin it by a stretch that can be driven.

use fastrand::Rng;
use gridway::map::Pose;
use gridway::path::{Direction, stretches};
use gridway::{Plan, Status};

use crate::oracle::{check_drive, turn_between};
use crate::robots::*;
use crate::worlds::*;

fn passes_above(plan: &Plan) -> bool {
    plan.poses.iter().find(|pose| pose.position.x > 8.0).unwrap().position.y > 5.0
}

#[test]
fn a_jittering_robot_keeps_its_side_until_that_side_closes() {
    for params in [car(1.0, false), car(1.0, true), cart(0.6, 0.6, 0.5)] {
        let mut planner = planner_on(floor(16.0, 10.0, |x, y| (x - 8.0).abs().max((y - 5.0).abs()) < 1.0), params);
        let (mut random, goal) = (Rng::with_seed(1), at(14.0, 5.0));
        let mut plan = drive(&mut planner, at(2.0, 5.0), goal);
        let side = passes_above(&plan);
        for _ in 0..30 {
            let start = Pose::new(2.0, 4.95 + 0.1 * random.f64(), 0.1 * random.f64() - 0.05);
            plan = replan(&mut planner, start, goal, &plan);
            assert!(plan.kept_route && passes_above(&plan) == side && plan.cusps == 0);
            assert_eq!(check_drive(&planner, &plan, start, goal), Ok(()));
        }
        planner.apply_patch(&filled(160, if side { 100 } else { 0 }, 2, 100, 100)).unwrap();
        assert!(!planner.still_clear(&plan, 0));
        plan = replan(&mut planner, at(2.0, 5.0), goal, &plan);
        assert!(!plan.kept_route && passes_above(&plan) != side);
    }
}

#[test]
fn a_robot_that_follows_its_replans_arrives() {
    let (mut replans, mut kept) = (0, 0);
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let mut planner = planner_on(door(1.6), random_robot(&mut random));
        let (mut robot, goal) = (Pose::new(2.0, 2.0, 6.0 * random.f64()), Pose::new(8.0, 3.5, 6.0 * random.f64()));
        let mut plan = drive(&mut planner, robot, goal);
        let (noise, first_poses) = (random.choice([0.0, 0.02]).unwrap(), plan.poses.len());
        let mut driven = 0;
        while plan.length > 1.0 {
            let on_path = plan.poses[7];
            let [x, y, yaw] = [(); 3].map(|()| noise * (random.f64() - 0.5));
            (robot, driven) =
                (Pose::new(on_path.position.x + x, on_path.position.y + y, on_path.yaw + yaw), driven + 7);
            plan = replan(&mut planner, robot, goal, &plan);
            assert!(plan.status == Status::Ok && driven < 2 * first_poses, "seed {seed}: {}", plan.detail);
            assert_eq!(check_drive(&planner, &plan, robot, goal), Ok(()), "seed {seed}");
            (replans, kept) = (replans + 1, kept + u32::from(plan.kept_route));
        }
    }
    assert!(kept * 10 > replans * 9, "{kept} of {replans} kept");
}

#[test]
fn a_door_that_opens_is_taken() {
    let wall = |is_open: bool| {
        floor(16.0, 10.0, move |x, y| (7.9..8.1).contains(&x) && y < 8.0 && !(is_open && (1.0..3.0).contains(&y)))
    };
    let mut planner = planner_on(wall(false), car(1.0, false));
    let (start, goal) = (at(2.0, 2.0), at(14.0, 2.0));
    let round = drive(&mut planner, start, goal);
    planner.set_map(wall(true));
    assert!(passes_above(&round) && !passes_above(&replan(&mut planner, start, goal, &round)));
}

#[test]
fn a_new_footprint_takes_effect_at_once() {
    let mut planner = planner_on(door(0.9), cart(0.45, 0.45, 0.5));
    let (start, goal) = (at(1.0, 3.0), at(9.0, 3.0));
    let empty = drive(&mut planner, start, goal);
    planner.set_params(cart(0.45, 0.45, 1.0));
    assert!(!planner.still_clear(&empty, 0));
    assert_eq!(replan(&mut planner, start, goal, &empty).status, Status::NoPath);
}

fn turning(poses: &[Pose]) -> f64 {
    poses.windows(2).map(|step| turn_between(step[0].yaw, step[1].yaw).abs()).sum()
}

#[test]
fn a_robot_a_centimetre_beside_a_turn_on_the_spot_does_not_turn_back_for_it() {
    let mut turns = 0;
    for seed in 0..200 {
        let mut random = Rng::with_seed(seed);
        let mut planner = planner_on(door(1.2), cart(0.6, 0.6, 0.5));
        let [start, goal] = [2.0, 8.0].map(|x| Pose::new(x, 1.0 + 4.0 * random.f64(), 6.3 * random.f64()));
        let plan = drive(&mut planner, start, goal);
        for turn in stretches(&plan.poses).into_iter().filter(|stretch| stretch.direction == Direction::Turn) {
            let (index, (sin, cos)) = (random.usize(turn.first..turn.end), (6.3 * random.f64()).sin_cos());
            let Pose { position, yaw } = plan.poses[index];
            let robot = Pose::new(position.x + 0.01 * cos, position.y + 0.01 * sin, yaw);
            let again = replan(&mut planner, robot, goal, &plan);
            let (before, after) = (turning(&plan.poses[index..]), turning(&again.poses));
            assert!(after < before + 1.5, "seed {seed}: it turns by {after}, and had {before} left");
            let end = again.poses[again.poses.len() - 1];
            assert!(
                again.goal_offset <= 0.025 && again.goal_yaw_offset < 1e-9 && again.fallback.is_empty(),
                "seed {seed}"
            );
            assert_eq!(check_drive(&planner, &again, robot, end), Ok(()), "seed {seed}");
            turns += 1;
        }
    }
    assert!(turns > 30, "{turns}");
}
