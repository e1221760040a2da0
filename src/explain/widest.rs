//! The widest route between two poses, by bisection on a round robot's radius.

use super::cell_set::CellSet;
use super::probe::{Experiment, Interrupted};
use super::{estimate, middle_of_first_run};
use crate::cost::MAX_PASSABLE;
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

/// A round robot that was tried.
struct Attempt {
    millimetres: u32,
    passable: CellSet,
    /// Empty if it has none.
    path: Vec<Pose>,
}

/// `None` if not even a point can get through.
pub(super) fn route(probe: &mut Experiment, params: &Params) -> Result<Option<WidestRoute>, Interrupted> {
    let mut passing = attempt(probe, params, 0)?;
    if passing.path.is_empty() {
        return Ok(None);
    }
    // A round robot is known to fail at its own radius. One with a shape or a turning radius may fail for those.
    let own = ((params.robot().shape.circumscribed_radius() * 1e3).ceil() as u32).clamp(1, MAX_MILLIMETRES);
    let mut likely = likely_radii(probe, &passing.passable, params.start_tolerance, own);
    let mut failing: Option<Attempt> = None;
    loop {
        let (passes, fails) = (passing.millimetres, failing.as_ref().map(|it| it.millimetres));
        let untried = passes + 1..fails.unwrap_or(MAX_MILLIMETRES + 1);
        if untried.is_empty() {
            break;
        }
        likely.retain(|radius| untried.contains(radius));
        let halving = fails.map_or((2 * passes).clamp(own, MAX_MILLIMETRES), |fails| passes.midpoint(fails));
        match attempt(probe, params, likely.get(likely.len() / 2).copied().unwrap_or(halving))? {
            tried if tried.path.is_empty() => failing = Some(tried),
            tried => passing = tried,
        }
    }
    let neck = failing.map(|failing| neck(&passing, &failing.passable, probe.keep_going)).transpose()?.flatten();
    Ok(Some(WidestRoute { radius: f64::from(passing.millimetres) / 1e3, neck }))
}

fn attempt(probe: &mut Experiment, params: &Params, millimetres: u32) -> Result<Attempt, Interrupted> {
    let path = probe.path(&round_robot(params, millimetres))?.unwrap_or_default();
    let passable = CellSet::up_to(probe.planner.costs().ok_or(Interrupted)?, MAX_PASSABLE);
    Ok(Attempt { millimetres, passable, path })
}

/// The millimetres on each side of every likely limit, and then a cell further out, since the ends of a path need not
/// be the centres of cells. In rising order.
fn likely_radii(probe: &Experiment, floor: &CellSet, start_tolerance: f64, own: u32) -> Vec<u32> {
    let Some(terrain) = probe.planner.scene().terrain(None) else { return Vec::new() };
    let (ends, cap) = ([probe.start.position, probe.goal.position], f64::from(own + 1) / 1e3);
    let clearances = estimate::clearances(terrain, floor, ends, start_tolerance, cap);
    let least_failing = clearances.iter().map(|metres| ((metres * 1e3 - 1e-3).ceil() as u32).max(1));
    let mut radii: Vec<_> = least_failing.flat_map(|fails| [fails - 1, fails]).collect();
    let cell = (floor.geometry.resolution() * 1e3).ceil() as u32;
    let further = radii.first().zip(radii.last()).map(|(least, most)| [least.saturating_sub(cell), most + cell]);
    radii.extend(further.into_iter().flatten());
    radii.sort_unstable();
    radii.dedup();
    radii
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
    passing: &Attempt,
    failing: &CellSet,
    keep_going: &mut dyn FnMut() -> bool,
) -> Result<Option<Point>, Interrupted> {
    const TIGHT: i8 = 64;
    let (Attempt { passable: passing, path: route, .. }, geometry) = (passing, failing.geometry);
    let mut occupancy = vec![OCCUPIED; geometry.cell_count()];
    passing.paint(&mut occupancy, TIGHT);
    failing.paint(&mut occupancy, 0);
    let map = OccupancyMap::new(geometry, occupancy);
    let is_on = |cells: &CellSet, pose: &Pose| geometry.cell_at(pose.position).is_some_and(|cell| cells.contains(cell));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_radius_is_among_the_few_that_are_tried_first() {
        let params = Params { robot_radius: 0.7, ..Params::default() };
        let mut planner = Planner::new(params.clone());
        planner.set_map(crate::map::load("maps/office.yaml".as_ref()).unwrap());
        // The second start is too near a wall, and must escape.
        for start in [Pose::new(1.5, 7.5, 0.0), Pose::new(0.5, 7.5, 0.0)] {
            let goal = Pose::new(22.0, 13.0, 0.0);
            let mut probe = Experiment { planner: planner.fork(), start, goal, keep_going: &mut || true };
            let floor = attempt(&mut probe, &params, 0).ok().unwrap().passable;
            let likely = likely_radii(&probe, &floor, params.start_tolerance, 700);
            let largest = (route(&mut probe, &params).ok().flatten().unwrap().radius * 1e3).round() as u32;
            assert!(
                likely.len() <= 8 && likely.windows(2).any(|it| it == [largest, largest + 1]),
                "{largest}: {likely:?}"
            );
            assert!(attempt(&mut probe, &params, largest + 1).ok().unwrap().path.is_empty());
        }
    }
}
