//! Keepout zones and live obstacles.

use fastrand::Rng;
use gridway::cost::{Laser, Scan};
use gridway::map::{OccupancyMap, Point, Pose};
use gridway::{Fallback, Params, Planner, Status};
use nalgebra::Isometry3;

use crate::worlds::*;

fn open_hall() -> Planner {
    planner_on(walls(200, 200, |_, _| false), Params::default())
}

fn square_zone(cells: i32, resolution: f64, origin: Pose) -> OccupancyMap {
    drawn_on(geometry(cells, cells, resolution, origin), |_, _| 100)
}

#[test]
fn the_whole_robot_stays_out_of_a_zone_of_any_geometry() {
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let (cells, resolution) = random.choice([(1, 0.01), (3, 0.7), (40, 0.05), (90, 0.013)]).unwrap();
        let zone = square_zone(
            cells,
            resolution,
            Pose::new(4.5 + random.f64(), 4.5 + random.f64(), random.choice([0.0, 0.6]).unwrap()),
        );
        let geometry = *zone.geometry();
        let mut planner = open_hall();
        planner.set_params(Params { cost_weight: 0.0, ..Params::default() });
        assert!(planner.set_keepout(Some(zone)));
        let middle = geometry.to_world([f64::from(cells) / 2.0; 2]);
        let plan = planner.plan(at(0.5, middle.y), at(9.5, middle.y));
        assert_eq!(plan.status, Status::Ok, "seed {seed}");
        for pose in plan.poses {
            let [x, y] =
                geometry.to_grid(pose.position).map(|along| (along - along.clamp(0.0, cells.into())) * resolution);
            assert!(x.hypot(y) >= 0.22, "seed {seed}: {pose}");
        }
        assert!(planner.set_keepout(None));
        assert_eq!(planner.costs(), open_hall().costs());
    }
}

#[test]
fn a_robot_just_inside_a_zone_leaves_it_and_one_deep_inside_does_not() {
    let mut planner = Planner::new(Params::default());
    planner.set_keepout(Some(square_zone(100, 0.05, at(0.0, 0.0))));
    planner.set_map(walls(200, 200, |_, _| false));
    let plan = planner.plan(at(4.9, 2.5), at(2.5, 9.0));
    assert_eq!(plan.fallback, [Fallback::EscapeStart]);
    assert!(
        plan.poses.iter().take_while(|pose| pose.position.x < 5.22).all(|pose| (pose.position.y - 2.5).abs() < 0.05)
    );
    let deep = planner.plan(at(3.0, 2.5), at(9.0, 9.0));
    assert!(deep.status == Status::StartOccupied && deep.detail.contains("keepout"));
    assert_eq!(planner.plan(at(9.0, 9.0), at(3.0, 2.5)).status, Status::GoalOccupied);
}

/// One reading straight along x from (1.025, 5.025).
fn reading(range: f32) -> Scan {
    let laser = Laser { angle_min: 0.0, angle_increment: 0.01, range_min: 0.12, range_max: 10.0, ranges: &[range] };
    Scan::from_laser(&Isometry3::translation(1.025, 5.025, 0.2), &laser, &Params::default()).unwrap()
}

fn cost_at(planner: &Planner, x: f64) -> u8 {
    let grid = planner.costs().unwrap();
    grid.cost(grid.geometry().cell_at(Point::new(x, 5.025)).unwrap())
}

#[test]
fn a_scan_marks_and_clears() {
    let mut planner = open_hall();
    assert!(planner.apply_scan(&reading(2.0)));
    assert_eq!(planner.costs(), planner_on(walls(200, 200, |x, y| (x, y) == (60, 100)), Params::default()).costs());
    assert!(!planner.apply_scan(&reading(2.0)), "the same scan changes nothing");
    for says_nothing in [f32::NAN, f32::NEG_INFINITY, 0.0, 0.1, 10.5, -1.0] {
        assert!(!planner.apply_scan(&reading(says_nothing)), "{says_nothing}");
    }
    for clears in [f32::INFINITY, 2.8, 9.0] {
        planner.apply_scan(&reading(2.0));
        assert!(planner.apply_scan(&reading(clears)), "{clears}");
        assert_eq!(planner.costs(), open_hall().costs());
    }
}

#[test]
fn a_scan_never_clears_a_wall_of_the_map() {
    let mut planner = planner_on(walls(200, 200, |x, _| x == 60), Params::default());
    assert!(!planner.apply_scan(&reading(2.0)), "seeing a known wall is no change");
    assert!(!planner.apply_scan(&reading(f32::INFINITY)));
    assert_eq!(cost_at(&planner, 3.025), 254);
}

#[test]
fn marks_stay_put_when_the_map_grows_and_go_when_cleared() {
    let mut planner = open_hall();
    planner.apply_scan(&reading(2.0));
    planner.set_map(drawn_on(geometry(300, 260, 0.05, at(-2.0, -1.0)), |_, _| 0));
    assert_eq!(cost_at(&planner, 3.025), 254);
    assert!(!planner.clear_obstacles(|place| place.x > 4.0));
    assert!(planner.clear_obstacles(|_| true));
    assert_eq!(cost_at(&planner, 3.025), 0);
}

#[test]
fn scans_from_anywhere_do_no_harm() {
    let mut planner = open_hall();
    let params = Params { raytrace_max_range: 1000.0, obstacle_max_range: 1000.0, ..Params::default() };
    let laser = Laser {
        angle_min: -3.0,
        angle_increment: 0.01,
        range_min: 0.0,
        range_max: f32::INFINITY,
        ranges: &[f32::INFINITY; 629],
    };
    for x in [-1e300, -500.0, 0.0, 10.0, 1e18] {
        assert!(!planner.apply_scan(&Scan::from_laser(&Isometry3::translation(x, 5.0, 0.0), &laser, &params).unwrap()));
    }
    for broken in [
        Laser { angle_increment: f32::NAN, ..laser },
        Laser { range_max: 0.0, ..laser },
        Laser { ranges: &vec![1.0; 100_001], ..laser },
    ] {
        assert!(Scan::from_laser(&Isometry3::identity(), &broken, &params).is_err());
    }
}
