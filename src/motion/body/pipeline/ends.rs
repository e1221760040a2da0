//! Where the path may begin and end: the start and the goal themselves, or the nearest poses at which the body fits.

use super::{BodyPipeline, GRAIN};
use crate::map::Cell;
use crate::motion::body::escape::{Escape, Exit};
use crate::motion::body::guide::cell_for;
use crate::motion::pockets::Pockets;
use crate::motion::refusals;
use crate::path::{GridPoint, GridPose, StepCheck, to_world};
use crate::robot::Shape;
use crate::status::Failure;

/// Poses to end at that are all as far from the goal.
pub(super) struct GoalPoses {
    pub poses: Vec<GridPose>,
    /// That distance; `None` for the goal's own poses.
    pub ring: Option<f64>,
}

impl<'a> BodyPipeline<'a, '_, '_> {
    pub(super) fn unreached(&self) -> Failure {
        let fits = self.target.exact_poses(GridPoint::x()).iter().any(|pose| self.pricing.gauge.fits(pose));
        refusals::goal_unreached(self.task, fits)
    }

    pub(super) fn escape<'r>(&self, rule: &'r StepCheck<'r>, spares_padding: bool) -> Escape<'r>
    where
        'a: 'r,
    {
        Escape::new(
            self.pricing,
            rule,
            self.start,
            self.task.settings.start_tolerance / self.resolution(),
            spares_padding,
        )
    }

    /// The start itself if it is clear, and else the nearest way out.
    pub(super) fn leave_start(&mut self) -> Result<Exit, Failure> {
        if self.pricing.gauge.fits(&self.start) {
            return Ok(Exit { stages: Vec::new(), pose: self.start, cost: 0.0 });
        }
        let rule = self.task.settings.safety_rule(self.task.terrain, self.task.aids).step_check(Vec::new());
        let has_padding = matches!(self.task.settings.robot.shape, Shape::Polygon { .. });
        for spares_padding in [true, false].into_iter().skip(usize::from(!has_padding)) {
            if let Some(exit) = self.escape(&rule, spares_padding).next_exit(self.budget)? {
                return Ok(exit);
            }
        }
        Err(refusals::start_occupied(self.task))
    }

    /// The next poses at which the body fits and its disc can arrive: the goal's own if `with_exact`, else those of
    /// the nearest ring beyond `ring`.
    pub(super) fn goals_after(
        &mut self,
        ring: Option<f64>,
        departure: Cell,
        with_exact: bool,
    ) -> Result<Option<GoalPoses>, Failure> {
        let (target, gauge, guide) = (self.target, &self.pricing.gauge, self.guide.terrain);
        let mut reachable = self.guide.reachable(departure);
        let mut is_open = |pose: &GridPose| {
            gauge.fits(pose) && cell_for(guide, gauge.body.pivot, pose).is_some_and(|cell| reachable.contains(cell))
        };
        if with_exact {
            let approach = Some(target.pose.at - self.start.at).filter(|way| way.norm() > GRAIN);
            let mut poses = target.exact_poses(approach.unwrap_or(self.start.heading));
            poses.retain(&mut is_open);
            if !poses.is_empty() {
                return Ok(Some(GoalPoses { poses, ring: None }));
            }
        }
        let mut pockets = Pockets::new(self.task.terrain);
        for radius in target.rings().filter(|&radius| Some(radius) > ring) {
            let mut poses = Vec::new();
            for pose in target.ring(radius, |&place| gauge.may_fit_at(place)).into_iter().filter(&mut is_open) {
                let place = to_world(guide.geometry(), pose.at);
                poses.extend(pockets.is_in_view(self.task.goal.position, place, self.budget)?.then_some(pose));
            }
            if !poses.is_empty() {
                return Ok(Some(GoalPoses { poses, ring: Some(radius) }));
            }
            if !self.budget.allows_more() {
                return Err(self.budget.spent());
            }
        }
        Ok(None)
    }
}
