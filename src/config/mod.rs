//! The parameters, defined once for the library, the command line and the node.
//!
//! [`Params`] holds the values, and [`PARAMETERS`] describes each for code that handles them by name.
//! [`ParamFile`] reads them from a ROS parameter file, and translates one that is written for Nav2.

mod blocks;
mod file;
mod name;
mod nav2;
mod parameter;
mod profiles;
mod rules;
mod settings;
mod sources;
mod substitution;
mod table;
mod value;

pub use file::{ParamFile, Settings};
pub use name::{Description, describe};
pub use nav2::{CostmapNode, Translation, Verdict};
pub use parameter::Parameter;
pub use profiles::Overrides;
pub use rules::ParamError;
pub use table::{PARAMETERS, Params, SENSOR_PARAMETERS};
pub use value::Value;

use crate::search::GridSearch;
use name::Name;

impl Params {
    /// The value of a parameter, by its full name.
    pub fn get(&self, name: &str) -> Result<Value, ParamError> {
        Name::parse(name)?.get(self)
    }

    /// Sets one parameter, or changes nothing. Text is read as the parameter's type, and 1 serves for 1.0.
    ///
    /// ```
    /// let mut params = gridway::Params::default();
    /// params.set("robot_radius", "0.3".into())?;
    /// params.set("profiles.loaded.robot_radius", 0.5.into())?;
    /// assert!(params.set("robot_radius", (-1.0).into()).is_err());
    /// assert_eq!((params.robot_radius, params.for_profile("loaded")?.robot_radius), (0.3, 0.5));
    /// # Ok::<(), gridway::config::ParamError>(())
    /// ```
    pub fn set(&mut self, name: &str, value: Value) -> Result<(), ParamError> {
        self.set_all([(name, value)])
    }

    /// Sets several parameters in order and validates the result as a whole, or changes nothing.
    pub fn set_all(&mut self, settings: impl IntoIterator<Item = (impl AsRef<str>, Value)>) -> Result<(), ParamError> {
        let mut changed = self.clone();
        for (name, value) in settings {
            Name::parse(name.as_ref())?.assign(&mut changed, value)?;
        }
        changed.validate()?;
        *self = changed;
        Ok(())
    }

    /// Every full name with its value: the table's rows, what each profile overrides, and each sensor's settings.
    pub fn entries(&self) -> Vec<(String, Value)> {
        let plain = PARAMETERS.iter().map(|row| (row.name.to_owned(), row.value_in(self)));
        let overridden = self.profiles.iter().flat_map(|(profile, Overrides(values))| {
            values.iter().map(move |(name, value)| (profiles::prefix(profile) + name, value.clone()))
        });
        let sensed = self.sensors.iter().flat_map(|(sensor, source)| {
            SENSOR_PARAMETERS.iter().map(move |row| (name::sensor_prefix(sensor) + row.name, row.value_in(source)))
        });
        plain.chain(overridden).chain(sensed).collect()
    }

    /// A ROS parameter file that gives these values to the nodes that `pattern` matches, such as `/**`.
    pub fn to_yaml(&self, pattern: &str) -> String {
        blocks::write(pattern, &self.entries())
    }

    /// The search that these parameters ask for.
    pub fn grid_search(&self) -> GridSearch {
        let Self { algorithm, heuristic, heuristic_weight, connectivity, cost_weight, .. } = *self;
        GridSearch { algorithm, heuristic, heuristic_weight, connectivity, cost_weight }
    }
}
