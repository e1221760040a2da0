//! What a search knows: the distances from its source to the borders of the tiles it has touched.
//!
//! Borders are the whole state. A tile's interior follows from them, so interiors are only cached,
//! in a ring of fixed size, and a search takes about a byte and a half for each cell it touches.

use super::lanes::{FAR, LAST, Line};
use super::sweep::Interior;
use crate::cost::{CostGrid, TILE_SIDE, Tile};

/// Interiors kept, at 1 KiB each.
const RING: usize = 4096;
pub(super) const NONE: u32 = u32::MAX;

/// A side of a tile. Its lanes run the way that x or y grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Bottom,
    Top,
    Left,
    Right,
}

impl Side {
    pub const ALL: [Self; 4] = [Self::Bottom, Self::Top, Self::Left, Self::Right];

    #[inline(always)]
    pub fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    #[inline(always)]
    pub fn is_row(self) -> bool {
        matches!(self, Self::Bottom | Self::Top)
    }

    #[inline(always)]
    pub fn is_high(self) -> bool {
        matches!(self, Self::Top | Self::Right)
    }

    /// The row or the column of the tile that this side is.
    #[inline(always)]
    pub fn level(self) -> usize {
        if self.is_high() { LAST } else { 0 }
    }

    /// Where a place in the tile's own coordinates lies: along this side, and across from it.
    #[inline(always)]
    pub fn relative(self, x: i32, y: i32) -> (i32, i32) {
        let (along, across) = if self.is_row() { (x, y) } else { (y, x) };
        (along, across - self.level() as i32)
    }

    #[inline(always)]
    pub fn beyond(self, tile: Tile) -> Tile {
        let step = if self.is_high() { 1 } else { -1 };
        if self.is_row() { Tile { y: tile.y + step, ..tile } } else { Tile { x: tile.x + step, ..tile } }
    }
}

#[repr(C, align(64))]
pub(super) struct Node {
    /// By [`Side`]. The tile beyond each holds the same values.
    pub sides: [Line; 4],
    /// The lanes of each side that a neighbour has lowered since the last visit.
    pub lowered: [u16; 4],
    pub tile: Tile,
    /// The least estimate among the lowered cells, or `NONE` while there is nothing to do.
    pub key: u32,
    /// The place in the ring that the interior had, if any.
    interior: u32,
    pub is_visited: bool,
    /// The next visit must start over from all of the border.
    pub is_reset: bool,
    /// Costs here changed under the search, so distances that came through may be too low.
    pub is_stale: bool,
}

#[derive(Default)]
pub(super) struct Field {
    pub nodes: Vec<Node>,
    /// Each tile's node. An entry counts only if that node names the tile, so clearing is free.
    node_of_tile: Vec<u32>,
    interiors: Vec<Interior>,
    /// The node of each interior in use.
    owners: Vec<u32>,
    interiors_taken: usize,
}

impl Field {
    pub fn clear(&mut self, grid: &CostGrid) {
        self.nodes.clear();
        self.interiors_taken = 0;
        if self.node_of_tile.len() != grid.tile_count() {
            self.node_of_tile = vec![0; grid.tile_count()];
            self.nodes.shrink_to(grid.tile_count());
        }
    }

    #[inline(always)]
    pub fn find(&self, grid: &CostGrid, tile: Tile) -> Option<usize> {
        let node = *self.node_of_tile.get(grid.tile_index(tile)?)? as usize;
        self.nodes.get(node).is_some_and(|node| node.tile == tile).then_some(node)
    }

    /// A tile's node, made on first touch. `None` off the map.
    #[inline(always)]
    pub fn touch(&mut self, grid: &CostGrid, tile: Tile) -> Option<usize> {
        if let Some(node) = self.find(grid, tile) {
            return Some(node);
        }
        self.node_of_tile[grid.tile_index(tile)?] = self.nodes.len() as u32;
        self.nodes.push(Node {
            sides: [[FAR; TILE_SIDE]; 4],
            lowered: [0; 4],
            tile,
            key: NONE,
            interior: NONE,
            is_visited: false,
            is_reset: false,
            is_stale: false,
        });
        Some(self.nodes.len() - 1)
    }

    #[inline(always)]
    pub fn interior(&self, node: usize) -> Option<&Interior> {
        let place = self.nodes[node].interior as usize;
        (self.owners.get(place) == Some(&(node as u32))).then(|| &self.interiors[place])
    }

    #[inline(always)]
    pub fn forget_interior(&mut self, node: usize) {
        self.nodes[node].interior = NONE;
    }

    /// A node with its interior, and whether that is a blank one which took the oldest one's place.
    #[inline(always)]
    pub fn open(&mut self, node: usize) -> (&mut Node, &mut Interior, bool) {
        let is_blank = self.interior(node).is_none();
        if is_blank {
            let place = self.interiors_taken % RING;
            self.interiors_taken += 1;
            if place == self.interiors.len() {
                self.interiors.push(Interior([[FAR; TILE_SIDE]; TILE_SIDE]));
                self.owners.push(NONE);
            }
            self.interiors[place].0.as_flattened_mut().fill(FAR);
            self.owners[place] = node as u32;
            self.nodes[node].interior = place as u32;
        }
        let node = &mut self.nodes[node];
        let place = node.interior as usize;
        (node, &mut self.interiors[place], is_blank)
    }
}
