//! How deep in contact a body is, and what becomes of it from one pose to the next.

use std::ops::Range;

use super::grid_point::floor;
use super::runs::obstacle_runs;
use super::{BodyGauge, Contact, GridPoint, GridPose, cell_of, centre_of, to_world};
use crate::map::{Cell, Point, Region, cells_along, wrapped};
use crate::robot::{ConvexPiece, convex};

/// A sweep is halved until no point of the body moves further than this many cells.
const FINEST_SWEEP: f64 = 0.004;
/// In contact only the poses themselves are measured, so no point may move further than this between two.
const LONGEST_STEP_IN_CONTACT: f64 = 3.0;
/// Cells, and square cells, that are put down to rounding.
const ROUNDING: f64 = 1e-5;

/// What a body has in common with the obstacles.
#[derive(Default)]
struct Overlap {
    /// Each is a part of one row.
    runs: Vec<Region>,
    area: f64,
    /// The furthest that any square reaches in from the body's sides.
    depth: f64,
}

impl BodyGauge<'_> {
    /// Moving evenly from one pose to the other. In contact, the padding may be used up but the body goes no deeper.
    pub(super) fn contact(&self, from: &GridPose, to: &GridPose, may_leave: bool) -> Contact {
        let geometry = self.terrain.geometry();
        let line = || cells_along(geometry, to_world(geometry, from.at), to_world(geometry, to.at));
        let is_closed = self.restricts_origin(from.at, 0.0) && line().any(|cell| self.is_closed(cell));
        let (gaps, travel) = ([from, to].map(|pose| self.room(pose).gap), self.travel(from, to));
        if !is_closed && (self.is_bridged(gaps, travel, from.at) || self.moves_clear(&self.body.pieces, from, to)) {
            return Contact::Clear;
        }
        let bare = &self.body.bare_pieces;
        let goes_no_deeper = || match self.pieces_sweep_clear(bare, from, from) {
            true => self.moves_clear(bare, from, to),
            false => travel <= LONGEST_STEP_IN_CONTACT && self.overlaps_no_more(bare, from, to),
        };
        let is_leaving = may_leave && (!is_closed || self.is_closed(cell_of(from.at))) && goes_no_deeper();
        if is_leaving { Contact::Leaving } else { Contact::Colliding }
    }

    /// Whether even the padding goes no deeper.
    pub fn spares_padding(&self, from: &GridPose, to: &GridPose) -> bool {
        self.overlaps_no_more(&self.body.pieces, from, to)
    }

    /// The furthest that any obstacle's square reaches in from the padded body's sides.
    pub fn depth(&self, pose: &GridPose) -> f64 {
        self.overlap(&self.body.pieces, pose).depth
    }

    fn travel(&self, from: &GridPose, to: &GridPose) -> f64 {
        (to.at - from.at).norm() + self.body.reach * wrapped(to.yaw - from.yaw).abs()
    }

    fn moves_clear(&self, pieces: &[ConvexPiece], from: &GridPose, to: &GridPose) -> bool {
        self.pieces_sweep_clear(pieces, from, to) || {
            let middle = GridPose::new(from.at.lerp(&to.at, 0.5), from.yaw + wrapped(to.yaw - from.yaw) / 2.0);
            self.pieces_sweep_clear(pieces, &middle, &middle)
                && match self.travel(from, to) < FINEST_SWEEP {
                    true => self.pieces_sweep_clear(pieces, to, to),
                    false => self.moves_clear(pieces, from, &middle) && self.moves_clear(pieces, &middle, to),
                }
        }
    }

    fn overlaps_no_more(&self, pieces: &[ConvexPiece], from: &GridPose, to: &GridPose) -> bool {
        let [before, after] = [from, to].map(|pose| self.overlap(pieces, pose));
        after.area <= before.area * (1.0 + ROUNDING) + ROUNDING
            && after.depth <= before.depth + ROUNDING
            && adjoin(before.runs, after.runs)
    }

    fn overlap(&self, pieces: &[ConvexPiece], pose: &GridPose) -> Overlap {
        let mut overlap = Overlap::default();
        for ConvexPiece(corners) in pieces {
            let corners: Vec<Point> = corners.iter().map(|corner| pose.place(corner.coords).into()).collect();
            let [min, last] = convex::bounds(corners.iter().copied()).unwrap_or_default().map(|at| cell_of(at.coords));
            let sides: Vec<_> = convex::sides(&corners).map(Side::between).collect();
            // Runs that lie one on another are clipped as one box.
            let mut boxes: Vec<Region> = Vec::new();
            for y in min.y..=last.y {
                for run in obstacle_runs(self.terrain, y, min.x..last.x + 1, &self.specks) {
                    let Some(met) = columns_within(&sides, y, run.clone()) else { continue };
                    overlap.depth = overlap.depth.max(greatest_depth(&sides, y, met.clone()));
                    let in_row = |run: Range<i32>| Region::new(Cell::new(run.start, y), run.len() as i32, 1);
                    overlap.runs.push(in_row(met));
                    match boxes.last_mut().filter(|below| below.end.y == y && below.columns() == run) {
                        Some(below) => below.end.y += 1,
                        None => boxes.push(in_row(run)),
                    }
                }
            }
            let area = |Region { min, end }: Region| {
                convex::area(&convex::clipped(&corners, [min, end].map(|cell| centre_of(cell).add_scalar(-0.5).into())))
            };
            overlap.area += boxes.into_iter().map(area).sum::<f64>();
        }
        overlap
    }
}

