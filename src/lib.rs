//! A global planner for occupancy grids.

pub mod config;
pub mod cost;
pub mod input;
pub mod map;
pub mod queries;
pub mod search;

pub use config::Params;
