//! The one reader of parameter files, gridway's own and Nav2's: what a file sets for a planner.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::blocks::{Blocks, NodeBlock};
use super::name::Name;
use super::nav2::{self, Translation, Verdict};
use super::substitution::Substitutions;
use super::{ParamError, Params, Value};
use crate::input::yaml::{self, Yaml};
use crate::input::{FileError, is_misspelling, parse_file, parse_switch, quoted};

const PLANNER: &str = "/planner";
const USE_SIM_TIME: &str = "use_sim_time";
/// Parameters that ROS itself gives every node and acts on.
const BUILT_IN: [&str; 2] = ["qos_overrides", "start_type_description_service"];

/// A ROS parameter file, written for gridway or for Nav2.
///
/// ```
/// use gridway::config::{ParamFile, Params};
///
/// let settings = ParamFile::read("config/planner.yaml".as_ref())?.settings_for("/robot1/planner")?;
/// let mut params = Params::default();
/// params.set_all(settings.values)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct ParamFile {
    path: PathBuf,
    blocks: Blocks,
    variables: BTreeMap<String, String>,
}

/// What one or more files set for one node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// For [`Params::set_all`]. A later one overrides an earlier.
    pub values: Vec<(String, Value)>,
    /// Names in blocks for every node, such as `/**`, that were taken to be meant for other nodes.
    pub ignored: Vec<String>,
    /// ROS's own parameter, if it is set.
    pub use_sim_time: Option<bool>,
    /// How well a Nav2 file is honoured; `None` for gridway's own.
    pub verdict: Option<Verdict>,
    /// What the user should be told, worst first.
    pub warnings: Vec<String>,
    /// A block that gives a robot's size to some other planner.
    pub sized_elsewhere: Option<String>,
}

impl Settings {
    /// Adds settings that override these.
    pub fn extend(&mut self, later: Self) {
        let sets = |wanted: &str| later.values.iter().any(|(name, _)| name == wanted);
        let footprint = self.values.iter().rfind(|(name, _)| name == "footprint");
        if sets("robot_radius") && !sets("footprint") && footprint.is_some_and(|(_, it)| !it.to_string().is_empty()) {
            self.warnings.push("robot_radius has no effect, because the footprint replaces it".into());
        }
        self.values.extend(later.values);
        self.ignored.extend(later.ignored);
        self.warnings.extend(later.warnings);
        self.use_sim_time = later.use_sim_time.or(self.use_sim_time);
        self.verdict = [self.verdict, later.verdict].into_iter().flatten().max_by_key(|verdict| *verdict as u8);
        self.sized_elsewhere = later.sized_elsewhere.or(self.sized_elsewhere.take());
    }

    /// Adds one value, typed by the user, that overrides these.
    pub fn push(&mut self, name: &str, value: Value) {
        self.extend(Self { values: vec![(name.to_owned(), value)], ..Self::default() });
    }

    /// Refuses the default size where a file gives another to a node that may have been meant for this one.
    pub fn check_size(&self) -> Result<(), ParamError> {
        match &self.sized_elsewhere {
            Some(block) if !self.values.iter().any(|(name, _)| is_size(name)) => {
                Err(ParamError::SizedElsewhere(block.clone()))
            }
            _ => Ok(()),
        }
    }

    /// A copy of `params` with these values set, if the robot's size is not in doubt.
    pub fn over(self, params: &Params) -> Result<Params, ParamError> {
        self.check_size()?;
        let mut params = params.clone();
        params.set_all(self.values).map(|()| params)
    }
}

