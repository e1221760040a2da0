//! The global costmap's layers and filters: which gridway has, and which need Nav2's own costmap node.

use super::costmap_node::CostmapNode;
use super::section::Section;
use super::sources::{self, SensorLayer};
use super::{Draft, Severity};
use crate::robot::Shape;

const DEFAULT_LAYERS: [&str; 3] = ["static_layer", "obstacle_layer", "inflation_layer"];
const DEFAULT_CLASSES: [&str; 3] = ["StaticLayer", "ObstacleLayer", "InflationLayer"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Static,
    Inflation,
    Keepout,
    Sensors(SensorLayer),
    /// A filter that acts on other nodes, as by a speed limit, and leaves the costs alone.
    SideEffect,
    /// Anything else, and a second static layer or keepout filter.
    Foreign,
}

pub(super) struct Layer {
    pub name: String,
    pub class: String,
    pub kind: Kind,
    /// Whether it is listed under `filters`, not `plugins`.
    pub is_filter: bool,
}

pub(super) struct CostmapLayers {
    /// The names of those whose settings gridway read.
    pub in_use: Vec<String>,
    pub costmap_node: Option<CostmapNode>,
}

pub(super) fn read(costmap: &mut Section, shape: &Shape, draft: &mut Draft) -> Result<CostmapLayers, String> {
    let layers = list(costmap, draft)?;
    let has = |kind| layers.iter().any(|layer| layer.kind == kind);
    let costmap_node = CostmapNode::if_needed(costmap, &layers, draft)?;
    let is_delegated = has(Kind::Foreign);
    let tracks_unknown = costmap.switch("track_unknown_space", false)?;
    costmap.take("rolling_window");

    let mut in_use = Vec::new();
    draft.set("inflation_radius", 0.0);
    for layer in &layers {
        let name = &layer.name;
        match layer.kind {
            Kind::Inflation => read_inflation(costmap, name, tracks_unknown, draft)?,
            Kind::Keepout => read_keepout(costmap, name, draft)?,
            Kind::Static if !is_delegated => read_static(costmap, name, tracks_unknown, draft)?,
            Kind::Sensors(kind) if !is_delegated => sources::read(costmap, name, kind, draft)?,
            _ => continue,
        }
        in_use.push(name.clone());
    }
    for layer in layers.iter().filter(|_| is_delegated) {
        match layer.kind {
            Kind::Sensors(kind) => sources::watch(costmap, &layer.name, kind, draft)?,
            Kind::Foreign => sources::watch(costmap, &layer.name, SensorLayer::Obstacle, draft)?,
            _ => {}
        }
    }
    let with_marks = layers.iter().filter(|layer| matches!(layer.kind, Kind::Sensors(_)) && !is_delegated);
    draft.set("obstacle_layers", with_marks.map(|layer| layer.name.as_str()).collect::<Vec<_>>().join(" "));
    if !has(Kind::Static) && !is_delegated {
        draft.set("rolling_window", true);
        draft.set("global_frame", costmap.text("global_frame", "map")?);
        draft.set("resolution", costmap.number("resolution", 0.1)?);
    }
    let inflation = draft.values["inflation_radius"].as_number().unwrap_or_default();
    let inscribed = shape.inscribed_radius();
    // Nav2 rounds its inflation up to whole cells.
    if inflation + 0.05 < inscribed {
        let cause = format!("global_costmap inflates by {inflation} m, less than the robot's {inscribed:.2} m");
        draft.note(
            Severity::Minor,
            format!("{cause}: Nav2 plans through gaps that it does not fit, and gridway does not"),
        );
    }
    Ok(CostmapLayers { in_use, costmap_node })
}

