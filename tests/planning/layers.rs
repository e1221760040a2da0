//! Keepout zones.

use fastrand::Rng;
use gridway::map::{OccupancyMap, Pose};
use gridway::{Fallback, Params, Planner, Status};

use crate::seeds;
use crate::worlds::*;

fn open_hall() -> Planner {
    planner_on(walls(200, 200, |_, _| false), Params::default())
}

fn square_zone(cells: i32, resolution: f64, origin: Pose) -> OccupancyMap {
    drawn_on(geometry(cells, cells, resolution, origin), |_, _| 100)
}

#[test]
fn the_whole_robot_stays_out_of_a_zone_of_any_geometry() {
    for seed in seeds(40) {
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
