//! Nav2's own costmap node, run beside gridway for the layers and filters that gridway lacks.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::layers::{Kind, Layer, map_topic};
use super::section::Section;
use super::{Draft, Severity};
use crate::input::parse_switch;
use crate::input::yaml::Yaml;

/// Where the launch file has the node publish its costs, within the robot's namespace.
const TOPIC: &str = "global_costmap/layers";

/// How to run `nav2_costmap_2d` for a file.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CostmapNode {
    /// The plugin of each layer or filter that it is needed for, by the layer's name.
    pub needed_for: BTreeMap<String, String>,
    /// Whether gridway plans on its output. If not, it runs only for filters that act on other nodes.
    pub gives_map: bool,
    /// The topic for its `costmap`.
    pub topic: &'static str,
    /// Its parameters: the user's own, less the inflation and the keepout filter, which gridway does.
    pub params: BTreeMap<String, Json>,
}

impl CostmapNode {
    pub(super) fn if_needed(
        costmap: &mut Section,
        layers: &[Layer],
        draft: &mut Draft,
    ) -> Result<Option<Self>, String> {
        let mut needed_for = BTreeMap::new();
        for layer in layers.iter().filter(|layer| matches!(layer.kind, Kind::Foreign | Kind::SideEffect)) {
            needed_for.insert(layer.name.clone(), costmap.text(&format!("{}.plugin", layer.name), "")?);
        }
        if needed_for.is_empty() {
            return Ok(None);
        }
        const WHERE: &str = "Nav2's own costmap node, which only nav2.launch.py starts";
        if let Some(names) = listed(layers, Kind::Foreign) {
            let effect = "gridway plans on its output, and has no path without it";
            draft.note(Severity::Major, format!("gridway lacks {names}, so the layers run in {WHERE}; {effect}"));
            draft.set("map_topic", TOPIC);
            // As a published costmap has them: 100 is an obstacle, 99 inscribed, and the rest graded.
            draft.set("lethal_threshold", 99);
            draft.set("free_threshold", 0);
        }
        if let Some(names) = listed(layers, Kind::SideEffect) {
            draft.note(Severity::Minor, format!("paths take no account of {names}, which runs in {WHERE}"));
        }
        let gives_map = layers.iter().any(|layer| layer.kind == Kind::Foreign);
        Ok(Some(Self { needed_for, gives_map, topic: TOPIC, params: params(costmap, layers)? }))
    }
}

fn listed(layers: &[Layer], kind: Kind) -> Option<String> {
    let layers = layers.iter().filter(|layer| layer.kind == kind);
    let names: Vec<_> = layers.map(|layer| format!("global_costmap.{} ({})", layer.name, layer.class)).collect();
    (!names.is_empty()).then(|| names.join(" and "))
}

fn params(costmap: &mut Section, layers: &[Layer]) -> Result<BTreeMap<String, Json>, String> {
    let kept: Vec<_> = layers.iter().filter(|layer| !matches!(layer.kind, Kind::Inflation | Kind::Keepout)).collect();
    // The node's own namespace differs by release, so its topics are spelt out.
    let namespace = costmap.substitutions.namespace;
    let absolute = |topic: &str| if topic.starts_with('/') { topic.to_owned() } else { format!("{namespace}/{topic}") };

    let mut params = BTreeMap::new();
    for (name, value) in costmap.entries() {
        let is_used = name.split_once('.').is_none_or(|(first, _)| kept.iter().any(|layer| layer.name == first));
        let value = if is_used { typed(costmap, name, value)? } else { Json::Null };
        match value {
            Json::Null => None,
            Json::String(topic) if name.ends_with("topic") && !topic.is_empty() => {
                params.insert(name.to_owned(), absolute(&topic).into())
            }
            _ => params.insert(name.to_owned(), value),
        };
    }
    for (list, is_filter) in [("plugins", false), ("filters", true)] {
        let names: Vec<_> = kept.iter().filter(|layer| layer.is_filter == is_filter).map(|layer| &layer.name).collect();
        // ROS has no empty list, and Nav2's default layers would stand in for none.
        match (names.is_empty(), is_filter) {
            (false, _) => params.insert(list.into(), json!(names)),
            (true, true) => params.remove(list),
            (true, false) => params.insert(list.into(), json!(["obstacle_layer"])),
        };
    }
    for layer in &kept {
        params.entry(format!("{}.plugin", layer.name)).or_insert(format!("nav2_costmap_2d::{}", layer.class).into());
        if layer.class == "StaticLayer" {
            params.insert(format!("{}.map_topic", layer.name), absolute(&map_topic(costmap, &layer.name)?).into());
        }
    }
    if kept.iter().any(|layer| layer.kind == Kind::Static) && !costmap.switch("rolling_window", false)? {
        // Until the map comes the node publishes an empty floor, which must not lie under the robot.
        let far_away =
            [("width", json!(1)), ("height", json!(1)), ("origin_x", json!(-1e6)), ("origin_y", json!(-1e6))];
        params.extend(far_away.map(|(name, value)| (name.to_owned(), value)));
    }
    // Every update goes out, and whole, so that a lost message loses no obstacle.
    params.insert("publish_frequency".into(), (2.0 * costmap.number("update_frequency", 5.0)?).into());
    params.insert("always_send_full_costmap".into(), true.into());
    Ok(params)
}

/// A value with the type that ROS would give it; null if ROS has none for it.
fn typed(costmap: &Section, name: &str, value: &Yaml) -> Result<Json, String> {
    Ok(match value {
        Yaml::Text(text) => {
            let text = costmap.substituted(name, text)?;
            let switch = parse_switch(&text).filter(|_| text.len() > 1).map(Json::from);
            switch.or_else(|| text.parse().ok().map(Json::Number)).unwrap_or(text.into())
        }
        Yaml::List(_) if name == "footprint" => value.to_flow().into(),
        Yaml::List(items) if !items.is_empty() => {
            items.iter().map(|item| typed(costmap, name, item)).collect::<Result<_, _>>()?
        }
        _ => Json::Null,
    })
}
