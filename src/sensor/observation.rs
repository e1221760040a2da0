//! A measurement, placed in the world and reduced to what marking and clearing need.

use fearless_simd::{Level, dispatch, f32x16, i32x16, prelude::*};
use nalgebra::{Isometry3, Matrix3, Point3, Vector3};

use super::hits::Hits;
use super::measurement::{Block, require};
use super::range_image::{DEPTH, Evidence, GRAZE, HALF_HEIGHT, RangeImage};
use super::{Lattice, Measurement, MeasurementError, Source, Voxel};
use crate::map::Point;

/// The most voxels that one measurement may mark.
const MAX_HITS: usize = 500_000;
/// A return within this many metres of the floor is the floor.
const FLOOR: f32 = 0.03;
/// A hit is taken this much deeper, so that a face on the edge of a cell marks the cell behind it.
const SKIN: f32 = 2e-4;
/// Within this many metres, what is under a camera's view is in its blind spot.
const BLIND_SPOT: f32 = 1.5;

/// Where a measurement was taken. All is in the map's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// The pose of the frame that the measurement is given in.
    pub frame: Isometry3<f64>,
    /// Where a cloud's rays start, if not at that frame's origin.
    pub eye: Option<Point3<f64>>,
    /// The pose of `robot_frame`. Without it, nothing is known to be under the body.
    pub robot: Option<Isometry3<f64>>,
    /// A pose on the floor under the robot, tilted as the robot is.
    pub floor: Isometry3<f64>,
}

impl Viewpoint {
    /// A sensor at this pose, over a floor at height 0, with no robot.
    pub fn new(frame: Isometry3<f64>) -> Self {
        Self { frame, eye: None, robot: None, floor: Isometry3::identity() }
    }
}

/// What one measurement shows, in the places of a [`Lattice`].
pub(super) struct Observation {
    pub eye: Point3<f64>,
    /// Beyond this level distance it says nothing.
    pub reach: f64,
    pub hits: Hits,
    image: RangeImage,
    /// Marks nearer than this cannot be seen.
    least_range: f32,
    /// The distances between which marks are cleared; empty for a source that does not clear.
    clearing: [f32; 2],
    /// The top of the height band, from the sensor.
    ceiling: f32,
    is_planar: bool,
}

/// Which returns mark, in the lattice's axes and from the sensor.
struct Filter {
    rotation: Matrix3<f32>,
    /// The sensor's height over a level floor under the robot.
    height: f32,
    /// The robot's own up, and the sensor's height along it. The floor is level if the robot has only tipped, and tilted
    /// if it is on a ramp. Neither marks, and a return that is in the band by either does.
    up: Vector3<f32>,
    tilted_height: f32,
    band: [f32; 2],
    /// A return nearer than this to either floor marks nothing.
    floor_clearance: f32,
    ranges: [f32; 2],
    eye_voxel: Voxel,
    eye_fraction: [f32; 3],
    voxels_per_metre: [f32; 3],
}

