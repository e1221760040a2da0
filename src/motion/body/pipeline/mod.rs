//! One task, step by step: settle the two ends, find the guiding route, keep the last path or search, deliver.

mod ends;
mod thorough;

use std::f64::consts::PI;

use self::ends::GoalPoses;
use super::Course;
use super::approach::FinalApproach;
use super::arrivals::Target;
use super::chain::Chain;
use super::escape::Exit;
use super::guide::PivotGuide;
use super::moves::Move;
use super::polish::polish;
use super::pricing::{Between, Pricing};
use super::rejoin::MetricTrack;
use super::roadmap::Roadmap;
use super::way::{DeliveredWay, Way};
use crate::map::{Cell, Pose, wrapped};
use crate::motion::{self, Budget, Solution, Task, refusals};
use crate::path::{GridPoint, GridPose, to_grid_point};
use crate::robot::GoalHeading;
use crate::search::tiled::TiledSearch;
use crate::status::{Failure, Fallback, Status};

/// The ends are rounded to this part of a cell, so that a map far from the frame's origin plans as one at it does.
const GRAIN: f64 = 1.0 / 262_144.0;
/// Cells from the goal within which a replan only turns.
const ON_THE_SPOT: f64 = 0.5;
/// The nodes that the thorough search gets to beat a poor path of the quick one.
const SECOND_OPINION: usize = 1500;
/// The most goal poses that the quick search is given.
const QUICK_GOALS: usize = 3;

/// All that a task is worked on with.
pub(super) struct BodyPipeline<'a, 'b, 'c> {
    task: &'a Task<'a>,
    pricing: &'a Pricing<'a>,
    guide: PivotGuide<'a, 'c>,
    fields: Option<&'a mut [TiledSearch; 2]>,
    budget: &'a mut Budget<'b>,
    start: GridPose,
    target: Target,
    approach: FinalApproach<'a>,
}

impl<'a, 'b, 'c> BodyPipeline<'a, 'b, 'c> {
    pub fn new(
        task: &'a Task<'a>,
        pricing: &'a Pricing<'a>,
        guide: PivotGuide<'a, 'c>,
        fields: &'a mut [TiledSearch; 2],
        budget: &'a mut Budget<'b>,
    ) -> Self {
        let geometry = task.terrain.geometry();
        let on_grid = |pose: Pose| {
            let exact = GridPose::of(geometry, pose);
            GridPose { at: exact.at.map(|along| (along / GRAIN).round() * GRAIN), ..exact }
        };
        let tolerance = task.settings.goal_tolerance / geometry.resolution() - 2.0 * GRAIN;
        let target = Target { pose: on_grid(task.goal), heading: task.settings.robot.steering.goal_heading, tolerance };
        let approach =
            FinalApproach { pricing, radius: task.settings.robot.steering.final_approach / geometry.resolution() };
        Self { task, pricing, guide, fields: Some(fields), budget, start: on_grid(task.start), target, approach }
    }

    pub fn run(mut self) -> Result<Solution, Failure> {
        let exit = self.leave_start()?;
        let departure = self.guide.cell_for(&exit.pose).ok_or_else(|| refusals::start_occupied(self.task))?;
        let goals = self.goals_after(None, departure, true)?.ok_or_else(|| self.unreached())?;
        let ends = [departure, self.guide.cell_for(&goals.poses[0]).unwrap_or(departure)];
        let previous = self.previous();
        let leeway = 2.0 * self.pricing.driving.easy_radius * self.resolution();
        let route = self.guide.route(ends, previous.map(|course| &*course.guide), leeway, self.budget)?;
        if let Some(way) = previous.and_then(|_| self.last_turn(&exit)) {
            return Ok(self.deliver(&way, route, None, true));
        }
        let kept = previous.and_then(|course| self.rejoin(course, &exit));
        if let Some((course, way)) = previous.zip(kept.as_ref())
            && self.is_unchallenged(course, way, &route)
        {
            return Ok(self.deliver(way, route, Some(course.excess), true));
        }
        let best = self.find_way(exit, goals, ends, &route);
        Ok(match (kept, best) {
            (Some(kept), Ok(best)) if !self.is_beaten(&kept, &best) => self.deliver(&kept, route, None, true),
            (_, best) => self.deliver(&best?, route, None, false),
        })
    }

