use std::time::Duration;

use gridway::Params;
use gridway::Status::{Cancelled, InvalidGoal, NoMap, NoPath, NoStart, Ok, Reached, StartOccupied, TfError};
use gridway::map::{Point, Pose};
use gridway::navigator::{Backlog, Event, Stamp, Stamped};
use gridway::search::Algorithm;

use crate::rig::*;

fn patch(patch: gridway::map::Patch, milliseconds: u64) -> Event {
    Event::Patch(stamped(patch, milliseconds))
}

/// Under way with a search that asks whether to go on some dozens of times, each taken to be 20 ms apart.
fn under_way_slowly() -> Rig {
    let mut rig = Rig::under_way(Params { algorithm: Algorithm::Bfs, ..Params::default() });
    rig.host.pace = Duration::from_millis(20);
    rig
}

#[test]
fn a_goal_says_once_what_it_lacks() {
    let mut rig = Rig::new(Params::default());
    assert_eq!(rig.feed([goal(GOAL)]), [NoMap]);
    assert_eq!(rig.step(), []);
    assert_eq!(rig.feed([goal(GOAL)]), [NoMap]);
    assert_eq!(rig.feed([map(room(true, true), 0)]), [NoStart]);
    assert_eq!(rig.feed([Event::Click(placed("", START))]), [Ok]);
    assert_eq!(rig.feed([Event::Click(placed("", (1.1, 1.5)))]), [Ok]);
    assert_eq!(rig.host.paths.len(), 5);
}

#[test]
fn a_burst_gives_one_plan_for_the_newest_state() {
    let mut rig = Rig::under_way(Params::default());
    let burst = [map(room(false, false), 0), goal((8.0, 1.0)), map(room(false, true), 0), goal((8.0, 2.0))];
    assert_eq!(rig.feed(burst), [Ok]);
    assert!(!rig.goes_south());
    assert_eq!(rig.path().last().unwrap().position, Point::new(8.0, 2.0));
}

#[test]
fn a_bad_goal_leaves_the_good_one_and_cannot_take_over_later() {
    let mut rig = Rig::under_way(Params { transform_timeout: 1.0, ..Params::default() });
    assert_eq!(rig.feed([Event::InvalidGoal("not finite".into())]), [InvalidGoal]);
    assert_eq!(rig.feed([Event::Goal(placed("dock", (0.0, 0.0)))]), [TfError]);
    rig.wait(1.5);
    rig.place_robot(START);
    rig.frames.insert(link("map", "dock", (2.0, 2.0), None), rig.host.clock).unwrap();
    assert_eq!(rig.step(), []);
    assert_eq!(rig.host.paths.len(), 1);
}

#[test]
fn a_goal_just_ahead_of_its_transform_takes_over() {
    let mut rig = Rig::under_way(Params::default());
    assert_eq!(rig.feed([Event::Goal(placed("dock", (0.0, 0.0)))]), [TfError]);
    rig.frames.insert(link("map", "dock", (2.0, 2.0), None), rig.host.clock).unwrap();
    assert_eq!(rig.step(), [Ok]);
    assert_eq!(rig.path().last().unwrap().position, Point::new(2.0, 2.0));
}

#[test]
fn the_route_does_not_flip_sides_until_its_side_is_shut() {
    let mut rig = Rig::new(Params::default());
    let pillar = || block(90, 50, 20, 20);
    rig.place_robot((1.0, 3.0));
    rig.feed([map(with_walls([pillar()]), 0), goal((9.0, 3.0))]);
    let side = rig.goes_south();
    for number in 0..50 {
        rig.place_robot((1.0, 3.0 + [0.05, -0.05][number % 2]));
        assert_eq!(rig.feed([map(with_walls([pillar(), block(number as i32, 0, 1, 1)]), 0)]), [Ok]);
        assert_eq!(rig.goes_south(), side, "replan {number}");
    }
    assert_eq!(rig.feed([patch(block(90, if side { 0 } else { 70 }, 20, 50), 0)]), [Ok]);
    assert_ne!(rig.goes_south(), side);
}

