//! The path that the follower has, and how far along it the robot is.

use std::time::Duration;

use crate::Plan;
use crate::map::{Point, nearest_part};

pub(super) struct ActivePath {
    pub plan: Plan,
    /// Whether it was planned for the goal and the parameters in force.
    pub current: bool,
    /// The revision of the costs that it was last checked against.
    pub checked: u64,
    /// The uptime at which it was found to be blocked.
    pub blocked_since: Option<Duration>,
    /// The distance along the path to each pose.
    along: Vec<f64>,
    foot: Foot,
}

/// The point of the path that is nearest to the robot.
#[derive(Clone, Copy)]
struct Foot {
    /// The pose that begins its segment.
    pose: usize,
    point: Point,
    along: f64,
    offset: f64,
}

impl ActivePath {
    /// `plan` must have a pose.
    pub fn new(plan: Plan, revision: u64) -> Self {
        let steps = plan.poses.windows(2).scan(0.0, |sum, pair| {
            *sum += (pair[1].position - pair[0].position).norm();
            Some(*sum)
        });
        let along = std::iter::once(0.0).chain(steps).collect();
        let foot = Foot { pose: 0, point: plan.poses[0].position, along: 0.0, offset: 0.0 };
        Self { plan, current: true, checked: revision, blocked_since: None, along, foot }
    }

    /// Finds the robot on the path. It looks only as far along as the robot can have come, and on from there while
    /// that comes nearer, so that a later stretch on the other side of a thin wall is not taken for progress.
    pub fn track(&mut self, robot: Point) {
        let mut offset = f64::INFINITY;
        while let Some(foot) = self.nearest_within_reach(robot).filter(|foot| foot.offset < offset) {
            (self.foot, offset) = (foot, foot.offset);
        }
    }

    /// The last pose that the robot has passed.
    pub fn passed(&self) -> usize {
        self.foot.pose
    }

    /// How far the robot is from the path.
    pub fn offset(&self) -> f64 {
        self.foot.offset
    }

    /// How far the robot has to go, its way back to the path included.
    pub fn left(&self) -> f64 {
        (self.along[self.along.len() - 1] - self.foot.along).max(0.0).hypot(self.foot.offset)
    }

    /// The plan, cut down to the stretch ahead of the robot.
    pub fn remainder(&self) -> Plan {
        let (mut plan, last) = (self.plan.clone(), self.along.len() - 1);
        let first = (self.foot.pose + 1).min(last);
        plan.poses.drain(..first);
        plan.length = self.along[last] - self.along[first];
        plan
    }

    fn nearest_within_reach(&self, robot: Point) -> Option<Foot> {
        let reach = 2.0 * (robot - self.foot.point).norm();
        let first = self.along.partition_point(|along| *along < self.foot.along - reach).saturating_sub(1);
        let end = self.along.partition_point(|along| *along <= self.foot.along + reach);
        (first..end).map(|pose| self.foot_on_segment(pose, robot)).min_by(|a, b| a.offset.total_cmp(&b.offset))
    }

    fn foot_on_segment(&self, pose: usize, robot: Point) -> Foot {
        let from = self.plan.poses[pose].position;
        let step = self.plan.poses.get(pose + 1).map_or(from, |next| next.position) - from;
        let share = nearest_part(step, robot - from);
        let point = from + step * share;
        Foot { pose, point, along: self.along[pose] + step.norm() * share, offset: (robot - point).norm() }
    }
}
