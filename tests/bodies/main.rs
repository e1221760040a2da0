//! Shaped and steered robots against an oracle that shares no code with the planner.

mod approach;
mod fallback;
mod field_cases;
mod oracle;
mod random;
mod replanning;
mod robots;
#[allow(dead_code)]
#[path = "../planning/worlds.rs"]
mod worlds;
