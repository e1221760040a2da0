//! Specks of the map under a robot. The robot stands there, so they are noise and no obstacles.

use nalgebra::{Isometry2, Vector2};

use super::runs::obstacle_runs;
use crate::cost::Terrain;
use crate::map::{Cell, Pose, Region};
use crate::robot::Shape;

/// The most cells that a speck may have.
const MAX_CELLS: usize = 16;

/// The walls of the map that lie wholly under the body and touch no obstacle that does not.
pub(crate) fn specks_under(terrain: Terrain, shape: &Shape, pose: Pose) -> Vec<Cell> {
    let geometry = terrain.geometry();
    let Some(origin) = geometry.cell_at(pose.position).filter(|_| pose.is_finite()) else { return Vec::new() };
    let is_clear_disc = matches!(shape, Shape::Disc { .. }) && terrain.costs().is_passable(origin);
    if is_clear_disc || terrain.settings().map_is_costmap {
        return Vec::new();
    }
    let body = Isometry2::new(pose.position.coords, pose.yaw);
    let is_speck = |cell: Cell| {
        let corner =
            |dx: f64, dy: f64| geometry.to_world((Vector2::new(cell.x, cell.y).cast() + Vector2::new(dx, dy)).into());
        let corners = [corner(0.0, 0.0), corner(1.0, 0.0), corner(0.0, 1.0), corner(1.0, 1.0)];
        terrain.is_mapped_wall(cell) && corners.iter().all(|corner| shape.covers(body.inverse_transform_point(corner)))
    };
    let reach = (shape.circumscribed_radius() / geometry.resolution()).min(65_535.0) as i32;
    let under = Region::from(origin).grown(reach).intersection(geometry.bounds());
    let mut specks = Vec::new();
    for y in under.rows() {
        // A speck is found from its first cell, which has none of it below.
        for run in obstacle_runs(terrain, y, under.columns(), &[]).filter(|run| run.len() <= MAX_CELLS) {
            let (seed, mut below) = (Cell::new(run.start, y), run.start - 1..=run.end);
            if !below.any(|x| terrain.is_obstacle(Cell::new(x, y - 1))) && !specks.contains(&seed) {
                specks.extend(whole_speck(terrain, seed, is_speck).unwrap_or_default());
            }
        }
    }
    specks
}

/// The obstacle that `seed` belongs to, if it is small and every cell of it passes.
fn whole_speck(terrain: Terrain, seed: Cell, passes: impl Fn(Cell) -> bool) -> Option<Vec<Cell>> {
    let (mut cells, mut checked) = (vec![seed], 0);
    while let Some(&cell) = cells.get(checked) {
        if cells.len() > MAX_CELLS || !passes(cell) {
            return None;
        }
        for beside in Region::from(cell).grown(1).cells().filter(|&beside| terrain.is_obstacle(beside)) {
            if !cells.contains(&beside) {
                cells.push(beside);
            }
        }
        checked += 1;
    }
    Some(cells)
}
