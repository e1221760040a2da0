//! What lies under the path: walls, zones, marks, costs, and the area searched or reachable.

use super::Subject;
use super::canvas::{Canvas, Viewport};
use super::palette::{PAPER, Shown, blend};
use crate::Status;
use crate::cost::{MAX_PASSABLE, Terrain};
use crate::map::{Cell, Geometry, Point, Region, cells_along};
use crate::search::Components;

pub(super) fn paint(canvas: &mut Canvas, terrain: Terrain, subject: &Subject, start_tolerance: f64) {
    let (grid, geometry) = (terrain.costs(), terrain.geometry());
    let has_failed = matches!(subject.plan.status, Status::NoPath | Status::GoalOccupied);
    let departure = departure(terrain, subject.start.position, start_tolerance).filter(|_| has_failed);
    let mut components = departure.map(|_| Components::new(grid));
    let mut reachable = components.as_mut().zip(departure).map(|(components, cell)| components.reachable(grid, cell));
    let mut searched = vec![false; if has_failed || subject.searched.is_empty() { 0 } else { geometry.cell_count() }];
    for region in subject.searched.iter().map(|region| region.intersection(geometry.bounds())) {
        region.rows().for_each(|y| searched.get_mut(geometry.row_span(region, y)).unwrap_or_default().fill(true));
    }

    for y in 0..canvas.image.height() {
        for x in 0..canvas.image.width() {
            let cells = cells_under(canvas, geometry, x, y);
            // The dearest cell under a pixel stands for them all, so that thin walls survive shrinking.
            let Some(cell) = cells.cells().max_by_key(|&cell| grid.cost(cell)) else { continue };
            let ground = what_is_in(terrain, cell);
            let strength =
                if ground == Shown::Costly { f64::from(grid.cost(cell)) / f64::from(MAX_PASSABLE) } else { 1.0 };
            let mut colour = blend(PAPER, ground.colour(), strength);
            if strength > 0.0 {
                canvas.shown.insert(ground);
            }
            let shade = match reachable.as_mut() {
                Some(reachable) => (grid.is_passable(cell) && reachable.contains(cell)).then_some(Shown::Reachable),
                None => {
                    let is_searched = |cell| searched.get(geometry.index(cell)) == Some(&true);
                    (ground > Shown::Mark && cells.cells().any(is_searched)).then_some(Shown::Searched)
                }
            };
            if let Some(shade) = shade {
                canvas.shown.insert(shade);
                colour = blend(colour, shade.colour(), shade.opacity());
            }
            canvas.image[(x, y)] = colour;
        }
    }
}

/// A mask that repeats the map's walls does not hide them.
fn what_is_in(terrain: Terrain, cell: Cell) -> Shown {
    match () {
        () if terrain.is_mapped_wall(cell) => Shown::Wall,
        () if terrain.is_marked(cell) => Shown::Mark,
        () if terrain.is_zone(cell) => Shown::Zone,
        () if terrain.is_unknown(cell) => Shown::Unknown,
        () if !terrain.costs().is_passable(cell) => Shown::Blocked,
        () => Shown::Costly,
    }
}

/// The cell under a pixel's centre or, where a pixel is larger than a cell, all those under it.
fn cells_under(canvas: &Canvas, geometry: &Geometry, x: u32, y: u32) -> Region {
    let is_shrunk = canvas.scale * geometry.resolution() < 0.999;
    let offsets: &[[f64; 2]] =
        if is_shrunk { &[[0.001; 2], [0.999; 2], [0.001, 0.999], [0.999, 0.001]] } else { &[[0.5; 2]] };
    let corners = offsets.iter().map(|[dx, dy]| canvas.to_world(f64::from(x) + dx, f64::from(y) + dy));
    let Viewport { min, max } = Viewport::hull(corners.map(|corner| geometry.to_grid(corner).into()));
    let cell = |point: Point| Cell::new(point.x.floor() as i32, point.y.floor() as i32);
    Region { min: cell(min), end: cell(max).offset(1, 1) }.intersection(geometry.bounds())
}

/// The passable cell nearest to the start with no wall between them.
fn departure(terrain: Terrain, start: Point, tolerance: f64) -> Option<Cell> {
    let geometry = terrain.geometry();
    let reach = (tolerance / geometry.resolution()).ceil().min(256.0) as i32;
    let around = Region::from(geometry.cell_at(start)?).grown(reach).intersection(geometry.bounds());
    let mut cells: Vec<_> = around.cells().filter(|&cell| terrain.costs().is_passable(cell)).collect();
    cells.sort_by(|&a, &b| (geometry.centre(a) - start).norm().total_cmp(&(geometry.centre(b) - start).norm()));
    let is_in_view =
        |&cell: &Cell| !cells_along(geometry, start, geometry.centre(cell)).skip(1).any(|on| terrain.is_wall(on));
    cells.into_iter().find(is_in_view)
}
