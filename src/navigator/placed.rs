//! Poses as they arrive: checked, in a frame of the sender's choice, and waiting to be put on the map.

use std::time::Duration;

use nalgebra::{Isometry3, Quaternion, UnitQuaternion, Vector3};

use crate::Failure;
use crate::map::{MAX_COORDINATE, Pose};

/// Lets a quaternion typed as 0.7, 0.7 pass.
const NORM_TOLERANCE: f64 = 0.02;

/// A pose in a named frame. An empty name means the map's frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Placed {
    /// The frame's name.
    pub frame: String,
    /// In that frame.
    pub pose: Isometry3<f64>,
}

impl Placed {
    /// A pose on the floor of `frame`.
    pub fn new(frame: &str, pose: Pose) -> Self {
        let translation = pose.position.coords.push(0.0);
        Self { frame: frame.to_owned(), pose: Isometry3::new(translation, Vector3::z() * pose.yaw) }
    }
}

/// Why numbers were refused as a pose or a transform.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says what it is")]
pub enum PoseError {
    #[error("its position must be finite and within {MAX_COORDINATE:e} m, not {0:?}")]
    Position([f64; 3]),
    #[error("its orientation must be a unit quaternion, not {0:?}")]
    Orientation([f64; 4]),
}

/// Checks a position and an `[x, y, z, w]` quaternion, of which all zeros means no rotation.
pub fn checked_isometry(position: [f64; 3], orientation: [f64; 4]) -> Result<Isometry3<f64>, PoseError> {
    if !position.iter().all(|value| value.abs() <= MAX_COORDINATE) {
        return Err(PoseError::Position(position));
    }
    let quaternion = Quaternion::from(orientation);
    let rotation = if orientation == [0.0; 4] {
        UnitQuaternion::identity()
    } else if (quaternion.norm() - 1.0).abs() <= NORM_TOLERANCE {
        UnitQuaternion::new_normalize(quaternion)
    } else {
        return Err(PoseError::Orientation(orientation));
    };
    Ok(Isometry3::from_parts(position.into(), rotation))
}

/// A pose as seen from above.
pub fn flattened(pose: &Isometry3<f64>) -> Pose {
    let forward = pose.rotation * Vector3::x();
    Pose::new(pose.translation.x, pose.translation.y, forward.y.atan2(forward.x))
}

/// Holds the goal or the clicked start. A newcomer replaces the pose in force only once it is placed on the map.
#[derive(Debug, Default)]
pub(super) struct Slot {
    settled: Option<Pose>,
    newcomer: Option<Newcomer>,
}

#[derive(Debug)]
struct Newcomer {
    placed: Placed,
    arrived: Duration,
    failure: Option<Failure>,
}

impl Slot {
    pub fn offer(&mut self, placed: Placed, uptime: Duration) {
        self.newcomer = Some(Newcomer { placed, arrived: uptime, failure: None });
    }

    /// Tries to place the newcomer, and returns the news: success, or the first failure beside a pose in force.
    ///
    /// Beside a pose in force it waits only `patience`, lest it take over long after it was sent.
    pub fn settle(
        &mut self,
        locate: impl FnOnce(&Placed) -> Result<Pose, Failure>,
        uptime: Duration,
        patience: Duration,
    ) -> Option<Result<(), Failure>> {
        let in_force = self.settled.is_some();
        self.newcomer.take_if(|new| in_force && new.failure.is_some() && uptime - new.arrived > patience);
        let newcomer = self.newcomer.as_mut()?;
        match locate(&newcomer.placed) {
            Ok(pose) => {
                *self = Self { settled: Some(pose), newcomer: None };
                Some(Ok(()))
            }
            Err(failure) => (newcomer.failure.replace(failure.clone()).is_none() && in_force).then_some(Err(failure)),
        }
    }

    /// The pose in force, or why the only one on offer is not.
    pub fn get(&self) -> Option<Result<Pose, Failure>> {
        self.settled.map(Ok).or_else(|| self.newcomer.as_ref()?.failure.clone().map(Err))
    }

    pub fn pose(&self) -> Option<Pose> {
        self.settled
    }

    pub fn has_newcomer(&self) -> bool {
        self.newcomer.is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.settled.is_none() && self.newcomer.is_none()
    }

    /// Makes the pose in force wait to be placed again, when the map has left `frame` for another.
    pub fn unsettle(&mut self, frame: &str, uptime: Duration) {
        if let Some(pose) = self.settled.take() {
            self.offer(Placed::new(frame, pose), uptime);
        }
    }
}
