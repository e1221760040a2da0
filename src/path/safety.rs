//! The one rule for whether a path is safe.
//!
//! The body, swept from pose to pose, overlaps no obstacle's square, and its origin stays on the map and out of closed
//! cells. There are two exceptions, both at the beginning. Specks wholly under the body at the first pose are no
//! obstacles. And a robot that is in contact may get clear, within `start_tolerance`, if it never goes deeper.

use super::disc::LENIENCE;
use super::{BodyGauge, DiscGauge, GridPose, LineOfSight, specks_under, to_grid_point};
use crate::cost::{DistanceField, Terrain};
use crate::map::{Cell, Pose};
use crate::robot::{Body, Robot, Shape};

/// The rule, for one robot in one world.
#[derive(Clone, Copy)]
pub(crate) struct SafetyRule<'a> {
    pub terrain: Terrain<'a>,
    pub robot: &'a Robot,
    /// There for every polygon.
    pub body: Option<(&'a Body, &'a DistanceField)>,
    /// In metres.
    pub start_tolerance: f64,
}

/// What becomes of the body from one pose to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Contact {
    Clear,
    /// It is in contact, and goes no deeper.
    Leaving,
    Colliding,
}

/// Applies the rule to single steps.
pub(crate) enum StepCheck<'a> {
    Disc { terrain: Terrain<'a>, sight: LineOfSight<'a>, specks: Vec<Cell>, escape_range: f64 },
    Polygon(BodyGauge<'a>),
}

impl<'a> SafetyRule<'a> {
    /// The rule for a stretch in the middle of a path, where no contact is allowed.
    pub fn without_escape(self) -> Self {
        Self { start_tolerance: f64::NEG_INFINITY, ..self }
    }

    /// The poses, from the robot's own at `from` on, that it cannot safely get to from the pose before.
    pub fn unsafe_poses(self, poses: &[Pose], from: usize) -> impl Iterator<Item = usize> {
        let geometry = self.terrain.geometry();
        let specks = poses.first().map(|&first| specks_under(self.terrain, &self.robot.shape, first));
        let check = self.step_check(specks.unwrap_or_default());
        let is_on_map = move |pose: Pose| pose.is_finite() && geometry.cell_at(pose.position).is_some();
        let mut escape_left = self.start_tolerance + geometry.resolution();
        (from..poses.len()).filter(move |&index| {
            let (pose, is_last) = (poses[index], index + 1 == poses.len());
            let before = Some(poses[index.saturating_sub(1).max(from)]).filter(|&it| is_on_map(it)).unwrap_or(pose);
            if !is_on_map(pose) {
                return true;
            }
            escape_left -= (pose.position - before.position).norm();
            let contact = check.contact([before, pose], escape_left > 0.0);
            if contact != Contact::Leaving {
                escape_left = 0.0;
            }
            match contact {
                Contact::Clear => false,
                Contact::Leaving => is_last && check.contact([pose; 2], false) != Contact::Clear,
                Contact::Colliding => true,
            }
        })
    }

    pub fn step_check(self, specks: Vec<Cell>) -> StepCheck<'a> {
        let terrain = self.terrain;
        if let (Shape::Polygon { .. }, Some((body, field))) = (&self.robot.shape, self.body) {
            let mut gauge = BodyGauge::new(terrain, field, body, 0.0);
            gauge.specks = specks;
            return StepCheck::Polygon(gauge);
        }
        let escape_range = self.start_tolerance / terrain.geometry().resolution() + 1.0;
        StepCheck::Disc { terrain, sight: LineOfSight::new(terrain, 0.0, [Cell::new(-1, -1); 2]), specks, escape_range }
    }
}

impl StepCheck<'_> {
    /// For two poses on the map. Without `may_leave`, any contact is a collision.
    pub fn contact(&self, step: [Pose; 2], may_leave: bool) -> Contact {
        match self {
            Self::Polygon(gauge) => {
                let [from, to] = step.map(|pose| GridPose::of(gauge.terrain.geometry(), pose));
                gauge.contact(&from, &to, may_leave)
            }
            Self::Disc { terrain, sight, specks, escape_range } => {
                let [from, to] = step.map(|pose| to_grid_point(terrain.geometry(), pose.position));
                if sight.cost_if_safe(from, to, f64::INFINITY).is_some() {
                    return Contact::Clear;
                }
                let range = (to - from).norm() + if may_leave { *escape_range } else { 0.0 };
                let mut gauge = DiscGauge::around(*terrain, from, range);
                gauge.barriers.specks = specks;
                let is_leaving = || gauge.leaves([from, to], [from, to].map(|end| gauge.clearance(end)), LENIENCE);
                match () {
                    () if gauge.is_clear(from, to) => Contact::Clear,
                    () if may_leave && is_leaving() => Contact::Leaving,
                    () => Contact::Colliding,
                }
            }
        }
    }
}
