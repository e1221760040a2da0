//! `gridway batch`.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Map, Value};

use super::Error;
use super::options::MapArg;
use super::output::{Output, ProgressMeter, tell};
use super::spreadsheet::{Sheet, metres, text};
use crate::queries::{Query, QueryTable};
use crate::{Params, Plan, Planner, Status};

const CSV_TITLES: [&str; 18] = [
    "start_x",
    "start_y",
    "start_yaw",
    "goal_x",
    "goal_y",
    "goal_yaw",
    "status",
    "length",
    "grid_cost",
    "reverse_length",
    "unknown_length",
    "goal_offset",
    "goal_yaw_offset",
    "cusps",
    "fallback",
    "expanded",
    "planning_ms",
    "detail",
];

/// Plan a path for each row of a table, each from scratch, on one warm planner
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gridway batch maps/warehouse.yaml maps/warehouse.tsv --json > plans.jsonl
  gridway batch maps/warehouse.yaml - --csv < maps/warehouse.tsv > plans.csv")]
pub(super) struct Args {
    #[command(flatten)]
    map: MapArg,
    /// A table with the columns start_x, start_y, goal_x, goal_y and perhaps start_yaw and goal_yaw, split by tabs,
    /// commas or semicolons; - is standard input
    #[arg(value_name = "QUERIES.tsv")]
    queries: PathBuf,
    /// Print CSV: the table's own columns, then each plan's figures
    #[arg(long)]
    csv: bool,
    /// Leave the poses out of the JSON
    #[arg(long)]
    no_poses: bool,
}

#[derive(Serialize)]
struct WithColumns<T> {
    #[serde(flatten)]
    plan: T,
    #[serde(skip_serializing_if = "Map::is_empty")]
    columns: Map<String, Value>,
}

impl Args {
    pub fn run(self, params: Params, out: &mut Output) -> Result<bool, Error> {
        if self.csv && out.is_json {
            return Err(Error::Usage("give --csv or --json, not both"));
        }
        let table = QueryTable::read(&self.queries)?;
        let planner = self.map.planner(params)?;
        let titles = distinct(&table.other_titles, if self.csv { &CSV_TITLES } else { &[] });
        if self.csv {
            let mut sheet = Sheet::new(out, titles.iter().map(String::as_str).chain(CSV_TITLES))?;
            plan_each(planner, &table, |index, plan| {
                let others =
                    table.other_fields[index].iter().map(|field| text(field)).chain(std::iter::repeat(String::new()));
                sheet.row(others.take(titles.len()).chain(figures(&table.queries[index], &plan)))
            })?;
            sheet.flush()?;
        } else if out.is_json {
            plan_each(planner, &table, |index, plan| {
                let fields = table.other_fields[index].iter().map(|field| field.as_str().into());
                print_json(out, plan, titles.iter().cloned().zip(fields).collect(), self.no_poses)
            })?;
        } else {
            out.plan_header("query")?;
            let found = plan_each(planner, &table, |index, plan| out.plan_row(&format!("{}", index + 1), &plan))?;
            tell(format_args!("{found} of {} queries have a path", table.queries.len()));
        }
        Ok(true)
    }
}

/// Returns how many have a path.
fn plan_each(
    mut planner: Planner,
    table: &QueryTable,
    mut print: impl FnMut(usize, Plan) -> io::Result<()>,
) -> io::Result<usize> {
    let (mut progress, mut found) = (ProgressMeter::new(table.queries.len()), 0);
    for (index, query) in table.queries.iter().enumerate() {
        let plan = planner.plan(query.start, query.goal);
        found += usize::from(plan.status == Status::Ok);
        progress.step(|| print(index, plan))?;
    }
    Ok(found)
}

fn print_json(out: &mut Output, mut plan: Plan, columns: Map<String, Value>, no_poses: bool) -> io::Result<()> {
    if no_poses {
        plan.poses.clear();
        let mut plan = serde_json::to_value(plan)?;
        plan.as_object_mut().and_then(|keys| keys.remove("poses"));
        out.json_line(&WithColumns { plan, columns })?;
    } else {
        out.json_line(&WithColumns { plan, columns })?;
    }
    io::Write::flush(out)
}

/// In the order of [`CSV_TITLES`].
fn figures(query: &Query, plan: &Plan) -> impl Iterator<Item = String> {
    let ends =
        [query.start, query.goal].map(|pose| [pose.position.x, pose.position.y, pose.yaw].map(|at| at.to_string()));
    let Plan { length, grid_cost, reverse_length, unknown_length, goal_offset, goal_yaw_offset, .. } = *plan;
    let has_path = plan.status == Status::Ok;
    let sizes = [length, grid_cost, reverse_length, unknown_length, goal_offset, goal_yaw_offset]
        .map(|size| if has_path { metres(size) } else { String::new() });
    let fallback = plan.fallback.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ");
    let rest = [
        if has_path { plan.cusps.to_string() } else { String::new() },
        fallback,
        plan.expanded.to_string(),
        format!("{:.3}", plan.planning_ms),
        text(&plan.detail),
    ];
    ends.into_iter().flatten().chain([plan.status.to_string()]).chain(sizes).chain(rest)
}

/// The user's titles, changed where they would repeat each other or one of `ours`.
fn distinct(titles: &[String], ours: &[&str]) -> Vec<String> {
    let mut taken: HashSet<String> = ours.iter().map(|&title| title.to_owned()).collect();
    let rename = |(number, title): (usize, &String)| {
        let mut title = if ours.contains(&title.as_str()) { format!("input_{title}") } else { title.clone() };
        while !taken.insert(title.clone()) {
            title += &format!("_{number}");
        }
        title
    };
    (1..).zip(titles).map(rename).collect()
}
