//! The closed form for a tile of one cost: from side to side, without touching the cells between.

use fearless_simd::{prelude::*, u32x16};

use super::distance::{Distance, Lanes, Line};
use super::lanes::{LAST, Offsets, ramp, running_min, spread};
use super::side::Side;
use super::weights::Octile;

/// A tile's border, with all that can be reached from the sides that are lower than `before`.
#[inline(always)]
pub(super) fn cross<S: Simd, D: Distance>(
    octile: Octile,
    border: [D::Lanes<S>; 4],
    before: [D::Lanes<S>; 4],
) -> [D::Lanes<S>; 4] {
    let mut sides = border;
    // Spelt out, so that each side's arithmetic is compiled for it.
    cross_from::<S, D>(octile, Side::Bottom, border, before, &mut sides);
    cross_from::<S, D>(octile, Side::Top, border, before, &mut sides);
    cross_from::<S, D>(octile, Side::Left, border, before, &mut sides);
    cross_from::<S, D>(octile, Side::Right, border, before, &mut sides);
    sides
}

/// Lowers the other three `sides` to what can be reached from the side `from`.
///
/// No cell of `from` may be dearer than a neighbour there plus a step, which holds for any side of
/// a relaxed tile. Then only routes that lean at most 45 degrees from straight across can matter.
#[inline(always)]
fn cross_from<S: Simd, D: Distance>(
    octile: Octile,
    from: Side,
    border: [D::Lanes<S>; 4],
    before: [D::Lanes<S>; 4],
    sides: &mut [D::Lanes<S>; 4],
) {
    let entry = border[from as usize];
    if !entry.differs(before[from as usize]) {
        return;
    }
    let simd = entry.token();
    let (along, rising) = (ramp(simd) * octile.aside, ramp(simd) * octile.straight);
    let falling = u32x16::splat(simd, LAST as u32 * octile.straight) - rising;
    let against = u32x16::splat(simd, LAST as u32 * octile.aside) - along;
    let opposite = spread::<S, D>(entry, along, None) + Lanes::all(simd, D::from(LAST as u32 * octile.straight));
    // A cell so many lanes deep on a side wall is reached from the entries that are at most as many from that wall.
    let low = running_min::<S, D, true>(entry + Lanes::widened(along), None);
    let high = running_min::<S, D, false>(entry + Lanes::widened(against), None);
    let (low, high, depth) =
        if from.is_high() { (low.reversed(), high, falling) } else { (low, high.reversed(), rising) };
    let depth = D::Lanes::widened(depth);
    let [across, low_side, high_side] =
        [from.opposite(), Side::Left.transposed_if(!from.is_row()), Side::Right.transposed_if(!from.is_row())]
            .map(|side| side as usize);
    sides[across] = sides[across].least(opposite);
    sides[low_side] = sides[low_side].least(low + depth);
    sides[high_side] = sides[high_side].least(high + depth);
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
    let none = D::Lanes::all(simd, D::NEVER);
    let mut totals = [none; 4];
    for side in Side::ALL {
        let steps = Lanes::widened(Offsets::from_side(simd, side, x, y).weighed(octile));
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
