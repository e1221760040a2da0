//! Random plans on whole maps, checked by the oracle.
//!
//! `GRIDWAY_TEST_MAPS` (paths, separated as in `PATH`) and `GRIDWAY_TEST_PLANS` (how many in all)
//! turn this on other maps.

use std::path::PathBuf;

use fastrand::Rng;
use gridway::{Params, Status};

use crate::oracle::check_path;
use crate::worlds::*;

#[test]
fn random_plans_on_real_maps_never_collide() {
    let paths: Vec<PathBuf> = match std::env::var_os("GRIDWAY_TEST_MAPS") {
        Some(paths) => std::env::split_paths(&paths).collect(),
        None => ["office", "warehouse", "maze"]
            .map(|name| format!("{}/maps/{name}.yaml", env!("CARGO_MANIFEST_DIR")).into())
            .into(),
    };
    let plans: usize = std::env::var("GRIDWAY_TEST_PLANS").map_or(300, |count| count.parse().unwrap());
    for path in &paths {
        let map = gridway::map::load(path).unwrap();
        let mut planner = planner_on(map.clone(), Params { max_planning_time: 600.0, ..Params::default() });
        let mut random = Rng::with_seed(7);
        let mut on_floor = || {
            let cell = std::iter::repeat_with(|| random_cell(&mut random, map.geometry()))
                .find(|&cell| map.get(cell) == Some(0));
            random_pose_in(&mut random, map.geometry(), cell.unwrap())
        };
        let wanted = plans.div_ceil(paths.len());
        let requests = std::iter::repeat_with(|| (on_floor(), on_floor())).take(20 * wanted);
        let checked = requests.filter(|&(start, goal)| {
            let plan = planner.plan(start, goal);
            if plan.status == Status::Ok {
                assert_eq!(
                    check_path(&planner, &plan, start, goal),
                    Ok(()),
                    "{}: {start:?} to {goal:?}",
                    path.display()
                );
            }
            plan.status == Status::Ok
        });
        assert_eq!(checked.take(wanted).count(), wanted, "{}", path.display());
    }
}
