//! One row of a table of parameters.

use super::{ParamError, Params, Value};
use crate::input::slips_between;

/// One row of the table of parameters, which is a field of `T`.
#[derive(Debug)]
pub struct Parameter<T = Params> {
    /// As it is written in a file.
    pub name: &'static str,
    /// A sentence for users.
    pub description: &'static str,
    /// The least and the greatest value of a number, both allowed.
    pub range: Option<(f64, f64)>,
    /// The words that are allowed; empty if it is not a choice.
    pub choices: &'static [&'static str],
    pub(super) get: fn(&T) -> Value,
    /// Stores a value of the right type, or says what type that is.
    pub(super) set: fn(&mut T, &Value) -> Result<(), String>,
}

macro_rules! row {
    (@range) => { None };
    (@range $least:literal $most:literal) => { Some(($least as f64, $most as f64)) };
    ($description:literal $name:ident: $field:ty $(, $least:literal..=$most:literal)?) => {
        Parameter {
            name: stringify!($name),
            description: $description.trim_ascii(),
            range: row!(@range $($least $most)?),
            choices: <$field as super::value::ParamField>::CHOICES,
            get: |owner| super::value::ParamField::to_value(&owner.$name),
            set: |owner, value| super::value::ParamField::from_value(value).map(|value| owner.$name = value),
        }
    };
}
pub(super) use row;

impl Parameter {
    /// Finds a parameter; the error offers the nearest right name.
    pub fn named(name: &str) -> Result<&'static Self, ParamError> {
        Self::find(super::PARAMETERS, "", name)
    }
}

impl<T: Default> Parameter<T> {
    /// The default, whose variant is also the parameter's ROS type.
    pub fn default_value(&self) -> Value {
        self.value_in(&T::default())
    }

    /// Its value there.
    pub fn value_in(&self, owner: &T) -> Value {
        (self.get)(owner)
    }

    /// Here and below, `prefix` is what users write before the row's name, such as `profiles.loaded.`.
    pub(super) fn find(table: &'static [Self], prefix: &str, name: &str) -> Result<&'static Self, ParamError> {
        table.iter().find(|parameter| parameter.name == name).ok_or_else(|| {
            let names = table.iter().map(|parameter| parameter.name);
            // A part of a name, such as `radius`, is nearer to it than the count of keystrokes says.
            let nearest = names.min_by_key(|known| (!known.contains(name), slips_between(name, known)));
            let nearest = format!("{prefix}{}", nearest.unwrap_or_default());
            ParamError::Unknown { name: format!("{prefix}{name}"), nearest }
        })
    }

    pub(super) fn assign(&self, owner: &mut T, prefix: &str, value: Value) -> Result<(), ParamError> {
        (self.set)(owner, &value).map_err(|requirement| self.refusal(prefix, requirement, value))?;
        self.check_range(owner, prefix)
    }

    /// The value in this parameter's own type, if it is allowed.
    pub(super) fn checked(&self, prefix: &str, value: Value) -> Result<Value, ParamError> {
        let mut owner = T::default();
        self.assign(&mut owner, prefix, value)?;
        Ok(self.value_in(&owner))
    }

    pub(super) fn check_range(&self, owner: &T, prefix: &str) -> Result<(), ParamError> {
        let Some((least, most)) = self.range else { return Ok(()) };
        let value = self.value_in(owner);
        if value.as_number().is_some_and(|number| (least..=most).contains(&number)) {
            return Ok(());
        }
        Err(self.refusal(prefix, format!("must be from {least} to {most}"), value))
    }

    fn refusal(&self, prefix: &str, requirement: String, value: Value) -> ParamError {
        ParamError::Invalid { name: format!("{prefix}{}", self.name), requirement, value }
    }
}
