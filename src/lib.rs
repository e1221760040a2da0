//! A global planner for occupancy grids.

pub mod cost;
pub mod map;
