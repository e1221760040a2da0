//! The cost grid seen as square tiles: their numbers, their costs, and which of them have one cost throughout.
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

/// A tile's number. The ring of tiles around the map has numbers too, so each of the map's has four neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TileId(pub u32);

impl TileId {
    /// Enough for the largest map.
    pub const BITS: u32 = 21;

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How a grid's tiles are numbered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tiling {
    columns: i32,
    rows: i32,
}

impl Tiling {
    /// What a tile's number grows by from one row to the next. One column serves the ring on both sides.
    #[inline(always)]
    pub fn stride(self) -> u32 {
        self.columns as u32 + 1
    }

    /// Above every tile's number.
    pub fn count(self) -> usize {
        self.stride() as usize * (self.rows as usize + 2)
    }

    /// The number of a tile of the map.
    #[inline(always)]
    pub fn id(self, tile: Tile) -> TileId {
        TileId((tile.y as u32 + 1) * self.stride() + tile.x as u32)
    }

    #[inline(always)]
    pub fn tile(self, TileId(id): TileId) -> Tile {
        Tile { x: (id % self.stride()) as i32, y: (id / self.stride()) as i32 - 1 }
    }

    /// The tiles around the map.
    pub fn ring(self) -> impl Iterator<Item = TileId> {
        let (stride, end) = (self.stride(), self.count() as u32);
        (0..stride).chain((stride - 1..end).step_by(stride as usize)).chain(end - stride..end).map(TileId)
    }
}

/// The first packed tiles are plain, one for each cost.
const PLAIN: usize = 256;

/// A tile's costs within as few cache lines as hold them.
#[derive(Clone, Debug)]
#[repr(align(64))]
struct Packed(TileCosts);

/// Packed tiles, numbered as they were added. They lie in pages, as aligned memory is copied whenever it grows.
#[derive(Clone, Debug, Default)]
struct Pages(Vec<Vec<Packed>>);

impl Pages {
    const TILES: usize = 256;

    #[inline(always)]
    fn get(&self, place: usize) -> &TileCosts {
        &self.0[place / Self::TILES][place % Self::TILES].0
    }

    #[inline(always)]
    fn set(&mut self, place: usize, costs: TileCosts) {
        self.0[place / Self::TILES][place % Self::TILES] = Packed(costs);
    }

    /// Returns its place.
    #[inline(always)]
    fn push(&mut self, costs: TileCosts) -> usize {
        if self.0.last().is_none_or(|page| page.len() == Self::TILES) {
            self.0.push(Vec::with_capacity(Self::TILES));
        }
        let last = self.0.len() - 1;
        self.0[last].push(Packed(costs));
        last * Self::TILES + self.0[last].len() - 1
    }
}

#[derive(Clone, Debug)]
pub(super) struct Tiles {
    tiling: Tiling,
    /// Each tile's one cost, or `LETHAL` if it has several.
    uniform: Vec<u8>,
    /// Each tile's place in `packed`. One that has only ever been blocked or of one cost shares a plain one.
    places: Vec<u32>,
    /// The rows of a tile lie far apart in the grid, where each takes a cache line of its own.
    packed: Pages,
}

/// Where a tile is packed depends on the order of past changes, and is no part of the grid's value.
impl PartialEq for Tiles {
    fn eq(&self, other: &Self) -> bool {
        self.uniform == other.uniform
    }
}

impl Tiles {
    pub fn new(geometry: &Geometry) -> Self {
        let [columns, rows] =
            [geometry.width(), geometry.height()].map(|side| (side - 1).div_ceil(TILE_SIDE - 1).max(1) as i32);
        let tiling = Tiling { columns, rows };
        let mut packed = Pages::default();
        for cost in 0..=u8::MAX {
            packed.push([[cost; TILE_SIDE]; TILE_SIDE]);
        }
        Self { tiling, uniform: vec![LETHAL; tiling.count()], places: vec![LETHAL.into(); tiling.count()], packed }
    }
}

impl CostGrid {
    #[inline(always)]
    pub(crate) fn tiling(&self) -> Tiling {
        self.tiles.tiling
    }

    /// One of the tiles that hold a cell of the map.
    #[inline]
    pub(crate) fn home_tile(&self, cell: Cell) -> Tile {
        Tile {
            x: (cell.x / TILE_STRIDE).min(self.tiles.tiling.columns - 1),
            y: (cell.y / TILE_STRIDE).min(self.tiles.tiling.rows - 1),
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
    pub(crate) fn uniform_cost(&self, tile: TileId) -> Option<u8> {
        Some(self.tiles.uniform[tile.index()]).filter(|&cost| cost <= MAX_PASSABLE)
    }

    /// A tile's costs, but for which cost a blocked cell has. Cells past the map's edge are blocked.
    #[inline(always)]
    pub(crate) fn tile_costs(&self, tile: TileId) -> &TileCosts {
        self.tiles.packed.get(self.tiles.places[tile.index()] as usize)
    }

    #[inline(always)]
    fn gather_tile(&self, tile: Tile) -> TileCosts {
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
            let (rows, index) = (self.gather_tile(tile), self.tiling().id(tile).index());
            let (least, most) =
                rows.as_flattened().iter().fold((u8::MAX, 0), |(least, most), &cost| (cost.min(least), cost.max(most)));
            let Tiles { uniform, places, packed, .. } = &mut self.tiles;
            uniform[index] = if least == most { least } else { LETHAL };
            let is_plain = least == most || least > MAX_PASSABLE;
            match places[index] as usize {
                own @ PLAIN.. => packed.set(own, rows),
                _ if is_plain => places[index] = least.into(),
                _ => places[index] = packed.push(rows) as u32,
            }
        }
    }
}
