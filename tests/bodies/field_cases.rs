//! The cases that trouble users of other planners.

use std::f64::consts::{FRAC_PI_2, PI};

use gridway::map::{Point, Pose};
use gridway::robot::{Footprint, GoalHeading};
use gridway::{Fallback, Params, Status};

use crate::oracle::{check_drive, turn_between};
use crate::robots::*;
use crate::worlds::*;

#[test]
fn a_body_passes_a_door_that_its_circle_cannot_in_the_middle_and_square_to_it() {
    for (params, width) in [
        (cart(0.45, 0.45, 0.5), 0.9),
        (cart(0.45, 0.45, 0.94), 1.2),
        (car(1.0, false), 1.0),
        (cart(0.6, 0.6, 0.5), 0.9),
    ] {
        for (start, goal) in [(at(1.0, 1.0), at(9.0, 5.0)), (at(2.0, 5.0), Pose::new(8.0, 5.0, 1.0))] {
            let plan = drive(&mut planner_on(door(width), params.clone()), start, goal);
            let in_door = plan.poses.iter().find(|pose| pose.position.x >= 5.0).unwrap();
            assert!(
                plan.fallback.is_empty() && (in_door.position.y - 3.0).abs() < 0.08 && in_door.yaw.abs() < 0.15,
                "{width} m: {in_door}"
            );
        }
    }
}

#[test]
fn a_robot_parked_with_its_nose_at_a_wall_leaves_and_arrives() {
    let mut planner = planner_on(floor(10.0, 6.0, |x, _| x > 8.0), cart(0.75, 0.25, 1.0));
    let (parked, away) = (at(7.65, 3.0), Pose::new(2.0, 2.0, PI));
    let leaving = drive(&mut planner, parked, away);
    assert!(leaving.fallback == [Fallback::EscapeStart] && leaving.reverse_length <= 0.5);
    assert_eq!(drive(&mut planner, away, parked).fallback, []);
}

#[test]
fn a_goal_just_beside_a_car_takes_no_loop() {
    for shape in [car(0.5, false), Params { min_turning_radius: 0.5, ..Params::default() }] {
        for allow_reverse in [true, false] {
            let mut planner = planner_on(open_floor(10.0, 6.0), Params { allow_reverse, ..shape.clone() });
            let plan = drive(&mut planner, at(3.0, 3.0), at(3.3, 3.08));
            assert!(plan.length <= 0.6 && plan.fallback.is_empty() == allow_reverse, "{plan:?}");
            assert!(plan.goal_offset < 0.05 && plan.goal_yaw_offset <= 0.25);
        }
    }
}

#[test]
fn between_a_door_and_a_crate_the_room_is_shared_as_controllers_cut_corners() {
    let is_wall = |x: f64, y: f64| (5.9..6.1).contains(&y) && !(2.5..3.6).contains(&x);
    let map = floor(8.0, 12.0, |x, y| is_wall(x, y) || (x - 3.3).abs().max((y - 7.5).abs()) < 0.25);
    let params = Params { inflation_radius: 1.0, ..cart(0.6, 0.6, 0.5) };
    let (start, goal) = (Pose::new(3.05, 5.6, 1.57), Pose::new(4.16, 9.36, 1.4));
    let plan = drive(&mut planner_on(map.clone(), params.clone()), start, goal);
    let stouter = planner_on(map, Params { footprint_padding: 0.1, ..params });
    assert_eq!(crate::oracle::check_drive(&stouter, &plan, start, goal), Ok(()));
}

#[test]
fn a_pole_inside_the_outline_counts() {
    let params = Params { inflation_radius: 0.1, goal_tolerance: 0.0, ..cart(1.0, 0.2, 0.8) };
    let mut planner = planner_on(open_floor(10.0, 6.0), params);
    let (start, goal) = (at(2.0, 3.0), at(8.0, 3.0));
    let before = drive(&mut planner, start, goal);
    planner.apply_patch(&filled(148, 62, 1, 1, 100)).unwrap();
    assert_eq!(planner.plan(start, goal).status, Status::GoalOccupied);
    assert!(!planner.still_clear(&before, 0) && !planner.still_clear(&before, before.poses.len() - 1));
}

