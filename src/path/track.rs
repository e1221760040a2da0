//! A straight line in fixed point, laid along its longer axis.

use std::hint::select_unpredictable;

use super::GridPoint;
use crate::map::EDGE_SLACK;

/// Positions are fixed-point numbers with 32 bits of fraction.
pub(super) const ONE: i64 = 1 << 32;

/// A line as it advances along its longer axis `u`. Whole numbers are cell edges.
pub(super) struct Track {
    pub is_steep: bool,
    pub u: i64,
    pub v: i64,
    pub end: i64,
    /// The change of `v` for a cell of `u`.
    pub slope: i64,
    /// The change of `u` for a cell of `v`, whichever way that goes.
    pub run: f32,
}

impl Track {
    /// The line between two places, kept just inside a map whose far corner is at `limit`.
    #[inline(always)]
    pub fn new(from: GridPoint, to: GridPoint, limit: GridPoint) -> Self {
        let fixed = |at: f64, limit: f64| fixed_point(at.max(1e-4 - 0.5).min(limit) + (0.5 + EDGE_SLACK));
        let (from, to) =
            ((fixed(from.x, limit.x), fixed(from.y, limit.y)), (fixed(to.x, limit.x), fixed(to.y, limit.y)));
        let is_steep = (to.1 - from.1).abs() > (to.0 - from.0).abs();
        let (from, to) = (swapped_if(is_steep, from.0, from.1), swapped_if(is_steep, to.0, to.1));
        let is_backward = to.0 < from.0;
        let ((u, end), (v, end_v)) = (swapped_if(is_backward, from.0, to.0), swapped_if(is_backward, from.1, to.1));
        let slope = fixed_point((end_v - v) as f64 / (end - u).max(1) as f64);
        let run = (end - u) as f32 / (end_v - v).abs().max(1) as f32;
        Self { is_steep, u, v, end, slope, run }
    }

    #[inline(always)]
    pub fn v_at(&self, u: i64) -> i64 {
        self.v + ((i128::from(u - self.u) * i128::from(self.slope)) >> 32) as i64
    }

    /// Turns `u` and `v` into x and y, or the reverse.
    #[inline(always)]
    pub fn ordered<T: Copy>(&self, u: T, v: T) -> (T, T) {
        swapped_if(self.is_steep, u, v)
    }
}

/// For a value within 500,000 of zero. Added to this bias, a float's last 32 bits are its fraction, which spares a cast
/// its checks for overflow.
#[inline(always)]
fn fixed_point(value: f64) -> i64 {
    const BIAS: f64 = (3 << 19) as f64;
    (value + BIAS).to_bits().cast_signed() - BIAS.to_bits().cast_signed()
}

/// Lines run every way, so a branch here would often be guessed wrong.
#[inline(always)]
fn swapped_if<T: Copy>(is_swapped: bool, a: T, b: T) -> (T, T) {
    (select_unpredictable(is_swapped, b, a), select_unpredictable(is_swapped, a, b))
}
