//! One visit to a tile: relax it, hand its new border to the neighbours, and queue them.

use std::cmp::Reverse;

use fearless_simd::{dispatch, mask32x16, prelude::*};

use super::distance::{Distance, Lanes};
use super::field::{Interior, Node, Side};
use super::kernel::Kernel;
use super::lanes::{LAST, reached};
use super::uniform::Approach;
use super::weights::Octile;
use super::{sweep, uniform};
use crate::cost::{CostGrid, Tile};
use crate::map::Cell;

impl<D: Distance> Kernel<D> {
    /// Visits a tile. One of a single cost gets an interior only if it `needs_interior`.
    pub(super) fn visit(&mut self, grid: &CostGrid, node: usize, needs_interior: bool) {
        dispatch!(self.level, simd => self.visit_with(simd, grid, node, needs_interior));
    }

    #[inline(always)]
    fn visit_with<S: Simd>(&mut self, simd: S, grid: &CostGrid, index: usize, needs_interior: bool) {
        let node = &self.field.nodes[index];
        let tile = node.tile;
        let sides = match self.closed_form(grid, tile) {
            Some(octile) if !node.is_reset && !needs_interior => self.cross_uniform(simd, octile, index),
            _ => self.sweep_mixed(simd, grid, index),
        };
        let node = &mut self.field.nodes[index];
        self.tiles_visited += u64::from(!node.is_visited);
        (node.lowered, node.key, node.is_visited, node.is_reset) = ([0; 4], D::MAX, true, false);
        // Spelt out, so that each side's arithmetic is compiled for it.
        self.hand_over::<S>(grid, index, Side::Bottom, sides[0]);
        self.hand_over::<S>(grid, index, Side::Top, sides[1]);
        self.hand_over::<S>(grid, index, Side::Left, sides[2]);
        self.hand_over::<S>(grid, index, Side::Right, sides[3]);
    }

    /// The metric of a tile whose distances follow from its border alone.
    #[inline(always)]
    pub(super) fn closed_form(&self, grid: &CostGrid, tile: Tile) -> Option<Octile> {
        grid.uniform_cost(tile).filter(|_| tile != self.source_tile).map(|cost| self.weights.octile(cost))
    }

    #[inline(always)]
    fn cross_uniform<S: Simd>(&mut self, simd: S, octile: Octile, index: usize) -> [D::Lanes<S>; 4] {
        self.field.forget_interior(index);
        let node = &self.field.nodes[index];
        let mut sides = [Lanes::all(simd, D::FAR); 4];
        for from in Side::ALL {
            if node.lowered[from as usize] != 0 {
                uniform::cross::<S, D>(octile, from, Lanes::load(simd, &node.sides[from as usize]), &mut sides);
            }
        }
        sides
    }

