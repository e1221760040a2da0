//! The sources of obstacles that the parameters name.

use super::Params;
use crate::sensor::Source;

impl Params {
    /// The enabled sources by name, each with its topic. The laser of `scan_topic` has the name `scan_topic`.
    pub fn sources(&self) -> impl Iterator<Item = (&str, Source)> {
        let laser = Source {
            topic: self.scan_topic.clone(),
            obstacle_min_range: self.obstacle_min_range,
            obstacle_max_range: self.obstacle_max_range,
            raytrace_max_range: self.raytrace_max_range,
            // It has no setting for its band, so it marks from however high it is mounted.
            max_obstacle_height: 100.0,
            ..Source::default()
        };
        let named = self.sensors.iter().filter(|(_, source)| source.enabled).map(|(name, source)| {
            let topic = if source.topic.is_empty() { name } else { &source.topic };
            (name.as_str(), Source { topic: topic.clone(), ..source.clone() })
        });
        named.chain((!self.scan_topic.is_empty()).then_some(("scan_topic", laser)))
    }
}
