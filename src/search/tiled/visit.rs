//! One visit to a tile: take in what its neighbours have found, and relax it.

use fearless_simd::{dispatch, mask32x16, prelude::*};

use super::distance::{Distance, Lanes};
use super::field::{Interior, Node};
use super::kernel::Kernel;
use super::lanes::{LAST, reached};
use super::side::Side;
use super::uniform::Approach;
use super::weights::Octile;
use super::{sweep, uniform};
use crate::cost::{CostGrid, TileId};
use crate::map::Cell;

/// The distances along each [`Side`] of a tile.
pub(super) type Border<S, D> = [<D as Distance>::Lanes<S>; 4];

/// What is known of a tile's border.
pub(super) struct Intake<S: Simd, D: Distance> {
    /// As its last visit left it.
    pub own: Border<S, D>,
    /// As its neighbours have it.
    pub offered: Border<S, D>,
    /// The lesser of the two.
    pub border: Border<S, D>,
}

impl<D: Distance> Kernel<D> {
    /// Visits a tile. One of a single cost gets an interior only if it `needs_interior`.
    pub(super) fn visit(&mut self, grid: &CostGrid, tile: TileId, needs_interior: bool) {
        dispatch!(self.level, simd => self.visit_with(simd, grid, tile, needs_interior));
    }

    #[inline(always)]
    fn visit_with<S: Simd>(&mut self, simd: S, grid: &CostGrid, id: TileId, needs_interior: bool) {
        let index = self.field.touch(id);
        let node = &self.field[index];
        let Intake { own, offered, border } = self.intake(simd, id, node);
        let border = match self.closed_form(grid, node) {
            Some(octile) if !node.is_reset && !needs_interior => {
                self.field.forget_interior(index);
                uniform::cross::<S, D>(octile, border, own)
            }
            _ => self.sweep_mixed(simd, grid, index, border, own),
        };
        let node = &mut self.field[index];
        self.tiles_visited += u64::from(!node.is_visited);
        (node.is_visited, node.is_reset) = (true, false);
        node.sides = [border[0].line(), border[1].line(), border[2].line(), border[3].line()];
        let tile = node.tile;
        self.field.set_key(id, D::NEVER);
        self.queue_neighbours::<S>(id, tile, border, offered);
    }

    #[inline(always)]
    pub(super) fn intake<S: Simd>(&self, simd: S, tile: TileId, node: &Node<D>) -> Intake<S, D> {
        let far = [Lanes::all(simd, D::FAR); 4];
        let mut intake = Intake::<S, D> { own: far, offered: far, border: far };
        for side in Side::ALL {
            let own = D::Lanes::load(simd, &node.sides[side as usize]);
            let offered = D::Lanes::load(simd, self.field.offered(tile, side));
            intake.own[side as usize] = own;
            intake.offered[side as usize] = offered;
            intake.border[side as usize] = own.least(offered);
        }
        intake
    }

    /// The metric of a tile whose distances follow from its border alone.
    #[inline(always)]
    pub(super) fn closed_form(&self, grid: &CostGrid, node: &Node<D>) -> Option<Octile> {
        grid.uniform_cost(node.id).filter(|_| node.tile != self.source_tile).map(|cost| self.weights.octile(cost))
    }

    #[inline(always)]
    fn sweep_mixed<S: Simd>(
        &mut self,
        simd: S,
        grid: &CostGrid,
        index: usize,
        border: Border<S, D>,
        own: Border<S, D>,
    ) -> Border<S, D> {
        let (node, interior, is_blank) = self.field.open(index);
        let mut costs = *grid.tile_costs(node.id);
        let mut entries = [0; 4];
        for side in 0..4 {
            entries[side] = if is_blank { reached::<S, D>(border[side]) } else { border[side].differences(own[side]) };
        }
        if is_blank {
            let [bottom, top, left, right] = entries;
            node.is_transposed = (left | right).count_ones() > (bottom | top).count_ones();
        }
        let turned = |[bottom, top, left, right]: Border<S, D>| [left, right, bottom, top];
        let [bottom, top, left, right] = if node.is_transposed { turned(border) } else { border };
        if node.is_transposed {
            sweep::transpose(simd, &mut costs);
            entries = [entries[2], entries[3], entries[0], entries[1]];
        }
        let mut unsettled = entries[2] | entries[3] | u16::from(entries[0] != 0) | u16::from(entries[1] != 0) << LAST;
        let (left, right) = (left.line(), right.line());
        let (is_first, is_last) = (mask32x16::from_bitmask(simd, 1), mask32x16::from_bitmask(simd, 1 << LAST));
        let far = Lanes::all(simd, D::FAR);
        for y in 0..=LAST {
            let row = if is_blank { far } else { Lanes::load(simd, &interior.0[y]) };
            let row = D::Lanes::choose(is_first, Lanes::all(simd, left[y]), row);
            let row = D::Lanes::choose(is_last, Lanes::all(simd, right[y]), row);
            interior.0[y] = if y == 0 {
                row.least(bottom)
            } else if y == LAST {
                row.least(top)
            } else {
                row
            }
            .line();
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
        if node.is_transposed { turned([bottom, top, left, right]) } else { [bottom, top, left, right] }
    }

    /// The distance of a cell of a tile, by all that has reached the tile's border.
    pub(super) fn distance_in(&mut self, grid: &CostGrid, node: usize, cell: Cell) -> D {
        let tile = self.field[node].tile;
        let (x, y) = (cell.x - tile.corner().x, cell.y - tile.corner().y);
        let distance = match self.closed_form(grid, &self.field[node]) {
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
        let node = &self.field[index];
        if self.field.key(node.id) != D::NEVER || node.is_reset || self.field.interior(index).is_none() {
            self.visit(grid, node.id, true);
        }
        let (node, interior, _) = self.field.open(index);
        (node, interior)
    }

    pub(super) fn approach(&self, node: usize, octile: Octile, x: i32, y: i32) -> Approach<D> {
        dispatch!(self.level, simd => uniform::approach(simd, octile, &self.field[node].sides, (x, y)))
    }
}
