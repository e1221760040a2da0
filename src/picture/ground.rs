//! What lies under the path: walls, zones, marks, costs, and the area searched or reachable.

use nalgebra::Vector2;

use super::Subject;
use super::canvas::{Canvas, Viewport};
use super::palette::{Colour, PAPER, Shown, blend};
use crate::Status;
use crate::cost::{CostGrid, MAX_PASSABLE, Terrain};
use crate::map::{Cell, Geometry, Point, Region, cells_along};
use crate::search::Components;

/// The pixels of a row that are painted at once where the ground under them is all the same.
const RUN: usize = 32;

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

    let mut look_of = |cells: Region| {
        let cell = dearest(grid, cells)?;
        let ground = what_is_in(terrain, cell);
        let shade = match reachable.as_mut() {
            Some(reachable) => reachable.contains(cell).then_some(Shown::Reachable),
            None => {
                let is_searched = |y| searched[geometry.row_span(cells, y)].contains(&true);
                let may_show = ground > Shown::Mark && !searched.is_empty();
                (may_show && cells.rows().any(is_searched)).then_some(Shown::Searched)
            }
        };
        Some(Look { ground, cost: grid.cost(cell), shade })
    };
    let is_plain = |cells: Region| {
        let (all, world) = (0..geometry.cell_count(), terrain.world);
        cells.intersection(geometry.bounds()) == cells
            && is_uniform(grid.costs(), geometry, cells)
            && is_uniform(terrain.map().data(), geometry, cells)
            && is_uniform(&searched, geometry, cells)
            && is_uniform(world.zones.costs(all.clone()), geometry, cells)
            && is_uniform(world.live.sightings(all), geometry, cells)
    };
    // Neighbouring pixels mostly look alike, and on a small map they show the same cell.
    let (mut last_cells, mut last_look, mut colour) = (None, None, PAPER);
    let (pixels, width) = (Pixels::of(canvas, geometry), canvas.image.width() as usize);
    for (y, row) in canvas.image.as_chunks_mut().0.chunks_exact_mut(width).enumerate() {
        for (first, run) in (0..).step_by(RUN).zip(row.chunks_mut(RUN)) {
            let under_run = pixels.cells_under(first, y).hull(pixels.cells_under(first + run.len() - 1, y));
            for (x, alike) in (first..).zip(run.chunks_mut(if is_plain(under_run) { RUN } else { 1 })) {
                let cells = pixels.cells_under(x, y).intersection(geometry.bounds());
                if last_cells.replace(cells) != Some(cells) {
                    let look = look_of(cells);
                    if std::mem::replace(&mut last_look, look) != look {
                        colour = look.map_or(PAPER, Look::colour);
                        look.into_iter().flat_map(Look::shown).for_each(|shown| _ = canvas.shown.insert(shown));
                    }
                }
                alike.fill(colour.0);
            }
        }
    }
}

/// Whether a layer of the grid has one value throughout a region. An empty layer has.
fn is_uniform<T: Copy + PartialEq>(layer: &[T], geometry: &Geometry, cells: Region) -> bool {
    layer.get(geometry.index(cells.min)).is_none_or(|&first| {
        cells.rows().all(|y| layer[geometry.row_span(cells, y)].iter().fold(true, |all, &value| all & (value == first)))
    })
}

/// All that decides a pixel's colour.
#[derive(Clone, Copy, PartialEq)]
struct Look {
    ground: Shown,
    cost: u8,
    shade: Option<Shown>,
}

impl Look {
    fn strength(self) -> f64 {
        if self.ground == Shown::Costly { f64::from(self.cost) / f64::from(MAX_PASSABLE) } else { 1.0 }
    }

    fn colour(self) -> Colour {
        let colour = blend(PAPER, self.ground.colour(), self.strength());
        self.shade.map_or(colour, |shade| blend(colour, shade.colour(), shade.opacity()))
    }

    fn shown(self) -> impl Iterator<Item = Shown> {
        (self.strength() > 0.0).then_some(self.ground).into_iter().chain(self.shade)
    }
}

/// The cell that stands for all those under a pixel, so that thin walls survive shrinking.
fn dearest(grid: &CostGrid, cells: Region) -> Option<Cell> {
    let (mut dearest, mut most) = (Some(cells.min).filter(|_| !cells.is_empty())?, 0);
    for y in cells.rows() {
        for (x, &cost) in cells.columns().zip(&grid.costs()[grid.geometry().row_span(cells, y)]) {
            if cost >= most {
                (dearest, most) = (Cell::new(x, y), cost);
            }
        }
    }
    Some(dearest)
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

/// Where a canvas's pixels lie on a grid, in cells.
struct Pixels {
    /// The box of the first.
    first: Viewport,
    rightward: Vector2<f64>,
    downward: Vector2<f64>,
}

impl Pixels {
    /// A pixel is its centre alone, unless it is larger than a cell.
    fn of(canvas: &Canvas, geometry: &Geometry) -> Self {
        let on_grid = |[x, y]: [f64; 2]| Point::from(geometry.to_grid(canvas.to_world(x, y)));
        let is_shrunk = canvas.scale * geometry.resolution() < 0.999;
        let corners: &[[f64; 2]] =
            if is_shrunk { &[[0.001; 2], [0.999; 2], [0.001, 0.999], [0.999, 0.001]] } else { &[[0.5; 2]] };
        // Measured over many pixels, since far from the frame's origin one would be mostly rounding.
        let step = |[x, y]: [f64; 2]| (on_grid([1e4 * x, 1e4 * y]) - on_grid([0.0; 2])) / 1e4;
        Self {
            first: Viewport::hull(corners.iter().copied().map(on_grid)),
            rightward: step([1.0, 0.0]),
            downward: step([0.0, 1.0]),
        }
    }

    fn cells_under(&self, x: usize, y: usize) -> Region {
        let shift = self.rightward * f64::from(x as u32) + self.downward * f64::from(y as u32);
        // Cheaper than `floor`, and wrong only off the map.
        let past = |corner: Point| Cell::new((corner.x + shift.x + 1.0) as i32, (corner.y + shift.y + 1.0) as i32);
        Region { min: past(self.first.min).offset(-1, -1), end: past(self.first.max) }
    }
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
