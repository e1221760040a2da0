//! Sensors through the library: what marks, what clears, and planning with no map.

mod clouds;
mod ghosts;
mod open_ground;
mod rig;
mod rules;
mod stage;
mod worlds;
