//! The inputs that parameters choose: the map file, the keepout mask, the sensors and the clock.

use r2r::Publisher;
use r2r::nav_msgs::msg::OccupancyGrid;

use super::arguments::{Arguments, NodeParams};
use super::sensors;
use super::{Spinner, inputs};
use crate::input::quoted;
use crate::map::{self, OccupancyMap};
use crate::navigator::{DEFAULT_FRAME, Event, Stamp, Stamped};
use crate::ros::messages;
use crate::ros::runtime::{LATCHED, Result, Subscriptions, lock};

r2r::assert_compiled_with_use_sim_time_support!();

const MASK: &str = "keepout mask";

pub struct Sources {
    pub arguments: Arguments,
    map_publisher: Option<Publisher<OccupancyGrid>>,
    sensors: Subscriptions,
    keepout: Subscriptions,
}

impl Sources {
    /// Opens the sources that `settings` name. A map file that cannot be read leaves the node waiting for a map, and
    /// is taken out of `settings`, so that setting it again tries again.
    pub fn open(spinner: &mut Spinner, arguments: Arguments, settings: &mut NodeParams) -> Result<Self> {
        let (sensors, keepout) = Default::default();
        let mut sources = Self { arguments, map_publisher: None, sensors, keepout };
        let mut without_map = settings.clone();
        without_map.params.map_file.clear();
        sources.switch(spinner, &NodeParams::default(), &without_map)?;
        if let Err(error) = sources.switch(spinner, &without_map, settings) {
            spinner.shared.refuse(error.to_string());
            lock(&spinner.shared.health).map_file_error = Some(error.to_string());
            *settings = without_map;
        }
        Ok(sources)
    }

    /// Goes over to the sources that `new` names or, if a file or a topic's name is bad, changes nothing.
    pub fn switch(&mut self, spinner: &mut Spinner, old: &NodeParams, new: &NodeParams) -> Result<()> {
        let (was, params) = (&old.params, &new.params);
        let map = change_of("map_file", &was.map_file, &params.map_file, load)?;
        let mask = change_of("keepout_file", &was.keepout_file, &params.keepout_file, load)?;
        let sensors = sensors::listen_if_changed(spinner, &self.arguments, was, params)?;
        let keepout = change_of("keepout_topic", &was.keepout_topic, &params.keepout_topic, |topic| {
            let resolved = self.arguments.resolve(topic, &spinner.shared.name);
            let subscriptions = inputs::listen_for_grids(spinner, topic, &resolved, MASK, |mask, shared| {
                shared.inbox.send(Event::Keepout(Some(mask)));
            })?;
            Ok(Subscriptions(subscriptions.into()))
        })?;

        if new.use_sim_time {
            spinner.node.get_time_source().enable_sim_time(&mut spinner.node)?;
        } else {
            spinner.node.get_time_source().disable_sim_time();
        }
        lock(&spinner.shared.health).uses_sim_time = new.use_sim_time;
        if let Some(sensors) = sensors {
            self.sensors = sensors;
        }
        // The old zones stay in force until a new topic has delivered its own.
        if (mask.is_some() || keepout.is_some()) && params.keepout_topic.is_empty() {
            let mask =
                mask.and_then(Change::opened).map(|data| Stamped { frame: String::new(), stamp: Stamp::ZERO, data });
            spinner.shared.inbox.send(Event::Keepout(mask));
        }
        if let Some(keepout) = keepout {
            spinner.shared.mended(MASK);
            self.keepout = keepout.opened().unwrap_or_default();
        }
        map.map_or(Ok(()), |map| self.publish_map(spinner, &params.map_topic, map.opened()))
    }

    /// The node gets the map from its own subscription, as every other listener does.
    fn publish_map(&mut self, spinner: &mut Spinner, topic: &str, map: Option<OccupancyMap>) -> Result<()> {
        let Some(map) = map else {
            self.map_publisher.take().into_iter().for_each(|publisher| spinner.node.destroy_publisher(publisher));
            return Ok(());
        };
        let message = messages::grid(DEFAULT_FRAME, spinner.shared.now(), map.geometry(), map.data().to_vec());
        drop(map);
        let publisher = self.map_publisher.take().map_or_else(|| spinner.publisher(topic, LATCHED), Ok)?;
        Ok(self.map_publisher.insert(publisher).publish(&message)?)
    }
}

enum Change<T> {
    Emptied,
    Opened(T),
}

impl<T> Change<T> {
    fn opened(self) -> Option<T> {
        match self {
            Self::Emptied => None,
            Self::Opened(source) => Some(source),
        }
    }
}

/// `None` if the parameter is as it was.
fn change_of<T>(name: &str, old: &str, new: &str, open: impl FnOnce(&str) -> Result<T>) -> Result<Option<Change<T>>> {
    let change = (old != new).then(|| if new.is_empty() { Ok(Change::Emptied) } else { open(new).map(Change::Opened) });
    Ok(change.transpose().map_err(|error| format!("{name} {} cannot be used: {error}", quoted(new)))?)
}

fn load(path: &str) -> Result<OccupancyMap> {
    Ok(map::load(path.as_ref())?)
}
