//! The planner against oracles that share no code with it, on seeded random maps and on the cases
//! that trouble users of other planners.

mod clearance;
mod costs;
mod fallback;
mod journeys;
mod layers;
mod matrix;
mod oracle;
mod paths;
mod profiles;
mod real_maps;
mod replanning;
mod tiled;
mod worlds;

/// The seeds of a property test: as many as `usually`, times `GRIDWAY_TEST_TIMES` if that is set.
fn seeds(usually: u64) -> std::ops::Range<u64> {
    0..usually * std::env::var("GRIDWAY_TEST_TIMES").map_or(1, |times| times.parse().unwrap())
}
