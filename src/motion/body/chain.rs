//! A path as poses joined by links, and the poses that are delivered for it.

use std::ops::Range;

use super::moves::{Gear, Move};
use super::pricing::{Between, Link, Pricing};
use crate::map::wrapped;
use crate::path::GridPose;

/// The most cells, and radians, from one delivered pose to the next. Both leave room for a move that is too short.
pub(super) const LONGEST_STEP: Move = Move { length: 0.975, turn: 0.097 };
/// A move shorter than this, in cells and in radians, gets no pose of its own.
const TOO_SHORT: Move = Move { length: 0.01, turn: 0.001 };

/// Cells by which two poses at one place may differ, as a robot that near to its path is taken to be on it.
pub(super) const DRIFT: f64 = 2e-4;

/// There is always one more knot than there are links.
#[derive(Clone, Debug)]
pub(super) struct Chain {
    pub knots: Vec<GridPose>,
    pub links: Vec<Link>,
}

/// A move, and the pose that it begins at.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stage {
    pub from: GridPose,
    pub step: Move,
}

impl Chain {
    pub fn at(first: GridPose) -> Self {
        Self { knots: vec![first], links: Vec::new() }
    }

    pub fn end(&self) -> GridPose {
        self.knots[self.links.len()]
    }

    pub fn push(&mut self, link: Link, to: GridPose) {
        if link.moves != [Move::NONE; 3] {
            self.links.push(link);
            self.knots.push(to);
        }
    }

    /// The gears before and after some links.
    pub fn gears_around(&self, links: &Range<usize>) -> Between {
        let before = self.links[..links.start].last().map_or(Gear::Neutral, Link::last_gear);
        Between(before, self.links.get(links.end).map_or(Gear::Neutral, Link::first_gear))
    }

    /// The cost of some links, with the changes of gear between them and at both ends.
    pub fn cost_of(&self, links: Range<usize>, pricing: &Pricing) -> f64 {
        let Between(mut gear, after) = self.gears_around(&links);
        let cost = |link: &Link| {
            pricing.cost_between(link, Between(std::mem::replace(&mut gear, link.last_gear()), Gear::Neutral))
        };
        self.links[links].iter().map(cost).sum::<f64>() + pricing.driving.change(gear, after)
    }

    pub fn cost(&self, pricing: &Pricing) -> f64 {
        self.cost_of(0..self.links.len(), pricing)
    }

    /// Its moves, with those that go on alike as one.
    pub fn stages(&self) -> Vec<Stage> {
        let mut stages: Vec<Stage> = Vec::with_capacity(3 * self.links.len());
        for (link, mut from) in self.links.iter().zip(self.knots.iter().copied()) {
            for step in link.moves.into_iter().filter(|step| *step != Move::NONE) {
                match stages.last_mut().filter(|last| goes_on_alike(last.step, step)) {
                    Some(last) => {
                        last.step = Move { length: last.step.length + step.length, turn: last.step.turn + step.turn }
                    }
                    None => stages.push(Stage { from, step }),
                }
                from = step.from(&from);
            }
        }
        stages
    }
}

fn goes_on_alike(one: Move, other: Move) -> bool {
    let (bend, along) = (one.length * other.turn - one.turn * other.length, one.length * other.length);
    bend.abs() <= 1e-12 * along && (along > 0.0 || (one.length == other.length && one.turn * other.turn > 0.0))
}

impl Stage {
    /// Whether it may go without poses of its own, as part of a step of `other`. One that goes the opposite way may
    /// not, as that step would then turn too tightly.
    pub fn merges_into(&self, other: &Stage) -> bool {
        let Move { length, turn } = self.step;
        let longest = if length * other.step.length < 0.0 { DRIFT } else { TOO_SHORT.length };
        length.abs() < longest && turn.abs() < TOO_SHORT.turn
    }

    /// The part of it, from 0 to 1, at which it comes nearest to a pose; for a turn on the spot, to its heading.
    pub fn nearest_part(&self, pose: &GridPose) -> f64 {
        let (Self { from, step }, offset) = (self, pose.at - self.from.at);
        let (ahead, aside) = (offset.dot(&from.heading), offset.dot(&from.left()));
        if step.turn == 0.0 {
            return (ahead / step.length).clamp(0.0, 1.0);
        }
        let radius = step.length / step.turn;
        let turned =
            if radius == 0.0 { pose.yaw - from.yaw } else { libm::atan2(ahead / radius, 1.0 - aside / radius) };
        (0.5 + wrapped(turned - step.turn / 2.0) / step.turn).clamp(0.0, 1.0)
    }

    /// The pose at a part of it.
    pub fn at(&self, part: f64) -> GridPose {
        self.step.times(part).from(&self.from)
    }

    /// Poses in even steps from where it begins, without the one where it ends.
    pub fn poses(self) -> impl Iterator<Item = GridPose> {
        let (length, turn) = (self.step.length.abs(), self.step.turn.abs());
        let steps = (length / LONGEST_STEP.length).max(turn / LONGEST_STEP.turn);
        let count = (steps - 1e-9).ceil();
        let displacement = self.step.times(count.max(1.0).recip()).displacement();
        std::iter::successors(Some(self.from), move |pose| Some(pose.then(&displacement))).take(count as usize)
    }
}
