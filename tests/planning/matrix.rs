//! The matrix against single plans, where the way back is not the way there.

use gridway::matrix::Matrix;
use gridway::{Params, Status};

use crate::worlds::*;

#[test]
fn only_a_trip_between_free_stations_serves_for_the_way_back() {
    let is_speck = |x, y| (x, y) == (40, 60);
    let mut planner = planner_on(walls(200, 120, |x, y| is_speck(x, y) || (x == 100 && y < 90)), Params::default());
    let (on_speck, beside_wall, in_wall) = (at(2.025, 3.025), at(4.85, 1.0), at(5.025, 2.0));
    let mut stations = [at(1.0, 1.0), on_speck, beside_wall, in_wall, at(9.0, 1.0), at(-1.0, 0.0)];
    // Each station comes first in turn, so each pair is planned from either end first.
    for _ in 0..stations.len() {
        stations.rotate_left(1);
        let matrix = Matrix::plan(&mut planner, &stations, &mut || true).unwrap();
        for (from, &start) in stations.iter().enumerate() {
            for (to, &goal) in stations.iter().enumerate() {
                let (trip, plan) = (matrix.trip(from, to), planner.plan(start, goal));
                assert_eq!(trip.status, plan.status, "from {start:?} to {goal:?}");
                let error = (trip.grid_cost - plan.grid_cost).abs() + (trip.goal_offset - plan.goal_offset).abs();
                assert!(plan.status != Status::Ok || error < 1e-3, "from {start:?} to {goal:?}: {trip:?}");
            }
        }
    }
}
