//! The quick way: join poses strung along the guiding route with curves.
//!
//! Most trips are a manoeuvre, a drive along the route, and another manoeuvre. So a few poses every metre or so, and a
//! few beside each end, mostly hold a good path. A* runs over them, and checks a curve only when it is the best lead.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::FRAC_PI_4;
use std::ops::Range;

use super::chain::Chain;
use super::moves::{Driving, Gear, Move};
use super::pricing::{Between, Link, Pricing};
use crate::motion::Budget;
use crate::path::{GridPoint, GridPose, Room};
use crate::status::Failure;

/// The spacing of the stations, as a part of the easy radius.
const SPACING: f64 = 0.7;
/// How many stations ahead a curve may lead.
const LEAPS: [usize; 5] = [1, 2, 3, 5, 8];
/// The same from the start or to the goal; and how far the search goes back behind the furthest station reached.
const SPAN: usize = 8;
/// How far the estimate is inflated.
const HASTE: f64 = 1.25;

#[derive(Clone, Copy)]
struct Waypose {
    pose: GridPose,
    /// The start and its manoeuvres are at station 0, and the goals with theirs at the last.
    station: usize,
    /// The estimate of the cost from here.
    remaining: f64,
    /// The cost of the best way here that was found clear.
    least_cost: f64,
    /// The place in `arrivals` of that way, once no better is looked for.
    arrival: Option<u32>,
}

#[derive(Clone, Copy)]
struct Arrival {
    from: usize,
    link: Link,
    cost: f64,
}

/// A curve that may be worth checking, or with an `arrival` one that was found clear.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Lead {
    /// The bits of a positive `f32`, which order as it does.
    estimate: u32,
    from: u32,
    to: u32,
    arrival: Option<u32>,
}

pub(super) struct Roadmap<'a> {
    pricing: &'a Pricing<'a>,
    poses: Vec<Waypose>,
    /// The poses of each station. The start is the first of the first, and the goals are the last of the last.
    stations: Vec<Range<usize>>,
    first_goal: usize,
    /// The turns by which a tight pose may get more room.
    easings: [GridPose; 4],
    leads: BinaryHeap<Reverse<Lead>>,
    arrivals: Vec<Arrival>,
}

impl<'a> Roadmap<'a> {
    /// The cells between two stations.
    pub fn spacing(driving: &Driving) -> usize {
        ((SPACING * driving.easy_radius) as usize).max(3)
    }

    /// `route` is the pivot's: its two ends, and places between them at the [`spacing`](Self::spacing).
    pub fn new(pricing: &'a Pricing<'a>, start: GridPose, goals: &[GridPose], route: &[GridPoint]) -> Self {
        let mut roadmap = Self {
            pricing,
            poses: Vec::with_capacity(256),
            stations: Vec::new(),
            first_goal: 0,
            easings: [0.25, -0.25, 0.55, -0.55].map(|turn| GridPose::new(GridPoint::zeros(), turn)),
            leads: BinaryHeap::with_capacity(512),
            arrivals: Vec::with_capacity(64),
        };
        let is_shunt = (goals[0].at - start.at).norm() < 2.0 * pricing.driving.least_radius;
        roadmap.add_station([start].into_iter().chain(roadmap.manoeuvres(start, 1.0, is_shunt)));
        for places in route.windows(3) {
            roadmap.add_route_station(places[1], places[2] - places[0]);
        }
        let near_goals: Vec<_> =
            goals.iter().take(2).flat_map(|&goal| roadmap.manoeuvres(goal, -1.0, is_shunt)).collect();
        roadmap.add_station(near_goals.into_iter().chain(goals.iter().copied()));
        roadmap.first_goal = roadmap.poses.len() - goals.len();
        roadmap.estimate_remaining();
        roadmap
    }

    /// What the trip would cost if the robot could drive straight along the route.
    pub fn plain_cost(&self) -> f64 {
        self.poses[0].remaining
    }

    pub fn search(&mut self, budget: &mut Budget) -> Result<Option<Chain>, Failure> {
        let mut furthest = 0;
        self.lead_on_from(0);
        while let Some(Reverse(lead)) = self.leads.pop() {
            let (from, to) = (lead.from as usize, lead.to as usize);
            if self.poses[to].arrival.is_some() || self.poses[to].station + SPAN < furthest {
                continue;
            }
            if budget.step().is_break() {
                return Err(budget.spent());
            }
            let Some(arrival) = lead.arrival else {
                self.check(from, to);
                continue;
            };
            self.poses[to].arrival = Some(arrival);
            if to >= self.first_goal {
                return Ok(Some(self.chain_to(to)));
            }
            furthest = furthest.max(self.poses[to].station);
            self.lead_on_from(to);
        }
        Ok(None)
    }

