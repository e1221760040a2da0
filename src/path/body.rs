//! A body of any shape against the squares of the obstacles. Distances are in cells.
//!
//! Far from walls, a look at the distance field for each of a few covering discs clears it. Nearer, the filled
//! polygon is swept over the map's rows.

use fearless_simd::{Level, dispatch, f32x4, f32x16, i32x16, prelude::*};

use super::grid_point::floor;
use super::{GridPoint, GridPose, cell_of, rotated};
use crate::cost::{DistanceField, Terrain};
use crate::map::{Cell, Region, wrapped};
use crate::robot::{Body, ConvexPiece, Probe};

/// Rows whose spans are worked out together, on vectors.
const ROWS: usize = 16;
const LANES: usize = 4;
/// The most sides whose lines are held at once.
const SIDES: usize = 8;

/// What the probes tell of a pose.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Room {
    /// How far the covering discs are from the nearest obstacle. The body is at least this far.
    pub gap: f32,
    /// The body certainly overlaps one.
    pub is_colliding: bool,
}

/// A vector of probes.
#[derive(Clone)]
struct Probes {
    x: [f32; LANES],
    y: [f32; LANES],
    /// A reading this large clears a probe's part of the body, and one below `colliding` is a collision.
    clearing: [f32; LANES],
    colliding: [f32; LANES],
}

#[derive(Clone)]
pub(crate) struct BodyGauge<'a> {
    pub terrain: Terrain<'a>,
    pub body: Body,
    field: &'a DistanceField,
    level: Level,
    probes: Vec<Probes>,
    /// How much room the body must have to spare.
    margin: f64,
    has_obstacles_beyond: bool,
    has_closed_cells: bool,
    /// Cells that are no obstacles after all.
    pub(super) specks: Vec<Cell>,
}

impl<'a> BodyGauge<'a> {
    /// `body` is in metres, and `margin` in cells.
    pub fn new(terrain: Terrain<'a>, field: &'a DistanceField, body: &Body, margin: f64) -> Self {
        let body = body.scaled(terrain.geometry().resolution().recip());
        let probes = |some: &[Probe]| {
            let each =
                |value: &dyn Fn(&Probe) -> f64| std::array::from_fn(|lane| value(&some[lane % some.len()]) as f32);
            Probes {
                x: each(&|probe| probe.at.x),
                y: each(&|probe| probe.at.y),
                // Past the rounding of an f32 on the largest map.
                clearing: each(&|probe| ((probe.outer + margin + 0.02).powi(2) + 0.5).sqrt()),
                colliding: each(&|probe| probe.inner - reading_error(field)),
            }
        };
        let settings = terrain.settings();
        Self {
            terrain,
            field,
            level: Level::new(),
            probes: body.probes.chunks(LANES).map(probes).collect(),
            body,
            margin,
            has_obstacles_beyond: terrain.has_obstacles_beyond(),
            has_closed_cells: settings.map_is_costmap || !(settings.allow_unknown || settings.inflate_unknown),
            specks: Vec::new(),
        }
    }

    pub fn room(&self, pose: &GridPose) -> Room {
        dispatch!(self.level, simd => self.room_with(simd, pose))
    }

    /// The instructions that [`room_with`](Self::room_with) is fastest on. All give the same bits.
    pub fn level(&self) -> Level {
        self.level
    }

    #[inline(always)]
    pub fn room_with<S: Simd>(&self, simd: S, pose: &GridPose) -> Room {
        let [x, y, cos, sin] = [pose.at.x as f32, pose.at.y as f32, pose.heading.x as f32, pose.heading.y as f32];
        let (mut gaps, mut depths) = (f32x4::splat(simd, f32::MAX), f32x4::splat(simd, f32::MAX));
        for probes in &self.probes {
            let (ahead, aside) = (f32x4::load_array_ref(simd, &probes.x), f32x4::load_array_ref(simd, &probes.y));
            let distances = self.field.distances(ahead * cos - aside * sin + x, ahead * sin + aside * cos + y);
            gaps = gaps.min(distances - f32x4::load_array_ref(simd, &probes.clearing));
            depths = depths.min(distances - f32x4::load_array_ref(simd, &probes.colliding));
        }
        let is_colliding =
            depths.simd_lt(0.0).any_true() && self.specks.is_empty() && self.is_inland(pose.at, self.body.reach);
        Room { gap: gaps.reduce_min(), is_colliding }
    }

