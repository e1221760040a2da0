//! Keeps the keepout mask in force where TF puts it, or says why it is not.

use super::map_feed::{MapFeed, moved_to, origin_for};
use super::{FrameError, Frames, Placed, Stamp, Stamped, flattened};
use crate::map::{Geometry, OccupancyMap, Pose};
use crate::{Failure, Params, Status};

/// The share of a cell by which a mask may drift before it is drawn again.
const DRIFT: f64 = 0.1;

#[derive(Default)]
pub(super) struct Zones {
    mask: Option<Stamped<OccupancyMap>>,
    /// The origin, in the map's frame, with which the planner has the mask.
    origin: Option<Pose>,
    unplaced: Option<String>,
    /// Whether the mask is that of the `keepout_topic` in force.
    is_from_topic: bool,
    /// Whether something offers a filter's info, which will name a mask.
    pub is_announced: bool,
}

impl Zones {
    pub fn set_mask(&mut self, mask: Option<Stamped<OccupancyMap>>, feed: &mut MapFeed) {
        if mask.is_none() {
            feed.change(|planner| planner.set_keepout(None));
        }
        let is_from_topic = mask.is_some() && !feed.planner.params().keepout_topic.is_empty();
        *self = Self { mask, origin: None, unplaced: None, is_from_topic, ..*self };
    }

    pub fn set_params(&mut self, old: &Params, new: &Params) {
        self.is_from_topic &= old.keepout_topic == new.keepout_topic;
        // The planner reads the file too, and that replaces the mask as it is placed here.
        self.origin.take_if(|_| old.keepout_file != new.keepout_file);
    }

    /// The mask in force, in the map's frame.
    pub fn placed_mask(&self) -> Option<OccupancyMap> {
        moved_to(&self.mask.as_ref()?.data, self.origin?).ok()
    }

    /// Gives the planner the mask, if it is new or TF has moved it.
    pub fn place(&mut self, feed: &mut MapFeed, frames: &Frames, now: Stamp) {
        let (Some(mask), Some(_)) = (&self.mask, feed.planner.map()) else { return };
        let own = origin_for(&mask.data, feed.planner.params());
        let origin = match on_map(own, &mask.frame, &feed.frame, frames, now) {
            Ok(origin) => origin,
            Err(error) => return self.unplaced = Some(error.to_string()),
        };
        self.unplaced = None;
        if self.origin.is_some_and(|old| drift_in_cells(mask.data.geometry(), old, origin) <= DRIFT) {
            return;
        }
        match moved_to(&mask.data, origin) {
            Ok(placed) => {
                self.origin = Some(origin);
                feed.change(|planner| planner.set_keepout(Some(placed)));
            }
            Err(error) => self.unplaced = Some(error.to_string()),
        }
    }

    /// Why zones that the parameters ask for are not in force.
    pub fn lack(&self, params: &Params) -> Option<Failure> {
        let (topic, info_topic) = (&params.keepout_topic, &params.keepout_info_topic);
        let detail = match &self.unplaced {
            _ if !params.keepout_enabled => return None,
            _ if !topic.is_empty() && !self.is_from_topic => format!("waiting for a keepout mask on {topic}"),
            _ if topic.is_empty() && self.is_announced => {
                format!("waiting for the keepout filter's info on {info_topic}")
            }
            Some(cause) => format!("the keepout mask cannot be placed on the map: {cause}"),
            None => return None,
        };
        Some(Failure::new(Status::NoKeepout, detail))
    }

    /// Nav2's stock files name a filter whose servers often do not run, so that alone stops no robot.
    pub fn warning(&self, params: &Params) -> Option<String> {
        let info_topic = &params.keepout_info_topic;
        (params.keepout_enabled && params.keepout_topic.is_empty() && !info_topic.is_empty()).then(|| {
            format!("waiting for the keepout filter's info on {info_topic}: nothing offers it, so there are no zones")
        })
    }
}

fn on_map(pose: Pose, frame: &str, map: &str, frames: &Frames, now: Stamp) -> Result<Pose, FrameError> {
    if frame.is_empty() || frame == map {
        return Ok(pose);
    }
    Ok(flattened(&(frames.latest(map, frame, now)? * Placed::new(frame, pose).pose)))
}

/// The furthest that any part of the mask moves between two origins.
fn drift_in_cells(mask: &Geometry, from: Pose, to: Pose) -> f64 {
    let diagonal = (mask.width() as f64).hypot(mask.height() as f64);
    (to.position - from.position).norm() / mask.resolution() + diagonal * (to.yaw - from.yaw).abs()
}
