//! Whether the body can make a move, and what nearness to walls adds to its cost.

use fearless_simd::{Simd, dispatch};

use super::approach::Circle;
use super::curves::{Curve, curves};
use super::moves::{Driving, Gear, Move};
use crate::cost::MAX_PASSABLE;
use crate::path::{BodyGauge, GridPose, Room, cell_of};

/// Entries in the table of tolls.
const TOLLS: usize = 64;
/// The most radians between two readings of the distance field.
const TURN_STRIDE: f64 = 0.35;
/// A sweep that is not clear although the body moves less than this many cells counts as a collision.
const FINEST_SWEEP: f64 = 0.1;
/// A curve whose arcs turn less than this many radians has no tighter rival that differs much.
const GENTLE: f64 = 0.9;
/// The second easiest curve is tried only with at most this many times the effort of the easiest.
const RUNNER_UP: f64 = 1.8;

/// The extra toll at contact, as a multiple of `cost_weight`.
const ALARM: f64 = 3.0;

/// How the body is kept from the walls. Distances are in cells.
pub(super) struct Keeping {
    /// A body with this gap or more pays nothing.
    pub band: f64,
    /// How fast the toll falls within it, for each cell.
    pub decay: f64,
    /// How far a controller strays from a path. The toll climbs steeply once the body has less room than this.
    pub tracking_error: f64,
    pub cost_weight: f64,
}

/// A curve that the body can drive.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub moves: Curve,
    /// Without the changes of gear at its two ends.
    pub cost: f64,
}

impl Link {
    pub fn first_gear(&self) -> Gear {
        self.moves.iter().find(|step| **step != Move::NONE).map_or(Gear::Neutral, |step| step.gear())
    }

    pub fn last_gear(&self) -> Gear {
        self.moves.iter().rfind(|step| **step != Move::NONE).map_or(Gear::Neutral, |step| step.gear())
    }
}

/// The gears that the robot is in before a link and after it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Between(pub Gear, pub Gear);

/// What was met along a move.
pub(super) struct Passage {
    /// What a cell of travel costs on top of its effort.
    pub mean_toll: f64,
    pub last_gap: f32,
    /// The probes alone do not clear it.
    is_doubtful: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Rigour {
    /// Only plain collisions are noticed.
    Probes,
    /// Where the probes leave doubt, the polygon is swept.
    Exact,
}

#[derive(Clone)]
pub(super) struct Pricing<'a> {
    pub gauge: BodyGauge<'a>,
    pub driving: Driving,
    /// By the gap, from `least_gap` to `band`.
    tolls: [f32; TOLLS + 1],
    least_gap: f32,
    tolls_a_cell: f32,
    band: f32,
    /// The toll for a unit of a cell's own cost.
    per_cost: f32,
    /// Cells between two readings of the distance field near walls.
    stride: f64,
    /// The distance from the origin to the furthest probe.
    probe_reach: f64,
    /// The pairs of radii that links are tried with, the widest first.
    radii: Vec<[f64; 2]>,
    /// No link takes the origin into it.
    avoided: Option<Circle>,
}

