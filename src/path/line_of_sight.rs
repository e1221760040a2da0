//! What a straight line costs, and whether the robot may follow it. Both are exact.
//!
//! A line is safe if a square of one cell, slid along it, touches only passable cells. Then it
//! touches no blocked cell, and each of its points lies among passable centres. The nearest point of
//! such a patch to any cell's square is one of those centres, so the line keeps the robot's radius
//! from every wall just as they do.

use std::hint::select_unpredictable;

use super::{GridPoint, centre_of, disc};
use crate::cost::{CostGrid, MAX_PASSABLE, TILE_STRIDE, Terrain, Tile, step_cost};
use crate::map::{Cell, EDGE_SLACK};

/// A line may stray this far, in cells, so that one along the centres beside a blocked row is safe.
const PLAY: f64 = 1e-6;
/// Positions are fixed-point numbers with 32 bits of fraction.
const ONE: i64 = 1 << 32;
/// [`PLAY`] in fixed point.
const FIXED_PLAY: i64 = (PLAY * ONE as f64) as i64;

/// On a line up to this long, looking for tiles of one cost takes longer than reading its cells.
const SHORT: i64 = 20 * ONE;

/// Judges lines on a cost grid. Their ends must lie on the map.
pub(crate) struct LineOfSight<'a> {
    terrain: Terrain<'a>,
    grid: &'a CostGrid,
    /// What a unit of cell cost adds to a unit of length.
    per_cost: f64,
    /// A path's ends may lie anywhere in their cells, so there the disc itself is checked.
    ends: [Cell; 2],
    /// The far corner of the map, just inside it.
    limit: GridPoint,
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

/// A line as it advances along its longer axis `u`. Whole numbers are cell edges.
struct Track {
    is_steep: bool,
    u: i64,
    v: i64,
    end: i64,
    /// The change of `v` for a cell of `u`.
    slope: i64,
    /// The change of `u` for a cell of `v`, whichever way that goes.
    run: f64,
}

impl Track {
    #[inline(always)]
    fn v_at(&self, u: i64) -> i64 {
        self.v + ((i128::from(u - self.u) * i128::from(self.slope)) >> 32) as i64
    }

    #[inline(always)]
    fn ordered<T: Copy>(&self, u: T, v: T) -> (T, T) {
        swapped_if(self.is_steep, u, v)
    }
}

/// Lines run every way, so a branch here would often be guessed wrong.
#[inline(always)]
fn swapped_if<T: Copy>(is_swapped: bool, a: T, b: T) -> (T, T) {
    (select_unpredictable(is_swapped, b, a), select_unpredictable(is_swapped, a, b))
}

impl<'a> LineOfSight<'a> {
    pub fn new(terrain: Terrain<'a>, cost_weight: f64, ends: [Cell; 2]) -> Self {
        let (grid, geometry) = (terrain.costs(), terrain.geometry());
        let limit = GridPoint::new(geometry.width() as f64, geometry.height() as f64).add_scalar(-0.5 - 1e-4);
        let per_cost = cost_weight / f64::from(MAX_PASSABLE);
        Self { terrain, grid, per_cost, ends, limit, is_rim_unsafe: terrain.has_obstacles_beyond() }
    }

