//! The scans along a tile's row.

use fearless_simd::{prelude::*, u32x16};

use super::distance::{Distance, Lanes};
use super::side::Side;
use super::weights::Octile;
use crate::cost::TILE_SIDE;

pub(super) const LAST: usize = TILE_SIDE - 1;

/// Each lane's number.
#[inline(always)]
pub(super) fn ramp<S: Simd>(simd: S) -> u32x16<S> {
    u32x16::from_fn(simd, |lane| lane as u32)
}

/// One bit for each lane that has a distance.
#[inline(always)]
pub(super) fn reached<S: Simd, D: Distance>(values: D::Lanes<S>) -> u16 {
    values.differences(Lanes::all(values.token(), D::FAR))
}

/// One round of a scan: in each block of `2 * SPAN` lanes, the later half reads the end of the
/// earlier half. Lanes that read themselves are left as they are by a minimum.
#[inline(always)]
fn earlier<S: Simd, D: Distance, const SPAN: usize, const RISING: bool>(values: D::Lanes<S>) -> D::Lanes<S> {
    let line = values.line();
    Lanes::each(
        values.token(),
        #[inline(always)]
        |lane| {
            let block = lane & !(2 * SPAN - 1);
            line[if RISING { lane.min(block + SPAN - 1) } else { lane.max(block + SPAN) }]
        },
    )
}

/// Each lane's least value so far, from the first lane if `RISING` and else from the last. It starts
/// afresh wherever the number in `runs` changes.
#[inline(always)]
pub(super) fn running_min<S: Simd, D: Distance, const RISING: bool>(
    mut values: D::Lanes<S>,
    runs: Option<u32x16<S>>,
) -> D::Lanes<S> {
    #[inline(always)]
    fn round<S: Simd, D: Distance, const SPAN: usize, const RISING: bool>(
        values: D::Lanes<S>,
        runs: Option<u32x16<S>>,
    ) -> D::Lanes<S> {
        let least = values.least(earlier::<S, D, SPAN, RISING>(values));
        match runs {
            Some(runs) => Lanes::choose(earlier::<S, u32, SPAN, RISING>(runs).simd_eq(runs), least, values),
            None => least,
        }
    }
    values = round::<S, D, 1, RISING>(values, runs);
    values = round::<S, D, 2, RISING>(values, runs);
    values = round::<S, D, 4, RISING>(values, runs);
    round::<S, D, 8, RISING>(values, runs)
}

/// Lets every lane reach every other of its run, where `along` is each lane's distance from the first.
#[inline(always)]
pub(super) fn spread<S: Simd, D: Distance>(
    values: D::Lanes<S>,
    along: u32x16<S>,
    runs: Option<u32x16<S>>,
) -> D::Lanes<S> {
    let along = D::Lanes::widened(along);
    // Any constant above `along` keeps the differences from wrapping.
    let remaining = D::Lanes::all(values.token(), D::FAR - D::LIMIT) - along;
    let rising = running_min::<S, D, true>(values + remaining, runs);
    let falling = running_min::<S, D, false>(values + along, runs);
    (rising - remaining).least(falling - along)
}

/// How far each lane of a tile's side is from a cell.
pub(super) struct Offsets<S: Simd> {
    pub along: u32x16<S>,
    pub across: u32,
}

impl<S: Simd> Offsets<S> {
    /// To the cell at `x`, `y` in the tile's own coordinates.
    #[inline(always)]
    pub fn from_side(simd: S, side: Side, x: i32, y: i32) -> Self {
        let (along, across) = side.relative(x, y);
        Self { along: (ramp(simd).cast_signed() - along).abs().cast_unsigned(), across: across.unsigned_abs() }
    }

    /// The distances over ground of one cost, within a tile.
    #[inline(always)]
    pub fn weighed(&self, octile: Octile) -> u32x16<S> {
        self.along.max(self.across) * octile.straight + self.along.min(self.across) * octile.aside
    }
}
