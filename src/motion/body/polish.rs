//! Making a path look as a good driver's would. Each change is kept only if it is clear and cheaper.

use super::chain::Chain;
use super::doors::square_up;
use super::moves::{Gear, Move};
use super::pricing::{Between, Link, Pricing};
use crate::map::wrapped;
use crate::path::GridPose;

/// A change must save this many cells.
const WORTHWHILE: f64 = 0.02;
/// The cells that a knot less is worth, as it takes a wobble with it.
const KNOT_WORTH: f64 = 0.3;
/// How far knots are moved in each round, as a part of the body's half width.
const NUDGES: [f64; 2] = [0.6, 0.25];

/// `is_last_heading_free` lets the path end with any heading.
pub(super) fn polish(chain: &mut Chain, pricing: &Pricing, is_last_heading_free: bool) {
    let mut polisher = Polisher { chain, pricing };
    polisher.take_shortcuts();
    polisher.split_links();
    for nudge in NUDGES {
        polisher.move_knots(nudge * pricing.gauge.body.pivot_radius.max(3.0));
        polisher.take_shortcuts();
    }
    if is_last_heading_free {
        polisher.straighten_end();
    }
    square_up(polisher.chain, pricing);
    polisher.widen_turns();
}

struct Polisher<'a> {
    chain: &'a mut Chain,
    pricing: &'a Pricing<'a>,
}