impl Observation {
    pub fn new(
        measurement: &Measurement,
        source: &Source,
        view: &Viewpoint,
        lattice: &Lattice,
    ) -> Result<Self, MeasurementError> {
        measurement.validate()?;
        let eye = view.eye.filter(|_| !measurement.is_planar()).unwrap_or(view.frame.translation.vector.into());
        let is_finite = |pose: &Isometry3<f64>| pose.to_homogeneous().iter().all(|value| value.is_finite());
        let are_finite = is_finite(&view.frame) && is_finite(&view.floor) && eye.iter().all(|value| value.is_finite());
        require!(are_finite, "its pose must be finite");
        let own_eye = view.eye.map_or(Point3::origin(), |eye| view.frame.inverse_transform_point(&eye));
        let eye = lattice.to_world.inverse_transform_point(&eye);
        let filter = Filter::new(measurement, source, view, lattice, eye);

        let [least, most] = measurement.limits();
        let reach = (source.obstacle_max_range.max(source.raytrace_max_range) as f32).min(most).clamp(0.0, 1000.0);
        let clearing = [least.max(source.raytrace_min_range as f32), most.min(source.raytrace_max_range as f32)];
        let tilt = filter.rotation.column(2);
        let steepest = if measurement.is_planar() { tilt.xy().norm() / (tilt.xy().norm() + tilt.z.abs()) } else { 1.0 };
        let mut observation = Self {
            eye,
            reach: reach.into(),
            hits: Hits::default(),
            image: RangeImage::new(lattice.side as f32, reach, steepest),
            least_range: least.max(source.obstacle_min_range as f32),
            clearing: if source.clearing { clearing } else { [f32::INFINITY, 0.0] },
            ceiling: filter.band[1] - filter.height,
            is_planar: measurement.is_planar(),
        };
        let level = Level::new();
        if lattice.holds(eye) {
            let mut take = |block: &Block| dispatch!(level, simd => observation.add(simd, block, &filter));
            measurement.returns(source, own_eye, lattice.side / 2.0, &mut take);
        }
        dispatch!(level, _simd => observation.image.finish());
        require!(observation.hits.len() <= MAX_HITS, "it would mark more than the limit of {MAX_HITS} voxels");
        Ok(observation)
    }

    /// What it says of a mark, made by its own source or by another.
    pub fn evidence(&self, place: Point3<f64>, is_own: bool) -> Evidence {
        // A scanner's own marks lie in its plane, which wobbles as the robot drives.
        let graze = if is_own && self.is_planar { [HALF_HEIGHT; 2] } else { GRAZE };
        let mark = (place - self.eye).cast::<f32>();
        let (level, distance) = (mark.xy().norm(), mark.norm());
        if f64::from(level) > self.reach {
            return Evidence::Unseen;
        }
        let is_cleared = distance >= self.clearing[0] && level <= self.clearing[1];
        let is_in_blind_spot = || !self.is_planar && level < BLIND_SPOT && self.image.is_below_view(mark);
        match self.image.evidence(mark, graze) {
            Evidence::Gone if is_cleared => Evidence::Gone,
            Evidence::Present => Evidence::Present,
            _ if distance < self.least_range || is_in_blind_spot() => Evidence::TooNear,
            _ => Evidence::Unseen,
        }
    }

    /// The ends of level lines along which it saw through space, each stopping `short` of any obstacle.
    pub fn clear_lines(&self, short: f64) -> impl Iterator<Item = [Point; 2]> {
        let [from, limit] = self.clearing;
        self.image.spokes(self.ceiling).filter_map(move |spoke| {
            let to = spoke.reach.min(spoke.obstacle - short as f32).min(limit);
            (from < to).then(|| [from, to].map(|along| self.eye.xy() + (spoke.direction * along).cast()))
        })
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, block: &Block, filter: &Filter) {
        let [xs, ys, zs] = &block.axes;
        for ((x, y), z) in xs.chunks_exact(16).zip(ys.chunks_exact(16)).zip(zs.chunks_exact(16)) {
            let (x, y, z) = (f32x16::from_slice(simd, x), f32x16::from_slice(simd, y), f32x16::from_slice(simd, z));
            // Drivers write a missing return as NaN, as an infinity or as the origin.
            let square = x * x + y * y + z * z;
            let is_valid = square.simd_gt(1e-6) & square.simd_lt(f32::MAX);
            if !is_valid.any_true() {
                continue;
            }
            let one = f32x16::splat(simd, 1.0);
            let own = [is_valid.select(x, one), is_valid.select(y, one), is_valid.select(z, one)];
            let turn = &filter.rotation;
            let ray @ [x, y, z] = [
                dot(own, [turn.m11, turn.m12, turn.m13]),
                dot(own, [turn.m21, turn.m22, turn.m23]),
                dot(own, [turn.m31, turn.m32, turn.m33]),
            ];
            let (level, range) = ((x * x + y * y).sqrt(), is_valid.select(square, one).sqrt());

            let (height, tilted_height) = (z + filter.height, dot(ray, filter.up.into()) + filter.tilted_height);
            let off_floor = height.abs().min(tilted_height.abs());
            let is_solid = is_valid
                & off_floor.simd_ge(filter.floor_clearance)
                & height.max(tilted_height).simd_ge(filter.band[0])
                & height.min(tilted_height).simd_le(filter.band[1]);
            // The floor just behind a low mark must not be taken for the mark.
            let is_floor = off_floor.simd_lt(FLOOR.min(filter.floor_clearance));
            self.image.add(ray, level, is_floor.select(range + 3.0 * DEPTH, range), is_solid, is_valid);

            let is_hit = is_solid & range.simd_ge(filter.ranges[0]) & level.simd_le(filter.ranges[1]);
            if is_hit.any_true() {
                let deeper = is_hit.select(f32x16::splat(simd, SKIN) / range + 1.0, f32x16::splat(simd, 0.0));
                self.add_hits([x * deeper, y * deeper, z * deeper], is_hit.to_bitmask(), filter);
            }
        }
    }

