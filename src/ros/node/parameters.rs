//! The services behind `ros2 param`.
//!
//! r2r's own cannot describe a range, check several values together, or open a file before accepting its name.

use std::collections::{BTreeSet, HashMap};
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
use crate::config::{self, Value};
use crate::input::quoted;
use crate::navigator::Event;
use crate::ros::messages;
use crate::ros::runtime::{Result, lock};

/// These decide what the node is made of.
const READ_ONLY: [&str; 8] = [
    "map_topic",
    "nav2",
    "autostart_node",
    "follow_path_action",
    "keepout_info_topic",
    "keepout_filter",
    "subscribe_to_stamped_footprint",
    PLANNER_PLUGINS,
];
/// Nav2's name for the planner ids, which its RViz panel reads. It is not listed, so that a dump stays gridway's own.
const PLANNER_PLUGINS: &str = "planner_plugins";

const BOOL: u8 = ParameterType::PARAMETER_BOOL as u8;
const INTEGER: u8 = ParameterType::PARAMETER_INTEGER as u8;
const DOUBLE: u8 = ParameterType::PARAMETER_DOUBLE as u8;
const STRING: u8 = ParameterType::PARAMETER_STRING as u8;
const STRING_ARRAY: u8 = ParameterType::PARAMETER_STRING_ARRAY as u8;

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
    /// Sets all or none, and returns which.
    pub fn set(&self, values: Vec<(&str, Value)>, spinner: &mut Spinner) -> bool {
        let named =
            values.into_iter().map(|(name, value)| Named { name: name.to_owned(), value: to_message(Some(value)) });
        lock(&self.0).set(&named.collect::<Vec<_>>(), spinner).successful
    }

    /// A topic's full name, after remapping.
    pub fn resolve(&self, topic: &str, spinner: &Spinner) -> String {
        lock(&self.0).sources.arguments.resolve(topic, &spinner.shared.name)
    }
}

/// Puts `settings` in force, and lets others read and change them.
pub fn serve(spinner: &mut Spinner, arguments: Arguments, mut settings: NodeParams) -> Result<Setter> {
    let in_force: Vec<_> = entries(&settings).iter().map(|(name, value)| shown(name, value)).collect();
    spinner.shared.log.info(&format!("parameters: {}", in_force.join(" ")));
    let sources = Sources::open(spinner, arguments, &mut settings)?;
    let events = spinner.publisher("/parameter_events", QosProfile::parameter_events())?;
    let server = Arc::new(Mutex::new(Server { settings, sources, events }));

    let this = server.clone();
    spinner.answer::<ListParameters::Service>("~/list_parameters", move |request, _| ListParameters::Response {
        result: list(&lock(&this).settings, request),
    })?;
    spinner.answer::<DescribeParameters::Service>("~/describe_parameters", |request, _| {
        DescribeParameters::Response { descriptors: request.names.iter().map(|name| describe(name)).collect() }
    })?;
    spinner.answer::<GetParameterTypes::Service>("~/get_parameter_types", |request, _| {
        GetParameterTypes::Response { types: request.names.iter().map(|name| describe(name).type_).collect() }
    })?;
    let this = server.clone();
    spinner.answer::<GetParameters::Service>("~/get_parameters", move |request, _| GetParameters::Response {
        values: request.names.iter().map(|name| value_of(&lock(&this).settings, name)).collect(),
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
        let old: HashMap<_, _> = entries(&self.settings).into_iter().collect();
        let changed: Vec<_> = entries(&new).into_iter().filter(|(name, value)| old.get(name) != Some(value)).collect();
        if let Some((name, _)) = changed.iter().find(|(name, _)| READ_ONLY.contains(&name.as_str())) {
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
        for (name, value) in changed {
            shared.log.info(&format!("set {}", shown(&name, &value)));
            let list = if old.contains_key(&name) { &mut event.changed_parameters } else { &mut event.new_parameters };
            list.push(Named { name, value: to_message(Some(value)) });
        }
        shared.log.sent("a parameter event", self.events.publish(&event));
        self.settings = new;
        Ok(())
    }
}

fn entries(settings: &NodeParams) -> Vec<(String, Value)> {
    let mut entries = settings.params.entries();
    entries.push((USE_SIM_TIME.to_owned(), settings.use_sim_time.into()));
    entries
}

/// The names under the prefixes, down to the depth, with their groups.
fn list(
    settings: &NodeParams,
    ListParameters::Request { prefixes, depth }: &ListParameters::Request,
) -> ListParametersResult {
    let is_within_depth = |rest: &str| *depth == 0 || (rest.matches('.').count() as u64) < *depth;
    let is_under = |name: &str, prefix: &str| {
        name.strip_prefix(prefix)
            .is_some_and(|rest| rest.is_empty() || rest.strip_prefix('.').is_some_and(is_within_depth))
    };
    let is_wanted = |name: &String| match prefixes.is_empty() {
        true => is_within_depth(name),
        false => prefixes.iter().any(|prefix| is_under(name, prefix)),
    };
    let names: Vec<_> = entries(settings).into_iter().map(|(name, _)| name).filter(is_wanted).collect();
    let groups: BTreeSet<_> = names.iter().filter_map(|name| Some(name.rsplit_once('.')?.0.to_owned())).collect();
    ListParametersResult { names, prefixes: groups.into_iter().collect() }
}

fn value_of(settings: &NodeParams, name: &str) -> ParameterValue {
    match name {
        USE_SIM_TIME => to_message(Some(settings.use_sim_time.into())),
        PLANNER_PLUGINS => {
            let string_array_value = settings.params.all_planner_ids().map(str::to_owned).collect();
            ParameterValue { type_: STRING_ARRAY, string_array_value, ..ParameterValue::default() }
        }
        _ => to_message(settings.params.get(name).ok()),
    }
}

fn shown(name: &str, value: &Value) -> String {
    let text = value.to_string();
    format!("{name}={}", if text.is_empty() { "''" } else { &text })
}

fn describe(name: &str) -> ParameterDescriptor {
    let read_only = READ_ONLY.contains(&name);
    let mut descriptor = ParameterDescriptor { name: name.to_owned(), read_only, ..Default::default() };
    if name == USE_SIM_TIME {
        (descriptor.type_, descriptor.description) = (BOOL, "Take the time from /clock.".into());
    } else if name == PLANNER_PLUGINS {
        (descriptor.type_, descriptor.description) = (STRING_ARRAY, "`planner_ids` and the profiles.".into());
    } else if let Ok(parameter) = config::describe(name) {
        (descriptor.type_, descriptor.description) = (to_message(Some(parameter.default)).type_, parameter.text.into());
        if !parameter.choices.is_empty() {
            descriptor.additional_constraints = format!("one of {}", parameter.choices.join(", "));
        }
        match parameter.range {
            Some((least, most)) if descriptor.type_ == INTEGER => {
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