    #[inline(always)]
    fn sweep_mixed<S: Simd>(&mut self, simd: S, grid: &CostGrid, index: usize) -> [D::Lanes<S>; 4] {
        let (node, interior, is_blank) = self.field.open(index);
        let mut costs = grid.tile_costs(node.tile);
        let mut entries = node.lowered;
        if is_blank {
            for side in Side::ALL {
                entries[side as usize] = reached::<S, D>(Lanes::load(simd, &node.sides[side as usize]));
            }
            let [bottom, top, left, right] = entries;
            node.is_transposed = (left | right).count_ones() > (bottom | top).count_ones();
        }
        if node.is_transposed {
            sweep::transpose(simd, &mut costs);
        }
        let mut unsettled = 0_u16;
        for side in Side::ALL {
            let own = side.transposed_if(node.is_transposed) as usize;
            let (line, mut lanes) = (&node.sides[own], entries[own]);
            if side.is_row() && lanes != 0 {
                let row = &mut interior.0[side.level()];
                *row = D::Lanes::load(simd, line).least(Lanes::load(simd, row)).line();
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
            let corner = node.tile.corner();
            let (x, y) = node.oriented((self.source.x - corner.x) as usize, (self.source.y - corner.y) as usize);
            interior.0[y][x] = D::ZERO;
            unsettled |= 1 << y;
        }
        let (low, high) = (unsettled.trailing_zeros(), unsettled.max(1).ilog2());
        let least_low = D::Lanes::load(simd, &interior.0[low as usize & LAST]).least_lane();
        let least_high = D::Lanes::load(simd, &interior.0[high as usize & LAST]).least_lane();
        let is_upward = if low == high { low < 8 } else { least_low <= least_high };
        sweep::relax(simd, self.weights, &costs, interior, unsettled, is_upward);
        let rows = &interior.0;
        let [bottom, top] = [Lanes::load(simd, &rows[0]), Lanes::load(simd, &rows[LAST])];
        let [left, right] = [Lanes::each(simd, |y| rows[y][0]), Lanes::each(simd, |y| rows[y][LAST])];
        if node.is_transposed { [left, right, bottom, top] } else { [bottom, top, left, right] }
    }

    #[inline(always)]
    fn hand_over<S: Simd>(&mut self, grid: &CostGrid, index: usize, side: Side, values: D::Lanes<S>) {
        let node = &mut self.field.nodes[index];
        let old = Lanes::load(values.token(), &node.sides[side as usize]);
        let values = values.least(old);
        let lowered = values.differences(old);
        if lowered == 0 {
            return;
        }
        node.sides[side as usize] = values.line();
        let tile = node.tile;
        let Some(beyond) = self.field.touch(grid, side.beyond(tile)) else { return };
        let node = &mut self.field.nodes[beyond];
        node.sides[side.opposite() as usize] = values.line();
        node.lowered[side.opposite() as usize] |= lowered;
        self.enqueue(beyond, values.least_changed(old, self.keys::<S>(values, tile, side)));
    }

    /// The key of each cell of a side.
    #[inline(always)]
    fn keys<S: Simd>(&self, distances: D::Lanes<S>, tile: Tile, side: Side) -> D::Lanes<S> {
        let corner = tile.corner();
        let (along, across) = side.relative(self.target.x - corner.x, self.target.y - corner.y);
        self.guide.keys::<S>(distances, along, across)
    }

    #[inline(always)]
    fn enqueue(&mut self, node: usize, key: D) {
        let known = &mut self.field.nodes[node].key;
        if key < *known {
            *known = key;
            self.open.push(Reverse(key.entry(node)));
        }
    }

    /// Queues a tile by all that it has yet to take in, for the present target.
    pub(super) fn requeue(&mut self, node: usize) {
        let key = dispatch!(self.level, simd => self.key_of(simd, node));
        self.field.nodes[node].key = D::MAX;
        self.enqueue(node, key);
    }

    #[inline(always)]
    fn key_of<S: Simd>(&self, simd: S, node: usize) -> D {
        let node = &self.field.nodes[node];
        if node.is_reset && node.tile == self.source_tile {
            return D::ZERO;
        }
        let mut least = D::Lanes::all(simd, D::MAX);
        for side in Side::ALL {
            let values = Lanes::load(simd, &node.sides[side as usize]);
            let lanes = if node.is_reset { reached::<S, D>(values) } else { node.lowered[side as usize] };
            if lanes != 0 {
                let keys = self.keys::<S>(values, node.tile, side);
                least = Lanes::choose(mask32x16::from_bitmask(simd, lanes.into()), least.least(keys), least);
            }
        }
        least.least_lane()
    }

    /// The distance of a cell of a tile, by all that has reached the tile's border.
    pub(super) fn distance_in(&mut self, grid: &CostGrid, node: usize, cell: Cell) -> D {
        let tile = self.field.nodes[node].tile;
        let (x, y) = (cell.x - tile.corner().x, cell.y - tile.corner().y);
        let distance = match self.closed_form(grid, tile) {
            Some(octile) => self.approach(node, octile, x, y).distance,
            None => {
                let (node, interior) = self.relaxed(grid, node);
                let (lane, line) = node.oriented(x as usize, y as usize);
                interior.0[line][lane]
            }
        };
        distance.min(D::FAR)
    }

    /// A node with its interior, brought up to date with its border.
    pub(super) fn relaxed(&mut self, grid: &CostGrid, index: usize) -> (&Node<D>, &Interior<D>) {
        let node = &self.field.nodes[index];
        if node.key != D::MAX || node.is_reset || self.field.interior(index).is_none() {
            self.visit(grid, index, true);
        }
        let (node, interior, _) = self.field.open(index);
        (node, interior)
    }

    pub(super) fn approach(&self, node: usize, octile: Octile, x: i32, y: i32) -> Approach<D> {
        dispatch!(self.level, simd => uniform::approach(simd, octile, &self.field.nodes[node].sides, (x, y)))
    }
}
