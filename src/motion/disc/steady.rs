//! Keeping to the last route, so that replanning does not send the robot back and forth.

use std::collections::HashMap;
use std::f64::consts::SQRT_2;

use super::polyline::{NEGLIGIBLE, Polyline};
use super::resample::{Samples, grid_steps};
use crate::map::{Cell, Geometry, Point, Region};
use crate::motion::MotionSettings;
use crate::path::{Foot, GridPoint, LineOfSight, first_pass, to_grid_point, to_world};

/// A robot beside its route rejoins it this many times further along than it is away.
const REJOIN_SLOPE: f64 = 4.0;
/// Differences of cost below this many cells are owed to the grid, not to the route.
const NOISE: f64 = 1.0;
/// Routes that hardly part are compared as if they did for this many cells.
const MIN_STRETCH: f64 = 60.0;
/// Routes nearer than this many cells touch.
const TOUCHING: f64 = 1.5;
/// The cosine of the angle, about 3 degrees, within which routes run side by side.
const PARALLEL: f64 = 0.9986;

/// What a plan remembers of its route, in metres, so that it outlives the map's geometry.
#[derive(Debug)]
pub(crate) struct Course {
    pub points: Vec<Point>,
    /// While [`excess`] stays below this, nothing has turned up that could beat the route.
    pub allowed_excess: f64,
}

impl Course {
    /// The part of the route that a robot at `start` has ahead of it, from where it should rejoin,
    /// and with `end` for its last point. `None` if the robot or the end is over `reach` metres off.
    pub fn ahead_of(
        &self,
        geometry: &Geometry,
        [start, end]: [GridPoint; 2],
        reach: f64,
        is_smooth: bool,
    ) -> Option<Vec<GridPoint>> {
        let reach = reach / geometry.resolution();
        let mut points: Vec<GridPoint> = self.points.iter().map(|&point| to_grid_point(geometry, point)).collect();
        if (std::mem::replace(points.last_mut()?, end) - end).norm() > reach {
            return None;
        }
        let Foot { step: mut leg, point, offset } = first_pass(points.iter().map(|&at| at.into()), start.into(), 0.0)?;
        if offset > reach || points.len() < 2 {
            return None;
        }
        let (mut rejoin, mut left) = (point.coords, REJOIN_SLOPE * offset);
        while let Some(&next) = points.get(leg + 1) {
            let length = (next - rejoin).norm();
            if left < length {
                rejoin = rejoin.lerp(&next, left / length);
                if !is_smooth {
                    rejoin = next_centre([points[leg], next], rejoin);
                }
                break;
            }
            (rejoin, leg, left) = (next, leg + 1, left - length);
        }
        points[leg] = rejoin;
        points.drain(..leg);
        points.iter().all(|&place| geometry.cell_at(to_world(geometry, place)).is_some()).then_some(points)
    }

    /// Whether a route with this [`excess`], in cells, is as good as when it was last compared.
    pub fn is_unchallenged(&self, geometry: &Geometry, excess: f64) -> bool {
        excess <= self.allowed_excess / geometry.resolution() + NOISE
    }
}

/// The first pose past a place on a leg of a path that is not smoothed.
fn next_centre([from, to]: [GridPoint; 2], place: GridPoint) -> GridPoint {
    let steps = grid_steps(to - from) as f64;
    let passed = ((place - from).amax() / (to - from).amax() * steps + NEGLIGIBLE).floor();
    from.lerp(&to, (passed + 1.0).min(steps) / steps)
}

/// The line through `first` and `rest`, if every leg is safe.
pub(super) fn safe_line(sight: &LineOfSight, first: GridPoint, rest: &[GridPoint]) -> Option<Polyline> {
    let mut line = Polyline::starting_at(first, rest.len() + 1);
    for &point in rest {
        let check = Some(sight.check_line(line.last(), point)).filter(|check| check.is_safe)?;
        line.push(point, check.cost);
    }
    Some(line)
}

/// How much more a line would cost in grid steps than the best cell path does. Unlike the line's own
/// cost, this does not grow as the robot advances, but it does when a better route opens.
pub(super) fn excess(line: &Polyline, grid_cost: f64) -> f64 {
    let in_steps = |(leg, ends): (usize, &[GridPoint])| {
        let run = (ends[1] - ends[0]).abs();
        line.leg_cost(leg) * (run.max() + (SQRT_2 - 1.0) * run.min()) / run.norm()
    };
    line.points.windows(2).enumerate().map(in_steps).sum::<f64>() - grid_cost
}

/// Whether `rival` is cheaper than `kept` by `switch_margin` of the stretch where they differ.
///
/// Straightened routes that share a long corridor may close up only at its far end. So they count
/// as the same not just where they touch, but also where they run side by side.
pub(super) fn is_beaten(sight: &LineOfSight, kept: &Samples, rival: &Samples, settings: &MotionSettings) -> bool {
    let saving = kept.cost - rival.cost;
    if saving <= settings.switch_margin * MIN_STRETCH {
        return false;
    }
    let beside = (settings.replan_distance / sight.grid().geometry().resolution()).clamp(TOUCHING, MIN_STRETCH);
    let square_of = |place: GridPoint| Cell::new((place.x / beside).floor() as i32, (place.y / beside).floor() as i32);
    let mut rival_steps: HashMap<Cell, Vec<(GridPoint, GridPoint)>> = HashMap::new();
    for (from, to) in rival.steps() {
        rival_steps.entry(square_of(from)).or_default().push((from, (to - from).normalize()));
    }
    let differs = |&(from, to): &(GridPoint, GridPoint)| {
        let heading = (to - from).normalize();
        let squares = Region::from(square_of(from)).grown(1).cells();
        !squares.filter_map(|square| rival_steps.get(&square)).flatten().any(|(place, rival_heading)| {
            (place - from).norm() <= if heading.dot(rival_heading) > PARALLEL { beside } else { TOUCHING }
        })
    };
    let stretch: f64 = kept.steps().filter(differs).map(|(from, to)| sight.cost(from, to)).sum();
    saving > settings.switch_margin * stretch
}
