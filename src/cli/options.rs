//! The arguments that several commands share, and making a planner from them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Error, output};
use crate::config::{ParamFile, Value};
use crate::input::{FileError, quoted};
use crate::map::{self, MAX_COORDINATE, Pose};
use crate::{Params, Planner};

const NODE: &str = "/planner";

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub(super) struct Options {
    /// Print JSON, one object a line
    #[arg(long, global = true)]
    pub json: bool,
    /// A ROS parameter file, such as the node's own
    #[arg(long, global = true, value_name = "FILE")]
    params: Option<PathBuf>,
    /// Whose parameters to take from a file that has several planners, such as /robot1/planner
    #[arg(long, global = true, value_name = "NAME", requires = "params")]
    node: Option<String>,
    /// Set a parameter, over the file's value; may be repeated. config/planner.yaml lists them all
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_setting)]
    pub set: Vec<(String, String)>,
}

impl Options {
    pub fn params(&self) -> Result<Params, Error> {
        let from_file = self.params.as_deref().map(|path| self.read_file(path)).transpose()?;
        let typed = self.set.iter().map(|(name, value)| (name.clone(), value.as_str().into()));
        let mut params = Params::default();
        params.set_all(from_file.into_iter().flatten().chain(typed))?;
        Ok(params)
    }

    fn read_file(&self, path: &Path) -> Result<Vec<(String, Value)>, FileError> {
        let file = ParamFile::read(path)?;
        let node = self.node.clone().or_else(|| sole_planner(&file));
        let Some(node) = node.filter(|node| file.addresses(node)) else {
            let blocks: Vec<_> = file.patterns().take(8).map(quoted).collect();
            let cause = if blocks.is_empty() {
                "the file sets no parameters".into()
            } else {
                format!("its blocks are for {}; choose the planner's with --node NAME", blocks.join(", "))
            };
            return Err(FileError::new(path, cause));
        };
        let settings = file.settings_for(&node)?;
        for name in &settings.ignored {
            output::tell(format_args!(
                "warning: {} is no parameter of gridway's, and is left to other nodes",
                quoted(name)
            ));
        }
        Ok(settings.values)
    }
}

/// The planner that a file is written for, in whichever namespace. `None` if there are several.
fn sole_planner(file: &ParamFile) -> Option<String> {
    let names: BTreeSet<String> = file
        .patterns()
        .filter_map(|pattern| {
            let (namespace, name) = pattern.rsplit_once('/')?;
            ["planner", "*", "**"].contains(&name).then(|| format!("{}{NODE}", namespace.replace("/**", "")))
        })
        .collect();
    // A name that only wildcards spell out gives way to one that the file states.
    let is_stated =
        |name: &String| !name.contains('*') && (name != NODE || file.patterns().any(|pattern| pattern == NODE));
    let stated: Vec<_> = names.iter().filter(|name| is_stated(name)).collect();
    match stated.as_slice() {
        [] => names.iter().max_by_key(|name| name.len()).cloned(),
        [name] => Some((*name).clone()),
        _ => None,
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
        let keepout = (!params.keepout_file.is_empty()).then(|| map::load(params.keepout_file.as_ref())).transpose()?;
        let mut planner = Planner::new(params);
        planner.set_keepout(keepout);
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
