//! The layers that read sensors, as gridway's `sensors`. The defaults are those of each layer's source code.

use super::section::Section;
use super::{Draft, Severity};
use crate::sensor::{DataType, Source};

/// gridway's limits, in metres. A setting beyond them means no limit.
const FURTHEST: f64 = 1000.0;
const HIGHEST: f64 = 100.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SensorLayer {
    Obstacle,
    Voxel,
    NonPersistentVoxel,
    SpatioTemporalVoxel,
    Range,
}

impl SensorLayer {
    pub fn of_class(class: &str) -> Option<Self> {
        Some(match class {
            "ObstacleLayer" => Self::Obstacle,
            "VoxelLayer" => Self::Voxel,
            "NonPersistentVoxelLayer" => Self::NonPersistentVoxel,
            "SpatioTemporalVoxelLayer" => Self::SpatioTemporalVoxel,
            "RangeSensorLayer" => Self::Range,
            _ => return None,
        })
    }
}

pub(super) fn read(costmap: &mut Section, layer: &str, kind: SensorLayer, draft: &mut Draft) -> Result<(), String> {
    if kind == SensorLayer::Range {
        return read_ranges(costmap, layer, draft);
    }
    let shared = layer_settings(costmap, layer, kind)?;
    for name in costmap.words(&format!("{layer}.observation_sources"))? {
        let path = format!("{layer}.{name}");
        let type_name = type_name(costmap, &path, kind)?;
        let transport = costmap.text(&format!("{path}.transport_type"), "raw")?;
        match type_name.parse() {
            _ if draft.is_waived(&path) => {}
            Err(_) => draft.blind(&path, &format!("its data_type {type_name} is not LaserScan or PointCloud2")),
            Ok(data_type) => {
                if transport != "raw" {
                    let note = format!("global_costmap.{path} is read uncompressed, not by the transport {transport}");
                    draft.note(Severity::Major, note);
                }
                if !costmap.has_any_under(&path) {
                    let note =
                        format!("global_costmap.{path} has no settings, so it is a laser on a topic of that name");
                    draft.note(Severity::Major, note);
                }
                let topic = costmap.text(&format!("{path}.topic"), &name)?;
                let source = read_source(costmap, &path, kind, Source { topic, data_type, ..shared.clone() }, draft)?;
                draft.add_sensor(&name, source);
                continue;
            }
        }
        costmap.pass_over(&path);
    }
    Ok(())
}

/// The sources of a layer that runs in Nav2's costmap node, whose output does not show that one is silent. gridway
/// listens to them for that alone. A vendor's layer is read as an obstacle layer, which most of them extend.
pub(super) fn watch(costmap: &mut Section, layer: &str, kind: SensorLayer, draft: &mut Draft) -> Result<(), String> {
    let idle = Source { marking: false, clearing: false, ..Source::default() };
    if kind == SensorLayer::Range {
        return add_ranges(costmap, layer, idle, draft);
    }
    for name in costmap.words(&format!("{layer}.observation_sources"))? {
        let path = format!("{layer}.{name}");
        let topic = costmap.text(&format!("{path}.topic"), "")?;
        let is_used = !topic.is_empty() && is_enabled(costmap, &path, kind)?;
        if let (true, Ok(data_type)) = (is_used, type_name(costmap, &path, kind)?.parse()) {
            let timeout = timeout(costmap, &format!("{path}.expected_update_rate"))?;
            draft.add_sensor(&name, Source { topic, data_type, timeout, ..idle.clone() });
        }
    }
    Ok(())
}

fn type_name(costmap: &mut Section, path: &str, kind: SensorLayer) -> Result<String, String> {
    let default = if kind == SensorLayer::SpatioTemporalVoxel { "PointCloud2" } else { "LaserScan" };
    costmap.text(&format!("{path}.data_type"), default)
}

fn is_enabled(costmap: &mut Section, path: &str, kind: SensorLayer) -> Result<bool, String> {
    Ok(kind != SensorLayer::SpatioTemporalVoxel || costmap.switch(&format!("{path}.enabled"), true)?)
}

/// What a layer lays down for all its sources: the heights that it takes, and how long its marks last.
fn layer_settings(costmap: &mut Section, layer: &str, kind: SensorLayer) -> Result<Source, String> {
    let mut number = |name: &str, default| costmap.signed(&format!("{layer}.{name}"), default);
    let mut shared = Source {
        min_obstacle_height: number("min_obstacle_height", 0.0)?,
        max_obstacle_height: number("max_obstacle_height", 2.0)?,
        ..Source::default()
    };
    match kind {
        SensorLayer::Voxel => {
            let voxels = number("z_voxels", 10.0)?.min(16.0);
            let top = number("origin_z", 0.0)? + voxels * number("z_resolution", 0.2)?;
            shared.max_obstacle_height = shared.max_obstacle_height.min((top * 1e6).round() / 1e6);
        }
        SensorLayer::NonPersistentVoxel => shared.persistent = false,
        SensorLayer::SpatioTemporalVoxel => {
            (shared.min_obstacle_height, shared.max_obstacle_height) = (-HIGHEST, HIGHEST);
            let (model, decay) = (number("decay_model", 0.0)?, number("voxel_decay", -1.0)?);
            // A voxel goes when its time left is negative, which only the linear model brings about.
            let is_linear = model == 0.0;
            shared.persistent = if is_linear { decay > 0.0 } else { decay >= 0.0 };
            shared.mark_lifetime = if is_linear { decay.clamp(0.0, 1e6) } else { 0.0 };
        }
        SensorLayer::Obstacle | SensorLayer::Range => {}
    }
    Ok(shared)
}

