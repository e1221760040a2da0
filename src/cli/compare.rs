//! `gridway compare`.

use std::path::PathBuf;

use super::Error;
use super::options::{Ends, MapArg, parse_picture_path};
use super::output::{Output, ProgressMeter, tell};
use super::searched::SearchedArea;
use crate::map::Cell;
use crate::picture::{Picture, Subject};
use crate::search::Algorithm;
use crate::{Params, Status};

const PANEL_SIDE: u32 = 640;

/// Run every algorithm on one query, side by side
///
/// All run on the plain search, so that their expansions and times can be compared. `plan` runs astar and
/// dijkstra on the tiled search, which is much faster.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gridway compare maps/office.yaml --start 1.5,7.5 --goal 22,13 --image compare.png")]
pub(super) struct Args {
    #[command(flatten)]
    map: MapArg,
    #[command(flatten)]
    ends: Ends,
    /// Draw a panel for each algorithm, with the cells that it searched and its path
    #[arg(long, value_name = "FILE.png", value_parser = parse_picture_path)]
    image: Option<PathBuf>,
}

impl Args {
    pub fn run(self, params: Params, out: &mut Output) -> Result<bool, Error> {
        let mut planner = self.map.planner(params.clone())?;
        let (start, waypoints) = (self.ends.start, [self.ends.goal.into()]);
        let mut progress = ProgressMeter::new(Algorithm::ALL.len());
        let (mut plans, mut panels) = (Vec::new(), Vec::new());
        for algorithm in Algorithm::ALL {
            let params = Params { algorithm, ..params.clone() };
            if let Err(refusal) = params.validate() {
                tell(format_args!("{algorithm} is left out: {refusal}"));
                continue;
            }
            planner.set_params(params);
            let mut searched = SearchedArea::default();
            let plan = planner.plan_traced(start, self.ends.goal, &mut |cell: Cell, _| {
                self.image.iter().for_each(|_| searched.add(cell));
            });
            if self.image.is_some() {
                let searched = &searched.regions();
                let subject = Subject { searched, side: PANEL_SIDE, ..Subject::new(&plan, start, &waypoints) };
                panels.extend(Picture::draw(planner.scene(), &subject));
            }
            plans.push(plan);
            progress.step(|| Ok(()))?;
        }
        drop(progress);
        if let Some(path) = &self.image {
            Picture::sheet(&panels).save(path)?;
        }
        out.plan_header("algorithm")?;
        for plan in &plans {
            out.plan_row(&plan.algorithm.to_string(), plan)?;
        }
        let found = plans.iter().any(|plan| plan.status == Status::Ok);
        if let Some(plan) = plans.first().filter(|_| !found && !out.is_json) {
            tell(format_args!("{}", plan.detail));
        }
        Ok(found)
    }
}
