//! Blocked starts, and goals that are blocked or cut off.

use fastrand::Rng;
use gridway::map::{Cell, Point, Pose, Region, cells_along};
use gridway::{Fallback, Params, Status};
use pathfinding::prelude::bfs_reach;

use crate::oracle::{check_path, least_cost};
use crate::seeds;
use crate::worlds::*;

#[test]
fn a_start_beside_a_wall_escapes_without_losing_clearance() {
    for smooth in [true, false] {
        let mut planner = planner_on(walls(100, 100, |x, _| x == 20), Params { smooth, ..Params::default() });
        let (start, goal) = (at(1.125, 2.0), at(4.0, 4.0));
        let plan = planner.plan(start, goal);
        assert_eq!(plan.fallback, [Fallback::EscapeStart]);
        assert!(plan.poses[..20].windows(2).all(|pair| pair[1].position.x >= pair[0].position.x - 1e-9));
        assert_eq!(check_path(&planner, &plan, start, goal), Ok(()));
    }
}

#[test]
fn an_escape_never_crosses_a_wall_or_squeezes_past_one() {
    let mut planner = planner_on(walls(100, 100, |x, _| x == 20), Params::default());
    assert_eq!(planner.plan(at(1.075, 2.0), at(0.2, 2.0)).status, Status::NoPath);
    assert_eq!(planner.plan(at(1.025, 2.0), at(4.0, 2.0)).status, Status::StartOccupied);
    // A closet too small for the robot, with a door that is narrower still.
    planner.set_map(walls(100, 100, |x, y| ring(x, y, (50, 50)) == 3 && (x, y) != (53, 50)));
    assert_eq!(planner.plan(at(2.525, 2.525), at(4.5, 2.5)).status, Status::StartOccupied);
}

#[test]
fn an_escape_is_bounded_by_start_tolerance() {
    let mut planner = planner_on(walls(100, 100, |x, _| x == 20), Params { start_tolerance: 0.1, ..Params::default() });
    assert_eq!(planner.plan(at(1.175, 2.0), at(4.0, 2.0)).status, Status::Ok);
    assert_eq!(planner.plan(at(1.125, 2.0), at(4.0, 2.0)).status, Status::StartOccupied);
}

#[test]
fn a_robot_in_a_tight_doorway_leaves_on_the_goals_side() {
    let mut planner = planner_on(walls(100, 100, |x, y| x == 50 && (y - 50).abs() > 3), Params::default());
    for goal in [at(0.5, 2.5), at(4.5, 2.5)] {
        assert_eq!(planner.plan(at(2.525, 2.525), goal).fallback, [Fallback::EscapeStart]);
    }
}

#[test]
fn a_goal_on_a_pillar_is_moved_openly_or_refused() {
    let map = walls(100, 100, |x, y| (x, y) == (50, 50));
    let (start, goal) = (at(0.5, 0.5), Pose::new(2.525, 2.525, 1.0));
    let strict = planner_on(map.clone(), Params { goal_tolerance: 0.0, ..Params::default() }).plan(start, goal);
    assert_eq!(strict.status, Status::GoalOccupied);
    let plan = planner_on(map, Params::default()).plan(start, goal);
    assert_eq!(plan.fallback, [Fallback::NearestGoal]);
    assert!((plan.goal_offset - 0.25).abs() < 1e-9 && plan.poses.last().unwrap().yaw == 1.0);
}

#[test]
fn the_nearest_reachable_cell_is_chosen() {
    let mut moved = 0;
    for seed in seeds(200) {
        let mut random = Rng::with_seed(seed);
        let (half_width, half_height) = (random.i32(0..8), random.i32(0..8));
        let mut planner = planner_on(
            walls(70, 70, |x, y| (x - 35).abs() <= half_width && (y - 35).abs() <= half_height),
            Params::default(),
        );
        let grid = planner.costs().unwrap().clone();
        let goal = at(1.3 + random.f64(), 1.3 + random.f64());
        let cell = grid.geometry().cell_at(goal.position).unwrap();
        let open = Region::from(cell).grown(12).cells().filter(|&cell| grid.is_passable(cell));
        let nearest = open.map(|cell| (grid.geometry().centre(cell) - goal.position).norm()).fold(f64::MAX, f64::min);
        let plan = planner.plan(at(0.1, 0.1), goal);
        if nearest > 0.5 {
            assert_eq!(plan.status, Status::GoalOccupied, "seed {seed}");
        } else if !grid.is_passable(cell) {
            assert!((plan.goal_offset - nearest).abs() < 1e-9, "seed {seed}: {} is not {nearest}", plan.goal_offset);
            moved += 1;
        }
    }
    assert!(moved > 100);
}

#[test]
fn stopping_outside_a_shut_room_is_not_arriving() {
    for is_unknown_inside in [false, true] {
        let value = |x, y| match ring(x, y, (60, 60)) {
            20 => 100,
            ..20 if is_unknown_inside => -1,
            _ => 0,
        };
        let params = Params { allow_unknown: false, goal_tolerance: 0.6, ..Params::default() };
        let mut planner = planner_on(drawn_on(geometry(120, 120, 0.05, Pose::default()), value), params);
        for inside in [2.075, 2.275] {
            assert_ne!(planner.plan(at(0.5, 3.0), at(inside, 3.0)).status, Status::Ok, "{inside}");
        }
        assert_eq!(planner.plan(at(0.5, 3.0), at(2.025, 3.0)).fallback, [Fallback::NearestGoal], "in the wall itself");
    }
}

