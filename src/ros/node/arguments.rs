//! The parts of `--ros-args` that r2r does not hand on: parameter blocks with wildcards, and remapped names.

use super::{NODE_NAME, SERVER_NAME};
use crate::Params;
use crate::config::{ParamFile, Value};
use crate::input::yaml::Yaml;
use crate::input::{parse_switch, quoted};
use crate::ros::runtime::{Log, Result};

pub const USE_SIM_TIME: &str = "use_sim_time";

/// The value of every parameter of the node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodeParams {
    pub params: Params,
    pub use_sim_time: bool,
}

impl NodeParams {
    /// A copy with these values set in order, validated as a whole.
    pub fn with(&self, values: Vec<(String, Value)>) -> Result<Self> {
        let mut changed = self.clone();
        for (name, value) in &values {
            let text = value.to_string();
            if text.contains(char::is_control) {
                return Err(format!("{} must not hold control characters", quoted(name)).into());
            } else if name == USE_SIM_TIME {
                changed.use_sim_time = parse_switch(&text).ok_or("use_sim_time must be true or false")?;
            }
        }
        changed.params.set_all(values.into_iter().filter(|(name, _)| name != USE_SIM_TIME))?;
        if !changed.params.keepout_file.is_empty() && !changed.params.keepout_topic.is_empty() {
            return Err("set keepout_file or keepout_topic, not both: one mask would replace the other".into());
        }
        if !changed.params.keepout_file.is_empty() && !changed.params.keepout_info_topic.is_empty() {
            return Err("set keepout_file or keepout_info_topic, not both: one mask would replace the other".into());
        }
        if changed.params.nav2 && !changed.params.follow_path_action.is_empty() {
            return Err("set nav2 or follow_path_action, not both: Nav2's navigator drives the controller".into());
        }
        Ok(changed)
    }
}

#[derive(Default)]
pub struct Arguments {
    parameters: Vec<ParamSource>,
    remaps: Vec<Rule>,
}

enum ParamSource {
    File(ParamFile),
    Rule(Rule),
}

/// `[node:]name:=value`
struct Rule {
    node: Option<String>,
    name: String,
    value: String,
}

impl Arguments {
    pub fn from_env() -> Result<Self> {
        let words = std::env::args_os().skip(1).map(|word| word.into_string().map_err(|_| "an argument is not UTF-8"));
        Self::parse(words.collect::<Result<_, _>>()?)
    }

    fn parse(words: Vec<String>) -> Result<Self> {
        let (mut arguments, mut is_for_ros, mut words) = (Self::default(), false, words.into_iter());
        while let Some(word) = words.next() {
            let mut operand = || words.next().ok_or_else(|| format!("{word} needs a value"));
            match word.as_str() {
                "--ros-args" => is_for_ros = true,
                "--" => is_for_ros = false,
                "--help" | "-h" => {
                    println!("{USAGE}");
                    std::process::exit(0);
                }
                // ROS would pass over it, and a `-p robot_radius:=0.5` that has no effect is a hazard.
                _ if !is_for_ros => return Err(format!("unexpected argument {}\n{USAGE}", quoted(&word)).into()),
                "--params-file" => arguments.parameters.push(ParamSource::File(ParamFile::read(operand()?.as_ref())?)),
                "-p" | "--param" => arguments.parameters.push(ParamSource::Rule(Rule::parse(&operand()?)?)),
                "-r" | "--remap" => arguments.remaps.push(Rule::parse(&operand()?.replacen("rostopic://", "", 1))?),
                _ => {}
            }
        }
        Ok(arguments)
    }

