//! Every goal is answered, and no path outlives the state that it was safe for.

use std::time::Duration;

use gridway::Status::{NoPath, Ok, Reached, TfError, Timeout};
use gridway::map::Point;
use gridway::navigator::{Backlog, Event};
use gridway::search::Algorithm;
use gridway::{Fallback, Params};

use crate::rig::*;

/// Under way with a search that asks whether to go on some dozens of times, each taken to be 20 ms apart.
fn under_way_slowly() -> Rig {
    let mut rig = Rig::under_way(Params { algorithm: Algorithm::Bfs, ..Params::default() });
    rig.host.pace = Duration::from_millis(20);
    rig
}

fn patch(patch: gridway::map::Patch) -> Event {
    Event::Patch(stamped(patch, 0))
}

fn arrived() -> Rig {
    let mut rig = Rig::under_way(Params::default());
    rig.place_robot((8.9, 1.5));
    assert_eq!(rig.step(), [Reached]);
    assert!(!rig.path().is_empty());
    rig
}

#[test]
fn a_goal_that_keeps_moving_is_answered_and_the_old_path_goes_at_once() {
    let mut rig = under_way_slowly();
    rig.host.backlog = Backlog::Orders;
    let moved = |number: usize| goal((8.0, 4.0 + 0.01 * number as f64));
    assert!((0..3).all(|number| rig.feed([moved(number)]).is_empty()) && rig.path().is_empty());
    assert!((3..12).any(|number| rig.feed([moved(number)]).contains(&Ok)));
}

#[test]
fn a_goal_that_is_sent_again_is_answered_and_keeps_its_route() {
    let mut rig = Rig::under_way(Params::default());
    assert_eq!(rig.feed([goal(GOAL)]), [Ok]);
    assert!(rig.host.plans[1].kept_route);
}

#[test]
fn a_safe_route_outlasts_a_replan_that_times_out_and_a_blocked_one_does_not() {
    let mut rig = Rig::under_way(Params::default());
    let hasty = Params { algorithm: Algorithm::Bfs, max_planning_time: 1e-6, ..Params::default() };
    assert_eq!(rig.feed([Event::Params(Box::new(hasty))]), [Ok]);
    assert_eq!(rig.feed([patch(block(3, 110, 1, 1))]), [Ok]);
    assert!(rig.host.paths.len() == 1 && rig.host.plans[2].detail.contains("max_planning_time"));
    assert_eq!(rig.feed([patch(south_door())]), [Timeout]);
    assert!(rig.path().is_empty());
}

#[test]
fn a_path_that_is_blocked_while_it_is_sought_never_goes_out() {
    let mut rig = under_way_slowly();
    rig.host.backlog = Backlog::Changes;
    assert_eq!(rig.feed([patch(south_door())]), []);
    rig.host.backlog = Backlog::Empty;
    assert_eq!(rig.feed([map(room(false, false), 0)]), [Timeout, NoPath]);
    assert!(rig.host.paths[1..].iter().all(|(_, poses)| poses.is_empty()));
}

#[test]
fn a_search_beside_a_path_never_keeps_a_change_waiting_long() {
    let mut rig = under_way_slowly();
    rig.host.backlog = Backlog::Changes;
    for number in 0..10 {
        let before = rig.host.uptime.get();
        rig.feed([patch(block(number, 119, 1, 1))]);
        assert!(rig.host.uptime.get() - before <= rig.host.pace * 12, "change {number}");
    }
}

#[test]
fn the_last_stretch_goes_with_the_robots_pose_or_on_cancelling() {
    let mut rig = arrived();
    rig.wait(2.1);
    rig.step();
    assert!(rig.path().is_empty() && rig.navigator.next_step_in().is_none());

    let mut rig = arrived();
    assert!(!rig.navigator.cancel("shutting down", &mut rig.host));
    assert!(rig.path().is_empty());

    let mut rig = arrived();
    rig.place_robot((7.0, 4.0));
    rig.step();
    assert!(rig.path().is_empty());
}

#[test]
fn a_new_goal_without_a_pose_withdraws_the_last_stretch() {
    let mut rig = arrived();
    assert_eq!(rig.feed([Event::Goal(placed("moon", START))]), [TfError]);
    assert!(rig.path().is_empty());
}

#[test]
fn a_pose_that_jumps_into_the_next_lane_causes_a_replan() {
    // A wall, and a fence whose gaps are too narrow.
    for fence in [vec![block(0, 34, 160, 1)], (0..40).map(|post| block(4 * post, 34, 1, 1)).collect()] {
        let mut rig = Rig::new(Params { robot_radius: 0.11, cost_weight: 0.0, ..Params::default() });
        rig.place_robot(START);
        assert_eq!(rig.feed([map(with_walls(fence), 0), goal(GOAL)]), [Ok]);
        rig.place_robot((2.125, 1.05));
        assert_eq!(rig.step(), []);
        rig.place_robot((2.125, 1.95));
        assert_eq!(rig.step(), [Ok]);
        assert_eq!(rig.path()[0].position, Point::new(2.125, 1.95));
        assert_eq!(rig.step(), []);
    }
}

#[test]
fn arriving_at_a_moved_end_says_how_far_short_it_is() {
    let mut rig = Rig::under_way(Params::default());
    assert_eq!(rig.feed([patch(block(178, 28, 4, 4))]), [Ok]);
    let end = rig.path().last().unwrap().position;
    rig.place_robot((end.x, end.y));
    assert_eq!(rig.step(), [Reached]);
    let plan = rig.host.plans.last().unwrap();
    assert!(plan.fallback == [Fallback::NearestGoal] && plan.goal_offset > 0.3);
}

#[test]
fn copies_that_overtake_a_lost_transform_keep_the_pose_fresh_and_the_late_ones_do_not_undo_them() {
    let mut rig = Rig::under_way(Params::default());
    let mut held_up = Vec::new();
    for step in 1..=30 {
        rig.wait(0.1);
        held_up.push(link("map", "base_link", (START.0 + 0.1 * f64::from(step), START.1), Some(rig.host.clock)));
        rig.frames.insert_overtaking(held_up.last().unwrap(), rig.host.clock);
        assert_eq!(rig.step(), []);
    }
    for late in held_up {
        rig.frames.insert(late, rig.host.clock).unwrap();
        assert_eq!(rig.navigator.start(rig.host.clock).unwrap().pose.position.x, START.0 + 3.0);
    }
}
