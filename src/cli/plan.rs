//! `gridway plan`.

use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;

use super::Error;
use super::options::{Ends, MapArg, parse_picture_path, parse_waypoint};
use super::output::{Output, fallbacks};
use super::searched::SearchedArea;
use crate::explain::{self, Explanation};
use crate::map::{self, Cell};
use crate::picture::{Picture, Subject};
use crate::search::Scores;
use crate::{Params, Plan, Status, Waypoint};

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
    /// A waypoint on the way to the goal; may be repeated
    #[arg(long, value_name = "X,Y[,YAW]", allow_hyphen_values = true, value_parser = parse_waypoint)]
    via: Vec<Waypoint>,
    /// A map file whose occupied cells count as obstacles that a sensor marked, as in the node's snapshots
    #[arg(long, value_name = "MAP")]
    marks: Option<PathBuf>,
    /// Draw the map, its costs, the area searched and the path, or else why there is none
    #[arg(long, value_name = "FILE.png", value_parser = parse_picture_path)]
    image: Option<PathBuf>,
    /// Draw only the part of the map around the path
    #[arg(long, requires = "image")]
    crop: bool,
    /// Run the plain search, and list each cell that it expands with f, g and h in metres
    #[arg(long, conflicts_with = "via")]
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
struct PlanReport<'a> {
    #[serde(flatten)]
    plan: &'a Plan,
    #[serde(flatten)]
    explanation: Option<Explanation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<Vec<Expansion>>,
}

impl Args {
    pub fn run(self, params: Params, out: &mut Output) -> Result<bool, Error> {
        let mut planner = self.map.planner(params)?;
        if let Some(marks) = &self.marks {
            planner.set_marks(&map::load(marks)?);
        }
        let Ends { start, goal } = self.ends;
        let waypoints: Vec<_> = self.via.iter().copied().chain([goal.into()]).collect();
        // Kept until the search ends, so that a slow reader cannot use up the planning time.
        let mut trace = self.trace.then(Vec::new);
        let mut expanded = SearchedArea::default();
        let is_round = planner.params().robot().is_free_disc();
        let shows_search = self.image.is_some() && self.via.is_empty() && is_round;
        let plan = if self.trace || (shows_search && !planner.runs_tiled()) {
            planner.plan_traced(start, goal, &mut |cell: Cell, Scores { f, g, h }| {
                trace.iter_mut().for_each(|trace| trace.push(Expansion { cell: [cell.x, cell.y], f, g, h }));
                expanded.add(cell);
            })
        } else {
            planner.plan_through(start, waypoints.iter().copied())
        };
        let searched = if shows_search { [expanded.regions(), planner.searched_tiles()].concat() } else { Vec::new() };
        let is_cut_off = plan.status == Status::NoPath;
        let explanation = is_cut_off.then(|| explain::why_not_through(&mut planner, None, start, &waypoints)).flatten();
        if let Some(path) = &self.image {
            let (searched, explanation) = (&searched, explanation.as_ref());
            let subject = Subject { searched, explanation, crop: self.crop, ..Subject::new(&plan, start, &waypoints) };
            Picture::draw(planner.scene(), &subject).map_or(Ok(()), |picture| picture.save(path))?;
        }
        let report = PlanReport { plan: &plan, explanation, trace };
        if out.is_json { out.json_line(&report) } else { report.print(out) }?;
        Ok(plan.status == Status::Ok)
    }
}

impl PlanReport<'_> {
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
            self.explanation.iter().try_for_each(|explanation| out.field("why", explanation))?;
        }
        out.field("expanded", format_args!("{} cells", plan.expanded))?;
        out.field("planning_ms", format_args!("{:.3}", plan.planning_ms))
    }
}
