//! A fast, optimal and safe global planner for occupancy grids.
//!
//! [`Planner`] holds a map and answers each request with a [`Plan`]:
//!
//! ```
//! use gridway::map::{self, Pose};
//! use gridway::{Params, Planner, Status};
//!
//! let mut planner = Planner::new(Params::default());
//! planner.set_map(map::load("maps/office.yaml".as_ref())?);
//! let plan = planner.plan(Pose::new(1.5, 7.5, 0.0), Pose::new(22.0, 13.0, 1.57));
//! assert_eq!(plan.status, Status::Ok);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`map`] and what each [`sensor`] sees become a [`cost`] grid, on which a [`search`] finds a [`path`] for the
//! [`robot`]. The searches also work on graphs and on state spaces of your own. [`navigator`] decides when a moving
//! robot needs a new plan. The feature `ros` adds the ROS 2 node, and `nav2` its mode as Nav2's planner server; nothing
//! else needs ROS.

#![deny(missing_docs)]

mod choices;
#[cfg(feature = "cli")]
pub mod cli;
pub mod config;
pub mod cost;
pub mod explain;
pub mod follower;
pub mod input;
pub mod map;
pub mod matrix;
mod motion;
pub mod navigator;
pub mod path;
pub mod picture;
mod planner;
#[cfg(feature = "python")]
mod python;
pub mod queries;
pub mod robot;
#[cfg(feature = "ros")]
pub mod ros;
pub mod search;
pub mod sensor;
mod status;
mod world;

pub use choices::UnknownChoice;
pub use config::Params;
pub use planner::{Journey, Plan, Planner, Request, RouteChoice, Scene, Waypoint};
pub use status::{Failure, Fallback, Status};
