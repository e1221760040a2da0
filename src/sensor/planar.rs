//! Laser scans and range finders, read by REP 117.

use std::f32::consts::TAU;

use super::measurement::{Block, require};
use super::{MeasurementError, Source};

/// The fields of a `sensor_msgs/LaserScan` that place its readings.
#[derive(Clone, Debug, PartialEq)]
pub struct LaserScan {
    /// The direction of the first reading, in radians.
    pub angle_min: f32,
    /// The angle from one reading to the next.
    pub angle_increment: f32,
    /// Shorter readings say nothing, and nothing nearer is cleared.
    pub range_min: f32,
    /// A reading of just this, or of +Inf, met nothing. One between the two says nothing.
    pub range_max: f32,
    /// The distances, in metres.
    pub ranges: Vec<f32>,
}

impl LaserScan {
    /// The most readings that a scan may hold.
    pub const MAX_READINGS: usize = 100_000;

    pub(super) fn validate(&self) -> Result<(), MeasurementError> {
        let are_finite = self.angle_min.is_finite() && self.angle_increment.is_finite();
        require!(are_finite, "its angle_min and angle_increment must be finite");
        require!(
            (0.0..self.range_max).contains(&self.range_min),
            "its range_min must be at least 0 and below range_max"
        );
        require!(self.ranges.len() <= Self::MAX_READINGS, "its readings are past the limit of 100,000");
        Ok(())
    }

    pub(super) fn returns(&self, source: &Source) -> impl Iterator<Item = [f64; 2]> {
        self.ranges.iter().enumerate().filter_map(|(index, &range)| {
            let range = if range == self.range_max || range == f32::INFINITY {
                source.inf_is_valid.then_some(Block::OPEN)
            } else {
                (self.range_min..self.range_max).contains(&range).then_some(range.into())
            };
            Some(polar(range?, f64::from(self.angle_min) + index as f64 * f64::from(self.angle_increment)))
        })
    }
}

/// The fields of a `sensor_msgs/Range`: the nearest thing somewhere in a cone around the x axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    /// The cone's whole width, in radians.
    pub field_of_view: f32,
    /// The least distance measured. A switch, which only says whether something is there, has it equal to the greatest.
    pub min_range: f32,
    /// The greatest distance measured.
    pub max_range: f32,
    /// The distance. -Inf is something too near to measure, and +Inf is nothing.
    pub range: f32,
}

impl Range {
    const MAX_RAYS: f64 = 16384.0;

    pub(super) fn validate(&self) -> Result<(), MeasurementError> {
        require!((0.0..=TAU).contains(&self.field_of_view), "its field_of_view must be from 0 to 2 pi");
        let are_ordered = (0.0..=self.max_range).contains(&self.min_range) && self.min_range.is_finite();
        require!(are_ordered && self.max_range > 0.0, "its min_range must be from 0 to a max_range above 0");
        Ok(())
    }

    /// What is too near to measure is marked at `min_range`, so clearing must reach a little past both limits.
    pub(super) fn limits(&self) -> [f32; 2] {
        [0.99 * self.min_range, 1.01 * self.max_range + 0.002]
    }

    /// The whole arc, as the echo may have come from any part of it.
    pub(super) fn returns(&self, source: &Source, spacing: f64) -> impl Iterator<Item = [f64; 2]> {
        let range = if self.range == f32::NEG_INFINITY {
            Some(self.min_range.into())
        } else if self.range >= self.max_range {
            source.clear_on_max_reading.then_some(Block::OPEN)
        } else {
            (self.range >= self.min_range).then_some(self.range.into())
        };
        let width = f64::from(self.field_of_view);
        range.into_iter().flat_map(move |range: f64| {
            let reach = range.min(self.max_range.into()).min(source.obstacle_max_range.max(source.raytrace_max_range));
            let gaps = (width * reach / spacing).ceil().clamp(1.0, Self::MAX_RAYS);
            (0..=gaps as u32).map(move |ray| polar(range, width * (f64::from(ray) / gaps - 0.5)))
        })
    }
}

fn polar(range: f64, angle: f64) -> [f64; 2] {
    let (sin, cos) = angle.sin_cos();
    [range * cos, range * sin]
}
