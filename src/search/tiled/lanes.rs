//! A tile's row as one vector, and the scans along it.
//!
//! The vector is 16 lanes on every CPU: one register with AVX-512, two with AVX2, four with NEON.

use fearless_simd::{prelude::*, u32x16};

use super::weights::Octile;
use crate::cost::TILE_SIDE;

/// Distances along one row or side of a tile.
pub(super) type Line = [u32; TILE_SIDE];
pub(super) type Lanes<S> = u32x16<S>;

/// No route is known. As the top bit, it can be set with an `or`, and sums above it do not wrap.
pub(super) const FAR: u32 = 1 << 31;
/// Distances beyond this are too near [`FAR`] to be extended across a tile.
pub(super) const LIMIT: u32 = FAR - (1 << 28);
pub(super) const LAST: usize = TILE_SIDE - 1;

/// The first lane plus `step` for each further one.
#[inline(always)]
pub(super) fn ramp<S: Simd>(simd: S, step: u32) -> Lanes<S> {
    Lanes::from_fn(simd, |lane| lane as u32) * step
}

/// One bit for each lane in which `new` is the lesser.
#[inline(always)]
pub(super) fn lesser<S: Simd>(new: Lanes<S>, old: Lanes<S>) -> u16 {
    !(new.min(old).simd_eq(old).to_bitmask() as u16)
}

/// One round of a scan: in each block of `2 * SPAN` lanes, the later half reads the end of the
/// earlier half. Lanes that read themselves are left as they are by a minimum.
#[inline(always)]
fn earlier<S: Simd, const SPAN: usize, const RISING: bool>(values: Lanes<S>) -> Lanes<S> {
    let array = values.to_array();
    Lanes::from_fn(
        values.simd,
        #[inline(always)]
        |lane| {
            let block = lane & !(2 * SPAN - 1);
            array[if RISING { lane.min(block + SPAN - 1) } else { lane.max(block + SPAN) }]
        },
    )
}

/// Each lane's least value so far, from the first lane if `RISING` and else from the last.
#[inline(always)]
pub(super) fn running_min<S: Simd, const RISING: bool>(mut values: Lanes<S>) -> Lanes<S> {
    values = values.min(earlier::<S, 1, RISING>(values));
    values = values.min(earlier::<S, 2, RISING>(values));
    values = values.min(earlier::<S, 4, RISING>(values));
    values.min(earlier::<S, 8, RISING>(values))
}

/// As [`running_min`], but starting afresh wherever the number in `runs` changes.
#[inline(always)]
fn running_min_within<S: Simd, const RISING: bool>(mut values: Lanes<S>, runs: Lanes<S>) -> Lanes<S> {
    #[inline(always)]
    fn round<S: Simd, const SPAN: usize, const RISING: bool>(values: Lanes<S>, runs: Lanes<S>) -> Lanes<S> {
        let is_same_run = earlier::<S, SPAN, RISING>(runs).simd_eq(runs);
        is_same_run.select(values.min(earlier::<S, SPAN, RISING>(values)), values)
    }
    values = round::<S, 1, RISING>(values, runs);
    values = round::<S, 2, RISING>(values, runs);
    values = round::<S, 4, RISING>(values, runs);
    round::<S, 8, RISING>(values, runs)
}

/// Lets every lane reach every other of its run, where `along` is each lane's distance from the first.
#[inline(always)]
pub(super) fn spread<S: Simd>(values: Lanes<S>, along: Lanes<S>, runs: Option<Lanes<S>>) -> Lanes<S> {
    // Any constant above `along` keeps the differences from wrapping.
    let remaining = Lanes::splat(values.simd, FAR - LIMIT) - along;
    let (rising, falling) = (values + remaining, values + along);
    let (rising, falling) = match runs {
        None => (running_min::<S, true>(rising), running_min::<S, false>(falling)),
        Some(runs) => (running_min_within::<S, true>(rising, runs), running_min_within::<S, false>(falling, runs)),
    };
    (rising - remaining).min(falling - along)
}

/// The distance over open ground from each lane to a cell `across` from the line and level with lane `along`.
#[inline(always)]
pub(super) fn distances_to<S: Simd>(simd: S, octile: Octile, along: i32, across: i32) -> Lanes<S> {
    let along = (ramp(simd, 1).cast_signed() - along).abs().cast_unsigned();
    let across = across.unsigned_abs();
    along.max(across) * octile.straight + along.min(across) * octile.aside
}
