//! What makes a set of parameters valid, and the ways in which it is refused.

use super::name::{check_group_name, sensor_prefix};
use super::{PARAMETERS, Params, SENSOR_PARAMETERS, Value};
use crate::input::{FileError, quoted};
use crate::map;
use crate::search::Algorithm;
use crate::sensor::Source;

const MAX_PROFILES: usize = 100;

/// Why a parameter was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says what it is")]
pub enum ParamError {
    #[error("unknown parameter {}; did you mean {nearest}?", quoted(name))]
    Unknown { name: String, nearest: String },
    #[error("{} is only the start of a name such as {}", quoted(.0), .1)]
    Incomplete(String, &'static str),
    #[error("{name} {requirement}, not {}", value.quoted())]
    Invalid { name: String, requirement: String, value: Value },
    #[error("free_threshold ({free}) must be below lethal_threshold ({lethal})")]
    Thresholds { free: i8, lethal: i8 },
    #[error(
        "heuristic manhattan overestimates with connectivity 8, so {0} would not be optimal; \
         use octile, or connectivity 4"
    )]
    Inadmissible(Algorithm),
    #[error("set {first} or {second}, not both: {reason}")]
    Exclusive { first: &'static str, second: &'static str, reason: &'static str },
    #[error("a profile or a sensor is named with 1 to 100 letters, digits, _ and -, not {}", quoted(.0))]
    GroupName(String),
    #[error("the {0} are past the limit of {1}")]
    TooMany(&'static str, usize),
    #[error("in the sensor {0}: {1}")]
    Sensor(String, &'static str),
    #[error("{0} is shared by all profiles, so none can override it")]
    Shared(&'static str),
    #[error("there is no profile {}; {}", quoted(name), if known.is_empty() { "none is set".into() } else { format!("choose from {}", known.join(", ")) })]
    UnknownProfile { name: String, known: Vec<String> },
    #[error("the robot's size is given for {}, but not for this planner; rename that block, or set robot_radius or footprint for this one", quoted(.0))]
    SizedElsewhere(String),
    #[error("in the profile {0}: {1}")]
    InProfile(String, Box<ParamError>),
}

impl Params {
    /// Checks every range and the pairings that make no sense, in every profile.
    pub fn validate(&self) -> Result<(), ParamError> {
        self.validate_planning()?;
        self.validate_sources()?;
        self.validate_sensors()?;
        if self.profiles.len() > MAX_PROFILES {
            return Err(ParamError::TooMany("profiles", MAX_PROFILES));
        }
        for name in self.profile_names() {
            check_group_name(name)?;
            let verdict = self.for_profile(name).and_then(|params| params.validate_planning());
            verdict.map_err(|error| ParamError::InProfile(name.to_owned(), Box::new(error)))?;
        }
        self.check_profile_name(&self.profile)
    }

    /// Reads the `keepout_file`, if there is one. A planner tells of a bad one only by the status of each plan.
    pub fn check_files(&self) -> Result<(), FileError> {
        if self.keepout_file.is_empty() { Ok(()) } else { map::load(self.keepout_file.as_ref()).map(drop) }
    }

    fn validate_planning(&self) -> Result<(), ParamError> {
        PARAMETERS.iter().try_for_each(|parameter| parameter.check_range(self, ""))?;
        if self.free_threshold >= self.lethal_threshold {
            return Err(ParamError::Thresholds { free: self.free_threshold, lethal: self.lethal_threshold });
        }
        let needs_admissible = matches!(self.algorithm, Algorithm::AStar | Algorithm::Bidirectional);
        if needs_admissible && !self.heuristic.is_admissible(self.connectivity) {
            return Err(ParamError::Inadmissible(self.algorithm));
        }
        Ok(())
    }

    fn validate_sensors(&self) -> Result<(), ParamError> {
        if self.sensors.len() > Source::MAX_COUNT {
            return Err(ParamError::TooMany("sensors", Source::MAX_COUNT));
        }
        for (name, source) in &self.sensors {
            check_group_name(name)?;
            let prefix = sensor_prefix(name);
            SENSOR_PARAMETERS.iter().try_for_each(|parameter| parameter.check_range(source, &prefix))?;
            source.validate().map_err(|cause| ParamError::Sensor(name.clone(), cause))?;
        }
        Ok(())
    }

    fn validate_sources(&self) -> Result<(), ParamError> {
        const ONE_MASK: &str = "one mask would replace the other";
        let exclusive = |first, second, reason| Err(ParamError::Exclusive { first, second, reason });
        if !self.keepout_file.is_empty() && !self.keepout_topic.is_empty() {
            return exclusive("keepout_file", "keepout_topic", ONE_MASK);
        }
        if !self.keepout_file.is_empty() && !self.keepout_info_topic.is_empty() {
            return exclusive("keepout_file", "keepout_info_topic", ONE_MASK);
        }
        if self.nav2 && !self.follow_path_action.is_empty() {
            return exclusive("nav2", "follow_path_action", "Nav2's navigator drives the controller");
        }
        Ok(())
    }
}
