//! A planner with sensors, in a hall of 10 x 10 m.

use gridway::map::{Cell, Geometry, OccupancyMap, Point, Pose};
use gridway::sensor::{Measurement, Source, Viewpoint};
use gridway::{Params, Planner};
use nalgebra::Isometry3;

use crate::stage::{Solid, cloud, depth_image, laser, pose};

pub fn hall(origin: Pose, resolution: f64, value: impl Fn(Point) -> i8) -> OccupancyMap {
    let side = (10.0 / resolution) as u64;
    let geometry = Geometry::new(side, side, resolution, origin).unwrap();
    OccupancyMap::new(geometry, geometry.bounds().cells().map(|cell| value(geometry.centre(cell))).collect()).unwrap()
}

/// The sources `a`, with these settings, and `b` and `c`, with the defaults.
pub fn with_sources(source: Source, params: Params) -> Params {
    let sensors = [("a", source), ("b", Source::default()), ("c", Source::default())];
    Params { sensors: sensors.map(|(name, source)| (name.to_owned(), source)).into(), ..params }
}

pub struct Rig(pub Planner);

impl Rig {
    pub fn new(source: Source) -> Self {
        Self::on(hall(Pose::default(), 0.05, |_| 0), with_sources(source, Params::default()))
    }

    pub fn on(map: OccupancyMap, params: Params) -> Self {
        let mut planner = Planner::new(params);
        planner.set_map(map);
        Self(planner)
    }

    pub fn take(&mut self, source: &str, measurement: &Measurement, sensor: Isometry3<f64>) -> bool {
        self.0.observe(source, measurement, &Viewpoint::new(sensor)).unwrap()
    }

    pub fn scan(&mut self, source: &str, at: [f64; 3], solids: &[Solid]) -> bool {
        let sensor = pose(at, 0.0, 0.0);
        self.take(source, &Measurement::Scan(laser(&sensor, 720, 0.1, solids)), sensor)
    }

    pub fn film(&mut self, source: &str, sensor: Isometry3<f64>, solids: &[Solid]) -> bool {
        self.take(source, &cloud(depth_image(&sensor, [160, 120], solids)), sensor)
    }

    pub fn is_marked(&self, cell: Cell) -> bool {
        self.0.scene().terrain(None).unwrap().is_marked(cell)
    }

    /// The centres of the marked cells.
    pub fn marks(&self) -> Vec<Point> {
        let terrain = self.0.scene().terrain(None).unwrap();
        let geometry = terrain.map().geometry();
        geometry.bounds().cells().filter(|&cell| terrain.is_marked(cell)).map(|cell| geometry.centre(cell)).collect()
    }
}
