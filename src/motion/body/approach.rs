//! The end of a car's path, for controllers that steer straight at a goal once it is near.
//!
//! Nav2's MPPI is one. It never drives to a cusp beside the goal, and so arrives with the wrong heading and shunts.

use std::f64::consts::TAU;

use super::chain::{Chain, Stage};
use super::curves::Curve;
use super::moves::Move;
use super::polish::polish;
use super::pricing::{Link, Pricing};
use super::roadmap::Roadmap;
use crate::map::wrapped;
use crate::motion::Budget;
use crate::path::{GridPoint, GridPose};
use crate::status::Failure;

/// The curvatures that a last stretch is tried with, as parts of the greatest.
const BENDS: [f64; 7] = [0.0, 0.3, -0.3, 0.6, -0.6, 0.75, -0.75];
/// The most radians that a path should turn by within the circle.
const MOST_TURN: f64 = 1.25;
/// The detours that it is worth to avoid more turning, and a cusp, in loops.
const ASKEW: f64 = 0.5;
const SHUNT: f64 = 2.0;
/// How far outside the circle it begins, as a part of the radius.
const LEAD_IN: f64 = 0.05;

/// The ground around a goal. The radius is in cells.
#[derive(Clone, Copy)]
pub(super) struct Circle {
    goal: GridPose,
    radius: f64,
}

impl Circle {
    pub fn is_entered(&self, mut from: GridPose, curve: Curve) -> bool {
        curve.into_iter().filter(|step| *step != Move::NONE).any(|step| {
            let stage = Stage { from, step };
            from = stage.at(1.0);
            self.holds(stage.at(stage.nearest_part(&self.goal)).at)
        })
    }

    fn holds(&self, place: GridPoint) -> bool {
        (place - self.goal.at).norm() < self.radius
    }
}

/// Makes a path enter the circle around its goal once, lined up, and with no cusp left.
#[derive(Clone, Copy)]
pub(super) struct FinalApproach<'a> {
    pub pricing: &'a Pricing<'a>,
    /// In cells.
    pub radius: f64,
}

impl FinalApproach<'_> {
    /// A path's cost. A manoeuvre within the circle adds that of the longest detour that is worth taking instead.
    pub fn cost(&self, chain: &Chain) -> f64 {
        let driving = &self.pricing.driving;
        let one_loop = TAU * driving.easy_radius + driving.per_cusp + 2.0 * self.radius * driving.reverse_penalty;
        chain.cost(self.pricing) + one_loop * self.badness(chain)
    }

    /// A path between the same ends that is lined up before the circle, if `chain` is not and there is room.
    /// `route` is as for [`Roadmap::new`].
    pub fn instead_of(
        &self,
        chain: &Chain,
        route: &[GridPoint],
        budget: &mut Budget,
    ) -> Result<Option<Chain>, Failure> {
        if self.badness(chain) == 0.0 {
            return Ok(None);
        }
        let (start, goal) = (chain.knots[0], chain.end());
        let (circle, mut least, mut best) = (Circle { goal, radius: self.radius }, self.cost(chain), None);
        let outside = &self.pricing.avoiding(circle);
        for (entry, stretch) in self.last_stretches(&goal) {
            let route = self.round_to(&entry, circle, route);
            let Some(mut other) = Roadmap::new(outside, start, &[entry], &route).search(budget)? else { continue };
            polish(&mut other, outside, false);
            other.push(stretch, goal);
            let cost = self.cost(&other);
            if cost < least {
                (least, best) = (cost, Some(other));
            }
        }
        Ok(best)
    }

    /// 0 for a path that is lined up, or begins within the circle. Leaving it again is as bad as a cusp.
    fn badness(&self, chain: &Chain) -> f64 {
        let circle = Circle { goal: chain.end(), radius: self.radius };
        if self.radius <= 0.0 || self.pricing.driving.least_radius <= 0.0 || circle.holds(chain.knots[0].at) {
            return 0.0;
        }
        let steps = chain.stages().into_iter().flat_map(|stage| stage.poses().map(move |pose| (pose, stage.step)));
        let mut inside = steps.skip_while(|(pose, _)| !circle.holds(pose.at)).peekable();
        let gear = inside.peek().map(|(_, step)| step.gear());
        let badness = |(pose, step): (GridPose, Move)| match () {
            () if Some(step.gear()) != gear || !circle.holds(pose.at) => SHUNT,
            () if wrapped(pose.yaw - circle.goal.yaw).abs() > MOST_TURN => ASKEW,
            () => 0.0,
        };
        inside.map(badness).fold(0.0, f64::max)
    }

    /// The route as far as the circle, and then the shorter way round that to an entry.
    fn round_to(&self, entry: &GridPose, circle: Circle, route: &[GridPoint]) -> Vec<GridPoint> {
        let Pricing { driving, gauge, .. } = self.pricing;
        let (centre, ring) = (circle.goal.at, circle.radius + 0.5 * driving.least_radius);
        let outside = route[1..].iter().take_while(|&&place| (place - centre).norm() > ring).count();
        let [from, to] = [route[outside], entry.at].map(|place| GridPose::facing(centre, place - centre).yaw);
        let turn = wrapped(to - from);
        let count = (turn.abs() * ring) as usize / Roadmap::spacing(driving);
        let around = (1..count).map(|index| GridPose::new(centre, from + turn * index as f64 / count as f64));
        let around = around.map(|spoke| centre + spoke.heading * ring);
        route[..=outside].iter().copied().chain(around).chain([entry.place(gauge.body.pivot)]).collect()
    }

    /// The clear lines and arcs from outside the circle to the goal, with the poses where they begin.
    fn last_stretches(&self, goal: &GridPose) -> Vec<(GridPose, Link)> {
        let (driving, chord) = (&self.pricing.driving, (1.0 + LEAD_IN) * self.radius);
        let arc = |bend: f64| {
            let curvature = bend / driving.least_radius;
            let turn = 2.0 * libm::asin(chord * curvature / 2.0);
            turn.is_finite().then(|| Move { length: if bend == 0.0 { chord } else { turn / curvature }, turn })
        };
        let gears = [1.0, -1.0].into_iter().take(1 + usize::from(driving.can_reverse));
        let steps = gears.flat_map(|gear| BENDS.into_iter().filter_map(arc).map(move |step| step.times(gear)));
        let priced = steps.filter_map(|step| {
            let entry = Some(step.times(-1.0).from(goal)).filter(|entry| self.pricing.gauge.fits(entry))?;
            Some((entry, self.pricing.price(&entry, [Move::NONE, step, Move::NONE], f64::MAX)?))
        });
        priced.collect()
    }
}
