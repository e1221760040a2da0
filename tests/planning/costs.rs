//! Occupancy to cost, whole and in part.

use fastrand::Rng;
use gridway::map::{Cell, MapError, Patch, Pose};
use gridway::{Params, Status};

use crate::oracle;
use crate::seeds;
use crate::worlds::*;

#[test]
fn costs_equal_a_brute_force_inflation() {
    for seed in seeds(150) {
        let mut random = Rng::with_seed(seed);
        let (map, params) = (random_map(&mut random, 90), random_params(&mut random));
        let expected = oracle::costs(&map, &params);
        assert_eq!(planner_on(map, params).costs().unwrap().costs(), expected, "seed {seed}");
    }
}

#[test]
fn inflation_is_exact_at_any_reach() {
    for (seed, radius) in [1.95, 2.0, 3.0, 6.3, 9.0, 12.7, 12.75, 100.0].into_iter().cycle().take(48).enumerate() {
        let mut random = Rng::with_seed(seed as u64);
        let geometry = geometry(random.i32(100..300), random.i32(100..200), 0.05, Pose::default());
        let sparseness = random.choice([300, 20_000]).unwrap();
        let map = drawn_on(geometry, |x, y| if (x, y) == (0, 0) || random.u32(..sparseness) == 0 { 100 } else { 0 });
        let params = Params { inflation_radius: radius, cost_scaling_factor: 0.3, ..Params::default() };
        let mut planner = planner_on(map, params.clone());
        planner.apply_patch(&filled(geometry.width() as i32 - 1, 50, 1, 1, 100)).unwrap();
        assert!(planner.costs().unwrap().costs() == oracle::costs(planner.map().unwrap(), &params), "seed {seed}");
    }
}

#[test]
fn patches_new_maps_and_parameters_give_what_a_fresh_start_does() {
    for seed in seeds(60) {
        let mut random = Rng::with_seed(seed);
        let mut map = random_map(&mut random, 300);
        let mut planner = planner_on(map.clone(), random_params(&mut random));
        for _ in 0..12 {
            let patches: Vec<_> = (0..random.usize(1..5)).map(|_| random_patch(&mut random, map.geometry())).collect();
            let before = map.clone();
            patches.iter().for_each(|patch| _ = map.apply(patch).unwrap());
            if random.bool() {
                assert_eq!(planner.set_map(map.clone()), map != before);
            } else {
                patches.iter().for_each(|patch| _ = planner.apply_patch(patch).unwrap());
            }
            if random.u8(..6) == 0 {
                planner.set_params(random_params(&mut random));
            }
            assert!(planner.costs() == planner_on(map.clone(), planner.params().clone()).costs(), "seed {seed}");
        }
    }
}

#[test]
fn a_graded_wall_blocks_and_a_graded_floor_does_not() {
    let map = drawn_on(geometry(100, 100, 0.05, Pose::default()), |_, y| if y == 50 { 80 } else { 10 });
    let mut planner = planner_on(map, Params::default());
    assert_eq!(planner.plan(at(1.0, 1.0), at(1.0, 4.0)).status, Status::NoPath);
    oracle::assert_close(planner.plan(at(1.0, 1.0), at(4.0, 1.0)).grid_cost, 3.0, "the floor costs nothing");
}

#[test]
fn values_that_are_no_occupancy_are_walls() {
    let values = [-1, -2, -128, 101, 127];
    let planner = planner_on(drawn_on(geometry(5, 1, 1.0, Pose::default()), |x, _| values[x as usize]), point_robot());
    assert_eq!(planner.costs().unwrap().costs(), [252, 254, 254, 254, 254]);
}

#[test]
fn a_published_costmap_is_translated_back_and_not_inflated() {
    let map = drawn_on(geometry(101, 1, 0.05, Pose::default()), |x, _| x as i8);
    let planner = planner_on(map, Params { map_is_costmap: true, ..Params::default() });
    for value in 0..=100 {
        let published = match i32::from(planner.costs().unwrap().cost(Cell::new(value, 0))) {
            0 => 0,
            253 => 99,
            254 => 100,
            cost => 1 + 97 * (cost - 1) / 251,
        };
        assert_eq!(published, value);
    }
}

#[test]
fn a_malformed_patch_changes_nothing() {
    let mut planner = planner_on(walls(20, 20, |_, _| false), Params::default());
    let patch = |x, width, height, length| Patch { x, y: 0, width, height, data: vec![100; length] };
    assert!(matches!(planner.apply_patch(&patch(0, 5, 5, 0)), Err(MapError::DataLength { .. })));
    assert!(matches!(planner.apply_patch(&patch(0, 0, 5, 0)), Err(MapError::Empty { .. })));
    for outside in [patch(0, 5, u32::MAX, 25), patch(-1, 5, 5, 25), patch(16, 5, 5, 25), patch(i32::MAX, 5, 5, 25)] {
        assert!(matches!(planner.apply_patch(&outside), Err(MapError::PatchOutside { .. })));
    }
    assert_eq!(planner.costs().unwrap().costs(), [0; 400]);
}
