//! Files of start and goal pairs: query tables, and the scenario files of the Moving AI benchmarks.

mod scenario;
mod table;

pub use scenario::{Scenario, ScenarioFile};
pub use table::read_table;

use crate::map::Pose;

/// The largest file of queries, in MiB.
const LIMIT_MIB: u64 = 64;

/// One request for a plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Query {
    /// The line of the file that it came from, counted from 1.
    pub line: usize,
    pub start: Pose,
    pub goal: Pose,
}
