//! What a straight line costs, to the precision of an `f32`, and whether the robot may follow it, exactly.
//!
//! A line is safe if a square of one cell, slid along it, touches only passable cells. Then it
//! touches no blocked cell, and each of its points lies among passable centres. The nearest point of
//! such a patch to any cell's square is one of those centres, so the line keeps the robot's radius
//! from every wall just as they do.

use fearless_simd::{Level, Simd, dispatch};

use super::passage::{Passage, Toll};
use super::track::{ONE, Track};
use super::{GridPoint, centre_of, disc};
use crate::cost::{CostGrid, MAX_PASSABLE, TILE_STRIDE, Terrain, Tile, TileId};
use crate::map::Cell;
use crate::search::tiled::InstructionSet;

/// A line may stray this far, in cells, so that one along the centres beside a blocked row is safe.
const PLAY: f64 = 1e-6;
/// [`PLAY`] in fixed point.
const FIXED_PLAY: i64 = (PLAY * ONE as f64) as i64;

/// A shorter line is priced as a point: the floats of a [`Passage`] could not tell its ends apart.
const POINT: i64 = 4 * FIXED_PLAY;

/// Judges lines on a cost grid. Their ends must lie on the map.
pub(crate) struct LineOfSight<'a> {
    level: Level,
    terrain: Terrain<'a>,
    grid: &'a CostGrid,
    /// What a unit of cell cost adds to a unit of length.
    per_cost: f64,
    /// A path's ends may lie anywhere in their cells, so there the disc itself is checked.
    ends: [Cell; 2],
    /// The far corner of the map, just inside it.
    limit: GridPoint,
    last_tile: Tile,
    /// Obstacles past the map's edge may reach the strip outside the outermost centres.
    is_rim_unsafe: bool,
}

/// What was met along a line.
#[derive(Clone, Copy)]
pub(crate) struct LineCheck {
    pub cost: f64,
    /// The highest cost of a cell on it.
    pub peak: u8,
    pub is_safe: bool,
}

const REFUSED: LineCheck = LineCheck { cost: f64::INFINITY, peak: 0, is_safe: false };

impl<'a> LineOfSight<'a> {
    pub fn new(terrain: Terrain<'a>, cost_weight: f64, ends: [Cell; 2]) -> Self {
        let (grid, geometry) = (terrain.costs(), terrain.geometry());
        let limit = GridPoint::new(geometry.width() as f64, geometry.height() as f64).add_scalar(-0.5 - 1e-4);
        let per_cost = cost_weight / f64::from(MAX_PASSABLE);
        Self {
            level: Level::new(),
            terrain,
            grid,
            per_cost,
            ends,
            limit,
            last_tile: grid.home_tile(geometry.bounds().end.offset(-1, -1)),
            is_rim_unsafe: terrain.has_obstacles_beyond(),
        }
    }

    /// The same, held to one set of vector instructions.
    pub fn on(self, instructions: InstructionSet) -> Self {
        Self { level: instructions.level, ..self }
    }