/// The layers and filters that are in use.
fn list(costmap: &mut Section, draft: &mut Draft) -> Result<Vec<Layer>, String> {
    let plugins = costmap.names("plugins", &DEFAULT_LAYERS)?.into_iter().map(|name| (name, false));
    let filters = costmap.names("filters", &[])?.into_iter().map(|name| (name, true));
    let mut layers: Vec<Layer> = Vec::new();
    for (name, is_filter) in plugins.chain(filters) {
        let default = DEFAULT_LAYERS.iter().position(|layer| *layer == name).map_or("", |at| DEFAULT_CLASSES[at]);
        let class = costmap.class_of(&name, default)?;
        let is_enabled = costmap.switch(&format!("{name}.enabled"), true)?;
        let is_first = |kind| layers.iter().all(|layer| layer.kind != kind);
        let kind = match class.as_str() {
            "StaticLayer" if is_first(Kind::Static) => Kind::Static,
            "KeepoutFilter" if is_first(Kind::Keepout) => Kind::Keepout,
            "InflationLayer" | "LegacyInflationLayer" | "AsymmetricInflationLayer" => Kind::Inflation,
            "SpeedFilter" | "BinaryFilter" | "ZoneParameterFilter" => Kind::SideEffect,
            class => SensorLayer::of_class(class).map_or(Kind::Foreign, Kind::Sensors),
        };
        // Zones that start switched off can be switched on later.
        if (!is_enabled && kind != Kind::Keepout) || draft.is_waived(&name) {
            continue;
        }
        if class.is_empty() {
            draft.blind(&name, "the file does not say which plugin it is");
        } else {
            layers.push(Layer { name, class, kind, is_filter });
        }
    }
    Ok(layers)
}

pub(super) fn map_topic(costmap: &mut Section, layer: &str) -> Result<String, String> {
    let topics = [costmap.text(&format!("{layer}.map_topic"), "")?, costmap.text("map_topic", "")?];
    Ok(topics.into_iter().find(|topic| !topic.is_empty()).unwrap_or("map".into()))
}

fn read_static(costmap: &mut Section, layer: &str, tracks_unknown: bool, draft: &mut Draft) -> Result<(), String> {
    draft.set("map_topic", map_topic(costmap, layer)?);
    let is_graded = !costmap.switch("trinary_costmap", true)?;
    if is_graded || costmap.has("lethal_cost_threshold") {
        let lethal = (costmap.number("lethal_cost_threshold", 100.0)? as i64).clamp(1, 100);
        draft.set("lethal_threshold", lethal);
        draft.set("free_threshold", if is_graded { 0 } else { 25.min(lethal - 1) });
    }
    if !tracks_unknown {
        let cause = "global_costmap.track_unknown_space is off, so Nav2 takes unknown cells for free ones";
        draft
            .note(Severity::Minor, format!("{cause}; gridway crosses them only by allow_unknown, at the highest cost"));
    }
    Ok(())
}

/// Of several inflation layers, the widest counts.
fn read_inflation(costmap: &mut Section, layer: &str, tracks_unknown: bool, draft: &mut Draft) -> Result<(), String> {
    let radius = costmap.number(&format!("{layer}.inflation_radius"), 0.55)?;
    let scaling = costmap.number(&format!("{layer}.cost_scaling_factor"), 10.0)?;
    if draft.values["inflation_radius"].as_number() <= Some(radius) {
        draft.set("inflation_radius", radius);
        draft.set("cost_scaling_factor", scaling);
    }
    if costmap.switch(&format!("{layer}.inflate_around_unknown"), false)? && tracks_unknown {
        draft.set("inflate_unknown", true);
    }
    Ok(())
}

fn read_keepout(costmap: &mut Section, layer: &str, draft: &mut Draft) -> Result<(), String> {
    let topic = costmap.text(&format!("{layer}.filter_info_topic"), "")?;
    if topic.is_empty() {
        return Err(format!("global_costmap.{layer} has no filter_info_topic"));
    }
    draft.set("keepout_info_topic", topic);
    draft.set("keepout_filter", layer);
    draft.set("keepout_enabled", costmap.switch(&format!("{layer}.enabled"), true)?);
    Ok(())
}
