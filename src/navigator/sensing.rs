//! Hands the sensors' readings to the planner once TF can place them, and knows which sensors are silent.

use std::collections::VecDeque;
use std::time::Duration;

use nalgebra::Isometry3;

use super::map_feed::MapFeed;
use super::{FrameError, Frames, Host, Stamp};
use crate::sensor::{DataType, Measurement, Source, Viewpoint};
use crate::{Failure, Params, Status};

/// How many readings of one topic may wait for TF, and how much memory they may hold beyond the first two.
const MAX_WAITING: usize = 256;
const MAX_WAITING_BYTES: usize = 64 << 20;
/// Of one sensor's readings that are ready together, the older are used too if they are this few and this small.
const MAX_MERGED: usize = 4;
const MAX_MERGED_BYTES: usize = 16 << 10;
/// How often a reading that came before its transform is tried again.
const RETRY_TICK: Duration = Duration::from_millis(10);
/// How often marks with a lifetime are looked at.
const EXPIRY_TICK: Duration = Duration::from_millis(50);
/// Diagnostics warn of this much silence from a source that has no timeout.
const USUAL_PATIENCE: f64 = 2.0;

/// One message of one sensor.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    /// As the parameters spell it. Every source with this topic and data type uses the reading.
    pub topic: String,
    /// Empty is the map's frame.
    pub frame: String,
    /// Zero is placed by the latest transforms.
    pub stamp: Stamp,
    /// What was measured.
    pub data: Measurement,
}

impl Reading {
    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.topic.len() + self.frame.len() + self.data.bytes()
    }

    /// Whether the later of the two makes the earlier old news. Several sensors may share a topic.
    pub fn is_from_same_sensor(&self, other: &Self) -> bool {
        (&self.topic, &self.frame) == (&other.topic, &other.frame)
    }

    fn is_for(&self, source: &Source) -> bool {
        (&self.topic, self.data.data_type()) == (&source.topic, source.data_type)
    }
}

#[derive(Default)]
pub(super) struct Sensing {
    /// How many readings have been placed on the map so far.
    pub applied: u64,
    sensors: Vec<Sensor>,
    waiting: VecDeque<Waiting>,
    clock: SteadyClock,
    has_lifetimes: bool,
}

struct Sensor {
    name: String,
    source: Source,
    /// When the last reading that could be used came.
    heard: Option<f64>,
    /// Why a later one could not be.
    trouble: Option<String>,
}

struct Waiting {
    reading: Reading,
    heard: f64,
    uptime: Duration,
}

/// Seconds that pass as the robot's clock does, but never go back.
#[derive(Default)]
struct SteadyClock {
    seconds: f64,
    stamp: Option<Stamp>,
}

impl SteadyClock {
    fn at(&self, now: Stamp) -> f64 {
        self.seconds + self.stamp.map_or(0.0, |stamp| now.saturating_sub(stamp).as_secs_f64())
    }

    fn advance(&mut self, now: Stamp) -> f64 {
        *self = Self { seconds: self.at(now), stamp: Some(now) };
        self.seconds
    }
}

impl Sensing {
    pub fn new(params: &Params) -> Self {
        let mut sensing = Self::default();
        sensing.set_params(params);
        sensing
    }

    pub fn queue(&mut self, reading: Reading, host: &dyn Host) {
        let (mut count, mut bytes) = (0, reading.bytes());
        let mut rivals = self.waiting.iter().enumerate().rev().filter(|(_, old)| old.reading.topic == reading.topic);
        let surplus = rivals.find(|(_, old)| {
            (count, bytes) = (count + 1, bytes + old.reading.bytes());
            count >= MAX_WAITING || bytes > MAX_WAITING_BYTES
        });
        // The very oldest stays. It is the first that a lagging TF will place, and if it never lasted, none would be.
        if let Some((surplus, _)) = surplus {
            let (mut index, mut is_oldest) = (0, true);
            self.waiting.retain(|old| {
                index += 1;
                old.reading.topic != reading.topic || std::mem::take(&mut is_oldest) || index > surplus + 1
            });
        }
        self.waiting.push_back(Waiting { reading, heard: self.clock.advance(host.clock()), uptime: host.uptime() });
    }

