//! `gridway plan`.

use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;

use super::Error;
use super::options::{Ends, MapArg};
use super::output::{Output, fallbacks};
use super::picture::{self, Canvas};
use crate::map::Cell;
use crate::search::Scores;
use crate::{Params, Plan, Status};

const PICTURE_SIDE: u32 = 1600;

/// Plan one path
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gridway plan maps/office.yaml --start 1.5,7.5 --goal 22,13,1.57 --image plan.png
  gridway plan maps/maze.yaml --start 0.8,0.8 --goal 32.3,23.3 --set algorithm=greedy --trace | head")]
pub(super) struct Args {
    #[command(flatten)]
    map: MapArg,
    #[command(flatten)]
    ends: Ends,
    /// Draw the map, its costs, the area searched and the path
    #[arg(long, value_name = "FILE.png", value_parser = picture::parse_path)]
    image: Option<PathBuf>,
    /// Run the plain search, and list each cell that it expands with f, g and h in metres
    #[arg(long)]
    trace: bool,
}

#[derive(Serialize)]
struct Expansion {
    cell: [i32; 2],
    f: f64,
    g: f64,
    h: f64,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    plan: &'a Plan,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<Vec<Expansion>>,
}

impl Args {
    pub fn run(self, params: Params, out: &mut Output) -> Result<bool, Error> {
        let mut planner = self.map.planner(params)?;
        let mut canvas = self.image.as_ref().and_then(|_| Canvas::new(&planner, PICTURE_SIDE));
        // Kept until the search ends, so that a slow reader cannot use up the planning time.
        let mut trace = self.trace.then(Vec::new);
        let Ends { start, goal } = self.ends;
        let plan = if self.trace || (canvas.is_some() && !planner.runs_tiled()) {
            planner.plan_traced(start, goal, &mut |cell: Cell, Scores { f, g, h }| {
                trace.iter_mut().for_each(|trace| trace.push(Expansion { cell: [cell.x, cell.y], f, g, h }));
                canvas.iter_mut().for_each(|canvas| canvas.mark_searched(cell.into()));
            })
        } else {
            planner.plan(start, goal)
        };
        if let Some((mut canvas, path)) = canvas.zip(self.image) {
            planner.searched_tiles().into_iter().for_each(|tile| canvas.mark_searched(tile));
            picture::save(&[canvas.finish(self.ends, &plan)], &path)?;
        }
        let report = Report { plan: &plan, trace };
        if out.is_json { out.json_line(&report) } else { report.print(out) }?;
        Ok(plan.status == Status::Ok)
    }
}

impl Report<'_> {
    fn print(&self, out: &mut Output) -> io::Result<()> {
        for Expansion { cell: [x, y], f, g, h } in self.trace.iter().flatten() {
            writeln!(out, "expand ({x}, {y})  f={f:.4}  g={g:.4}  h={h:.4}")?;
        }
        let plan = self.plan;
        out.field("status", plan.status)?;
        out.field("algorithm", plan.algorithm)?;
        if let (Some(first), Some(last)) = (plan.poses.first(), plan.poses.last()) {
            out.field("fallback", fallbacks(plan))?;
            for (name, metres) in [
                ("grid_cost", plan.grid_cost),
                ("length", plan.length),
                ("reverse_length", plan.reverse_length),
                ("goal_offset", plan.goal_offset),
                ("unknown_length", plan.unknown_length),
            ] {
                out.field(name, format_args!("{metres:.3} m"))?;
            }
            out.field("goal_yaw_offset", format_args!("{:.3} rad", plan.goal_yaw_offset))?;
            out.field("cusps", plan.cusps)?;
            out.field("poses", format_args!("{}, from {first} to {last}", plan.poses.len()))?;
        } else {
            out.field("detail", &plan.detail)?;
        }
        out.field("expanded", format_args!("{} cells", plan.expanded))?;
        out.field("planning_ms", format_args!("{:.3}", plan.planning_ms))
    }
}
