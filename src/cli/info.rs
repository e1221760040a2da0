//! `gridway info`.

use serde::Serialize;

use super::Error;
use super::options::MapArg;
use super::output::Output;
use crate::Params;
use crate::map::{self, UNKNOWN};

/// Show a map's size and place, and count its cells
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gridway info maps/office.yaml --json")]
pub(super) struct Args {
    #[command(flatten)]
    map: MapArg,
}

#[derive(Serialize)]
struct Info {
    width: usize,
    height: usize,
    resolution: f64,
    origin: [f64; 3],
    free: usize,
    occupied: usize,
    unknown: usize,
    /// Between `free_threshold` and `lethal_threshold`.
    graded: usize,
}

impl Args {
    pub fn run(self, params: &Params, out: &mut Output) -> Result<bool, Error> {
        let map = map::load(&self.map.path)?;
        let (geometry, origin) = (map.geometry(), map.geometry().origin());
        let count = |least: i8, most: i8| map.data().iter().filter(|value| (least..=most).contains(value)).count();
        let info = Info {
            width: geometry.width(),
            height: geometry.height(),
            resolution: geometry.resolution(),
            origin: [origin.position.x, origin.position.y, origin.yaw],
            free: count(0, params.free_threshold),
            occupied: count(params.lethal_threshold, i8::MAX),
            unknown: count(UNKNOWN, UNKNOWN),
            graded: count(params.free_threshold + 1, params.lethal_threshold - 1),
        };
        if out.is_json {
            out.json_line(&info)?;
            return Ok(true);
        }
        for (name, cells) in [("width", info.width), ("height", info.height)] {
            out.field(name, format_args!("{cells} cells, {:.2} m", cells as f64 * info.resolution))?;
        }
        out.field("resolution", format_args!("{} m", info.resolution))?;
        out.field("origin", format_args!("{:?}", info.origin))?;
        for (name, cells) in
            [("free", info.free), ("occupied", info.occupied), ("unknown", info.unknown), ("graded", info.graded)]
        {
            out.field(
                name,
                format_args!("{cells} cells, {:.1}%", 100.0 * cells as f64 / geometry.cell_count() as f64),
            )?;
        }
        Ok(true)
    }
}
