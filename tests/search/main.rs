//! Each algorithm's promise, against the `pathfinding` crate and against examples worked by hand.

mod graphs;
mod grids;
