use gridway::Params;
use gridway::map::Pose;
use gridway::navigator::{FrameError, Frames, MAX_FRAMES, Placed, Stamp, Transform, flattened};
use nalgebra::{Isometry3, Vector3};

use crate::rig::{Rig, link};

fn frames() -> Frames {
    Rig::new(Params::default()).frames
}

fn seconds(seconds: f64) -> Stamp {
    Stamp::from_secs_f64(seconds)
}

#[test]
fn any_two_frames_of_a_random_tree_compose_as_their_poses_in_the_root_do() {
    let (mut random, frames, mut in_root) = (fastrand::Rng::with_seed(1), frames(), vec![Isometry3::identity()]);
    for child in 1..60 {
        let [shift, turn] = [(); 2].map(|()| Vector3::from_fn(|_, _| random.f64() * 4.0 - 2.0));
        let (parent, pose) = (random.usize(..child), Isometry3::new(shift, turn));
        in_root.push(in_root[parent] * pose);
        let stamp = random.bool().then_some(seconds(5.0));
        frames
            .insert(Transform { parent: parent.to_string(), child: child.to_string(), stamp, pose }, Stamp::ZERO)
            .unwrap();
    }
    for _ in 0..500 {
        let (to, from) = (random.usize(..60), random.usize(..60));
        let found = frames.at(&to.to_string(), &from.to_string(), seconds(5.0)).unwrap();
        assert!((found.to_matrix() - in_root[to].inv_mul(&in_root[from]).to_matrix()).norm() < 1e-9);
    }
}

#[test]
fn history_is_interpolated_and_reaches_back_five_seconds_at_any_rate() {
    for rate in [10, 100, 1000] {
        let frames = frames();
        for tick in 0..=20 * rate {
            let time = f64::from(tick) / f64::from(rate);
            let pose = Placed::new("", Pose::new(time, 0.0, time / 10.0)).pose;
            frames
                .insert(Transform { pose, ..link("odom", "base", (0.0, 0.0), Some(seconds(time))) }, Stamp::ZERO)
                .unwrap();
        }
        let pose = flattened(&frames.at("odom", "base", seconds(15.0437)).unwrap());
        assert!((pose.position.x - 15.0437).abs() < 1e-6 && (pose.yaw - 1.50437).abs() < 1e-6);
        assert!(matches!(frames.at("odom", "base", seconds(20.001)), Err(FrameError::OutOfRange { .. })));
        assert_eq!(frames.at("odom", "base", seconds(1.0)).is_ok(), rate == 10);
    }
}

#[test]
fn a_late_transform_is_passed_over_but_a_restarted_publisher_is_believed() {
    let frames = frames();
    for (stamp, x, expected) in [(100.0, 1.0, 1.0), (99.9, 2.0, 1.0), (100.0, 3.0, 3.0), (0.5, 4.0, 4.0)] {
        frames.insert(link("map", "base", (x, 0.0), Some(seconds(stamp))), Stamp::ZERO).unwrap();
        assert_eq!(frames.latest("map", "base", Stamp::ZERO).unwrap().translation.x, expected);
    }
}

#[test]
fn only_the_links_between_two_frames_need_be_fresh() {
    let frames = frames();
    frames.insert(link("earth", "map", (0.0, 0.0), Some(seconds(1.0))), seconds(1.0)).unwrap();
    frames.insert(link("map", "base", (0.0, 0.0), Some(seconds(9.0))), seconds(9.0)).unwrap();
    assert!(frames.latest("map", "base", seconds(10.0)).is_ok());
    assert!(
        matches!(frames.latest("earth", "base", seconds(10.0)), Err(FrameError::Stale { child, .. }) if child == "map")
    );
}

#[test]
fn a_cycle_is_refused_until_the_link_that_it_reverses_is_stale() {
    let frames = frames();
    let insert =
        |parent, child, time| frames.insert(link(parent, child, (1.0, 0.0), Some(seconds(time))), seconds(time));
    insert("a", "b", 1.0).unwrap();
    assert!(matches!(insert("b", "a", 1.5), Err(FrameError::Cycle { .. })));
    insert("b", "a", 4.0).unwrap();
    assert_eq!(frames.latest("a", "b", seconds(4.0)).unwrap().translation.x, -1.0);
}

#[test]
fn a_flood_of_frames_is_bounded_and_makes_room_once_it_is_stale() {
    let frames = frames();
    let insert = |child: &str, time| frames.insert(link("map", child, (0.0, 0.0), Some(seconds(time))), seconds(time));
    assert_eq!((0..100_000).filter(|number| insert(&number.to_string(), 1.0).is_ok()).count(), MAX_FRAMES);
    insert("7", 1.5).unwrap();
    assert_eq!(insert("base", 1.5), Err(FrameError::TooMany));
    insert("base", 4.0).unwrap();
}

#[test]
fn a_chain_too_deep_to_follow_is_an_error_and_no_hang() {
    let frames = frames();
    for number in 0..2000 {
        frames.insert(link(&(number + 1).to_string(), &number.to_string(), (0.0, 0.0), None), Stamp::ZERO).unwrap();
    }
    assert_eq!(frames.insert(link("0", "2000", (0.0, 0.0), None), Stamp::ZERO), Err(FrameError::TooMany));
    assert!(frames.latest("2000", "0", Stamp::ZERO).is_err());
}
