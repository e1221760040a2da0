//! The delivered path: safe, cheap, even, straight in the open and round at the corners.

use std::f64::consts::PI;

use fastrand::Rng;
use gridway::map::Pose;
use gridway::search::{Algorithm, Connectivity};
use gridway::{Params, Plan, Planner, Request, Status};

use crate::oracle::{self, assert_close, check_path};
use crate::seeds;
use crate::worlds::*;

fn sharpest_turn(plan: &Plan) -> f64 {
    let along = &plan.poses[..plan.poses.len() - 1];
    along.windows(2).map(|pair| ((pair[1].yaw - pair[0].yaw + PI).rem_euclid(2.0 * PI) - PI).abs()).fold(0.0, f64::max)
}

#[test]
fn random_plans_keep_every_promise() {
    let mut delivered = 0;
    for seed in seeds(500) {
        let mut random = Rng::with_seed(seed);
        let params = Params { smooth: random.u8(..8) != 0, ..random_params(&mut random) };
        let mut planner = planner_on(random_map(&mut random, 130), params.clone());
        let grid = planner.costs().unwrap().clone();
        for _ in 0..4 {
            let [start, goal] = [(); 2].map(|()| random_pose(&mut random, grid.geometry()));
            let plan = planner.plan(start, goal);
            let [from, to] = [start, goal].map(|pose| grid.geometry().cell_at(pose.position).unwrap());
            let map = planner.map().unwrap();
            match oracle::least_cost(&grid, from, to, params.cost_weight) {
                _ if oracle::has_specks(map, &params, start) => {}
                Some(_) if [start, goal].iter().any(|&end| oracle::is_tight(map, &params, end)) => {}
                Some(least) => {
                    assert!(plan.status == Status::Ok && plan.fallback.is_empty(), "seed {seed}: {}", plan.detail);
                    assert_close(plan.grid_cost, least * grid.geometry().resolution(), seed);
                }
                None => assert!(plan.status != Status::Ok || !plan.fallback.is_empty(), "seed {seed}"),
            }
            if plan.status == Status::Ok {
                assert_eq!(check_path(&planner, &plan, start, goal), Ok(()), "seed {seed}");
                delivered += 1;
            }
        }
    }
    assert!(delivered > 1200, "only {delivered} paths were checked");
}

#[test]
fn no_segment_clips_a_one_cell_obstacle_whatever_the_algorithm() {
    let mut delivered = 0;
    for seed in seeds(400) {
        let mut random = Rng::with_seed(seed);
        let density = random.u8(2..30);
        let map =
            drawn_on(geometry(50, 40, 0.05, Pose::default()), |_, _| if random.u8(..100) < density { 100 } else { 0 });
        let [start, goal] = [(); 2].map(|()| random_pose(&mut random, map.geometry()));
        let algorithm = random
            .choice([Algorithm::AStar, Algorithm::AStar, Algorithm::Greedy, Algorithm::Dfs, Algorithm::Bfs])
            .unwrap();
        let connectivity = random.choice([Connectivity::Eight, Connectivity::Eight, Connectivity::Four]).unwrap();
        let mut planner = planner_on(map, Params { algorithm, connectivity, ..point_robot() });
        let plan = planner.plan(start, goal);
        if plan.status == Status::Ok {
            assert_eq!(check_path(&planner, &plan, start, goal), Ok(()), "seed {seed}");
            delivered += 1;
        }
    }
    assert!(delivered > 250);
}

#[test]
fn open_space_gives_one_straight_even_line() {
    let plan = planner_on(walls(200, 200, |_, _| false), Params::default()).plan(at(1.0, 1.0), at(9.0, 4.0));
    assert_close(plan.length, 73_f64.sqrt(), "length");
    assert!(sharpest_turn(&plan) < 1e-9);
    let spacing = plan.length / (plan.poses.len() - 1) as f64;
    assert!(plan.poses.windows(2).all(|pair| ((pair[1].position - pair[0].position).norm() - spacing).abs() < 1e-9));
}

#[test]
fn a_corner_with_room_is_round_even_and_wide() {
    let mut planner = planner_on(walls(200, 200, |x, y| x < 100 && y > 100), Params::default());
    let plan = planner.plan(at(1.0, 4.0), at(6.0, 9.0));
    assert!(sharpest_turn(&plan) < 0.3, "{}", sharpest_turn(&plan));
    let steps = plan.poses.windows(2).map(|pair| (pair[1].position - pair[0].position).norm());
    assert!(steps.fold(f64::MAX, f64::min) > 0.048);
    let clearance =
        plan.poses.iter().map(|pose| (pose.position - at(4.975, 5.075).position).norm()).fold(f64::MAX, f64::min);
    assert!(clearance > 0.6, "{clearance}");
}