    fn add_station(&mut self, poses: impl IntoIterator<Item = GridPose>) {
        let (first, station) = (self.poses.len(), self.stations.len());
        self.poses.extend(poses.into_iter().map(|pose| Waypose {
            pose,
            station,
            remaining: 0.0,
            least_cost: f64::MAX,
            arrival: None,
        }));
        self.stations.push(first..self.poses.len());
    }

    /// Where backing up leads from the start, or with a `sign` of -1 where it leads to a goal from.
    /// A shunt, which is a trip shorter than the turning circle is wide, may need only a little of it.
    fn manoeuvres(&self, end: GridPose, sign: f64, is_shunt: bool) -> Vec<GridPose> {
        let driving = &self.pricing.driving;
        let radius = driving.easy_radius;
        let arcs = |gear: f64| {
            [1.0, -1.0, 2.0, -2.0].map(|eighths: f64| Move {
                length: gear * radius * FRAC_PI_4 * eighths.abs(),
                turn: FRAC_PI_4 * eighths,
            })
        };
        let forwards = [Move::line(radius), Move::line(2.0 * radius)];
        let radii_back: &[f64] = if is_shunt { &[1.0, 0.5, 0.25, 0.125] } else { &[1.0] };
        let backing = radii_back
            .iter()
            .map(|radii| Move::line(-radii * radius))
            .chain(arcs(-1.0))
            .chain(arcs(1.0))
            .filter(|_| driving.can_reverse);
        let poses = forwards.into_iter().chain(backing).map(|step| step.times(sign).from(&end));
        poses.filter(|pose| !self.pricing.gauge.room(pose).is_colliding).collect()
    }

    /// Adds the poses with the pivot at a place of the route: along it and, where that is tight, turned to have more room.
    fn add_route_station(&mut self, place: GridPoint, along: GridPoint) {
        let Pricing { gauge, driving, .. } = self.pricing;
        let with_pivot_there = |pose: GridPose| GridPose { at: pose.place(-gauge.body.pivot), ..pose };
        let (ahead, mut poses) = (GridPose::facing(place, along), [[None; 2]; 2]);
        let facings = [ahead, ahead.turned_round()].into_iter().take(1 + usize::from(driving.can_reverse));
        for (facing, [plain, eased]) in facings.zip(&mut poses) {
            let Room { gap, is_colliding } = gauge.room(&with_pivot_there(facing));
            *plain = (!is_colliding).then(|| with_pivot_there(facing));
            if f64::from(gap) < 0.5 * gauge.body.pivot_radius {
                let moved = self.easings.iter().map(|easing| with_pivot_there(facing.then(easing)));
                let roomiest = moved.map(|pose| (gauge.room(&pose).gap, pose)).max_by(|a, b| a.0.total_cmp(&b.0));
                *eased = roomiest.filter(|(wider, _)| *wider > gap + 0.5).map(|(_, pose)| pose);
            }
        }
        self.add_station(poses.into_iter().flatten().flatten());
    }

    fn estimate_remaining(&mut self) {
        let Pricing { gauge, driving, .. } = self.pricing;
        let goal = self.poses[self.first_goal].pose;
        let pivot_of = |pose: &GridPose| pose.place(gauge.body.pivot);
        let (mut next, mut remaining) = (pivot_of(&goal), 0.0);
        for poses in self.stations.iter().rev().filter(|poses| !poses.is_empty()) {
            let is_last = poses.end > self.first_goal;
            let first = if is_last { goal } else { self.poses[poses.start].pose };
            let toll = f64::from(self.pricing.toll(&first, gauge.room(&first).gap));
            for (index, Waypose { pose, remaining: estimate, .. }) in poses.clone().zip(&mut self.poses[poses.clone()])
            {
                let way = next - pivot_of(pose);
                let plain = remaining + way.norm() * (1.0 + toll);
                let turning_round =
                    (driving.per_cusp + driving.easy_radius).min(plain * (driving.reverse_penalty - 1.0));
                *estimate = match () {
                    () if index >= self.first_goal => 0.0,
                    () if index > 0 && driving.can_reverse && way.dot(&pose.heading) < 0.0 => plain + turning_round,
                    () => plain,
                };
            }
            (next, remaining) = (pivot_of(&first), remaining + (next - pivot_of(&first)).norm() * (1.0 + toll));
        }
    }