#[test]
fn a_hollow_pillar_is_one_obstacle() {
    let mut planner = planner_on(walls(100, 100, |x, y| ring(x, y, (50, 50)) == 3), Params::default());
    let plan = planner.plan(at(0.5, 0.5), at(2.525, 2.525));
    assert!(plan.fallback == [Fallback::NearestGoal] && (plan.goal_offset - 0.4).abs() < 1e-9);
}

#[test]
fn a_goal_behind_a_gap_too_narrow_is_approached() {
    let mut planner = planner_on(walls(100, 100, |x, y| x == 50 && (y - 50).abs() > 3), Params::default());
    let plan = planner.plan(at(0.5, 2.525), at(2.775, 2.525));
    assert!(plan.fallback == [Fallback::NearestGoal] && plan.poses.last().unwrap().position.x < 2.5);
}

#[test]
fn hopeless_requests_fail_without_a_search() {
    let is_wall = |x, y| ring(x, y, (500, 500)) <= 30 || ring(x, y, (1500, 500)) == 100 || y == 1500;
    let mut planner = planner_on(walls(2000, 2000, is_wall), Params::default());
    let (open, in_block, in_room, other_half) = (at(5.0, 5.0), at(25.0, 25.0), at(75.0, 25.0), at(50.0, 90.0));
    for (start, goal, status) in [
        (open, in_block, Status::GoalOccupied),
        (open, in_room, Status::NoPath),
        (in_room, open, Status::NoPath),
        (open, other_half, Status::NoPath),
    ] {
        let plan = planner.plan(start, goal);
        assert_eq!((plan.status, plan.expanded), (status, 0));
    }
}

#[test]
fn reachability_follows_every_change() {
    for seed in seeds(30) {
        let mut random = Rng::with_seed(seed);
        let map =
            drawn_on(geometry(150, 70, 0.05, Pose::default()), |_, _| if random.u8(..100) < 36 { 100 } else { 0 });
        let geometry = *map.geometry();
        let mut planner = planner_on(map, Params { goal_tolerance: 0.0, start_tolerance: 0.0, ..point_robot() });
        for _ in 0..25 {
            planner.apply_patch(&random_patch(&mut random, &geometry)).unwrap();
            let cells = [(); 2].map(|()| random_cell(&mut random, &geometry));
            let [start, goal] = cells.map(|cell| Pose { position: geometry.centre(cell), yaw: 0.0 });
            let (plan, least) =
                (planner.plan(start, goal), least_cost(planner.costs().unwrap(), cells[0], cells[1], 2.0));
            assert_eq!(
                (plan.status == Status::Ok, plan.expanded > 0),
                (least.is_some(), least.is_some()),
                "seed {seed}"
            );
        }
    }
}

/// A point robot fits every hollow, so a cell is in view if its line from the goal meets walls only at first.
#[test]
fn a_wide_tolerance_finds_the_nearest_cell_in_view() {
    let (mut moved, mut refused) = (0, 0);
    for seed in seeds(400) {
        let mut random = Rng::with_seed(seed);
        let (room, clutter, gap) = (random.i32(1..25), random.choice([0, 2, 15, 35]).unwrap(), random.i32(0..200));
        let thickness = random.i32(1..4);
        let is_wall = |x, y| (room..room + thickness).contains(&ring(x, y, (70, 60))) && x + y != gap + 30;
        let map = drawn_on(geometry(140, 130, 0.05, Pose::default()), |x, y| {
            100 * i8::from(x + y > 0 && (is_wall(x, y) || random.u8(..100) < clutter))
        });
        let goal_tolerance = random.choice([0.3, 2.0, 20.0]).unwrap();
        let mut planner = planner_on(map, Params { goal_tolerance, ..point_robot() });
        let (grid, start) = (planner.costs().unwrap().clone(), Cell::new(0, 0));
        let geometry = grid.geometry();
        let near = Cell::new(70 + random.i32(-room..=room), 60 + random.i32(-room..=room));
        let goal = if random.bool() {
            geometry.centre(near)
        } else {
            at(2.5 + 2.0 * random.f64(), 2.0 + 2.0 * random.f64()).position
        };
        let beside = |&cell: &Cell| [(1, 0), (0, 1), (-1, 0), (0, -1)].map(|(dx, dy)| cell.offset(dx, dy));
        let reachable = bfs_reach(start, |cell| beside(cell).into_iter().filter(|&cell| grid.is_passable(cell)));
        let is_in_view = |&centre: &Point| {
            let line = cells_along(geometry, goal, centre);
            line.skip_while(|&cell| !grid.is_passable(cell)).all(|cell| grid.is_passable(cell))
        };
        let distances = reachable.map(|cell| geometry.centre(cell)).filter(is_in_view).map(|at| (at - goal).norm());
        let nearest = distances.fold(f64::MAX, f64::min);
        let plan = planner.plan(at(0.025, 0.025), Pose { position: goal, yaw: 0.0 });
        if nearest > goal_tolerance + 1e-6 {
            assert_ne!(plan.status, Status::Ok, "seed {seed}");
            refused += 1;
        } else if plan.status != Status::Ok || !plan.fallback.is_empty() {
            assert!((plan.goal_offset - nearest).abs() < 1e-9, "seed {seed}: {} is not {nearest}", plan.goal_offset);
            moved += 1;
        }
    }
    assert!(moved > 20 && refused > 100, "{moved} moved and {refused} refused");
}
