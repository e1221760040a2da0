//! The closed form for a tile of one cost: from side to side, without touching the cells between.

use fearless_simd::prelude::*;

use super::field::Side;
use super::lanes::{LAST, Lanes, ramp, running_min, spread};
use super::weights::Octile;

/// Lowers the other three `sides` to what can be reached from the side `from`.
///
/// No cell of `from` may be dearer than a neighbour there plus a step, which holds for any side of
/// a relaxed tile. Then only routes that lean at most 45 degrees from straight across can matter.
#[inline(always)]
pub(super) fn cross<S: Simd>(octile: Octile, from: Side, entry: Lanes<S>, sides: &mut [Lanes<S>; 4]) {
    let aside = ramp(entry.simd, octile.aside);
    let depth = ramp(entry.simd, octile.straight);
    let opposite = spread(entry, aside, None) + LAST as u32 * octile.straight;
    let mut low = running_min::<S, true>(entry + aside) + depth;
    let mut high = running_min::<S, true>(entry.reverse() + aside) + depth;
    if from.is_high() {
        (low, high) = (low.reverse(), high.reverse());
    }
    let [low_side, high_side] = if from.is_row() { [Side::Left, Side::Right] } else { [Side::Bottom, Side::Top] };
    for (side, reached) in [(from.opposite(), opposite), (low_side, low), (high_side, high)] {
        sides[side as usize] = sides[side as usize].min(reached);
    }
}
