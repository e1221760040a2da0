//! The widest route between two poses, by bisection on a round robot's radius.

use super::middle_of_first_run;
use super::probe::{Experiment, Interrupted};
use crate::cost::{CostGrid, MAX_PASSABLE};
use crate::map::{OCCUPIED, OccupancyMap, Point, Pose};
use crate::{Params, Planner};

/// The greatest `robot_radius`.
const MAX_MILLIMETRES: u32 = 100_000;

pub(super) struct WidestRoute {
    /// Of the largest round robot that can take it.
    pub radius: f64,
    /// Its narrowest place.
    pub neck: Option<Point>,
}

/// `None` if not even a point can get through.
pub(super) fn route(probe: &mut Experiment, params: &Params) -> Result<Option<WidestRoute>, Interrupted> {
    let Some(mut poses) = probe.path(&round_robot(params, 0))? else { return Ok(None) };
    let mut passes = 0;
    // A round robot is known to fail at its own radius. One with a shape or a turning radius may fail for those.
    let mut fails = ((params.robot().shape.circumscribed_radius() * 1e3).ceil() as u32).clamp(1, MAX_MILLIMETRES);
    while passes < fails
        && let Some(path) = probe.path(&round_robot(params, fails))?
    {
        (poses, passes, fails) = (path, fails, (2 * fails).min(MAX_MILLIMETRES));
    }
    while passes + 1 < fails {
        let middle = passes.midpoint(fails);
        match probe.path(&round_robot(params, middle))? {
            Some(path) => (poses, passes) = (path, middle),
            None => fails = middle,
        }
    }
    let [passing, failing] = [passes, fails].map(|millimetres| {
        probe.planner.set_params(round_robot(params, millimetres));
        probe.planner.costs().cloned()
    });
    let neck = match passing.zip(failing) {
        Some((passing, failing)) => neck(&passing, &failing, &poses, probe.keep_going)?,
        None => None,
    };
    Ok(Some(WidestRoute { radius: f64::from(passes) / 1e3, neck }))
}

/// The same world for a round robot that must get to the goal itself, with the quickest search.
fn round_robot(params: &Params, millimetres: u32) -> Params {
    let Params { algorithm, heuristic, connectivity, footprint, max_planning_time, .. } = Params::default();
    let mut round = Params {
        robot_radius: f64::from(millimetres) / 1e3,
        min_turning_radius: 0.0,
        inflation_radius: 0.0,
        goal_tolerance: 0.0,
        cost_weight: 0.0,
        smooth: false,
        max_planning_time: max_planning_time.max(params.max_planning_time),
        algorithm,
        heuristic,
        connectivity,
        footprint,
        ..params.clone()
    };
    if std::mem::take(&mut round.map_is_costmap) {
        round.lethal_threshold = OCCUPIED;
    }
    round
}

/// The place that a route cannot avoid among the cells that only the smaller of two robots fits on.
///
/// Those cells also line every wall, so the route is planned anew on a map where they alone are dear.
fn neck(
    passing: &CostGrid,
    failing: &CostGrid,
    route: &[Pose],
    keep_going: &mut dyn FnMut() -> bool,
) -> Result<Option<Point>, Interrupted> {
    const TIGHT: i8 = 64;
    let geometry = *passing.geometry();
    let occupancy = |(&small, &large): (&u8, &u8)| match (small > MAX_PASSABLE, large > MAX_PASSABLE) {
        (true, _) => OCCUPIED,
        (false, true) => TIGHT,
        (false, false) => 0,
    };
    let map = OccupancyMap::new(geometry, passing.costs().iter().zip(failing.costs()).map(occupancy).collect());
    let is_on =
        |grid: &CostGrid, pose: &Pose| geometry.cell_at(pose.position).is_some_and(|cell| grid.is_passable(cell));
    // The first poses may be an escape.
    let start = route.iter().find(|pose| is_on(passing, pose));
    let (Ok(map), Some(&start), Some(&goal)) = (map, start, route.last()) else { return Ok(None) };

    let params = Params { cost_weight: 100.0, ..round_robot(&Params::default(), 0) };
    let mut probe = Experiment { planner: Planner::new(params.clone()), start, goal, keep_going };
    probe.planner.set_map(map);
    let poses = probe.path(&params)?.unwrap_or_default();
    let tight: Vec<_> = (0..poses.len()).filter(|&index| !is_on(failing, &poses[index])).collect();
    // The robot may begin on such cells, and could escape from there.
    let leading = tight.iter().zip(0..).take_while(|&(&index, count)| index == count).count();
    let index = middle_of_first_run(&tight[leading..]).or(middle_of_first_run(&tight));
    Ok(index.map(|index| poses[index].position))
}
