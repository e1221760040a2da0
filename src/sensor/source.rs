//! The settings of one source of obstacles.

use std::fmt;
use std::str::FromStr;

/// The message that a source sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DataType {
    /// `sensor_msgs/LaserScan`.
    LaserScan,
    /// `sensor_msgs/PointCloud2`.
    PointCloud2,
    /// `sensor_msgs/Range`.
    Range,
}

impl DataType {
    /// The names that users write, in the order of the variants.
    pub const NAMES: &'static [&'static str] = &["LaserScan", "PointCloud2", "Range"];

    /// What people call one message.
    pub(crate) fn noun(self) -> &'static str {
        ["scan", "cloud", "range"][self as usize]
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize])
    }
}

impl FromStr for DataType {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        let mut all = [Self::LaserScan, Self::PointCloud2, Self::Range].into_iter();
        all.find(|kind| kind.to_string().eq_ignore_ascii_case(word.trim()))
            .ok_or("must be one of LaserScan, PointCloud2, Range")
    }
}

/// One source of obstacles. Ranges are metres from the sensor, and heights are metres above the robot's floor.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// The topic; empty is the source's own name.
    pub topic: String,
    /// The message on the topic.
    pub data_type: DataType,
    /// Whether the source is used at all.
    pub enabled: bool,
    /// Whether its returns mark obstacles.
    pub marking: bool,
    /// Whether its rays clear marks, and unknown space.
    pub clearing: bool,
    /// Returns nearer than this mark nothing.
    pub obstacle_min_range: f64,
    /// Returns further than this mark nothing.
    pub obstacle_max_range: f64,
    /// Rays clear nothing nearer than this.
    pub raytrace_min_range: f64,
    /// Rays clear nothing further than this.
    pub raytrace_max_range: f64,
    /// Returns lower than this mark nothing.
    pub min_obstacle_height: f64,
    /// Returns higher than this mark nothing.
    pub max_obstacle_height: f64,
    /// Whether a laser's +Inf means open space, which clears.
    pub inf_is_valid: bool,
    /// Whether a `Range` reading at its `max_range`, or +Inf, clears its cone.
    pub clear_on_max_reading: bool,
    /// The seconds after which a mark that has not been seen again goes; 0 is never.
    pub mark_lifetime: f64,
    /// Whether marks outlast the next message; false keeps only those of the last.
    pub persistent: bool,
    /// The seconds of silence after which there is no path; 0 is never, and -1 is `sensor_timeout`.
    pub timeout: f64,
    /// The frame that a cloud's rays start from, if not that of its points.
    pub sensor_frame: String,
    /// Subscribe reliably, so that large clouds survive lost packets. A best-effort publisher is then not heard.
    pub reliable: bool,
}

impl Default for Source {
    fn default() -> Self {
        Self {
            topic: String::new(),
            data_type: DataType::LaserScan,
            enabled: true,
            marking: true,
            clearing: true,
            obstacle_min_range: 0.0,
            obstacle_max_range: 2.5,
            raytrace_min_range: 0.0,
            raytrace_max_range: 3.0,
            min_obstacle_height: 0.05,
            max_obstacle_height: 2.0,
            inf_is_valid: true,
            clear_on_max_reading: true,
            mark_lifetime: 0.0,
            persistent: true,
            timeout: -1.0,
            sensor_frame: String::new(),
            reliable: false,
        }
    }
}

impl Source {
    /// The most sources that a planner takes.
    pub const MAX_COUNT: usize = 64;

    /// Refuses settings under which a source that should mark never could.
    pub fn validate(&self) -> Result<(), &'static str> {
        if self.enabled && self.marking && self.obstacle_min_range > self.obstacle_max_range {
            return Err("obstacle_min_range must not be above obstacle_max_range");
        }
        if self.enabled && self.marking && self.min_obstacle_height >= self.max_obstacle_height {
            return Err("min_obstacle_height must be below max_obstacle_height");
        }
        Ok(())
    }

    /// The seconds of silence that it is allowed, given the node's `sensor_timeout`; `None` is any.
    pub fn patience(&self, sensor_timeout: f64) -> Option<f64> {
        Some(if self.timeout < 0.0 { sensor_timeout } else { self.timeout }).filter(|&seconds| seconds > 0.0)
    }
}
