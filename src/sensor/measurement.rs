//! One message of any sensor, and its returns as points.

use nalgebra::Point3;

use super::{DataType, LaserScan, PointCloud, Range, Source};

/// One message of a sensor.
#[derive(Clone, Debug, PartialEq)]
pub enum Measurement {
    /// One turn of a laser scanner.
    Scan(LaserScan),
    /// A frame of a depth camera, or a turn of a 3D lidar.
    Cloud(PointCloud),
    /// One distance from a sonar or an infrared range finder.
    Range(Range),
}

/// Why a measurement was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct MeasurementError(pub(crate) String);

/// Returns early with a [`MeasurementError`] unless the condition holds.
macro_rules! require {
    ($condition:expr, $($reason:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::sensor::MeasurementError(format!($($reason)*)));
        }
    };
}
pub(super) use require;

impl Measurement {
    /// The message that it came as.
    pub fn data_type(&self) -> DataType {
        match self {
            Self::Scan(_) => DataType::LaserScan,
            Self::Cloud(_) => DataType::PointCloud2,
            Self::Range(_) => DataType::Range,
        }
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Scan(scan) => size_of_val(&*scan.ranges),
                Self::Cloud(cloud) => {
                    cloud.data.len() + cloud.fields.iter().map(|f| size_of_val(f) + f.name.len()).sum::<usize>()
                }
                Self::Range(_) => 0,
            }
    }

    /// Refuses a measurement that is malformed or past a limit.
    pub fn validate(&self) -> Result<(), MeasurementError> {
        match self {
            Self::Scan(scan) => scan.validate(),
            Self::Cloud(cloud) => cloud.validate(),
            Self::Range(range) => range.validate(),
        }
    }

    /// Whether every ray lies in the xy plane of its frame.
    pub(super) fn is_planar(&self) -> bool {
        !matches!(self, Self::Cloud(_))
    }

    /// The distances between which the sensor says that it can measure.
    pub(super) fn limits(&self) -> [f32; 2] {
        match self {
            Self::Scan(scan) => [scan.range_min, scan.range_max],
            Self::Cloud(_) => [0.0, f32::INFINITY],
            Self::Range(range) => range.limits(),
        }
    }

    /// Gives the returns of a valid measurement, in its own axes and measured from `eye`. A cone becomes rays that are
    /// `spacing` metres apart.
    pub(super) fn returns(&self, source: &Source, eye: Point3<f64>, spacing: f64, take: &mut dyn FnMut(&Block)) {
        match self {
            Self::Scan(scan) => Block::gather(scan.returns(source), take),
            Self::Cloud(cloud) => cloud.returns(eye, take),
            Self::Range(range) => Block::gather(range.returns(source, spacing), take),
        }
    }
}

/// A few points, axis by axis, for the vector units. Those that are not finite say nothing.
pub(super) struct Block {
    pub axes: [[f32; Self::SIZE]; 3],
}

impl Block {
    pub const SIZE: usize = 256;
    pub const EMPTY: Self = Self { axes: [[f32::NAN; Self::SIZE]; 3] };
    /// Where a ray that met nothing is said to end: past every range that a source may have.
    pub const OPEN: f64 = 2000.0;

    fn gather(points: impl Iterator<Item = [f64; 2]>, take: &mut dyn FnMut(&Self)) {
        let mut points = points.peekable();
        while points.peek().is_some() {
            let mut block = Self::EMPTY;
            for (index, [x, y]) in points.by_ref().take(Self::SIZE).enumerate() {
                [block.axes[0][index], block.axes[1][index], block.axes[2][index]] = [x as f32, y as f32, 0.0];
            }
            take(&block);
        }
    }
}
