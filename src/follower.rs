//! A small path follower, to close the loop in simulation. It sees no obstacles: keeping clear is the planner's job.
//!
//! A round robot steers at a point a little way along the path (pure pursuit), turns on the spot when that point is far
//! to the side, and ends with the last pose's heading. Any other keeps to each pose's heading, through cusps and turns.

use std::f64::consts::TAU;

use nalgebra::{Rotation2, Vector2};

use crate::map::{Pose, wrapped};
use crate::path::{Direction, Progress, Stretch, stretches};

/// Metres. A corner is cut by a small part of this.
const LOOKAHEAD: f64 = 0.35;
const CRUISE_SPEED: f64 = 0.6;
const REVERSE_SPEED: f64 = 0.4;
const MAX_TURN_RATE: f64 = 1.5;
/// The robot does not drive while the path lies more than this many radians to the side.
const MAX_BEARING: f64 = 0.7;
const POSITION_TOLERANCE: f64 = 0.04;
const HEADING_TOLERANCE: f64 = 0.05;
/// A robot that keeps to headings stops within this many metres, or radians, of the end.
const END_TOLERANCE: f64 = 0.015;
/// The metres of path whose curvature it steers by, as wheels take time to turn.
const PREVIEW: f64 = 0.1;
/// From further off the path than this, the way back to it may lead through anything.
const MAX_OFFSET: f64 = 0.75;

/// Metres and radians a second. The default is to stand still.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Velocity {
    /// Negative is backwards.
    pub forward: f64,
    /// Anticlockwise.
    pub turn: f64,
}

/// The path being followed, and how far along it the robot is.
#[derive(Clone, Debug, Default)]
pub struct Follower {
    progress: Option<Progress>,
    keeps_headings: bool,
    is_at_end: bool,
}

impl Follower {
    /// Follows `path` from its beginning, with a round robot that can turn on the spot. An empty path, or one that is
    /// not finite, stops the robot.
    pub fn new(path: Vec<Pose>) -> Self {
        let is_usable = !path.is_empty() && path.iter().all(Pose::is_finite);
        Self { progress: is_usable.then(|| Progress::new(path)), ..Self::default() }
    }

    /// As [`new`](Self::new), for a robot with a footprint or a turning radius, whose path gives the body's heading.
    pub fn keeping_headings(path: Vec<Pose>) -> Self {
        Self { keeps_headings: true, ..Self::new(without_shuffle(path)) }
    }

    /// The command for a robot at this pose.
    pub fn steer(&mut self, robot: Pose) -> Velocity {
        let Some(progress) = self.progress.as_mut().filter(|_| robot.is_finite()) else { return Velocity::default() };
        progress.track(robot);
        if progress.offset() > MAX_OFFSET {
            return Velocity::default();
        }
        if self.keeps_headings {
            return match progress.stretch() {
                Stretch { direction: Direction::Turn, first, end } => {
                    turn_through(&progress.poses()[first..=end], robot)
                }
                stretch => track(progress, stretch, robot),
            };
        }
        let (path, distance) = (progress.poses(), |pose: &Pose| (pose.position - robot.position).norm());
        let (end, ahead) =
            (path[path.len() - 1], path[progress.passed() + 1..].iter().find(|pose| distance(pose) >= LOOKAHEAD));
        self.is_at_end |= ahead.is_none() && distance(&end) <= POSITION_TOLERANCE;
        if self.is_at_end {
            let error = wrapped(end.yaw - robot.yaw);
            return if error.abs() <= HEADING_TOLERANCE { Velocity::default() } else { turn_by(error) };
        }
        pursue(Rotation2::new(-robot.yaw) * (ahead.unwrap_or(&end).position - robot.position))
    }
}

/// Makes one turn of those that a path begins with, if it hardly moves between them. A robot is never quite on the
/// spot where it should turn, and each replan would have it turn back to get there.
fn without_shuffle(mut path: Vec<Pose>) -> Vec<Pose> {
    let near = path.iter().take_while(|pose| (pose.position - path[0].position).norm() <= POSITION_TOLERANCE).count();
    let turns = stretches(&path[..near]).into_iter().filter(|stretch| stretch.direction == Direction::Turn);
    if let Some(end) = turns.map(|turn| turn.end).next_back() {
        let (whole, last) = (turned_along(&path[..=end]), path[end]);
        let steps = (whole.abs() / 0.1).ceil().max(1.0);
        let before = |step: u32| Pose { yaw: wrapped(last.yaw - whole * f64::from(step) / steps), ..last };
        path.splice(..end, (1..=steps as u32).rev().map(before));
    }
    path
}