/// A side of a convex piece.
struct Side {
    inward: GridPoint,
    offset: f64,
}

impl Side {
    fn between([from, to]: [Point; 2]) -> Self {
        let inward = GridPoint::new(from.y - to.y, to.x - from.x).normalize();
        Self { inward, offset: 0.5 * inward.abs().sum() - inward.dot(&from.coords) }
    }

    /// How far a cell's square reaches in past it.
    fn depth(&self, x: i32, y: i32) -> f64 {
        self.inward.dot(&centre_of(Cell::new(x, y))) + self.offset
    }
}

/// Those of some columns of a row whose squares reach in past every side, if there are any.
fn columns_within(sides: &[Side], y: i32, mut columns: Range<i32>) -> Option<Range<i32>> {
    for side in sides {
        let (first, last) = (columns.start, columns.end - 1);
        let crossing =
            || first + floor((ROUNDING - side.depth(first, y)) / side.inward.x).clamp(0, last - first - 1) + 1;
        match [first, last].map(|x| side.depth(x, y) > ROUNDING) {
            [true, true] => {}
            [false, true] => columns.start = crossing(),
            [true, false] => columns.end = crossing(),
            [false, false] => return None,
        }
    }
    Some(columns)
}

/// The depth rises along a row and then falls, so its peak is found by halving.
fn greatest_depth(sides: &[Side], y: i32, Range { start: mut low, end }: Range<i32>) -> f64 {
    let (depth, mut high) = (|x: i32| sides.iter().map(|side| side.depth(x, y)).fold(f64::MAX, f64::min), end - 1);
    while low < high {
        let middle = low + (high - low) / 2;
        (low, high) = if depth(middle + 1) > depth(middle) { (middle + 1, high) } else { (low, middle) };
    }
    depth(low)
}

/// Whether each run of `after` is joined to one of `before`. Sliding along an obstacle meets more of it, but leaving
/// one is no licence to touch another.
fn adjoin(mut frontier: Vec<Region>, mut after: Vec<Region>) -> bool {
    after.sort_by_key(|run| run.min.y);
    let mut is_joined = vec![false; after.len()];
    while let Some(around) = frontier.pop().map(|run| run.grown(1)) {
        let rows = [around.min.y, around.end.y].map(|y| after.partition_point(|run| run.min.y < y));
        for index in (rows[0]..rows[1]).filter(|&index| !after[index].intersection(around).is_empty()) {
            frontier.extend((!std::mem::replace(&mut is_joined[index], true)).then_some(after[index]));
        }
    }
    !is_joined.contains(&false)
}
