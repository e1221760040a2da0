//! The unknown cells of the map that a ray has passed through.

use rustc_hash::FxHashMap;

use crate::map::{Cell, Geometry, Point};

const TILE: i32 = 8;

/// Cells are kept on the grid of the first map, so that many small moves of its origin add up to no drift.
#[derive(Clone)]
pub(crate) struct SeenFree {
    anchor: Geometry,
    /// From a cell of the map in force to that of the anchor.
    offset: Cell,
    tiles: FxHashMap<Cell, u64>,
}

impl SeenFree {
    pub fn new(geometry: &Geometry) -> Self {
        Self { anchor: *geometry, offset: Cell::default(), tiles: FxHashMap::default() }
    }

    /// Keeps the cells that are on the new map. A grid that is turned or scaled has no such cells, so they are seen anew.
    pub fn regrid(&mut self, geometry: &Geometry) {
        let shift = Point::from(self.anchor.to_grid(geometry.origin().position));
        let is_alike = |other: &Geometry| (other.resolution(), other.origin().yaw);
        if is_alike(geometry) != is_alike(&self.anchor) || shift.coords.amax() > 1e9 {
            return *self = Self::new(geometry);
        }
        self.offset = Cell::new(shift.x.round() as i32, shift.y.round() as i32);
        let kept = geometry.bounds().grown(TILE);
        self.tiles.retain(|&tile, _| kept.contains(corner_of(tile, self.offset)));
    }

    /// Returns whether it is news.
    pub fn insert(&mut self, cell: Cell) -> bool {
        let (tile, bit) = self.locate(cell);
        let bits = self.tiles.entry(tile).or_default();
        std::mem::replace(bits, *bits | bit) & bit == 0
    }

    pub fn clear(&mut self) {
        self.tiles.clear();
    }

    pub fn contains(&self, cell: Cell) -> bool {
        let (tile, bit) = self.locate(cell);
        self.tiles.get(&tile).is_some_and(|bits| bits & bit != 0)
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.tiles.iter().flat_map(|(&tile, &bits)| {
            let corner = corner_of(tile, self.offset);
            (0..TILE * TILE)
                .filter(move |bit| bits >> bit & 1 == 1)
                .map(move |bit| corner.offset(bit % TILE, bit / TILE))
        })
    }

    fn locate(&self, cell: Cell) -> (Cell, u64) {
        let Cell { x, y } = cell.offset(self.offset.x, self.offset.y);
        (Cell::new(x.div_euclid(TILE), y.div_euclid(TILE)), 1 << (y.rem_euclid(TILE) * TILE + x.rem_euclid(TILE)))
    }
}

fn corner_of(tile: Cell, offset: Cell) -> Cell {
    Cell::new(tile.x * TILE - offset.x, tile.y * TILE - offset.y)
}