    pub fn set_params(&mut self, params: &Params) {
        let old = std::mem::take(&mut self.sensors);
        for (name, source) in params.sources() {
            let is_same =
                |old: &&Sensor| (&old.source.topic, old.source.data_type) == (&source.topic, source.data_type);
            let heard = old.iter().filter(|old| old.name == name).find(is_same).and_then(|old| old.heard);
            self.sensors.push(Sensor { name: name.to_owned(), source, heard, trouble: None });
        }
    }

    /// How soon `apply` is due though no reading comes.
    pub fn next_step_in(&self) -> Option<Duration> {
        if self.waiting.is_empty() { self.has_lifetimes.then_some(EXPIRY_TICK) } else { Some(RETRY_TICK) }
    }

    /// Why the sensors allow no path.
    pub fn lack(&self, params: &Params, now: Stamp) -> Option<Failure> {
        let silence =
            |sensor: &Sensor| sensor.silence(sensor.source.patience(params.sensor_timeout)?, self.clock.at(now));
        self.sensors.iter().find_map(silence).map(|detail| Failure::new(Status::StaleSensor, detail))
    }

    /// What diagnostics should warn of, whether or not there may be a path.
    pub fn warning(&self, params: &Params, now: Stamp) -> Option<String> {
        let silences = self.sensors.iter().filter_map(|sensor| {
            sensor.silence(sensor.source.patience(params.sensor_timeout).unwrap_or(USUAL_PATIENCE), self.clock.at(now))
        });
        silences.reduce(|all, next| format!("{all}; {next}"))
    }

    /// Uses the readings that TF can place by now, and drops those that have waited for `transform_timeout`. Costs are
    /// worked out once for them all.
    pub fn apply(&mut self, feed: &mut MapFeed, frames: &Frames, host: &mut dyn Host) {
        let now = self.clock.advance(host.clock());
        feed.change(|planner| planner.set_time(now));
        for (waiting, placing) in self.take_ready(feed, frames, host) {
            let Waiting { reading, heard, .. } = waiting;
            self.applied += u64::from(placing.is_ok());
            for sensor in self.sensors.iter_mut().filter(|sensor| reading.is_for(&sensor.source)) {
                let viewpoint = placing.clone().and_then(|viewpoint| {
                    let eye = Some(sensor.source.sensor_frame.as_str()).filter(|frame| !frame.is_empty());
                    let eye = eye.map(|frame| locate(frame, &reading, feed, frames, host.clock())).transpose()?;
                    Ok(Viewpoint { eye: eye.map(|eye| eye.translation.vector.into()), ..viewpoint })
                });
                let outcome = viewpoint.map_err(|error| error.to_string());
                let outcome = outcome.and_then(|viewpoint| sensor.record(&reading, viewpoint, feed));
                match &outcome {
                    Ok(()) => sensor.heard = Some(sensor.heard.map_or(heard, |old| old.max(heard))),
                    Err(reason) => host.refuse(format!(
                        "refused a {}: {reason}, on {}",
                        sensor.source.data_type.noun(),
                        reading.topic
                    )),
                }
                sensor.trouble = outcome.err();
            }
        }
        feed.change(|planner| planner.commit_marks());
        self.has_lifetimes = feed.planner.has_fading_marks();
    }

