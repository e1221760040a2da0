//! A parameter's full name: `robot_radius`, `profiles.loaded.footprint` or `sensors.camera.topic`.

use std::fmt;

use super::{PARAMETERS, ParamError, Parameter, Params, SENSOR_PARAMETERS, Value, profiles};
use crate::sensor::Source;

const MAX_GROUP_NAME: usize = 100;

#[derive(Clone, Copy)]
pub(super) enum Name<'a> {
    Plain(&'static Parameter),
    InProfile(&'a str, &'static Parameter),
    OfSensor(&'a str, &'static Parameter<Source>),
}

/// What ROS's parameter services tell of a parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    /// A sentence for users.
    pub text: &'static str,
    /// The least and the greatest value of a number, both allowed.
    pub range: Option<(f64, f64)>,
    /// The words that are allowed; empty if it is not a choice.
    pub choices: &'static [&'static str],
    /// Its variant is also the parameter's ROS type.
    pub default: Value,
}

/// Describes a parameter by its full name.
pub fn describe(name: &str) -> Result<Description, ParamError> {
    fn of<T: Default>(row: &Parameter<T>) -> Description {
        Description { text: row.description, range: row.range, choices: row.choices, default: row.default_value() }
    }
    Ok(match Name::parse(name)? {
        Name::Plain(row) | Name::InProfile(_, row) => of(row),
        Name::OfSensor(_, row) => of(row),
    })
}

impl<'a> Name<'a> {
    pub fn parse(name: &'a str) -> Result<Self, ParamError> {
        match name.splitn(3, '.').collect::<Vec<_>>()[..] {
            ["profiles", profile, field] => {
                check_group_name(profile)?;
                let row = Parameter::find(PARAMETERS, &profiles::prefix(profile), field)?;
                profiles::check_overridable(row)?;
                Ok(Self::InProfile(profile, row))
            }
            ["sensors", sensor, field] => {
                check_group_name(sensor)?;
                Ok(Self::OfSensor(sensor, Parameter::find(SENSOR_PARAMETERS, &sensor_prefix(sensor), field)?))
            }
            ["sensors", ..] => Err(ParamError::Incomplete(name.to_owned(), "sensors.camera.topic")),
            ["profiles", ..] => Err(ParamError::Incomplete(name.to_owned(), "profiles.loaded.robot_radius")),
            _ => Parameter::named(name).map(Self::Plain),
        }
    }

    /// The value in this parameter's own type, if it is allowed.
    pub fn checked(self, value: Value) -> Result<Value, ParamError> {
        match self {
            Self::Plain(row) => row.checked("", value),
            Self::InProfile(profile, row) => row.checked(&profiles::prefix(profile), value),
            Self::OfSensor(sensor, row) => row.checked(&sensor_prefix(sensor), value),
        }
    }

    pub fn get(self, params: &Params) -> Result<Value, ParamError> {
        match self {
            Self::Plain(row) => Ok(row.value_in(params)),
            Self::InProfile(profile, row) => Ok(row.value_in(&params.for_profile(profile)?)),
            Self::OfSensor(sensor, row) => {
                let source =
                    params.sensors.get(sensor).ok_or_else(|| ParamError::Sensor(sensor.into(), "nothing is set"))?;
                Ok(row.value_in(source))
            }
        }
    }

    pub fn assign(self, params: &mut Params, value: Value) -> Result<(), ParamError> {
        match self {
            Self::Plain(row) => row.assign(params, "", value),
            Self::InProfile(profile, row) => {
                params.profiles.entry(profile.to_owned()).or_default().0.insert(row.name, self.checked(value)?);
                Ok(())
            }
            Self::OfSensor(sensor, row) => {
                row.assign(params.sensors.entry(sensor.to_owned()).or_default(), &sensor_prefix(sensor), value)
            }
        }
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(row) => f.write_str(row.name),
            Self::InProfile(profile, row) => write!(f, "{}{}", profiles::prefix(profile), row.name),
            Self::OfSensor(sensor, row) => write!(f, "{}{}", sensor_prefix(sensor), row.name),
        }
    }
}

pub(super) fn sensor_prefix(sensor: &str) -> String {
    format!("sensors.{sensor}.")
}

pub(super) fn check_group_name(name: &str) -> Result<(), ParamError> {
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
    if is_plain && (1..=MAX_GROUP_NAME).contains(&name.len()) {
        Ok(())
    } else {
        Err(ParamError::GroupName(name.into()))
    }
}
