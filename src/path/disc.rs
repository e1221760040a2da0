//! A round robot against the squares of the obstacles, exactly. Distances are in cells.

mod stride;

pub(crate) use stride::Stride;

use super::barriers::{BARRIERS, Barrier, Barriers};
use super::{GridPoint, cell_of, centre_of, to_world};
use crate::cost::Terrain;
use crate::map::{Cell, Region, cells_along, nearest_part};

/// A robot of no size still keeps this far from a wall.
const LEAST_RADIUS: f64 = 1e-4;
/// Planning allows for this much rounding error, and the rule of safety for more, so that a fresh path always passes.
const ROUNDING: f64 = 1e-7;
pub(super) const LENIENCE: f64 = 1e-5;
/// Clearance is measured up to this far past the radius, where every cell around is passable.
const HEADROOM: f64 = 1.5;

/// Whether a disc at `place` is clear, and can go straight to the centre of its cell, which is passable.
pub(crate) fn fits_in_cell(terrain: Terrain, place: GridPoint) -> bool {
    fits_by(terrain, place, |centre| keeps_radius(terrain, place, centre))
}

#[inline]
fn fits_by(terrain: Terrain, place: GridPoint, can_go_to: impl FnOnce(GridPoint) -> bool) -> bool {
    let (cell, grid) = (cell_of(place), terrain.costs());
    let is_roomy =
        || grid.cost(cell) < grid.roomy_below || Region::from(cell).grown(1).cells().all(|it| grid.is_passable(it));
    grid.is_passable(cell) && (is_roomy() || can_go_to(centre_of(cell)))
}

/// Whether a disc on a short line overlaps no obstacle.
pub(super) fn keeps_radius(terrain: Terrain, from: GridPoint, to: GridPoint) -> bool {
    DiscGauge::around(terrain, from, (to - from).norm()).keeps_radius(from, to, ROUNDING)
}

/// The distance from the robot's origin to each [`Barrier`]; negative inside.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clearance([f64; 3]);

impl Clearance {
    /// How far the origin is inside a barrier.
    pub fn deepest_intrusion(self) -> f64 {
        self.0.iter().fold(0.0, |deepest, distance| deepest.max(-distance))
    }

    pub fn gain_over(self, other: Self) -> f64 {
        self.0.iter().zip(other.0).map(|(new, old)| new - old).sum()
    }
}

/// Measures clearances near one place.
pub(crate) struct DiscGauge<'a> {
    terrain: Terrain<'a>,
    radius: f64,
    pub(super) barriers: Barriers<'a>,
}

impl<'a> DiscGauge<'a> {
    /// For places up to `range` from `centre`.
    pub fn around(terrain: Terrain<'a>, centre: GridPoint, range: f64) -> Self {
        let radius = (terrain.settings().inscribed_radius / terrain.geometry().resolution()).max(LEAST_RADIUS);
        let window = Region::from(cell_of(centre)).grown((range + radius + HEADROOM).min(1e6) as i32 + 1);
        Self { terrain, radius, barriers: Barriers::within(terrain, window) }
    }

    /// The same as [`fits_in_cell`], from the rows that have been read.
    #[inline]
    pub fn fits_in_cell(&self, place: GridPoint) -> bool {
        fits_by(self.terrain, place, |centre| self.keeps_radius(place, centre, ROUNDING))
    }

    pub fn clearance(&self, place: GridPoint) -> Clearance {
        Clearance(BARRIERS.map(|barrier| match self.barriers.holds(barrier, cell_of(place)) {
            true => -self.distance(barrier, false, [place; 2], f64::from(u16::MAX)),
            false => self.distance(barrier, true, [place; 2], self.needed(barrier) + HEADROOM),
        }))
    }

    /// Whether a line whose ends have these clearances never goes deeper than it begins.
    pub fn never_deepens(&self, line: [GridPoint; 2], clearances: [Clearance; 2]) -> bool {
        self.leaves(line, clearances, ROUNDING)
    }

    /// Whether a step that gains no clearance leads along a gap that the disc does not fit, and `start` is not in.
    pub fn enters_gap(&self, start: GridPoint, [from, to]: [GridPoint; 2], clearance: Clearance) -> bool {
        let solid = [Barrier::Wall, Barrier::Zone];
        let (half_width, along) =
            (clearance.0[solid[0] as usize].min(clearance.0[solid[1] as usize]), (to - from).normalize());
        let (behind, across) = (along.dot(&(from - start)), GridPoint::new(-along.y, along.x) * half_width);
        let is_side =
            |place: GridPoint| solid.iter().any(|&barrier| self.distance(barrier, true, [place; 2], 1.0) <= 0.5);
        // Between two corners the ridge is all but level for a way that grows with their distance.
        (LEAST_RADIUS..self.radius).contains(&half_width)
            && behind > (0.03 * half_width).max(0.75)
            && ![across, -across].into_iter().all(|aside| is_side(from - along * behind + aside))
    }

