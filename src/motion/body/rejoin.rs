//! Getting back onto the last path, by a stretch that can be driven.

use super::chain::{Chain, Stage};
use super::moves::{Gear, Move};
use super::pricing::{Between, Link, Pricing};
use crate::map::{Geometry, Point, Pose, wrapped};
use crate::path::{GridPose, first_pass};

/// A robot this near to a pose of the path, in cells and radians, is at it.
const ON_THE_PATH: f64 = 1e-4;
/// How far past its nearest place the robot may rejoin a stage, as a part of the easy radius.
const LEADS: [f64; 4] = [0.5, 1.0, 2.0, 3.5];

/// A path in metres, so that it outlives the map's geometry.
#[derive(Debug)]
pub(super) struct MetricTrack(Vec<(Pose, Move)>);

impl MetricTrack {
    pub fn of(chain: &Chain, geometry: &Geometry) -> Self {
        let in_metres = |Stage { from, step }| {
            (from.in_world(geometry), Move { length: step.length * geometry.resolution(), ..step })
        };
        Self(chain.stages().into_iter().map(in_metres).collect())
    }

    /// The way from `robot` onto the path and along it, if the robot is within `reach` cells and the way is clear.
    pub fn rejoin(&self, robot: &GridPose, reach: f64, pricing: &Pricing) -> Option<Chain> {
        let (geometry, driving) = (pricing.gauge.terrain.geometry(), &pricing.driving);
        let in_cells = |&(from, step): &(Pose, Move)| Stage {
            from: GridPose::of(geometry, from),
            step: Move { length: step.length / geometry.resolution(), ..step },
        };
        let stages: Vec<Stage> = self.0.iter().map(in_cells).collect();
        let parts: Vec<f64> = stages.iter().map(|stage| stage.nearest_part(robot)).collect();
        let nearest: Vec<Point> = stages.iter().zip(&parts).map(|(stage, &part)| stage.at(part).at.into()).collect();
        let first = first_pass(nearest.iter().copied(), robot.at.into(), reach / 4.0)?.step;
        nearest[first..].iter().take(2).find(|place| (place.coords - robot.at).norm() <= reach)?;

        // What is left from the end of each stage, as far back as the path is clear.
        let mut rest: Vec<(Link, f64)> = Vec::new();
        for stage in stages[first + 1..].iter().rev() {
            let Some(link) = pricing.price(&stage.from, [Move::NONE, stage.step, Move::NONE], f64::MAX) else { break };
            let (gear, cost) = rest.last().map_or((Gear::Neutral, 0.0), |(next, cost)| (next.first_gear(), *cost));
            rest.push((link, pricing.cost_between(&link, Between(Gear::Neutral, gear)) + cost));
        }

        let (mut best, mut horizon): (Option<(f64, usize, Chain)>, f64) = (None, 4.0 * driving.easy_radius);
        for (index, Stage { from, step }) in stages.iter().enumerate().skip(first) {
            let Some(left) = rest.get(..stages.len() - 1 - index) else { continue };
            let (gear, cost) = left.last().map_or((Gear::Neutral, 0.0), |(next, cost)| (next.first_gear(), *cost));
            let leads = LEADS.map(|lead| parts[index] + lead * driving.easy_radius / step.length.abs().max(1e-9));
            let joins = [parts[index]].into_iter().chain(leads).filter(|&part| part < 1.0);
            for part in joins.chain((step.length.abs() * (1.0 - parts[index]) < horizon).then_some(1.0)) {
                let most = best.as_ref().map_or(f64::MAX, |(least, ..)| *least - 1e-3) - cost;
                let Some(chain) = join(robot, &Stage { from: *from, step: *step }, part, gear, most, pricing) else {
                    continue;
                };
                let last_gear = chain.links.last().map_or(Gear::Neutral, Link::last_gear);
                best = Some((chain.cost(pricing) + driving.change(last_gear, gear) + cost, index, chain));
            }
            horizon -= step.length.abs() * if index == first { 1.0 - parts[index] } else { 1.0 };
            if horizon < 0.0 {
                break;
            }
        }
        let (_, joined, mut chain) = best?;
        for (stage, (link, _)) in stages[joined + 1..].iter().zip(rest[..stages.len() - 1 - joined].iter().rev()) {
            chain.push(*link, stage.step.from(&stage.from));
        }
        Some(chain)
    }
}

/// The way onto a stage at a part of it and on to its end, if that is no detour and costs under `most`.
fn join(robot: &GridPose, stage: &Stage, part: f64, then: Gear, most: f64, pricing: &Pricing) -> Option<Chain> {
    let (at, onward) = (stage.at(part), stage.step.times(1.0 - part));
    let (distance, mut chain) = ((at.at - robot.at).norm(), Chain::at(*robot));
    if distance + onward.length.abs() >= most {
        return None;
    }
    if distance + wrapped(at.yaw - robot.yaw).abs() < ON_THE_PATH {
        chain = Chain::at(at);
    } else {
        let (driving, gears) =
            (&pricing.driving, Between(Gear::Neutral, if part < 1.0 { onward.gear() } else { then }));
        let penalty =
            if gears.1 == Gear::Reverse || stage.step.gear() == Gear::Reverse { driving.reverse_penalty } else { 1.0 };
        let turning = if driving.least_radius < driving.easy_radius { 2.0 * driving.easy_radius } else { 0.0 };
        let cusp = driving.change(stage.step.gear(), gears.1);
        chain.push(pricing.connect_within_effort(robot, &at, gears, 1.5 * penalty * distance + turning + cusp)?, at);
    }
    chain.push(pricing.price(&at, [Move::NONE, onward, Move::NONE], most)?, onward.from(&at));
    let last_gear = chain.links.last().map_or(Gear::Neutral, Link::last_gear);
    (chain.cost(pricing) + pricing.driving.change(last_gear, then) < most).then_some(chain)
}