#[test]
fn a_new_parameter_starts_afresh_and_an_unchanged_one_does_nothing() {
    let mut rig = Rig::under_way(Params::default());
    assert_eq!(rig.feed([Event::Params(Box::default())]), []);
    assert_eq!(rig.feed([Event::Params(Box::new(Params { cost_weight: 2.1, ..Params::default() }))]), [Ok]);
    assert!(!rig.host.plans[1].kept_route);
}

#[test]
fn a_robot_that_follows_its_path_causes_no_replan_and_arrives() {
    for stride in [1, 30] {
        let mut rig = Rig::under_way(Params::default());
        rig.feed([map(room(false, true), 0)]);
        let (path, mut statuses) = (rig.path().to_vec(), Vec::new());
        for pose in path.iter().rev().skip(3).step_by(stride).rev() {
            rig.place_robot((pose.position.x, pose.position.y + 0.05));
            statuses.extend(rig.step());
        }
        assert_eq!(statuses, [Reached]);
        assert!(path.ends_with(rig.path()) && (1..=6).contains(&rig.path().len()));
        assert_eq!(rig.step(), []);
    }
}

#[test]
fn the_last_stretch_is_withdrawn_if_it_is_blocked() {
    let mut rig = Rig::under_way(Params::default());
    rig.place_robot((8.9, 1.5));
    assert_eq!(rig.step(), [Reached]);
    rig.feed([patch(block(60, 30, 1, 1), 0)]);
    assert!(!rig.path().is_empty());
    rig.feed([patch(block(181, 30, 1, 1), 0)]);
    assert!(rig.path().is_empty());
}

#[test]
fn a_goal_just_behind_a_wall_is_not_reached() {
    let mut rig = Rig::new(Params { robot_radius: 0.0, inflation_radius: 0.0, ..Params::default() });
    rig.place_robot((4.7, 3.0));
    assert_eq!(rig.feed([map(room(true, true), 0), goal((5.13, 3.0))]), [Ok]);
    rig.place_robot((4.97, 3.0));
    assert_eq!(rig.step(), []);
}

#[test]
fn a_robot_that_jumps_round_a_bend_is_found_in_one_step() {
    let mut rig = Rig::new(Params { replan_distance: 10.0, ..Params::default() });
    rig.place_robot((4.0, 5.5));
    assert_eq!(rig.feed([map(room(true, false), 0), goal((5.9, 3.4))]), [Ok]);
    rig.place_robot((5.9, 3.4));
    assert_eq!(rig.step(), [Reached]);
}

#[test]
fn straying_replans_once() {
    let mut rig = Rig::under_way(Params::default());
    rig.place_robot((1.0, 1.95));
    assert_eq!(rig.step(), []);
    rig.place_robot((1.0, 2.1));
    assert_eq!(rig.step(), [Ok]);
    assert_eq!(rig.step(), []);
}

#[test]
fn a_robot_that_is_moved_out_of_a_wall_gets_its_path() {
    let mut rig = Rig::new(Params { start_tolerance: 0.0, ..Params::default() });
    rig.place_robot((4.97, 3.0));
    assert_eq!(rig.feed([map(room(true, true), 0), goal(GOAL)]), [StartOccupied]);
    rig.place_robot((4.87, 3.0));
    assert_eq!(rig.step(), []);
    rig.place_robot((4.75, 3.0));
    assert_eq!(rig.step(), [Ok]);
}

#[test]
fn stale_tf_withdraws_the_path_and_a_reset_clock_does_so_at_once() {
    let mut rig = Rig::under_way(Params::default());
    rig.wait(1.9);
    assert_eq!(rig.step(), []);
    rig.wait(0.2);
    assert_eq!(rig.step(), [TfError]);
    assert!(rig.path().is_empty());
    rig.place_robot(START);
    assert_eq!(rig.step(), [Ok]);
    rig.host.clock = Stamp::ZERO;
    rig.wait(0.0);
    assert_eq!(rig.step(), [TfError]);
    rig.place_robot(START);
    assert_eq!(rig.step(), [Ok]);
}

