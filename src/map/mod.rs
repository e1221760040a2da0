//! Occupancy maps and where they lie in the world.
//!
//! [`OccupancyMap`] is the planner's input, and [`Geometry`] converts between its [`Cell`]s and
//! world [`Point`]s. The `cost` module turns a map into the grid that is searched.

mod file;
mod geometry;
mod line;
mod map_server;
mod moving_ai;
mod occupancy;
mod outline;
mod picture;

pub use file::load;
pub use geometry::{Cell, Geometry, MAX_CELLS, MAX_COORDINATE, MAX_SIDE, Point, Pose, Region};
pub(crate) use geometry::{EDGE_SLACK, wrapped};
pub use line::cells_along;
pub(crate) use line::nearest_part;
pub use occupancy::{OCCUPIED, OccupancyMap, Patch, UNKNOWN};
pub use outline::Outline;

/// Why a map or a patch was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum MapError {
    #[error("the size {width} x {height} holds no cells")]
    Empty { width: u64, height: u64 },
    #[error("the size {width} x {height} is past the limit of {MAX_SIDE} cells a side and 2^28 cells in all")]
    TooLarge { width: u64, height: u64 },
    #[error("the resolution must be between 0.0001 and 10000 metres a cell, not {0:?}")]
    Resolution(f64),
    #[error("the origin must be finite and within {MAX_COORDINATE:e} m, not {0}")]
    Origin(Pose),
    #[error("the data's length is {actual}, but {width} x {height} cells need {}", u128::from(*width) * u128::from(*height))]
    DataLength { width: u64, height: u64, actual: usize },
    #[error(
        "the patch of {width} x {height} cells at ({x}, {y}) is out of bounds on a map of {map_width} x {map_height}"
    )]
    PatchOutside { x: i32, y: i32, width: u32, height: u32, map_width: usize, map_height: usize },
    #[error("there is no map to patch yet")]
    NoMap,
}
