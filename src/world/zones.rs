//! A keepout mask, laid onto the map's cells.

use std::ops::Range;

use nalgebra::Vector2;

use super::{Beyond, Changes};
use crate::map::{Cell, Geometry, OCCUPIED, OccupancyMap, Region, UNKNOWN};

/// A mask cell that reaches less than this many cells into a map cell ends at its edge, but for rounding.
const ROUNDING: f64 = 1e-4;

/// The cost that a mask gives each cell. It takes no memory without a mask.
#[derive(Clone, Default)]
pub(crate) struct Zones {
    costs: Vec<u8>,
    pub(super) beyond: Beyond,
}

impl Zones {
    /// The cost of a cell that the whole robot stays out of.
    pub const KEEPOUT: u8 = 254;

    /// A map cell takes the dearest mask cell that overlaps it, however the two grids lie.
    pub(super) fn new(geometry: &Geometry, mask: Option<&OccupancyMap>) -> Self {
        let Some(mask) = mask else { return Self::default() };
        let mut zones = Self { costs: vec![0; geometry.cell_count()], beyond: Beyond::default() };
        let from = mask.geometry();
        let is_turned = (from.origin().yaw - geometry.origin().yaw).sin().abs() > 1e-9;
        for (y, row) in (0..).zip(mask.data().chunks_exact(from.width())) {
            let mut x = 0;
            for run in row.chunk_by(|a, b| a == b && !is_turned) {
                let cells = Region::new(Cell::new(x, y), run.len() as i32, 1);
                x = cells.end.x;
                if run[0] != 0 && run[0] != UNKNOWN {
                    zones.paint(geometry, overlapped(geometry, from, cells), cost_of(run[0]));
                }
            }
        }
        zones
    }

    pub fn has_mask(&self) -> bool {
        !self.costs.is_empty()
    }

    /// Empty without a mask.
    #[inline(always)]
    pub fn costs(&self, span: Range<usize>) -> &[u8] {
        self.costs.get(span).unwrap_or_default()
    }

    pub fn is_keepout(&self, geometry: &Geometry, cell: Cell) -> bool {
        match geometry.contains(cell) {
            true => self.costs.get(geometry.index(cell)) == Some(&Self::KEEPOUT),
            false => self.beyond.contains(cell),
        }
    }

    pub(super) fn replace(&mut self, index: usize, cost: u8) -> u8 {
        self.costs.get_mut(index).map_or(0, |old| std::mem::replace(old, cost))
    }

    pub(super) fn differences(&self, other: &Self, geometry: &Geometry) -> Vec<Region> {
        let blank = vec![0; self.costs.len().abs_diff(other.costs.len())];
        let [new, old] = [self, other].map(|zones| if zones.costs.is_empty() { &blank } else { &zones.costs });
        let mut regions = Changes::between(geometry, old, new).into_regions();
        regions.extend(self.beyond.difference(&other.beyond));
        regions
    }

    fn paint(&mut self, geometry: &Geometry, region: Region, cost: u8) {
        if cost == Self::KEEPOUT {
            self.beyond.add(region, geometry.bounds());
        }
        let region = region.intersection(geometry.bounds());
        for y in region.rows().filter(|_| !region.is_empty()) {
            self.costs[geometry.row_span(region, y)].iter_mut().for_each(|painted| *painted = cost.max(*painted));
        }
    }
}

/// In proportion, as in Nav2, so that only 100 blocks.
fn cost_of(value: i8) -> u8 {
    let full = OCCUPIED as u32;
    ((u32::from(value as u8).min(full) * u32::from(Zones::KEEPOUT) + full / 2) / full) as u8
}

/// The cells of `geometry` around a rectangle of the mask's. Never none.
fn overlapped(geometry: &Geometry, mask: &Geometry, Region { min, end }: Region) -> Region {
    let corners = [(min.x, min.y), (end.x, min.y), (min.x, end.y), (end.x, end.y)]
        .map(|(x, y)| Vector2::from(geometry.to_grid(mask.to_world([x.into(), y.into()]))));
    let (low, high) = corners.iter().fold((corners[0], corners[0]), |(low, high), at| (low.inf(at), high.sup(at)));
    let cell_at = |at: Vector2<f64>| {
        let whole = at.map(|along| along.clamp(-1e9, 1e9).floor() as i32);
        Cell::new(whole.x, whole.y)
    };
    Region::from(cell_at(low.add_scalar(ROUNDING))).hull(cell_at(high.add_scalar(-ROUNDING)).into())
}
