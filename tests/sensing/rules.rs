//! What marks, and what clears.

use gridway::map::{Point, Pose};
use gridway::sensor::{LaserScan, Measurement, Range, Source, Viewpoint};
use gridway::{Params, Status};

use crate::rig::{Rig, hall, with_sources};
use crate::stage::{Solid, cloud, laser, pose};

const EYE: [f64; 3] = [1.025, 5.025, 0.2];

fn crate_at(x: f64, height: f64) -> [Solid; 1] {
    [Solid::new([x, 4.71, 0.0], [x + 0.6, 5.29, height])]
}

fn one_ray(range: f32) -> Measurement {
    Measurement::Scan(LaserScan {
        angle_min: 0.0,
        angle_increment: 0.01,
        range_min: 0.12,
        range_max: 10.0,
        ranges: vec![range],
    })
}

#[test]
fn a_scan_is_read_by_rep_117() {
    let (mut rig, sensor) = (Rig::new(Source::default()), pose(EYE, 0.0, 0.0));
    assert!(rig.take("a", &one_ray(2.0), sensor));
    let wall = hall(Pose::default(), 0.05, |at| if (at - Point::new(3.025, 5.025)).norm() < 0.01 { 100 } else { 0 });
    assert_eq!(rig.0.costs(), Rig::on(wall, Params::default()).0.costs());
    assert!(!rig.take("a", &one_ray(2.0), sensor), "the same scan changes nothing");
    for says_nothing in [f32::NAN, f32::NEG_INFINITY, 0.0, 0.1, 10.5, -1.0] {
        assert!(!rig.take("a", &one_ray(says_nothing), sensor), "{says_nothing}");
    }
    for clears in [f32::INFINITY, 10.0, 2.8, 9.0] {
        rig.take("a", &one_ray(2.0), sensor);
        assert!(rig.take("a", &one_ray(clears), sensor), "{clears}");
        assert_eq!(rig.0.costs(), Rig::new(Source::default()).0.costs());
    }
}

#[test]
fn each_setting_limits_what_a_source_does() {
    let usual = Source::default;
    let marks = |source: Source, range: f32| Rig::new(source).take("a", &one_ray(range), pose(EYE, 0.0, 0.0));
    assert!(marks(usual(), 2.5) && !marks(usual(), 2.51));
    assert!(!marks(Source { marking: false, ..usual() }, 2.0));
    assert!(!marks(Source { obstacle_min_range: 2.1, ..usual() }, 2.0));
    assert!(!marks(Source { min_obstacle_height: 0.25, ..usual() }, 2.0));
    assert!(!marks(Source { max_obstacle_height: 0.15, ..usual() }, 2.0));
    let short = LaserScan { angle_min: 0.0, angle_increment: 0.0, range_min: 0.1, range_max: 2.0, ranges: vec![2.0] };
    assert!(!Rig::new(usual()).take("a", &Measurement::Scan(short), pose(EYE, 0.0, 0.0)), "a reading at range_max");

    let clears = |source: Source, range: f32| {
        let mut rig = Rig::new(source);
        rig.take("b", &one_ray(2.0), pose(EYE, 0.0, 0.0));
        rig.take("a", &one_ray(range), pose(EYE, 0.0, 0.0))
    };
    assert!(clears(Source { max_obstacle_height: 0.15, ..usual() }, 2.3), "a return outside the band still clears");
    assert!(!clears(Source { clearing: false, ..usual() }, 9.0));
    assert!(!clears(Source { inf_is_valid: false, ..usual() }, f32::INFINITY));
    assert!(!clears(Source { raytrace_max_range: 1.9, ..usual() }, 9.0));
    assert!(!clears(Source { raytrace_min_range: 2.1, ..usual() }, 9.0));
}

#[test]
fn a_wall_of_the_map_is_neither_marked_nor_cleared() {
    let map = hall(Pose::default(), 0.05, |at| if (3.0..3.05).contains(&at.x) { 100 } else { 0 });
    let mut rig = Rig::on(map, with_sources(Source::default(), Params::default()));
    let before = rig.0.costs().cloned();
    assert!(!rig.take("a", &one_ray(2.0), pose(EYE, 0.0, 0.0)) && !rig.take("a", &one_ray(9.0), pose(EYE, 0.0, 0.0)));
    assert_eq!(rig.0.costs(), before.as_ref());
}