impl<'a> Pricing<'a> {
    pub fn new(gauge: BodyGauge<'a>, driving: Driving, keeping: Keeping) -> Self {
        let Keeping { band, decay, tracking_error, cost_weight } = keeping;
        let body = &gauge.body;
        // The discs stand out from the body, so it still has room when they touch.
        let overhang = body.probes.iter().map(|probe| probe.outer - probe.inner).fold(f64::MAX, f64::min);
        let overhang = overhang.min(body.pivot_radius / 2.0);
        let width = band + overhang;
        let ratio = libm::exp(-decay * width / TOLLS as f64);
        let (mut heights, mut tolls) =
            (std::iter::successors(Some(1.0), |height| Some(height * ratio)), [0.0; TOLLS + 1]);
        let at_band = heights.clone().nth(TOLLS).unwrap_or_default();
        for (index, (toll, height)) in tolls.iter_mut().zip(&mut heights).enumerate().filter(|_| band > 0.0) {
            // Brought down evenly to 0 at the band's edge, so that the cost has no step there.
            let part = index as f64 / TOLLS as f64;
            let shortfall = (1.0 - part * width / tracking_error.min(width)).max(0.0);
            *toll = (cost_weight * (height - at_band * part + ALARM * shortfall * shortfall)) as f32;
        }
        let Driving { least_radius: least, easy_radius: easy, .. } = driving;
        let mut radii = vec![[easy; 2]];
        if least < easy {
            radii.extend([[least, easy], [easy, least]]);
            radii.extend((least < 0.3 * easy).then_some([0.4 * easy; 2]));
            radii.push([least; 2]);
        }
        Self {
            tolls,
            least_gap: -overhang as f32,
            tolls_a_cell: (TOLLS as f64 / width.max(1e-3)) as f32,
            band: band as f32,
            per_cost: cost_weight as f32 / f32::from(MAX_PASSABLE),
            stride: body.pivot_radius.max(2.0),
            probe_reach: body.probes.iter().map(|probe| probe.at.norm()).fold(0.0, f64::max),
            radii,
            avoided: None,
            gauge,
            driving,
        }
    }

    /// The same, but with no link taking the origin into a circle.
    pub fn avoiding(&self, circle: Circle) -> Self {
        Self { avoided: Some(circle), ..self.clone() }
    }

    /// What a cell of travel costs at a pose, on top of its effort.
    #[inline(always)]
    pub fn toll(&self, pose: &GridPose, gap: f32) -> f32 {
        let own = self.gauge.terrain.costs().cost(cell_of(pose.at)).min(MAX_PASSABLE);
        let place = ((gap - self.least_gap) * self.tolls_a_cell).clamp(0.0, TOLLS as f32 - 1e-3);
        let index = place as i32 as usize % TOLLS;
        let near_walls =
            self.tolls[index] + (self.tolls[index + 1] - self.tolls[index]) * (place - index as i32 as f32);
        near_walls.max(f32::from(own) * self.per_cost)
    }

    /// Follows a move from a pose with this gap. `None` if the body would touch something.
    pub fn pass(&self, from: &GridPose, gap: f32, step: Move) -> Option<Passage> {
        dispatch!(self.gauge.level(), simd => self.follow(simd, Rigour::Exact, (*from, gap), step, f64::MAX))
            .map(|(passage, _)| passage)
    }

    /// The link that drives a curve, if it is clear and costs under `budget`.
    pub fn price(&self, from: &GridPose, moves: Curve, budget: f64) -> Option<Link> {
        if self.avoided.is_some_and(|circle| circle.is_entered(*from, moves)) {
            return None;
        }
        dispatch!(self.gauge.level(), simd => self.price_with(simd, from, moves, budget))
    }

    /// Most curves fail on their cost, so the exact checks wait until that is known.
    #[inline(always)]
    fn price_with<S: Simd>(&self, simd: S, from: &GridPose, moves: Curve, budget: f64) -> Option<Link> {
        let (mut at, mut cost) =
            ((*from, self.gauge.room_with(simd, from).gap), self.effort(&moves, Between::default()));
        let mut doubtful = [None; 3];
        for (step, doubt) in moves.into_iter().zip(&mut doubtful).filter(|(step, _)| *step != Move::NONE) {
            let travel = self.driving.travel(step);
            let (passage, end) = self.follow(simd, Rigour::Probes, at, step, (budget - cost) / travel)?;
            cost += travel * passage.mean_toll;
            *doubt = passage.is_doubtful.then_some(at);
            at = (end, passage.last_gap);
        }
        let is_clear = |(step, doubt): (Move, Option<(GridPose, f32)>)| {
            doubt.is_none_or(|(pose, gap)| self.pass(&pose, gap, step).is_some())
        };
        (cost < budget && moves.into_iter().zip(doubtful).all(is_clear)).then_some(Link { moves, cost })
    }

