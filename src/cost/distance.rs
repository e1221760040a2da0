//! The second half of an exact Euclidean distance transform: from each column's distance to its
//! nearest wall, its gap, to the costs of a row.

use fearless_simd::{prelude::*, u8x16, u8x64};

use super::model::CostModel;

/// A distance along a column, in a type as narrow as the reach allows.
pub(super) trait Gap: Copy + Ord {
    const WALL: Self;
    /// Further than any reach.
    const FAR: Self;
    fn further(self) -> Self;
}

macro_rules! impl_gap {
    ($($number:ty),*) => {$(
        impl Gap for $number {
            const WALL: Self = 0;
            const FAR: Self = Self::MAX;
            #[inline(always)]
            fn further(self) -> Self {
                self.saturating_add(1)
            }
        }
    )*};
}
impl_gap!(u8, u16);

/// How many gaps past the end of a row an inflater may read.
pub(super) const OVERHANG: usize = 64;

/// The cells of distance up to which [`ByEnvelope`] looks costs up.
const MAX_TABULATED: i32 = 512;

pub(super) trait RowInflater {
    type Gap: Gap;

    /// Raises a row's costs to what the walls around it ask for. `gaps` has `margin` more columns
    /// on each side, and then the overhang.
    fn inflate<S: Simd>(&self, simd: S, gaps: &[Self::Gap], margin: usize, costs: &mut [u8]);
}

/// Tries every column within reach, on whole vectors, looking up each one's cost by its gap.
#[derive(Clone)]
pub(super) struct ByTables {
    reach: u8,
    /// For each distance along the row, the costs of 15 gaps at a time. A table ends with 0 for longer gaps.
    tables: Vec<(usize, u8, [u8; 16])>,
}

impl ByTables {
    /// `None` for a reach at which [`ByEnvelope`] is faster.
    pub fn new(model: &CostModel) -> Option<Self> {
        let reach = u8::try_from(model.reach).ok().filter(|&reach| reach < 128)?;
        let table = |away: u8, first: u8| {
            let cost = |gap: u8| if gap <= reach { model.of_offset(away.into(), gap.into()) } else { 0 };
            (away.into(), first, std::array::from_fn(|index| if index < 15 { cost(first + index as u8) } else { 0 }))
        };
        let tables = (0..=reach).flat_map(|away| (0..=reach).step_by(15).map(move |first| table(away, first)));
        Some(Self { reach, tables: tables.filter(|(_, _, costs)| costs[0] > 0).collect() })
    }
}

impl RowInflater for ByTables {
    type Gap = u8;

    #[inline(always)]
    fn inflate<S: Simd>(&self, simd: S, gaps: &[u8], margin: usize, costs: &mut [u8]) {
        const LANES: usize = OVERHANG;
        let tables = &self.tables[..self.tables.partition_point(|&(away, ..)| away <= margin)];
        for (chunk, costs) in costs.chunks_mut(LANES).enumerate() {
            let window = &gaps[chunk * LANES..][..2 * margin + LANES];
            let load = |first: usize| u8x64::from_slice(simd, &window[first..first + LANES]);
            let mut least = load(2 * margin).min(load(0));
            for first in (LANES..2 * margin).step_by(LANES) {
                least = least.min(load(first));
            }
            if least.simd_gt(self.reach).all_true() {
                continue;
            }
            let mut inflated = u8x64::splat(simd, 0);
            for (away, first, table) in tables {
                // A gap shorter than the table's first reads that one, which an earlier table outdoes.
                let index = load(margin - away).min(load(margin + away)).saturating_sub(*first).min(15);
                let table = u8x64::block_splat(u8x16::load_array_ref(simd, table));
                inflated = inflated.max(table.swizzle_dyn_within_blocks(index));
            }
            match <&mut [u8; LANES]>::try_from(&mut *costs) {
                Ok(costs) => inflated.max(u8x64::load_array_ref(simd, costs)).store_array(costs),
                Err(_) => {
                    costs.iter_mut().zip(inflated.as_slice()).for_each(|(cost, &raised)| *cost = raised.max(*cost))
                }
            }
        }
    }
}

/// Takes the lower envelope of one parabola for each edge between columns, in time that does not depend on the reach.
#[derive(Clone)]
pub(super) struct ByEnvelope {
    model: CostModel,
    /// The costs of the nearer distances. In half cells their squares are 1, 2, 9, 10, 17, 18 and so on.
    costs: Vec<u8>,
}

impl ByEnvelope {
    pub fn new(model: CostModel) -> Self {
        let of_square = |square: i32| model.of_distance(f64::from(square).sqrt() / 2.0);
        let costs = (0..model.reach.min(MAX_TABULATED).pow(2)).map(|index| of_square(index / 2 * 8 + index % 2 + 1));
        Self { costs: costs.collect(), model }
    }

    #[inline(always)]
    fn cost(&self, square: i64) -> u8 {
        let known = self.costs.get((square + 2) as usize / 4).filter(|_| square > 0);
        known.copied().unwrap_or_else(|| self.model.of_distance((square as f64).sqrt() / 2.0))
    }
}

impl RowInflater for ByEnvelope {
    type Gap = u16;

    fn inflate<S: Simd>(&self, _: S, gaps: &[u16], margin: usize, costs: &mut [u8]) {
        let reach = self.model.reach.min(i32::from(u16::FAR) - 1);
        // A wall in another column is nearest at an edge of its square. Edge n lies before column n, and
        // distances are in half cells.
        let gap_at = |edge: i64| gaps[edge as usize].min(gaps[edge as usize - 1]);
        let square =
            |edge: i64, at: i64| (2 * (at - edge) + 1).pow(2) + (2 * i64::from(gap_at(edge)) - 1).max(0).pow(2);
        // The edges that are nearest somewhere along the row, each with the first place where it is.
        let mut envelope: Vec<(i64, i64)> = Vec::with_capacity(gaps.len());
        for edge in (1..gaps.len() as i64).filter(|&edge| i32::from(gap_at(edge)) <= reach) {
            while envelope.pop_if(|&mut (last, from)| square(edge, from) <= square(last, from)).is_some() {}
            let from = match envelope.last() {
                Some(&(last, _)) => (square(edge, 0) - square(last, 0)).div_euclid(8 * (edge - last)) + 1,
                None => 0,
            };
            envelope.push((edge, from));
        }
        for (at, cost) in costs.iter_mut().enumerate().rev() {
            let (gap, at) = (i64::from(gaps[margin + at]), (margin + at) as i64);
            while envelope.pop_if(|&mut (_, from)| from > at).is_some() {}
            let Some(&(edge, _)) = envelope.last() else { return };
            let in_own_column = if gap <= reach.into() { (2 * gap - 1).max(0).pow(2) } else { i64::MAX };
            *cost = self.cost(square(edge, at).min(in_own_column)).max(*cost);
        }
    }
}