#[test]
fn what_is_still_seen_from_beyond_the_marking_range_stays_at_any_angle() {
    let wall = [Solid::new([3.52, 0.0, 0.0], [3.7, 10.0, 2.0])];
    for (x, rays) in [(0.82, 360), (2.0, 360), (3.25, 360), (3.25, 1440)] {
        let mut rig = Rig::new(Source::default());
        rig.scan("a", [1.12, 5.0, 0.2], &wall);
        let marks = rig.marks();
        assert!(marks.len() > 20);
        for step in 0..60 {
            let sensor = pose([x, 2.0 + 0.1 * f64::from(step), 0.2], 0.0, f64::from(step));
            rig.take("b", &Measurement::Scan(laser(&sensor, rays, 0.1, &wall)), sensor);
        }
        let now = rig.marks();
        assert!(marks.iter().all(|mark| now.contains(mark)), "from x = {x} with {rays} rays");
    }
}

#[test]
fn only_a_ray_through_its_place_clears_a_mark() {
    let mut rig = Rig::new(Source::default());
    rig.scan("a", [1.5, 5.0, 0.15], &crate_at(3.02, 0.3));
    let marks = rig.marks();
    assert_eq!(marks.len(), 12);
    for height in [0.8, 0.17, 0.13] {
        assert!(!rig.scan("b", [1.5, 5.0, height], &[]), "a ray at {height} m");
    }
    let near = pose([2.62, 5.0, 0.15], 0.0, 0.0);
    assert!(!rig.take("a", &Measurement::Scan(laser(&near, 720, 0.6, &[])), near), "within the least range");
    assert!(rig.scan("a", [1.5, 5.0, 0.19], &[]) && rig.marks().is_empty());
}

#[test]
fn a_camera_marks_a_crate_and_not_the_floor_and_clears_it_from_any_pitch() {
    for (x, pitch) in [(1.0, 0.3), (1.6, 0.6), (2.6, 1.1), (3.3, 1.57)] {
        let (mut rig, camera) = (Rig::new(Source::default()), pose([x, 5.0, 1.0], pitch, 0.0));
        assert!(!rig.film("a", camera, &[]));
        assert!(rig.film("a", camera, &crate_at(3.02, 0.3)));
        assert!(rig.marks().iter().all(|at| (3.0..3.65).contains(&at.x) && (4.7..5.3).contains(&at.y)));
        rig.film("a", camera, &[]);
        assert_eq!(rig.marks(), [], "at a pitch of {pitch}");
    }
}

#[test]
fn heights_count_from_the_robots_floor_and_neither_a_tip_nor_a_ramp_marks_it() {
    let marks = |floor, points: &[[f32; 3]]| {
        let mut rig = Rig::new(Source::default());
        let view = Viewpoint { floor, ..Viewpoint::new(floor * pose([0.0, 0.0, 0.5], 0.0, 0.0)) };
        rig.0.observe("a", &cloud(points.iter().copied()), &view).unwrap();
        rig.marks().len()
    };
    let (floor, crate_top, ceiling) = ([1.5, 0.0, -0.5], [2.0, 0.0, -0.35], [1.0, 0.0, 2.0]);
    for (height, pitch) in [(0.0, 0.0), (7.0, 0.0), (-3.0, 0.2), (1.0, -0.2)] {
        let robot = pose([1.0, 5.0, height], pitch, 0.0);
        assert_eq!((marks(robot, &[floor, ceiling]), marks(robot, &[crate_top])), (0, 1), "{height} {pitch}");
    }
    for min_obstacle_height in [0.0, 0.05] {
        let (mut rig, robot) =
            (Rig::new(Source { min_obstacle_height, ..Source::default() }), pose([1.0, 5.0, 0.0], 0.15, 0.0));
        let scanner = robot * pose([0.0, 0.0, 0.2], 0.0, 0.0);
        let scan = laser(&scanner, 720, 0.1, &[]);
        assert!(scan.ranges[360] < 1.5);
        let view = Viewpoint { floor: robot, ..Viewpoint::new(scanner) };
        assert!(!rig.0.observe("a", &Measurement::Scan(scan), &view).unwrap());
    }
    for height in [0.0, -0.1] {
        assert!(Rig::new(Source::default()).take("a", &one_ray(2.0), pose([1.0, 5.0, height], 0.0, 0.0)), "sunk");
    }
}

