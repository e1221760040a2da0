//! The one rule for whether a path is safe.
//!
//! The body, swept from pose to pose, overlaps no obstacle's square, and its origin stays on the map and out of closed
//! cells. There are two exceptions, both at the beginning. Specks wholly under the body at the first pose are no
//! obstacles. And a robot that is in contact may get clear, within `start_tolerance`, if it never goes deeper.

use super::disc::LENIENCE;
use super::{DiscGauge, LineOfSight, specks_under, to_grid_point};
use crate::cost::Terrain;
use crate::map::{Cell, Pose};
use crate::robot::Robot;

/// The rule, for one robot in one world.
#[derive(Clone, Copy)]
pub(crate) struct SafetyRule<'a> {
    pub terrain: Terrain<'a>,
    pub robot: &'a Robot,
    /// In metres.
    pub start_tolerance: f64,
}

/// What becomes of the body from one pose to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Contact {
    Clear,
    /// It is in contact, and goes no deeper.
    Leaving,
    Colliding,
}

impl SafetyRule<'_> {
    /// The rule for a stretch in the middle of a path, where no contact is allowed.
    pub fn without_escape(self) -> Self {
        Self { start_tolerance: f64::NEG_INFINITY, ..self }
    }

    /// The poses, from the robot's own at `from` on, that it cannot safely get to from the pose before.
    pub fn unsafe_poses(self, poses: &[Pose], from: usize) -> impl Iterator<Item = usize> {
        let geometry = self.terrain.geometry();
        let specks =
            poses.first().map(|&first| specks_under(self.terrain, &self.robot.shape, first)).unwrap_or_default();
        let sight = LineOfSight::new(self.terrain, 0.0, [Cell::new(-1, -1); 2]);
        let is_on_map = move |pose: Pose| pose.is_finite() && geometry.cell_at(pose.position).is_some();
        let mut escape_left = self.start_tolerance + geometry.resolution();
        (from..poses.len()).filter(move |&index| {
            let (pose, is_last) = (poses[index], index + 1 == poses.len());
            let before = Some(poses[index.saturating_sub(1).max(from)]).filter(|&it| is_on_map(it)).unwrap_or(pose);
            if !is_on_map(pose) {
                return true;
            }
            escape_left -= (pose.position - before.position).norm();
            let contact = self.disc_contact(&sight, &specks, [before, pose], escape_left > 0.0);
            if contact != Contact::Leaving {
                escape_left = 0.0;
            }
            match contact {
                Contact::Clear => false,
                Contact::Leaving => is_last && self.disc_contact(&sight, &specks, [pose; 2], false) != Contact::Clear,
                Contact::Colliding => true,
            }
        })
    }

    fn disc_contact(&self, sight: &LineOfSight, specks: &[Cell], step: [Pose; 2], may_leave: bool) -> Contact {
        let [from, to] = step.map(|pose| to_grid_point(self.terrain.geometry(), pose.position));
        if sight.cost_if_safe(from, to, f64::INFINITY).is_some() {
            return Contact::Clear;
        }
        let escape = if may_leave { self.start_tolerance / self.terrain.geometry().resolution() + 1.0 } else { 0.0 };
        let mut gauge = DiscGauge::around(self.terrain, from, (to - from).norm() + escape);
        gauge.specks = specks;
        match () {
            () if gauge.is_clear(from, to) => Contact::Clear,
            () if may_leave && gauge.leaves(gauge.clearance(from), from, to, LENIENCE).is_some() => Contact::Leaving,
            () => Contact::Colliding,
        }
    }
}