    fn resolution(&self) -> f64 {
        self.task.terrain.geometry().resolution()
    }

    fn previous(&self) -> Option<&'a Course> {
        let Some(motion::Course::Body(course)) = self.task.previous else { return None };
        let goal = self.task.goal;
        let has_same_heading = course.goal.yaw == goal.yaw || self.target.heading == GoalHeading::Any;
        Some(course).filter(|course| course.goal.position == goal.position && has_same_heading)
    }

    fn rejoin(&self, course: &Course, exit: &Exit) -> Option<Way> {
        let chain =
            course.track.rejoin(&exit.pose, self.task.settings.replan_distance / self.resolution(), self.pricing)?;
        Some(Way { escape: exit.stages.clone(), chain, is_makeshift: course.is_makeshift })
    }

    /// A robot that has all but arrived turns where it stands. It is never quite on the spot, so each replan would
    /// have it turn back to get there.
    fn last_turn(&self, exit: &Exit) -> Option<Way> {
        let is_there = (self.target.pose.at - self.start.at).norm() <= ON_THE_SPOT.min(self.target.tolerance);
        if !is_there || self.pricing.driving.least_radius > 0.0 || !exit.stages.is_empty() {
            return None;
        }
        let turns =
            self.target.exact_poses(self.start.heading).into_iter().map(|goal| wrapped(goal.yaw - self.start.yaw));
        let turn = Move { length: 0.0, turn: turns.min_by(|a, b| a.abs().total_cmp(&b.abs()))? };
        let mut chain = Chain::at(self.start);
        chain.push(self.pricing.price(&self.start, [Move::NONE, turn, Move::NONE], f64::MAX)?, turn.from(&self.start));
        Some(Way { escape: Vec::new(), chain, is_makeshift: false })
    }

    fn excess(&self, way: &Way, route: &Solution) -> f64 {
        self.approach.cost(&way.chain) * self.resolution() - route.grid_cost
    }

    /// Whether nothing has happened that could beat the last path.
    fn is_unchallenged(&self, course: &Course, way: &Way, route: &Solution) -> bool {
        let noise = 0.5 * self.pricing.driving.easy_radius * self.resolution();
        route.is_kept && !way.is_makeshift && self.excess(way, route) <= course.excess + noise
    }

    fn is_beaten(&self, kept: &Way, best: &Way) -> bool {
        let rank =
            |way: &Way| if way.is_makeshift { self.target.rank(&way.chain.end()).unwrap_or(f64::MAX) } else { -2.0 };
        let [kept_cost, best_cost] = [kept, best].map(|way| self.approach.cost(&way.chain));
        // Paths for a body differ a little all along, so the stretch where they differ is capped, not measured.
        let easy_radius = self.pricing.driving.easy_radius;
        let margin = self.task.settings.switch_margin * kept_cost.clamp(5.0 * easy_radius, 30.0 * easy_radius);
        rank(best) + 1.0 < rank(kept) || (rank(best) <= rank(kept) + 1.0 && best_cost + margin < kept_cost)
    }

    fn find_way(&mut self, exit: Exit, goals: GoalPoses, ends: [Cell; 2], route: &Solution) -> Result<Way, Failure> {
        if let Some(chain) = self.instead_of_a_loop(&exit.pose) {
            return Ok(Way { escape: exit.stages, chain, is_makeshift: true });
        }
        let geometry = self.task.terrain.geometry();
        // Rounded as the ends are.
        let place = |index: usize| {
            to_grid_point(geometry, route.poses[index].position).map(|along| (along * 64.0).round() / 64.0)
        };
        let spacing = Roadmap::spacing(&self.pricing.driving);
        let between = (spacing..route.poses.len().saturating_sub(spacing / 2)).step_by(spacing);
        let route: Vec<_> = [0].into_iter().chain(between).chain([route.poses.len() - 1]).map(place).collect();
        let way = self.search(exit, goals, ends, &route)?;
        match self.approach.instead_of(&way.chain, &route, self.budget) {
            Ok(Some(chain)) => Ok(Way { chain, ..way }),
            Err(failure) if failure.status == Status::Cancelled => Err(failure),
            _ => Ok(way),
        }
    }

    fn search(&mut self, exit: Exit, goals: GoalPoses, ends: [Cell; 2], route: &[GridPoint]) -> Result<Way, Failure> {
        let mut roadmap = Roadmap::new(self.pricing, exit.pose, &self.quick_goals(&goals, route), route);
        let quick = roadmap.search(self.budget)?;
        let quick = quick
            .map(|chain| self.polished(Way { escape: exit.stages.clone(), chain, is_makeshift: goals.ring.is_some() }));
        let driving = &self.pricing.driving;
        let fair_cost = 1.15 * roadmap.plain_cost() + 2.0 * (PI * driving.easy_radius + driving.per_cusp);
        match quick {
            Some(quick) if quick.chain.cost(self.pricing) <= fair_cost => Ok(quick),
            Some(quick) => Ok(match self.search_thoroughly(exit, goals, ends, SECOND_OPINION)? {
                Some(other)
                    if other.is_makeshift == quick.is_makeshift
                        && other.escape.len() == quick.escape.len()
                        && other.chain.cost(self.pricing) < quick.chain.cost(self.pricing) =>
                {
                    other
                }
                _ => quick,
            }),
            None => self.search_thoroughly(exit, goals, ends, usize::MAX)?.ok_or_else(|| self.unreached()),
        }
    }

    /// A short way to near the goal, for a car that cannot reverse and would need a loop to get there exactly.
    fn instead_of_a_loop(&self, start: &GridPose) -> Option<Chain> {
        let (driving, way) = (&self.pricing.driving, self.target.pose.at - start.at);
        if driving.can_reverse || self.target.tolerance <= 0.0 || way.norm() > 2.0 * driving.least_radius {
            return None;
        }
        let most = way.norm() + PI * driving.least_radius;
        let is_near =
            |goal: &GridPose| self.pricing.connect_within_effort(start, goal, Between::default(), most).is_some();
        (!self.target.exact_poses(way).iter().any(is_near)).then(|| self.target.short_way(start, self.pricing))?
    }

    /// The few of `goals` that the quick search should aim for.
    fn quick_goals(&self, goals: &GoalPoses, route: &[GridPoint]) -> Vec<GridPose> {
        let mut poses = goals.poses.clone();
        if self.target.heading == GoalHeading::Any {
            let approach = route[route.len() - 1] - route[route.len() - 2];
            poses[1..].sort_by(|a, b| b.heading.dot(&approach).total_cmp(&a.heading.dot(&approach)));
        }
        let least_offset = self.target.yaw_offset(&poses[0]);
        poses.into_iter().take(QUICK_GOALS).filter(|pose| self.target.yaw_offset(pose) <= least_offset + 1e-9).collect()
    }

    fn polished(&self, mut way: Way) -> Way {
        polish(&mut way.chain, self.pricing, self.target.heading == GoalHeading::Any);
        way
    }

    fn deliver(&self, way: &Way, route: Solution, old_excess: Option<f64>, is_kept: bool) -> Solution {
        let DeliveredWay { poses, length, may_cross_unknown } = way.deliver(self.task);
        let fallback = [
            (!way.escape.is_empty()).then_some(Fallback::EscapeStart),
            way.is_makeshift.then_some(Fallback::NearestGoal),
        ];
        let course = Course {
            track: MetricTrack::of(&way.chain, self.task.terrain.geometry()),
            goal: self.task.goal,
            is_makeshift: way.is_makeshift,
            excess: self.excess(way, &route).min(old_excess.unwrap_or(f64::MAX)),
            guide: Box::new(route.course),
        };
        Solution {
            poses,
            length,
            grid_cost: route.grid_cost,
            may_cross_unknown,
            fallback: fallback.into_iter().flatten().collect(),
            is_kept,
            course: motion::Course::Body(course),
        }
    }
}