    /// About how far each of some places is from the nearest obstacle.
    pub fn distances(&self, places: [GridPoint; LANES]) -> [f64; LANES] {
        let [x, y] = [0, 1].map(|axis| places.map(|place| place[axis] as f32));
        dispatch!(self.level, simd => self.field.distances(f32x4::load_array_ref(simd, &x), f32x4::load_array_ref(simd, &y)).to_array()).map(f64::from)
    }

    /// Whether the gaps at two poses, between which no point of the body travels further than `travel`, clear the way.
    #[inline(always)]
    pub fn is_bridged(&self, gaps: [f32; 2], travel: f64, near: GridPoint) -> bool {
        // Past the map's edge the field is no more than a guess.
        gaps[0].min(gaps[1]) >= 0.0
            && f64::from(gaps[0] + gaps[1]) >= travel
            && (!self.has_obstacles_beyond || self.is_inland(near, self.body.reach + travel))
    }

    /// Whether the body is clear at a pose, with its origin where it may be.
    pub fn fits(&self, pose: &GridPose) -> bool {
        let Room { gap, is_colliding } = self.room(pose);
        let is_clear = || self.is_bridged([gap; 2], 0.0, pose.at) || self.sweeps_clear(pose, pose);
        !is_colliding && self.is_origin_allowed(pose.at, pose.at) && is_clear()
    }

    /// False if the body overlaps an obstacle with its origin at a place, whatever its heading.
    pub fn may_fit_at(&self, place: GridPoint) -> bool {
        let has_room = || self.distances([place; LANES])[0] >= self.body.origin_depth - reading_error(self.field);
        self.terrain.geometry().contains(cell_of(place))
            && (!self.specks.is_empty() || !self.is_inland(place, 0.0) || has_room())
    }

    /// Whether the origin need be watched within `range` of a place.
    #[inline(always)]
    pub fn restricts_origin(&self, near: GridPoint, range: f64) -> bool {
        self.has_closed_cells || !self.is_inland(near, range + 1.0)
    }

    /// Whether the origin stays on the map and out of closed cells, anywhere in the box between two places.
    pub fn is_origin_allowed(&self, from: GridPoint, to: GridPoint) -> bool {
        let (min, last) =
            (cell_of(from.inf(&to).add_scalar(-self.margin)), cell_of(from.sup(&to).add_scalar(self.margin)));
        let is_open = |cell| self.terrain.costs().is_passable(cell) || !self.is_closed(cell);
        self.terrain.geometry().contains(min)
            && self.terrain.geometry().contains(last)
            && (!self.has_closed_cells || Region { min, end: last.offset(1, 1) }.cells().all(is_open))
    }

    /// Whether a cell is closed to the origin without being an obstacle, which the body answers for.
    pub(super) fn is_closed(&self, cell: Cell) -> bool {
        self.has_closed_cells && self.terrain.is_closed(cell) && !self.terrain.is_obstacle(cell)
    }

    pub(super) fn is_obstacle(&self, cell: Cell) -> bool {
        self.terrain.is_obstacle(cell) && !self.specks.contains(&cell)
    }

    /// Whether a convex region that holds all that the body sweeps between two poses is clear. It is exact for a
    /// straight move, and the tighter the smaller the turn.
    pub fn sweeps_clear(&self, from: &GridPose, to: &GridPose) -> bool {
        self.pieces_sweep_clear(&self.body.pieces, from, to)
    }

    pub(super) fn pieces_sweep_clear(&self, pieces: &[ConvexPiece], from: &GridPose, to: &GridPose) -> bool {
        let (turn, shift) = (wrapped(to.yaw - from.yaw).abs(), to.at - from.at);
        // How far a point of the body can stray from the straight line between its two places.
        let margin = self.margin + (shift.norm() + self.body.reach * turn) * turn / 7.0;
        pieces.iter().all(|piece| dispatch!(self.level, simd => self.is_hull_clear(simd, piece, [from, to], margin)))
    }

    #[inline(always)]
    fn is_inland(&self, at: GridPoint, range: f64) -> bool {
        let geometry = self.terrain.geometry();
        at.x.min(at.y) >= range
            && at.x + range + 1.0 <= geometry.width() as f64
            && at.y + range + 1.0 <= geometry.height() as f64
    }