    pub fn grid(&self) -> &'a CostGrid {
        self.grid
    }

    /// The step formula integrated along a line, safe or not.
    #[inline]
    pub fn cost(&self, from: GridPoint, to: GridPoint) -> f64 {
        self.price_line(from, to).cost
    }

    /// A check that takes the line's safety on trust.
    #[inline]
    pub fn price_line(&self, from: GridPoint, to: GridPoint) -> LineCheck {
        self.walk(from, to, None)
    }

    #[inline]
    pub fn check_line(&self, from: GridPoint, to: GridPoint) -> LineCheck {
        let mut check = self.walk(from, to, Some(f64::INFINITY));
        if !check.is_safe {
            let holds = |cell: Cell, place: GridPoint| (place - centre_of(cell)).amax() <= 0.5 + PLAY;
            let is_at_an_end =
                self.ends.iter().any(|&end| self.grid.is_passable(end) && holds(end, from) && holds(end, to));
            let is_safe = is_at_an_end && disc::keeps_radius(self.terrain, from, to);
            check = LineCheck { is_safe, ..self.price_line(from, to) };
        }
        check
    }

    /// The cost of a line, if it is safe and costs no more than `budget`.
    #[inline]
    pub fn cost_if_safe(&self, from: GridPoint, to: GridPoint, budget: f64) -> Option<f64> {
        let check = self.walk(from, to, Some(budget));
        (check.is_safe && check.cost <= budget).then_some(check.cost)
    }

    /// Goes along a line. With a `budget`, it gives up once the line is unsafe or costs more.
    fn walk(&self, from: GridPoint, to: GridPoint, budget: Option<f64>) -> LineCheck {
        let is_on_rim = |at: GridPoint| at.min() < -PLAY || (at - self.limit).max() > 1e-4 + PLAY - 0.5;
        if self.is_rim_unsafe && budget.is_some() && (is_on_rim(from) || is_on_rim(to)) {
            return REFUSED;
        }
        dispatch!(self.level, simd => self.walk_with(simd, from, to, budget))
    }

    #[inline(always)]
    fn walk_with<S: Simd>(&self, simd: S, from: GridPoint, to: GridPoint, budget: Option<f64>) -> LineCheck {
        let (track, length) = (Track::new(from, to, self.limit), (to - from).norm());
        let check = self.follow(simd, &track, length, budget);
        // Ends typed as round numbers put a line on the edge between two rows. The dearer one counts.
        let is_on_edge = track.slope.abs() < FIXED_PLAY && track.v & (ONE - 1) < FIXED_PLAY && track.v > ONE;
        LineCheck {
            cost: if is_on_edge { check.cost.max(self.cost_below(track, length)) } else { check.cost },
            ..check
        }
    }

    #[cold]
    fn cost_below(&self, track: Track, length: f64) -> f64 {
        let below = Track { v: track.v - ONE / 2, slope: 0, ..track };
        dispatch!(self.level, simd => self.follow(simd, &below, length, None)).cost
    }

    /// Goes along a track a column of tiles at a time.
    #[inline(always)]
    fn follow<S: Simd>(&self, simd: S, track: &Track, length: f64, budget: Option<f64>) -> LineCheck {
        const STRIDE: i64 = TILE_STRIDE as i64 * ONE;
        let grid = self.grid;
        if track.end - track.u < POINT {
            let (x, y) = track.ordered((track.u >> 32) as i32, (track.v >> 32) as i32);
            return LineCheck {
                cost: length,
                peak: grid.cost(Cell::new(x, y)),
                is_safe: self.is_roomy(track, track.u, track.end),
            };
        }
        let per_sum = self.per_cost * length * ONE as f64 / (track.end - track.u) as f64;
        let (mut sum, mut peak) = (0.0, 0);
        let (along, across) = track.ordered(1, grid.tiling().stride());
        // A tile spans the centres of its cells, so that it holds every cell that the sliding square meets there.
        let borders_before = |at: i64| ((at + STRIDE - ONE / 2) >> 32) as u32 / TILE_STRIDE as u32;
        // The half cell along the map's edge goes with the nearest tile.
        let (last_column, last_row) = track.ordered(self.last_tile.x as u32, self.last_tile.y as u32);
        let row_of = |v: i64| borders_before(v).saturating_sub(1).min(last_row);
        let origin = grid.tiling().id(Tile { x: 0, y: 0 }).0;
        let (mut u, mut v, mut row, mut border) = (track.u, track.v, row_of(track.v), borders_before(track.u));
        while u < track.end {
            let next_u = track.end.min(i64::from(border) * STRIDE + ONE / 2);
            let next_v = track.v_at(next_u);
            let (column, next_row) = (border.saturating_sub(1).min(last_column), row_of(next_v));
            let tiles = [row, next_row].map(|row| TileId(origin + column * along + row * across));
            let uniform = tiles.map(|tile| grid.uniform_cost(tile));
            if uniform != [Some(0); 2] {
                let (toll, is_tight) = match uniform {
                    [Some(cost), other] if other == Some(cost) => {
                        (Toll { sum: f64::from(cost) * (next_u - u) as f64 / ONE as f64, peak: cost }, false)
                    }
                    _ => {
                        let (corner, bottom) = (i64::from(column) * STRIDE, i64::from(row.min(next_row)) * STRIDE);
                        let tiles = [tiles[0].min(tiles[1]), tiles[0].max(tiles[1])];
                        let passage =
                            Passage { tiles, u: [u - corner, next_u - corner], v: [v - bottom, next_v - bottom] };
                        let toll = passage.toll(simd, grid, track);
                        (toll, toll.peak >= grid.roomy_below)
                    }
                };
                (sum, peak) = (sum + toll.sum, toll.peak.max(peak));
                if let Some(budget) = budget
                    && (length + per_sum * sum > budget || (is_tight && !self.is_roomy(track, u, next_u)))
                {
                    return REFUSED;
                }
            }
            (u, v, row, border) = (next_u, next_v, next_row, border + 1);
        }
        LineCheck { cost: length + per_sum * sum, peak, is_safe: true }
    }

    /// Whether the sliding square meets only passable cells between two places of a track.
    fn is_roomy(&self, track: &Track, from: i64, to: i64) -> bool {
        const REACH: i64 = ONE / 2 - FIXED_PLAY;
        let geometry = self.grid.geometry();
        let (u_size, v_size) = track.ordered(geometry.width() as i64, geometry.height() as i64);
        let (u_stride, v_stride) = track.ordered(1, geometry.width());
        // Past the map's edge there are no cells to read.
        let covered =
            |low: i64, high: i64, size: i64| ((low - REACH) >> 32).max(0)..((high + REACH) >> 32).min(size - 1) + 1;
        covered(from, to, u_size).all(|column| {
            let a = track.v_at(from.max(column * ONE - REACH).min(to));
            let b = track.v_at(to.min((column + 1) * ONE + REACH).max(from));
            covered(a.min(b), a.max(b), v_size)
                .all(|row| self.grid.costs()[column as usize * u_stride + row as usize * v_stride] <= MAX_PASSABLE)
        })
    }
}

#[cfg(test)]
mod tests;
