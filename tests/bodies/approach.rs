//! With `final_approach`, a car is lined up before it comes near the goal.

use fastrand::Rng;
use gridway::map::Pose;
use gridway::path::stretches;
use gridway::{Params, Plan};

use crate::oracle::{check_drive, turn_between};
use crate::robots::*;
use crate::worlds::*;

const RADIUS: f64 = 1.7;

fn lining_up(params: Params) -> Params {
    Params { final_approach: RADIUS, ..params }
}

/// Whether, once within the radius of its end, it stays there, keeps its direction and has little turning left.
fn is_lined_up(plan: &Plan) -> bool {
    let Pose { position: goal, yaw } = plan.poses[plan.poses.len() - 1];
    let is_near = |pose: &Pose| (pose.position - goal).norm() < RADIUS - 1e-6;
    let end = &plan.poses[plan.poses.iter().position(is_near).unwrap()..];
    end.iter().all(|pose| is_near(pose) && turn_between(pose.yaw, yaw).abs() <= 1.25) && stretches(end).len() == 1
}

#[test]
fn on_open_ground_it_is_lined_up_for_every_heading() {
    let [mut plain, mut careful] =
        [car(1.0, true), lining_up(car(1.0, true))].map(|params| planner_on(open_floor(16.0, 10.0), params));
    let (mut random, mut changed) = (Rng::with_seed(1), 0);
    for _ in 0..300 {
        let (start, goal) =
            (Pose::new(3.0 + 4.0 * random.f64(), 5.0, 6.3 * random.f64()), Pose::new(10.0, 5.0, 6.3 * random.f64()));
        let (before, after) = (drive(&mut plain, start, goal), drive(&mut careful, start, goal));
        assert!(is_lined_up(&after) && after.length < before.length + 6.3, "{start} to {goal}");
        assert_eq!(before.poses == after.poses, is_lined_up(&before), "{start} to {goal}");
        changed += usize::from(!is_lined_up(&before));
    }
    assert!(changed > 10, "{changed}");
}

#[test]
fn for_a_goal_behind_a_door_it_turns_round_first_and_its_replans_keep_to_that() {
    let (mut robot, goal) = (Pose::new(11.0, 4.3, 3.1), Pose::new(4.4, 3.45, -0.8));
    let map = floor(14.0, 8.0, |x, y| (6.0..6.2).contains(&x) && !(2.5..3.9).contains(&y));
    assert!(!is_lined_up(&drive(&mut planner_on(map.clone(), car(1.0, true)), robot, goal)));
    let mut planner = planner_on(map, lining_up(car(1.0, true)));
    let mut plan = drive(&mut planner, robot, goal);
    while (robot.position - goal.position).norm() > RADIUS {
        assert!(is_lined_up(&plan), "from {robot}");
        robot = plan.poses[7];
        plan = replan(&mut planner, robot, goal, &plan);
        assert_eq!(check_drive(&planner, &plan, robot, goal), Ok(()));
    }
}

#[test]
fn with_no_room_to_line_up_the_path_is_the_usual_one() {
    // A short bay beside a narrow lane.
    let map = floor(10.0, 3.0, |x, y| !(0.1..=2.0).contains(&y) || (y < 0.8 && !(5.0..7.4).contains(&x)));
    let (start, goal) = (at(1.0, 1.4), at(5.7, 0.5));
    let [usual, careful] = [car(1.0, true), lining_up(car(1.0, true))]
        .map(|params| drive(&mut planner_on(map.clone(), params), start, goal));
    assert!(!is_lined_up(&usual) && usual.poses == careful.poses);
}
