//! The planner against oracles that share no code with it, on seeded random maps and on the cases
//! that trouble users of other planners.

mod clearance;
mod costs;
mod fallback;
mod journeys;
mod layers;
mod oracle;
mod paths;
mod profiles;
mod real_maps;
mod replanning;
mod tiled;
mod worlds;
