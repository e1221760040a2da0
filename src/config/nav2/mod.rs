//! The translator from a Nav2 parameter file to gridway's parameters.
//!
//! Each file reads one part: the robot, the costmap's layers, their sensors, the planner plugins or the controller.

mod controller;
mod costmap_node;
mod layers;
mod planners;
mod quiet;
mod robot;
mod section;
mod sources;

use std::collections::BTreeMap;

pub use costmap_node::CostmapNode;

use super::blocks::{self, Blocks, NodeBlock};
use super::file::read_value;
use super::name::{Name, sensor_prefix};
use super::substitution::Substitutions;
use super::{Params, SENSOR_PARAMETERS, Settings, Value};
use crate::choices::choices;
use crate::sensor::Source;
use controller::Controllers;
use section::Section;

pub(super) const SERVER: &str = "/planner_server";
pub(super) const COSTMAP: &str = "/global_costmap/global_costmap";
const CONTROLLER: &str = "/controller_server";
/// Where a file holds gridway's own parameters, among those of the planner server.
const OWN_PREFIX: &str = "gridway.";
const DO_WITHOUT: &str = "gridway.do_without";

choices! {
    /// How well gridway honours a Nav2 file.
    Verdict {
        /// Nothing that bears on paths is lost.
        Same = "same",
        /// Paths will differ as the notes say, and no obstacle or zone is lost.
        Differs = "differs",
        /// An obstacle source, a layer or a zone cannot be honoured.
        Blind = "blind",
    }
}

/// A Nav2 file in gridway's terms.
#[derive(Clone, Debug, PartialEq)]
pub struct Translation {
    /// The worst of the notes.
    pub verdict: Verdict,
    /// What will differ, worst first.
    pub notes: Vec<String>,
    /// Nav2's own costmap node, if it must run beside gridway.
    pub costmap_node: Option<CostmapNode>,
    values: BTreeMap<String, Value>,
    /// Defaults that only a planner server takes.
    server_values: BTreeMap<String, Value>,
    use_sim_time: Option<bool>,
}

impl Translation {
    /// The parameters of gridway as the planner server.
    pub fn params(&self) -> Vec<(String, Value)> {
        let mut params = BTreeMap::from([("nav2".to_owned(), true.into())]);
        params.extend(self.server_values.iter().chain(&self.values).map(|(name, value)| (name.clone(), value.clone())));
        params.extend(self.use_sim_time.map(|switch| ("use_sim_time".to_owned(), switch.into())));
        params.into_iter().collect()
    }

    /// Those parameters as a file, for a planner server in any namespace.
    pub fn to_yaml(&self) -> String {
        blocks::write(&format!("/**{SERVER}"), &self.params())
    }

    /// For a program that reads the file itself, and so has no costmap node started for it.
    pub(super) fn into_settings(self, as_server: bool) -> Settings {
        let Self { mut verdict, mut notes, use_sim_time, .. } = self;
        // Speed limits and the like act on Nav2's other servers, which the plain node runs without.
        if let Some(node) = self.costmap_node.filter(|node| as_server || node.gives_map) {
            let layers = node.needed_for.into_keys().collect::<Vec<_>>().join(", ").replace(char::is_control, " ");
            let remedy =
                format!("Use nav2.launch.py or, to plan without them, add them to {DO_WITHOUT} under planner_server");
            notes.insert(0, format!("these layers cannot be honoured without Nav2's costmap node: {layers}. {remedy}"));
            verdict = Verdict::Blind;
        }
        let values = self.server_values.into_iter().filter(|_| as_server).chain(self.values).collect();
        Settings { values, use_sim_time, verdict: Some(verdict), warnings: notes, ..Settings::default() }
    }
}

/// How much a difference matters, worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Severity {
    /// Obstacles or zones would go unseen.
    Blind,
    /// The user should look before the robot drives.
    Major,
    /// Routes or gaps will differ.
    Minor,
}

/// What has been read so far.
#[derive(Default)]
struct Draft {
    values: BTreeMap<String, Value>,
    sensors: BTreeMap<String, Source>,
    controllers: Controllers,
    notes: Vec<(Severity, String)>,
    /// The layers and sources that the file tells gridway to do without.
    do_without: Vec<String>,
}

impl Draft {
    fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.values.insert(name.to_owned(), value.into());
    }

    fn note(&mut self, severity: Severity, text: impl AsRef<str>) {
        self.notes.push((severity, text.as_ref().replace(char::is_control, " ")));
    }

    /// Whether the file waives a layer or a source, which is then noted.
    fn is_waived(&mut self, name: &str) -> bool {
        let is_waived = self.do_without.iter().any(|waived| waived == name);
        if is_waived {
            self.note(Severity::Major, format!("global_costmap.{name} is left out, as {DO_WITHOUT} asks"));
        }
        is_waived
    }

    fn blind(&mut self, name: &str, cause: &str) {
        let remedy = format!("To plan without it, add {name} to {DO_WITHOUT} under planner_server");
        self.note(Severity::Blind, format!("global_costmap.{name} cannot be honoured: {cause}. {remedy}"));
    }
}

