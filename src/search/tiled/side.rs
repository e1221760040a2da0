//! The four sides of a tile.

use super::lanes::LAST;
use crate::cost::{TileId, Tiling};

/// A side of a tile. Its lanes run the way that x or y grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Bottom,
    Top,
    Left,
    Right,
}

impl Side {
    pub const ALL: [Self; 4] = [Self::Bottom, Self::Top, Self::Left, Self::Right];

    #[inline(always)]
    pub fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    #[inline(always)]
    pub fn is_row(self) -> bool {
        matches!(self, Self::Bottom | Self::Top)
    }

    #[inline(always)]
    pub fn is_high(self) -> bool {
        matches!(self, Self::Top | Self::Right)
    }

    /// What this side becomes when rows and columns change places.
    #[inline(always)]
    pub fn transposed_if(self, is_transposed: bool) -> Self {
        Self::ALL[self as usize ^ (2 * usize::from(is_transposed))]
    }

    /// The row or the column of the tile that this side is.
    #[inline(always)]
    pub fn level(self) -> usize {
        if self.is_high() { LAST } else { 0 }
    }

    /// Where a place in the tile's own coordinates lies: along this side, and across from it.
    #[inline(always)]
    pub fn relative(self, x: i32, y: i32) -> (i32, i32) {
        let (along, across) = if self.is_row() { (x, y) } else { (y, x) };
        (along, across - self.level() as i32)
    }

    #[inline(always)]
    pub fn beyond(self, tile: TileId, tiling: Tiling) -> TileId {
        let step = if self.is_row() { tiling.stride() } else { 1 };
        TileId(if self.is_high() { tile.0 + step } else { tile.0 - step })
    }
}
