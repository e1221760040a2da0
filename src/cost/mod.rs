//! The world as one profile sees it: the cost of standing on each cell.
//!
//! A costmap keeps a [`CostGrid`] in step with the world, and a change inflates only the region that it can reach.
//! The searches read the grid and nothing else. [`Terrain`] also tells what stands in a cell.

mod costmap;
mod distance;
mod distance_field;
mod grid;
mod inflate;
mod model;
mod terrain;
mod tiles;

pub use costmap::Change;
pub(crate) use costmap::Costmap;
pub(crate) use distance_field::DistanceField;
pub use grid::{CostGrid, INSCRIBED, LETHAL, MAX_PASSABLE, step_cost};
pub(crate) use model::{CostSettings, Falloff};
pub use terrain::Terrain;
pub(crate) use tiles::{TILE_SIDE, TILE_STRIDE, Tile, TileCosts, TileId, Tiling};
