//! The blocks of a ROS parameter file, and the nodes that each is for.

use std::collections::HashMap;

use super::Value;
use crate::input::quoted;
use crate::input::yaml::Yaml;

const BLOCK_KEY: &str = "ros__parameters";
/// YAML's key for taking over the keys of an anchor.
const MERGE_KEY: &str = "<<";
/// The longest name that ROS allows a node.
const MAX_NAME: usize = 255;
/// Aliases can make a small file stand for a vast one.
const MAX_ENTRIES: usize = 100_000;

/// What stands under one `ros__parameters`.
#[derive(Clone, Debug)]
pub(super) struct NodeBlock {
    /// The node's full name, which may hold the wildcards `*` and `**`.
    pub pattern: String,
    /// Nested keys are joined by dots.
    pub entries: Vec<(String, Yaml)>,
}

impl NodeBlock {
    /// Whether it ends in a wildcard, and so serves other kinds of node too.
    pub fn is_shared(&self) -> bool {
        self.pattern.ends_with('*')
    }

    /// `*` stands for one part of a name, and `**` for any number of parts.
    pub fn matches(&self, node: &str) -> bool {
        let parts: Vec<&str> = node.split('/').filter(|part| !part.is_empty()).collect();
        // Element n says whether the pattern so far can match the first n parts.
        let mut matched = vec![false; parts.len() + 1];
        matched[0] = true;
        for token in self.pattern.split('/').filter(|token| !token.is_empty()) {
            matched = (0..matched.len())
                .map(|count| match token {
                    "**" => matched[..=count].contains(&true),
                    _ => count > 0 && matched[count - 1] && (token == "*" || token == parts[count - 1]),
                })
                .collect();
        }
        matched[parts.len()]
    }
}

/// A file's blocks, in the order in which rcl applies them.
#[derive(Clone, Debug, Default)]
pub(super) struct Blocks {
    pub all: Vec<NodeBlock>,
    /// What is wrong with the first thing that stands outside any block.
    pub stray: Option<String>,
    entry_count: usize,
}

impl Blocks {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut blocks = Self::default();
        blocks.collect("", Yaml::parse(text)?)?;
        // rcl keeps the file's order, but merges a block that is repeated into the first of its name.
        let mut first_seen = HashMap::new();
        for (index, block) in blocks.all.iter().enumerate() {
            first_seen.entry(block.pattern.clone()).or_insert(index);
        }
        blocks.all.sort_by_key(|block| first_seen[&block.pattern]);
        Ok(blocks)
    }

    /// The blocks for the node `namespace` + `name`, where both begin with a slash, in the order of applying them.
    ///
    /// They are those that rcl picks. A node that no block names also takes the one for its name outside any
    /// namespace, as under Nav2's bringup: a large robot must not lose its size when it is given a namespace.
    pub fn for_node(&self, namespace: &str, name: &str) -> Vec<&NodeBlock> {
        let node = format!("{namespace}{name}");
        let picked = || self.all.iter().filter(|block| block.matches(&node));
        if picked().any(|block| !block.is_shared()) {
            return picked().collect();
        }
        let mut blocks: Vec<_> =
            self.all.iter().filter(|block| block.matches(&node) || block.pattern == name).collect();
        // A block for the robot's whole namespace says more about this robot than one for the plain name.
        blocks.sort_by_key(|block| block.is_shared() && block.pattern != "/**");
        blocks
    }

    /// The keys above `ros__parameters` spell the node's name, whether nested or written with slashes.
    fn collect(&mut self, name: &str, yaml: Yaml) -> Result<(), String> {
        check_length(name)?;
        let entries = match yaml {
            Yaml::Map(entries) => entries,
            Yaml::Empty => Vec::new(),
            _ => {
                let place = if name.is_empty() { "the file".into() } else { quoted(&name[1..]) };
                self.stray.get_or_insert_with(|| {
                    format!("{place} is not under a node's name and `{BLOCK_KEY}:`; see config/planner.yaml")
                });
                Vec::new()
            }
        };
        for (key, value) in entries {
            match value {
                _ if key == MERGE_KEY => self.collect(name, value)?,
                _ if key != BLOCK_KEY => self.collect(&format!("{name}/{}", key.trim().trim_matches('/')), value)?,
                _ if name.is_empty() => {
                    return Err(format!("`{BLOCK_KEY}:` needs a node's name above it, such as `/**:`"));
                }
                Yaml::Map(nested) => {
                    let mut entries = Vec::new();
                    self.flatten("", nested, &mut entries)?;
                    self.all.push(NodeBlock { pattern: name.to_owned(), entries });
                }
                Yaml::Empty => {}
                _ => return Err(format!("in {name}: {BLOCK_KEY} must hold lines of `name: value`, not {value}")),
            }
        }
        Ok(())
    }

    fn flatten(
        &mut self,
        prefix: &str,
        mut nested: Vec<(String, Yaml)>,
        flat: &mut Vec<(String, Yaml)>,
    ) -> Result<(), String> {
        // What is merged in gives way to the block's own keys, wherever it stands.
        nested.sort_by_key(|(key, _)| key != MERGE_KEY);
        for (key, value) in nested {
            let name = format!("{prefix}{}", key.trim());
            check_length(&name)?;
            match value {
                Yaml::Map(inner) if key == MERGE_KEY => self.flatten(prefix, inner, flat)?,
                Yaml::List(anchors) if key == MERGE_KEY => {
                    self.flatten(
                        prefix,
                        anchors.into_iter().rev().map(|anchor| (key.clone(), anchor)).collect(),
                        flat,
                    )?;
                }
                Yaml::Map(inner) => self.flatten(&format!("{name}."), inner, flat)?,
                _ if self.entry_count == MAX_ENTRIES => {
                    return Err(format!("the file is past the limit of {MAX_ENTRIES} settings"));
                }
                _ => {
                    self.entry_count += 1;
                    flat.push((name, value));
                }
            }
        }
        Ok(())
    }
}

fn check_length(name: &str) -> Result<(), String> {
    if name.len() > MAX_NAME {
        return Err(format!("the name {} is past the limit of {MAX_NAME} characters", quoted(name)));
    }
    Ok(())
}

/// The text of a parameter file with one block.
pub(super) fn write(pattern: &str, values: &[(String, Value)]) -> String {
    let lines: String = values.iter().map(|(name, value)| format!("    {name}: {}\n", value.to_yaml())).collect();
    format!("{}:\n  {BLOCK_KEY}:\n{lines}", Value::from(pattern).to_yaml())
}
