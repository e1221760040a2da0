//! One visit to a tile: relax it, hand its new border to the neighbours, and queue them.

use std::cmp::Reverse;

use fearless_simd::{dispatch, prelude::*};

use super::field::{NONE, Side};
use super::lanes::{FAR, LAST, Lanes, distances_to, lesser};
use super::weights::Octile;
use super::{TiledSearch, sweep, uniform};
use crate::cost::{CostGrid, Tile};
use crate::map::Cell;

impl TiledSearch {
    pub(super) fn visit(&mut self, grid: &CostGrid, node: usize) {
        dispatch!(self.level, simd => self.visit_with(simd, grid, node));
    }

    #[inline(always)]
    fn visit_with<S: Simd>(&mut self, simd: S, grid: &CostGrid, index: usize) {
        let node = &self.field.nodes[index];
        let tile = node.tile;
        let sides = match self.closed_form(grid, tile) {
            Some(octile) if !node.is_reset => self.cross_uniform(simd, octile, index),
            _ => self.sweep_mixed(simd, grid, index),
        };
        let node = &mut self.field.nodes[index];
        self.tiles_visited += u64::from(!node.is_visited);
        (node.lowered, node.key, node.is_visited, node.is_reset) = ([0; 4], NONE, true, false);
        // Spelt out, so that each side's arithmetic is compiled for it.
        self.hand_over(grid, index, Side::Bottom, sides[0]);
        self.hand_over(grid, index, Side::Top, sides[1]);
        self.hand_over(grid, index, Side::Left, sides[2]);
        self.hand_over(grid, index, Side::Right, sides[3]);
    }

    /// The metric of a tile whose distances follow from its border alone.
    #[inline(always)]
    pub(super) fn closed_form(&self, grid: &CostGrid, tile: Tile) -> Option<Octile> {
        grid.uniform_cost(tile).filter(|_| tile != self.source_tile).map(|cost| self.weights.octile(cost))
    }

    #[inline(always)]
    fn cross_uniform<S: Simd>(&mut self, simd: S, octile: Octile, index: usize) -> [Lanes<S>; 4] {
        self.field.forget_interior(index);
        let node = &self.field.nodes[index];
        let mut sides = [Lanes::splat(simd, FAR); 4];
        for from in Side::ALL {
            if node.lowered[from as usize] != 0 {
                uniform::cross(octile, from, Lanes::load_array_ref(simd, &node.sides[from as usize]), &mut sides);
            }
        }
        sides
    }

    #[inline(always)]
    fn sweep_mixed<S: Simd>(&mut self, simd: S, grid: &CostGrid, index: usize) -> [Lanes<S>; 4] {
        let (node, interior, is_blank) = self.field.open(index);
        let costs = grid.tile_costs(node.tile);
        let corner = node.tile.corner();
        let mut unsettled = 0_u16;
        for side in Side::ALL {
            let line = &node.sides[side as usize];
            let values = Lanes::load_array_ref(simd, line);
            let mut lanes =
                if is_blank { lesser(values, Lanes::splat(simd, FAR)) } else { node.lowered[side as usize] };
            if side.is_row() && lanes != 0 {
                let row = &mut interior.0[side.level()];
                values.min(Lanes::load_array_ref(simd, row)).store_array(row);
                unsettled |= 1 << side.level();
            } else {
                unsettled |= lanes;
                while lanes != 0 {
                    let y = lanes.trailing_zeros() as usize & LAST;
                    let cell = &mut interior.0[y][side.level()];
                    *cell = line[y].min(*cell);
                    lanes &= lanes - 1;
                }
            }
        }
        if is_blank && node.tile == self.source_tile {
            let (x, y) = ((self.source.x - corner.x) as usize, (self.source.y - corner.y) as usize);
            interior.0[y][x] = 0;
            unsettled |= 1 << y;
        }
        let (low, high) = (unsettled.trailing_zeros(), unsettled.max(1).ilog2());
        let least_low = Lanes::load_array_ref(simd, &interior.0[low as usize & LAST]).reduce_min();
        let least_high = Lanes::load_array_ref(simd, &interior.0[high as usize & LAST]).reduce_min();
        let is_upward = if low == high { low < 8 } else { least_low <= least_high };
        sweep::relax(simd, self.weights, &costs, interior, unsettled, is_upward);
        let rows = &interior.0;
        [
            Lanes::load_array_ref(simd, &rows[0]),
            Lanes::load_array_ref(simd, &rows[LAST]),
            Lanes::from_fn(simd, |y| rows[y][0]),
            Lanes::from_fn(simd, |y| rows[y][LAST]),
        ]
    }

