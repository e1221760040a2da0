//! The services behind `ros2 param`.
//!
//! r2r's own cannot describe a range, check several values together, or open a file before accepting its name.

use std::sync::{Arc, Mutex};

use r2r::rcl_interfaces::msg::{
    FloatingPointRange, IntegerRange, ListParametersResult, Parameter as Named, ParameterDescriptor, ParameterEvent,
    ParameterType, ParameterValue, SetParametersResult,
};
use r2r::rcl_interfaces::srv::{
    DescribeParameters, GetParameterTypes, GetParameters, ListParameters, SetParameters, SetParametersAtomically,
};
use r2r::{Publisher, QosProfile};

use super::Spinner;
use super::arguments::{Arguments, NodeParams, USE_SIM_TIME};
use super::sources::Sources;
use crate::config::{PARAMETERS, Parameter, Value};
use crate::input::quoted;
use crate::navigator::Event;
use crate::ros::messages;
use crate::ros::runtime::{Result, lock};

/// These decide what the node is made of.
const READ_ONLY: [&str; 4] = ["nav2", "autostart_node", "follow_path_action", "keepout_info_topic"];

const BOOL: u8 = ParameterType::PARAMETER_BOOL as u8;
const INTEGER: u8 = ParameterType::PARAMETER_INTEGER as u8;
const DOUBLE: u8 = ParameterType::PARAMETER_DOUBLE as u8;
const STRING: u8 = ParameterType::PARAMETER_STRING as u8;

struct Server {
    settings: NodeParams,
    sources: Sources,
    events: Publisher<ParameterEvent>,
}

/// Changes a parameter from within the node, just as a client would.
#[derive(Clone)]
#[cfg_attr(not(feature = "nav2"), allow(dead_code))]
pub struct Setter(Arc<Mutex<Server>>);

#[cfg(feature = "nav2")]
impl Setter {
    pub fn set(&self, name: &str, value: Value, spinner: &mut Spinner) {
        lock(&self.0).set(&[Named { name: name.to_owned(), value: to_message(Some(value)) }], spinner);
    }
}

/// Puts `settings` in force, and lets others read and change them.
pub fn serve(spinner: &mut Spinner, arguments: Arguments, mut settings: NodeParams) -> Result<Setter> {
    let in_force: Vec<_> = names().map(|name| format!("{name}={}", shown(&settings, name))).collect();
    spinner.shared.log.info(&format!("parameters: {}", in_force.join(" ")));
    let sources = Sources::open(spinner, arguments, &mut settings)?;
    let events = spinner.publisher("/parameter_events", QosProfile::parameter_events())?;
    let server = Arc::new(Mutex::new(Server { settings, sources, events }));

    spinner.answer::<ListParameters::Service>("~/list_parameters", |request, _| {
        let is_wanted = |name: &String| request.prefixes.is_empty() || request.prefixes.contains(name);
        let names = names().map(str::to_owned).filter(is_wanted).collect();
        ListParameters::Response { result: ListParametersResult { names, prefixes: Vec::new() } }
    })?;
    spinner.answer::<DescribeParameters::Service>("~/describe_parameters", |request, _| {
        DescribeParameters::Response { descriptors: request.names.iter().map(|name| describe(name)).collect() }
    })?;
    spinner.answer::<GetParameterTypes::Service>("~/get_parameter_types", |request, _| {
        GetParameterTypes::Response { types: request.names.iter().map(|name| describe(name).type_).collect() }
    })?;
    let this = server.clone();
    spinner.answer::<GetParameters::Service>("~/get_parameters", move |request, _| {
        let values = request.names.iter().map(|name| to_message(value_of(&lock(&this).settings, name)));
        GetParameters::Response { values: values.collect() }
    })?;
    let this = server.clone();
    spinner.answer::<SetParameters::Service>("~/set_parameters", move |request, spinner| {
        let results = request.parameters.chunks(1).map(|one| lock(&this).set(one, spinner));
        SetParameters::Response { results: results.collect() }
    })?;
    let this = server.clone();
    spinner.answer::<SetParametersAtomically::Service>("~/set_parameters_atomically", move |request, spinner| {
        SetParametersAtomically::Response { result: lock(&this).set(&request.parameters, spinner) }
    })?;
    Ok(Setter(server))
}

