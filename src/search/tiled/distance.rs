//! The two widths of whole number that distances are kept in, and sixteen of either as one vector.
//!
//! 32 bits serve nearly every search. 64 bits take over for long routes and extreme weights.

use std::fmt::Debug;
use std::ops::{Add, BitOr, Mul, Sub};

use fearless_simd::{f32x16, i64x8, mask32x16, prelude::*, u32x4, u32x16, u64x8};

use crate::cost::TILE_SIDE;

/// Distances along one row or side of a tile.
pub(super) type Line<D> = [D; TILE_SIDE];

pub(super) trait Distance:
    Copy + Ord + Debug + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + From<u32> + Into<u64> + TryFrom<u64>
{
    type Lanes<S: Simd>: Lanes<S, Self>;
    /// A key and a tie-break in one number, which orders the open list.
    type Entry: Copy + Ord;

    const ZERO: Self;
    /// No route is known. As a single bit above every distance, it can be set with an `or`. Sums above it do not wrap.
    const FAR: Self;
    /// Distances beyond this are too near [`FAR`](Self::FAR) to be extended across a tile.
    const LIMIT: Self;
    /// Above every key.
    const NEVER: Self;
    /// The bits that a step's weight for a unit of cost may have.
    const PER_COST_MASK: u32;

    fn entry(self, tie_break: u32) -> Self::Entry;
    fn key_and_tie_break(entry: Self::Entry) -> (Self, u32);
}

macro_rules! impl_distance {
    ($number:ty, $lanes:ident, $entry:ty, far: $far:expr, never: $never:expr) => {
        impl Distance for $number {
            type Lanes<S: Simd> = $lanes<S>;
            type Entry = $entry;

            const ZERO: Self = 0;
            const FAR: Self = $far;
            const LIMIT: Self = Self::FAR - Self::FAR / 5;
            const NEVER: Self = $never;
            const PER_COST_MASK: u32 = if Self::BITS == 32 { 0x7fff } else { u32::MAX };

            #[inline(always)]
            fn entry(self, tie_break: u32) -> $entry {
                <$entry>::from(self) << 32 | <$entry>::from(tie_break)
            }

            #[inline(always)]
            fn key_and_tie_break(entry: $entry) -> (Self, u32) {
                ((entry >> 32) as Self, entry as u32)
            }
        }
    };
}
impl_distance!(u32, u32x16, u64, far: 1 << 31, never: u32::MAX);
// The top bit stays clear, as AVX2 compares only signed numbers of this width.
impl_distance!(u64, WideLanes, u128, far: 1 << 61, never: u64::MAX >> 1);

/// Sixteen distances. Of 32 bits they are one register with AVX-512, two with AVX2, four with NEON.
pub(super) trait Lanes<S: Simd, D>:
    Copy + Add<Output = Self> + Sub<Output = Self> + BitOr<Output = Self>
{
    fn token(self) -> S;
    fn load(simd: S, line: &Line<D>) -> Self;
    fn line(self) -> Line<D>;
    fn all(simd: S, distance: D) -> Self;
    fn each(simd: S, of_lane: impl Fn(usize) -> D) -> Self;
    fn widened(values: u32x16<S>) -> Self;
    fn scaled(counts: u32x16<S>, by: D) -> Self;
    fn truncated(values: f32x16<S>) -> Self;
    /// `FAR` in the lanes whose top bit is set, else 0.
    fn far_where(flags: u32x16<S>) -> Self;
    fn choose(mask: mask32x16<S>, if_set: Self, otherwise: Self) -> Self;
    fn least(self, other: Self) -> Self;
    fn most(self, other: Self) -> Self;
    fn least_lane(self) -> D;
    fn least_lanes(each: [Self; 4]) -> [D; 4];
    /// `then` in the lanes that are below `other`, else `NEVER`.
    fn if_below(self, other: Self, then: Self) -> Self;
    /// One bit for each lane that differs.
    fn differences(self, other: Self) -> u16;
    fn differs(self, other: Self) -> bool;
    fn reversed(self) -> Self;
    /// Each lane's neighbour before it and after it; `FAR` past the ends.
    fn neighbours(self) -> [Self; 2];
}