/// Whether a block is written for Nav2's global costmap or its planner server.
pub(super) fn owns(block: &NodeBlock) -> bool {
    let is_nav2s = |name: &str| {
        matches!(name, "planner_plugins" | "expected_planner_frequency" | "GridBased.plugin")
            || name.starts_with(OWN_PREFIX)
    };
    let may_be_server = block.is_shared() || block.pattern.ends_with(SERVER);
    block.pattern.ends_with("/global_costmap")
        || (may_be_server && block.entries.iter().any(|(name, _)| is_nav2s(name)))
}

pub(super) fn translate(blocks: &Blocks, substitutions: Substitutions) -> Result<Translation, String> {
    let mut costmap = Section::new("global_costmap", blocks, COSTMAP, substitutions);
    let mut server = Section::new("planner_server", blocks, SERVER, substitutions);
    if !costmap.is_named() && !costmap.has("robot_radius") && !costmap.has("footprint") {
        let lack = "it has nothing under global_costmap: global_costmap: ros__parameters:, for the robot's size";
        let elsewhere = blocks.all.iter().find(|block| block.pattern.ends_with(COSTMAP));
        return Err(
            elsewhere.map_or(lack.into(), |block| format!("{lack}; {} is for another namespace", block.pattern))
        );
    }
    let mut draft = Draft { do_without: server.words(DO_WITHOUT)?, ..Draft::default() };
    let own = own_values(&server, substitutions)?;

    let shape = robot::read(&mut costmap, &mut draft)?;
    let layers = layers::read(&mut costmap, &shape, &mut draft)?;
    draft.controllers = Controllers::read(&mut Section::new("controller_server", blocks, CONTROLLER, substitutions));
    let planners = planners::read(&mut server, &shape, &own, &mut draft)?;
    controller::line_up(&mut draft);
    draft.values.extend(sensor_values(&draft.sensors));
    draft.values.extend(own);

    // Nav2 waits for a silent sensor only where its `expected_update_rate` says so.
    let mut server_values = BTreeMap::from([("sensor_timeout".to_owned(), 0.0.into())]);
    for name in ["autostart_node", "allow_partial_planning", "subscribe_to_stamped_footprint"] {
        let section = if name.ends_with("footprint") { &mut costmap } else { &mut server };
        if section.has(name) {
            server_values.insert(name.into(), section.switch(name, false)?.into());
        }
    }
    costmap.note_unread(&layers.in_use, &mut draft);
    server.note_unread(&planners, &mut draft);
    // Nav2 gives the costmap its server's clock, whatever the file says.
    let use_sim_time = server.has("use_sim_time").then(|| server.switch("use_sim_time", false)).transpose()?;

    let Draft { values, mut notes, .. } = draft;
    Params::default().set_all(values.clone()).map_err(|error| format!("as gridway reads it, {error}"))?;
    notes.sort_by_key(|(severity, _)| *severity);
    let verdict = match notes.first() {
        None => Verdict::Same,
        Some((Severity::Blind, _)) => Verdict::Blind,
        Some(_) => Verdict::Differs,
    };
    let notes = notes.into_iter().map(|(_, text)| text).collect();
    Ok(Translation { verdict, notes, costmap_node: layers.costmap_node, values, server_values, use_sim_time })
}

/// The type of each source, and whatever else differs from the default.
fn sensor_values(sensors: &BTreeMap<String, Source>) -> Vec<(String, Value)> {
    let mut values = Vec::new();
    for (name, source) in sensors {
        let rows = SENSOR_PARAMETERS
            .iter()
            .filter(|row| row.name == "data_type" || row.value_in(source) != row.default_value());
        values.extend(rows.map(|row| (sensor_prefix(name) + row.name, row.value_in(source))));
    }
    values
}

/// The values under `gridway:`, which win over all that is translated.
fn own_values(server: &Section, substitutions: Substitutions) -> Result<BTreeMap<String, Value>, String> {
    let entries = server.entries().filter(|(name, _)| *name != DO_WITHOUT);
    let values =
        entries.filter_map(|(name, value)| Some((name.strip_prefix(OWN_PREFIX)?, value))).map(|(name, value)| {
            let parsed = Name::parse(name).map_err(|error| error.to_string())?;
            Ok((name.to_owned(), read_value(parsed, value, substitutions)?))
        });
    let mut values: BTreeMap<_, _> =
        values.collect::<Result<_, String>>().map_err(|cause| format!("in planner_server.gridway: {cause}"))?;
    if values.contains_key("robot_radius") {
        values.entry("footprint".into()).or_insert("".into());
    }
    Ok(values)
}
