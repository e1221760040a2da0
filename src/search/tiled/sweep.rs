//! The vector kernel for a tile of mixed costs: sweep its rows up and down until nothing improves.
//!
//! A row takes its three moves from the row before in one vector step, and its sideways moves in a
//! scan. Only the rows next to a change are looked at, so a second visit costs little.

use fearless_simd::{prelude::*, u8x16, u16x16};

use super::lanes::{FAR, LAST, Lanes, Line, ramp, spread};
use super::weights::Weights;
use crate::cost::{MAX_PASSABLE, TILE_SIDE, TileCosts};

/// The distance of every cell of a tile, row by row.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Interior(pub [Line; TILE_SIDE]);

/// Carries the new distances in the rows `unsettled` (a bit each) through the tile.
/// The first sweep should run the way that the search does.
#[inline(always)]
pub(super) fn relax<S: Simd>(
    simd: S,
    weights: Weights,
    costs: &TileCosts,
    Interior(distances): &mut Interior,
    unsettled: u16,
    is_upward: bool,
) {
    // Rows are counted in the order of the sweep, and `flip` turns that count into the tile's.
    let (mut flip, mut unsettled) = if is_upward { (0, unsettled) } else { (LAST, unsettled.reverse_bits()) };
    // The rows that may have something new for the next.
    let mut sources = unsettled;
    while sources != 0 {
        let mut return_sources = 0_u16;
        while sources != 0 {
            let mut at = sources.trailing_zeros() as usize & LAST;
            let mut row = Row::new(simd, weights, &costs[at ^ flip]);
            let mut values = Lanes::load_array_ref(simd, &distances[at ^ flip]);
            let mut is_new = unsettled >> at & 1 != 0;
            loop {
                if is_new {
                    // Most rows need no scan, and the next row then need not wait for one.
                    if row.gains_sideways(weights, values) {
                        values = row.settle(weights, values);
                        return_sources |= 1 << (LAST - at);
                    }
                    values.store_array(&mut distances[at ^ flip]);
                }
                if at == LAST {
                    break;
                }
                let next = Row::new(simd, weights, &costs[(at + 1) ^ flip]);
                let old = Lanes::load_array_ref(simd, &distances[(at + 1) ^ flip]);
                values = row.step_to(&next, weights, values, old);
                is_new = (unsettled >> (at + 1) & 1 != 0) | values.simd_eq(old).any_false();
                if !is_new {
                    break;
                }
                return_sources |= u16::from(row.is_worth_dodging(&next, weights)) << (LAST - 1 - at);
                (row, at) = (next, at + 1);
            }
            sources &= (u32::MAX << (at + 1)) as u16;
        }
        // The last row of a sweep has no next.
        sources = (return_sources | unsettled.reverse_bits()) & !(1 << LAST);
        (flip, unsettled) = (flip ^ LAST, 0);
    }
}

/// One row's costs, as the steps into and out of it need them.
struct Row<S: Simd> {
    bytes: u8x16<S>,
    /// `FAR` in blocked lanes, else 0.
    blocked: Lanes<S>,
    straight: Lanes<S>,
    diagonal: Lanes<S>,
}

impl<S: Simd> Row<S> {
    #[inline(always)]
    fn new(simd: S, weights: Weights, bytes: &[u8; TILE_SIDE]) -> Self {
        let costs = Lanes::from_fn(simd, |lane| bytes[lane].into());
        Self {
            bytes: u8x16::load_array_ref(simd, bytes),
            blocked: (Lanes::splat(simd, MAX_PASSABLE.into()) - costs) & FAR,
            straight: costs * weights.straight.per_cost,
            diagonal: costs * weights.diagonal.per_cost,
        }
    }

    /// The best of the three moves into each cell of the next row, and of its `old` distance.
    #[inline(always)]
    fn step_to(&self, next: &Self, weights: Weights, values: Lanes<S>, old: Lanes<S>) -> Lanes<S> {
        let straight = (values + (self.straight + next.straight + weights.straight.base)) | next.blocked;
        // A diagonal passes the cell ahead of where it leaves and the cell behind where it arrives.
        let arriving = from_beside((values + self.diagonal) | next.blocked);
        let diagonal = (arriving + (next.diagonal + weights.diagonal.base)) | (self.blocked | next.blocked);
        // The diagonals are ready last, and the next row waits for this.
        straight.min(old).min(diagonal)
    }

    /// Whether two diagonals by way of the next row could beat two steps along this one. If not,
    /// what came straight from this row has nothing to bring back to it.
    #[inline(always)]
    fn is_worth_dodging(&self, next: &Self, weights: Weights) -> bool {
        (self.bytes.saturating_sub(next.bytes).simd_ge(weights.steep_drop) & self.bytes.simd_le(MAX_PASSABLE))
            .any_true()
    }

    #[inline(always)]
    fn gains_sideways(&self, weights: Weights, values: Lanes<S>) -> bool {
        let arriving = from_beside(values + self.straight) + (self.straight + weights.straight.base);
        (arriving | self.blocked).min(values).simd_eq(values).any_false()
    }

    /// Takes every sideways move within the row.
    #[inline(always)]
    fn settle(&self, weights: Weights, values: Lanes<S>) -> Lanes<S> {
        let simd = values.simd;
        let costs = u16x16::from_fn(simd, |lane| self.bytes[lane].into());
        let sums = running_sum(costs);
        let along = widen(sums + sums - costs) * weights.straight.per_cost + ramp(simd, weights.straight.base);

        let open = self.bytes.simd_le(MAX_PASSABLE).to_bitmask();
        let run_starts = open & !(open << 1);
        // With one run of open cells, whatever leaks out of it lands on blocked cells and is masked.
        let spread = if run_starts & run_starts.wrapping_sub(1) == 0 {
            spread(values, along, None)
        } else {
            let blocked_so_far = running_sum((costs + (255 - u16::from(MAX_PASSABLE))) >> 8);
            spread(values, along, Some(widen(blocked_so_far)))
        };
        (spread | self.blocked).min(FAR)
    }
}

/// The lesser of each lane's two neighbours.
#[inline(always)]
fn from_beside<S: Simd>(values: Lanes<S>) -> Lanes<S> {
    values.shift_elements_left::<1>(FAR).min(values.shift_elements_right::<1>(FAR))
}

#[inline(always)]
fn running_sum<S: Simd>(mut values: u16x16<S>) -> u16x16<S> {
    values += values.shift_elements_right::<1>(0);
    values += values.shift_elements_right::<2>(0);
    values += values.shift_elements_right::<4>(0);
    values + values.shift_elements_right::<8>(0)
}

#[inline(always)]
fn widen<S: Simd>(values: u16x16<S>) -> Lanes<S> {
    let (low, high) = values.simd.widen_u16x16(values);
    values.simd.combine_u32x8(low, high)
}
