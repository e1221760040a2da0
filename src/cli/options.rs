//! The arguments that several commands share, and making a planner from them.

use std::path::{Path, PathBuf};

use super::{Error, output};
use crate::config::ParamFile;
use crate::input::FileError;
use crate::map::{self, MAX_COORDINATE, Pose};
use crate::picture::Picture;
use crate::{Params, Planner, Waypoint};

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub(super) struct Options {
    /// Print JSON, one object a line
    #[arg(long, global = true)]
    pub json: bool,
    /// A ROS parameter file, the node's own or Nav2's
    #[arg(long, global = true, value_name = "FILE")]
    params: Option<PathBuf>,
    /// Whose parameters to take from a file that has several planners, such as /robot1/planner
    #[arg(long, global = true, value_name = "NAME", requires = "params")]
    node: Option<String>,
    /// Plan with one of the file's profiles, or one of a Nav2 file's planner ids
    #[arg(long, global = true, value_name = "NAME")]
    profile: Option<String>,
    /// The value of a file's $(var NAME); may be repeated
    #[arg(long, global = true, value_name = "NAME=VALUE", value_parser = parse_setting)]
    var: Vec<(String, String)>,
    /// Set a parameter, over the file's value; may be repeated. config/planner.yaml lists them all
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_setting)]
    pub set: Vec<(String, String)>,
}

impl Options {
    /// The parameters, with the chosen profile in force.
    pub fn params(&self) -> Result<Params, Error> {
        let from_file = self.params.as_deref().map(|path| self.open(path)?.settings_for_one(self.node.as_deref()));
        let mut settings = from_file.transpose()?.unwrap_or_default();
        for (name, value) in &self.set {
            settings.push(name, value.as_str().into());
        }
        self.profile.iter().for_each(|name| settings.push("profile", name.as_str().into()));
        settings.warnings.iter().for_each(|warning| output::tell(format_args!("warning: {warning}")));
        let params = settings.over(&Params::default())?;
        Ok(params.for_profile(&params.profile)?)
    }

    pub fn changes_params(&self) -> bool {
        self.params.is_some() || self.profile.is_some() || !self.set.is_empty()
    }

    pub fn open(&self, path: &Path) -> Result<ParamFile, FileError> {
        Ok(ParamFile::read(path)?.with_variables(self.var.iter().cloned()))
    }
}

fn parse_setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, such as robot_radius=0.3")?;
    // ROS users type `:=` from habit.
    Ok((name.trim().trim_end_matches(':').to_owned(), value.trim().to_owned()))
}

#[derive(clap::Args)]
pub(super) struct MapArg {
    /// A map_server YAML file, or a Moving AI .map (1 m cells)
    #[arg(value_name = "MAP")]
    pub path: PathBuf,
}

impl MapArg {
    /// A planner with this map, and the keepout zones that the parameters name.
    pub fn planner(&self, params: Params) -> Result<Planner, FileError> {
        params.check_files()?;
        let mut planner = Planner::new(params);
        planner.set_map(map::load(&self.path)?);
        Ok(planner)
    }
}

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Ends {
    /// Metres in the map's frame, and optionally a heading in radians
    #[arg(long, value_name = "X,Y[,YAW]", allow_hyphen_values = true, value_parser = parse_pose)]
    pub start: Pose,
    /// As for the start; the path ends with this heading
    #[arg(long, value_name = "X,Y[,YAW]", allow_hyphen_values = true, value_parser = parse_pose)]
    pub goal: Pose,
}

/// Refuses another format before any work is done.
pub(super) fn parse_picture_path(text: &str) -> Result<PathBuf, String> {
    Picture::check_path(text.as_ref()).map(|()| text.into()).map_err(|error| error.cause)
}

/// Without a heading, the robot passes it as suits the path.
pub(super) fn parse_waypoint(text: &str) -> Result<Waypoint, String> {
    let pose = parse_pose(text)?;
    Ok(if text.split(',').count() == 3 { pose.into() } else { pose.position.into() })
}

fn parse_pose(text: &str) -> Result<Pose, String> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    let pose = match numbers.as_deref() {
        Some(&[x, y]) => Pose::new(x, y, 0.0),
        Some(&[x, y, yaw]) => Pose::new(x, y, yaw),
        _ => return Err("expected two or three numbers with commas between, such as -2,0.5 or -2,0.5,1.57".into()),
    };
    if pose.is_finite() && pose.position.coords.amax() <= MAX_COORDINATE {
        Ok(pose)
    } else {
        Err(format!("the numbers must be finite, and the position within {MAX_COORDINATE:e} m"))
    }
}
