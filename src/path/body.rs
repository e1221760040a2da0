//! A body of any shape against the squares of the obstacles. Distances are in cells.
//!
//! Far from walls, a look at the distance field for each of a few covering discs clears it. Nearer, the filled
//! polygon is swept over the map's rows.

use fearless_simd::{Level, dispatch, f32x4, prelude::*};

use super::grid_point::floor;
use super::{GridPoint, GridPose, cell_of, rotated};
use crate::cost::{DistanceField, Terrain};
use crate::map::{Cell, Region, wrapped};
use crate::robot::{Body, ConvexPiece, Probe};

/// Rows whose spans are worked out together, on vectors.
const ROWS: usize = 32;
const LANES: usize = 4;

/// What the probes tell of a pose.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Room {
    /// How far the covering discs are from the nearest obstacle. The body is at least this far.
    pub gap: f32,
    /// The body certainly overlaps one.
    pub is_colliding: bool,
}

/// A vector of probes.
struct Probes {
    x: [f32; LANES],
    y: [f32; LANES],
    /// A reading this large clears a probe's part of the body, and one below `colliding` is a collision.
    clearing: [f32; LANES],
    colliding: [f32; LANES],
}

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
                colliding: each(&|probe| probe.inner - 0.75 - f64::from(field.precision())),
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
        pieces.iter().all(|piece| self.is_hull_clear(piece, [from, to], margin))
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
    fn is_hull_clear(&self, ConvexPiece(corners): &ConvexPiece, poses: [&GridPose; 2], margin: f64) -> bool {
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
        let (leftmost, rightmost) = (-extent(-GridPoint::x()) as f32, extent(GridPoint::x()) as f32);
        let (halfway, shift) = (poses[0].heading + poses[1].heading, poses[1].at - poses[0].at);

        (bottom..=top).step_by(ROWS).all(|first_row| {
            let rows: [f32; ROWS] = std::array::from_fn(|index| (first_row + index as i32) as f32);
            let (mut lefts, mut rights) = ([leftmost; ROWS], [rightmost; ROWS]);
            for index in 0..corners.len() + 2 {
                let side = match corners.get(index) {
                    Some(corner) => rotated(corners.get(index + 1).unwrap_or(&corners[0]) - corner, halfway),
                    None if index == corners.len() => shift,
                    None => -shift,
                };
                // A side that lies along the rows is one of the box's.
                if side.y.abs() > 1e-4 * side.x.abs() {
                    let (intercept, slope) =
                        ((extent(GridPoint::new(side.y, -side.x)) / side.y) as f32, (side.x / side.y) as f32);
                    let limits = rows.iter().map(|row| intercept + slope * row);
                    match side.y > 0.0 {
                        true => {
                            rights.iter_mut().zip(limits).for_each(|(end, at)| *end = if at < *end { at } else { *end })
                        }
                        false => {
                            lefts.iter_mut().zip(limits).for_each(|(end, at)| *end = if at > *end { at } else { *end })
                        }
                    }
                }
            }
            (first_row..top + 1).zip(lefts.iter().zip(&rights)).all(|(row, (&left, &right))| {
                left > right
                    || !self.meets_obstacle(base.y + row, base.x - floor((-left).into()), base.x + floor(right.into()))
            })
        })
    }

    #[inline(always)]
    fn meets_obstacle(&self, row: i32, first: i32, last: i32) -> bool {
        let geometry = self.terrain.geometry();
        let (first_on_map, last_on_map) = (first.max(0), last.min(geometry.width() as i32 - 1));
        let is_row_on_map = (row as u32 as usize) < geometry.height();
        let on_map = is_row_on_map
            && first_on_map <= last_on_map
            && self.field.has_obstacle(row as usize, first_on_map as usize, last_on_map as usize);
        let overhangs = self.has_obstacles_beyond && !(is_row_on_map && first == first_on_map && last == last_on_map);
        match overhangs || (on_map && !self.specks.is_empty()) {
            true => (first..=last).any(|column| self.is_obstacle(Cell::new(column, row))),
            false => on_map,
        }
    }
}
