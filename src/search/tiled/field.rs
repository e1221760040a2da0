//! What a search knows: the distances from its source to the borders of the tiles it has touched.
//!
//! Borders are the whole state. A tile's interior follows from them, so interiors are only cached,
//! in a ring of fixed size, and a search takes about a byte and a half for each cell it touches.

use super::distance::{Distance, Line};
use super::lanes::LAST;
use crate::cost::{CostGrid, TILE_SIDE, Tile};

/// Interiors kept, at 1 KiB each.
const RING: usize = 4096;
const NOWHERE: u32 = u32::MAX;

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

    /// What this side becomes when rows and columns change places.
    #[inline(always)]
    pub fn transposed_if(self, is_transposed: bool) -> Self {
        Self::ALL[self as usize ^ (2 * usize::from(is_transposed))]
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

/// The distance of every cell of a tile.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Interior<D>(pub [Line<D>; TILE_SIDE]);

#[repr(C, align(64))]
pub(super) struct Node<D> {
    /// By [`Side`]. The tile beyond each holds the same values.
    pub sides: [Line<D>; 4],
    /// The lanes of each side that a neighbour has lowered since the last visit.
    pub lowered: [u16; 4],
    pub tile: Tile,
    /// The least estimate among the lowered cells, or `MAX` while there is nothing to do.
    pub key: D,
    /// The place in the ring that the interior had, if any.
    interior: u32,
    /// The lines of the interior are columns, because the search came in from the left or the right.
    pub is_transposed: bool,
    pub is_visited: bool,
    /// The next visit must start over from all of the border.
    pub is_reset: bool,
    /// Costs here changed under the search, so distances that came through may be too low.
    pub is_stale: bool,
}

impl<D> Node<D> {
    /// The lane and the line of the interior that hold the cell at `x`, `y` of the tile, or the reverse.
    #[inline(always)]
    pub fn oriented<T>(&self, x: T, y: T) -> (T, T) {
        if self.is_transposed { (y, x) } else { (x, y) }
    }
}

pub(super) struct Field<D> {
    pub nodes: Vec<Node<D>>,
    /// Each tile's node. An entry counts only if that node names the tile, so clearing is free.
    node_of_tile: Vec<u32>,
    interiors: Vec<Interior<D>>,
    /// The node of each interior in use.
    owners: Vec<u32>,
    interiors_taken: usize,
}

impl Field<u32> {
    /// The same borders in 64 bits.
    pub fn widened(&self) -> Field<u64> {
        let widen = |distance: u32| if distance < u32::FAR { distance.into() } else { u64::FAR };
        let nodes = self.nodes.iter().map(|node| Node {
            sides: node.sides.map(|side| side.map(widen)),
            lowered: node.lowered,
            key: if node.key == u32::MAX { u64::MAX } else { node.key.into() },
            is_visited: node.is_visited,
            is_reset: node.is_reset,
            is_stale: node.is_stale,
            ..Node::new(node.tile)
        });
        Field { nodes: nodes.collect(), node_of_tile: self.node_of_tile.clone(), ..Field::new() }
    }
}

impl<D: Distance> Node<D> {
    #[inline(always)]
    fn new(tile: Tile) -> Self {
        Self {
            sides: [[D::FAR; TILE_SIDE]; 4],
            lowered: [0; 4],
            tile,
            key: D::MAX,
            interior: NOWHERE,
            is_transposed: false,
            is_visited: false,
            is_reset: false,
            is_stale: false,
        }
    }
}

impl<D: Distance> Field<D> {
    pub fn new() -> Self {
        let (nodes, interiors) = (Vec::new(), Vec::new());
        Self { nodes, node_of_tile: Vec::new(), interiors, owners: Vec::new(), interiors_taken: 0 }
    }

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
        self.nodes.push(Node::new(tile));
        Some(self.nodes.len() - 1)
    }

    #[inline(always)]
    pub fn interior(&self, node: usize) -> Option<&Interior<D>> {
        let place = self.nodes[node].interior as usize;
        (self.owners.get(place) == Some(&(node as u32))).then(|| &self.interiors[place])
    }

    #[inline(always)]
    pub fn forget_interior(&mut self, node: usize) {
        self.nodes[node].interior = NOWHERE;
    }

    /// A node with its interior, and whether that is a blank one which took the oldest one's place.
    #[inline(always)]
    pub fn open(&mut self, node: usize) -> (&mut Node<D>, &mut Interior<D>, bool) {
        let is_blank = self.interior(node).is_none();
        if is_blank {
            let place = self.interiors_taken % RING;
            self.interiors_taken += 1;
            if place == self.interiors.len() {
                self.interiors.push(Interior([[D::FAR; TILE_SIDE]; TILE_SIDE]));
                self.owners.push(NOWHERE);
            }
            self.interiors[place].0.as_flattened_mut().fill(D::FAR);
            self.owners[place] = node as u32;
            self.nodes[node].interior = place as u32;
        }
        let node = &mut self.nodes[node];
        let place = node.interior as usize;
        (node, &mut self.interiors[place], is_blank)
    }
}
