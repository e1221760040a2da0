//! Which tiles have work to do, and under which keys.

use std::hint::select_unpredictable;

use fearless_simd::{Simd, dispatch};

use super::distance::{Distance, Lanes};
use super::kernel::Kernel;
use super::lanes::reached;
use super::open::Queued;
use super::side::Side;
use super::visit::{Border, Intake};
use crate::cost::{Tile, TileId};

/// A tile's two neighbours along x or along y.
#[derive(Clone, Copy)]
struct Axis<D> {
    /// The lower and the higher.
    tiles: [Queued<D>; 2],
    /// In tiles.
    to_target: i32,
}

impl<D: Distance> Kernel<D> {
    /// Queues each neighbour of a tile whose `border` has fallen below what that neighbour has `known`.
    #[inline(always)]
    pub(super) fn queue_neighbours<S: Simd>(
        &mut self,
        id: TileId,
        tile: Tile,
        border: Border<S, D>,
        known: Border<S, D>,
    ) {
        let keys = self.least_keys::<S>(tile, border, known);
        let keys =
            if self.guide.defers_reopening() { self.defer_reopenings::<S>(tile, keys, border, known) } else { keys };
        let (source, target) = (self.source_tile, self.target_tile);
        let beyond = |side: Side| Queued { key: keys[side as usize], tile: side.beyond(id, self.field.tiling) };
        let along_x = Axis { tiles: [beyond(Side::Left), beyond(Side::Right)], to_target: target.x - tile.x };
        let along_y = Axis { tiles: [beyond(Side::Bottom), beyond(Side::Top)], to_target: target.y - tile.y };
        let (columns, rows) = (along_x.to_target.unsigned_abs(), along_y.to_target.unsigned_abs());
        // A dive takes the tile that was queued last, and has most ways round obstacles if it keeps to the straight line.
        let x_lags = columns * source.y.abs_diff(target.y) > rows * source.x.abs_diff(target.x);
        let (first, last) = select_unpredictable(x_lags, (along_y, along_x), (along_x, along_y));
        self.queue_along(first, columns + rows);
        self.queue_along(last, columns + rows);
    }

    #[inline(always)]
    fn queue_along(&mut self, Axis { tiles: [lower, higher], to_target }: Axis<D>, remaining: u32) {
        let remaining = |is_nearer: bool| remaining + 1 - 2 * u32::from(is_nearer);
        self.enqueue(lower, remaining(to_target < 0));
        self.enqueue(higher, remaining(to_target > 0));
    }

    /// Raises the key of each side whose neighbour has reached all the same cells before.
    #[inline(always)]
    fn defer_reopenings<S: Simd>(
        &self,
        tile: Tile,
        mut keys: [D; 4],
        border: Border<S, D>,
        known: Border<S, D>,
    ) -> [D; 4] {
        let (dx, dy) = (self.target.x - tile.corner().x, self.target.y - tile.corner().y);
        for side in 0..4 {
            if keys[side] != D::NEVER && reached::<S, D>(border[side]) & !reached::<S, D>(known[side]) == 0 {
                keys[side] = self.guide.reopening(keys[side], dx, dy);
            }
        }
        keys
    }

    /// For each side, the least key among the cells whose distance is below what is `known`; `NEVER` if there are none.
    #[inline(always)]
    fn least_keys<S: Simd>(&self, tile: Tile, border: Border<S, D>, known: Border<S, D>) -> [D; 4] {
        let corner = tile.corner();
        let mut keys = self.guide.estimates::<S>(border[0].token(), self.target.x - corner.x, self.target.y - corner.y);
        let counted = D::Lanes::all(border[0].token(), if self.guide.is_greedy { D::ZERO } else { D::NEVER });
        for side in 0..4 {
            keys[side] = border[side].if_below(known[side], keys[side] + border[side].least(counted));
        }
        Lanes::least_lanes(keys)
    }

    /// Lowers the key of a tile that is `remaining` rows and columns from the target's.
    #[inline(always)]
    fn enqueue(&mut self, queued: Queued<D>, remaining: u32) {
        if queued.key < self.field.key(queued.tile) {
            self.field.set_key(queued.tile, queued.key);
            self.open.push(queued, remaining);
        }
    }

    /// Queues a tile by all that it has yet to take in, for the present target.
    pub(super) fn requeue(&mut self, tile: TileId) {
        let place = self.field.tiling.tile(tile);
        let key = dispatch!(self.level, simd => self.key_of(simd, tile, place));
        self.field.set_key(tile, D::NEVER);
        self.enqueue(Queued { key, tile }, place.x.abs_diff(self.target_tile.x) + place.y.abs_diff(self.target_tile.y));
    }

    #[inline(always)]
    fn key_of<S: Simd>(&self, simd: S, id: TileId, tile: Tile) -> D {
        let node = &self.field[self.field.find(tile).unwrap_or_default()];
        if node.is_reset && tile == self.source_tile {
            return D::ZERO;
        }
        let Intake { own, border, .. } = self.intake(simd, id, node);
        let known = if node.is_reset { [Lanes::all(simd, D::FAR); 4] } else { own };
        self.least_keys::<S>(tile, border, known).into_iter().fold(D::NEVER, D::min)
    }
}