fn turned_along(poses: &[Pose]) -> f64 {
    poses.windows(2).map(|step| wrapped(step[1].yaw - step[0].yaw)).sum()
}

fn turn_by(angle: f64) -> Velocity {
    Velocity { forward: 0.0, turn: (2.0 * angle).clamp(-MAX_TURN_RATE, MAX_TURN_RATE) }
}

/// Turns the way that the poses do, which may be the long way round where the short one is blocked.
fn turn_through(poses: &[Pose], robot: Pose) -> Velocity {
    let error = wrapped(poses[poses.len() - 1].yaw - robot.yaw);
    let left = error + TAU * ((turned_along(poses) / 2.0 - error) / TAU).round();
    if left.abs() <= END_TOLERANCE { Velocity::default() } else { turn_by(left.clamp(-0.4, 0.4)) }
}

/// Drives the path's own curvature, and steers out the errors of position and heading within about half a metre.
fn track(progress: &Progress, stretch: Stretch, robot: Pose) -> Velocity {
    let (ahead, foot) = (&progress.poses()[progress.passed()..=stretch.end], progress.foot());
    let [from, to, ..] = *ahead else { return Velocity::default() };
    let step_length = |step: &[Pose]| (step[1].position - step[0].position).norm();
    let driven = (foot - from.position).norm();
    let left = ahead.windows(2).map(step_length).sum::<f64>() - driven;
    if left <= END_TOLERANCE {
        return Velocity::default();
    }
    let yaw = from.yaw + wrapped(to.yaw - from.yaw) * driven / step_length(ahead).max(1e-9);
    let previewed =
        ahead.iter().find(|pose| (pose.position - from.position).norm() >= PREVIEW).unwrap_or(&ahead[ahead.len() - 1]);
    let curvature = wrapped(previewed.yaw - from.yaw) / (previewed.position - from.position).norm().max(1e-9);
    let (aside, askew) = ((Rotation2::new(-yaw) * (robot.position - foot)).y, wrapped(robot.yaw - yaw));

    let (sign, cruise) =
        if stretch.direction == Direction::Reverse { (-1.0, REVERSE_SPEED) } else { (1.0, CRUISE_SPEED) };
    let steering = curvature - 8.0 * askew - 16.0 * sign * aside;
    let speed = (cruise / (1.0 + 0.7 * steering.abs())).min(left + 0.04);
    Velocity { forward: sign * speed, turn: speed * steering }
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
    fn a_robot_that_keeps_headings_drives_cusps_and_turns_the_long_way_round() {
        let moved = |pose: Pose, forward: f64, turn: f64| Pose {
            position: pose.position + Rotation2::new(pose.yaw + turn / 2.0) * Vector2::new(forward, 0.0),
            yaw: wrapped(pose.yaw + turn),
        };
        let mut path = vec![Pose::default()];
        for (steps, forward, turn) in
            [(20, 0.05, 0.0), (15, 0.05, 0.08), (15, -0.05, 0.08), (45, 0.0, -0.1), (10, -0.05, 0.0)]
        {
            (0..steps).for_each(|_| path.push(moved(path[path.len() - 1], forward, turn)));
        }
        let (mut follower, mut robot) = (Follower::keeping_headings(path.clone()), Pose::new(0.0, 0.03, 0.05));
        let gap = |a: &Pose, b: Pose| (a.position - b.position).norm().max(wrapped(a.yaw - b.yaw).abs() / 2.0);
        for _ in 0..1500 {
            let Velocity { forward, turn } = follower.steer(robot);
            robot = moved(robot, forward * 0.04, turn * 0.04);
            assert!(path.iter().any(|pose| gap(pose, robot) < 0.06), "{robot}");
        }
        assert_eq!(follower.steer(robot), Velocity::default());
        assert!(gap(&path[path.len() - 1], robot) < 0.03, "{robot}");
    }

    #[test]
    fn it_does_not_turn_back_for_the_sake_of_a_centimetre() {
        let back = (0..=10).map(|step| Pose::new(0.0, 0.0, 1.0 - 0.1 * f64::from(step)));
        let on = (0..=20).map(|step| Pose::new(0.01, 0.0, 0.1 * f64::from(step)));
        assert!(Follower::keeping_headings(back.chain(on).collect()).steer(Pose::new(0.0, 0.0, 1.0)).turn > 0.0);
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
