//! Point clouds, in whatever layout their driver chose.

use nalgebra::Point3;

use super::MeasurementError;
use super::measurement::{Block, require};

/// A `sensor_msgs/PointField`: one of the numbers that each point has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PointField {
    /// Only `x`, `y` and `z` are read.
    pub name: String,
    /// Bytes from the start of the point.
    pub offset: u32,
    /// [`FLOAT32`](Self::FLOAT32) or [`FLOAT64`](Self::FLOAT64), for a field that is read.
    pub datatype: u8,
}

impl PointField {
    /// The `datatype` of an `f32`.
    pub const FLOAT32: u8 = 7;
    /// The `datatype` of an `f64`.
    pub const FLOAT64: u8 = 8;
}

/// The fields of a `sensor_msgs/PointCloud2`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PointCloud {
    /// The number of rows; 1 unless the cloud is organised as an image.
    pub height: u32,
    /// The points in a row.
    pub width: u32,
    /// The layout of a point.
    pub fields: Vec<PointField>,
    /// The byte order of the numbers.
    pub is_bigendian: bool,
    /// Bytes from one point to the next.
    pub point_step: u32,
    /// Bytes from one row to the next; 0 is taken as rows without padding.
    pub row_step: u32,
    /// The points.
    pub data: Vec<u8>,
}

impl PointCloud {
    /// The most points that a cloud may hold.
    pub const MAX_POINTS: u64 = 1 << 23;

    /// An unorganised cloud of these points.
    pub fn from_points(points: impl IntoIterator<Item = [f32; 3]>) -> Self {
        let data: Vec<u8> = points.into_iter().flatten().flat_map(f32::to_le_bytes).collect();
        let field =
            |(name, offset): (&str, u32)| PointField { name: name.into(), offset, datatype: PointField::FLOAT32 };
        let fields = [("x", 0), ("y", 4), ("z", 8)].map(field).into();
        Self { height: 1, width: (data.len() / 12) as u32, fields, point_step: 12, data, ..Self::default() }
    }

    pub(super) fn validate(&self) -> Result<(), MeasurementError> {
        let Self { height, width, point_step, row_step, .. } = *self;
        let (points, bytes) = (u64::from(width) * u64::from(height), self.data.len() as u64);
        require!(
            points <= Self::MAX_POINTS,
            "its {width} x {height} points are past the limit of {}",
            Self::MAX_POINTS
        );
        if points == 0 {
            require!(bytes == 0, "its width x height is 0, but its data has {bytes} bytes");
            return Ok(());
        }
        for name in AXES {
            let &PointField { offset, datatype, .. } = self.field(name)?;
            let is_float = matches!(datatype, PointField::FLOAT32 | PointField::FLOAT64);
            require!(is_float, "its field {name} has datatype {datatype}, not FLOAT32 or FLOAT64");
            let end = u64::from(offset) + if datatype == PointField::FLOAT32 { 4 } else { 8 };
            require!(end <= point_step.into(), "its field {name} ends at byte {end}, past point_step {point_step}");
        }
        let row = self.row_bytes();
        require!(row <= self.row_stride(), "its row_step {row_step} is less than width x point_step, {row}");
        let expected = self.row_stride() * u64::from(height);
        require!(bytes == expected, "its data has {bytes} bytes, but height x row_step is {expected}");
        Ok(())
    }

    pub(super) fn returns(&self, eye: Point3<f64>, take: &mut dyn FnMut(&Block)) {
        let [Ok(x), Ok(y), Ok(z)] = AXES.map(|name| self.field(name)) else { return };
        if self.data.is_empty() {
            return;
        }
        let (step, row, stride) = (self.point_step as usize, self.row_bytes() as usize, self.row_stride() as usize);
        let (row, stride) = if row == stride { (self.data.len(), self.data.len()) } else { (row, stride) };
        let is_packed = [x, y, z].iter().zip(0..).all(|(field, axis)| {
            (field.datatype, field.offset) == (PointField::FLOAT32, x.offset.wrapping_add(4 * axis))
        });
        let is_usual = is_packed && !self.is_bigendian && eye == Point3::origin();
        let (mut block, mut filled) = (Block::EMPTY, 0);
        for mut rest in self.data.chunks_exact(stride).map(|padded| &padded[..row]) {
            while !rest.is_empty() {
                let count = (rest.len() / step).min(Block::SIZE - filled);
                let points;
                (points, rest) = rest.split_at(count * step);
                if is_usual {
                    read_usual(points.chunks_exact(step), x.offset as usize, &mut block, filled);
                } else {
                    for ((axis, field), &eye) in block.axes.iter_mut().zip([x, y, z]).zip(eye.iter()) {
                        self.read_axis(points, field, eye, &mut axis[filled..]);
                    }
                }
                filled = (filled + count) % Block::SIZE;
                if filled == 0 {
                    take(&block);
                }
            }
        }
        block.axes[0][filled..].fill(f32::NAN);
        take(&block);
    }

    fn read_axis(&self, points: &[u8], field: &PointField, eye: f64, values: &mut [f32]) {
        let numbers = points[field.offset as usize..].chunks(self.point_step as usize);
        match (field.datatype, self.is_bigendian) {
            (PointField::FLOAT32, false) => decode(numbers, values, |bytes| f32::from_le_bytes(bytes) - eye as f32),
            (PointField::FLOAT32, true) => decode(numbers, values, |bytes| f32::from_be_bytes(bytes) - eye as f32),
            (_, false) => decode(numbers, values, |bytes| (f64::from_le_bytes(bytes) - eye) as f32),
            (_, true) => decode(numbers, values, |bytes| (f64::from_be_bytes(bytes) - eye) as f32),
        }
    }

    fn field(&self, name: &str) -> Result<&PointField, MeasurementError> {
        self.fields
            .iter()
            .find(|field| field.name == name)
            .ok_or_else(|| MeasurementError(format!("it has no field {name}")))
    }

    fn row_bytes(&self) -> u64 {
        u64::from(self.width) * u64::from(self.point_step)
    }

    fn row_stride(&self) -> u64 {
        if self.row_step == 0 { self.row_bytes() } else { self.row_step.into() }
    }
}

const AXES: [&str; 3] = ["x", "y", "z"];

/// Nearly every driver sends three little-endian `f32`s in a row, which one pass can read.
fn read_usual(points: std::slice::ChunksExact<u8>, offset: usize, block: &mut Block, first: usize) {
    let [xs, ys, zs] = block.axes.each_mut().map(|axis| &mut axis[first..]);
    for (((point, x), y), z) in points.zip(xs).zip(ys).zip(zs) {
        let numbers = point[offset..offset + 12].as_chunks().0;
        (*x, *y, *z) = (f32::from_le_bytes(numbers[0]), f32::from_le_bytes(numbers[1]), f32::from_le_bytes(numbers[2]));
    }
}

#[inline(always)]
fn decode<const N: usize>(numbers: std::slice::Chunks<u8>, values: &mut [f32], read: impl Fn([u8; N]) -> f32) {
    for (value, bytes) in values.iter_mut().zip(numbers) {
        *value = bytes.first_chunk().map_or(f32::NAN, |&bytes| read(bytes));
    }
}
