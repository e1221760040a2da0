//! Straight lines: the cells that one crosses, and where it is nearest to a point.

use nalgebra::Vector2;

use super::{Cell, EDGE_SLACK, Geometry, Point};

/// The cells of the map that the line from `from` to `to` crosses, in order, each beside the last.
pub fn cells_along(geometry: &Geometry, from: Point, to: Point) -> impl Iterator<Item = Cell> + use<> {
    let [from, to] = [from, to].map(|point| geometry.to_grid(point).map(|along| along + EDGE_SLACK));
    let size = [geometry.width() as f64, geometry.height() as f64];
    let delta = [to[0] - from[0], to[1] - from[1]];

    // Clipping first keeps the work within the map's size, however long the line.
    let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
    for axis in 0..2 {
        let [low, high] = [0.0, size[axis]].map(|edge| (edge - from[axis]) / delta[axis]);
        if delta[axis] != 0.0 {
            (enter, leave) = (enter.max(low.min(high)), leave.min(low.max(high)));
        } else if !(0.0..size[axis]).contains(&from[axis]) {
            leave = -1.0;
        }
    }
    let cell_after =
        |part: f64| [0, 1].map(|axis| (from[axis] + part * delta[axis]).clamp(0.0, size[axis] - 0.5) as i32);
    let (mut cell, last) = (cell_after(enter), cell_after(leave));
    let is_crossed = enter <= leave && delta.iter().all(|value| value.is_finite());
    let count = if is_crossed { 1 + cell[0].abs_diff(last[0]) + cell[1].abs_diff(last[1]) } else { 0 };

    let per_cell = delta.map(|delta| delta.abs().recip());
    let mut next_edge =
        [0, 1].map(|axis| (f64::from(cell[axis] + i32::from(delta[axis] > 0.0)) - from[axis]).abs() * per_cell[axis]);
    (0..count).map(move |_| {
        let current = Cell::new(cell[0], cell[1]);
        let axis = usize::from(cell[0] == last[0] || (cell[1] != last[1] && next_edge[1] < next_edge[0]));
        cell[axis] += (last[axis] - cell[axis]).signum();
        next_edge[axis] += per_cell[axis];
        current
    })
}

/// The part of `step`, from 0 to 1, that comes nearest to a point at `offset` from where it begins.
#[inline]
pub(crate) fn nearest_part(step: Vector2<f64>, offset: Vector2<f64>) -> f64 {
    (offset.dot(&step) / step.norm_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}
