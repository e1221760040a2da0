//! From a cell path to the poses that are delivered.

use super::polyline::Polyline;
use super::resample::{Run, Samples, resample};
use super::round::round_corners;
use super::straighten::straighten;
use crate::map::{Cell, Geometry, Pose, wrapped};
use crate::path::{GridPoint, LineOfSight, centre_of, to_world};
use crate::search::CellPath;

/// Costs that differ by less than this, in cells, are equal.
const ROUNDING: f64 = 1e-4;

/// A line to follow, and its poses.
pub(super) struct SampledLine {
    pub line: Polyline,
    pub samples: Samples,
}

/// The cell path between two exact ends, and its cost from centre to centre.
pub(super) fn along_cells(
    sight: &LineOfSight,
    path: &CellPath,
    [start, end]: [GridPoint; 2],
    is_smooth: bool,
) -> (Polyline, f64) {
    let corners = path.corners();
    let [first, last] = [corners[0], path.end()].map(centre_of);
    if corners.len() == 1 {
        let by_centre = (!sight.check_line(start, end).is_safe).then_some(first);
        return (Polyline::through(sight, start, by_centre.into_iter().chain([end])), 0.0);
    }
    let heading = |from: Cell, to: Cell| centre_of(Cell::new((to.x - from.x).signum(), (to.y - from.y).signum()));
    // Where the path leaves an end's cell. Going there by way of the centre could mean backing up.
    let exit = |from: Cell, to: Cell| centre_of(from) + heading(from, to) / 2.0;
    let (leave, enter) = if is_smooth {
        (exit(corners[0], corners[1]), exit(path.end(), corners[corners.len() - 2]))
    } else {
        (first, last)
    };
    // From an end beside a wall the direct way may be unsafe, and from one on its cell's edge it may run along a
    // dearer cell. The centre is then the better way.
    let way = |end: GridPoint, centre: GridPoint, gate: GridPoint| {
        let (direct, from_centre) = (sight.check_line(end, gate), sight.cost(centre, gate));
        let is_doubtful = !direct.is_safe || (end - centre).amax() > 0.5 - ROUNDING;
        let by_centre = is_doubtful.then(|| sight.cost(end, centre) + from_centre);
        let by_centre = by_centre.filter(|&cost| cost < direct.cost || !direct.is_safe);
        (by_centre.map(|_| centre), by_centre.unwrap_or(direct.cost) - from_centre)
    };
    let ((head, head_extra), (tail, tail_extra)) = (way(start, first, leave), way(end, last, enter));
    let turns = corners[1..corners.len() - 1].iter().map(|&cell| centre_of(cell));
    let line = match is_smooth {
        true => {
            let middle = std::iter::once(leave).chain(turns).chain([enter]);
            Polyline::through(sight, start, head.into_iter().chain(middle).chain(tail).chain([end]))
        }
        // The last step is a leg of its own, so that a replan to a goal beside this one bends only that.
        false => {
            let before_last = last + heading(path.end(), corners[corners.len() - 2]);
            Polyline::through(sight, start, std::iter::once(first).chain(turns).chain([before_last, last, end]))
        }
    };
    let grid_cost = line.cost() - head_extra - tail_extra;
    (line, grid_cost)
}

impl SampledLine {
    /// The poses of a line as it is.
    pub fn of(sight: &LineOfSight, line: Polyline, is_smooth: bool) -> Self {
        Self {
            samples: if is_smooth { resample(sight, &line, false) } else { Samples::cell_by_cell(sight, &line) },
            line,
        }
    }

    /// `line` smoothed. The poses cost no more than it did.
    pub fn smoothed(sight: &LineOfSight, line: Polyline, is_smooth: bool) -> Self {
        if !is_smooth {
            return Self::of(sight, line, false);
        }
        let budget = line.cost();
        let taut = straighten(sight, line);
        // Resampling cuts corners too, at a price known only afterwards, so some of the saving is held back.
        let saving = budget - taut.cost();
        let rounded = |share: f64| Self::of(sight, round_corners(sight, &taut, share * saving), true);
        let affordable = [0.8, 0.4, 0.0].into_iter().map(rounded).find(|it| it.samples.cost <= budget + ROUNDING);
        affordable.unwrap_or_else(|| Self { samples: resample(sight, &taut, true), line: taut })
    }

    /// Poses that face along the path, after those of an `escape`, from exactly `start` to exactly `end`.
    pub fn poses(&self, geometry: &Geometry, escape: &[GridPoint], start: Pose, end: Pose) -> Delivery {
        let escape = escape.windows(2).map(|leg| {
            let count = ((leg[1] - leg[0]).norm() as usize) + 1;
            Run { from: leg[0], step: (leg[1] - leg[0]) / count as f64, count }
        });
        let runs = escape.chain(self.samples.runs.iter().copied());
        let mut poses = Vec::with_capacity(runs.clone().map(|run| run.count).sum::<usize>() + 1);
        let mut length = 0.0;
        for run in runs {
            let from = to_world(geometry, run.from);
            let count = run.count as f64;
            let step = (to_world(geometry, run.from + run.step * count) - from) / count;
            let yaw = wrapped(run.step.y.atan2(run.step.x) + geometry.origin().yaw);
            poses.extend((0..run.count as u32).map(|index| Pose { position: from + step * f64::from(index), yaw }));
            length += step.norm() * count;
        }
        if let Some(first) = poses.first_mut() {
            first.position = start.position;
        }
        poses.push(end);
        Delivery { poses, length }
    }
}

pub(super) struct Delivery {
    pub poses: Vec<Pose>,
    /// In metres.
    pub length: f64,
}
