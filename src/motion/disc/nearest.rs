//! The fallback for a goal that is blocked or cut off: the nearest cell that counts as arriving.
//!
//! Regions around the goal are halved, nearest first, down to single cells. One that holds no reachable cell, or lies
//! in the shadow of a wall already met, is dropped whole, so a wide tolerance costs little.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::shadows::Shadows;
use crate::cost::Terrain;
use crate::map::{Cell, Point, Region};
use crate::motion::Budget;
use crate::motion::pockets::Pockets;
use crate::path::{GridPoint, cell_of, centre_of, to_grid_point};
use crate::search::Reachable;
use crate::status::Failure;

/// The reachable cell nearest to `goal` within `goal_tolerance`, with no wall between the two but
/// the obstacle that the goal is in. `None` if there is none.
pub(super) fn nearest_goal(
    terrain: Terrain,
    goal_tolerance: f64,
    goal: Point,
    reachable: &mut Reachable,
    budget: &mut Budget,
) -> Result<Option<Cell>, Failure> {
    let geometry = terrain.geometry();
    let (centre, radius) = (to_grid_point(geometry, goal), (goal_tolerance + 1e-6) / geometry.resolution());
    let around = Region::from(cell_of(centre)).grown(radius.min(65_535.0) as i32 + 1).intersection(geometry.bounds());
    let (mut pockets, mut shadows) = (Pockets::new(terrain), Shadows::new(centre));
    let mut regions = vec![around];
    // The bits of a float that is not negative sort as it does.
    let mut open = BinaryHeap::from([Reverse((distance_to(around, centre).to_bits(), 0))]);
    while let Some(Reverse((bits, index))) = open.pop() {
        let (region, distance) = (regions[index], f64::from_bits(bits));
        if distance > radius {
            break;
        }
        if budget.step().is_break() {
            return Err(budget.spent());
        }
        if shadows.hide(region, distance) || !reachable.meets(region) {
            continue;
        }
        if let Some(halves) = halves(region) {
            for half in halves {
                open.push(Reverse((distance_to(half, centre).to_bits(), regions.len())));
                regions.push(half);
            }
            continue;
        }
        match pockets.obstruction(goal, geometry.centre(region.min), budget)? {
            Some(obstruction) => shadows.cast(terrain, obstruction),
            None => return Ok(Some(region.min)),
        }
    }
    Ok(None)
}

/// From a place to the nearest centre of a cell of a region.
fn distance_to(region: Region, place: GridPoint) -> f64 {
    let Cell { x, y } = cell_of(place);
    let nearest = Cell::new(x.clamp(region.min.x, region.end.x - 1), y.clamp(region.min.y, region.end.y - 1));
    (centre_of(nearest) - place).norm()
}

/// `None` for a single cell.
fn halves(region @ Region { min, end }: Region) -> Option<[Region; 2]> {
    let (first_end, second_min) = match (region.width(), region.height()) {
        (1, 1) => return None,
        (width, height) if width > height => {
            let x = min.x.midpoint(end.x);
            (Cell::new(x, end.y), Cell::new(x, min.y))
        }
        _ => {
            let y = min.y.midpoint(end.y);
            (Cell::new(end.x, y), Cell::new(min.x, y))
        }
    };
    Some([Region { min, end: first_end }, Region { min: second_min, end }])
}
