//! The vector kernel for a tile of mixed costs: sweep its rows up and down until nothing improves.
//!
//! A row takes its three moves from the row before in one vector step, and its sideways moves in a
//! scan. Only the rows next to a change are looked at, so a second visit costs little.

use fearless_simd::{prelude::*, u8x16, u8x64, u16x16, u32x16};

use super::distance::{Distance, Lanes};
use super::field::Interior;
use super::lanes::{LAST, ramp, spread};
use super::weights::{StepWeight, Weights};
use crate::cost::{MAX_PASSABLE, TILE_SIDE, TileCosts};

/// A tile's costs column by column. A sweep gains most along its own direction, so it runs the way that the search does.
#[inline(always)]
pub(super) fn transpose<S: Simd>(simd: S, costs: &mut TileCosts) {
    let quarter = |index: usize| u8x64::from_slice(simd, &costs.as_flattened()[64 * index..][..64]);
    let mut quarters = [quarter(0), quarter(1), quarter(2), quarter(3)];
    // A perfect shuffle rotates the eight bits of each byte's place by one.
    for _ in 0..4 {
        let [a, b, c, d] = quarters;
        let ((a, b), (c, d)) = (a.interleave(c), b.interleave(d));
        quarters = [a, b, c, d];
    }
    for (quarter, bytes) in quarters.into_iter().zip(costs.as_flattened_mut().chunks_exact_mut(64)) {
        quarter.store_slice(bytes);
    }
}

/// Carries the new distances in the rows `unsettled` (a bit each) through the tile.
/// The first sweep should run the way that the search does.
#[inline(always)]
pub(super) fn relax<S: Simd, D: Distance>(
    simd: S,
    weights: Weights,
    costs: &TileCosts,
    Interior(distances): &mut Interior<D>,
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
            let mut row = Row::<S, D>::new(simd, weights, &costs[at ^ flip]);
            let mut values = D::Lanes::load(simd, &distances[at ^ flip]);
            if unsettled >> at & 1 != 0 {
                values = row.settled(weights, values).values;
                distances[at ^ flip] = values.line();
                return_sources |= 1 << (LAST - at);
            }
            while at < LAST {
                let next = Row::<S, D>::new(simd, weights, &costs[(at + 1) ^ flip]);
                let old = D::Lanes::load(simd, &distances[(at + 1) ^ flip]);
                let reached = row.step_to(&next, weights, values, old);
                if !((unsettled >> (at + 1) & 1 != 0) | reached.differs(old)) {
                    break;
                }
                let reached = next.settled(weights, reached);
                distances[(at + 1) ^ flip] = reached.values.line();
                // Nothing waits for this, and it spares the return sweep the rows that have nothing to bring back.
                let gains_back = next.may_lower(&row, weights, reached, values);
                return_sources |= u16::from(gains_back) << (LAST - 1 - at);
                (row, values, at) = (next, reached.values, at + 1);
            }
            sources &= (u32::MAX << (at + 1)) as u16;
        }
        // The last row of a sweep has no next.
        sources = return_sources & !(1 << LAST);
        (flip, unsettled) = (flip ^ LAST, 0);
    }
}

/// A row's distances, ready to be left.
#[derive(Clone, Copy)]
struct Departures<S: Simd, D: Distance> {
    values: D::Lanes<S>,
    /// The lesser of each lane's two neighbours, with what a straight step pays for leaving that cell.
    beside: D::Lanes<S>,
}

/// One row's costs, as the steps into and out of it need them.
struct Row<S: Simd, D: Distance> {
    bytes: u8x16<S>,
    /// `FAR` in blocked lanes, else 0.
    blocked: D::Lanes<S>,
    straight: u32x16<S>,
    diagonal: u32x16<S>,
}

impl<S: Simd, D: Distance> Row<S, D> {
    #[inline(always)]
    fn new(simd: S, weights: Weights, bytes: &[u8; TILE_SIDE]) -> Self {
        let costs = u32x16::from_fn(simd, |lane| bytes[lane].into());
        Self {
            bytes: u8x16::load_array_ref(simd, bytes),
            blocked: Lanes::far_where(u32x16::splat(simd, MAX_PASSABLE.into()) - costs),
            straight: Self::weighed(costs, weights.straight),
            diagonal: Self::weighed(costs, weights.diagonal),
        }
    }

