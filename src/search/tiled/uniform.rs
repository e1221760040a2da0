//! The closed form for a tile of one cost: from side to side, without touching the cells between.

use fearless_simd::prelude::*;

use super::distance::{Distance, Lanes, Line};
use super::field::Side;
use super::lanes::{LAST, Offsets, ramp, running_min, spread};
use super::weights::Octile;

/// Lowers the other three `sides` to what can be reached from the side `from`.
///
/// No cell of `from` may be dearer than a neighbour there plus a step, which holds for any side of
/// a relaxed tile. Then only routes that lean at most 45 degrees from straight across can matter.
#[inline(always)]
pub(super) fn cross<S: Simd, D: Distance>(
    octile: Octile,
    from: Side,
    entry: D::Lanes<S>,
    sides: &mut [D::Lanes<S>; 4],
) {
    let simd = entry.token();
    let along = ramp(simd) * octile.aside;
    let (aside, depth) = (D::Lanes::widened(along), D::Lanes::widened(ramp(simd) * octile.straight));
    let opposite = spread::<S, D>(entry, along, None) + Lanes::all(simd, D::from(LAST as u32 * octile.straight));
    let mut low = running_min::<S, D, true>(entry + aside, None) + depth;
    let mut high = running_min::<S, D, true>(entry.reversed() + aside, None) + depth;
    if from.is_high() {
        (low, high) = (low.reversed(), high.reversed());
    }
    let [low_side, high_side] = if from.is_row() { [Side::Left, Side::Right] } else { [Side::Bottom, Side::Top] };
    for (side, reached) in [(from.opposite(), opposite), (low_side, low), (high_side, high)] {
        sides[side as usize] = sides[side as usize].least(reached);
    }
}

/// The best way from a tile's border to one of its cells.
pub(super) struct Approach<D> {
    /// The distance of that cell.
    pub distance: D,
    /// The furthest border cell that gives it.
    pub side: Side,
    pub lane: usize,
}

/// The approach to the cell at `x`, `y` in the tile's own coordinates.
#[inline(always)]
pub(super) fn approach<S: Simd, D: Distance>(
    simd: S,
    octile: Octile,
    sides: &[Line<D>; 4],
    (x, y): (i32, i32),
) -> Approach<D> {
    let none = D::Lanes::all(simd, D::MAX);
    let mut totals = [none; 4];
    for side in Side::ALL {
        let (along, across) = side.relative(x, y);
        let steps = Lanes::widened(Offsets::to(simd, along, across).weighed(octile));
        totals[side as usize] = D::Lanes::load(simd, &sides[side as usize]) + steps;
    }
    let distance = totals[0].least(totals[1]).least(totals[2].least(totals[3])).least_lane();
    let mut best = 0_u64;
    for (side, total) in totals.into_iter().enumerate() {
        best |= u64::from(!total.differences(Lanes::all(simd, distance))) << (16 * side);
    }
    let entries = sides.as_flattened();
    let mut furthest = best.trailing_zeros() as usize & 63;
    while best != 0 {
        let place = best.trailing_zeros() as usize;
        furthest = if entries[place] < entries[furthest] { place } else { furthest };
        best &= best - 1;
    }
    Approach { distance, side: Side::ALL[furthest / 16], lane: furthest % 16 }
}
