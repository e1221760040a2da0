//! Readings, their transforms, and silence.

use std::f64::consts::FRAC_PI_2;
use std::time::Duration;

use gridway::Params;
use gridway::Status::{Ok, StaleSensor};
use gridway::map::{Cell, Point, Pose};
use gridway::navigator::{Event, Placed, Reading, Stamp, Transform};
use gridway::sensor::{DataType, LaserScan, Measurement, PointCloud, Source};

use crate::rig::*;

/// With a laser that may be silent.
fn with_laser() -> Params {
    Params { scan_topic: "scan".into(), sensor_timeout: 0.0, ..Params::default() }
}

fn scan(frame: &str, stamp: Stamp, angle_min: f32, range: f32) -> Event {
    let scan = LaserScan { angle_min, angle_increment: 0.01, range_min: 0.05, range_max: 9.0, ranges: vec![range] };
    Event::Reading(Reading { topic: "scan".into(), frame: frame.into(), stamp, data: Measurement::Scan(scan) })
}

fn marks(rig: &Rig) -> Vec<Cell> {
    let terrain = rig.navigator.planner().scene().terrain(None).unwrap();
    terrain.map().geometry().bounds().cells().filter(|&cell| terrain.is_marked(cell)).collect()
}

#[test]
fn a_scan_waits_for_the_transform_of_its_time() {
    let mut rig = Rig::under_way(with_laser());
    let stamp = rig.host.clock + Duration::from_millis(5);
    assert_eq!(rig.feed([scan("base_link", stamp, 0.0, 2.0)]), []);
    rig.place_robot((1.2, 1.5));
    assert_eq!(rig.step(), [Ok]);
    assert!(rig.path().iter().all(|pose| (pose.position - Point::new(3.125, 1.525)).norm() > 0.22));
}

#[test]
fn a_flood_of_scans_that_tf_lags_behind_is_bounded_and_not_starved() {
    let mut rig = Rig::under_way(with_laser());
    let now = rig.host.clock;
    rig.feed((1..5000).map(|tick| scan("base_link", now + Duration::from_millis(tick), 0.0, 2.0)));
    assert_eq!(rig.navigator.scans_applied(), 0);
    rig.place_robot(START);
    rig.step();
    assert_eq!((rig.navigator.scans_applied(), marks(&rig).len()), (1, 1));
}

#[test]
fn a_scan_of_the_robots_own_body_marks_nothing_and_one_just_beside_it_does() {
    let sees = |name: &str, value: &str, angle: f32| {
        let mut params = Params { robot_radius: 0.1, ..with_laser() };
        params.set(name, value.into()).unwrap();
        let mut rig = Rig::under_way(params);
        // The robot faces north, and its scanner is mounted facing back.
        let turned = |parent: &str, child: &str, pose: Pose| {
            let (pose, now) = (Placed::new("", pose).pose, rig.host.clock);
            rig.frames.insert(Transform { pose, ..link(parent, child, START, None) }, now).unwrap();
        };
        turned("map", "base_link", Pose::new(START.0, START.1, FRAC_PI_2));
        turned("base_link", "laser", Pose::new(0.0, 0.0, 2.0 * FRAC_PI_2));
        rig.feed([scan("laser", Stamp::ZERO, angle, 0.15)]);
        !marks(&rig).is_empty()
    };
    let long_tail = "[[0.1, 0.1], [0.1, -0.1], [-0.2, -0.1], [-0.2, 0.1]]";
    assert_eq!([0.0, 1.57, 3.1].map(|angle| sees("scan_blind_zone", long_tail, angle)), [false, true, true]);
    assert_eq!(["0", "0.2"].map(|range| sees("obstacle_min_range", range, 0.0)), [true, false]);
    assert!(!sees("robot_radius", "0.2", 0.0));
    for bad in ["[[0, 0], [1, 1]]", "[[0, 0], [1, 1], [1]]", "[[0, 0], [1, 1], [1e99, 0]]", "0.3"] {
        assert!(Params::default().set("scan_blind_zone", bad.into()).is_err(), "{bad}");
    }
}

#[test]
fn marks_on_the_robots_body_go_once_it_is_declared() {
    let mut params = with_laser();
    let mut rig = Rig::under_way(params.clone());
    let scan = || scan("base_link", Stamp::ZERO, 0.3, 0.3);
    rig.feed([scan()]);
    assert_eq!(marks(&rig).len(), 1);
    params.set("scan_blind_zone", "[[0.4, 0.3], [0.4, -0.3], [-0.2, 0]]".into()).unwrap();
    assert_eq!(rig.feed([Event::Params(Box::new(params)), scan()]), [Ok]);
    assert_eq!(marks(&rig), []);
}

#[test]
fn a_cloud_in_the_maps_frame_marks_around_the_robot_and_clears_only_from_a_known_sensor_frame() {
    for (sensor_frame, left) in [("", 1), ("base_link", 0)] {
        let source =
            Source { data_type: DataType::PointCloud2, sensor_frame: sensor_frame.into(), ..Source::default() };
        let mut rig = Rig::under_way(Params { sensors: [("points".to_owned(), source)].into(), ..with_laser() });
        let counts = [1.0, 2.0].map(|part| {
            let data = Measurement::Cloud(PointCloud::from_points([[
                START.0 as f32 + 2.0 * part,
                START.1 as f32,
                0.5 * part,
            ]]));
            rig.feed([Event::Reading(Reading {
                topic: "points".into(),
                frame: "map".into(),
                stamp: Stamp::ZERO,
                data,
            })]);
            marks(&rig).len()
        });
        assert_eq!(counts, [1, left]);
    }
}

#[test]
fn silence_is_timed_by_the_robots_clock_even_across_a_reset() {
    let mut rig = Rig::under_way(with_laser());
    assert_eq!(rig.feed([Event::Params(Box::new(Params { sensor_timeout: 2.0, ..with_laser() }))]), [StaleSensor]);
    assert_eq!(rig.feed([scan("base_link", Stamp::ZERO, 0.0, 5.0)]), [Ok]);
    let mut after = |clock: fn(Stamp) -> Stamp| {
        rig.host.clock = clock(rig.host.clock);
        rig.frames.observe_clock(rig.host.clock);
        rig.place_robot(START);
        rig.step()
    };
    assert_eq!(after(|clock| clock + Duration::from_millis(1500)), []);
    assert_eq!(after(|_| Duration::from_millis(1)), []);
    assert_eq!(after(|clock| clock + Duration::from_millis(600)), [StaleSensor]);
}
