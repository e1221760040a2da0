//! The directions in which walls are known to hide the goal.

use crate::cost::Terrain;
use crate::map::{Cell, Region};
use crate::motion::pockets::{BESIDE, Obstruction};
use crate::path::{GridPoint, centre_of};

/// A whole turn, in the measure of [`bearing`].
const TURN: f64 = 4.0;
/// Each end of a shadow is this much in doubt, since a line is traced from a hair beside where it begins.
const PENUMBRA: f64 = 1e-4;
/// How far along its wall a shadow is drawn, each way, in cells.
const WALL_RUN: i32 = 8;

/// Directions from `first` round to `last`, less than half a turn.
#[derive(Clone, Copy)]
struct Sector {
    first: f64,
    last: f64,
}

/// A shadow, which hides only what is further off than `depth`.
struct Shadow {
    sector: Sector,
    depth: f64,
}

pub(super) struct Shadows {
    eye: GridPoint,
    /// Sorted and apart. Each is here a turn earlier and a turn later as well, so none wraps.
    dark: Vec<Sector>,
    /// Those that are deeper than anything asked about so far.
    waiting: Vec<Shadow>,
}

impl Shadows {
    pub fn new(eye: GridPoint) -> Self {
        Self { eye, dark: Vec::new(), waiting: Vec::new() }
    }

    /// Notes that every line through the open cell and then through that stretch of wall is obstructed.
    pub fn cast(&mut self, terrain: Terrain, Obstruction { open, wall }: Obstruction) {
        let is_eye_open = self.sector(open.into(), 0.5).is_none();
        let run = |(dx, dy): (i32, i32)| {
            let cells = (1..=WALL_RUN).map(|step| wall.offset(dx * step, dy * step));
            // From within an obstacle, a line might meet the rest of the wall before the open cell.
            Region::from(cells.take_while(|&cell| is_eye_open && terrain.is_wall(cell)).last().unwrap_or(wall))
        };
        for stretch in [0, 1].map(|axis| run(BESIDE[axis]).hull(run(BESIDE[axis + 2]))) {
            let Some(mut sector) = self.sector(stretch, 0.5) else { continue };
            if let Some(Sector { first, last }) = self.sector(open.into(), 0.5) {
                let turns = TURN * ((sector.first - first) / TURN).round();
                sector = Sector { first: sector.first.max(first + turns), last: sector.last.min(last + turns) };
            }
            let depth = self.corners(stretch, 0.5).map(|corner| corner.norm()).into_iter().fold(0.0, f64::max);
            self.waiting.extend((sector.first < sector.last).then_some(Shadow { sector, depth }));
        }
    }

    /// Whether the centres of a region's cells are all hidden. Its `distance` must not be less than the last one's.
    pub fn hide(&mut self, region: Region, distance: f64) -> bool {
        for Shadow { sector, .. } in self.waiting.extract_if(.., |shadow| shadow.depth <= distance) {
            for turns in [-TURN, 0.0, TURN] {
                let (first, last) = (sector.first + turns, sector.last + turns);
                let touched = self.dark.partition_point(|dark| dark.last < first - f64::EPSILON * 16.0)
                    ..self.dark.partition_point(|dark| dark.first <= last + f64::EPSILON * 16.0);
                let joined = self.dark[touched.clone()].iter().fold(Sector { first, last }, |all, dark| Sector {
                    first: all.first.min(dark.first),
                    last: all.last.max(dark.last),
                });
                self.dark.splice(touched, [joined]);
            }
        }
        !self.dark.is_empty()
            && self.sector(region, 0.0).is_some_and(|Sector { first, last }| {
                let next = self.dark.partition_point(|dark| dark.last <= last + PENUMBRA);
                self.dark.get(next).is_some_and(|dark| dark.first < first - PENUMBRA)
            })
    }

    /// From the eye to the corners of a region, `margin` beyond the centres of its cells.
    fn corners(&self, Region { min, end }: Region, margin: f64) -> [GridPoint; 4] {
        let low = (centre_of(min) - self.eye).add_scalar(-margin);
        let high = (centre_of(Cell::new(end.x - 1, end.y - 1)) - self.eye).add_scalar(margin);
        [low, high, GridPoint::new(low.x, high.y), GridPoint::new(high.x, low.y)]
    }

    /// `None` for a region that holds the eye, or all but.
    fn sector(&self, region: Region, margin: f64) -> Option<Sector> {
        let corners @ [low, high, ..] = self.corners(region, margin);
        if low.max() < 0.1 && high.min() > -0.1 {
            return None;
        }
        let wraps = low.x > 0.0 && low.y < 0.0 && high.y >= 0.0;
        let bearings = corners.map(bearing).map(|it| if wraps && it < TURN / 2.0 { it + TURN } else { it });
        Some(Sector {
            first: bearings.into_iter().fold(f64::MAX, f64::min),
            last: bearings.into_iter().fold(0.0, f64::max),
        })
    }
}

/// A measure of direction that grows with the angle, from 0 to [`TURN`], and needs no trigonometry.
fn bearing(way: GridPoint) -> f64 {
    let along = way.x / (way.x.abs() + way.y.abs());
    if way.y >= 0.0 { 1.0 - along } else { 3.0 + along }
}