    /// The name to create the node with, which depends on a parameter.
    pub fn node_name(&self) -> &'static str {
        let remapped = |names: &[&str]| self.remaps.iter().find(|rule| names.contains(&rule.name.as_str()));
        let namespace = remapped(&["__ns"]).map_or("", |rule| rule.value.trim_end_matches('/'));
        let name = remapped(&["__node", "__name"]).map_or(SERVER_NAME, |rule| &rule.value);
        match self.read_settings(&format!("{namespace}/{name}"), |_| {}) {
            Ok(settings) if settings.params.nav2 => SERVER_NAME,
            // The fault is then found again, and reported, with the node's log at hand.
            Err(_)
                if self.read_settings(&format!("{namespace}/{NODE_NAME}"), |_| {}).is_ok_and(|it| it.params.nav2) =>
            {
                SERVER_NAME
            }
            _ => NODE_NAME,
        }
    }

    /// The settings of the node with this fully qualified name. A later argument overrides an earlier one.
    pub fn settings_for(&self, node: &str, log: &Log) -> Result<NodeParams> {
        self.read_settings(node, |warning| log.warn(warning))
    }

    fn read_settings(&self, node: &str, warn: impl Fn(&str)) -> Result<NodeParams> {
        let mut values = Vec::new();
        for source in &self.parameters {
            match source {
                ParamSource::File(file) => {
                    // A file written for `planner` must not lose its robot_radius when `nav2` renames the node.
                    let names_server = file.patterns().any(|pattern| pattern.ends_with(SERVER_NAME));
                    let namespace = node.strip_suffix(SERVER_NAME).filter(|rest| rest.ends_with('/') && !names_server);
                    let node = &namespace.map_or_else(|| node.to_owned(), |rest| format!("{rest}{NODE_NAME}"));
                    let settings = file.settings_for(node)?;
                    values.extend(settings.values.into_iter().map(|(name, value)| (name.to_owned(), value)));
                    values.extend(settings.use_sim_time.map(|value| (USE_SIM_TIME.to_owned(), value.into())));
                    if !file.addresses(node) {
                        let blocks = file.patterns().collect::<Vec<_>>().join(", ");
                        warn(&format!("a parameter file has no block for {node}, only for: {blocks}"));
                    }
                    if !settings.ignored.is_empty() {
                        warn(&format!("ignoring parameters meant for other nodes: {}", settings.ignored.join(", ")));
                    }
                }
                ParamSource::Rule(rule) if rule.applies_to(node) => {
                    let value = Yaml::parse(&rule.value).ok();
                    let text = value.as_ref().and_then(Yaml::as_text).unwrap_or(&rule.value);
                    values.push((rule.name.clone(), text.into()));
                }
                ParamSource::Rule(_) => {}
            }
        }
        NodeParams::default().with(values)
    }

    /// The full name of one of the node's topics, after the first remapping that matches, as in rcl.
    pub fn resolve(&self, topic: &str, node: &str) -> String {
        let topic = expand(topic, node);
        let rule = self.remaps.iter().find(|rule| rule.applies_to(node) && expand(&rule.name, node) == topic);
        rule.map_or(topic, |rule| expand(&rule.value, node))
    }
}

const USAGE: &str = "usage: gridway_node [--ros-args [--params-file FILE] [-p NAME:=VALUE] [-r FROM:=TO] ...]";

impl Rule {
    fn parse(text: &str) -> Result<Self> {
        let (left, value) = text.split_once(":=").ok_or_else(|| format!("{} is not NAME:=VALUE", quoted(text)))?;
        let (node, name) = left.split_once(':').map_or((None, left), |(node, name)| (Some(node.to_owned()), name));
        Ok(Self { node, name: name.to_owned(), value: value.to_owned() })
    }

    fn applies_to(&self, node: &str) -> bool {
        self.node.as_deref().is_none_or(|name| node.rsplit('/').next() == Some(name))
    }
}

fn expand(name: &str, node: &str) -> String {
    let namespace = node.rsplit_once('/').map_or("", |(namespace, _)| namespace);
    match name.strip_prefix('~') {
        Some(private) => format!("{node}{private}"),
        None if name.starts_with('/') => name.to_owned(),
        None => format!("{namespace}/{name}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Arguments> {
        Arguments::parse(line.split_whitespace().map(str::to_owned).collect())
    }

    #[test]
    fn topics_resolve_as_in_rcl() {
        for (remaps, expected) in [
            ("", "/r1/map"),
            ("-r map:=/shared", "/shared"),
            ("-r /r1/map:=slam/map", "/r1/slam/map"),
            ("-r /map:=/other", "/r1/map"),
            ("-r other:map:=a --remap planner:rostopic://map:=~/b -r map:=c", "/r1/planner/b"),
            ("-r rosservice://map:=a", "/r1/map"),
        ] {
            let arguments = parse(&format!("--ros-args {remaps}")).unwrap();
            assert_eq!(arguments.resolve("map", "/r1/planner"), expected, "{remaps}");
        }
    }

    #[test]
    fn arguments_that_ros_would_pass_over_are_refused() {
        for line in ["-p robot_radius:=0.5", "map.yaml", "--ros-args -- -p a:=1", "--ros-args -p a=1", "--ros-args -p"]
        {
            assert!(parse(line).is_err(), "{line}");
        }
    }
}
