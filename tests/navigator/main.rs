//! The navigator's rules, on made-up clocks.

mod frames;
mod fuzz;
mod liveness;
mod rig;
mod rules;
mod sensing;
mod zones;