    pub fn grid(&self) -> &'a CostGrid {
        self.grid
    }

    /// The step formula integrated along a line, safe or not.
    #[inline]
    pub fn cost(&self, from: GridPoint, to: GridPoint) -> f64 {
        self.price_line(from, to).cost
    }

    /// The same for a step between two neighbouring centres.
    #[inline]
    pub fn step_cost(&self, from: Cell, to: Cell) -> f64 {
        let length = if from.x == to.x || from.y == to.y { 1.0 } else { std::f64::consts::SQRT_2 };
        step_cost(length, self.grid.cost(from), self.grid.cost(to), self.per_cost * f64::from(MAX_PASSABLE))
    }

    /// A check that takes the line's safety on trust.
    #[inline]
    pub fn price_line(&self, from: GridPoint, to: GridPoint) -> LineCheck {
        self.walk::<false>(from, to, f64::INFINITY)
    }

    #[inline]
    pub fn check_line(&self, from: GridPoint, to: GridPoint) -> LineCheck {
        let mut check = self.walk::<true>(from, to, f64::INFINITY);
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
        let check = self.walk::<true>(from, to, budget);
        (check.is_safe && check.cost <= budget).then_some(check.cost)
    }

    /// Goes along a line. If `CHECKS_SAFETY`, it gives up once the line is unsafe or over budget.
    #[inline]
    fn walk<const CHECKS_SAFETY: bool>(&self, from: GridPoint, to: GridPoint, budget: f64) -> LineCheck {
        let is_on_rim = |at: GridPoint| at.min() < -PLAY || (at - self.limit).max() > 1e-4 + PLAY - 0.5;
        if CHECKS_SAFETY && self.is_rim_unsafe && (is_on_rim(from) || is_on_rim(to)) {
            return REFUSED;
        }
        let length = (to - from).norm();
        let track = self.track(from, to);
        let check = self.follow::<CHECKS_SAFETY>(&track, length, budget);
        // Ends typed as round numbers put a line on the edge between two rows. The dearer one counts.
        let is_on_edge = track.slope.abs() < FIXED_PLAY && track.v & (ONE - 1) < FIXED_PLAY && track.v > ONE;
        LineCheck {
            cost: if is_on_edge { check.cost.max(self.cost_below(track, length)) } else { check.cost },
            ..check
        }
    }

    #[cold]
    fn cost_below(&self, track: Track, length: f64) -> f64 {
        self.follow::<false>(&Track { v: track.v - ONE / 2, slope: 0, ..track }, length, f64::INFINITY).cost
    }

    /// Goes along a track a tile at a time.
    #[inline(always)]
    fn follow<const CHECKS_SAFETY: bool>(&self, track: &Track, length: f64, budget: f64) -> LineCheck {
        const STRIDE: i64 = TILE_STRIDE as i64;
        if track.end == track.u {
            let (x, y) = track.ordered((track.u >> 32) as i32, (track.v >> 32) as i32);
            let peak = self.grid.cost(Cell::new(x, y));
            return LineCheck { cost: length, peak, is_safe: self.is_roomy(track, track.u, track.end) };
        }
        let per_sum = self.per_cost * length / (track.end - track.u) as f64;
        // Cell costs, each times how far `u` advances in the cell.
        let mut sum = 0;
        let mut peak = 0;
        // A tile spans the centres of its cells, so it begins half a cell in.
        let tile_of = |at: i64| (((at - ONE / 2).max(0) >> 32) as u32 / TILE_STRIDE as u32) as i32;
        let (mut u, mut v, mut tile_u) = (track.u, track.v, tile_of(track.u));
        let is_short = track.end - track.u <= SHORT;
        while u < track.end {
            let tile_end = (i64::from(tile_u) + 1) * STRIDE * ONE + ONE / 2;
            let next_u = if is_short { track.end } else { track.end.min(tile_end) };
            let next_v = track.v_at(next_u);
            let uniform_at = |v: i64| {
                let (x, y) = track.ordered(tile_u, tile_of(v));
                self.grid.uniform_cost(Tile { x, y })
            };
            let uniform = if is_short { None } else { uniform_at(v).filter(|&cost| uniform_at(next_v) == Some(cost)) };
            let (part, highest) = match uniform {
                Some(cost) => (i64::from(cost) * (next_u - u), cost),
                None => self.integrate(track, (u, v), (next_u, next_v)),
            };
            sum += part;
            peak = peak.max(highest);
            let is_tight = uniform.is_none() && highest >= self.grid.roomy_below;
            if CHECKS_SAFETY
                && (length + per_sum * sum as f64 > budget || (is_tight && !self.is_roomy(track, u, next_u)))
            {
                return REFUSED;
            }
            (u, v, tile_u) = (next_u, next_v, tile_u + 1);
        }
        LineCheck { cost: length + per_sum * sum as f64, peak, is_safe: true }
    }

    #[inline(always)]
    fn track(&self, from: GridPoint, to: GridPoint) -> Track {
        let fixed = |at: f64, limit: f64| ((at.clamp(1e-4 - 0.5, limit) + (0.5 + EDGE_SLACK)) * ONE as f64) as i64;
        let from = (fixed(from.x, self.limit.x), fixed(from.y, self.limit.y));
        let to = (fixed(to.x, self.limit.x), fixed(to.y, self.limit.y));
        let is_steep = (to.1 - from.1).abs() > (to.0 - from.0).abs();
        let (from, to) = (swapped_if(is_steep, from.0, from.1), swapped_if(is_steep, to.0, to.1));
        let is_backward = to.0 < from.0;
        let ((u, end), (v, end_v)) = (swapped_if(is_backward, from.0, to.0), swapped_if(is_backward, from.1, to.1));
        let slope = ((end_v - v) as f64 / (end - u).max(1) as f64 * ONE as f64) as i64;
        let run = (end - u) as f64 / (end_v - v).abs().max(1) as f64;
        Track { is_steep, u, v, end, slope, run }
    }

    /// The sum of costs between two places of a track, and the highest of them.
    #[inline(always)]
    fn integrate(&self, track: &Track, (u, v): (i64, i64), (end_u, end_v): (i64, i64)) -> (i64, u8) {
        let (u_stride, v_stride) = track.ordered(1, self.grid.geometry().width());
        let costs = self.grid.costs();
        // How far past the edge of its row a position is, the way that the line goes.
        let mirror = track.slope >> 63;
        let past_edge = |v: i64| (v ^ mirror) & (ONE - 1);

        // In each column the line starts in one row and may end in the next. Count it all as the
        // first, and gather the difference for the part past the edge.
        let (mut whole, mut crossed, mut peak) = (0, 0, 0);
        let mut column = (u >> 32) as usize * u_stride;
        let mut row = (v >> 32) as usize * v_stride;
        let mut count = |width: i64, v: i64| {
            let next_row = (v >> 32) as usize * v_stride;
            let (entered, left) = (costs[column + row], costs[column + next_row]);
            whole += i64::from(entered) * width;
            crossed += (i64::from(left) - i64::from(entered)) * past_edge(v);
            peak = peak.max(entered).max(left);
            (column, row) = (column + u_stride, next_row);
        };
        let (mut at, mut edge) = (u, (u | (ONE - 1)) + 1);
        let mut v_at_edge = track.v_at(edge);
        while edge < end_u {
            count(edge - at, v_at_edge);
            (at, edge, v_at_edge) = (edge, edge + ONE, v_at_edge + track.slope);
        }
        count(end_u - at, end_v);
        (whole + (crossed as f64 * track.run) as i64, peak)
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
