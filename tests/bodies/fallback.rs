//! Bodies that start in contact, goals that they cannot reach, and zones.

use std::f64::consts::{FRAC_PI_2, PI};

use gridway::map::Pose;
use gridway::{Fallback, Params, Request, Status};

use crate::robots::*;
use crate::worlds::*;

#[test]
fn a_body_in_contact_backs_out_and_never_goes_deeper() {
    for params in [cart(0.6, 0.6, 0.5), Params { min_turning_radius: 0.6, ..cart(0.3, 0.6, 0.5) }] {
        let mut planner = planner_on(floor(10.0, 6.0, |x, _| x > 8.0), Params { start_tolerance: 1.0, ..params });
        let plan = drive(&mut planner, at(7.45, 3.0), Pose::new(2.0, 3.0, PI));
        assert_eq!(plan.fallback, [Fallback::EscapeStart]);
        let nose = |pose: &Pose| pose.position.x + 0.6 * pose.yaw.cos() + 0.25 * pose.yaw.sin().abs();
        assert!(plan.poses.windows(2).all(|step| nose(&step[1]) <= nose(&step[0]).max(8.0) + 1e-6));
    }
}

#[test]
fn an_escape_is_bounded_and_never_leads_through_a_wall() {
    let mut planner = planner_on(floor(10.0, 6.0, |x, _| (5.0..5.05).contains(&x)), cart(0.6, 0.6, 0.5));
    assert_eq!(planner.plan(at(4.7, 3.0), at(8.0, 3.0)).status, Status::NoPath);
    assert_eq!(planner.plan(at(5.0, 3.0), at(8.0, 3.0)).status, Status::StartOccupied);
}

#[test]
fn a_car_whose_padding_touches_a_wall_pulls_away() {
    let mut planner = planner_on(floor(10.0, 6.0, |_, y| y < 1.0), car(1.0, false));
    assert_eq!(drive(&mut planner, at(2.0, 1.309), at(8.0, 3.0)).fallback, [Fallback::EscapeStart]);
}

#[test]
fn a_speck_under_a_body_is_no_obstacle() {
    let mut planner = planner_on(walls(200, 120, |x, y| (x, y) == (46, 61)), cart(0.6, 0.6, 0.5));
    assert!(drive(&mut planner, at(2.0, 3.0), at(8.0, 3.0)).length < 6.01);
}

#[test]
fn a_blocked_goal_is_approached_by_position_and_then_by_heading() {
    let mut planner = planner_on(floor(10.0, 6.0, |x, _| x > 8.0), cart(0.6, 0.6, 0.5));
    let turned = drive(&mut planner, at(2.0, 3.0), at(7.45, 3.0));
    assert!(turned.fallback == [Fallback::NearestGoal] && turned.goal_offset < 1e-4 && turned.goal_yaw_offset < 1.2);
    let moved = drive(&mut planner, at(2.0, 3.0), Pose::new(7.95, 3.0, FRAC_PI_2));
    assert!(
        moved.fallback == [Fallback::NearestGoal] && (0.2..0.36).contains(&moved.goal_offset),
        "{}",
        moved.goal_offset
    );
    assert_eq!(planner.plan(at(2.0, 3.0), at(8.5, 3.0)).status, Status::GoalOccupied);
}

#[test]
fn a_goal_that_a_car_cannot_drive_into_is_approached() {
    let mut planner = planner_on(floor(10.0, 6.0, |x, _| x > 8.0), car(1.0, false));
    let (start, backed_in) = (at(2.0, 3.0), Pose::new(7.5, 3.0, PI));
    assert_eq!(drive(&mut planner, start, backed_in).fallback, [Fallback::NearestGoal]);
    planner.set_params(Params { goal_tolerance: 0.0, ..car(1.0, false) });
    assert_eq!(planner.plan(start, backed_in).status, Status::NoPath);
}

#[test]
fn the_whole_body_stays_out_of_a_zone_past_the_edge_too() {
    let mut planner = planner_on(open_floor(10.0, 6.0), Params { inflation_radius: 0.0, ..cart(0.6, 0.6, 0.5) });
    for bottom in [-1.0, -2.0] {
        planner.set_keepout(Some(drawn_on(geometry(20, 20, 0.1, at(4.0, bottom)), |_, _| 100)));
        let plan = drive(&mut planner, at(1.0, 0.1), at(9.0, 0.1));
        assert!(
            plan.poses
                .iter()
                .filter(|pose| (4.0..6.0).contains(&pose.position.x))
                .all(|pose| pose.position.y > bottom + 2.25)
        );
    }
}

#[test]
fn a_search_obeys_its_time_and_its_caller() {
    let (start, goal) = (at(2.0, 8.0), at(14.0, 10.0));
    let mut planner =
        planner_on(crate::field_cases::bend(0.7), Params { max_planning_time: 1e-4, ..cart(0.6, 0.6, 0.5) });
    assert_eq!(planner.plan(start, goal).status, Status::Timeout);
    planner.set_params(cart(0.6, 0.6, 0.5));
    let mut polls = 0..8;
    let plan = planner.plan_with(Request { start, goal, previous: None, keep_going: &mut || polls.next().is_some() });
    assert_eq!(plan.status, Status::Cancelled);
}

#[test]
fn an_escape_does_not_trade_one_obstacle_for_another() {
    // Its tail is in a wall, and the only way out leads onto a pole.
    let map = floor(6.0, 4.0, |x, y| {
        x < 2.0 || (y - 2.0).abs() > 0.3 || ((2.95..3.0).contains(&x) && (2.0..2.05).contains(&y))
    });
    let params = Params { footprint_padding: 0.0, ..cart(0.5, 0.5, 0.5) };
    let planner = planner_on(map, params);
    let poses = [at(2.44, 2.0), at(2.48, 2.0), at(2.52, 2.0)];
    assert_eq!(planner.scene().unsafe_poses(None, &poses, 0).first(), Some(&1));
}
