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
    let whole = place.map(|along| (along + 0.5 + EDGE_SLACK).floor() as i32);
    Cell::new(whole.x, whole.y)
}