    /// The readings to use or to refuse now, oldest first.
    fn take_ready(
        &mut self,
        feed: &MapFeed,
        frames: &Frames,
        host: &dyn Host,
    ) -> VecDeque<(Waiting, Result<Viewpoint, FrameError>)> {
        let patience = Duration::from_secs_f64(feed.planner.params().transform_timeout);
        let mut ready: VecDeque<(Waiting, Result<_, _>)> = VecDeque::new();
        for waiting in std::mem::take(&mut self.waiting).into_iter().rev() {
            let reading = &waiting.reading;
            let newer = ready.iter().filter(|(newer, _)| newer.reading.is_from_same_sensor(reading)).count();
            if newer >= if reading.bytes() <= MAX_MERGED_BYTES { MAX_MERGED } else { 1 } {
                continue;
            }
            match self.viewpoint(reading, feed, frames, host.clock()) {
                Ok(viewpoint) if feed.planner.map().is_some() => ready.push_front((waiting, Ok(viewpoint))),
                // Used later, it would clear what a newer one marks.
                _ if newer > 0 => {}
                _ if host.uptime() - waiting.uptime <= patience => self.waiting.push_front(waiting),
                Ok(_) => {}
                Err(error) => ready.push_front((waiting, Err(error))),
            }
        }
        ready
    }

    fn viewpoint(
        &self,
        reading: &Reading,
        feed: &MapFeed,
        frames: &Frames,
        now: Stamp,
    ) -> Result<Viewpoint, FrameError> {
        let (params, locate) = (feed.planner.params(), |frame: &str| locate(frame, reading, feed, frames, now));
        for sensor in self.sensors.iter().filter(|sensor| reading.is_for(&sensor.source)) {
            locate(&sensor.source.sensor_frame)?;
        }
        let frame = locate(&reading.frame)?;
        // A sensor may well be fixed to the building, with the start given by a click.
        let robot = match locate(&params.robot_frame) {
            Err(FrameError::Unconnected { .. }) if params.scan_blind_zone.is_empty() => None,
            robot => Some(robot?),
        };
        // By REP 120, this frame is on the floor under a base that may not be.
        let prefix = params.robot_frame.strip_suffix("base_link");
        let floor = prefix.and_then(|prefix| locate(&format!("{prefix}base_footprint")).ok());
        Ok(Viewpoint { frame, eye: None, robot, floor: floor.or(robot).unwrap_or_default() })
    }
}

impl Sensor {
    fn record(&self, reading: &Reading, mut viewpoint: Viewpoint, feed: &mut MapFeed) -> Result<(), String> {
        let mut source = self.source.clone();
        // Nobody knows where the rays of a cloud in the map's frame began. Ranges from its origin would miss everything.
        let is_on_map =
            source.data_type == DataType::PointCloud2 && ["", &feed.frame].contains(&reading.frame.as_str());
        if let (true, None, Some(robot)) = (is_on_map, viewpoint.eye, viewpoint.robot) {
            (viewpoint.eye, source.clearing) = (Some(robot.translation.vector.into()), false);
        }
        feed.planner.record((&self.name, &source), &reading.data, &viewpoint).map_err(|error| error.to_string())
    }

    /// What is wrong, if nothing usable has come for `patience` seconds.
    fn silence(&self, patience: f64, now: f64) -> Option<String> {
        let (noun, topic) = (self.source.data_type.noun(), &self.source.topic);
        let what = match self.heard {
            Some(heard) if now - heard <= patience => return None,
            Some(_) => format!("no {noun} on {topic} for over {patience} s"),
            None => format!("waiting for a {noun} on {topic}"),
        };
        Some(self.trouble.iter().fold(what, |what, trouble| format!("{what}; the last was refused: {trouble}")))
    }
}

/// Where a frame was when a reading was taken.
fn locate(
    frame: &str,
    reading: &Reading,
    feed: &MapFeed,
    frames: &Frames,
    now: Stamp,
) -> Result<Isometry3<f64>, FrameError> {
    let frame = if frame.is_empty() { &feed.frame } else { frame.trim_start_matches('/') };
    match reading.stamp {
        Stamp::ZERO => frames.latest(&feed.frame, frame, now),
        stamp => frames.at(&feed.frame, frame, stamp),
    }
}
