//! Subscribes to the sensors that the parameters name, and turns their messages into the navigator's readings.

use r2r::QosProfile;
use r2r::sensor_msgs::msg::LaserScan;

use super::Spinner;
use super::arguments::Arguments;
use crate::Params;
use crate::input::quoted;
use crate::navigator::{Event, Reading, Sweep};
use crate::ros::messages;
use crate::ros::runtime::{Result, Subscriptions};

/// The subscriptions that replace those for `old`, or `None` if those still serve. An error refuses `new`.
pub fn listen_if_changed(
    spinner: &mut Spinner,
    _: &Arguments,
    old: &Params,
    new: &Params,
) -> Result<Option<Subscriptions>> {
    let topic = &new.scan_topic;
    if *topic == old.scan_topic {
        return Ok(None);
    }
    if topic.is_empty() {
        return Ok(Some(Subscriptions::default()));
    }
    let subscription = spinner.subscribe(topic, QosProfile::sensor_data(), |scan: LaserScan, spinner| {
        spinner.shared.inbox.send(Event::Reading(reading(scan)));
    });
    let subscription = subscription.map_err(|error| format!("scan_topic {} cannot be used: {error}", quoted(topic)))?;
    Ok(Some(Subscriptions(vec![subscription])))
}

fn reading(scan: LaserScan) -> Reading {
    let LaserScan { header, angle_min, angle_increment, range_min, range_max, ranges, .. } = scan;
    messages::stamped(&header, Sweep { angle_min, angle_increment, range_min, range_max, ranges })
}
