//! Lasers, point clouds and range finders.
//!
//! Whatever the sensor, a [`Measurement`] with its [`Source`] and its [`Viewpoint`] is reduced to one kind of observation:
//! the voxels where something was hit, and a range image that says how far each direction is clear. A new kind of
//! sensor needs only to give its returns as points.

mod cloud;
mod hits;
mod lattice;
mod marks;
mod measurement;
mod memory;
mod observation;
mod planar;
mod range_image;
mod seen;
mod source;

pub use cloud::{PointCloud, PointField};
use lattice::{Lattice, Voxel};
pub use measurement::{Measurement, MeasurementError};
pub(crate) use memory::{Body, Memory, Surroundings};
pub use observation::Viewpoint;
pub use planar::{LaserScan, Range};
pub use source::{DataType, Source};
