//! A small path follower for a differential-drive robot, to close the loop in simulation.
//!
//! It steers at a point a little way along the path (pure pursuit), turns on the spot when that point is far to the
//! side, and ends with the last pose's heading. It sees no obstacles: keeping clear of them is the planner's job.

use nalgebra::{Rotation2, Vector2};

use crate::map::Pose;

/// Metres. A corner is cut by a small part of this.
const LOOKAHEAD: f64 = 0.35;
const CRUISE_SPEED: f64 = 0.6;
const MAX_TURN_RATE: f64 = 1.5;
/// The robot does not drive while the path lies more than this many radians to the side.
const MAX_BEARING: f64 = 0.7;
const POSITION_TOLERANCE: f64 = 0.04;
const HEADING_TOLERANCE: f64 = 0.05;
/// From further off the path than this, the way back to it may lead through anything.
const MAX_OFFSET: f64 = 0.75;

/// Metres and radians a second. The default is to stand still.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Velocity {
    pub forward: f64,
    pub turn: f64,
}

/// The path being followed, and how far along it the robot is.
#[derive(Clone, Debug, Default)]
pub struct Follower {
    path: Vec<Pose>,
    passed: usize,
    is_at_end: bool,
}

impl Follower {
    /// Follows `path` from its beginning. An empty one, or one that is not finite, stops the robot.
    pub fn new(path: Vec<Pose>) -> Self {
        Self { path: if path.iter().all(Pose::is_finite) { path } else { Vec::new() }, ..Self::default() }
    }

    /// The command for a robot at this pose.
    pub fn steer(&mut self, robot: Pose) -> Velocity {
        let distance = |pose: &Pose| (pose.position - robot.position).norm();
        let Some(&end) = self.path.last().filter(|_| robot.is_finite()) else { return Velocity::default() };
        // Only ever onwards, so that a later stretch of the path behind a thin wall is not mistaken for this one.
        while self.path.get(self.passed + 1).is_some_and(|next| distance(next) <= distance(&self.path[self.passed])) {
            self.passed += 1;
        }
        if distance(&self.path[self.passed]) > MAX_OFFSET {
            return Velocity::default();
        }
        let ahead = self.path[self.passed..].iter().find(|pose| distance(pose) >= LOOKAHEAD);
        self.is_at_end |= ahead.is_none() && distance(&end) <= POSITION_TOLERANCE;
        if self.is_at_end {
            let error = Rotation2::new(end.yaw - robot.yaw).angle();
            return if error.abs() <= HEADING_TOLERANCE { Velocity::default() } else { turn_by(error) };
        }
        pursue(Rotation2::new(-robot.yaw) * (ahead.unwrap_or(&end).position - robot.position))
    }
}

fn turn_by(angle: f64) -> Velocity {
    Velocity { forward: 0.0, turn: (2.0 * angle).clamp(-MAX_TURN_RATE, MAX_TURN_RATE) }
}

/// Drives the arc to a target in the robot's frame, slower the further it lies to the side and the nearer it is.
fn pursue(target: Vector2<f64>) -> Velocity {
    let bearing = target.y.atan2(target.x);
    if bearing.abs() > MAX_BEARING {
        return turn_by(bearing);
    }
    let forward = CRUISE_SPEED.min(1.5 * target.norm()) * (1.0 - 0.8 * bearing.abs() / MAX_BEARING);
    Velocity { forward, turn: forward * 2.0 * target.y / target.norm_squared() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn corner() -> Vec<Pose> {
        let along = (0..=40).map(|step| f64::from(step) * 0.05);
        along.clone().map(|x| Pose::new(x, 0.0, 0.0)).chain(along.map(|y| Pose::new(2.0, y, -3.0))).collect()
    }

    #[test]
    fn a_robot_facing_away_turns_keeps_to_the_path_and_stops_with_the_last_heading() {
        let (path, mut robot) = (corner(), Pose::new(0.0, 0.0, 3.0));
        let mut follower = Follower::new(path.clone());
        for _ in 0..1000 {
            let Velocity { forward, turn } = follower.steer(robot);
            robot.position += Rotation2::new(robot.yaw) * Vector2::new(forward * 0.04, 0.0);
            robot.yaw += turn * 0.04;
            assert!(path.iter().any(|pose| (pose.position - robot.position).norm() < 0.11), "{robot}");
        }
        assert_eq!(follower.steer(robot), Velocity::default());
        assert!((robot.position - path[81].position).norm() <= POSITION_TOLERANCE);
        assert!(Rotation2::new(robot.yaw + 3.0).angle().abs() <= HEADING_TOLERANCE);
    }

    #[test]
    fn it_stands_still_without_a_usable_path_or_pose() {
        let (origin, lost) = (Pose::default(), Pose::new(f64::NAN, 0.0, 0.0));
        for (path, robot) in
            [(vec![], origin), (vec![lost], origin), (corner(), lost), (corner(), Pose::new(0.0, 5.0, 0.0))]
        {
            assert_eq!(Follower::new(path).steer(robot), Velocity::default());
        }
    }
}
