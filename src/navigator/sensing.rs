//! Turns the sensors' readings into marks, once TF can place them, and knows which sensors are silent.

use std::collections::VecDeque;
use std::time::Duration;

use nalgebra::Isometry3;

use super::map_feed::MapFeed;
use super::{Frames, Hindrance, Host, Stamp, Stamped};
use crate::Params;
use crate::cost::{Laser, Scan};
use crate::map::MapError;

const MAX_WAITING_SCANS: usize = 64;
/// How often a reading that came before its transform is tried again.
const RETRY_TICK: Duration = Duration::from_millis(10);

/// One turn of a laser scanner.
#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    pub angle_min: f32,
    pub angle_increment: f32,
    pub range_min: f32,
    pub range_max: f32,
    pub ranges: Vec<f32>,
}

/// One message of one sensor.
pub type Reading = Stamped<Sweep>;

impl Reading {
    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.frame.len() + size_of_val(&*self.data.ranges)
    }
}

#[derive(Default)]
pub(super) struct Sensing {
    /// How many readings have been placed on the map so far.
    pub applied: u64,
    has_heard: bool,
    scans: VecDeque<(Duration, Reading)>,
}

impl Sensing {
    pub fn queue(&mut self, reading: Reading, host: &dyn Host) {
        self.has_heard = true;
        self.scans.push_back((host.uptime(), reading));
    }

    /// Is called before `new` is in force.
    pub fn set_params(&mut self, new: &Params, feed: &mut MapFeed) {
        if new.scan_topic != feed.planner.params().scan_topic {
            self.has_heard = false;
            feed.change(|planner| planner.clear_obstacles(|_| true));
        }
    }

    /// How soon `apply` is due though no reading comes.
    pub fn next_step_in(&self) -> Option<Duration> {
        (!self.scans.is_empty()).then_some(RETRY_TICK)
    }

    /// Why the sensors allow no path.
    pub fn lack(&self, _: &Params, _: Stamp) -> Option<Hindrance> {
        None
    }

    /// What diagnostics should warn of, whether or not there may be a path.
    pub fn warning(&self, params: &Params, _: Stamp) -> Option<String> {
        (!self.has_heard && !params.scan_topic.is_empty())
            .then(|| format!("waiting for a scan on {}", params.scan_topic))
    }

    /// Is called when marks alone stand in a plan's way. Forgets those long out of view, and says whether there were any.
    pub fn forget_unseen(&mut self, _: &mut MapFeed, _: Stamp) -> bool {
        false
    }

    /// Applies each scan that TF can place by now, and drops those that have waited for `transform_timeout`.
    pub fn apply(&mut self, feed: &mut MapFeed, frames: &Frames, host: &mut dyn Host) {
        let patience = Duration::from_secs_f64(feed.planner.params().transform_timeout);
        let surplus = self.scans.len().saturating_sub(MAX_WAITING_SCANS);
        for (index, (arrived, scan)) in std::mem::take(&mut self.scans).into_iter().enumerate() {
            let place = |frame: &str| match scan.stamp {
                Stamp::ZERO => frames.latest(&feed.frame, frame, host.clock()),
                stamp => frames.at(&feed.frame, frame, stamp),
            };
            let Params { scan_blind_zone: body, robot_frame, .. } = feed.planner.params();
            let robot = (!body.is_empty()).then(|| place(robot_frame.trim_start_matches('/'))).transpose();
            let sensor = place(if scan.frame.is_empty() { &feed.frame } else { &scan.frame });
            match sensor.and_then(|sensor| Ok((sensor, robot?))) {
                Ok((sensor, robot)) if feed.planner.map().is_some() => {
                    // Applied later, an earlier scan would clear what this one marks.
                    self.scans.retain(|(_, earlier)| earlier.frame != scan.frame);
                    self.applied += 1;
                    if let Err(error) = Self::apply_scan(feed, &scan.data, &sensor, robot.as_ref()) {
                        host.refuse(format!("refused a scan: {error}"));
                    }
                }
                _ if host.uptime() - arrived <= patience && index >= surplus => self.scans.push_back((arrived, scan)),
                Ok(_) => {}
                Err(error) => host.refuse(format!("refused a scan: {error}")),
            }
        }
    }

    fn apply_scan(
        feed: &mut MapFeed,
        sweep: &Sweep,
        sensor: &Isometry3<f64>,
        robot: Option<&Isometry3<f64>>,
    ) -> Result<(), MapError> {
        let Sweep { angle_min, angle_increment, range_min, range_max, ref ranges } = *sweep;
        let laser = Laser { angle_min, angle_increment, range_min, range_max, ranges };
        let mut scan = Scan::from_laser(sensor, &laser, feed.planner.params())?;
        if let Some(robot) = robot {
            scan.overlook(&feed.planner.params().scan_blind_zone, robot);
        }
        feed.change(|planner| planner.apply_scan(&scan));
        Ok(())
    }
}