    /// Reads the distance field along a move, and gives the pose at its end. `None` at a collision, or if the mean toll
    /// would be over `most`.
    #[inline(always)]
    fn follow<S: Simd>(
        &self,
        simd: S,
        rigour: Rigour,
        (mut pose, mut gap): (GridPose, f32),
        whole: Move,
        most: f64,
    ) -> Option<(Passage, GridPose)> {
        let travel = whole.length.abs() + self.probe_reach * whole.turn.abs();
        let count = ((travel / self.stride).max(whole.turn.abs() / TURN_STRIDE) as i32) + 1;
        let (step, step_travel) = (whole.times(1.0 / f64::from(count)), travel / f64::from(count));
        let (displacement, limit) = (step.displacement(), (2.0 * most * f64::from(count)) as f32);
        let strides_a_cell = if step.turn == 0.0 { step_travel.recip() as f32 } else { 0.0 };
        let (mut toll, mut sum, mut left) = (self.toll(&pose, gap), 0.0, count);
        let mut is_doubtful = self.gauge.restricts_origin(pose.at, whole.length.abs());
        let watches_origin = is_doubtful && rigour == Rigour::Exact;
        while left > 0 {
            // On a line far from walls, several strides are one.
            let (mut next, mut strides) = (pose.then(&displacement), 1);
            if gap > self.band {
                strides = (1 + ((gap - self.band) * strides_a_cell) as i32).min(left);
                next.at += pose.heading * (step.length * f64::from(strides - 1));
            }
            let Room { gap: next_gap, is_colliding } = self.gauge.room_with(simd, &next);
            let (next_toll, part) = (self.toll(&next, next_gap), step.times(strides.into()));
            sum += (toll + next_toll) * strides as f32;
            if is_colliding || sum > limit || (watches_origin && !self.keeps_origin_allowed(&pose, part)) {
                return None;
            }
            if !self.gauge.is_bridged([gap, next_gap], step_travel * f64::from(strides), pose.at) {
                is_doubtful = true;
                if rigour == Rigour::Exact && !self.sweeps_clear(&pose, part, &next) {
                    return None;
                }
            }
            (pose, gap, toll, left) = (next, next_gap, next_toll, left - strides);
        }
        Some((Passage { mean_toll: f64::from(sum) / f64::from(2 * count), last_gap: gap, is_doubtful }, pose))
    }

    /// The link for a move that is known to be clear.
    pub fn link_of_clear(&self, from: &GridPose, step: Move) -> Link {
        let moves = [Move::NONE, step, Move::NONE];
        let toll = f64::from(self.toll(from, self.gauge.room(from).gap));
        let guessed =
            || Link { moves, cost: self.driving.effort(Gear::Neutral, step) + self.driving.travel(step) * toll };
        self.price(from, moves, f64::MAX).unwrap_or_else(guessed)
    }

    /// A link between two poses that takes under `most` on open ground, whatever its tolls.
    pub fn connect_within_effort(&self, from: &GridPose, to: &GridPose, gears: Between, most: f64) -> Option<Link> {
        let easiest = |&radii: &[f64; 2]| self.easiest(from, to, radii, gears, most).next();
        let mut widest_and_tightest = self.radii.iter().step_by((self.radii.len() - 1).max(1));
        widest_and_tightest.find_map(|radii| self.price(from, easiest(radii)?, f64::MAX))
    }

