//! The cost of standing on each cell.
//!
//! [`LayeredCosts`] holds a map, the keepout mask and the live obstacles laid over it, and the
//! [`CostGrid`] that follows from them. A change inflates only the region that it can reach. The
//! `search` and `path` modules read the grid and nothing else.

mod changes;
mod distance;
mod grid;
mod inflate;
mod layers;
mod model;
mod overlay;
mod scan;
mod tiles;

pub use grid::{CostGrid, INSCRIBED, LETHAL, MAX_PASSABLE, step_cost};
pub use layers::{Change, LayeredCosts};
pub use scan::{Laser, Ray, Scan};
pub(crate) use tiles::{TILE_SIDE, TILE_STRIDE, Tile, TileCosts};