#[test]
fn marks_under_the_body_go() {
    let mut rig = Rig::new(Source::default());
    rig.take("a", &cloud([[2.0, 0.0, 0.5], [2.3, 0.0, 0.5]]), pose(EYE, 0.0, 0.0));
    let robot = pose([2.9, 5.025, 0.0], 0.0, 0.0);
    rig.0.observe("b", &cloud([[0.0, 0.1, 0.3]]), &Viewpoint { robot: Some(robot), ..Viewpoint::new(robot) }).unwrap();
    assert_eq!(rig.marks().iter().map(|at| (at.x * 1e3).round()).collect::<Vec<_>>(), [3325.0]);
}

#[test]
fn marks_stay_put_however_the_grid_moves_and_go_when_told() {
    let mut rig = Rig::new(Source::default());
    rig.take("a", &one_ray(2.0), pose(EYE, 0.0, 0.0));
    for step in 1..=40 {
        let (shift, resolution) = (f64::from(step) * -0.02, [0.05, 0.1, 0.03][step as usize % 3]);
        rig.0.set_map(hall(
            Pose::new(shift + if step == 20 { 50.0 } else { 0.0 }, shift, shift / 8.0),
            resolution,
            |_| 0,
        ));
        let under = rig.0.map().unwrap().geometry().cell_at(Point::new(3.0254, 5.025));
        assert!(under.is_none_or(|cell| rig.is_marked(cell)) && rig.marks().len() == usize::from(step != 20), "{step}");
    }
    assert!(!rig.0.clear_obstacles(|place| place.x > 4.0));
    assert!(rig.0.clear_obstacles(|_| true) && rig.marks().is_empty());
}

#[test]
fn a_mark_just_past_the_edge_keeps_the_body_off() {
    let mut rig = Rig::new(Source::default());
    let cost = |rig: &Rig| rig.0.costs().unwrap().cost(gridway::map::Cell::new(199, 100));
    assert!(rig.take("a", &one_ray(2.0), pose([8.075, 5.025, 0.2], 0.0, 0.0)));
    assert_eq!(cost(&rig), 253);
    assert!(rig.take("a", &one_ray(9.0), pose([8.075, 5.025, 0.2], 0.0, 0.0)));
    assert_eq!(cost(&rig), 0);
}

#[test]
fn marks_last_as_long_as_their_source_says() {
    let sensor = pose(EYE, 0.0, 0.0);
    let mut rig = Rig::new(Source { mark_lifetime: 10.0, ..Source::default() });
    rig.take("a", &cloud([[2.0, 0.0, 0.0], [0.0, 2.0, 0.0]]), sensor);
    rig.take("b", &cloud([[0.0, -2.0, 0.0]]), sensor);
    assert!(!rig.0.set_time(6.0));
    rig.take("a", &cloud([[2.0, 0.0, 0.0]]), sensor);
    assert_eq!([9.9, 10.0, 15.9, 16.0, 1e6].map(|time| (rig.0.set_time(time), rig.marks().len()).1), [3, 2, 2, 1, 1]);

    let mut rig = Rig::new(Source { persistent: false, ..Source::default() });
    rig.take("b", &cloud([[0.0, -2.0, 0.0]]), sensor);
    rig.take("a", &cloud([[2.0, 0.0, 0.0], [0.0, 2.0, 0.0]]), sensor);
    assert!(rig.take("a", &cloud([[2.0, 0.0, 0.0]]), sensor) && rig.marks().len() == 2);
    assert!(!rig.take("a", &cloud([[2.0, 0.0, 0.0]]), sensor));

    rig.0.set_params(with_sources(Source { enabled: false, ..Source::default() }, Params::default()));
    assert_eq!(rig.marks().len(), 1, "a source takes its marks with it");
}

