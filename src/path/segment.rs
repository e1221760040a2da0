//! Which way the robot goes from one pose to the next.

use crate::map::Pose;

/// Poses nearer than this many metres are at one place.
const SAME_PLACE: f64 = 1e-7;

/// How the robot moves along a segment of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// The way that it faces.
    Forward,
    /// Against the way that it faces.
    Reverse,
    /// On the spot.
    Turn,
}

impl Direction {
    /// The direction of the segment between two poses.
    pub fn between(from: Pose, to: Pose) -> Self {
        let (step, (sin, cos)) = (to.position - from.position, from.yaw.sin_cos());
        match step.x * cos + step.y * sin {
            _ if step.amax() < SAME_PLACE => Self::Turn,
            ahead if ahead < 0.0 => Self::Reverse,
            _ => Self::Forward,
        }
    }
}

/// Segments in a row that have one direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stretch {
    /// How the robot moves along it.
    pub direction: Direction,
    /// The index of its first pose, which is the last of the stretch before.
    pub first: usize,
    /// The index of its last pose.
    pub end: usize,
}

/// The stretches of a path, in order.
pub fn stretches(poses: &[Pose]) -> Vec<Stretch> {
    let mut stretches: Vec<Stretch> = Vec::new();
    for (index, segment) in poses.windows(2).enumerate() {
        let direction = Direction::between(segment[0], segment[1]);
        match stretches.last_mut() {
            Some(last) if last.direction == direction => last.end = index + 1,
            _ => stretches.push(Stretch { direction, first: index, end: index + 1 }),
        }
    }
    stretches
}

/// The metres along a path.
pub(crate) fn length_of(poses: &[Pose]) -> f64 {
    poses.windows(2).fold(0.0, |sum, step| sum + (step[1].position - step[0].position).norm())
}
