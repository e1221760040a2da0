//! Poses on the grid. Their trigonometry is `libm`'s, which gives the same bits on every CPU.

use super::{GridPoint, to_grid_point, to_world};
use crate::map::{Geometry, Pose, wrapped};

/// A place in cells, and a heading against the grid's rows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GridPose {
    pub at: GridPoint,
    /// Not wrapped.
    pub yaw: f64,
    /// The unit vector of `yaw`.
    pub heading: GridPoint,
}

/// `vector` turned by the angle of a unit vector.
#[inline(always)]
pub(crate) fn rotated(vector: GridPoint, by: GridPoint) -> GridPoint {
    GridPoint::new(vector.x * by.x - vector.y * by.y, vector.x * by.y + vector.y * by.x)
}

impl GridPose {
    #[inline]
    pub fn new(at: GridPoint, yaw: f64) -> Self {
        let (sin, cos) = libm::sincos(yaw);
        Self { at, yaw, heading: GridPoint::new(cos, sin) }
    }

    /// Facing along a vector, of any length.
    pub fn facing(at: GridPoint, along: GridPoint) -> Self {
        Self::new(at, libm::atan2(along.y, along.x))
    }

    pub fn of(geometry: &Geometry, pose: Pose) -> Self {
        Self::new(to_grid_point(geometry, pose.position), wrapped(pose.yaw - geometry.origin().yaw))
    }

    #[inline]
    pub fn in_world(&self, geometry: &Geometry) -> Pose {
        Pose { position: to_world(geometry, self.at), yaw: wrapped(self.yaw + geometry.origin().yaw) }
    }

    /// Where a point of the robot's frame is.
    #[inline(always)]
    pub fn place(&self, local: GridPoint) -> GridPoint {
        self.at + rotated(local, self.heading)
    }

    /// The pose that is `relative` to this one.
    #[inline(always)]
    pub fn then(&self, relative: &Self) -> Self {
        Self {
            at: self.place(relative.at),
            yaw: self.yaw + relative.yaw,
            heading: rotated(relative.heading, self.heading),
        }
    }

    /// The unit vector to the robot's left.
    #[inline(always)]
    pub fn left(&self) -> GridPoint {
        GridPoint::new(-self.heading.y, self.heading.x)
    }

    pub fn turned_round(&self) -> Self {
        Self { at: self.at, yaw: self.yaw + std::f64::consts::PI, heading: -self.heading }
    }
}