#[test]
fn a_range_finder_marks_its_arc_and_clears_its_cone() {
    let sensor = pose(EYE, 0.0, 0.0);
    let sonar =
        |min_range, max_range, range| Measurement::Range(Range { field_of_view: 0.5, min_range, max_range, range });
    let mut rig = Rig::new(Source::default());
    for range in [1.0, 1.5, 1.99] {
        rig.take("a", &sonar(0.1, 2.0, range), sensor);
        let marks = rig.marks();
        assert!(marks.len() as f32 >= range * 10.0);
        assert!(marks.iter().all(|at| ((at - Point::new(EYE[0], EYE[1])).norm() - f64::from(range)).abs() < 0.04));
    }
    assert!(!rig.take("a", &sonar(0.1, 2.0, f32::NAN), sensor));
    assert!(rig.take("a", &sonar(0.1, 2.0, 2.0), sensor) && rig.marks().is_empty());
    assert!(rig.take("a", &sonar(0.4, 0.4, f32::NEG_INFINITY), sensor), "a switch that is on");
    assert!(rig.take("a", &sonar(0.4, 0.4, f32::INFINITY), sensor) && rig.marks().is_empty());

    let mut rig = Rig::new(Source { clear_on_max_reading: false, ..Source::default() });
    assert!(rig.take("a", &sonar(0.1, 2.0, 1.0), sensor) && !rig.take("a", &sonar(0.1, 2.0, 2.0), sensor));
}

#[test]
fn unknown_space_that_was_seen_through_is_free_and_stays_so_as_the_map_moves() {
    let params =
        with_sources(Source::default(), Params { allow_unknown: false, goal_tolerance: 0.0, ..Params::default() });
    let mut rig = Rig::on(hall(Pose::default(), 0.05, |_| -1), params);
    let (robot, solids) = (pose([3.0, 5.0, 0.0], 0.0, 0.0), [Solid::new([5.7, 4.0, 0.0], [5.75, 6.0, 1.0])]);
    let scanner = robot * pose([0.0, 0.0, 0.2], 0.0, 0.0);
    let view = Viewpoint { robot: Some(robot), ..Viewpoint::new(scanner) };
    assert!(rig.0.observe("a", &Measurement::Scan(laser(&scanner, 720, 0.15, &solids)), &view).unwrap());
    for step in 0..40 {
        rig.0.set_map(hall(Pose::new(f64::from(step) * -0.02, 0.0, 0.0), 0.05, |_| -1));
        let goals = [(5.0, 5.0), (3.0, 7.8), (0.3, 5.0), (5.9, 5.0), (3.0, 8.2)];
        let is_reached =
            goals.map(|(x, y)| rig.0.plan(Pose::new(3.0, 5.0, 0.0), Pose::new(x, y, 0.0)).status == Status::Ok);
        assert_eq!(is_reached, [true, true, true, false, false], "{step}");
    }
}

#[test]
fn scans_from_anywhere_do_no_harm_and_broken_ones_are_refused() {
    let mut rig = Rig::new(Source { raytrace_max_range: 1000.0, obstacle_max_range: 1000.0, ..Source::default() });
    let scan = LaserScan {
        angle_min: -3.0,
        angle_increment: 0.01,
        range_min: 0.0,
        range_max: f32::INFINITY,
        ranges: vec![f32::INFINITY; 629],
    };
    for x in [-1e300, -500.0, 0.0, 10.0, 1e18] {
        assert!(!rig.take("a", &Measurement::Scan(scan.clone()), pose([x, 5.0, 0.0], 0.0, 0.0)));
    }
    for broken in [
        LaserScan { angle_increment: f32::NAN, ..scan.clone() },
        LaserScan { range_max: 0.0, ..scan.clone() },
        LaserScan { ranges: vec![1.0; 100_001], ..scan },
    ] {
        assert!(rig.0.observe("a", &Measurement::Scan(broken), &Viewpoint::new(pose(EYE, 0.0, 0.0))).is_err());
    }
    assert!(rig.0.observe("a", &one_ray(1.0), &Viewpoint::new(pose([f64::NAN; 3], 0.0, 0.0))).is_err());
}