impl Server {
    fn set(&mut self, parameters: &[Named], spinner: &mut Spinner) -> SetParametersResult {
        let Err(error) = self.try_set(parameters, spinner) else {
            return SetParametersResult { successful: true, reason: String::new() };
        };
        spinner.shared.refuse(format!("refused a parameter: {error}"));
        SetParametersResult { successful: false, reason: error.to_string() }
    }

    fn try_set(&mut self, parameters: &[Named], spinner: &mut Spinner) -> Result<()> {
        let new = self.settings.with(parameters.iter().map(from_message).collect::<Result<_>>()?)?;
        let changed: Vec<_> = names().filter(|name| value_of(&new, name) != value_of(&self.settings, name)).collect();
        if let Some(name) = changed.iter().find(|name| READ_ONLY.contains(name)) {
            return Err(format!("{name} can be set only at start-up").into());
        }
        if changed.is_empty() {
            return Ok(());
        }
        self.sources.switch(spinner, &self.settings, &new)?;
        let shared = &spinner.shared;
        shared.inbox.send(Event::Params(Box::new(new.params.clone())));
        shared.params.send_replace(new.params.clone());

        let (stamp, node) = (messages::time(shared.now()), shared.name.clone());
        let mut event = ParameterEvent { stamp, node, ..Default::default() };
        for name in changed {
            shared.log.info(&format!("set {name}={}", shown(&new, name)));
            event.changed_parameters.push(Named { name: name.to_owned(), value: to_message(value_of(&new, name)) });
        }
        shared.log.sent("a parameter event", self.events.publish(&event));
        self.settings = new;
        Ok(())
    }
}

fn names() -> impl Iterator<Item = &'static str> {
    PARAMETERS.iter().map(|parameter| parameter.name).chain([USE_SIM_TIME])
}

fn value_of(settings: &NodeParams, name: &str) -> Option<Value> {
    if name == USE_SIM_TIME { Some(settings.use_sim_time.into()) } else { settings.params.get(name).ok() }
}

fn shown(settings: &NodeParams, name: &str) -> String {
    value_of(settings, name).map(|value| value.to_string()).filter(|text| !text.is_empty()).unwrap_or("''".into())
}

fn describe(name: &str) -> ParameterDescriptor {
    let type_ = to_message(value_of(&NodeParams::default(), name)).type_;
    let read_only = READ_ONLY.contains(&name);
    let mut descriptor = ParameterDescriptor { name: name.to_owned(), type_, read_only, ..Default::default() };
    if name == USE_SIM_TIME {
        descriptor.description = "Take the time from /clock.".into();
    } else if let Ok(parameter) = Parameter::named(name) {
        descriptor.description = parameter.description.to_owned();
        if !parameter.choices.is_empty() {
            descriptor.additional_constraints = format!("one of {}", parameter.choices.join(", "));
        }
        match parameter.range {
            Some((least, most)) if type_ == INTEGER => {
                descriptor.integer_range.push(IntegerRange {
                    from_value: least as i64,
                    to_value: most as i64,
                    step: 1,
                });
            }
            Some((from_value, to_value)) => {
                descriptor.floating_point_range.push(FloatingPointRange { from_value, to_value, step: 0.0 });
            }
            None => {}
        }
    }
    descriptor
}

fn to_message(value: Option<Value>) -> ParameterValue {
    let unset = ParameterValue::default();
    match value {
        Some(Value::Bool(bool_value)) => ParameterValue { type_: BOOL, bool_value, ..unset },
        Some(Value::Integer(integer_value)) => ParameterValue { type_: INTEGER, integer_value, ..unset },
        Some(Value::Float(double_value)) => ParameterValue { type_: DOUBLE, double_value, ..unset },
        Some(Value::Text(string_value)) => ParameterValue { type_: STRING, string_value, ..unset },
        None => unset,
    }
}

fn from_message(Named { name, value }: &Named) -> Result<(String, Value)> {
    let value = match value.type_ {
        BOOL => value.bool_value.into(),
        INTEGER => value.integer_value.into(),
        DOUBLE => value.double_value.into(),
        STRING => value.string_value.as_str().into(),
        _ => return Err(format!("{} must have one value", quoted(name)).into()),
    };
    Ok((name.clone(), value))
}