#[test]
fn a_long_route_with_little_to_spare_still_gets_round_corners() {
    let maze = gridway::map::load(concat!(env!("CARGO_MANIFEST_DIR"), "/maps/maze.yaml").as_ref()).unwrap();
    let plan = planner_on(maze, Params::default()).plan(at(0.8, 0.8), at(32.3, 23.3));
    let sharp = plan.poses.windows(2).filter(|pair| (pair[1].yaw - pair[0].yaw).cos() < 0.5_f64.cos()).count();
    assert!(plan.length > 100.0 && sharp < 10, "{sharp} sharp turns");
}

#[test]
fn a_path_does_not_ride_the_edge_of_dearer_cells() {
    let map = drawn_on(geometry(100, 100, 0.05, Pose::default()), |_, y| if y < 40 { 60 } else { 0 });
    let plan = planner_on(map, Params::default()).plan(at(1.0, 2.0), at(4.0, 2.0));
    assert!(plan.poses[1..plan.poses.len() - 1].iter().all(|pose| pose.position.y > 2.0 + 1e-6));
}

#[test]
fn ends_on_the_corners_of_dearer_cells_add_no_more_than_their_offsets() {
    let mut random = Rng::with_seed(1);
    for _ in 0..100 {
        let geometry = geometry(12, 12, 0.05, Pose::new(0.3, 0.7, random.f64()));
        let mut planner = planner_on(drawn_on(geometry, |_, _| -i8::from(random.u8(..3) == 0)), Params::default());
        for _ in 0..100 {
            let [start, goal] = [(); 2].map(|()| random_pose(&mut random, &geometry));
            let plan = planner.plan(start, goal);
            assert_eq!(check_path(&planner, &plan, start, goal), Ok(()), "{start} to {goal}");
        }
    }
}

#[test]
fn a_narrow_l_corridor_keeps_the_radius() {
    let is_corridor =
        |x, y| ((10..90).contains(&x) && (10..22).contains(&y)) || ((78..90).contains(&x) && (10..90).contains(&y));
    let mut planner = planner_on(walls(100, 100, |x, y| !is_corridor(x, y)), Params::default());
    let (start, goal) = (at(0.8, 0.8), at(4.2, 4.2));
    let plan = planner.plan(start, goal);
    assert!(plan.status == Status::Ok && plan.fallback.is_empty());
    assert_eq!(check_path(&planner, &plan, start, goal), Ok(()));
}

#[test]
fn a_corner_too_tight_to_cut_leaves_no_tiny_step() {
    let mut planner = planner_on(walls(20, 20, |x, y| x != 15 && y != 2), point_robot());
    for shift in [0.0, 0.0001, 0.013, 0.049] {
        let (start, goal) = (at(0.125 + shift, 0.125), at(0.775, 0.9));
        let plan = planner.plan(start, goal);
        assert!(plan.poses.windows(2).all(|pair| (pair[1].position - pair[0].position).norm() > 0.045), "{shift}");
        assert_eq!(check_path(&planner, &plan, start, goal), Ok(()));
    }
}

#[test]
fn a_goal_at_the_start_is_a_plan_of_one_or_two_poses() {
    for smooth in [true, false] {
        let mut planner = planner_on(walls(50, 50, |_, _| false), Params { smooth, ..Params::default() });
        for (goal, poses) in [(Pose::new(1.02, 1.02, 1.57), 2), (Pose::new(1.01, 1.01, 1.57), 1)] {
            let plan = planner.plan(at(1.01, 1.01), goal);
            assert_eq!((plan.poses.len(), plan.poses.last()), (poses, Some(&goal)));
        }
    }
}

#[test]
fn the_last_pose_has_the_goals_yaw_and_the_others_face_ahead() {
    let plan = planner_on(walls(100, 50, |_, _| false), Params::default()).plan(at(1.0, 1.0), Pose::new(4.0, 1.0, PI));
    let (last, others) = plan.poses.split_last().unwrap();
    assert!(last.yaw == PI && others.iter().all(|pose| pose.yaw.abs() < 1e-9));
}

#[test]
fn poses_run_along_cell_centres_not_corners() {
    for (origin, smooth) in [(0.0, true), (-10.0, true), (0.0, false)] {
        let map = drawn_on(geometry(10, 5, 1.0, at(origin, origin)), |_, y| if y == 2 { 0 } else { 100 });
        let plan = planner_on(map, Params { smooth, ..point_robot() })
            .plan(at(origin + 0.5, origin + 2.5), at(origin + 9.5, origin + 2.5));
        assert_eq!(plan.poses.len(), 10);
        assert!(plan.poses.iter().all(|pose| (pose.position.y - origin - 2.5).abs() < 1e-9));
    }
}