#[test]
fn the_reverse_penalty_decides_between_backing_up_and_driving_round() {
    let plan_with = |reverse_penalty| {
        drive(
            &mut planner_on(open_floor(16.0, 10.0), Params { reverse_penalty, ..car(1.0, true) }),
            at(11.0, 5.0),
            at(5.0, 5.0),
        )
    };
    let (backwards, forwards) = (plan_with(1.0), plan_with(10.0));
    assert!((backwards.length - 6.0).abs() < 1e-4 && (backwards.reverse_length - 6.0).abs() < 1e-4);
    assert!(forwards.length <= 13.5 && forwards.reverse_length == 0.0, "{}", forwards.length);
}

#[test]
fn an_aisle_is_passed_or_is_no_path() {
    for (width, status) in [(1.0, Status::Ok), (0.5, Status::NoPath)] {
        let aisle = floor(10.0, 6.0, |x, y| (3.0..7.0).contains(&x) && (y - 3.0).abs() > width / 2.0);
        let mut planner = planner_on(aisle, Params { min_turning_radius: 0.5, ..cart(0.45, 0.45, 0.62) });
        assert_eq!(planner.plan(at(1.0, 1.5), at(9.0, 4.0)).status, status);
    }
}

/// Two halls, joined by a passage with a right angle in it.
pub fn bend(width: f64) -> gridway::map::OccupancyMap {
    let is_passage = |x: f64, y: f64| {
        ((6.0..10.0 + width).contains(&x) && (2.0..2.0 + width).contains(&y))
            || ((10.0..10.0 + width).contains(&x) && y > 2.0)
    };
    floor(16.0, 12.0, |x, y| !(x < 6.0 || (x > 7.0 && y > 6.0) || is_passage(x, y)))
}

#[test]
fn a_bend_that_the_disc_passes_and_the_body_does_not_is_no_path() {
    for params in [cart(0.6, 0.6, 0.5), car(1.0, true), car(1.0, false)] {
        let (start, goal) = (at(2.0, 8.0), at(14.0, 10.0));
        let plan = planner_on(bend(0.7), params.clone()).plan(start, goal);
        assert!(plan.status == Status::NoPath && plan.expanded < 150_000, "{}, {}", plan.status, plan.expanded);
        assert_eq!(drive(&mut planner_on(bend(1.3), params), start, goal).fallback, []);
    }
}

#[test]
fn a_free_goal_heading_saves_turning_round() {
    for goal_heading in [GoalHeading::Any, GoalHeading::Either] {
        let plan = drive(
            &mut planner_on(open_floor(10.0, 10.0), Params { goal_heading, ..car(1.0, false) }),
            at(2.0, 5.0),
            Pose::new(8.0, 5.0, PI),
        );
        assert!(
            (plan.length - 6.0).abs() < 1e-4 && plan.poses.last().unwrap().yaw.abs() < 1e-6 && plan.fallback.is_empty()
        );
    }
}

#[test]
fn a_room_far_from_the_origin_gives_the_same_path() {
    for params in [car(1.0, true), cart(0.6, 0.6, 0.5)] {
        let path_at = |x: f64, y: f64| {
            let map =
                gridway::map::OccupancyMap::new(geometry(200, 120, 0.05, at(x, y)), door(1.2).data().to_vec()).unwrap();
            let plan = drive(
                &mut planner_on(map, params.clone()),
                Pose::new(x + 1.3, y + 1.1, 2.0),
                Pose::new(x + 8.7, y + 4.9, -1.0),
            );
            plan.poses.iter().map(|pose| pose.position - Point::new(x, y)).collect::<Vec<_>>()
        };
        let (near, far) = (path_at(0.0, 0.0), path_at(512_345.0, 5_412_345.0));
        assert!(near.len() == far.len() && near.iter().zip(&far).all(|(a, b)| (a - b).norm() < 1e-3));
    }
}