    /// A square meets a convex polygon unless an axis of one of them parts the two. So the cells that a polygon meets
    /// are those whose centres lie within its box and its sides, each moved out by the reach of a square.
    #[inline(always)]
    fn is_hull_clear<S: Simd>(
        &self,
        simd: S,
        ConvexPiece(corners): &ConvexPiece,
        poses: [&GridPose; 2],
        margin: f64,
    ) -> bool {
        let base = cell_of(poses[0].at);
        let offsets = poses.map(|pose| pose.at - super::centre_of(base));
        let extent = |along: GridPoint| {
            let [first, second] = poses.map(|pose| GridPoint::new(along.dot(&pose.heading), along.dot(&pose.left())));
            let mut furthest = [f64::MIN; 2];
            for corner in corners {
                let reached = [corner.coords.dot(&first), corner.coords.dot(&second)];
                furthest =
                    [0, 1].map(|index| if reached[index] > furthest[index] { reached[index] } else { furthest[index] });
            }
            let furthest = (furthest[0] + along.dot(&offsets[0])).max(furthest[1] + along.dot(&offsets[1]));
            furthest + (margin + 0.5) * (along.x.abs() + along.y.abs())
        };
        let (bottom, top) = (-floor(extent(-GridPoint::y())), floor(extent(GridPoint::y())));
        let (leftmost, rightmost) = (-floor(extent(-GridPoint::x())), floor(extent(GridPoint::x())));
        let (halfway, shift) = (poses[0].heading + poses[1].heading, poses[1].at - poses[0].at);
        let side = |index: usize| match corners.get(index) {
            Some(corner) => rotated(corners.get(index + 1).unwrap_or(&corners[0]) - corner, halfway),
            None if index == corners.len() => shift,
            None => -shift,
        };
        // A side that lies along the rows is one of the box's.
        let bound = |side: GridPoint| {
            (side.y.abs() > 1e-4 * side.x.abs()).then(|| Bound {
                is_right: side.y > 0.0,
                intercept: (extent(GridPoint::new(side.y, -side.x)) / side.y - f64::from(leftmost)) as f32,
                slope: (side.x / side.y) as f32,
            })
        };
        let (mut few, mut many) = ([None; SIDES], Vec::new());
        let bounds = match few.get_mut(..corners.len() + 2) {
            Some(few) => few,
            None => {
                many.resize(corners.len() + 2, None);
                &mut many
            }
        };
        for (index, slot) in bounds.iter_mut().enumerate() {
            *slot = bound(side(index));
        }

        let hull = Region { min: base.offset(leftmost, bottom), end: base.offset(rightmost + 1, top + 1) };
        let is_plain = self.specks.is_empty() && hull.intersection(self.terrain.geometry().bounds()) == hull;
        // Columns count from the hull's first, so that cutting off a fraction rounds down.
        let width = hull.width() as f32;
        for first_row in (bottom..top + 1).step_by(ROWS) {
            let rows = f32x16::from_fn(simd, |lane| lane as f32) + first_row as f32;
            let (mut lefts, mut rights) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, width - 1.0));
            for &Bound { is_right, intercept, slope } in bounds.iter().flatten() {
                let limits = rows * slope + intercept;
                (lefts, rights) = if is_right { (lefts, rights.min(limits)) } else { (lefts.max(limits), rights) };
            }
            let firsts = i32x16::splat(simd, hull.width() as i32)
                - (f32x16::splat(simd, width) - lefts.min(width)).to_int::<i32x16<S>>();
            let counts = ((rights + 1.0).max(0.0).to_int::<i32x16<S>>() - firsts).max(0);
            let mut is_met = false;
            for (row, (&first, &count)) in
                (base.y + first_row..hull.end.y).zip(firsts.as_slice().iter().zip(counts.as_slice()))
            {
                is_met |= match is_plain {
                    true => self.field.has_obstacle(row as usize, (hull.min.x + first) as usize, count as usize),
                    false => self.meets_obstacle(Region::new(Cell::new(hull.min.x + first, row), count, 1)),
                };
            }
            if is_met {
                return false;
            }
        }
        true
    }

    /// For a run of cells that may hold specks, or lie past the map's edge.
    #[inline(never)]
    fn meets_obstacle(&self, run: Region) -> bool {
        let on_map = run.intersection(self.terrain.geometry().bounds());
        let has_any =
            !on_map.is_empty() && self.field.has_obstacle(run.min.y as usize, on_map.min.x as usize, on_map.width());
        let is_doubtful = has_any || (self.has_obstacles_beyond && on_map != run);
        is_doubtful && run.cells().any(|cell| self.is_obstacle(cell))
    }
}

/// The most cells by which a reading of the field falls short of the true distance.
fn reading_error(field: &DistanceField) -> f64 {
    0.75 + f64::from(field.precision())
}

/// A side of a convex polygon, which bounds each row's span at `intercept + slope * row`.
#[derive(Clone, Copy)]
struct Bound {
    is_right: bool,
    intercept: f32,
    slope: f32,
}