#[test]
fn unknown_space_is_crossed_only_if_allowed_and_is_reported() {
    let map = drawn_on(geometry(100, 40, 0.05, Pose::default()), |x, _| if x >= 50 { -1 } else { 0 });
    let mut planner = planner_on(map, Params::default());
    let plan = planner.plan(at(1.0, 1.0), at(4.0, 1.0));
    assert!((plan.unknown_length - 1.5).abs() < 0.05, "{}", plan.unknown_length);
    assert_eq!(planner.plan(at(1.0, 1.0), at(2.0, 1.0)).unknown_length, 0.0);
    planner.set_params(Params { allow_unknown: false, ..Params::default() });
    let refused = planner.plan(at(1.0, 1.0), at(4.0, 1.0));
    assert!(refused.status == Status::GoalOccupied && refused.detail.contains("allow_unknown"));
}

#[test]
fn bad_requests_name_their_cause() {
    assert_eq!(Planner::new(Params::default()).plan(at(0.0, 0.0), at(1.0, 1.0)).status, Status::NoMap);
    let mut planner = planner_on(walls(50, 50, |_, _| false), Params::default());
    let inside = at(1.0, 1.0);
    for (start, goal, status) in [
        (inside, at(4.5, 1.0), Status::GoalOutsideMap),
        (inside, at(1e300, -1e300), Status::GoalOutsideMap),
        (at(-0.001, 1.0), inside, Status::StartOutsideMap),
        (inside, at(f64::NAN, 1.0), Status::InvalidGoal),
        (inside, Pose::new(1.0, 1.0, f64::INFINITY), Status::InvalidGoal),
        (at(f64::NAN, 1.0), inside, Status::NoStart),
    ] {
        let plan = planner.plan(start, goal);
        assert!(plan.status == status && plan.poses.is_empty() && !plan.detail.is_empty(), "{plan:?}");
    }
}

#[test]
fn a_search_obeys_its_time_and_its_caller() {
    let maze = walls(1500, 1500, |x, y| y % 4 == 3 && (x - (y * 37) % 1500).abs() > 1);
    let (start, goal) = (at(0.025, 0.025), at(74.0, 74.825));
    for algorithm in [Algorithm::AStar, Algorithm::Bidirectional] {
        let mut planner = planner_on(maze.clone(), Params { algorithm, max_planning_time: 1e-4, ..point_robot() });
        assert_eq!(planner.plan(start, goal).status, Status::Timeout);
        planner.set_params(Params { algorithm, ..point_robot() });
        let mut polls = 0;
        let keep_going = &mut || {
            polls += 1;
            polls < 3
        };
        let plan = planner.plan_with(Request { start, goal, previous: None, keep_going });
        assert!(plan.status == Status::Cancelled && plan.expanded < 100_000, "{}", plan.expanded);
    }
}

#[test]
fn a_short_plan_does_the_same_work_on_any_size_of_map() {
    let plan_on = |side| {
        planner_on(walls(side, side, |x, y| ring(x, y, (60, 55)) < 8), Params::default())
            .plan(at(1.0, 2.5), at(5.0, 3.0))
    };
    let (small, large) = (plan_on(200), plan_on(4000));
    assert_eq!((small.expanded, small.poses), (large.expanded, large.poses));
}

#[test]
fn a_plan_depends_on_no_earlier_one() {
    let mut random = Rng::with_seed(5);
    let map = walls(300, 300, |x, y| x % 60 < 10 && y % 70 < 25);
    let mut warm = planner_on(map.clone(), Params::default());
    let goal = at(14.0, 13.0);
    for _ in 0..20 {
        let start = random_pose(&mut random, map.geometry());
        assert_eq!(warm.plan(start, goal).poses, planner_on(map.clone(), Params::default()).plan(start, goal).poses);
    }
}

#[test]
fn a_map_far_from_the_origin_plans_like_one_at_it() {
    let length_at = |offset: f64| {
        let map =
            drawn_on(
                geometry(100, 100, 0.05, at(offset, -offset)),
                |x, y| if ring(x, y, (50, 50)) < 9 { 100 } else { 0 },
            );
        let mut planner = planner_on(map, Params::default());
        let plan = planner.plan(at(offset + 0.51, 2.41 - offset), at(offset + 4.51, 2.41 - offset));
        assert!(planner.still_clear(&plan, 0));
        plan.length
    };
    assert_close(length_at(5e6), length_at(0.0), "UTM coordinates");
}
