//! A global planner for occupancy grids.

pub mod cli;
pub mod config;
pub mod cost;
pub mod follower;
pub mod input;
pub mod map;
pub mod navigator;
mod path;
mod planner;
pub mod queries;
#[cfg(feature = "ros")]
pub mod ros;
pub mod search;

pub use config::Params;
pub use planner::{Fallback, Plan, Planner, Request, Status};
