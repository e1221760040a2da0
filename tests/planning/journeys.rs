//! Waypoints, interruption, remembered routes, and finding the robot on a path.

use gridway::map::{Point, Pose};
use gridway::path::Progress;
use gridway::{Journey, Params, RouteChoice, Status};

use crate::worlds::*;

const SQUARE: [(f64, f64); 4] = [(5.0, 1.0), (5.0, 5.0), (1.0, 5.0), (1.0, 1.5)];

#[test]
fn a_round_robot_passes_each_waypoint_on_a_curve() {
    let mut planner = planner_on(walls(200, 120, |_, _| false), Params::default());
    let plan = planner.plan_through(at(1.0, 1.0), SQUARE.map(|(x, y)| at(x, y)));
    assert!(SQUARE.iter().all(|&(x, y)| plan.poses.iter().any(|pose| pose.position == Point::new(x, y))));
    let steps: Vec<_> = plan.poses.windows(2).map(|pair| pair[1].position - pair[0].position).collect();
    assert!(steps.iter().all(|step| (0.02..=0.05 + 1e-9).contains(&step.norm())));
    assert!(steps.windows(2).all(|pair| pair[0].angle(&pair[1]) < 0.25));
    assert!(planner.still_clear(&plan, 0) && (15.5..16.0).contains(&plan.length), "{}", plan.length);
}

#[test]
fn an_interrupted_journey_keeps_the_legs_that_are_still_safe() {
    let mut planner = planner_on(walls(200, 120, |_, _| false), Params::default());
    let mut journey = Journey::new(at(1.0, 1.0), SQUARE.map(|(x, y)| at(x, y)));
    let mut attempts = 0;
    let plan = loop {
        let mut polls = 0;
        let plan = planner.advance(&mut journey, &mut |scene| {
            polls += 1;
            scene.map().is_some() && polls < 3
        });
        attempts += 1;
        if attempts == 1 {
            assert!(journey.legs_done() > 0 && planner.partial_plan(&journey).is_some());
            planner.apply_patch(&filled(60, 18, 4, 4, 100)).unwrap();
        }
        if plan.status != Status::Cancelled || attempts > 10 {
            break plan;
        }
    };
    assert!(plan.status == Status::Ok && attempts > 1 && planner.still_clear(&plan, 0));
}

#[test]
fn a_remembered_route_is_kept_and_a_failure_names_its_leg() {
    let mut planner = planner_on(walls(200, 120, |_, _| false), Params::default());
    for (y, is_kept) in [(1.0, false), (1.05, true)] {
        let mut journey = Journey::new(at(1.0, y), SQUARE.map(|(x, y)| at(x, y)));
        journey.route = RouteChoice::Remembered;
        assert_eq!(planner.advance(&mut journey, &mut |_| true).kept_route, is_kept);
    }
    let plan = planner.plan_through(at(1.0, 1.0), [at(2.0, 2.0), at(50.0, 1.0)]);
    assert!(plan.status == Status::GoalOutsideMap && plan.detail.starts_with("leg 2 of 2"));
}

#[test]
fn a_robot_at_both_ends_of_a_round_trip_is_taken_to_be_at_its_start() {
    let mut planner = planner_on(walls(200, 120, |_, _| false), Params::default());
    let poses: Vec<Pose> = planner.plan_through(at(1.0, 1.0), [at(5.0, 1.0), at(5.0, 4.0), at(1.0, 1.02)]).poses;
    let from = Progress::locate(&poses, Point::new(1.0, 1.015));
    planner.apply_patch(&filled(70, 18, 4, 4, 100)).unwrap();
    assert!(from == 0 && !planner.scene().unsafe_poses(None, &poses, from).is_empty());
}
