//! Finding the robot on a path.

use super::{Direction, Stretch, stretches};
use crate::map::{Point, Pose, nearest_part, wrapped};

/// Metres by which a later pass of a path must be nearer to the robot to be taken for its place.
const LATER_PASS: f64 = 0.25;
/// A stretch is done with this many metres, or for a turn radians, left.
const DONE: f64 = 0.03;
/// A robot that turns back within this many metres of a cusp has taken it.
const CUSP_REACH: f64 = 0.3;
/// Metres that tell turning back, or being nearer to the next stretch, from jitter.
const JITTER: f64 = 0.05;

/// The point of a path that is nearest to the robot.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Foot {
    /// The index of the point that begins its segment.
    pub step: usize,
    pub point: Point,
    pub offset: f64,
}

impl Foot {
    #[inline]
    fn on(step: usize, from: Point, to: Point, robot: Point) -> Self {
        let point = from + (to - from) * nearest_part(to - from, robot - from);
        Self { step, point, offset: (robot - point).norm() }
    }
}

/// Where a line first comes nearest to the robot. A later pass counts only if it is nearer by over `margin`.
pub(crate) fn first_pass(mut points: impl Iterator<Item = Point>, robot: Point, margin: f64) -> Option<Foot> {
    let mut from = points.next()?;
    let (mut best, mut is_approaching) = (Foot::on(0, from, from, robot), true);
    for (step, to) in points.enumerate() {
        let foot = Foot::on(step, std::mem::replace(&mut from, to), to, robot);
        if foot.offset < best.offset - if is_approaching { 0.0 } else { margin } {
            (best, is_approaching) = (foot, true);
        }
        is_approaching &= foot.offset <= best.offset + 1e-9;
    }
    Some(best)
}

/// Whether `path` runs along `followed` within `tolerance` metres, in the same order and to the same last pose.
pub fn repeats(path: &[Pose], followed: &[Pose], tolerance: f64) -> bool {
    let mut segments = followed.windows(2).peekable();
    let mut is_on_the_way = |pose: &Pose| {
        let is_apart =
            |ends: &&[Pose]| Foot::on(0, ends[0].position, ends[1].position, pose.position).offset > tolerance;
        while segments.next_if(is_apart).is_some() {}
        segments.peek().is_some()
    };
    path.last() == followed.last() && path.iter().all(&mut is_on_the_way)
}

/// A path, and how far along it the robot has come.
///
/// ```
/// use gridway::map::Pose;
/// use gridway::path::{Direction, Progress};
///
/// // Out for a metre, and half of it back in reverse.
/// let mut progress = Progress::new([0.0, 1.0, 0.5].map(|x| Pose::new(x, 0.0, 0.0)).into());
/// for (x, direction, left) in [(0.75, Direction::Forward, 0.75), (1.0, Direction::Reverse, 0.5), (0.75, Direction::Reverse, 0.25)] {
///     progress.track(Pose::new(x, 0.0, 0.0));
///     assert_eq!((progress.stretch().direction, progress.left()), (direction, left));
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Progress {
    poses: Vec<Pose>,
    /// The distance along the path to each pose.
    along: Vec<f64>,
    stretches: Vec<Stretch>,
    current: usize,
    foot: Foot,
    /// The furthest along the path that the robot has been.
    furthest: f64,
}

impl Progress {
    /// A robot at the first of `poses`.
    ///
    /// # Panics
    /// If there are none.
    pub fn new(poses: Vec<Pose>) -> Self {
        let steps = poses.windows(2).scan(0.0, |sum, pair| {
            *sum += (pair[1].position - pair[0].position).norm();
            Some(*sum)
        });
        let along = std::iter::once(0.0).chain(steps).collect();
        let mut stretches = stretches(&poses);
        if stretches.is_empty() {
            stretches.push(Stretch { direction: Direction::Forward, first: 0, end: 0 });
        }
        let foot = Foot { step: 0, point: poses[0].position, offset: 0.0 };
        Self { poses, along, stretches, current: 0, foot, furthest: 0.0 }
    }