#[test]
fn a_map_in_a_new_frame_takes_the_goal_along() {
    let mut rig = Rig::under_way(Params::default());
    assert_eq!(rig.feed([Event::Map(Stamped { frame: "site".into(), ..stamped(room(true, true), 0) })]), [TfError]);
    assert_eq!(rig.host.paths.last().unwrap(), &("site".to_owned(), Vec::new()));
    rig.frames.insert(link("site", "map", (0.0, 3.0), None), rig.host.clock).unwrap();
    assert_eq!(rig.step(), [Ok]);
    assert_eq!(rig.path().last().unwrap().position, Point::new(9.0, 4.5));
}

#[test]
fn an_interrupted_search_says_nothing_and_is_taken_up_again() {
    let mut rig = under_way_slowly();
    rig.host.backlog = Backlog::Orders;
    assert_eq!(rig.feed([goal((8.0, 5.0))]), []);
    rig.host.backlog = Backlog::Empty;
    assert_eq!(rig.step(), [Ok]);
    assert!(rig.navigator.cancel("enough", &mut rig.host));
    assert_eq!((rig.host.plans[2].status, rig.path().len()), (Cancelled, 0));
    assert!(!rig.navigator.cancel("enough", &mut rig.host));
}

#[test]
fn a_blocked_path_is_withdrawn_only_if_its_replacement_is_slow() {
    for (mut rig, withdrawals) in [(Rig::under_way(Params::default()), 0), (under_way_slowly(), 1)] {
        assert_eq!(rig.feed([map(room(false, true), 0)]), [Ok]);
        assert_eq!(rig.host.paths.iter().filter(|(_, poses)| poses.is_empty()).count(), withdrawals);
    }
}

#[test]
fn a_stream_of_maps_cannot_starve_a_long_search() {
    let mut rig = under_way_slowly();
    rig.host.backlog = Backlog::Changes;
    let tries = (0..20).position(|number| !rig.feed([patch(block(number, 119, 1, 1), 0)]).is_empty());
    assert!(matches!(tries, Some(1..8)), "{tries:?}");
    assert!(rig.host.paths.iter().all(|(_, poses)| !poses.is_empty()));
}

#[test]
fn patches_and_maps_count_in_the_order_of_their_stamps() {
    let mut rig = Rig::under_way(Params::default());
    rig.feed([patch(south_door(), 5100), map(room(true, false), 5000)]);
    assert_eq!(rig.host.plans.last().unwrap().status, NoPath);
    assert_eq!(rig.feed([map(room(true, false), 5000)]), []);
    assert_eq!(rig.feed([map(room(true, false), 5200), patch(south_door(), 5150)]), [Ok]);
    assert!(rig.host.refusals[0].contains("from before the map in force"));
    // Stamps from another clock say nothing of the order.
    assert_eq!(rig.feed([patch(south_door(), 20)]), [NoPath]);
}

#[test]
fn the_followers_word_ends_only_the_goal_that_it_was_driving_to_and_only_near_it() {
    let mut rig = Rig::under_way(Params::default());
    let end = *rig.path().last().unwrap();
    let mut confirm = |robot: (f64, f64), end: Pose| {
        rig.place_robot(robot);
        rig.step();
        let before = rig.host.plans.len();
        rig.navigator.confirm_arrival(|pose| pose == end, &mut rig.host);
        rig.host.plans[before..].iter().map(|plan| plan.status).collect::<Vec<_>>()
    };
    assert_eq!(confirm(START, end), []);
    assert_eq!(confirm((8.6, 1.5), Pose::new(8.5, 1.5, 0.0)), []);
    assert_eq!(confirm((8.6, 1.5), end), [Reached]);
    assert_eq!(confirm((8.6, 1.5), end), []);
}
