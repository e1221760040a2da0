//! A camera and a lidar that drive through a furnished room, with a centimetre of noise.

use std::f64::consts::TAU;

use gridway::Params;
use gridway::map::{Geometry, OccupancyMap, Pose};
use gridway::sensor::{DataType, PointCloud, PointField, Source};
use nalgebra::{Isometry3, Point3, Vector3};

pub const FRAMES: usize = 12;

#[derive(Clone, Copy)]
pub struct Sensor {
    pub name: &'static str,
    pub is_lidar: bool,
    pub size: [usize; 2],
    /// The metres within which it marks. It clears half a metre further.
    pub range: f64,
}

pub const SENSORS: [Sensor; 6] = [
    Sensor { name: "camera 640x480", is_lidar: false, size: [640, 480], range: 2.5 },
    Sensor { name: "camera 2024x1518", is_lidar: false, size: [2024, 1518], range: 2.5 },
    Sensor { name: "camera 640x480 to 6 m", is_lidar: false, size: [640, 480], range: 6.0 },
    Sensor { name: "lidar 128x1000", is_lidar: true, size: [128, 1000], range: 2.5 },
    Sensor { name: "lidar 128x10000", is_lidar: true, size: [128, 10_000], range: 2.5 },
    Sensor { name: "lidar 128x1000 to 10 m", is_lidar: true, size: [128, 1000], range: 10.0 },
];

/// 30 x 30 m with nothing on it, so that all that is seen is news.
pub fn empty_map() -> OccupancyMap {
    let geometry = Geometry::new(600, 600, 0.05, Pose::default()).expect("a sound size");
    OccupancyMap::new(geometry, vec![0; geometry.cell_count()]).expect("data of that size")
}

impl Sensor {
    pub fn params(&self) -> Params {
        let (obstacle_max_range, raytrace_max_range) = (self.range, self.range + 0.5);
        let source =
            Source { data_type: DataType::PointCloud2, obstacle_max_range, raytrace_max_range, ..Source::default() };
        Params { sensors: [("cloud".to_owned(), source)].into(), ..Params::default() }
    }

    /// The sensor's pose and its cloud, of 16 bytes a point. Between frames it moves 0.1 m, and so does a person.
    pub fn frame(&self, frame: usize) -> (Isometry3<f64>, PointCloud) {
        let moved = 0.1 * frame as f64;
        let pitch = if self.is_lidar { 0.0 } else { 0.3 };
        let pose = Isometry3::new(Vector3::new(14.0 + moved, 15.0, 0.7), Vector3::new(0.0, pitch, 0.1 * moved));
        let solids = [
            [[16.6, 15.3, 0.0], [17.3, 16.4, 0.8]],
            [[16.2, 13.4, 0.0], [17.0, 14.4, 1.8]],
            [[15.7 + moved, 14.3 + moved / 2.0, 0.0], [16.0 + moved, 14.8 + moved / 2.0, 1.7]],
            [[12.0, 16.5, 0.0], [15.5, 17.0, 2.0]],
            [[13.0, 12.8, 0.6], [14.8, 13.6, 0.75]],
        ];
        let (mut random, [fast, slow]) = (fastrand::Rng::with_seed(frame as u64), self.size);
        let mut data = Vec::with_capacity(16 * fast * slow);
        for index in 0..fast * slow {
            let [a, b] = [(index % fast) as f64 / fast as f64 - 0.5, (index / fast) as f64 / slow as f64 - 0.5];
            // A lidar fires all its beams, and then turns.
            let ray = match self.is_lidar {
                true => Vector3::new((TAU * b).cos(), (TAU * b).sin(), (0.785 * a).tan()).normalize(),
                false => Vector3::new(1.0, -1.4 * a, -1.05 * b).normalize(),
            };
            let crossings = |solid: &[[f64; 3]; 2]| {
                let [low, high] =
                    solid.map(|at| (Point3::from(at).coords - pose.translation.vector).component_div(&(pose * ray)));
                (low.inf(&high).max(), low.sup(&high).min())
            };
            let wall = crossings(&[[8.0, 10.0, 0.0], [22.0, 20.0, 3.0]]).1;
            let entries = solids.iter().map(crossings).filter(|&(enter, leave)| 0.0 < enter && enter <= leave);
            let point =
                ray * (entries.fold(wall, |nearest, (enter, _)| nearest.min(enter)) + 0.02 * (random.f64() - 0.5));
            data.extend([point.x, point.y, point.z, 0.0].iter().flat_map(|&value| (value as f32).to_le_bytes()));
        }
        let field =
            |(name, offset): (&str, u32)| PointField { name: name.into(), offset, datatype: PointField::FLOAT32 };
        let (width, height, fields) = (fast as u32, slow as u32, [("x", 0), ("y", 4), ("z", 8)].map(field).into());
        (pose, PointCloud { width, height, fields, is_bigendian: false, point_step: 16, row_step: 16 * width, data })
    }
}
