//! A laser scan as rays on the map.

use nalgebra::{Isometry3, Point3};

use crate::Params;
use crate::map::{MapError, Outline, Point};

/// The fields of a `sensor_msgs/LaserScan` that place its readings.
#[derive(Clone, Copy, Debug)]
pub struct Laser<'a> {
    pub angle_min: f32,
    pub angle_increment: f32,
    pub range_min: f32,
    pub range_max: f32,
    pub ranges: &'a [f32],
}

/// What one reading tells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Space is empty from the scan's origin to here.
    pub clear_to: Point,
    /// Where an obstacle is, if one was seen near enough to be marked.
    pub hit: Option<Point>,
}

/// One sweep of a range sensor, in the map's frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Scan {
    pub origin: Point,
    pub rays: Vec<Ray>,
}

impl Scan {
    /// The most readings that a scan may hold.
    pub const MAX_READINGS: usize = 100_000;

    /// Reads a scan by REP 117. +Inf saw nothing, so it clears. NaN (an error), -Inf (too near to
    /// measure) and numbers outside the sensor's range neither mark nor clear.
    pub fn from_laser(sensor_to_map: &Isometry3<f64>, laser: &Laser, params: &Params) -> Result<Self, MapError> {
        if !(laser.angle_min.is_finite() && laser.angle_increment.is_finite()) {
            return Err(MapError::Scan("angle_min and angle_increment must be finite"));
        }
        if !(0.0..laser.range_max).contains(&laser.range_min) {
            return Err(MapError::Scan("range_min must be at least 0 and below range_max"));
        }
        if laser.ranges.len() > Self::MAX_READINGS {
            return Err(MapError::Scan("readings are past the limit of 100,000"));
        }
        if !sensor_to_map.to_homogeneous().iter().all(|value| value.is_finite()) {
            return Err(MapError::Scan("pose must be finite"));
        }
        let marking = params.obstacle_min_range..=params.obstacle_max_range;
        let ray = |(index, &range): (usize, &f32)| {
            let is_seen = range.is_finite() && (laser.range_min..=laser.range_max).contains(&range);
            (is_seen || range == f32::INFINITY).then(|| {
                let (sin, cos) =
                    (f64::from(laser.angle_min) + index as f64 * f64::from(laser.angle_increment)).sin_cos();
                let at = |range: f64| (sensor_to_map * Point3::new(range * cos, range * sin, 0.0)).xy();
                let range = f64::from(range.min(laser.range_max));
                Ray {
                    clear_to: at(range.min(params.raytrace_max_range)),
                    hit: (is_seen && marking.contains(&range)).then(|| at(range)),
                }
            })
        };
        let rays = laser.ranges.iter().enumerate().filter_map(ray).collect();
        Ok(Self { origin: sensor_to_map.translation.vector.xy().into(), rays })
    }

    /// Forgets the hits on the robot's own body, whose outline is in the robot's frame.
    pub fn overlook(&mut self, body: &Outline, robot_to_map: &Isometry3<f64>) {
        let height = robot_to_map.translation.z;
        for ray in &mut self.rays {
            ray.hit.take_if(|hit| {
                body.contains(robot_to_map.inverse_transform_point(&Point3::new(hit.x, hit.y, height)).xy())
            });
        }
    }
}
