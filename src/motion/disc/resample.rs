//! Even steps along a line, checked as they will be delivered.

use super::polyline::{NEGLIGIBLE, Polyline};
use crate::path::{GridPoint, LineCheck, LineOfSight};

/// A line's poses, as runs of equal steps.
pub(crate) struct Samples {
    pub runs: Vec<Run>,
    pub cost: f64,
    /// The highest cost of a cell that they touch.
    pub peak: u8,
}

/// The poses `from + k * step` for each `k` below `count`; the next run starts a step after the last.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub from: GridPoint,
    pub step: GridPoint,
    pub count: usize,
}

impl Samples {
    /// Each point of a line but the last, and the centres that its legs pass between them.
    pub fn cell_by_cell(sight: &LineOfSight, line: &Polyline) -> Self {
        let mut samples = Self { runs: Vec::with_capacity(line.points.len()), cost: 0.0, peak: 0 };
        for leg in line.points.windows(2) {
            samples.push(leg[0], leg[1], grid_steps(leg[1] - leg[0]), sight.price_line(leg[0], leg[1]));
        }
        samples
    }

    /// The two ends of each step.
    pub fn steps(&self) -> impl Iterator<Item = (GridPoint, GridPoint)> {
        let at = |run: &Run, index: usize| run.from + run.step * index as f64;
        self.runs.iter().flat_map(move |run| (0..run.count).map(move |index| (at(run, index), at(run, index + 1))))
    }

    fn push(&mut self, from: GridPoint, to: GridPoint, count: usize, check: LineCheck) {
        if (to - from).norm_squared() > NEGLIGIBLE * NEGLIGIBLE {
            self.runs.push(Run { from, step: (to - from) / count as f64, count });
            self.cost += check.cost;
            self.peak = self.peak.max(check.peak);
        }
    }
}

/// How many straight or diagonal steps a leg of a cell path has.
pub(super) fn grid_steps(leg: GridPoint) -> usize {
    (leg.amax() - NEGLIGIBLE) as usize + 1
}

/// Even steps of at most a cell along a line, up to but without its last point.
///
/// The step across a corner cuts it. Where that is unsafe, or dearer if `is_frugal`, the corner
/// becomes a pose, and the steps are even on each side of it.
pub(crate) fn resample(sight: &LineOfSight, line: &Polyline, is_frugal: bool) -> Samples {
    let points = &line.points;
    let leg_lengths = points.windows(2).map(|leg| (leg[1] - leg[0]).norm());
    let mut total = 0.0;
    let so_far = std::iter::once(0.0).chain(leg_lengths).map(|length| {
        total += length;
        total
    });
    let along: Vec<f64> = so_far.collect();
    let mut samples = Samples { runs: Vec::with_capacity(2 * points.len()), cost: 0.0, peak: 0 };
    let mut first = 0;
    // The corners that must be poses, the next one on top.
    let mut pinned = vec![points.len() - 1];
    while let Some(&last) = pinned.last() {
        let (runs, cost) = (samples.runs.len(), samples.cost);
        match step_evenly(sight, &points[first..=last], &along[first..=last], is_frugal, &mut samples) {
            Ok(()) => first = pinned.pop().unwrap_or(last),
            Err(corner) => {
                samples.runs.truncate(runs);
                samples.cost = cost;
                pinned.push(first + corner);
            }
        }
    }
    samples
}

/// Adds even steps from the first point to the last, or stops at a corner that may not be cut.
/// `along` is the distance to each point.
fn step_evenly(
    sight: &LineOfSight,
    points: &[GridPoint],
    along: &[f64],
    is_frugal: bool,
    samples: &mut Samples,
) -> Result<(), usize> {
    let length = along[along.len() - 1] - along[0];
    let steps = (length - NEGLIGIBLE).ceil().max(1.0);
    let spacing = length / steps;
    // The last pose, the first corner after it, and the number of the next pose.
    let (mut pose, mut corner, mut next) = (points[0], 1, 0);
    for (index, leg) in points.windows(2).enumerate() {
        let (begin, end) = (along[index] - along[0], along[index + 1] - along[0]);
        let last_on_leg = (if index + 2 == points.len() { steps } else { (end / spacing).min(steps - 1.0) }) as u32;
        if last_on_leg < next {
            continue;
        }
        let at =
            |number: u32| leg[0].lerp(&leg[1], ((f64::from(number) * spacing - begin) / (end - begin)).clamp(0.0, 1.0));
        let (first, last) = (at(next), at(last_on_leg));
        if index > 0 {
            let chord = sight.check_line(pose, first);
            let around = || Polyline::through(sight, pose, points[corner..=index].iter().copied().chain([first]));
            if !chord.is_safe || (is_frugal && chord.cost > around().cost()) {
                return Err(corner);
            }
            samples.push(pose, first, 1, chord);
        }
        if last_on_leg > next {
            samples.push(first, last, (last_on_leg - next) as usize, sight.price_line(first, last));
        }
        (pose, corner, next) = (last, index + 1, last_on_leg + 1);
    }
    Ok(())
}