    fn lead_on_from(&mut self, from: usize) {
        let (station, last) = (self.poses[from].station, self.stations.len() - 1);
        let mut targets: Vec<Range<usize>> = Vec::with_capacity(SPAN + 2);
        let leaps = (1..=SPAN).filter(|leap| station == 0 || LEAPS.contains(leap));
        targets.extend(leaps.filter(|leap| station + leap < last).map(|leap| self.stations[station + leap].clone()));
        targets.extend((from == 0).then(|| 1..self.stations[0].end));
        targets.extend((station < last && station + SPAN >= last).then(|| self.stations[last].start..self.first_goal));
        targets.extend((from == 0 || station + SPAN >= last).then_some(self.first_goal..self.poses.len()));
        let (so_far, gear) = self.state_at(from);
        for to in targets.into_iter().flatten().filter(|&to| self.poses[to].arrival.is_none()) {
            let cost = so_far + self.guess(from, to, gear);
            if cost >= self.poses[to].least_cost {
                continue;
            }
            let estimate = ((cost + HASTE * self.poses[to].remaining) as f32).to_bits();
            self.leads.push(Reverse(Lead { estimate, from: from as u32, to: to as u32, arrival: None }));
        }
    }

    fn arrival_at(&self, index: usize) -> Option<&Arrival> {
        self.poses[index].arrival.map(|arrival| &self.arrivals[arrival as usize])
    }

    fn state_at(&self, index: usize) -> (f64, Gear) {
        self.arrival_at(index).map_or((0.0, Gear::Neutral), |arrival| (arrival.cost, arrival.link.last_gear()))
    }

    /// Roughly what a link would cost, from the distance and from how far each end faces off the line between them.
    fn guess(&self, from: usize, to: usize, gear: Gear) -> f64 {
        let (driving, from, to) = (&self.pricing.driving, &self.poses[from], &self.poses[to]);
        let way = to.pose.at - from.pose.at;
        let distance = way.norm().max(1e-9);
        let aligned = (from.pose.heading + to.pose.heading).dot(&way) / distance;
        let steering = |aligned: f64| (2.0 - aligned) * (0.5 * driving.easy_radius + driving.least_radius);
        let forwards = distance + steering(aligned) + driving.change(gear, Gear::Forward);
        let backwards = distance * driving.reverse_penalty + steering(-aligned) + driving.change(gear, Gear::Reverse);
        if driving.can_reverse { forwards.min(backwards) } else { forwards }
    }

    fn check(&mut self, from: usize, to: usize) {
        let (so_far, gear) = self.state_at(from);
        let gears = Between(gear, Gear::Neutral);
        let is_at_an_end = self.poses[from].station == 0 || self.poses[to].station + 1 == self.stations.len();
        let most = if is_at_an_end { f64::MAX } else { 4.0 * self.guess(from, to, gear) };
        let at_goal = self.poses[self.first_goal..].iter().map(|goal| goal.least_cost).fold(f64::MAX, f64::min);
        let most = most.min(self.poses[to].least_cost.min(at_goal - self.poses[to].remaining) - so_far);
        if let Some(link) = self.pricing.connect(&self.poses[from].pose, &self.poses[to].pose, gears, most) {
            let cost = so_far + self.pricing.cost_between(&link, gears);
            let estimate = ((cost + HASTE * self.poses[to].remaining) as f32).to_bits();
            let arrival = Some(self.arrivals.len() as u32);
            self.poses[to].least_cost = cost;
            self.arrivals.push(Arrival { from, link, cost });
            self.leads.push(Reverse(Lead { estimate, from: from as u32, to: to as u32, arrival }));
        }
    }

    fn chain_to(&self, goal: usize) -> Chain {
        let back: Vec<_> = std::iter::successors(Some(goal), |&index| Some(self.arrival_at(index)?.from)).collect();
        let mut chain = Chain::at(self.poses[0].pose);
        for &index in back.iter().rev() {
            self.arrival_at(index).into_iter().for_each(|arrival| chain.push(arrival.link, self.poses[index].pose));
        }
        chain
    }
}
