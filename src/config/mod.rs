//! The parameters, defined once for the library, the command line and the node.
//!
//! [`Params`] holds the values, and [`PARAMETERS`] describes each for code that handles them by name.
//! [`ParamFile`] reads them from a ROS parameter file.

mod file;
mod table;
mod value;

pub use file::{ParamFile, Settings};
pub use table::{PARAMETERS, Params};
pub use value::Value;

use crate::input::{quoted, slips_between};
use crate::search::{Algorithm, GridSearch};

/// One row of the table of parameters.
#[derive(Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub description: &'static str,
    /// The least and the greatest value of a number, both allowed.
    pub range: Option<(f64, f64)>,
    /// The words that are allowed; empty if it is not a choice.
    pub choices: &'static [&'static str],
    get: fn(&Params) -> Value,
    /// Stores a value of the right type, or says what type that is.
    set: fn(&mut Params, &Value) -> Result<(), String>,
}

/// Why a parameter was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ParamError {
    #[error("unknown parameter {}; did you mean {nearest}?", quoted(name))]
    Unknown { name: String, nearest: &'static str },
    #[error("{name} {requirement}, not {}", value.quoted())]
    Invalid { name: &'static str, requirement: String, value: Value },
    #[error("free_threshold ({free}) must be below lethal_threshold ({lethal})")]
    Thresholds { free: i8, lethal: i8 },
    #[error(
        "heuristic manhattan overestimates with connectivity 8, so {0} would not be optimal; \
         use octile, or connectivity 4"
    )]
    Inadmissible(Algorithm),
}

impl Parameter {
    /// Finds a parameter; the error offers the nearest right name.
    pub fn named(name: &str) -> Result<&'static Self, ParamError> {
        PARAMETERS.iter().find(|parameter| parameter.name == name).ok_or_else(|| {
            let names = PARAMETERS.iter().map(|parameter| parameter.name);
            // A part of a name, such as `radius`, is nearer to it than the count of keystrokes says.
            let nearest = names.min_by_key(|known| (!known.contains(name), slips_between(name, known)));
            ParamError::Unknown { name: name.to_owned(), nearest: nearest.unwrap_or_default() }
        })
    }

    /// The default, whose variant is also the parameter's ROS type.
    pub fn default_value(&self) -> Value {
        self.value_in(&Params::default())
    }

    pub fn value_in(&self, params: &Params) -> Value {
        (self.get)(params)
    }

    fn check_range(&self, params: &Params) -> Result<(), ParamError> {
        let value = self.value_in(params);
        match self.range.zip(value.as_number()) {
            Some(((least, most), number)) if !(least..=most).contains(&number) => Err(ParamError::Invalid {
                name: self.name,
                requirement: format!("must be from {least} to {most}"),
                value,
            }),
            _ => Ok(()),
        }
    }
}

impl Params {
    pub fn get(&self, name: &str) -> Result<Value, ParamError> {
        Ok(Parameter::named(name)?.value_in(self))
    }

    /// Sets one parameter, or changes nothing. Text is read as the parameter's type, and 1 serves for 1.0.
    ///
    /// ```
    /// let mut params = gridway::Params::default();
    /// params.set("robot_radius", "0.3".into())?;
    /// assert!(params.set("robot_radius", (-1.0).into()).is_err());
    /// assert_eq!(params.robot_radius, 0.3);
    /// # Ok::<(), gridway::config::ParamError>(())
    /// ```
    pub fn set(&mut self, name: &str, value: Value) -> Result<(), ParamError> {
        self.set_all([(name, value)])
    }

    /// Sets several parameters in order and validates the result as a whole, or changes nothing.
    pub fn set_all(&mut self, settings: impl IntoIterator<Item = (impl AsRef<str>, Value)>) -> Result<(), ParamError> {
        let mut changed = self.clone();
        for (name, value) in settings {
            changed.assign(Parameter::named(name.as_ref())?, value)?;
        }
        changed.validate()?;
        *self = changed;
        Ok(())
    }

    /// Checks every range, and the pairings that make no sense.
    pub fn validate(&self) -> Result<(), ParamError> {
        PARAMETERS.iter().try_for_each(|parameter| parameter.check_range(self))?;
        if self.free_threshold >= self.lethal_threshold {
            return Err(ParamError::Thresholds { free: self.free_threshold, lethal: self.lethal_threshold });
        }
        let needs_admissible = matches!(self.algorithm, Algorithm::AStar | Algorithm::Bidirectional);
        if needs_admissible && !self.heuristic.is_admissible(self.connectivity) {
            return Err(ParamError::Inadmissible(self.algorithm));
        }
        Ok(())
    }

    /// The search that these parameters ask for.
    pub fn grid_search(&self) -> GridSearch {
        let Self { algorithm, heuristic, heuristic_weight, connectivity, cost_weight, .. } = *self;
        GridSearch { algorithm, heuristic, heuristic_weight, connectivity, cost_weight }
    }

    fn assign(&mut self, parameter: &Parameter, value: Value) -> Result<(), ParamError> {
        let name = parameter.name;
        (parameter.set)(self, &value).map_err(|requirement| ParamError::Invalid { name, requirement, value })?;
        parameter.check_range(self)
    }
}