    /// The cheapest link found between two poses, if with its changes of gear it costs under `budget`.
    pub fn connect(&self, from: &GridPose, to: &GridPose, gears: Between, mut budget: f64) -> Option<Link> {
        let mut best = None;
        for &radii in &self.radii {
            let mut is_gentle = false;
            for moves in self.easiest(from, to, radii, gears, budget) {
                is_gentle |= moves.iter().all(|step| step.turn.abs() < GENTLE);
                if let Some(link) = self.price_between(from, moves, gears, budget) {
                    (budget, best) = (self.cost_between(&link, gears), Some(link));
                    break;
                }
            }
            if is_gentle || (to.at - from.at).norm_squared() >= budget * budget {
                break;
            }
        }
        best
    }

    /// The same for one pair of radii.
    pub fn connect_with(
        &self,
        from: &GridPose,
        to: &GridPose,
        radii: [f64; 2],
        gears: Between,
        budget: f64,
    ) -> Option<Link> {
        self.price_between(from, self.easiest(from, to, radii, gears, budget).next()?, gears, budget)
    }

    fn price_between(&self, from: &GridPose, moves: Curve, gears: Between, budget: f64) -> Option<Link> {
        self.price(from, moves, budget - self.cost_between(&Link { moves, cost: 0.0 }, gears))
    }

    /// The curve of least effort and a close second, if that is under `most`.
    fn easiest(
        &self,
        from: &GridPose,
        to: &GridPose,
        radii: [f64; 2],
        gears: Between,
        most: f64,
    ) -> impl Iterator<Item = Curve> + use<> {
        let mut easiest = [(most, [Move::NONE; 3]); 2];
        let reverse_penalty = self.driving.can_reverse.then_some(self.driving.reverse_penalty);
        curves(from, to, radii, reverse_penalty, most, |curve| {
            let effort = self.effort(&curve, gears);
            // Where an arc has no length, the circles on both sides give the same curve.
            if effort < easiest[0].0 - 1e-6 {
                easiest = [(effort, curve), easiest[0]];
            } else if effort > easiest[0].0 + 1e-6 && effort < easiest[1].0 {
                easiest[1] = (effort, curve);
            }
            easiest[1].0.min(RUNNER_UP * easiest[0].0)
        });
        let most = most.min(RUNNER_UP * easiest[0].0 + 1e-6);
        easiest.into_iter().filter(move |(effort, _)| *effort < most).map(|(_, curve)| curve)
    }

    /// A link's cost with the changes of gear at its ends.
    pub fn cost_between(&self, link: &Link, Between(before, after): Between) -> f64 {
        link.cost + self.driving.change(before, link.first_gear()) + self.driving.change(link.last_gear(), after)
    }

    #[inline(always)]
    fn effort(&self, curve: &Curve, Between(mut gear, after): Between) -> f64 {
        let mut effort = 0.0;
        for &step in curve.iter().filter(|step| **step != Move::NONE) {
            effort += self.driving.effort(gear, step);
            gear = step.gear();
        }
        effort + self.driving.change(gear, after)
    }

    /// The hull of a turning body holds more than it sweeps, so one that is not clear is halved.
    #[inline(never)]
    fn sweeps_clear(&self, from: &GridPose, step: Move, to: &GridPose) -> bool {
        if self.gauge.sweeps_clear(from, to) {
            return true;
        }
        let half = step.times(0.5);
        self.gauge.body.reach * step.turn.abs() > FINEST_SWEEP && self.gauge.sweeps_clear(to, to) && {
            let middle = half.from(from);
            self.sweeps_clear(from, half, &middle) && self.sweeps_clear(&middle, half, to)
        }
    }

    #[inline(never)]
    fn keeps_origin_allowed(&self, from: &GridPose, whole: Move) -> bool {
        !self.gauge.restricts_origin(from.at, whole.length.abs()) || {
            let count = (whole.length.abs().max(whole.turn.abs() / 0.1) as u32) + 1;
            let (displacement, mut pose) = (whole.times(1.0 / f64::from(count)).displacement(), *from);
            (0..count).all(|_| {
                let next = pose.then(&displacement);
                self.gauge.is_origin_allowed(std::mem::replace(&mut pose, next).at, next.at)
            })
        }
    }
}
