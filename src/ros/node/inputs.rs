//! The topics that the node always listens to.

use std::time::Duration;

use futures::stream::AbortHandle;
use r2r::QosProfile;
use r2r::geometry_msgs::msg::{PoseStamped, PoseWithCovarianceStamped};
use r2r::map_msgs::msg::OccupancyGridUpdate;
use r2r::nav_msgs::msg::OccupancyGrid;
use r2r::qos::{DurabilityPolicy, ReliabilityPolicy};
use r2r::tf2_msgs::msg::TFMessage;

use super::arguments::Arguments;
use super::{Shared, Spinner};
use crate::input::quoted;
use crate::map::OccupancyMap;
use crate::navigator::{Event, Stamped};
use crate::ros::messages;
use crate::ros::runtime::{LATCHED, Result, lock};

/// Patches that DDS holds while the node is busy taking a large map.
const PATCH_DEPTH: usize = 4096;
/// A stamp further than this from the node's clock is taken to be from another clock.
const OTHER_CLOCK: Duration = Duration::from_secs(3600);

pub fn listen(spinner: &mut Spinner, arguments: &Arguments) -> Result<()> {
    let topic = spinner.shared.params.borrow().map_topic.clone();
    let map_topic = arguments.resolve(&topic, &spinner.shared.name);
    listen_for_grids(spinner, &topic, &map_topic, "map", |map, shared| shared.inbox.send(Event::Map(map)))
        .map_err(|error| format!("map_topic {} cannot be used: {error}", quoted(&topic)))?;
    let qos = QosProfile::default().keep_last(PATCH_DEPTH);
    spinner.subscribe(&format!("{map_topic}_updates"), qos, |patch: OccupancyGridUpdate, spinner| {
        spinner.shared.inbox.send(Event::Patch(messages::patch(patch)));
    })?;
    lock(&spinner.shared.health).map_topic.clone_from(&map_topic);
    watch_map_publishers(spinner, map_topic);

    let moving = QosProfile::default().keep_last(100);
    for (topic, qos, is_static) in [("/tf_static", moving.clone().transient_local(), true), ("/tf", moving, false)] {
        spinner.subscribe(topic, qos, move |message, spinner| add_transforms(&message, is_static, &spinner.shared))?;
    }
    spinner.subscribe("/tf", QosProfile::sensor_data(), |message: TFMessage, Spinner { shared, .. }| {
        // What is wrong with one is told when its reliable copy comes.
        for transform in message.transforms.iter().filter_map(|each| messages::transform(each, false).ok()) {
            shared.frames.insert_overtaking(&transform, shared.now());
        }
    })?;
    spinner.subscribe("initialpose", QosProfile::default(), |click: PoseWithCovarianceStamped, spinner| {
        match messages::placed(&click.header, &click.pose.pose) {
            Ok(click) => spinner.shared.inbox.send(Event::Click(click)),
            Err(error) => spinner.shared.refuse(format!("refused an initialpose: {error}")),
        }
    })?;
    Ok(())
}

pub fn listen_for_goals(spinner: &mut Spinner) -> Result<()> {
    spinner.subscribe("goal_pose", QosProfile::default(), |goal: PoseStamped, Spinner { shared, .. }| {
        shared.inbox.send(match messages::placed(&goal.header, &goal.pose) {
            Ok(goal) => Event::Goal(goal),
            Err(error) => Event::InvalidGoal(format!("refused a goal: {error}")),
        });
        let stamp = messages::stamp(&goal.header.stamp);
        if !stamp.is_zero() && stamp.abs_diff(shared.now()) > OTHER_CLOCK {
            shared.log.warn("a goal's stamp is from another clock; give every node the same use_sim_time");
        }
    })?;
    Ok(())
}

/// Takes grids from latched and from volatile publishers. `resolved` is the topic's full name after remapping.
///
/// That needs a subscription of each kind, and a latched publisher reaches both. The volatile one's copies could come
/// out of order with the other's, so they are dropped as long as every publisher is latched.
pub fn listen_for_grids(
    spinner: &mut Spinner,
    topic: &str,
    resolved: &str,
    what: &'static str,
    deliver: fn(Stamped<OccupancyMap>, &Shared),
) -> Result<[AbortHandle; 2]> {
    let take = move |grid: OccupancyGrid, spinner: &mut Spinner| match messages::map(grid) {
        Ok(map) => {
            if map.data.geometry().origin().yaw != 0.0 {
                let effect =
                    if spinner.shared.params.borrow().nav2 { "ignores it, as do" } else { "honours it, unlike" };
                spinner
                    .shared
                    .log
                    .warn(&format!("the {what}'s origin has a yaw; gridway {effect} AMCL and Nav2's costmaps"));
            }
            spinner.shared.mended(what);
            deliver(map, &spinner.shared);
        }
        Err(error) => spinner.shared.refuse_until_mended(what, format!("refused a {what}: {error}")),
    };
    let resolved = resolved.to_owned();
    let take_if_volatile = move |grid, spinner: &mut Spinner| {
        let publishers = publishers_of(spinner, &resolved);
        if publishers.is_empty() || publishers.iter().any(|(_, qos)| qos.durability != DurabilityPolicy::TransientLocal)
        {
            take(grid, spinner);
        }
    };
    Ok([spinner.subscribe(topic, LATCHED, take)?, spinner.subscribe(topic, LATCHED.volatile(), take_if_volatile)?])
}

/// The node name and the QoS of each.
fn publishers_of(spinner: &Spinner, topic: &str) -> Vec<(String, QosProfile)> {
    let publishers = spinner.node.get_publishers_info_by_topic(topic, false).unwrap_or_default();
    publishers.into_iter().map(|publisher| (publisher.node_name, publisher.qos_profile)).collect()
}

fn watch_map_publishers(spinner: &mut Spinner, topic: String) {
    let mut last = None;
    spinner.every(Duration::from_secs(1), move |spinner| {
        let publishers = publishers_of(spinner, &topic);
        let names = || publishers.iter().map(|(name, _)| quoted(name)).collect::<Vec<_>>().join(", ");
        let warning = match publishers.as_slice() {
            [(_, qos)] if qos.reliability == ReliabilityPolicy::BestEffort => {
                Some(format!("{} publishes {topic} best-effort, so it cannot arrive; make it reliable", names()))
            }
            [] | [_] => None,
            _ => Some(format!("{topic} has more than one publisher ({}); the last map to arrive counts", names())),
        };
        if let Some(warning) = warning.as_ref().filter(|_| warning != last) {
            spinner.shared.log.warn(warning);
        }
        last = warning;
    });
}

fn add_transforms(message: &TFMessage, is_static: bool, shared: &Shared) {
    let now = shared.now();
    let add = |transform| -> Result<()> { Ok(shared.frames.insert(messages::transform(transform, is_static)?, now)?) };
    let mut refusals = message.transforms.iter().filter_map(|transform| Some((transform, add(transform).err()?)));
    if let Some((transform, error)) = refusals.next() {
        // Counting adds the rest.
        let more = match refusals.count() {
            0 => String::new(),
            count => format!(" (and {count} more)"),
        };
        shared.refuse(format!("refused the transform to {}{more}: {error}", quoted(&transform.child_frame_id)));
    }
}
