//! Paths of directed segments: where the robot is on one, and whether one is safe.
//!
//! A path is a list of poses, each with the heading of the robot's body. From one to the next the robot drives
//! forwards or backwards, or turns on the spot: see [`Direction`]. [`Progress`] finds the robot on a path, and
//! [`Scene::unsafe_poses`](crate::Scene::unsafe_poses) applies the one rule of safety.

mod barriers;
mod body;
mod disc;
mod grid_point;
mod grid_pose;
mod line_of_sight;
mod overlap;
mod passage;
mod progress;
mod runs;
mod safety;
mod segment;
mod specks;
mod track;

pub(crate) use body::{BodyGauge, Room};
pub(crate) use disc::{Clearance, DiscGauge, Stride, fits_in_cell};
pub(crate) use grid_point::{GridPoint, cell_of, centre_of, to_grid_point, to_world};
pub(crate) use grid_pose::{GridPose, rotated};
pub(crate) use line_of_sight::{LineCheck, LineOfSight};
pub(crate) use progress::{Foot, first_pass};
pub use progress::{Progress, repeats};
pub(crate) use safety::{Contact, SafetyRule, StepCheck};
pub(crate) use segment::length_of;
pub use segment::{Direction, Stretch, stretches};
pub(crate) use specks::specks_under;
