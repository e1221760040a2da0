//! The open list of tiles, and the order in which it breaks ties.
//!
//! On open floor whole plateaus of tiles have one key. Most must be searched to the end, and taken upstream first
//! each tile of them is visited once. The last need only be crossed, which is quickest head first. Nothing tells the
//! two apart beforehand, so the search dives for as long as that brings it nearer to the target than it has been.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::distance::Distance;
use crate::cost::TileId;

/// The visits that a dive may take to get round an obstacle.
const PATIENCE: u32 = 20;
/// The low bits of an entry's tie-break hold its tile, and the rest how far upstream that is.
const TILE_BITS: u32 = TileId::BITS;
const MAX_REMAINING: u32 = u32::MAX >> TILE_BITS;

/// A tile, under the key that it had when it was queued.
#[derive(Clone, Copy)]
pub(super) struct Queued<D> {
    pub key: D,
    pub tile: TileId,
}

pub(super) struct OpenList<D: Distance> {
    heap: BinaryHeap<Reverse<D::Entry>>,
    /// Entries with the key `level`, oldest first. That is upstream first too, and needs no sorting.
    ties: VecDeque<D::Entry>,
    level: D,
    /// The fewest tiles from the target that any tie has been.
    nearest: u32,
    /// The visits left to the dive, if there is one.
    patience: u32,
}

impl<D: Distance> OpenList<D> {
    pub fn new() -> Self {
        Self { heap: BinaryHeap::new(), ties: VecDeque::new(), level: D::NEVER, nearest: u32::MAX, patience: 0 }
    }

    /// Empties the list.
    pub fn drain(&mut self) -> impl Iterator<Item = Queued<D>> {
        (self.level, self.nearest, self.patience) = (D::NEVER, u32::MAX, 0);
        self.heap.drain().map(|Reverse(entry)| entry).chain(self.ties.drain(..)).map(queued)
    }

    /// Adds a tile that is `remaining` rows and columns of tiles from the target.
    #[inline(always)]
    pub fn push(&mut self, Queued { key, tile }: Queued<D>, remaining: u32) {
        let entry = key.entry(MAX_REMAINING.saturating_sub(remaining) << TILE_BITS | tile.0);
        if key != self.level {
            return self.heap.push(Reverse(entry));
        }
        self.ties.push_back(entry);
        if remaining < self.nearest {
            (self.nearest, self.patience) = (remaining, PATIENCE);
        }
    }

    #[inline(always)]
    pub fn least_key(&self) -> Option<D> {
        let in_heap = self.heap.peek().map(|&Reverse(entry)| queued::<D>(entry).key);
        if self.ties.is_empty() { in_heap } else { Some(in_heap.map_or(self.level, |key| key.min(self.level))) }
    }

    /// Takes a tile with the least key.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<Queued<D>> {
        let top = self.heap.peek().map(|&Reverse(entry)| entry);
        let Some(&oldest) = self.ties.front() else {
            let next = queued::<D>(self.heap.pop()?.0);
            self.level = next.key;
            return Some(next);
        };
        let entry = if self.patience > 0 && top.is_none_or(|top| queued::<D>(top).key >= self.level) {
            self.dive()
        } else if top.is_none_or(|top| oldest < top) {
            self.ties.pop_front()
        } else {
            self.heap.pop().map(|Reverse(entry)| entry)
        };
        entry.map(queued)
    }

    #[inline(always)]
    fn dive(&mut self) -> Option<D::Entry> {
        let newest = self.ties.pop_back();
        self.patience -= 1;
        if self.patience == 0 {
            // What the dive passed by is downstream of the ties to come.
            self.heap.extend(self.ties.drain(..).map(Reverse));
        }
        newest
    }
}

#[inline(always)]
fn queued<D: Distance>(entry: D::Entry) -> Queued<D> {
    let (key, tie_break) = D::key_and_tie_break(entry);
    Queued { key, tile: TileId(tie_break & ((1 << TILE_BITS) - 1)) }
}
