//! From a cell path to the poses that are delivered.

use std::f64::consts::{PI, TAU};

use crate::map::{Cell, OccupancyMap, Pose, UNKNOWN};
use crate::path::{Polyline, Sight, Spot, Stations, resample, round_corners, spot_of, straighten, to_world};
use crate::search::CellPath;

/// Costs that differ by less than this, in cells, are equal.
const ROUNDING: f64 = 1e-4;

/// A line to follow, and its poses.
pub(super) struct Shape {
    pub line: Polyline,
    pub stations: Stations,
}

/// The cell path between two exact ends, and its cost from centre to centre.
pub(super) fn along_cells(sight: &Sight, path: &CellPath, [start, end]: [Spot; 2], is_smooth: bool) -> (Polyline, f64) {
    let corners = path.corners();
    let [first, last] = [corners[0], path.end()].map(spot_of);
    if corners.len() == 1 {
        return (Polyline::through(sight, start, [end]), 0.0);
    }
    // Where the path leaves an end's cell. Going there by way of the centre could mean backing up.
    let exit = |from: Cell, to: Cell| {
        spot_of(from) + spot_of(Cell::new((to.x - from.x).signum(), (to.y - from.y).signum())) / 2.0
    };
    let (leave, enter) = if is_smooth {
        (exit(corners[0], corners[1]), exit(path.end(), corners[corners.len() - 2]))
    } else {
        (first, last)
    };
    // From an end on its cell's edge, the direct way may run along a dearer cell. The centre is then the better way.
    let way = |end: Spot, centre: Spot, gate: Spot| {
        let (direct, from_centre) = (sight.cost(end, gate), sight.cost(centre, gate));
        let is_on_edge = (end - centre).amax() > 0.5 - ROUNDING;
        let by_centre = is_on_edge.then(|| sight.cost(end, centre) + from_centre).filter(|&cost| cost < direct);
        (by_centre.map(|_| centre), by_centre.unwrap_or(direct) - from_centre)
    };
    let ((head, head_extra), (tail, tail_extra)) = (way(start, first, leave), way(end, last, enter));
    let line = match is_smooth {
        true => {
            let turns = corners[1..corners.len() - 1].iter().map(|&cell| spot_of(cell));
            let middle = std::iter::once(leave).chain(turns).chain([enter]);
            Polyline::through(sight, start, head.into_iter().chain(middle).chain(tail).chain([end]))
        }
        false => Polyline::through(sight, start, path.cells().map(spot_of).chain([end])),
    };
    let grid_cost = line.cost() - head_extra - tail_extra;
    (line, grid_cost)
}

impl Shape {
    /// The poses of a line as it is.
    pub fn of(sight: &Sight, line: Polyline, is_smooth: bool) -> Self {
        Self { stations: if is_smooth { resample(sight, &line, false) } else { Stations::at_points(&line) }, line }
    }

    /// `line` smoothed, after the way out of a blocked start. The poses cost no more than the two did.
    pub fn smoothed(sight: &Sight, escape: Option<&Polyline>, line: Polyline, is_smooth: bool) -> Self {
        if !is_smooth {
            return Self::of(sight, line.after(escape), false);
        }
        let budget = line.cost();
        let is_affordable =
            |shape: &Self| shape.stations.cost <= budget + escape.map_or(0.0, Polyline::cost) + ROUNDING;
        let taut = straighten(sight, line);
        // Resampling cuts corners too, at a price known only afterwards, so some of the saving is held back.
        let saving = budget - taut.cost();
        let rounded = |share: f64| Self::of(sight, round_corners(sight, &taut, share * saving).after(escape), true);
        [0.8, 0.4, 0.0].into_iter().map(rounded).find(is_affordable).unwrap_or_else(|| {
            let line = taut.after(escape);
            Self { stations: resample(sight, &line, true), line }
        })
    }

    /// How many steps begin within the first `length` cells of the path.
    pub fn steps_within(&self, mut length: f64) -> usize {
        let begins_within = |&(from, to): &(Spot, Spot)| {
            let is_within = length > ROUNDING;
            length -= (to - from).norm();
            is_within
        };
        self.stations.steps().take_while(begins_within).count()
    }

    /// Poses that face along the path, from exactly `start` to exactly `end`, and their length in metres.
    pub fn poses(&self, map: &OccupancyMap, start: Pose, end: Pose) -> (Vec<Pose>, f64) {
        let geometry = map.geometry();
        let runs = &self.stations.runs;
        let mut poses = Vec::with_capacity(runs.iter().map(|run| run.count).sum::<usize>() + 1);
        let mut length = 0.0;
        for run in runs {
            let from = to_world(geometry, run.from);
            let count = run.count as f64;
            let step = (to_world(geometry, run.from + run.step * count) - from) / count;
            let yaw = run.step.y.atan2(run.step.x) + geometry.origin().yaw;
            let yaw = if yaw.abs() <= PI { yaw } else { (yaw + PI).rem_euclid(TAU) - PI };
            poses.extend((0..run.count as u32).map(|index| Pose { position: from + step * f64::from(index), yaw }));
            length += step.norm() * count;
        }
        if let Some(first) = poses.first_mut() {
            first.position = start.position;
        }
        poses.push(end);
        (poses, length)
    }

    /// How much of the path's `poses` lies over unknown cells, judged at the middle of each step.
    pub fn unknown_length(&self, map: &OccupancyMap, poses: &[Pose]) -> f64 {
        if self.stations.peak < crate::cost::MAX_PASSABLE {
            return 0.0;
        }
        let steps = poses.windows(2).map(|step| (step[0].position, step[1].position - step[0].position));
        let is_unknown = |point| map.geometry().cell_at(point).and_then(|cell| map.get(cell)) == Some(UNKNOWN);
        steps.filter(|&(from, step)| is_unknown(from + step / 2.0)).fold(0.0, |length, (_, step)| length + step.norm())
    }
}
