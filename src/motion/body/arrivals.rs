//! The poses at which a path may end: the goal's own, and then makeshift ones ever further from it.

use std::f64::consts::{PI, TAU};

use super::chain::Chain;
use super::moves::Move;
use super::pricing::Pricing;
use crate::map::wrapped;
use crate::path::{GridPoint, GridPose};
use crate::robot::GoalHeading;

/// The headings tried at a place.
const HEADINGS: u8 = 32;
/// The most places on a ring around the goal. Far rings are also further apart.
const PLACES: f64 = 64.0;
/// Radians by which a short way may miss the goal's heading.
const SHORT_WAY_YAW: f64 = 0.25;
/// The lengths tried for each of a short way's two moves.
const SHORT_WAY_LENGTHS: u8 = 24;

/// A goal, and how far from it a path may end. Distances are in cells.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub pose: GridPose,
    pub heading: GoalHeading,
    pub tolerance: f64,
}

impl Target {
    /// The poses that are the goal. If any heading will do, `approach` is the way that the robot comes.
    pub fn exact_poses(&self, approach: GridPoint) -> Vec<GridPose> {
        match self.heading {
            GoalHeading::Exact => vec![self.pose],
            GoalHeading::Either => vec![self.pose, self.pose.turned_round()],
            GoalHeading::Any => turned(GridPose::facing(self.pose.at, approach)).collect(),
        }
    }

    /// The distances from the goal at which makeshift poses are tried, the least first.
    pub fn rings(self) -> impl Iterator<Item = f64> {
        let next = move |&radius: &f64| {
            (radius < self.tolerance).then(|| self.tolerance.min(radius + (radius * TAU / PLACES).max(1.0)))
        };
        std::iter::successors(Some(0.0), next).filter(move |_| self.tolerance > 0.0)
    }

    /// The poses at one distance, at the places that `may_do`, those nearest to the goal's heading first.
    pub fn ring(&self, radius: f64, may_do: impl FnMut(&GridPoint) -> bool) -> Vec<GridPose> {
        let count = (TAU * radius / 4.0).ceil().clamp(0.25, PLACES / 4.0) * 4.0;
        let place = |index: u8| {
            self.pose.place(GridPose::new(GridPoint::zeros(), TAU * f64::from(index) / count).heading * radius)
        };
        let places: Vec<_> = (0..count as u8).map(place).filter(may_do).collect();
        if places.is_empty() {
            return Vec::new();
        }
        let mut headings: Vec<_> = turned(self.pose).collect();
        headings.sort_by(|a, b| self.yaw_offset(a).total_cmp(&self.yaw_offset(b)));
        headings.iter().flat_map(|heading| places.iter().map(|&at| GridPose { at, ..*heading })).collect()
    }

    /// How far a pose's heading is from one that would do.
    pub fn yaw_offset(&self, pose: &GridPose) -> f64 {
        let offset = wrapped(pose.yaw - self.pose.yaw).abs();
        match self.heading {
            GoalHeading::Exact => offset,
            GoalHeading::Either => offset.min(PI - offset),
            GoalHeading::Any => 0.0,
        }
    }

    /// How far from the goal a pose is, with position counting before heading. `None` past the tolerance.
    pub fn rank(&self, pose: &GridPose) -> Option<f64> {
        let distance = (pose.at - self.pose.at).norm();
        (distance <= self.tolerance).then(|| distance.round() + self.yaw_offset(pose) / 4.0)
    }

    /// For a car that cannot reverse and is beside its goal: two short moves that end as near as they can.
    pub fn short_way(&self, start: &GridPose, pricing: &Pricing) -> Option<Chain> {
        let (radius, distance) = (pricing.driving.least_radius, (self.pose.at - start.at).norm());
        let longest = (distance + self.tolerance).min(PI * radius);
        let lengths = (0..=SHORT_WAY_LENGTHS).map(|index| longest * f64::from(index) / f64::from(SHORT_WAY_LENGTHS));
        let moves =
            lengths.flat_map(|length| [0.0, 1.0, -1.0].map(|side| Move { length, turn: side * length / radius }));
        let moves: Vec<_> = moves.skip(2).map(|step| (step, step.displacement())).collect();
        let mut ways = Vec::new();
        for (first, middle) in moves.iter().map(|(first, displacement)| (*first, start.then(displacement))) {
            for (second, end) in moves.iter().map(|(second, displacement)| (*second, middle.then(displacement))) {
                let (miss, yaw_miss) = ((end.at - self.pose.at).norm(), self.yaw_offset(&end));
                if miss <= self.tolerance && yaw_miss <= SHORT_WAY_YAW && first.length + second.length <= longest {
                    ways.push((miss + 0.2 * radius * yaw_miss, [first, second, Move::NONE], end));
                }
            }
        }
        ways.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (link, end) =
            ways.into_iter().find_map(|(_, moves, end)| Some((pricing.price(start, moves, f64::MAX)?, end)))?;
        let mut chain = Chain::at(*start);
        chain.push(link, end);
        Some(chain)
    }
}

/// A pose with every heading, its own first and then those ever further from it.
fn turned(pose: GridPose) -> impl Iterator<Item = GridPose> {
    let turn = |index: u8| {
        TAU * f64::from(index.div_ceil(2)) / f64::from(HEADINGS) * if index.is_multiple_of(2) { -1.0 } else { 1.0 }
    };
    (0..HEADINGS).map(move |index| GridPose::new(pose.at, pose.yaw + turn(index)))
}
