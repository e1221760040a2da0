//! What a search knows: the distances from its source to the borders of the tiles it has touched.
//!
//! Borders are the whole state. A tile's interior follows from them, so interiors are only cached,
//! in a ring of fixed size, and a search takes about a byte and a half for each cell it visits.

use std::ops::{Index, IndexMut, Range};

use super::distance::{Distance, Line};
use super::side::Side;
use crate::cost::{TILE_SIDE, Tile, TileId, Tiling};

/// Interiors kept, at 1 KiB each. More would only push each other out of the processor's cache.
const RING: usize = 512;
const NOWHERE: u32 = u32::MAX;

/// The distance of every cell of a tile.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Interior<D>(pub [Line<D>; TILE_SIDE]);

#[repr(C, align(64))]
pub(super) struct Node<D> {
    /// By [`Side`], as the last visit left them. The tile beyond may have found less since.
    pub sides: [Line<D>; 4],
    pub id: TileId,
    pub tile: Tile,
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

/// What is known of every tile, reached or not.
#[derive(Clone, Copy)]
struct Slot<D> {
    /// Where its node is, or 0.
    node: u32,
    /// The least key among the cells that a neighbour has lowered, or `NEVER` while there is nothing to do. The ring
    /// around the map has 0, which nothing lowers.
    key: D,
}

pub(super) struct Field<D> {
    pub tiling: Tiling,
    slots: Vec<Slot<D>>,
    /// The first stands in for every tile without one, so that reading a neighbour's border takes no branch.
    nodes: Vec<Node<D>>,
    interiors: Vec<Interior<D>>,
    /// The node of each interior in use.
    owners: Vec<u32>,
    interiors_taken: usize,
}

impl Field<u64> {
    /// Fills an empty field of the same tiling with the borders of a narrow one.
    pub fn copy_borders(&mut self, narrow: &Field<u32>) {
        let widen = |distance: u32| if distance < u32::FAR { distance.into() } else { u64::FAR };
        for Node { sides, id, is_visited, is_reset, is_stale, .. } in &narrow.nodes[1..] {
            let node = self.touch(*id);
            let node = &mut self.nodes[node];
            node.sides = sides.map(|side| side.map(widen));
            (node.is_visited, node.is_reset, node.is_stale) = (*is_visited, *is_reset, *is_stale);
        }
    }
}

impl<D: Distance> Node<D> {
    #[inline(always)]
    fn new(id: TileId, tile: Tile) -> Self {
        Self {
            sides: [[D::FAR; TILE_SIDE]; 4],
            id,
            tile,
            interior: NOWHERE,
            is_transposed: false,
            is_visited: false,
            is_reset: false,
            is_stale: false,
        }
    }
}

impl<D> Index<usize> for Field<D> {
    type Output = Node<D>;

    #[inline(always)]
    fn index(&self, node: usize) -> &Node<D> {
        &self.nodes[node]
    }
}

impl<D> IndexMut<usize> for Field<D> {
    #[inline(always)]
    fn index_mut(&mut self, node: usize) -> &mut Node<D> {
        &mut self.nodes[node]
    }
}

impl<D: Distance> Field<D> {
    const UNTOUCHED: Slot<D> = Slot { node: 0, key: D::NEVER };

    pub fn new(tiling: Tiling) -> Self {
        let mut slots = vec![Self::UNTOUCHED; tiling.count()];
        tiling.ring().for_each(|tile| slots[tile.index()].key = D::ZERO);
        let nodes = vec![Node::new(TileId(0), Tile { x: 0, y: 0 })];
        Self { tiling, slots, nodes, interiors: Vec::new(), owners: Vec::new(), interiors_taken: 0 }
    }

    /// Forgets every node, and the keys of the tiles that were `queued`.
    pub fn clear(&mut self, queued: impl Iterator<Item = TileId>) {
        let slots = &mut self.slots;
        let touched = self.nodes.drain(1..).map(|node| node.id).chain(queued);
        touched.for_each(|tile| slots[tile.index()] = Self::UNTOUCHED);
        self.interiors_taken = 0;
    }

    /// The number of every node.
    pub fn nodes(&self) -> Range<usize> {
        1..self.nodes.len()
    }

    #[inline(always)]
    pub fn key(&self, tile: TileId) -> D {
        self.slots[tile.index()].key
    }

    #[inline(always)]
    pub fn set_key(&mut self, tile: TileId, key: D) {
        self.slots[tile.index()].key = key;
    }

    #[inline(always)]
    pub fn find(&self, tile: Tile) -> Option<usize> {
        Some(self.slots[self.tiling.id(tile).index()].node as usize).filter(|&node| node != 0)
    }

    /// A tile's node, made on first touch.
    #[inline(always)]
    pub fn touch(&mut self, tile: TileId) -> usize {
        let slot = &mut self.slots[tile.index()];
        if slot.node == 0 {
            slot.node = self.nodes.len() as u32;
            self.nodes.push(Node::new(tile, self.tiling.tile(tile)));
        }
        slot.node as usize
    }

    /// A side of a tile, as the tile beyond it has it.
    #[inline(always)]
    pub fn offered(&self, tile: TileId, side: Side) -> &Line<D> {
        &self.nodes[self.slots[side.beyond(tile, self.tiling).index()].node as usize].sides[side.opposite() as usize]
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

    /// A node with its interior, and whether that has just taken the oldest one's place, and holds nothing of use.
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
            self.owners[place] = node as u32;
            self.nodes[node].interior = place as u32;
        }
        let node = &mut self.nodes[node];
        let place = node.interior as usize;
        (node, &mut self.interiors[place], is_blank)
    }
}
