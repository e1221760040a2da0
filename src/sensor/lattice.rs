//! The voxels by which returns are told apart.

use nalgebra::{Isometry3, Point3, Vector3};

use crate::map::{Cell, Geometry};

/// A voxel's column, row and layer.
pub(crate) type Voxel = [i32; 3];

/// Voxels that divide a map's cells evenly, and go on past its edges. Places are metres along the map's own axes,
/// from its origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lattice {
    /// A voxel's width, in metres.
    pub side: f64,
    per_cell: i32,
    pub to_world: Isometry3<f64>,
}

impl Lattice {
    /// A voxel's height, in metres.
    pub const LAYER: f64 = 0.05;
    /// Wider cells are divided, so that a ray through one corner does not clear what stands in another.
    const MAX_SIDE: f64 = 0.07;

    pub fn new(geometry: &Geometry) -> Self {
        let (per_cell, origin) = ((geometry.resolution() / Self::MAX_SIDE).ceil(), geometry.origin());
        let to_world = Isometry3::new(origin.position.coords.push(0.0), Vector3::z() * origin.yaw);
        Self { side: geometry.resolution() / per_cell, per_cell: per_cell as i32, to_world }
    }

    /// A place in voxels, with its fractions.
    pub fn scaled(&self, place: Point3<f64>) -> [f64; 3] {
        [place.x / self.side, place.y / self.side, place.z / Self::LAYER]
    }

    /// Whether a place is near enough to the origin for its voxel, and those in sight of it, to fit their type.
    pub fn holds(&self, place: Point3<f64>) -> bool {
        self.scaled(place).iter().all(|along| along.abs() < 1e9)
    }

    pub fn voxel_at(&self, place: Point3<f64>) -> Voxel {
        self.scaled(place).map(|along| along.floor() as i32)
    }

    #[inline]
    pub fn cell_of(&self, [x, y, _]: Voxel) -> Cell {
        match self.per_cell {
            1 => Cell::new(x, y),
            per_cell => Cell::new(x.div_euclid(per_cell), y.div_euclid(per_cell)),
        }
    }
}
