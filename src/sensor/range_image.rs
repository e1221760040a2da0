//! How far each direction from a sensor is clear.
//!
//! Tracing every ray through a grid costs the number of rays times their length. Here each ray is stored once, by its
//! direction, and each mark looks up the few rays that come near it.
//!
//! Directions are "diamond" angles, such as y / (|x| + |y|): in the order of true angles, but one division to compute.

use fearless_simd::{f32x16, mask32x16, prelude::*, u32x16};
use nalgebra::{Vector2, Vector3};

/// A pixel is its nearest ray: from the top, the nearness in millimetres, whether it ended on an obstacle, and where
/// in the pixel it points. So the greater of two is the nearer, and 0 is no ray.
type Pixel = u32;
const FINE_BITS: u32 = 5;
const FINE: u32 = 1 << FINE_BITS;
const SOLID: u32 = 1 << (2 * FINE_BITS);
const RANGE_SHIFT: u32 = 2 * FINE_BITS + 1;
const FARTHEST: u32 = u32::MAX >> RANGE_SHIFT;

const MAX_PIXELS: f32 = (1 << 20) as f32;
const MAX_COLUMNS: f32 = 16384.0;
/// Keeps a division by the length of a vertical ray finite.
const TINY: f32 = 1e-12;

/// Two rays that are at most this far above and below a mark pass through it between them.
pub(super) const HALF_HEIGHT: f32 = 0.05;
/// One ray alone must come this near, below and above, or it could be one that skims a table top.
pub(super) const GRAZE: [f32; 2] = [0.01, 0.002];
/// A ray that ends within this of a mark ends on it, as sensors and localisation are noisy.
pub(super) const DEPTH: f32 = 0.05;

/// What an observation says of a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Evidence {
    /// Rays pass through its place.
    Gone,
    /// A ray ends on it.
    Present,
    /// The sensor is too near to see it, so going on would not help.
    TooNear,
    /// It is hidden, or out of view.
    Unseen,
}

/// A level line from the sensor along which space is clear.
pub(super) struct Spoke {
    pub direction: Vector2<f32>,
    /// How far the longest ray goes.
    pub reach: f32,
    /// How far away the nearest obstacle is.
    pub obstacle: f32,
}

/// Where a mark is in the image, and the metres that a pixel spans there.
struct Aim {
    distance: f32,
    row: f32,
    row_height: f32,
    column: f32,
    column_width: f32,
}

/// How a ray passes a mark, and how far beyond it the ray ends, in metres.
struct Miss {
    beside: f32,
    above: f32,
    beyond: f32,
}

pub(super) struct RangeImage {
    pixels: Vec<Pixel>,
    columns: usize,
    /// Rows in one unit of slope, which runs from -1, straight down, to 1.
    rows_per_slope: f32,
    /// The slope of the lower edge of row 0.
    lowest_slope: f32,
    /// Whether each row and each column holds a ray.
    used_rows: Vec<bool>,
    used_columns: Vec<bool>,
    lowest_used_row: usize,
    /// A ray that is at most this far beside a mark passes through it.
    half_width: f32,
}

impl RangeImage {
    /// An image fine enough for marks in voxels of `side`, out to `reach`. No ray may be steeper than `steepest`.
    pub fn new(side: f32, reach: f32, steepest: f32) -> Self {
        let half_width = (0.71 * side).max(0.02);
        // A diamond angle turns at least half as fast as the true one.
        let columns = (8.0 * reach / half_width).clamp(64.0, MAX_COLUMNS);
        let rows_per_slope = (2.0 * reach / HALF_HEIGHT).max(16.0);
        let shrink = (MAX_PIXELS / (columns * 2.0 * steepest * rows_per_slope)).sqrt().min(1.0);
        let (columns, rows_per_slope) = ((columns * shrink) as usize, rows_per_slope * shrink);
        let rows_below = (steepest * rows_per_slope).ceil();
        Self {
            pixels: vec![0; columns * (2 * rows_below as usize + 1)],
            columns,
            rows_per_slope,
            lowest_slope: -(rows_below + 0.5) / rows_per_slope,
            used_rows: Vec::new(),
            used_columns: Vec::new(),
            lowest_used_row: 0,
            half_width,
        }
    }

