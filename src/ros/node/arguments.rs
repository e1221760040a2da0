//! The parts of `--ros-args` that r2r does not hand on: parameter blocks with wildcards, and remapped names.

use super::{NODE_NAME, SERVER_NAME};
use crate::Params;
use crate::config::{ParamFile, Settings, Value, Verdict};
use crate::input::yaml::Yaml;
use crate::input::{parse_switch, quoted};
use crate::ros::runtime::{Log, Result};

pub const USE_SIM_TIME: &str = "use_sim_time";
const NAME_KEYS: &[&str] = &["__node", "__name"];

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
        let namespace = self.remapped(&["__ns"]).unwrap_or_default().trim_end_matches('/');
        let asks_for_server = |name: &str| {
            let settings = self.read_settings(&format!("{namespace}/{name}")).unwrap_or_default();
            let nav2 = settings.values.into_iter().rfind(|(name, _)| name == "nav2");
            let mut params = Params::default();
            params.set_all(nav2).is_ok() && params.nav2
        };
        if asks_for_server(self.remapped(NAME_KEYS).unwrap_or(SERVER_NAME)) { SERVER_NAME } else { NODE_NAME }
    }

    /// The settings of the node with this fully qualified name. A later argument overrides an earlier one.
    pub fn settings_for(&self, node: &str, log: &Log) -> Result<NodeParams> {
        let settings = self.read_settings(node)?;
        settings.check_size()?;
        if let Some(verdict) = settings.verdict {
            log.info(&format!("read a Nav2 file; verdict: {verdict}"));
        }
        settings.warnings.iter().for_each(|warning| log.warn(warning));
        if settings.verdict == Some(Verdict::Blind) {
            return Err("the verdict on the Nav2 file is blind, for the cause above".into());
        }
        NodeParams { use_sim_time: settings.use_sim_time.unwrap_or_default(), ..NodeParams::default() }
            .with(settings.values)
    }

    fn read_settings(&self, node: &str) -> Result<Settings> {
        let mut settings = Settings::default();
        for source in &self.parameters {
            match source {
                ParamSource::File(file) => {
                    let from_file = file.settings_for(node)?;
                    // Started under the name of Nav2's server and on Nav2's file, it can only be meant to be that.
                    if from_file.verdict.is_some() && self.remapped(NAME_KEYS) == Some(SERVER_NAME) {
                        settings.push("nav2", true.into());
                    }
                    settings.extend(from_file);
                }
                ParamSource::Rule(rule) if rule.applies_to(node) => {
                    let value = Yaml::parse(&rule.value).ok();
                    let text = value.as_ref().and_then(Yaml::as_text).unwrap_or(&rule.value);
                    if rule.name == USE_SIM_TIME {
                        settings.use_sim_time = Some(parse_switch(text).ok_or("use_sim_time must be true or false")?);
                    } else {
                        settings.push(&rule.name, text.into());
                    }
                }
                ParamSource::Rule(_) => {}
            }
        }
        Ok(settings)
    }

    fn remapped(&self, keys: &[&str]) -> Option<&str> {
        self.remaps.iter().find(|rule| keys.contains(&rule.name.as_str())).map(|rule| rule.value.as_str())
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