fn read_source(
    costmap: &mut Section,
    path: &str,
    kind: SensorLayer,
    mut source: Source,
    draft: &mut Draft,
) -> Result<Source, String> {
    let at = |name: &str| format!("{path}.{name}");
    let is_temporal = kind == SensorLayer::SpatioTemporalVoxel;
    source.enabled = is_enabled(costmap, path, kind)?;
    source.marking = costmap.switch(&at("marking"), true)?;
    source.clearing = costmap.switch(&at("clearing"), false)?;
    source.inf_is_valid = costmap.switch(&at("inf_is_valid"), false)?;
    source.sensor_frame = costmap.text(&at("sensor_frame"), "")?;
    source.timeout = timeout(costmap, &at("expected_update_rate"))?;

    let mut range = |name: &str, default| costmap.number(&at(name), default).map(|metres| metres.min(FURTHEST));
    if is_temporal {
        source.obstacle_max_range = range("obstacle_range", 2.5)?;
        (source.raytrace_min_range, source.raytrace_max_range) = (range("min_z", 0.0)?, range("max_z", 10.0)?);
    } else {
        source.obstacle_min_range = range("obstacle_min_range", 0.0)?;
        source.obstacle_max_range = range("obstacle_max_range", 2.5)?;
        source.raytrace_min_range = range("raytrace_min_range", 0.0)?;
        source.raytrace_max_range = range("raytrace_max_range", 3.0)?;
    }

    let default_top = if is_temporal { 3.0 } else { source.max_obstacle_height };
    if source.marking && !is_temporal && !costmap.has(&at("max_obstacle_height")) {
        let cause = format!("global_costmap.{path} has no max_obstacle_height, so Nav2 marks nothing above the floor");
        draft.note(Severity::Major, format!("{cause}; gridway marks up to the layer's {default_top} m"));
    }
    let mut height = |name: &str, default| costmap.signed(&at(name), default);
    source.min_obstacle_height =
        height("min_obstacle_height", 0.0)?.max(source.min_obstacle_height).clamp(-HIGHEST, HIGHEST);
    source.max_obstacle_height =
        height("max_obstacle_height", default_top)?.min(source.max_obstacle_height).clamp(-HIGHEST, HIGHEST);
    if let Err(cause) = source.validate() {
        draft.blind(path, &format!("it could mark nothing, as its {cause}"));
        source.marking = false;
    }
    Ok(source)
}

fn read_ranges(costmap: &mut Section, layer: &str, draft: &mut Draft) -> Result<(), String> {
    let at = |name: &str| format!("{layer}.{name}");
    // Each message states its own reach, and the layer takes no account of heights.
    let shared = Source {
        obstacle_max_range: FURTHEST,
        raytrace_max_range: FURTHEST,
        min_obstacle_height: -HIGHEST,
        max_obstacle_height: HIGHEST,
        clear_on_max_reading: costmap.switch(&at("clear_on_max_reading"), false)?,
        ..Source::default()
    };
    if costmap.number(&at("mark_threshold"), 0.8)? > 0.8 {
        draft.note(
            Severity::Minor,
            format!("global_costmap.{layer} marks at the first echo, whatever its mark_threshold"),
        );
    }
    add_ranges(costmap, layer, shared, draft)
}

fn add_ranges(costmap: &mut Section, layer: &str, mut shared: Source, draft: &mut Draft) -> Result<(), String> {
    (shared.data_type, shared.timeout) = (DataType::Range, timeout(costmap, &format!("{layer}.no_readings_timeout"))?);
    for topic in costmap.names(&format!("{layer}.topics"), &[])? {
        draft.add_sensor(topic.trim_matches('/'), Source { topic: topic.clone(), ..shared.clone() });
    }
    Ok(())
}

/// Where Nav2 has none, `sensor_timeout` decides.
fn timeout(costmap: &mut Section, name: &str) -> Result<f64, String> {
    let seconds = costmap.number(name, 0.0)?;
    Ok(if seconds > 0.0 { seconds.min(86400.0) } else { Source::default().timeout })
}

impl Draft {
    /// Files often give one laser to two layers. It is read once, if one of the two sees all that the other does.
    fn add_sensor(&mut self, name: &str, source: Source) {
        let without_top = |source: &Source| Source { max_obstacle_height: 0.0, ..source.clone() };
        if let Some(twin) = self.sensors.values_mut().find(|other| without_top(other) == without_top(&source)) {
            twin.max_obstacle_height = twin.max_obstacle_height.max(source.max_obstacle_height);
            return;
        }
        let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
        let stem: String = name.chars().take(90).map(plain).collect();
        let mut names = (1..).map(|count| if count == 1 { stem.clone() } else { format!("{stem}_{count}") });
        let free = names.find(|name| !name.is_empty() && !self.sensors.contains_key(name));
        self.sensors.extend(free.map(|name| (name, source)));
    }
}
