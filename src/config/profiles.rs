//! Named profiles, each overriding some of the planning parameters.

use std::collections::BTreeMap;

use super::{PARAMETERS, ParamError, Parameter, Params, Value};
use crate::robot::Footprint;

/// The planning parameters in which one profile differs from the rest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides(pub(super) BTreeMap<&'static str, Value>);

pub(super) fn prefix(profile: &str) -> String {
    format!("profiles.{profile}.")
}

pub(super) fn check_overridable(parameter: &Parameter) -> Result<(), ParamError> {
    let mut planning = PARAMETERS.iter().take_while(|row| row.name != "profile");
    if planning.any(|row| row.name == parameter.name) { Ok(()) } else { Err(ParamError::Shared(parameter.name)) }
}

impl Params {
    /// The names under `profiles`, in alphabetical order.
    pub fn profile_names(&self) -> impl Iterator<Item = &str> {
        self.profiles.keys().map(String::as_str)
    }

    /// Every `planner_id` but the empty one: those of `planner_ids`, then the other profiles.
    pub fn all_planner_ids(&self) -> impl Iterator<Item = &str> {
        let listed = || self.planner_ids.split_whitespace();
        listed().chain(self.profile_names().filter(move |name| listed().all(|id| id != *name)))
    }

    /// These parameters with a profile's overrides applied, and with `profile` and `profiles` empty.
    /// The empty name overrides nothing, and nor does one that is only in `planner_ids`.
    pub fn for_profile(&self, name: &str) -> Result<Self, ParamError> {
        let mut params = Self { profile: String::new(), profiles: BTreeMap::new(), ..self.clone() };
        let Some(Overrides(values)) = self.profiles.get(name) else {
            return self.check_profile_name(name).map(|()| params);
        };
        // A shared footprint would take the place of the radius that this profile asks for.
        if values.contains_key("robot_radius") {
            params.footprint = Footprint::default();
        }
        for (parameter, value) in values {
            Parameter::named(parameter)?.assign(&mut params, "", value.clone())?;
        }
        Ok(params)
    }

    pub(crate) fn check_profile_name(&self, name: &str) -> Result<(), ParamError> {
        if name.is_empty() || self.all_planner_ids().any(|id| id == name) {
            return Ok(());
        }
        Err(ParamError::UnknownProfile { name: name.to_owned(), known: self.profiles.keys().cloned().collect() })
    }
}