impl Polisher<'_> {
    /// From each knot, goes straight on to one as far ahead as pays.
    fn take_shortcuts(&mut self) {
        let mut first = 0;
        while first + 2 <= self.chain.links.len() {
            let most = self.chain.links.len() - first;
            let mut spans = std::iter::successors(Some(most), |span| Some(span * 2 / 3)).take_while(|&span| span >= 2);
            if !spans.any(|span| self.shortcut(first, first + span)) {
                first += 1;
            }
        }
    }

    fn shortcut(&mut self, first: usize, end: usize) -> bool {
        let (chain, links) = (&mut *self.chain, first..end);
        let budget = chain.cost_of(links.clone(), self.pricing) + KNOT_WORTH;
        let link = self.pricing.connect(&chain.knots[first], &chain.knots[end], chain.gears_around(&links), budget);
        let Some(link) = link.filter(|link| link.moves != [Move::NONE; 3]) else { return false };
        chain.links.splice(links, [link]);
        chain.knots.drain(first + 1..end);
        true
    }

    /// Puts a knot wherever a link comes nearest to a wall, so that the place can be moved.
    fn split_links(&mut self) {
        let mut split = Chain::at(self.chain.knots[0]);
        for (link, ends) in self.chain.links.iter().zip(self.chain.knots.windows(2)) {
            match self.halves(&ends[0], link) {
                Some((first, knot, second)) => {
                    split.push(first, knot);
                    split.push(second, ends[1]);
                }
                None => split.push(*link, ends[1]),
            }
        }
        *self.chain = split;
    }

    fn halves(&self, from: &GridPose, link: &Link) -> Option<(Link, GridPose, Link)> {
        let Pricing { gauge, driving, .. } = self.pricing;
        let (mut pose, mut tightest) = (*from, (0.6 * gauge.body.pivot_radius as f32, None));
        let total: f64 = link.moves.iter().map(|step| step.length.abs()).sum();
        let mut along = 0.0;
        for (index, step) in link.moves.into_iter().enumerate() {
            let count = (step.length.abs() / (0.3 * driving.easy_radius)).ceil();
            let displacement = step.times(count.max(1.0).recip()).displacement();
            for done in 1..=count.max(1.0) as u32 {
                (pose, along) = (pose.then(&displacement), along + step.length.abs() / count.max(1.0));
                let is_inside = along.min(total - along) > 0.6 * driving.easy_radius;
                let gap = gauge.room(&pose).gap;
                if is_inside && gap < tightest.0 {
                    tightest = (gap, Some((index, f64::from(done) / count.max(1.0), pose)));
                }
            }
        }
        let (index, part, knot) = tightest.1?;
        let (mut first, mut second) = (link.moves, link.moves);
        first[index + 1..].fill(Move::NONE);
        second[..index].fill(Move::NONE);
        (first[index], second[index]) = (first[index].times(part), second[index].times(1.0 - part));
        Some((self.pricing.price(from, first, f64::MAX)?, knot, self.pricing.price(&knot, second, f64::MAX)?))
    }

    /// Turns each knot to the path's own heading there, and moves it sideways, about, and if it is a cusp along.
    fn move_knots(&mut self, nudge: f64) {
        let turn = nudge / self.pricing.gauge.body.reach.max(nudge * 4.0);
        for index in 1..self.chain.links.len() {
            self.align(index);
            let is_cusp = self.chain.links[index - 1].last_gear() != self.chain.links[index].first_gear();
            let is_tight =
                f64::from(self.pricing.gauge.room(&self.chain.knots[index]).gap) < self.pricing.gauge.body.pivot_radius;
            let sideways = Some(GridPose::new([0.0, nudge].into(), 0.0));
            let about = (is_tight || is_cusp).then(|| GridPose::new([0.0, 0.0].into(), turn));
            let along = is_cusp.then(|| GridPose::new([2.0 * nudge, 0.0].into(), 0.0));
            let mut has_moved = false;
            for shift in [sideways, about, along].into_iter().flatten() {
                let both_ways = [shift, GridPose::new(-shift.at, -shift.yaw)];
                for shift in both_ways {
                    let moves_on = |_: &u8| {
                        (is_cusp || self.looks_better(index, &shift))
                            && self.try_knot(index, self.chain.knots[index].then(&shift))
                    };
                    if (0..3).take_while(moves_on).count() > 0 {
                        has_moved = true;
                        break;
                    }
                }
            }
            if has_moved {
                self.align(index);
            }
        }
    }

    /// Guesses whether a shift pays, from what it does to the bend at a knot and to the toll there.
    fn looks_better(&self, index: usize, shift: &GridPose) -> bool {
        let (pricing, [before, knot, after]) =
            (self.pricing, [index - 1, index, index + 1].map(|at| self.chain.knots[at]));
        let worth = |pose: &GridPose| {
            let toll = f64::from(pricing.toll(pose, pricing.gauge.room(pose).gap));
            let [back, ahead] = [before.at - pose.at, after.at - pose.at].map(|way| way.norm());
            back + ahead + toll * (back + ahead).min(6.0 * pricing.gauge.body.reach) / 2.0
        };
        worth(&knot.then(shift)) < 0.998 * worth(&knot) - WORTHWHILE
    }

    /// A path is shortest through a place when that lies in the middle of an arc.
    fn align(&mut self, index: usize) {
        let (arriving, leaving) = (self.chain.links[index - 1], self.chain.links[index]);
        let turn = (leaving.moves[0].turn - arriving.moves[2].turn) / 2.0;
        if turn.abs() > 0.01 && arriving.last_gear() == leaving.first_gear() {
            let knot = self.chain.knots[index];
            self.try_knot(index, GridPose::new(knot.at, knot.yaw + turn));
        }
    }

    fn try_knot(&mut self, index: usize, knot: GridPose) -> bool {
        let (chain, links, pricing) = (&mut *self.chain, index - 1..index + 1, self.pricing);
        let (Between(before, after), budget) = (chain.gears_around(&links), chain.cost_of(links, pricing) - WORTHWHILE);
        let (from, to) = (&chain.knots[index - 1], &chain.knots[index + 1]);
        let entering = Between(before, Gear::Neutral);
        let Some(first) = pricing.connect(from, &knot, entering, budget - (to.at - knot.at).norm()) else {
            return false;
        };
        let left = budget - pricing.cost_between(&first, entering);
        let Some(second) = pricing.connect(&knot, to, Between(first.last_gear(), after), left) else { return false };
        if first.moves == [Move::NONE; 3] || second.moves == [Move::NONE; 3] {
            return false;
        }
        (chain.links[index - 1], chain.knots[index], chain.links[index]) = (first, knot, second);
        true
    }

    /// Takes the last arc away.
    fn straighten_end(&mut self) {
        let Some(last) = self.chain.links.len().checked_sub(1) else { return };
        for _ in 0..4 {
            let (end, links) = (self.chain.end(), last..last + 1);
            let straight = GridPose::new(end.at, wrapped(end.yaw - self.chain.links[last].moves[2].turn));
            let (gears, budget) = (self.chain.gears_around(&links), self.chain.cost_of(links, self.pricing));
            let Some(link) = self.pricing.connect(&self.chain.knots[last], &straight, gears, budget) else { return };
            (self.chain.links[last], self.chain.knots[last + 1]) = (link, straight);
        }
    }

    /// Where there is room a driver does not turn as hard as the car can, and a controller needs some to spare.
    fn widen_turns(&mut self) {
        let radii = [2.0 * self.pricing.driving.easy_radius; 2];
        for index in 0..self.chain.links.len() {
            let (chain, links) = (&mut *self.chain, index..index + 1);
            let (gears, budget) = (chain.gears_around(&links), chain.cost_of(links, self.pricing));
            if let Some(link) =
                self.pricing.connect_with(&chain.knots[index], &chain.knots[index + 1], radii, gears, budget)
            {
                chain.links[index] = link;
            }
        }
    }
}