impl<S: Simd> Lanes<S, u32> for u32x16<S> {
    #[inline(always)]
    fn token(self) -> S {
        self.simd
    }
    #[inline(always)]
    fn load(simd: S, line: &Line<u32>) -> Self {
        Self::load_array_ref(simd, line)
    }
    #[inline(always)]
    fn line(self) -> Line<u32> {
        self.to_array()
    }
    #[inline(always)]
    fn all(simd: S, distance: u32) -> Self {
        Self::splat(simd, distance)
    }
    #[inline(always)]
    fn each(simd: S, of_lane: impl Fn(usize) -> u32) -> Self {
        Self::from_fn(simd, of_lane)
    }
    #[inline(always)]
    fn widened(values: u32x16<S>) -> Self {
        values
    }
    #[inline(always)]
    fn scaled(counts: u32x16<S>, by: u32) -> Self {
        counts * by
    }
    #[inline(always)]
    fn truncated(values: f32x16<S>) -> Self {
        values.to_int()
    }
    #[inline(always)]
    fn far_where(flags: u32x16<S>) -> Self {
        flags & u32::FAR
    }
    #[inline(always)]
    fn choose(mask: mask32x16<S>, if_set: Self, otherwise: Self) -> Self {
        mask.select(if_set, otherwise)
    }
    #[inline(always)]
    fn least(self, other: Self) -> Self {
        self.min(other)
    }
    #[inline(always)]
    fn most(self, other: Self) -> Self {
        self.max(other)
    }
    #[inline(always)]
    fn least_lane(self) -> u32 {
        self.reduce_min()
    }
    #[inline(always)]
    fn least_lanes([a, b, c, d]: [Self; 4]) -> [u32; 4] {
        #[inline(always)]
        fn folded<S: Simd>(values: u32x16<S>) -> u32x4<S> {
            let (first, last) = values.split();
            let (first, last) = first.min(last).split();
            first.min(last)
        }
        #[inline(always)]
        fn halved<S: Simd>(first: u32x4<S>, second: u32x4<S>) -> u32x4<S> {
            first.unzip_low(second).min(first.unzip_high(second))
        }
        halved(halved(folded(a), folded(b)), halved(folded(c), folded(d))).to_array()
    }
    #[inline(always)]
    fn if_below(self, other: Self, then: Self) -> Self {
        self.simd_lt(other).select(then, Self::splat(self.simd, u32::MAX))
    }
    #[inline(always)]
    fn differences(self, other: Self) -> u16 {
        !(self.simd_eq(other).to_bitmask() as u16)
    }
    #[inline(always)]
    fn differs(self, other: Self) -> bool {
        self.simd_eq(other).any_false()
    }
    #[inline(always)]
    fn reversed(self) -> Self {
        self.reverse()
    }
    #[inline(always)]
    fn neighbours(self) -> [Self; 2] {
        [self.shift_elements_right::<1>(u32::FAR), self.shift_elements_left::<1>(u32::FAR)]
    }
}

/// Sixteen distances of 64 bits: the first eight and the last.
#[derive(Clone, Copy)]
pub(super) struct WideLanes<S: Simd>(u64x8<S>, u64x8<S>);

impl<S: Simd> WideLanes<S> {
    #[inline(always)]
    fn signed(self) -> [i64x8<S>; 2] {
        [self.0.cast_signed(), self.1.cast_signed()]
    }
}

macro_rules! impl_operator {
    ($($operator:ident $method:ident),*) => {$(
        impl<S: Simd> $operator for WideLanes<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0), self.1.$method(other.1))
            }
        }
    )*};
}
impl_operator!(Add add, Sub sub, BitOr bitor);

