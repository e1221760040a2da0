//! `gridway batch`.

use std::path::PathBuf;

use super::Error;
use super::options::MapArg;
use super::output::{Output, Progress, tell};
use crate::queries::read_table;
use crate::{Params, Status};

/// Plan a path for each row of a table, each from scratch, on one warm planner
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gridway batch maps/warehouse.yaml maps/warehouse.tsv --json > plans.jsonl")]
pub(super) struct Args {
    #[command(flatten)]
    map: MapArg,
    /// A table with the columns start_x, start_y, goal_x and goal_y, split by tabs, commas or semicolons
    #[arg(value_name = "QUERIES.tsv")]
    queries: PathBuf,
}

impl Args {
    pub fn run(self, params: Params, out: &mut Output) -> Result<bool, Error> {
        let queries = read_table(&self.queries)?;
        let mut planner = self.map.planner(params)?;
        let mut progress = Progress::new(queries.len());
        let mut found = 0;
        out.plan_header("query")?;
        for (number, query) in (1..).zip(&queries) {
            let plan = planner.plan(query.start, query.goal);
            found += usize::from(plan.status == Status::Ok);
            progress.step(|| out.plan_row(&format!("{number}"), &plan))?;
        }
        drop(progress);
        if !out.is_json {
            tell(format_args!("{found} of {} queries have a path", queries.len()));
        }
        Ok(true)
    }
}
