//! Boxes on a floor, and sensors that cast rays at them. It shares no code with the planner.

use std::f64::consts::{PI, TAU};

use gridway::sensor::{LaserScan, Measurement, PointCloud};
use nalgebra::{Isometry3, Point3, Translation3, UnitQuaternion, Vector3};

/// Half the width and half the height of a camera's image, one metre ahead of it.
pub const HALF_IMAGE: [f64; 2] = [0.7, 0.52];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Solid {
    pub min: Point3<f64>,
    pub max: Point3<f64>,
}

impl Solid {
    pub fn new(min: [f64; 3], max: [f64; 3]) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - Vector3::repeat(margin), max: self.max + Vector3::repeat(margin) }
    }

    /// How many of its own lengths a ray goes before it is inside.
    pub fn entry(&self, eye: Point3<f64>, ray: Vector3<f64>) -> Option<f64> {
        let [low, high] = [self.min, self.max].map(|corner| (corner - eye).component_div(&ray));
        Some(low.inf(&high).max().max(0.0)).filter(|&enter| enter <= low.sup(&high).min())
    }
}

/// A positive pitch looks down.
pub fn pose(at: [f64; 3], pitch: f64, yaw: f64) -> Isometry3<f64> {
    Isometry3::from_parts(Translation3::from(at), UnitQuaternion::from_euler_angles(0.0, pitch, yaw))
}

fn cast(sensor: &Isometry3<f64>, ray: Vector3<f64>, solids: &[Solid]) -> f64 {
    let (eye, ray) = (Point3::from(sensor.translation.vector), sensor * ray);
    let floor = if ray.z < -1e-9 { -eye.z / ray.z } else { f64::INFINITY };
    solids.iter().filter_map(|solid| solid.entry(eye, ray)).fold(floor, f64::min)
}

/// Reads +Inf for whatever is out of its range, near or far, as many scanners do.
pub fn laser(sensor: &Isometry3<f64>, rays: usize, range_min: f32, solids: &[Solid]) -> LaserScan {
    let range = |ray: usize| {
        let (sin, cos) = (ray as f64 * TAU / rays as f64 - PI).sin_cos();
        let range = cast(sensor, Vector3::new(cos, sin, 0.0), solids) as f32;
        if (range_min..10.0).contains(&range) { range } else { f32::INFINITY }
    };
    let (angle_min, angle_increment) = (-PI as f32, (TAU / rays as f64) as f32);
    LaserScan { angle_min, angle_increment, range_min, range_max: 10.0, ranges: (0..rays).map(range).collect() }
}

/// The points that a camera looking along x sees, in its own frame.
pub fn depth_image(sensor: &Isometry3<f64>, [width, height]: [usize; 2], solids: &[Solid]) -> Vec<[f32; 3]> {
    let across = |index: usize, count: usize| 1.0 - 2.0 * index as f64 / (count - 1) as f64;
    let point = |pixel: usize| {
        let [left, up] = [across(pixel % width, width), across(pixel / width, height)];
        let ray = Vector3::new(1.0, left * HALF_IMAGE[0], up * HALF_IMAGE[1]);
        (ray * cast(sensor, ray, solids)).cast().into()
    };
    (0..width * height).map(point).collect()
}

pub fn cloud(points: impl IntoIterator<Item = [f32; 3]>) -> Measurement {
    Measurement::Cloud(PointCloud::from_points(points))
}