    /// The masks change nothing, but factors that are seen to have 15 bits get a much faster multiplication.
    #[inline(always)]
    fn weighed(costs: u32x16<S>, step: StepWeight) -> u32x16<S> {
        costs * (step.per_cost & D::PER_COST_MASK)
    }

    /// The best of the three moves into each cell of the next row, and of its `old` distance.
    #[inline(always)]
    fn step_to(&self, next: &Self, weights: Weights, values: D::Lanes<S>, old: D::Lanes<S>) -> D::Lanes<S> {
        let straight = (values + Lanes::widened(self.straight + next.straight + weights.straight.base)) | next.blocked;
        // A diagonal passes the cell ahead of where it leaves and the cell behind where it arrives.
        let arriving = Self::from_beside((values + Lanes::widened(self.diagonal)) | next.blocked);
        let diagonal =
            (arriving + Lanes::widened(next.diagonal + weights.diagonal.base)) | (self.blocked | next.blocked);
        // The diagonals are ready last, and the next row waits for this.
        straight.least(old).least(diagonal)
    }

    /// The row with every sideways move taken. Most rows need no scan, and the next then need not wait for one.
    #[inline(always)]
    fn settled(&self, weights: Weights, values: D::Lanes<S>) -> Departures<S, D> {
        let departures = self.departures(values);
        let arriving = departures.beside + Lanes::widened(self.straight + weights.straight.base);
        if self.gains(arriving, values) { self.departures(self.scan(weights, values)) } else { departures }
    }

    #[inline(always)]
    fn departures(&self, values: D::Lanes<S>) -> Departures<S, D> {
        Departures { values, beside: Self::from_beside(values + Lanes::widened(self.straight)) }
    }

    /// False if no move into the `other` row beats its `old` distances. Diagonals are priced a little low, as that
    /// takes no more shuffling of lanes.
    #[inline(always)]
    fn may_lower(&self, other: &Self, weights: Weights, from: Departures<S, D>, old: D::Lanes<S>) -> bool {
        let straight = from.values + Lanes::widened(self.straight + other.straight + weights.straight.base);
        let diagonal = from.beside + Lanes::widened(other.diagonal + weights.diagonal.base);
        other.gains(straight.least(diagonal), old)
    }

    #[inline(always)]
    fn gains(&self, arriving: D::Lanes<S>, old: D::Lanes<S>) -> bool {
        (arriving | self.blocked).least(old).differs(old)
    }

    /// Takes every sideways move within the row.
    #[inline(always)]
    fn scan(&self, weights: Weights, values: D::Lanes<S>) -> D::Lanes<S> {
        let simd = values.token();
        let costs = u16x16::from_fn(simd, |lane| self.bytes[lane].into());
        let sums = running_sum(costs);
        let along =
            Self::weighed(widen((sums + sums - costs) & 0x7fff), weights.straight) + ramp(simd) * weights.straight.base;

        let open = self.bytes.simd_le(MAX_PASSABLE).to_bitmask();
        let run_starts = open & !(open << 1);
        // With one run of open cells, whatever leaks out of it lands on blocked cells and is masked.
        let spread = if run_starts & run_starts.wrapping_sub(1) == 0 {
            spread::<S, D>(values, along, None)
        } else {
            let blocked_so_far = running_sum((costs + (255 - u16::from(MAX_PASSABLE))) >> 8);
            spread::<S, D>(values, along, Some(widen(blocked_so_far)))
        };
        (spread | self.blocked).least(Lanes::all(simd, D::FAR))
    }

    /// The lesser of each lane's two neighbours.
    #[inline(always)]
    fn from_beside(values: D::Lanes<S>) -> D::Lanes<S> {
        let [before, after] = values.neighbours();
        before.least(after)
    }
}

#[inline(always)]
fn running_sum<S: Simd>(mut values: u16x16<S>) -> u16x16<S> {
    values += values.shift_elements_right::<1>(0);
    values += values.shift_elements_right::<2>(0);
    values += values.shift_elements_right::<4>(0);
    values + values.shift_elements_right::<8>(0)
}

#[inline(always)]
fn widen<S: Simd>(values: u16x16<S>) -> u32x16<S> {
    let (low, high) = values.simd.widen_u16x16(values);
    values.simd.combine_u32x8(low, high)
}
