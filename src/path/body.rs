//! A body of any shape against the squares of the obstacles. Distances are in cells.
//!
//! Far from walls, a look at the distance field for each of a few covering discs clears it. Nearer, the filled
//! polygon is swept over the map's rows.

use super::{GridPoint, GridPose, cell_of, rotated};
use crate::cost::{DistanceField, Terrain};
use crate::map::{Cell, Region, wrapped};
use crate::robot::{Body, ConvexPiece, convex};

/// Rows whose spans are worked out together, on vectors.
const ROWS: usize = 16;

/// What the probes tell of a pose.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Room {
    /// How far the covering discs are from the nearest obstacle. The body is at least this far.
    pub gap: f32,
    /// The body certainly overlaps one.
    pub is_colliding: bool,
}

#[derive(Clone, Copy)]
struct Probe {
    x: f32,
    y: f32,
    /// A reading this large clears its part of the body, and one below `colliding` is a collision.
    clearing: f32,
    colliding: f32,
}

pub(crate) struct BodyGauge<'a> {
    pub terrain: Terrain<'a>,
    pub body: Body,
    field: &'a DistanceField,
    probes: Vec<Probe>,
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
        let probe = |probe: &crate::robot::Probe| Probe {
            x: probe.at.x as f32,
            y: probe.at.y as f32,
            // Past the rounding of an f32 on the largest map.
            clearing: ((probe.outer + margin + 0.02).powi(2) + 0.5).sqrt() as f32,
            colliding: probe.inner as f32 - 0.75 - field.precision(),
        };
        let settings = terrain.settings();
        Self {
            terrain,
            field,
            probes: body.probes.iter().map(probe).collect(),
            body,
            margin,
            has_obstacles_beyond: terrain.has_obstacles_beyond(),
            has_closed_cells: settings.map_is_costmap || !(settings.allow_unknown || settings.inflate_unknown),
            specks: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn room(&self, pose: &GridPose) -> Room {
        let [x, y, cos, sin] = [pose.at.x, pose.at.y, pose.heading.x, pose.heading.y].map(|value| value as f32);
        let (mut gap, mut depth) = (f32::MAX, f32::MAX);
        for probe in &self.probes {
            let distance = self.field.distance(x + probe.x * cos - probe.y * sin, y + probe.x * sin + probe.y * cos);
            (gap, depth) = (gap.min(distance - probe.clearing), depth.min(distance - probe.colliding));
        }
        Room { gap, is_colliding: depth < 0.0 && self.specks.is_empty() && self.is_inland(pose.at, self.body.reach) }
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
            let at_pose = |index: usize| {
                let local = GridPoint::new(along.dot(&poses[index].heading), along.dot(&poses[index].left()));
                along.dot(&offsets[index])
                    + corners.iter().map(|corner| corner.coords.dot(&local)).fold(f64::MIN, f64::max)
            };
            at_pose(0).max(at_pose(1)) + margin + 0.5 * (along.x.abs() + along.y.abs())
        };
        let (bottom, top) = ((-extent(-GridPoint::y())).ceil() as i32, extent(GridPoint::y()).floor() as i32);
        let (leftmost, rightmost) = (-extent(-GridPoint::x()) as f32, extent(GridPoint::x()) as f32);

        let halfway = (poses[0].heading + poses[1].heading).try_normalize(1e-9).unwrap_or(poses[0].heading);
        let along_sides = convex::sides(corners).map(|[from, to]| rotated(to - from, halfway));
        let shift = poses[1].at - poses[0].at;
        let normals =
            along_sides.chain([shift, -shift]).filter_map(|side| GridPoint::new(side.y, -side.x).try_normalize(1e-9));
        // Each side bounds a row's span on the left or on the right, at `intercept + slope * row`.
        let bound = |normal: GridPoint| Bound {
            is_right: normal.x > 0.0,
            intercept: (extent(normal) / normal.x) as f32,
            slope: (-normal.y / normal.x) as f32,
        };
        let bounds: Vec<Bound> = normals.filter(|normal| normal.x.abs() > 1e-4).map(bound).collect();

        (bottom..=top).step_by(ROWS).all(|first_row| {
            let rows: [f32; ROWS] = std::array::from_fn(|index| (first_row + index as i32) as f32);
            let (mut lefts, mut rights) = ([leftmost; ROWS], [rightmost; ROWS]);
            for &Bound { is_right, intercept, slope } in &bounds {
                let limits = rows.map(|row| intercept + slope * row);
                match is_right {
                    true => {
                        rights.iter_mut().zip(limits).for_each(|(end, at)| *end = if at < *end { at } else { *end })
                    }
                    false => {
                        lefts.iter_mut().zip(limits).for_each(|(end, at)| *end = if at > *end { at } else { *end })
                    }
                }
            }
            (first_row..=top).zip(lefts).zip(rights).all(|((row, left), right)| {
                left > right || !self.meets_obstacle(base.y + row, base.x - floor(-left), base.x + floor(right))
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

struct Bound {
    is_right: bool,
    intercept: f32,
    slope: f32,
}

/// `f32::floor` is a library call on the x86-64 baseline.
#[inline(always)]
fn floor(value: f32) -> i32 {
    let truncated = value as i32;
    truncated - i32::from(truncated as f32 > value)
}
