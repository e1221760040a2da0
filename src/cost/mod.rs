//! The cost of standing on each cell.

mod grid;

pub use grid::{CostGrid, INSCRIBED, LETHAL, MAX_PASSABLE, step_cost};
