//! Places on the grid, measured in cells.

use nalgebra::Vector2;

use crate::map::{Cell, EDGE_SLACK, Geometry, Point};

/// A place on the grid, in cells. Whole numbers are cell centres.
pub(crate) type GridPoint = Vector2<f64>;

#[inline]
pub(crate) fn centre_of(cell: Cell) -> GridPoint {
    GridPoint::new(cell.x.into(), cell.y.into())
}

#[inline]
pub(crate) fn to_grid_point(geometry: &Geometry, point: Point) -> GridPoint {
    GridPoint::from(geometry.to_grid(point)).add_scalar(-0.5)
}

#[inline]
pub(crate) fn to_world(geometry: &Geometry, place: GridPoint) -> Point {
    geometry.to_world(place.add_scalar(0.5).into())
}

/// The cell that holds a place, on the map or off it.
#[inline]
pub(crate) fn cell_of(place: GridPoint) -> Cell {
    Cell::new(floor(place.x + (0.5 + EDGE_SLACK)), floor(place.y + (0.5 + EDGE_SLACK)))
}

/// `f64::floor` is a library call on the x86-64 baseline.
#[inline(always)]
pub(super) fn floor(value: f64) -> i32 {
    let truncated = value as i32;
    truncated.saturating_sub(i32::from(f64::from(truncated) > value))
}
