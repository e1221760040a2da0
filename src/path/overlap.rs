//! How deep in contact a body is, and what becomes of it from one pose to the next.

use rustc_hash::FxHashSet;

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
    cells: FxHashSet<Cell>,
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
            && adjoin(before.cells, after.cells)
    }

    fn overlap(&self, pieces: &[ConvexPiece], pose: &GridPose) -> Overlap {
        let mut overlap = Overlap::default();
        for ConvexPiece(corners) in pieces {
            let corners: Vec<Point> = corners.iter().map(|corner| pose.place(corner.coords).into()).collect();
            let [min, last] = convex::bounds(corners.iter().copied()).unwrap_or_default().map(|at| cell_of(at.coords));
            let inward = |[from, to]: [Point; 2]| (from, GridPoint::new(from.y - to.y, to.x - from.x).normalize());
            let sides: Vec<_> = convex::sides(&corners).map(inward).collect();
            for cell in (Region { min, end: last.offset(1, 1) }).cells().filter(|&cell| self.is_obstacle(cell)) {
                let past_side = |(from, inward): &(Point, GridPoint)| {
                    inward.dot(&(centre_of(cell) - from.coords)) + 0.5 * inward.abs().sum()
                };
                let depth = sides.iter().map(past_side).fold(f64::MAX, f64::min);
                overlap.depth = overlap.depth.max(depth);
                overlap.cells.extend((depth > ROUNDING).then_some(cell));
                overlap.area += match depth {
                    ..=0.0 => 0.0,
                    1.5.. => 1.0,
                    _ => convex::area(&convex::clipped(&corners, square_of(cell))),
                };
            }
        }
        overlap
    }
}

fn square_of(cell: Cell) -> [Point; 2] {
    [-0.5, 0.5].map(|offset| centre_of(cell).add_scalar(offset).into())
}

/// Whether each cell of `after` is joined to one of `before`. Sliding along an obstacle meets more of it, but leaving
/// one is no licence to touch another.
fn adjoin(before: FxHashSet<Cell>, mut after: FxHashSet<Cell>) -> bool {
    let mut frontier = Vec::from_iter(before);
    while let Some(cell) = frontier.pop() {
        frontier.extend(Region::from(cell).grown(1).cells().filter(|near| after.remove(near)));
    }
    after.is_empty()
}
