//! Keeping to the last route, so that replanning does not send the robot back and forth.

use std::collections::HashMap;
use std::f64::consts::SQRT_2;

use crate::Params;
use crate::map::{Cell, Geometry, Point, Region, nearest_part};
use crate::path::{Polyline, Sight, Spot, Stations, to_spot, to_world};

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
pub(super) struct Course {
    pub points: Vec<Point>,
    /// While [`excess`] stays below this, nothing has turned up that could beat the route.
    pub allowed_excess: f64,
    /// How many steps at the start belong to the way out of a blocked cell.
    pub escape_steps: usize,
    /// The start, or where that way out ends.
    pub departure: Point,
}

impl Course {
    /// The part of the route that a robot at `start` has ahead of it, from where it should rejoin,
    /// and with `end` for its last point. `None` if the robot or the end is over `reach` metres off.
    pub fn ahead_of(
        &self,
        geometry: &Geometry,
        [start, end]: [Spot; 2],
        reach: f64,
        is_smooth: bool,
    ) -> Option<Vec<Spot>> {
        let reach = reach / geometry.resolution();
        let mut points: Vec<Spot> = self.points.iter().map(|&point| to_spot(geometry, point)).collect();
        if (std::mem::replace(points.last_mut()?, end) - end).norm() > reach {
            return None;
        }
        let nearest_on = |(leg, ends): (usize, &[Spot])| {
            let run = ends[1] - ends[0];
            let part = nearest_part(run, start - ends[0]);
            ((ends[0] + run * part - start).norm_squared(), leg, ends[0] + run * part)
        };
        let (offset, mut leg, mut rejoin) =
            points.windows(2).enumerate().map(nearest_on).min_by(|a, b| a.0.total_cmp(&b.0))?;
        if offset.sqrt() > reach {
            return None;
        }
        let mut left = REJOIN_SLOPE * offset.sqrt();
        while let Some(&next) = points.get(leg + 1) {
            let length = (next - rejoin).norm();
            if left < length {
                // Without smoothing, every point but the ends is a cell's centre.
                (rejoin, leg) = if is_smooth { (rejoin.lerp(&next, left / length), leg) } else { (next, leg + 1) };
                break;
            }
            (rejoin, leg, left) = (next, leg + 1, left - length);
        }
        points[leg] = rejoin;
        points.drain(..leg);
        points.iter().all(|&spot| geometry.cell_at(to_world(geometry, spot)).is_some()).then_some(points)
    }

    /// Whether a route with this [`excess`], in cells, is as good as when it was last compared.
    pub fn is_unchallenged(&self, geometry: &Geometry, excess: f64) -> bool {
        excess <= self.allowed_excess / geometry.resolution() + NOISE
    }
}

/// The line through `first` and `rest`, if every leg is safe.
pub(super) fn safe_line(sight: &Sight, first: Spot, rest: &[Spot]) -> Option<Polyline> {
    let mut line = Polyline::starting_at(first, rest.len() + 1);
    for &point in rest {
        let survey = Some(sight.survey(line.last(), point)).filter(|survey| survey.is_safe)?;
        line.push(point, survey.cost);
    }
    Some(line)
}

/// How much more a line would cost in grid steps than the best cell path does. Unlike the line's own
/// cost, this does not grow as the robot advances, but it does when a better route opens.
pub(super) fn excess(line: &Polyline, grid_cost: f64) -> f64 {
    let in_steps = |(leg, ends): (usize, &[Spot])| {
        let run = (ends[1] - ends[0]).abs();
        line.leg_cost(leg) * (run.max() + (SQRT_2 - 1.0) * run.min()) / run.norm()
    };
    line.points.windows(2).enumerate().map(in_steps).sum::<f64>() - grid_cost
}

/// Whether `rival` is cheaper than `kept` by `switch_margin` of the stretch where they differ.
///
/// Straightened routes that share a long corridor may close up only at its far end. So they count
/// as the same not just where they touch, but also where they run side by side.
pub(super) fn is_beaten(sight: &Sight, kept: &Stations, rival: &Stations, params: &Params) -> bool {
    let saving = kept.cost - rival.cost;
    if saving <= params.switch_margin * MIN_STRETCH {
        return false;
    }
    let beside = (params.replan_distance / sight.grid().geometry().resolution()).clamp(TOUCHING, MIN_STRETCH);
    let square_of = |spot: Spot| Cell::new((spot.x / beside).floor() as i32, (spot.y / beside).floor() as i32);
    let mut rival_steps: HashMap<Cell, Vec<(Spot, Spot)>> = HashMap::new();
    for (from, to) in rival.steps() {
        rival_steps.entry(square_of(from)).or_default().push((from, (to - from).normalize()));
    }
    let differs = |&(from, to): &(Spot, Spot)| {
        let heading = (to - from).normalize();
        let squares = Region::from(square_of(from)).grown(1).cells();
        !squares.filter_map(|square| rival_steps.get(&square)).flatten().any(|(spot, rival_heading)| {
            (spot - from).norm() <= if heading.dot(rival_heading) > PARALLEL { beside } else { TOUCHING }
        })
    };
    let stretch: f64 = kept.steps().filter(differs).map(|(from, to)| sight.cost(from, to)).sum();
    saving > params.switch_margin * stretch
}
