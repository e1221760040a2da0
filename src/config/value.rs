//! A parameter's value as it comes from outside, and its conversion to and from the fields of `Params`.

use std::fmt;

use crate::input::yaml::Yaml;
use crate::input::{parse_switch, quoted};
use crate::map::Outline;
use crate::robot::{Footprint, GoalHeading};
use crate::search::{Algorithm, Connectivity, Heuristic};
use crate::sensor::DataType;

/// A value of one of the ROS parameter types in use.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum Value {
    /// A switch.
    Bool(bool),
    /// A whole number.
    Integer(i64),
    /// Any number.
    Float(f64),
    /// Text, which is also read as any other type.
    Text(String),
}

impl Value {
    pub(super) fn as_number(&self) -> Option<f64> {
        match self {
            Self::Bool(_) => None,
            Self::Integer(number) => Some(*number as f64),
            Self::Float(number) => Some(*number),
            Self::Text(text) => text.trim().parse().ok(),
        }
    }

    /// Text is always quoted, as JSON does it, so that ROS never takes it for another type.
    pub(super) fn to_yaml(&self) -> String {
        if let Self::Text(text) = self { serde_json::Value::from(text.as_str()).to_string() } else { self.to_string() }
    }

    pub(super) fn quoted(&self) -> String {
        if let Self::Text(text) = self { quoted(text) } else { self.to_string() }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(switch) => write!(f, "{switch}"),
            Self::Integer(number) => write!(f, "{number}"),
            Self::Float(number) => write!(f, "{number:?}"),
            Self::Text(text) => f.write_str(text),
        }
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from!(bool => Bool, i64 => Integer, f64 => Float, String => Text, &str => Text);

/// A type that a field of `Params` may have.
pub(super) trait ParamField: Sized {
    const CHOICES: &'static [&'static str] = &[];

    fn to_value(&self) -> Value;

    /// The error is the rest of a sentence that begins with the parameter's name.
    fn from_value(value: &Value) -> Result<Self, String>;
}

impl ParamField for f64 {
    fn to_value(&self) -> Value {
        Value::Float(*self)
    }

    fn from_value(value: &Value) -> Result<Self, String> {
        value.as_number().ok_or_else(|| "must be a number, such as 0.5".into())
    }
}

/// An occupancy.
impl ParamField for i8 {
    fn to_value(&self) -> Value {
        Value::Integer((*self).into())
    }

    fn from_value(value: &Value) -> Result<Self, String> {
        let whole = value.as_number().filter(|number| number.fract() == 0.0 && (0.0..=100.0).contains(number));
        whole.map(|number| number as Self).ok_or_else(|| "must be a whole number, an occupancy out of 100".into())
    }
}

/// A count.
impl ParamField for usize {
    fn to_value(&self) -> Value {
        Value::Integer(i64::try_from(*self).unwrap_or(i64::MAX))
    }

    fn from_value(value: &Value) -> Result<Self, String> {
        let whole = value.as_number().filter(|number| number.fract() == 0.0 && *number >= 0.0);
        whole.map(|number| number as Self).ok_or_else(|| "must be a whole number".into())
    }
}

impl ParamField for bool {
    fn to_value(&self) -> Value {
        Value::Bool(*self)
    }

    fn from_value(value: &Value) -> Result<Self, String> {
        match value.to_string().as_str() {
            "0" => Ok(false),
            "1" => Ok(true),
            word => parse_switch(word).ok_or_else(|| "must be true or false".into()),
        }
    }
}

impl ParamField for String {
    fn to_value(&self) -> Value {
        Value::Text(self.clone())
    }

    fn from_value(value: &Value) -> Result<Self, String> {
        match value {
            Value::Text(text) if text.contains(char::is_control) => Err("must not hold control characters".into()),
            Value::Text(text) => Ok(text.clone()),
            _ => Err("must be text".into()),
        }
    }
}

macro_rules! polygon_fields {
    ($($polygon:ty),*) => {$(
        impl ParamField for $polygon {
            fn to_value(&self) -> Value {
                Value::Text(self.to_string())
            }

            fn from_value(value: &Value) -> Result<Self, String> {
                in_json(value.to_string()).parse()
            }
        }
    )*};
}

polygon_fields!(Outline, Footprint);

/// Nav2 also takes corners with numbers such as `.5`, `1.` and `+2`.
fn in_json(text: String) -> String {
    let list = |yaml| if let Yaml::List(items) = yaml { Some(items) } else { None };
    let number = |yaml: Yaml| yaml.as_text()?.parse::<f64>().ok();
    let corner = |yaml| list(yaml)?.into_iter().map(number).collect::<Option<Vec<_>>>();
    let corners = Yaml::parse(&text).ok().and_then(list).and_then(|all| all.into_iter().map(corner).collect());
    corners.map_or(text, |corners: Vec<_>| format!("{corners:?}"))
}

impl ParamField for Connectivity {
    const CHOICES: &'static [&'static str] = Self::NAMES;

    fn to_value(&self) -> Value {
        Value::Integer(if *self == Self::Four { 4 } else { 8 })
    }

    fn from_value(value: &Value) -> Result<Self, String> {
        value.as_number().unwrap_or_default().to_string().parse().map_err(|error| format!("{error}"))
    }
}

macro_rules! named_fields {
    ($($choice:ty),*) => {$(
        impl ParamField for $choice {
            const CHOICES: &'static [&'static str] = Self::NAMES;

            fn to_value(&self) -> Value {
                Value::Text(self.to_string())
            }

            fn from_value(value: &Value) -> Result<Self, String> {
                value.to_string().parse().map_err(|error| format!("{error}"))
            }
        }
    )*};
}

named_fields!(Algorithm, Heuristic, GoalHeading, DataType);