    pub(super) fn leaves(&self, [from, to]: [GridPoint; 2], [here, there]: [Clearance; 2], slack: f64) -> bool {
        let holds_up = |barrier: Barrier| {
            let floor = here.0[barrier as usize].min(self.needed(barrier)) - slack;
            there.0[barrier as usize] >= floor
                && (floor <= 0.0 || self.distance(barrier, true, [from, to], floor) >= floor)
        };
        BARRIERS.into_iter().all(holds_up) && !self.enters(from, to, |cell| self.terrain.is_wall(cell))
    }

    /// Whether the disc is clear of everything along a line.
    pub(super) fn is_clear(&self, from: GridPoint, to: GridPoint) -> bool {
        self.keeps_radius(from, to, LENIENCE) && !self.enters(from, to, |cell| self.terrain.is_closed(cell))
    }

    fn keeps_radius(&self, from: GridPoint, to: GridPoint, slack: f64) -> bool {
        let needed = self.radius - slack;
        [Barrier::Wall, Barrier::Zone]
            .into_iter()
            .all(|barrier| self.distance(barrier, true, [from, to], needed) >= needed)
    }

    fn enters(&self, from: GridPoint, to: GridPoint, is_barred: impl Fn(Cell) -> bool) -> bool {
        let geometry = self.terrain.geometry();
        let mut cells = cells_along(geometry, to_world(geometry, from), to_world(geometry, to));
        let is_barred = |cell: Cell| is_barred(cell) && !self.barriers.specks.contains(&cell);
        // A line that only grazes a corner may be given either cell beside it.
        let is_entered = |Region { min, end }: Region| {
            let (low, high) = (centre_of(min).add_scalar(-0.5), centre_of(end).add_scalar(-0.5));
            to_box([from, to], (low + high) / 2.0, ((high - low) / 2.0).add_scalar(-LENIENCE)) == 0.0
        };
        // One on the edge between barred cells is within neither, but within the block that they make.
        let blocks =
            |cell: Cell| Region::from(cell).grown(1).cells().map(move |beside| Region::from(cell).hull(beside.into()));
        cells.any(|cell| is_barred(cell) && blocks(cell).any(|block| block.cells().all(is_barred) && is_entered(block)))
    }

    fn needed(&self, barrier: Barrier) -> f64 {
        if matches!(barrier, Barrier::Closed) { LEAST_RADIUS } else { self.radius }
    }

    /// The distance from a line to the cells `inside` a barrier, or else outside it, up to `limit`.
    fn distance(&self, barrier: Barrier, inside: bool, line: [GridPoint; 2], limit: f64) -> f64 {
        if !self.barriers.may_exist(barrier) {
            return limit;
        }
        let window = self.barriers.window;
        let (low, high) = (line[0].inf(&line[1]), line[0].sup(&line[1]));
        let middle = cell_of(low.lerp(&high, 0.5)).y.clamp(window.min.y, window.end.y);
        let mut least = limit;
        for (first, step) in [(middle, 1), (middle - 1, -1)] {
            for y in (0..).map(|count| first + count * step).take_while(|y| window.rows().contains(y)) {
                let apart = ((f64::from(y) - high.y).max(low.y - f64::from(y)) - 0.5).max(0.0);
                if apart >= least {
                    break;
                }
                self.barriers.for_runs(barrier, inside, y, |run| {
                    let (left, right) = (f64::from(run.start) - 0.5, f64::from(run.end) - 0.5);
                    let aside = (left - high.x).max(low.x - right).max(0.0);
                    if aside * aside + apart * apart < least * least {
                        let (centre, half) =
                            (GridPoint::new((left + right) / 2.0, y.into()), GridPoint::new((right - left) / 2.0, 0.5));
                        least = least.min(to_box(line, centre, half));
                    }
                });
            }
        }
        least
    }
}

/// The distance from a line to a box with these half sides.
fn to_box(line: [GridPoint; 2], centre: GridPoint, half: GridPoint) -> f64 {
    let [from, to] = line.map(|end| end - centre);
    let from_end = |end: GridPoint| (end.abs() - half).sup(&GridPoint::zeros()).norm();
    let (middle, run) = ((from + to) / 2.0, to - from);
    if run == GridPoint::zeros() {
        return from_end(from);
    }
    let overlaps_on_axes = (middle.abs() - run.abs() / 2.0 - half).max() <= 0.0;
    if overlaps_on_axes && run.perp(&middle).abs() <= half.x * run.y.abs() + half.y * run.x.abs() {
        return 0.0;
    }
    let corners = [half, -half, GridPoint::new(half.x, -half.y), GridPoint::new(-half.x, half.y)];
    let from_corner = |corner: GridPoint| (from + run * nearest_part(run, corner - from) - corner).norm();
    corners.into_iter().map(from_corner).fold(from_end(from).min(from_end(to)), f64::min)
}