    #[inline(always)]
    fn hand_over<S: Simd>(&mut self, grid: &CostGrid, index: usize, side: Side, values: Lanes<S>) {
        let simd = values.simd;
        let node = &mut self.field.nodes[index];
        let old = Lanes::load_array_ref(simd, &node.sides[side as usize]);
        let values = values.min(old);
        let is_same = values.simd_eq(old);
        let lowered = !(is_same.to_bitmask() as u16);
        if lowered == 0 {
            return;
        }
        values.store_array(&mut node.sides[side as usize]);
        let tile = node.tile;
        let Some(beyond) = self.field.touch(grid, side.beyond(tile)) else { return };
        let node = &mut self.field.nodes[beyond];
        values.store_array(&mut node.sides[side.opposite() as usize]);
        node.lowered[side.opposite() as usize] |= lowered;
        let estimates = values + self.remaining(simd, tile, side);
        self.enqueue(beyond, is_same.select(Lanes::splat(simd, NONE), estimates).reduce_min());
    }

    /// The heuristic for each cell of a side.
    #[inline(always)]
    fn remaining<S: Simd>(&self, simd: S, tile: Tile, side: Side) -> Lanes<S> {
        let corner = tile.corner();
        let (along, across) = side.relative(self.target.x - corner.x, self.target.y - corner.y);
        distances_to(simd, self.heuristic, along, across)
    }

    #[inline(always)]
    pub(super) fn enqueue(&mut self, node: usize, key: u32) {
        let known = &mut self.field.nodes[node].key;
        if key < *known {
            *known = key;
            // Among equal estimates the newest tile goes first: it is the furthest along.
            self.open.push(Reverse(u64::from(key) << 32 | u64::from(!(node as u32))));
        }
    }

    /// Queues a tile by all that it has yet to take in, for the present target.
    pub(super) fn requeue(&mut self, node: usize) {
        let key = dispatch!(self.level, simd => self.key_of(simd, node));
        self.field.nodes[node].key = NONE;
        self.enqueue(node, key);
    }

    #[inline(always)]
    fn key_of<S: Simd>(&self, simd: S, node: usize) -> u32 {
        let node = &self.field.nodes[node];
        if node.is_reset && node.tile == self.source_tile {
            return 0;
        }
        let mut least = Lanes::splat(simd, NONE);
        for side in Side::ALL {
            let values = Lanes::load_array_ref(simd, &node.sides[side as usize]);
            let lanes =
                if node.is_reset { lesser(values, Lanes::splat(simd, FAR)) } else { node.lowered[side as usize] };
            if lanes != 0 {
                let counts = <Lanes<S> as SimdBase<S>>::Mask::from_bitmask(simd, lanes.into());
                least = counts.select(least.min(values + self.remaining(simd, node.tile, side)), least);
            }
        }
        least.reduce_min()
    }

    /// The distance of a cell of a tile that has nothing left to take in.
    pub(super) fn distance_in(&mut self, grid: &CostGrid, node: usize, cell: Cell) -> u32 {
        let tile = self.field.nodes[node].tile;
        let (x, y) = (cell.x - tile.corner().x, cell.y - tile.corner().y);
        let distance = match self.closed_form(grid, tile) {
            Some(octile) => self.best_entry(node, octile, x, y).0,
            None => self.settled(grid, node).0[y as usize][x as usize],
        };
        distance.min(FAR)
    }

    /// The interior of a mixed tile, brought up to date.
    pub(super) fn settled(&mut self, grid: &CostGrid, node: usize) -> &sweep::Interior {
        if self.field.nodes[node].key != NONE || self.field.interior(node).is_none() {
            self.visit(grid, node);
        }
        self.field.open(node).1
    }

    /// The distance of a cell of a uniform tile, and the furthest border cell that gives it.
    pub(super) fn best_entry(&self, node: usize, octile: Octile, x: i32, y: i32) -> (u32, Side, usize) {
        dispatch!(self.level, simd => self.best_entry_with(simd, node, octile, x, y))
    }

    #[inline(always)]
    fn best_entry_with<S: Simd>(&self, simd: S, node: usize, octile: Octile, x: i32, y: i32) -> (u32, Side, usize) {
        let mut best = (NONE, NONE, Side::Bottom, 0);
        for side in Side::ALL {
            let (along, across) = side.relative(x, y);
            let entries = Lanes::load_array_ref(simd, &self.field.nodes[node].sides[side as usize]);
            let totals = entries + distances_to(simd, octile, along, across);
            let total = totals.reduce_min();
            if total <= best.0 {
                let entries = totals.simd_eq(total).select(entries, Lanes::splat(simd, NONE));
                let entry = entries.reduce_min();
                if (total, entry) < (best.0, best.1) {
                    best = (total, entry, side, entries.simd_eq(entry).to_bitmask().trailing_zeros() as usize);
                }
            }
        }
        (best.0, best.2, best.3)
    }
}