#[test]
fn waypoints_in_a_square_are_passed_on_the_move() {
    let corners = [(7.0, 2.0), (7.0, 7.0), (2.0, 7.0), (2.0, 3.0)].map(|(x, y)| Point::new(x, y));
    for params in [car(1.0, false), car(1.0, true), cart(0.6, 0.6, 0.5)] {
        let mut planner = planner_on(open_floor(10.0, 10.0), params);
        let plan = planner.plan_through(at(2.0, 2.0), corners);
        assert!(corners.iter().all(|corner| plan.poses.iter().any(|pose| pose.position == *corner)));
        assert!(
            plan.poses.windows(2).all(|step| step[0].position != step[1].position)
                && plan.cusps == 0
                && plan.length < 20.5
        );
        let last = plan.poses[plan.poses.len() - 1];
        assert_eq!(check_drive(&planner, &plan, at(2.0, 2.0), last), Ok(()));
    }
}

#[test]
fn open_ground_gives_no_wobble_and_a_turn_on_the_spot_only_where_an_arc_is_worse() {
    let mut planner = planner_on(open_floor(16.0, 10.0), cart(0.6, 0.6, 0.5));
    let turning = |plan: &gridway::Plan| {
        plan.poses.windows(2).map(|step| turn_between(step[0].yaw, step[1].yaw).abs()).sum::<f64>()
    };
    let stands = |plan: &gridway::Plan| plan.poses.windows(2).any(|step| step[0].position == step[1].position);
    let corner = drive(&mut planner, at(2.0, 2.0), Pose::new(12.0, 8.0, FRAC_PI_2));
    assert!(turning(&corner) < FRAC_PI_2 + 1e-6 && !stands(&corner));
    let about = drive(&mut planner, at(8.0, 5.0), Pose::new(8.0, 5.0, 3.0));
    assert!(about.length < 1e-4 && (turning(&about) - 3.0).abs() < 1e-6);
    assert_eq!(drive(&mut planner, at(8.0, 5.0), at(8.0, 5.0)).poses, [at(8.0, 5.0)]);
}

#[test]
fn a_car_backs_into_a_bay_with_one_cusp() {
    let bay = floor(10.0, 6.0, |x, y| y < 2.0 && !((4.5..5.5).contains(&x) && y > 0.4));
    let plan = drive(&mut planner_on(bay, car(1.0, true)), at(1.0, 3.5), Pose::new(5.0, 0.8, FRAC_PI_2));
    assert!(
        plan.cusps == 1 && plan.fallback.is_empty() && plan.length < 9.0,
        "{} cusps, {} m",
        plan.cusps,
        plan.length
    );
}

#[test]
fn a_hollow_in_the_body_may_hold_a_pole() {
    let fork = polygon(&[
        [-0.4, -0.4],
        [0.6, -0.4],
        [0.6, -0.25],
        [0.0, -0.25],
        [0.0, 0.25],
        [0.6, 0.25],
        [0.6, 0.4],
        [-0.4, 0.4],
    ]);
    let mut planner = planner_on(floor(10.0, 6.0, |x, y| (x - 8.0).hypot(y - 3.0) < 0.1), fork);
    assert_eq!(drive(&mut planner, Pose::new(2.0, 1.0, 1.0), at(7.7, 3.0)).fallback, []);
}

#[test]
fn a_bad_footprint_is_refused_by_its_fault_and_the_old_one_stays() {
    let many: Vec<_> =
        (0..200).map(|index| [f64::from(index) / 32.0].map(|angle| [angle.cos(), angle.sin()])[0]).collect();
    for (text, words) in [
        ("[[1, 1], [1, -1], [-1, 1], [-1, -1]]", "cross itself"),
        ("[[0, 0], [2, 0], [2, 1], [1, 0], [0, 1]]", "cross itself"),
        ("[[0, 0], [1, 1], [2, 2]]", "area"),
        ("[[1, 1], [1, 1], [1, 1]]", "area"),
        ("[[0, 0], [1, .nan], [0, 1]]", "finite"),
        ("[[0, 0], [1, 0]]", "three or more"),
        ("[[300, 200], [300, -200], [-300, 0]]", "metres"),
        (&format!("{many:?}"), "128 corners"),
    ] {
        let mut params = cart(0.5, 0.5, 0.5);
        let error = params.set("footprint", text.into()).unwrap_err().to_string();
        assert!(error.starts_with("footprint") && error.contains(words) && params == cart(0.5, 0.5, 0.5), "{error}");
    }
    let closed: Footprint = "[[.3, .2], [.3, 0], [.3, -.2], [-.2, 0], [.3, .2]]".parse().unwrap();
    assert_eq!(closed.corners().len(), 3);
}
