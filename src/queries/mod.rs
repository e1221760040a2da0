//! Files of places to plan between: tables of queries or of stations, and the scenario files of the Moving AI benchmarks.

mod notation;
mod pairs;
mod scenario;
mod stations;
mod table;

pub use pairs::{QueryTable, read_table};
pub use scenario::{Scenario, ScenarioFile};
pub use stations::{Station, read_stations};

use crate::map::Pose;

/// The largest file of queries, in MiB.
const LIMIT_MIB: u64 = 64;

/// One request for a plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Query {
    /// The line of the file that it came from, counted from 1.
    pub line: usize,
    /// In the map's frame.
    pub start: Pose,
    /// In the map's frame.
    pub goal: Pose,
}
