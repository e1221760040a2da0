//! The cells that a line meets on its way through one column of tiles, priced a column of cells to a lane.

use fearless_simd::{f32x16, i32x16, prelude::*, u8x32, u8x64, u16x16, u32x16};

use super::track::{ONE, Track};
use crate::cost::{CostGrid, TILE_SIDE, TILE_STRIDE, TileCosts, TileId};

/// A part of a [`Track`] within two tiles, one above the other. Places are measured from the lower one's corner.
pub(super) struct Passage {
    /// The same twice, if one holds it all.
    pub tiles: [TileId; 2],
    pub u: [i64; 2],
    pub v: [i64; 2],
}

/// What a line meets.
#[derive(Clone, Copy)]
pub(super) struct Toll {
    /// Each cell's cost, times how far `u` advances in it.
    pub sum: f64,
    pub peak: u8,
}

impl Passage {
    #[inline(always)]
    pub fn toll<S: Simd>(&self, simd: S, grid: &CostGrid, track: &Track) -> Toll {
        let cells = |fixed: i64| fixed as f32 / ONE as f32;
        let columns = f32x16::from_fn(simd, |lane| lane as f32);
        let (first, last) = (cells(self.u[0]), cells(self.u[1]));
        let (entry, exit) = (columns.max(first).min(last), (columns + 1.0).max(first).min(last));
        let width = exit - entry;

        // Heights count the way that the line goes, from the nearest edge of a row. A float then keeps the digits
        // that tell where a nearly level line crosses that edge.
        let (edge, falls) = ((self.v[0] + ONE / 2) >> 32, track.slope >> 63);
        let rising = |fixed: i64| cells((fixed ^ falls) - falls);
        let (height, slope) = (rising(self.v[0] - edge * ONE), rising(track.slope));
        let row = ((entry - first) * slope + height).floor();
        let past_row = (exit - first) * slope + height - (row + 1.0);
        let in_next_row = (past_row * track.run).max(0.0).min(width);

        let row: i32x16<S> = row.to_int();
        let next_row = in_next_row.simd_gt(0.0).select(row + 1, row);
        let (row, next_row) = (self.in_tiles(row, edge, falls), self.in_tiles(next_row, edge, falls));
        let costs = self.costs(simd, grid, track, [row, next_row]);
        let (first, last) = simd.widen_u16x16(costs.bitcast());
        let costs = first.combine(last);
        let costs = width.simd_gt(0.0).select(costs, u32x16::splat(simd, 0));

        let (entered, left) = (costs & 0xff, costs >> 8 & 0xff);
        let sum = (as_floats(entered) * (width - in_next_row) + as_floats(left) * in_next_row).reduce_sum();
        Toll { sum: sum.into(), peak: entered.max(left).reduce_max() as u8 }
    }

    /// Counts rows from the lower tile's corner again. Rounding must not take them past those that the passage meets.
    #[inline(always)]
    fn in_tiles<S: Simd>(&self, rows: i32x16<S>, edge: i64, falls: i64) -> u32x16<S> {
        let [lowest, highest] = [self.v[0].min(self.v[1]), self.v[0].max(self.v[1])].map(|v| (v >> 32) as i32);
        ((rows ^ falls as i32) + edge as i32).max(lowest).min(highest).cast_unsigned()
    }

    /// The cost in each column at each of two rows.
    #[inline(always)]
    fn costs<S: Simd>(&self, simd: S, grid: &CostGrid, track: &Track, rows: [u32x16<S>; 2]) -> u8x32<S> {
        let (per_column, per_row) = track.ordered(1, TILE_SIDE as u16);
        let columns = u16x16::from_fn(simd, |lane| lane as u16 * 0x101) * per_column;
        let (first, last) = (rows[0] | rows[1] << 8).split();
        let rows: u8x32<S> = simd.relaxed_narrow_u32x8(first, last).bitcast();
        let is_upper = rows.simd_gt(TILE_STRIDE as u8);
        let rows: u16x16<S> = is_upper.select(rows - TILE_STRIDE as u8, rows).bitcast();
        let places: u8x32<S> = (rows * per_row + columns).bitcast();
        let lower = look_up(grid.tile_costs(self.tiles[0]), places);
        if self.tiles[0] == self.tiles[1] {
            return lower;
        }
        is_upper.select(look_up(grid.tile_costs(self.tiles[1]), places), lower)
    }
}

#[inline(always)]
fn as_floats<S: Simd>(costs: u32x16<S>) -> f32x16<S> {
    costs.cast_signed().to_float()
}

#[inline(always)]
fn look_up<S: Simd>(costs: &TileCosts, places: u8x32<S>) -> u8x32<S> {
    let (simd, in_quarter) = (places.simd, places & 63);
    let mut found = places;
    for (quarter, costs) in (0..4_u8).zip(costs.as_flattened().chunks_exact(64)) {
        let (first, last) = u8x64::from_slice(simd, costs).split();
        found = (places - in_quarter).simd_eq(64 * quarter).select(first.concat_swizzle_dyn(last, in_quarter), found);
    }
    found
}
