//! Even steps along a line, checked as they will be delivered.

use super::polyline::NEGLIGIBLE;
use super::{Polyline, Sight, Spot};

/// A line's poses, as runs of equal steps.
pub(crate) struct Stations {
    pub runs: Vec<Run>,
    pub cost: f64,
    /// The highest cost of a cell that they touch.
    pub peak: u8,
}

/// The poses `from + k * step` for each `k` below `count`; the next run starts a step after the last.
pub(crate) struct Run {
    pub from: Spot,
    pub step: Spot,
    pub count: usize,
}

impl Stations {
    /// Each point of a line as it is, but for the last.
    pub fn at_points(line: &Polyline) -> Self {
        let runs = line.points.windows(2).map(|leg| Run { from: leg[0], step: leg[1] - leg[0], count: 1 }).collect();
        Self { runs, cost: line.cost(), peak: u8::MAX }
    }

    /// The two ends of each step.
    pub fn steps(&self) -> impl Iterator<Item = (Spot, Spot)> {
        let at = |run: &Run, index: usize| run.from + run.step * index as f64;
        self.runs.iter().flat_map(move |run| (0..run.count).map(move |index| (at(run, index), at(run, index + 1))))
    }

    fn push(&mut self, from: Spot, to: Spot, count: usize, survey: super::sight::Survey) {
        if (to - from).norm_squared() > NEGLIGIBLE * NEGLIGIBLE {
            self.runs.push(Run { from, step: (to - from) / count as f64, count });
            self.cost += survey.cost;
            self.peak = self.peak.max(survey.peak);
        }
    }
}

/// Even steps of at most a cell along a line, up to but without its last point.
///
/// The step across a corner cuts it. Where that is unsafe the corner stays as an extra pose, and
/// if `is_frugal`, also where it is dearer.
pub(crate) fn resample(sight: &Sight, line: &Polyline, is_frugal: bool) -> Stations {
    let points = &line.points;
    let length = line.length();
    let spacing = length / (length - 1e-9).ceil().max(1.0);
    let mut stations = Stations { runs: Vec::with_capacity(2 * points.len()), cost: 0.0, peak: 0 };
    // The last pose, the first corner after it, and how far along this leg the next pose is.
    let (mut pose, mut first_corner, mut ahead) = (points[0], 1, 0.0);
    for (index, leg) in points.windows(2).enumerate() {
        let leg_length = (leg[1] - leg[0]).norm();
        let is_last = index + 2 == points.len();
        if ahead > leg_length && !is_last {
            ahead -= leg_length;
            continue;
        }
        let room = (leg_length - ahead).max(0.0) / spacing;
        let steps = (if is_last { room + 0.5 } else { room }) as usize;
        let along = |distance: f64| leg[0].lerp(&leg[1], (distance / leg_length).min(1.0));
        let (first, last) = (along(ahead), along(ahead + steps as f64 * spacing));

        if index > 0 {
            let corners = || points[first_corner..=index].iter().copied();
            let around = || std::iter::once(pose).chain(corners()).zip(corners().chain([first]));
            let chord = sight.survey(pose, first);
            let is_dearer = || chord.cost > around().map(|(from, to)| sight.cost(from, to)).sum::<f64>();
            if chord.is_safe && !(is_frugal && is_dearer()) {
                stations.push(pose, first, 1, chord);
            } else {
                around().for_each(|(from, to)| stations.push(from, to, 1, sight.survey(from, to)));
            }
        }
        if steps > 0 {
            stations.push(first, last, steps, sight.survey(first, last));
        }
        (pose, first_corner) = (last, index + 1);
        ahead += (steps + 1) as f64 * spacing - leg_length;
    }
    stations
}
