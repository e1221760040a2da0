//! Puts the robot, and poses in any frame, on the map.

use super::{Frames, Placed, Stamp, Start, StartSource, flattened};
use crate::map::Pose;
use crate::{Failure, Status};

/// Answers by the latest transforms. It borrows nothing, so it also serves while a search runs.
#[derive(Clone, Debug)]
pub struct Locator {
    pub(super) frames: Frames,
    /// `None` without a map.
    pub(super) map_frame: Option<String>,
    pub(super) robot_frame: String,
    pub(super) click: Option<Result<Pose, Failure>>,
}

impl Locator {
    /// A pose in the map's frame.
    pub fn locate(&self, placed: &Placed, now: Stamp) -> Result<Pose, Failure> {
        let map = self.map_frame.as_ref().ok_or_else(|| Failure::new(Status::NoMap, "waiting for a map"))?;
        let frame = if placed.frame.is_empty() { map } else { &placed.frame };
        let to_map = self.frames.latest(map, frame, now).map_err(|error| Failure::new(Status::TfError, error))?;
        Ok(flattened(&(to_map * placed.pose)))
    }

    /// Where the robot is: by TF or, as long as TF is silent, by the last click.
    pub fn start(&self, now: Stamp) -> Result<Start, Failure> {
        match self.locate(&Placed::new(&self.robot_frame, Pose::default()), now) {
            Ok(pose) => Ok(Start { pose, source: StartSource::Tf }),
            Err(failure) if failure.status == Status::NoMap || self.frames.heard_moving() => Err(failure),
            Err(failure) => match self.click.clone() {
                Some(click) => click.map(|pose| Start { pose, source: StartSource::Click }),
                None => Err(Failure::new(Status::NoStart, format!("waiting for TF or an initialpose: {failure}"))),
            },
        }
    }
}
