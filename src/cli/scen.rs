//! `gridway scen`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use serde::Serialize;

use super::Error;
use super::output::{Output, ProgressMeter};
use crate::queries::{Scenario, ScenarioFile};
use crate::{Params, Plan, Planner, Status};

/// Relative. Many files publish six significant digits.
const TOLERANCE: f64 = 1e-4;

/// Run a Moving AI scenario file as a point robot, and check the published lengths
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gridway scen arena.map.scen --every 10 --set algorithm=bidirectional")]
pub(super) struct Args {
    /// The scenarios; their map lies in the same folder
    #[arg(value_name = "FILE.scen")]
    file: PathBuf,
    /// Run only every Nth scenario
    #[arg(long, value_name = "N", default_value = "1")]
    every: NonZeroUsize,
}

#[derive(Default, Serialize)]
struct ScenarioReport {
    scenarios: usize,
    matched: usize,
    mismatches: Vec<Mismatch>,
    /// Relative, among the scenarios that have a path.
    worst_error: f64,
    planning_ms: f64,
}

#[derive(Serialize)]
struct Mismatch {
    line: usize,
    published: f64,
    status: String,
    grid_cost: Option<f64>,
}

impl Args {
    pub fn run(self, params: Params, out: &mut Output) -> Result<bool, Error> {
        let ScenarioFile { map, scenarios } = ScenarioFile::read(&self.file)?;
        let mut planner = Planner::new(ScenarioFile::point_robot(params));
        planner.set_map(map);
        let chosen = scenarios.iter().step_by(self.every.get());
        let mut progress = ProgressMeter::new(chosen.len());
        let mut report = ScenarioReport::default();
        for scenario in chosen {
            report.add(scenario, &planner.plan(scenario.query.start, scenario.query.goal));
            progress.step(|| Ok(()))?;
        }
        drop(progress);
        if out.is_json { out.json_line(&report) } else { report.print(out) }?;
        Ok(report.mismatches.is_empty())
    }
}

impl ScenarioReport {
    fn add(&mut self, scenario: &Scenario, plan: &Plan) {
        let published = scenario.length;
        let grid_cost = (plan.status == Status::Ok).then_some(plan.grid_cost);
        let error = grid_cost.map(|cost| (cost - published).abs() / published.max(1.0));
        self.scenarios += 1;
        self.planning_ms += plan.planning_ms;
        self.worst_error = self.worst_error.max(error.unwrap_or_default());
        if error.is_some_and(|error| error <= TOLERANCE) {
            self.matched += 1;
        } else {
            self.mismatches.push(Mismatch {
                line: scenario.query.line,
                published,
                status: plan.status.to_string(),
                grid_cost,
            });
        }
    }

    fn print(&self, out: &mut Output) -> std::io::Result<()> {
        for Mismatch { line, published, status, grid_cost } in &self.mismatches {
            let found = grid_cost.map_or(status.clone(), |cost| format!("{cost:.5}"));
            writeln!(out, "line {line}: published {published}, found {found}")?;
        }
        out.field("scenarios", self.scenarios)?;
        out.field("matched", self.matched)?;
        out.field("mismatches", self.mismatches.len())?;
        out.field("worst_error", format_args!("{:.1e}", self.worst_error))?;
        out.field("planning_ms", format_args!("{:.1} in all", self.planning_ms))
    }
}