impl ParamFile {
    /// Reads a file of at most 1 MiB.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let blocks = parse_file(path, yaml::LIMIT_MIB, Blocks::parse)?;
        Ok(Self { path: path.to_owned(), blocks, variables: BTreeMap::new() })
    }

    /// Gives values to the file's `$(var NAME)` substitutions.
    pub fn with_variables(mut self, variables: impl IntoIterator<Item = (String, String)>) -> Self {
        self.variables.extend(variables);
        self
    }

    /// The node name or pattern of each block, with a leading slash.
    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        self.blocks.all.iter().map(|block| block.pattern.as_str())
    }

    /// Whether any block applies to the node with this fully qualified name.
    pub fn addresses(&self, node: &str) -> bool {
        self.is_for_nav2(node) || !self.blocks_for(node).is_empty()
    }

    /// What the file sets for the node with this fully qualified name. A bad value or a misspelt name is an error.
    ///
    /// A Nav2 file is translated. That leaves `nav2` unset, so that it serves the plain node too.
    pub fn settings_for(&self, node: &str) -> Result<Settings, FileError> {
        let (namespace, name) = split(node);
        let mut settings = Settings::default();
        let mut blocks = self.blocks_for(node);
        if self.is_for_nav2(node) {
            settings = self.translate(namespace)?.into_settings(name == nav2::SERVER);
            blocks.retain(|block| !block.is_shared() && !block.pattern.ends_with(nav2::SERVER));
        } else if let Some(stray) = &self.blocks.stray {
            return Err(FileError::new(&self.path, stray));
        } else if blocks.is_empty() {
            let patterns = self.some_patterns();
            settings.warnings.push(format!("a parameter file has no block for {node}, only for: {patterns}"));
        }
        for block in blocks {
            let added = add(block, self.substitutions(namespace), &mut settings);
            added.map_err(|cause| FileError::new(&self.path, format!("in {}: {cause}", block.pattern)))?;
        }
        if !settings.ignored.is_empty() {
            let names: Vec<_> = settings.ignored.iter().take(20).map(|name| quoted(name)).collect();
            settings.warnings.push(format!("ignoring parameters meant for other nodes: {}", names.join(", ")));
        }
        if !settings.values.iter().any(|(name, _)| is_size(name)) {
            let sized = self.blocks.all.iter().find(|block| sets_size(block) && is_gridways(block));
            settings.sized_elsewhere = sized.map(|block| block.pattern.clone());
        }
        Ok(settings)
    }

    /// The settings of `node`, or else of the one planner that the file is written for, in whichever namespace.
    pub fn settings_for_one(&self, node: Option<&str>) -> Result<Settings, FileError> {
        let node = node.map(str::to_owned).or_else(|| self.sole_namespace().map(|namespace| namespace + PLANNER));
        if let Some(node) = node.filter(|node| self.addresses(node)) {
            return self.settings_for(&node);
        }
        let cause = match &self.blocks.stray {
            Some(stray) => stray.clone(),
            None if self.blocks.all.is_empty() => "the file sets no parameters".into(),
            None => {
                let patterns: Vec<_> = self.patterns().take(8).map(quoted).collect();
                format!("its blocks are for {}; choose the planner's with --node NAME", patterns.join(", "))
            }
        };
        Err(FileError::new(&self.path, cause))
    }

    /// Reads it as a Nav2 file, for the robot in `namespace`.
    pub fn translate(&self, namespace: &str) -> Result<Translation, FileError> {
        let namespace = format!("/{}", namespace.trim_matches('/'));
        nav2::translate(&self.blocks, self.substitutions(namespace.trim_end_matches('/')))
            .map_err(|cause| FileError::new(&self.path, cause))
    }

    /// The namespace of the planner that the file is written for. `None` if there are several, or none.
    pub fn sole_namespace(&self) -> Option<String> {
        let suffixes = [PLANNER, nav2::SERVER, nav2::COSTMAP, "/**", "/*"];
        let (mut stated, mut open) = (BTreeSet::new(), Vec::new());
        for block in &self.blocks.all {
            let Some(written) = suffixes.iter().find_map(|suffix| block.pattern.strip_suffix(suffix)) else { continue };
            let namespace = written.replace("/**", "");
            let is_root_by_wildcard = namespace.is_empty() && block.pattern.contains('*');
            if namespace.contains('*') || is_root_by_wildcard {
                open.push(namespace);
            } else {
                stated.insert(namespace);
            }
        }
        // A namespace that only wildcards spell out gives way to one that the file states.
        match stated.len() {
            0 => open.into_iter().max_by_key(String::len),
            1 => stated.pop_first(),
            _ => None,
        }
    }

    /// `planner` and `planner_server` are one program, so each takes the other's block if it has none of its own.
    fn blocks_for(&self, node: &str) -> Vec<&NodeBlock> {
        let (namespace, name) = split(node);
        let own = self.blocks.for_node(namespace, name);
        let others = match name {
            PLANNER => self.blocks.for_node(namespace, nav2::SERVER),
            nav2::SERVER => self.blocks.for_node(namespace, PLANNER),
            _ => Vec::new(),
        };
        // A block of Nav2's own planner server is not gridway's.
        let names_it = |blocks: &[&NodeBlock]| blocks.iter().any(|block| !block.is_shared() && !nav2::owns(block));
        if !names_it(&own) && names_it(&others) { others } else { own }
    }

    /// A file that holds Nav2's settings beside a whole robot in gridway's terms counts as gridway's.
    fn is_for_nav2(&self, node: &str) -> bool {
        let has_own_robot = self.blocks_for(node).iter().any(|block| !block.is_shared() && sets_size(block));
        !has_own_robot && self.blocks.all.iter().any(nav2::owns)
    }

    fn substitutions<'a>(&'a self, namespace: &'a str) -> Substitutions<'a> {
        Substitutions { namespace, variables: &self.variables }
    }

    fn some_patterns(&self) -> String {
        self.patterns().take(20).collect::<Vec<_>>().join(", ")
    }
}

