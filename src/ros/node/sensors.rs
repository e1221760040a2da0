//! Subscribes to the sensors that the parameters name, and turns their messages into the navigator's readings.

use futures::stream::AbortHandle;
use r2r::sensor_msgs::msg;
use r2r::std_msgs::msg::Header;
use r2r::{QosProfile, WrappedTypesupport};

use super::Spinner;
use super::arguments::Arguments;
use crate::Params;
use crate::input::quoted;
use crate::navigator::{Event, Reading, Stamped};
use crate::ros::messages;
use crate::ros::runtime::{Result, Subscriptions};
use crate::sensor::{DataType, LaserScan, Measurement, PointCloud, PointField, Range};

/// One subscription, which serves every source with its topic and data type.
#[derive(PartialEq)]
struct Feed {
    topic: String,
    data_type: DataType,
    is_reliable: bool,
    /// The parameter to blame for a bad topic.
    parameter: String,
}

/// The subscriptions that replace those for `old`, or `None` if those still serve. An error refuses `new`.
pub fn listen_if_changed(
    spinner: &mut Spinner,
    _: &Arguments,
    old: &Params,
    new: &Params,
) -> Result<Option<Subscriptions>> {
    let wanted = feeds(new);
    if wanted == feeds(old) {
        return Ok(None);
    }
    let mut subscriptions = Subscriptions::default();
    for feed in wanted {
        let subscription = match feed.data_type {
            DataType::LaserScan => listen(spinner, &feed, scan),
            DataType::PointCloud2 => listen(spinner, &feed, cloud),
            DataType::Range => listen(spinner, &feed, range),
        };
        let blame = |error| format!("{} {} cannot be used: {error}", feed.parameter, quoted(&feed.topic));
        subscriptions.0.push(subscription.map_err(blame)?);
    }
    Ok(Some(subscriptions))
}

fn feeds(params: &Params) -> Vec<Feed> {
    let mut feeds: Vec<Feed> = Vec::new();
    for (name, source) in params.sources() {
        let parameter = if params.sensors.contains_key(name) { format!("sensors.{name}.topic") } else { name.into() };
        let (topic, data_type) = (source.topic, source.data_type);
        match feeds.iter_mut().find(|feed| (&feed.topic, feed.data_type) == (&topic, data_type)) {
            Some(feed) => feed.is_reliable |= source.reliable,
            None => feeds.push(Feed { topic, data_type, is_reliable: source.reliable, parameter }),
        }
    }
    feeds
}

fn listen<T: WrappedTypesupport + Send + 'static>(
    spinner: &mut Spinner,
    feed: &Feed,
    read: fn(T) -> (Header, Measurement),
) -> Result<AbortHandle> {
    // A ring of sonars sends its readings in one burst.
    let qos = QosProfile::sensor_data().keep_last(if feed.data_type == DataType::Range { 64 } else { 5 });
    let topic = feed.topic.clone();
    spinner.subscribe(&feed.topic, if feed.is_reliable { qos.reliable() } else { qos }, move |message, spinner| {
        let (header, measurement) = read(message);
        let Stamped { frame, stamp, data } = messages::stamped(&header, measurement);
        spinner.shared.inbox.send(Event::Reading(Reading { topic: topic.clone(), frame, stamp, data }));
    })
}

fn scan(scan: msg::LaserScan) -> (Header, Measurement) {
    let msg::LaserScan { header, angle_min, angle_increment, range_min, range_max, ranges, .. } = scan;
    (header, Measurement::Scan(LaserScan { angle_min, angle_increment, range_min, range_max, ranges }))
}

fn cloud(cloud: msg::PointCloud2) -> (Header, Measurement) {
    let msg::PointCloud2 { header, height, width, fields, is_bigendian, point_step, row_step, data, .. } = cloud;
    let field = |msg::PointField { name, offset, datatype, .. }| PointField { name, offset, datatype };
    let fields = fields.into_iter().map(field).collect();
    (header, Measurement::Cloud(PointCloud { height, width, fields, is_bigendian, point_step, row_step, data }))
}

fn range(range: msg::Range) -> (Header, Measurement) {
    let msg::Range { header, field_of_view, min_range, max_range, range, .. } = range;
    (header, Measurement::Range(Range { field_of_view, min_range, max_range, range }))
}
