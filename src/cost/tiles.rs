//! The cost grid seen as square tiles, and which of them have one cost throughout.
//!
//! Neighbouring tiles share their border row or column. So every step between two cells, with the
//! two cells beside a diagonal one, lies within a single tile.

use super::{CostGrid, LETHAL, MAX_PASSABLE};
use crate::map::{Cell, Geometry, Region};

/// Cells along a tile's side. The same on every CPU, so that paths are too.
pub(crate) const TILE_SIDE: usize = 16;
/// Cells from one tile to the next.
pub(crate) const TILE_STRIDE: i32 = TILE_SIDE as i32 - 1;

/// A tile's costs, row by row.
pub(crate) type TileCosts = [[u8; TILE_SIDE]; TILE_SIDE];

/// A column and a row of tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tile {
    pub x: i32,
    pub y: i32,
}

impl Tile {
    #[inline]
    pub fn corner(self) -> Cell {
        Cell::new(self.x * TILE_STRIDE, self.y * TILE_STRIDE)
    }

    #[inline]
    pub fn region(self) -> Region {
        Region::new(self.corner(), TILE_SIDE as i32, TILE_SIDE as i32)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tiles {
    columns: i32,
    rows: i32,
    /// Each tile's one cost, or `LETHAL` if it has several.
    uniform: Vec<u8>,
}

impl Tiles {
    pub fn new(geometry: &Geometry) -> Self {
        let [columns, rows] =
            [geometry.width(), geometry.height()].map(|side| (side - 1).div_ceil(TILE_SIDE - 1).max(1));
        Self { columns: columns as i32, rows: rows as i32, uniform: vec![LETHAL; columns * rows] }
    }
}

impl CostGrid {
    pub(crate) fn tile_count(&self) -> usize {
        self.tiles.uniform.len()
    }

    /// A number below [`tile_count`](Self::tile_count), or `None` for a tile off the map.
    #[inline]
    pub(crate) fn tile_index(&self, tile: Tile) -> Option<usize> {
        let Tiles { columns, rows, .. } = self.tiles;
        ((tile.x as u32) < columns as u32 && (tile.y as u32) < rows as u32)
            .then(|| (tile.y * columns + tile.x) as usize)
    }

    /// One of the tiles that hold a cell of the map.
    #[inline]
    pub(crate) fn home_tile(&self, cell: Cell) -> Tile {
        Tile {
            x: (cell.x / TILE_STRIDE).min(self.tiles.columns - 1),
            y: (cell.y / TILE_STRIDE).min(self.tiles.rows - 1),
        }
    }

    /// Every tile that holds a cell of a region of the map.
    #[inline]
    pub(crate) fn tiles_touching(&self, region: Region) -> impl Iterator<Item = Tile> + use<> {
        let (first, last) = (self.home_tile(region.min.offset(-1, -1)), self.home_tile(region.end.offset(-1, -1)));
        (first.y..last.y + 1).flat_map(move |y| (first.x..last.x + 1).map(move |x| Tile { x, y }))
    }

    /// The cost of every cell of a tile, if they are all passable and alike.
    #[inline]
    pub(crate) fn uniform_cost(&self, tile: Tile) -> Option<u8> {
        self.tile_index(tile).map(|index| self.tiles.uniform[index]).filter(|&cost| cost <= MAX_PASSABLE)
    }

    /// A tile's costs; [`LETHAL`] where it hangs over the map's edge.
    #[inline(always)]
    pub(crate) fn tile_costs(&self, tile: Tile) -> TileCosts {
        let geometry = self.geometry();
        let mut rows = [[LETHAL; TILE_SIDE]; TILE_SIDE];
        let region = tile.region();
        if geometry.contains(region.end.offset(-1, -1)) {
            let costs = &self.costs[geometry.index(region.min)..];
            for (y, row) in rows.iter_mut().enumerate() {
                row.copy_from_slice(&costs[y * geometry.width()..][..TILE_SIDE]);
            }
        } else {
            let region = region.intersection(geometry.bounds());
            for (row, y) in rows.iter_mut().zip(region.rows()) {
                row[..region.width()].copy_from_slice(&self.costs[geometry.row_span(region, y)]);
            }
        }
        rows
    }

    /// Looks again at the tiles of a region whose costs were written.
    #[inline(always)]
    pub(super) fn classify_tiles(&mut self, region: Region) {
        for tile in self.tiles_touching(region) {
            let rows = self.tile_costs(tile);
            let first = u128::from_ne_bytes([rows[0][0]; TILE_SIDE]);
            let differences = rows.iter().fold(0, |all, row| all | (u128::from_ne_bytes(*row) ^ first));
            let index = (tile.y * self.tiles.columns + tile.x) as usize;
            self.tiles.uniform[index] = if differences == 0 { rows[0][0] } else { LETHAL };
        }
    }
}