impl<S: Simd> Lanes<S, u64> for WideLanes<S> {
    #[inline(always)]
    fn token(self) -> S {
        self.0.simd
    }
    #[inline(always)]
    fn load(simd: S, line: &Line<u64>) -> Self {
        Self(u64x8::from_slice(simd, &line[..8]), u64x8::from_slice(simd, &line[8..]))
    }
    #[inline(always)]
    fn line(self) -> Line<u64> {
        let mut line = [0; TILE_SIDE];
        self.0.store_slice(&mut line[..8]);
        self.1.store_slice(&mut line[8..]);
        line
    }
    #[inline(always)]
    fn all(simd: S, distance: u64) -> Self {
        Self(u64x8::splat(simd, distance), u64x8::splat(simd, distance))
    }
    #[inline(always)]
    fn each(simd: S, of_lane: impl Fn(usize) -> u64) -> Self {
        Self(u64x8::from_fn(simd, &of_lane), u64x8::from_fn(simd, |lane| of_lane(lane + 8)))
    }
    #[inline(always)]
    fn widened(values: u32x16<S>) -> Self {
        let (first, last) = values.simd.widen_u32x16(values);
        Self(first, last)
    }
    #[inline(always)]
    fn scaled(counts: u32x16<S>, by: u64) -> Self {
        let Self(first, last) = Self::widened(counts);
        Self(first * by, last * by)
    }
    #[inline(always)]
    fn truncated(values: f32x16<S>) -> Self {
        Self::each(values.simd, |lane| values[lane] as u64)
    }
    #[inline(always)]
    fn far_where(flags: u32x16<S>) -> Self {
        let Self(first, last) = Self::widened(flags & u32::FAR);
        Self(first << 30, last << 30)
    }
    #[inline(always)]
    fn choose(mask: mask32x16<S>, if_set: Self, otherwise: Self) -> Self {
        let zero = u32x16::splat(if_set.token(), 0);
        let Self(first, last) = Self::widened(mask.select(zero, zero + 1));
        Self(first.simd_eq(0).select(if_set.0, otherwise.0), last.simd_eq(0).select(if_set.1, otherwise.1))
    }
    #[inline(always)]
    fn least(self, other: Self) -> Self {
        let ([a, b], [c, d]) = (self.signed(), other.signed());
        Self(a.min(c).cast_unsigned(), b.min(d).cast_unsigned())
    }
    #[inline(always)]
    fn most(self, other: Self) -> Self {
        let ([a, b], [c, d]) = (self.signed(), other.signed());
        Self(a.max(c).cast_unsigned(), b.max(d).cast_unsigned())
    }
    #[inline(always)]
    fn least_lane(self) -> u64 {
        let [first, last] = self.signed();
        first.min(last).reduce_min().cast_unsigned()
    }
    #[inline(always)]
    fn least_lanes([a, b, c, d]: [Self; 4]) -> [u64; 4] {
        [a.least_lane(), b.least_lane(), c.least_lane(), d.least_lane()]
    }
    #[inline(always)]
    fn if_below(self, other: Self, then: Self) -> Self {
        let ([a, b], [c, d], never) = (self.signed(), other.signed(), u64x8::splat(self.token(), u64::NEVER));
        Self(a.simd_lt(c).select(then.0, never), b.simd_lt(d).select(then.1, never))
    }
    #[inline(always)]
    fn differences(self, other: Self) -> u16 {
        !((self.0.simd_eq(other.0).to_bitmask() | self.1.simd_eq(other.1).to_bitmask() << 8) as u16)
    }
    #[inline(always)]
    fn differs(self, other: Self) -> bool {
        (self.0.simd_eq(other.0) & self.1.simd_eq(other.1)).any_false()
    }
    #[inline(always)]
    fn reversed(self) -> Self {
        Self(self.1.reverse(), self.0.reverse())
    }
    #[inline(always)]
    fn neighbours(self) -> [Self; 2] {
        let far = u64x8::splat(self.token(), u64::FAR);
        [
            Self(far.slide::<7>(self.0), self.0.slide::<7>(self.1)),
            Self(self.0.slide::<1>(self.1), self.1.slide::<1>(far)),
        ]
    }
}