    /// Adds the valid rays, which point along `[x, y, z]`, whose level length is `level`, and are clear for `range`.
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        [x, y, z]: [f32x16<S>; 3],
        level: f32x16<S>,
        range: f32x16<S>,
        is_solid: mask32x16<S>,
        is_valid: mask32x16<S>,
    ) {
        let (simd, rows) = (x.simd, self.pixels.len() / self.columns);
        let side = y / (x.abs() + y.abs() + TINY);
        let bearing = x.simd_ge(0.0).select(side + 1.0, -side + 3.0);
        let column = fine(bearing * (self.columns as f32 / 4.0), self.columns);
        let row = fine((z / (z.abs() + level + TINY) - self.lowest_slope) * self.rows_per_slope, rows);
        let millimetres: u32x16<S> = (range * 1e3).min((FARTHEST - 1) as f32).to_int();
        let zero = u32x16::splat(simd, 0);
        let pixel = ((u32x16::splat(simd, FARTHEST) - millimetres) << RANGE_SHIFT)
            | is_solid.select(u32x16::splat(simd, SOLID), zero)
            | ((row & (FINE - 1)) << FINE_BITS)
            | (column & (FINE - 1));
        let index = (row >> FINE_BITS) * self.columns as u32 + (column >> FINE_BITS);
        let pixels = &mut self.pixels[..];
        for (index, pixel) in index.to_array().into_iter().zip(is_valid.select(pixel, zero).to_array()) {
            let nearest = &mut pixels[index as usize];
            *nearest = pixel.max(*nearest);
        }
    }

    /// Call it after the last ray.
    #[inline(always)]
    pub fn finish(&mut self) {
        let mut columns = vec![0; self.columns];
        for row in self.pixels.chunks_exact(self.columns) {
            let is_used = row.iter().fold(0, |all, pixel| all | pixel) != 0;
            self.used_rows.push(is_used);
            if is_used {
                columns.iter_mut().zip(row).for_each(|(all, pixel)| *all |= pixel);
            }
        }
        self.used_columns = columns.into_iter().map(|all| all != 0).collect();
        self.lowest_used_row = self.used_rows.iter().position(|&is_used| is_used).unwrap_or(0);
    }

    /// Whether a place, given from the sensor, is under every ray.
    pub fn is_below_view(&self, place: Vector3<f32>) -> bool {
        self.row_of(place.z, place.xy().norm()) < self.lowest_used_row as f32
    }

    /// Judges a mark, given from the sensor. It is gone if a ray passes through it, none ends on it, and the nearest ray
    /// on each side of it goes on as well: rays that skim a wall or a table top pass close by its marks.
    ///
    /// A single ray passes through it from up to `graze` below or above.
    pub fn evidence(&self, mark: Vector3<f32>, graze: [f32; 2]) -> Evidence {
        let Some(aim) = self.aim_at(mark) else { return Evidence::Unseen };
        // Most marks that are not hit again are hidden or still there, which their own pixel tells.
        let own = self.pixels.get(aim.row as usize * self.columns + self.wrapped(aim.column as i32));
        match own.filter(|&&pixel| pixel != 0 && aim.row >= 0.0).map(|&pixel| range_of(pixel) - aim.distance) {
            Some(beyond) if beyond < -DEPTH => return Evidence::Unseen,
            Some(beyond) if beyond <= DEPTH => return Evidence::Present,
            _ => {}
        }
        let (mut is_passed, mut is_hit) = ([false; 2], false);
        self.each_ray_near(&aim, 1.0, |Miss { beside, above, beyond }| {
            // A pixel keeps only one of its rays, so the one that passes may be anywhere in a pixel within reach.
            if beside.abs() <= self.half_width && above.abs() <= HALF_HEIGHT + aim.row_height.min(HALF_HEIGHT) {
                is_hit = beyond.abs() <= DEPTH && above.abs() <= HALF_HEIGHT;
                is_passed[0] |= beyond > DEPTH && above <= graze[1];
                is_passed[1] |= beyond > DEPTH && above >= -graze[0];
            }
            !is_hit
        });
        if is_hit || is_passed != [true; 2] {
            return if is_hit { Evidence::Present } else { Evidence::Unseen };
        }
        let (mut nearest, mut is_stopped) = ([f32::INFINITY; 4], [false; 4]);
        // Sparse rays may have their nearest on one side further out.
        for scale in [1.0, 2.0] {
            if nearest.contains(&f32::INFINITY) {
                self.each_ray_near(&aim, scale, |Miss { beside, above, beyond }| {
                    let (side, miss) =
                        (usize::from(beside > 0.0) + 2 * usize::from(above > 0.0), beside.abs() + above.abs());
                    if miss < nearest[side] {
                        (nearest[side], is_stopped[side]) = (miss, beyond <= DEPTH);
                    }
                    true
                });
            }
        }
        if is_stopped.contains(&true) { Evidence::Unseen } else { Evidence::Gone }
    }

    /// `None` if no ray comes near the mark's row.
    #[inline(always)]
    fn aim_at(&self, mark: Vector3<f32>) -> Option<Aim> {
        let (level, distance) = (mark.xy().norm() + TINY, mark.norm() + TINY);
        let (row, row_height) =
            (self.row_of(mark.z, level), (mark.z.abs() + level).powi(2) / (distance * self.rows_per_slope));
        self.rows_near(row, HALF_HEIGHT / row_height).next()?;
        let (taxicab, per_bearing) = (mark.x.abs() + mark.y.abs() + TINY, self.columns as f32 / 4.0);
        let bearing = if mark.x >= 0.0 { 1.0 + mark.y / taxicab } else { 3.0 - mark.y / taxicab };
        Some(Aim {
            distance,
            row,
            row_height,
            column: bearing * per_bearing,
            column_width: taxicab.powi(2) / (level * per_bearing),
        })
    }

    /// Visits the rays within `scale` times the size of a mark, and some more, for as long as `visit` says so.
    #[inline(always)]
    fn each_ray_near(&self, aim: &Aim, scale: f32, mut visit: impl FnMut(Miss) -> bool) {
        let columns = span(aim.column, (scale * self.half_width / aim.column_width).min(self.columns as f32 / 2.0));
        if !columns.clone().any(|column| self.used_columns[self.wrapped(column)]) {
            return;
        }
        for row in self.rows_near(aim.row, scale * HALF_HEIGHT / aim.row_height) {
            let pixels = &self.pixels[row * self.columns..][..self.columns];
            for column in columns.clone() {
                let pixel = pixels[self.wrapped(column)];
                let miss = || Miss {
                    beside: (column as f32 + fraction(pixel) - aim.column) * aim.column_width,
                    above: (row as f32 + fraction(pixel >> FINE_BITS) - aim.row) * aim.row_height,
                    beyond: range_of(pixel) - aim.distance,
                };
                if pixel != 0 && !visit(miss()) {
                    return;
                }
            }
        }
    }

    #[inline(always)]
    fn rows_near(&self, row: f32, half: f32) -> impl Iterator<Item = usize> {
        let rows = span(row, half);
        (rows.start.max(0) as usize..rows.end.clamp(0, self.used_rows.len() as i32) as usize)
            .filter(|&row| self.used_rows[row])
    }

    #[inline(always)]
    fn wrapped(&self, column: i32) -> usize {
        if (column as usize) < self.columns { column as usize } else { column.rem_euclid(self.columns as i32) as usize }
    }

    /// The rays as seen from above, each cut off where it rises `ceiling` above the sensor.
    pub fn spokes(&self, ceiling: f32) -> impl Iterator<Item = Spoke> {
        // The longest ray keeps its place in the column, in the bits that its length can spare.
        let (mut longest, mut obstacles) = (vec![0_u32; self.columns], vec![f32::INFINITY; self.columns]);
        for (row, pixels) in self.pixels.chunks_exact(self.columns).enumerate().filter(|&(row, _)| self.used_rows[row])
        {
            let slope = (self.lowest_slope + (row as f32 + 0.5) / self.rows_per_slope).clamp(-1.0, 1.0);
            let along = Vector2::new(1.0 - slope.abs(), slope).normalize();
            let limit = if slope > 1e-3 { ceiling.max(0.0) / along.y } else { f32::INFINITY };
            for ((&pixel, longest), obstacle) in pixels.iter().zip(&mut longest).zip(&mut obstacles) {
                let range = range_of(pixel);
                let ray = ((range.min(limit) * along.x).to_bits() & !(FINE - 1)) | (pixel & (FINE - 1));
                *longest = (if pixel == 0 { 0 } else { ray }).max(*longest);
                *obstacle = (if pixel & SOLID == 0 { f32::INFINITY } else { range * along.x }).min(*obstacle);
            }
        }
        let columns = longest.into_iter().zip(obstacles).enumerate().filter(|&(column, _)| self.used_columns[column]);
        columns.map(|(column, (longest, obstacle))| {
            let bearing = (column as f32 + fraction(longest)) * 4.0 / self.columns as f32;
            let (side, ahead) = if bearing <= 2.0 { (bearing - 1.0, 1.0) } else { (3.0 - bearing, -1.0) };
            let direction = Vector2::new(ahead * (1.0 - side.abs()), side).normalize();
            Spoke { direction, reach: f32::from_bits(longest), obstacle }
        })
    }

    fn row_of(&self, z: f32, level: f32) -> f32 {
        (z / (z.abs() + level + TINY) - self.lowest_slope) * self.rows_per_slope
    }
}

/// A position among `count` pixels, in parts of a pixel.
#[inline(always)]
fn fine<S: Simd>(position: f32x16<S>, count: usize) -> u32x16<S> {
    (position * FINE as f32).max(0.0).min((count as u32 * FINE - 1) as f32).to_int()
}

#[inline(always)]
fn span(middle: f32, half: f32) -> std::ops::Range<i32> {
    // `floor` is a call where the target has no instruction for it.
    let floor = |value: f32| value as i32 - i32::from(value < 0.0);
    floor(middle - half.min(MAX_PIXELS))..floor(middle + half.min(MAX_PIXELS)) + 1
}

#[inline(always)]
fn range_of(pixel: Pixel) -> f32 {
    (FARTHEST - (pixel >> RANGE_SHIFT)) as i32 as f32 * 1e-3
}

fn fraction(bits: u32) -> f32 {
    ((bits & (FINE - 1)) as f32 + 0.5) / FINE as f32
}
