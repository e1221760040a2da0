//! The fallback for a body that starts in contact, or with no way forwards: short ways to where it is clear.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::chain::{LONGEST_STEP, Stage};
use super::moves::Move;
use super::pricing::Pricing;
use crate::motion::Budget;
use crate::path::{Contact, GridPose, StepCheck, cell_of};
use crate::status::Failure;

/// The most poses that are tried.
const MAX_POSES: usize = 4000;
/// The cost that each cell of depth in an obstacle is expected to take. It is on the high side, so that a move that
/// leads straight out is followed to its end before others are tried.
const PER_DEPTH: f64 = 4.0;

/// A pose that is clear, and the way there.
#[derive(Clone)]
pub(super) struct Exit {
    pub stages: Vec<Stage>,
    pub pose: GridPose,
    pub cost: f64,
}

#[derive(Clone, Copy)]
struct Foothold {
    pose: GridPose,
    step: Move,
    parent: usize,
    cost: f64,
    travelled: f64,
    is_in_contact: bool,
    /// How far obstacles reach into the body; its parent's, until the step to it is taken.
    depth: f64,
}

/// Finds exits, the cheap ones first.
pub(super) struct Escape<'a> {
    pricing: &'a Pricing<'a>,
    rule: &'a StepCheck<'a>,
    /// In cells.
    tolerance: f64,
    /// The padding, too, goes no deeper.
    spares_padding: bool,
    steps: Vec<Move>,
    footholds: Vec<Foothold>,
    open: BinaryHeap<Reverse<(u64, usize)>>,
    taken: FxHashSet<[i32; 3]>,
}

impl<'a> Escape<'a> {
    pub fn new(
        pricing: &'a Pricing<'a>,
        rule: &'a StepCheck<'a>,
        start: GridPose,
        tolerance: f64,
        spares_padding: bool,
    ) -> Self {
        let (radius, reach) = (pricing.driving.least_radius, pricing.gauge.body.reach);
        // Each is one delivered step, in which no corner moves much over a cell.
        let (length, turn) = (LONGEST_STEP.length.min(tolerance / 4.0), LONGEST_STEP.turn.min(reach.recip()));
        let arc = |radius: f64| Move { length: length.min(radius * turn), turn: turn.min(length / radius) };
        let turning = [arc(radius), arc(2.0 * radius.max(pricing.driving.easy_radius / 2.0))];
        let forwards =
            turning.into_iter().flat_map(|step| [step, Move { turn: -step.turn, ..step }]).chain([Move::line(length)]);
        let steps = forwards.flat_map(|step| [step, step.times(-1.0)]).collect();
        let pose = start.in_world(pricing.gauge.terrain.geometry());
        let is_in_contact = rule.contact([pose; 2], false) != Contact::Clear;
        let footholds = vec![Foothold {
            pose: start,
            step: Move::NONE,
            parent: 0,
            cost: 0.0,
            travelled: 0.0,
            is_in_contact,
            depth: 0.0,
        }];
        let open = BinaryHeap::from([Reverse((0, 0))]);
        Self { pricing, rule, tolerance, spares_padding, steps, footholds, open, taken: FxHashSet::default() }
    }

    pub fn next_exit(&mut self, budget: &mut Budget) -> Result<Option<Exit>, Failure> {
        while let Some(Reverse((_, index))) = self.open.pop().filter(|_| self.taken.len() < MAX_POSES) {
            let (foothold, bin) = (self.footholds[index], self.bin(&self.footholds[index].pose));
            if self.taken.contains(&bin) {
                continue;
            }
            if !budget.allows_more() {
                return Err(budget.spent());
            }
            let Some(is_in_contact) = self.contact_on_the_way(&foothold).or((index == 0).then_some(true)) else {
                continue;
            };
            self.taken.insert(bin);
            self.footholds[index].is_in_contact &= is_in_contact || index == 0;
            let fits = self.pricing.gauge.fits(&foothold.pose);
            self.footholds[index].depth = if fits { 0.0 } else { self.pricing.gauge.depth(&foothold.pose) };
            self.step_from(index);
            if index > 0 && fits {
                return Ok(Some(self.exit_at(index)));
            }
        }
        Ok(None)
    }

    /// Whether the step to a foothold is in contact. `None` if it may not be taken.
    fn contact_on_the_way(&self, foothold: &Foothold) -> Option<bool> {
        let (gauge, from) = (&self.pricing.gauge, &self.footholds[foothold.parent]);
        let geometry = gauge.terrain.geometry();
        geometry.contains(cell_of(foothold.pose.at)).then_some(())?;
        match self.rule.contact([from.pose, foothold.pose].map(|pose| pose.in_world(geometry)), from.is_in_contact) {
            Contact::Clear => Some(false),
            Contact::Leaving if !self.spares_padding || gauge.spares_padding(&from.pose, &foothold.pose) => Some(true),
            Contact::Leaving | Contact::Colliding => None,
        }
    }

    fn step_from(&mut self, parent: usize) {
        let (from, reach) = (self.footholds[parent], self.pricing.gauge.body.reach);
        let gain = (self.footholds[from.parent].depth - from.depth).max(0.0);
        for &step in &self.steps {
            let travelled = from.travelled + step.length.abs().max(0.2 * reach * step.turn.abs());
            if travelled <= self.tolerance {
                let cost = from.cost + self.pricing.driving.step_effort(from.step, step);
                let expected_depth = if step == from.step { (from.depth - gain).max(0.0) } else { from.depth };
                self.open.push(Reverse(((cost + PER_DEPTH * expected_depth).to_bits(), self.footholds.len())));
                self.footholds.push(Foothold { pose: step.from(&from.pose), step, parent, cost, travelled, ..from });
            }
        }
    }

    fn bin(&self, pose: &GridPose) -> [i32; 3] {
        let (start, step) = (&self.footholds[0].pose, self.steps[self.steps.len() - 1].length.abs());
        let [x, y] = ((pose.at - start.at) / (0.5 * step)).into();
        [x, y, (pose.yaw - start.yaw) / (0.5 * self.steps[0].turn.abs())].map(|along: f64| along.round() as i32)
    }

    fn exit_at(&self, index: usize) -> Exit {
        let back = std::iter::successors(Some(index), |&index| Some(self.footholds[index].parent))
            .take_while(|&index| index > 0);
        let stage = |index: usize| Stage {
            from: self.footholds[self.footholds[index].parent].pose,
            step: self.footholds[index].step,
        };
        let mut stages: Vec<_> = back.map(stage).collect();
        stages.reverse();
        Exit { stages, pose: self.footholds[index].pose, cost: self.footholds[index].cost }
    }
}