/// A node's namespace and its name, which keeps its slash.
fn split(node: &str) -> (&str, &str) {
    node.split_at(node.rfind('/').unwrap_or(0))
}

fn is_size(name: &str) -> bool {
    matches!(name, "robot_radius" | "footprint")
}

fn sets_size(block: &NodeBlock) -> bool {
    block.entries.iter().any(|(name, _)| is_size(name))
}

fn is_gridways(block: &NodeBlock) -> bool {
    block.entries.iter().all(|(name, _)| name == USE_SIM_TIME || Name::parse(name).is_ok())
}

fn add(block: &NodeBlock, substitutions: Substitutions, settings: &mut Settings) -> Result<(), String> {
    for (name, value) in &block.entries {
        match Name::parse(name) {
            Ok(parsed) => settings.values.push((name.clone(), read_value(parsed, value, substitutions)?)),
            Err(_) if name == USE_SIM_TIME => {
                let text = value.as_text().map(|text| substitutions.apply(text)).transpose();
                let switch = text.map_err(|cause| format!("{name} {cause}"))?.as_deref().and_then(parse_switch);
                settings.use_sim_time = Some(switch.ok_or(format!("{name} must be true or false, not {value}"))?);
            }
            Err(_) if name.split('.').next().is_some_and(|first| BUILT_IN.contains(&first)) => {}
            Err(error) if block.is_shared() && is_for_others(name, &error) => settings.ignored.push(name.clone()),
            Err(error) => return Err(error.to_string()),
        }
    }
    Ok(())
}

/// Whether an unknown name in a shared block is too far from gridway's to be a slip.
fn is_for_others(name: &str, error: &ParamError) -> bool {
    match error {
        // A setting of a profile or a sensor, whose names have dots, is surely meant for gridway.
        ParamError::Unknown { nearest, .. } => !is_misspelling(name, nearest) && !nearest.contains('.'),
        ParamError::Incomplete(..) => true,
        _ => false,
    }
}

/// One of gridway's parameters as a file has it, in its own type.
pub(super) fn read_value(name: Name, value: &Yaml, substitutions: Substitutions) -> Result<Value, String> {
    let text = match value {
        Yaml::Text(text) => text.clone(),
        // Corners whose quotes were left off.
        Yaml::List(items) if items.iter().all(|item| matches!(item, Yaml::List(_))) => value.to_flow(),
        _ => return Err(format!("{name} must have one value, not {value}")),
    };
    let text = substitutions.apply(&text).map_err(|cause| format!("{name} {cause}"))?;
    name.checked(text.into()).map_err(|error| error.to_string())
}
