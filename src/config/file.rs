//! ROS parameter files: finding the blocks that apply to a node.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::name::Name;
use super::{ParamError, Value};
use crate::input::yaml::{self, Yaml};
use crate::input::{FileError, is_misspelling, parse_file, parse_switch, quoted};

const BLOCK_KEY: &str = "ros__parameters";
/// Parameters that ROS itself gives every node and acts on.
const BUILT_IN: [&str; 2] = ["qos_overrides", "start_type_description_service"];
/// The longest name that ROS allows a node.
const MAX_NAME: usize = 255;

/// A ROS parameter file.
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
    blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
struct Block {
    /// The node's full name, which may hold the wildcards `*` and `**`.
    pattern: String,
    entries: Vec<(String, Yaml)>,
}

/// What a file sets for one node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// For [`Params::set_all`]. Each is valid by itself, and a later one overrides an earlier.
    pub values: Vec<(String, Value)>,
    /// Names in blocks for every node, such as `/**`, that were taken to be meant for other nodes.
    pub ignored: Vec<String>,
    pub use_sim_time: Option<bool>,
}

impl ParamFile {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        parse_file(path, yaml::LIMIT_MIB, |text| {
            let mut blocks = Vec::new();
            collect_blocks("", Yaml::parse(text)?, &mut blocks)?;
            // rcl applies blocks in the file's order, but merges one that is repeated into the first of its name.
            let mut first_seen = HashMap::new();
            for (index, block) in blocks.iter().enumerate() {
                first_seen.entry(block.pattern.clone()).or_insert(index);
            }
            blocks.sort_by_key(|block| first_seen[&block.pattern]);
            Ok(Self { path: path.to_owned(), blocks })
        })
    }

    /// The node name or pattern of each block, with a leading slash.
    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        self.blocks.iter().map(|block| block.pattern.as_str())
    }

    /// Whether any block applies to the node with this fully qualified name.
    pub fn addresses(&self, node: &str) -> bool {
        self.blocks_for(node).next().is_some()
    }

    /// What the file sets for the node with this fully qualified name. A bad value or a misspelt name is an error.
    pub fn settings_for(&self, node: &str) -> Result<Settings, FileError> {
        let mut settings = Settings::default();
        for block in self.blocks_for(node) {
            block
                .add_to(&mut settings)
                .map_err(|cause| FileError::new(&self.path, format!("in {}: {cause}", block.pattern)))?;
        }
        Ok(settings)
    }

    /// Those that rcl picks. A node with no block of its own also takes the one for its name outside any namespace,
    /// as under Nav2's bringup: a large robot must not fall back to the default radius when it is given a namespace.
    fn blocks_for<'a>(&'a self, node: &'a str) -> impl Iterator<Item = &'a Block> {
        let has_own = self.patterns().any(|pattern| pattern != "/**" && matches(pattern, node));
        let plain_name = node.rfind('/').filter(|_| !has_own).map(|slash| &node[slash..]);
        self.blocks.iter().filter(move |block| matches(&block.pattern, node) || plain_name == Some(&block.pattern))
    }
}

impl Block {
    fn add_to(&self, settings: &mut Settings) -> Result<(), String> {
        let shared = self.pattern.ends_with('*');
        for (name, value) in &self.entries {
            match Name::parse(name) {
                Ok(parsed) => settings.values.push((name.clone(), checked(parsed, value)?)),
                Err(_) if name == "use_sim_time" => {
                    let switch = value.as_text().and_then(parse_switch);
                    settings.use_sim_time = Some(switch.ok_or(format!("{name} must be true or false, not {value}"))?);
                }
                Err(_) if name.split('.').next().is_some_and(|first| BUILT_IN.contains(&first)) => {}
                Err(ParamError::Unknown { nearest, .. }) if shared && !is_misspelling(name, &nearest) => {
                    settings.ignored.push(name.clone());
                }
                Err(error) => return Err(error.to_string()),
            }
        }
        Ok(())
    }
}

fn checked(name: Name, value: &Yaml) -> Result<Value, String> {
    let text = value.as_text().ok_or_else(|| format!("{name} must have one value, not {value}"))?;
    name.checked(text.into()).map_err(|error| error.to_string())
}

/// Nested keys spell one name, with dots between.
fn flatten(prefix: &str, entries: Vec<(String, Yaml)>, flat: &mut Vec<(String, Yaml)>) -> Result<(), String> {
    for (key, value) in entries {
        let name = format!("{prefix}{key}");
        match value {
            _ if name.len() > MAX_NAME => {
                return Err(format!("the name {} is past the limit of {MAX_NAME} characters", quoted(&name)));
            }
            Yaml::Map(inner) => flatten(&format!("{name}."), inner, flat)?,
            _ => flat.push((name, value)),
        }
    }
    Ok(())
}

/// The keys above `ros__parameters` spell the node's name, whether nested or written with slashes.
fn collect_blocks(name: &str, yaml: Yaml, blocks: &mut Vec<Block>) -> Result<(), String> {
    let entries = match yaml {
        Yaml::Map(entries) => entries,
        Yaml::Empty => return Ok(()),
        _ => {
            let place = if name.is_empty() { "the file".into() } else { quoted(&name[1..]) };
            return Err(format!("{place} is not under a node's name and `{BLOCK_KEY}:`; see config/planner.yaml"));
        }
    };
    if name.len() > MAX_NAME {
        return Err(format!("the node name {} is past the limit of {MAX_NAME} characters", quoted(name)));
    }
    for (key, value) in entries {
        match value {
            _ if key != BLOCK_KEY => collect_blocks(&format!("{name}/{}", key.trim_matches('/')), value, blocks)?,
            _ if name.is_empty() => return Err(format!("`{BLOCK_KEY}:` needs a node's name above it, such as `/**:`")),
            Yaml::Map(nested) => {
                let mut entries = Vec::new();
                flatten("", nested, &mut entries)?;
                blocks.push(Block { pattern: name.to_owned(), entries });
            }
            Yaml::Empty => {}
            _ => return Err(format!("in {name}: {BLOCK_KEY} must hold lines of `name: value`, not {value}")),
        }
    }
    Ok(())
}

/// `*` stands for one part of a name, and `**` for any number of parts.
fn matches(pattern: &str, node: &str) -> bool {
    let parts: Vec<&str> = node.split('/').filter(|part| !part.is_empty()).collect();
    // Element n says whether the pattern so far can match the first n parts.
    let mut matched = vec![false; parts.len() + 1];
    matched[0] = true;
    for token in pattern.split('/').filter(|token| !token.is_empty()) {
        matched = (0..matched.len())
            .map(|count| match token {
                "**" => matched[..=count].contains(&true),
                _ => count > 0 && matched[count - 1] && (token == "*" || token == parts[count - 1]),
            })
            .collect();
    }
    matched[parts.len()]
}

/// The text of a file with one block.
pub(super) fn write(pattern: &str, values: &[(String, Value)]) -> String {
    let lines: String = values.iter().map(|(name, value)| format!("    {name}: {}\n", value.to_yaml())).collect();
    format!("{}:\n  {BLOCK_KEY}:\n{lines}", Value::from(pattern).to_yaml())
}
