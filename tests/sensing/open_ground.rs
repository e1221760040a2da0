//! Planning with no map.

use gridway::map::{Point, Pose};
use gridway::sensor::{Measurement, Source, Viewpoint};
use gridway::{Params, Plan, Planner, Request, Status};

use crate::rig::{Rig, hall, with_sources};
use crate::stage::{Solid, laser, pose};

fn rolling(resolution: f64) -> Rig {
    Rig(Planner::new(with_sources(Source::default(), Params { rolling_window: true, resolution, ..Params::default() })))
}

fn keeps_off(plan: &Plan, solid: &Solid) -> bool {
    let gap = |at: Point| (at - at.sup(&solid.min.xy()).inf(&solid.max.xy())).norm();
    plan.poses.iter().all(|pose| gap(pose.position) >= 0.22)
}

#[test]
fn a_goal_at_any_distance_is_reached_round_the_marks_in_a_bounded_window() {
    for home in [Point::origin(), Point::new(512_345.0, 5_412_345.0)] {
        let (mut rig, start) = (rolling(0.1), Pose { position: home, yaw: 0.0 });
        let fence = Solid::new([home.x + 1.5, home.y - 1.0, 0.0], [home.x + 1.52, home.y + 1.0, 1.0]);
        rig.scan("a", [home.x, home.y, 0.2], &[fence]);
        for (x, y) in [(20.0, 0.0), (200.0, 0.0), (900.0, 500.0), (50_000.0, -3.0), (20.0, 0.0)] {
            let goal = Pose::new(home.x + x, home.y + y, 1.0);
            let plan = rig.0.plan(start, goal);
            assert_eq!(plan.status, Status::Ok, "{}", plan.detail);
            let last = plan.poses.last().unwrap();
            assert!((last.position - goal.position).norm() < 1e-6 && last.yaw == 1.0 && plan.poses[0].position == home);
            assert!(keeps_off(&plan, &fence) && rig.0.still_clear(&plan, 0));
            assert!(plan.length < f64::hypot(x, y) + 2.0 && rig.0.map().unwrap().geometry().cell_count() <= 1 << 24);
        }
    }
}

#[test]
fn a_robot_drives_kilometres_past_obstacles_and_leaves_their_marks_behind() {
    let (mut rig, goal) = (rolling(0.2), Pose::new(1500.0, 1500.0, 0.0));
    let rocks: Vec<_> = (1..30)
        .map(|rock| f64::from(rock) * 50.0)
        .map(|at| Solid::new([at - 0.4, at - 0.4, 0.0], [at + 0.4, at + 0.4, 1.0]))
        .collect();
    let (mut robot, mut previous) = (Pose::default(), None::<Plan>);
    for _ in 0..4000 {
        let sensor = pose([robot.position.x, robot.position.y, 0.2], 0.0, 0.0);
        let view = Viewpoint { robot: Some(sensor), ..Viewpoint::new(sensor) };
        let near: Vec<_> =
            rocks.iter().copied().filter(|rock| (rock.min.xy() - robot.position).norm() < 12.0).collect();
        rig.0.observe("a", &Measurement::Scan(laser(&sensor, 360, 0.1, &near)), &view).unwrap();
        let plan =
            rig.0.plan_with(Request { start: robot, goal, previous: previous.as_ref(), keep_going: &mut || true });
        assert_eq!(plan.status, Status::Ok, "{robot}: {}", plan.detail);
        let driven = &plan.poses[..plan.poses.len().min(if near.is_empty() { 30 } else { 5 })];
        assert!(near.iter().all(|rock| {
            driven.iter().all(|at| (at.position - nalgebra::center(&rock.min, &rock.max).xy()).amax() > 0.5)
        }));
        (robot, previous) = (driven[driven.len() - 1], Some(plan));
        if robot.position == goal.position {
            let oldest = std::cell::Cell::new(f64::MAX);
            rig.0.clear_obstacles(|mark| oldest.replace(oldest.get().min(mark.x)) < 0.0);
            assert!((1300.0..1460.0).contains(&oldest.get()), "the oldest mark is at x = {}", oldest.get());
            return;
        }
    }
    panic!("the robot got only to {robot}");
}

#[test]
fn a_car_sets_off_for_a_far_goal_on_a_path_that_it_can_drive() {
    let mut params = Params { rolling_window: true, resolution: 0.1, min_turning_radius: 2.0, ..Params::default() };
    params.set("footprint", "[[1.5, 0.5], [1.5, -0.5], [-0.3, -0.5], [-0.3, 0.5]]".into()).unwrap();
    let (mut planner, goal) = (Planner::new(params), Pose::new(-900.0, 700.0, 0.0));
    let plan = planner.plan(Pose::default(), goal);
    assert_eq!(plan.status, Status::Ok, "{}", plan.detail);
    assert!(planner.still_clear(&plan, 0) && (plan.poses.last().unwrap().position - goal.position).norm() < 1e-6);
    for step in plan.poses.windows(2) {
        let turn = nalgebra::Rotation2::new(step[1].yaw - step[0].yaw).angle().abs();
        assert!(turn <= (step[1].position - step[0].position).norm() / 1.99, "{} to {}", step[0], step[1]);
    }
}

#[test]
fn waypoints_may_leave_the_window_and_come_back() {
    let mut rig = rolling(0.1);
    let fence = Solid::new([1.5, -1.0, 0.0], [1.52, 1.0, 1.0]);
    rig.scan("a", [0.0, 0.0, 0.2], &[fence]);
    let waypoints = [(3000.0, 0.0), (3000.0, 800.0), (2000.0, 0.0), (-1.0, 0.0)].map(|(x, y)| Point::new(x, y));
    let plan = rig.0.plan_through(Pose::default(), waypoints);
    assert_eq!(plan.status, Status::Ok, "{}", plan.detail);
    assert!(keeps_off(&plan, &fence) && rig.0.still_clear(&plan, 0));
    assert!(waypoints.iter().all(|waypoint| plan.poses.iter().any(|pose| (pose.position - waypoint).norm() < 0.5)));
}

#[test]
fn a_real_map_takes_the_windows_place_and_without_either_there_is_no_path() {
    let (mut rig, start, goal) = (rolling(0.1), Pose::new(1.0, 1.0, 0.0), Pose::new(20.0, 1.0, 0.0));
    rig.0.set_params(Params::default());
    assert_eq!(rig.0.plan(start, goal).status, Status::NoMap);
    let mut rig = rolling(0.1);
    assert_ne!(rig.0.plan(start, Pose::new(f64::NAN, 1e300, 0.0)).status, Status::Ok);
    rig.0.set_map(hall(Pose::default(), 0.05, |_| 0));
    assert_eq!(rig.0.plan(start, goal).status, Status::GoalOutsideMap);
}

#[test]
fn the_line_beyond_the_window_crosses_no_keepout_zone() {
    let mut planner = Planner::new(Params { rolling_window: true, ..Params::default() });
    for (corner, status) in
        [([498.0, 498.0], Status::NoPath), ([500.1, 495.9], Status::NoPath), ([510.0, 490.0], Status::Ok)]
    {
        let geometry = gridway::map::Geometry::new(40, 40, 0.1, Pose::new(corner[0], corner[1], 0.0)).unwrap();
        planner.set_keepout(Some(gridway::map::OccupancyMap::new(geometry, vec![100; 1600]).unwrap()));
        let plan = planner.plan(Pose::default(), Pose::new(900.0, 900.0, 0.0));
        assert_eq!(plan.status, status, "{corner:?}: {}", plan.detail);
    }
}