    /// `lanes` has a bit for each ray that hit.
    #[inline(always)]
    fn add_hits<S: Simd>(&mut self, rays: [f32x16<S>; 3], mut lanes: u64, filter: &Filter) {
        // Neighbouring rays mostly end in the same voxel, and then the first will do.
        let (mut voxels, mut repeats) = ([[0; 16]; 3], lanes << 1);
        for axis in 0..3 {
            let along = rays[axis] * filter.voxels_per_metre[axis] + filter.eye_fraction[axis];
            let voxel = along.floor().to_int::<i32x16<S>>() + filter.eye_voxel[axis];
            repeats &= voxel.simd_eq(voxel.rotate_elements_right::<1>()).to_bitmask();
            voxels[axis] = voxel.to_array();
        }
        lanes &= !repeats;
        while lanes != 0 && self.hits.len() <= MAX_HITS {
            let lane = lanes.trailing_zeros() as usize % 16;
            lanes &= lanes - 1;
            let voxel = [voxels[0][lane], voxels[1][lane], voxels[2][lane]];
            self.hits.add(voxel, || self.eye + Vector3::new(rays[0][lane], rays[1][lane], rays[2][lane]).cast());
        }
    }
}

impl Filter {
    fn new(measurement: &Measurement, source: &Source, view: &Viewpoint, lattice: &Lattice, eye: Point3<f64>) -> Self {
        let floor = lattice.to_world.inv_mul(&view.floor);
        let (up, over_floor) = (floor.rotation * Vector3::z(), eye.coords - floor.translation.vector);
        let (lowest, usual) = (source.min_obstacle_height, Source::default().min_obstacle_height);
        // A scanner that TF puts in the floor is higher than TF says, and must not be blinded by that.
        let is_sunk = measurement.is_planar() && lowest <= usual && up.dot(&over_floor) < usual + 0.01;
        let scaled = lattice.scaled(eye);
        Self {
            rotation: lattice.to_world.inv_mul(&view.frame).rotation.to_rotation_matrix().into_inner().cast(),
            height: over_floor.z as f32,
            up: up.cast(),
            tilted_height: up.dot(&over_floor) as f32,
            band: [if is_sunk { f32::NEG_INFINITY } else { lowest as f32 }, source.max_obstacle_height as f32],
            floor_clearance: if is_sunk || lowest < 0.0 { 0.0 } else { FLOOR.max(lowest as f32) },
            ranges: match source.marking {
                true => [source.obstacle_min_range as f32, source.obstacle_max_range.min(1000.0) as f32 + SKIN],
                false => [f32::INFINITY, 0.0],
            },
            eye_voxel: lattice.voxel_at(eye),
            eye_fraction: scaled.map(|along| (along - along.floor()) as f32),
            voxels_per_metre: lattice.scaled(Point3::new(1.0, 1.0, 1.0)).map(|along| along as f32),
        }
    }
}

#[inline(always)]
fn dot<S: Simd>([x, y, z]: [f32x16<S>; 3], other: [f32; 3]) -> f32x16<S> {
    x * other[0] + y * other[1] + z * other[2]
}
