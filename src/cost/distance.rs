//! The second half of an exact Euclidean distance transform: from each column's distance to its
//! nearest wall, its gap, to the costs of a row.

use fearless_simd::{prelude::*, u8x16, u8x64, u16x32};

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

/// The columns that [`BySquares`] passes over together if none of them can be the nearest.
const BATCH: usize = 8;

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
    /// `None` for a reach at which [`BySquares`] is faster.
    pub fn new(model: &CostModel) -> Option<Self> {
        let reach = u8::try_from(model.reach).ok().filter(|&reach| reach < 40)?;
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

/// Tries the columns from the nearest outward, on whole vectors of squared distances, until none can be nearer.
#[derive(Clone)]
pub(super) struct BySquares {
    reach: u8,
    /// The [`square`] of each distance along the row, from 1 on.
    alongs: Vec<[u16; BATCH]>,
    /// By the sum of a column's and a row's [`square`], up to the first that is 0.
    costs: Vec<u8>,
}

/// The square of the distance to a wall so many cells away along one axis, rounded up.
#[inline(always)]
fn square(cells: u8) -> u16 {
    u16::from(cells) * u16::from(cells.saturating_sub(1)) + u16::from(cells.min(1))
}

impl BySquares {
    /// `None` for a reach whose squares do not fit in 16 bits.
    pub fn new(model: &CostModel) -> Option<Self> {
        let reach = u8::try_from(model.reach).ok().filter(|&reach| reach < u8::FAR)?;
        let batch = |first: u8| std::array::from_fn(|index| square(first.saturating_add(index as u8)));
        let costs = costs_by_square(model).take_while(|&cost| cost > 0).chain([0]).collect();
        Some(Self { reach, alongs: (1..=reach).step_by(BATCH).map(batch).collect(), costs })
    }
}

impl RowInflater for BySquares {
    type Gap = u8;

    #[inline(always)]
    fn inflate<S: Simd>(&self, simd: S, gaps: &[u8], margin: usize, costs: &mut [u8]) {
        const LANES: usize = 32;
        let beyond = (self.costs.len() - 1) as u16;
        let mut squares = vec![beyond; BATCH + gaps.len()];
        for (squared, &gap) in squares[BATCH..].iter_mut().zip(gaps) {
            *squared = if gap <= self.reach { square(gap) } else { beyond };
        }
        let mut batch_least = squares.clone();
        for offset in 1..BATCH {
            batch_least.iter_mut().zip(&squares[offset..]).for_each(|(least, &other)| *least = other.min(*least));
        }
        for (chunk, costs) in costs.chunks_mut(LANES).enumerate() {
            let centre = BATCH + margin + chunk * LANES;
            let load = |from: &[u16], first: usize| u16x32::from_slice(simd, &from[first..first + LANES]);
            let mut nearest = load(&squares, centre).min(beyond);
            for (first, alongs) in (1..margin + 1).step_by(BATCH).zip(&self.alongs) {
                let (left, right) = (centre + 1 - first - BATCH, centre + first);
                let least = load(&batch_least, left).min(load(&batch_least, right));
                if least.saturating_add(alongs[0]).simd_lt(nearest).any_true() {
                    let (left, right) = (&squares[left..][..BATCH + LANES], &squares[right..][..BATCH + LANES]);
                    for (index, &along) in alongs.iter().enumerate() {
                        let across = load(left, BATCH - 1 - index).min(load(right, index));
                        nearest = nearest.min(across.saturating_add(along));
                    }
                } else if nearest.simd_le(alongs[0]).all_true() {
                    break;
                }
            }
            if nearest.simd_lt(beyond).any_true() {
                for (cost, &squared) in costs.iter_mut().zip(nearest.as_slice()) {
                    *cost = self.costs[usize::from(squared)].max(*cost);
                }
            }
        }
    }
}

/// The cost of each sum of two [`square`]s. In half cells, the true squares are 0, 1, 2, 9, 10, 17, 18 and so on.
fn costs_by_square(model: &CostModel) -> impl Iterator<Item = u8> {
    let squares = (0..).map(|index: u32| index / 2 * 8 + index % 2 + 1);
    std::iter::once(0).chain(squares).map(|square| model.of_distance(f64::from(square).sqrt() / 2.0))
}

/// Takes the lower envelope of one parabola for each edge between columns, in time that does not depend on the reach.
#[derive(Clone)]
pub(super) struct ByEnvelope {
    model: CostModel,
    /// The first of [`costs_by_square`].
    costs: Vec<u8>,
}

impl ByEnvelope {
    pub fn new(model: CostModel) -> Self {
        Self { costs: costs_by_square(&model).take(model.reach.min(MAX_TABULATED).pow(2) as usize).collect(), model }
    }

    #[inline(always)]
    fn cost(&self, square: i64) -> u8 {
        let known = self.costs.get((square + 6) as usize / 4).filter(|_| square > 0);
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
