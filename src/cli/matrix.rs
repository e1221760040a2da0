//! `gridway matrix`.

use std::path::PathBuf;

use serde_json::json;

use super::Error;
use super::options::MapArg;
use super::output::{Output, ProgressMeter, tell};
use super::spreadsheet::{Sheet, metres, text};
use crate::input::quoted;
use crate::matrix::Matrix;
use crate::queries::{Station, read_stations};
use crate::{Params, Status};

/// Plan between every two stations of a table, and print the lengths as CSV
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gridway matrix maps/warehouse.yaml stations.csv > distances.csv")]
pub(super) struct Args {
    #[command(flatten)]
    map: MapArg,
    /// A table with the columns name, x, y and perhaps yaw; - is standard input
    #[arg(value_name = "STATIONS")]
    stations: PathBuf,
}

impl Args {
    pub fn run(self, params: Params, out: &mut Output) -> Result<bool, Error> {
        let stations = read_stations(&self.stations)?;
        let poses: Vec<_> = stations.iter().map(|station| station.pose).collect();
        let mut planner = self.map.planner(params)?;
        let count = stations.len();
        let mut progress = ProgressMeter::new(count * count);
        let matrix = Matrix::plan(&mut planner, &poses, &mut || progress.step(|| Ok(())).is_ok())?;
        drop(progress);

        let pairs = (0..count).flat_map(|from| (0..count).filter(move |&to| to != from).map(move |to| (from, to)));
        let mut trips = pairs.map(|(from, to)| (&stations[from].name, &stations[to].name, matrix.trip(from, to)));
        if out.is_json {
            trips.try_for_each(|(from, to, trip)| {
                let (status, length, grid_cost, goal_offset) =
                    (trip.status, trip.length, trip.grid_cost, trip.goal_offset);
                out.json_line(&json!({
                    "from": from, "to": to, "status": status, "length": length, "grid_cost": grid_cost,
                    "goal_offset": goal_offset,
                }))
            })?;
        } else {
            let mut sheet = Sheet::new(out, ["from", "to", "status", "length", "grid_cost"])?;
            trips.try_for_each(|(from, to, trip)| {
                sheet.row([text(from), text(to), trip.status.to_string(), metres(trip.length), metres(trip.grid_cost)])
            })?;
            sheet.flush()?;
        }
        warn_of_short_trips(&stations, &matrix);
        Ok(true)
    }
}

/// The table cannot show that a trip ended beside its station.
fn warn_of_short_trips(stations: &[Station], matrix: &Matrix) {
    for (to, station) in stations.iter().enumerate() {
        let trips = (0..stations.len()).map(|from| matrix.trip(from, to));
        let offset = trips.filter(|trip| trip.status == Status::Ok).map(|trip| trip.goal_offset).fold(0.0, f64::max);
        if offset > 1e-6 {
            tell(format_args!("warning: trips to {} end up to {offset:.2} m short of it", quoted(&station.name)));
        }
    }
}