    /// The pose from which a robot, whose way here is not known, has the path ahead of it. In doubt, the earlier.
    pub fn locate(poses: &[Pose], robot: Point) -> usize {
        let Some(foot) = first_pass(poses.iter().map(|pose| pose.position), robot, LATER_PASS) else { return 0 };
        let distance = |index: usize| poses.get(index).map_or(f64::MAX, |pose| (pose.position - robot).norm());
        foot.step + usize::from(distance(foot.step + 1) < distance(foot.step))
    }

    /// Finds the robot. It looks only as far along as the robot can have come, so that a later pass on the other side
    /// of a thin wall is not taken for progress, and it never goes back past a cusp.
    pub fn track(&mut self, robot: Pose) {
        loop {
            self.foot = self.slide(self.stretch(), self.foot, robot.position);
            self.furthest = self.furthest.max(self.distance_to(self.foot));
            let Some(&next) = self.stretches.get(self.current + 1) else { return };
            let cusp = Foot { step: next.first, point: self.poses[next.first].position, offset: 0.0 };
            let onward = self.slide(next, cusp, robot.position);
            if !self.has_left_stretch(robot, onward) {
                return;
            }
            (self.current, self.foot, self.furthest) = (self.current + 1, onward, 0.0);
        }
    }

    /// The whole path.
    pub fn poses(&self) -> &[Pose] {
        &self.poses
    }

    /// The stretch that the robot is on.
    pub fn stretch(&self) -> Stretch {
        self.stretches[self.current]
    }

    /// The index of the last pose that the robot has passed.
    pub fn passed(&self) -> usize {
        self.foot.step
    }

    /// The point of the path that the robot is at, or beside.
    pub fn foot(&self) -> Point {
        self.foot.point
    }

    /// Metres between the robot and the path.
    pub fn offset(&self) -> f64 {
        self.foot.offset
    }

    /// Metres that the robot has to go, its way back to the path included.
    pub fn left(&self) -> f64 {
        (self.along[self.along.len() - 1] - self.distance_to(self.foot)).max(0.0).hypot(self.foot.offset)
    }

    fn distance_to(&self, foot: Foot) -> f64 {
        self.along[foot.step] + (foot.point - self.poses[foot.step].position).norm()
    }

    fn has_left_stretch(&self, robot: Pose, onward: Foot) -> bool {
        let Stretch { direction, end, .. } = self.stretch();
        let is_nearer_to_next = onward.offset < self.foot.offset - JITTER;
        if direction == Direction::Turn {
            return wrapped(self.poses[end].yaw - robot.yaw).abs() <= DONE || is_nearer_to_next;
        }
        let (here, is_near_end) = (self.distance_to(self.foot), self.along[end] - self.furthest <= CUSP_REACH);
        self.along[end] - here <= DONE || (is_near_end && (here < self.furthest - JITTER || is_nearer_to_next))
    }

    /// Moves a foot within a stretch for as long as that brings it nearer to the robot.
    fn slide(&self, stretch: Stretch, mut foot: Foot, robot: Point) -> Foot {
        let last = self.poses.len() - 1;
        let on_step =
            |step: usize| Foot::on(step, self.poses[step].position, self.poses[last.min(step + 1)].position, robot);
        foot.offset = f64::INFINITY;
        loop {
            let (here, reach) = (self.distance_to(foot), 2.0 * (robot - foot.point).norm());
            let first = self.along.partition_point(|along| *along < here - reach).saturating_sub(1);
            let end = self.along.partition_point(|along| *along <= here + reach);
            let steps = first.max(stretch.first).min(foot.step)..end.min(stretch.end).max(foot.step + 1);
            match steps.map(on_step).min_by(|a, b| a.offset.total_cmp(&b.offset)) {
                Some(nearer) if nearer.offset < foot.offset => foot = nearer,
                _ => return foot,
            }
        }
    }
}
