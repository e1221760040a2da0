//! The second half of an exact Euclidean distance transform: from each column's distance to its
//! nearest wall, to the cost of a row.

use fearless_simd::{prelude::*, u16x32};

use super::model::CostModel;

/// Up to this reach, trying every column within it on whole vectors beats the linear method.
const MAX_VECTOR_REACH: usize = 127;
const LANES: usize = 32;

/// Raises the costs of one row at a time to what the walls around it ask for.
pub(super) struct RowInflater<'a> {
    model: &'a CostModel,
    /// The cost of each squared distance; the last is that of any beyond reach. Empty for a long reach.
    of_square: &'a [u8],
    squares: Vec<u16>,
    /// The columns that are nearest somewhere along the row, each with the first place where it is.
    envelope: Vec<(i64, i64)>,
}

/// The table that [`RowInflater::new`] takes.
pub(super) fn costs_of_squares(model: &CostModel) -> Vec<u8> {
    let reach = model.reach as usize;
    if reach > MAX_VECTOR_REACH {
        return Vec::new();
    }
    // `reach` stops at the map's side, but its diagonal is longer.
    let beyond = 2 * reach * reach + 1;
    let mut table: Vec<u8> =
        (0..beyond).map(|square| model.of_distance((square as f64).sqrt())).take_while(|&cost| cost > 0).collect();
    table.push(0);
    table
}

impl<'a> RowInflater<'a> {
    pub fn new(model: &'a CostModel, of_square: &'a [u8]) -> Self {
        Self { model, of_square, squares: Vec::new(), envelope: Vec::new() }
    }

    /// `gaps` holds each column's distance to its nearest wall, or more than the reach for none.
    /// `costs` begins at column `skip` of them, which is at most the reach.
    #[inline(always)]
    pub fn inflate<S: Simd>(&mut self, simd: S, gaps: &[u16], skip: usize, costs: &mut [u8]) {
        if self.of_square.is_empty() {
            self.by_envelope(gaps, skip, costs)
        } else {
            self.by_vectors(simd, gaps, skip, costs)
        }
    }

    #[inline(always)]
    fn by_vectors<S: Simd>(&mut self, simd: S, gaps: &[u16], skip: usize, costs: &mut [u8]) {
        let reach = self.model.reach as usize;
        let beyond = (self.of_square.len() - 1) as u16;
        self.squares.resize((costs.len() + 2 * reach).next_multiple_of(LANES) + LANES, beyond);
        for (square, &gap) in self.squares[reach - skip..].iter_mut().zip(gaps) {
            *square = if gap > reach as u16 { beyond } else { gap.wrapping_mul(gap).min(beyond) };
        }
        for (chunk, costs) in costs.chunks_mut(LANES).enumerate() {
            let window = &self.squares[chunk * LANES..][..2 * reach + LANES];
            let load = |first: usize| u16x32::from_slice(simd, &window[first..first + LANES]);
            let mut least = load(2 * reach);
            for first in (0..2 * reach).step_by(LANES) {
                least = least.min(load(first));
            }
            if least.simd_ge(beyond).all_true() {
                continue;
            }
            let mut nearest = load(reach).min(beyond);
            if nearest.simd_gt(0).any_true() {
                for away in 1..reach + 1 {
                    nearest = nearest.min(load(reach - away).min(load(reach + away)) + (away * away) as u16);
                }
            }
            let mut inflated = [0; LANES];
            for (cost, square) in inflated.iter_mut().zip(nearest.to_array()) {
                *cost = self.of_square[usize::from(square)];
            }
            for (cost, inflated) in costs.iter_mut().zip(inflated) {
                *cost = inflated.max(*cost);
            }
        }
    }

    /// The lower envelope of one parabola a column, in time that does not depend on the reach.
    fn by_envelope(&mut self, gaps: &[u16], skip: usize, costs: &mut [u8]) {
        let square = |column: i64, at: i64| (at - column).pow(2) + i64::from(gaps[column as usize]).pow(2);
        let reach = self.model.reach.min(i32::from(u16::MAX) - 1);
        self.envelope.clear();
        for column in (0..gaps.len() as i64).filter(|&column| i32::from(gaps[column as usize]) <= reach) {
            while self.envelope.pop_if(|&mut (last, from)| square(column, from) <= square(last, from)).is_some() {}
            let from = match self.envelope.last() {
                Some(&(last, _)) => (square(column, 0) - square(last, 0)).div_euclid(2 * (column - last)) + 1,
                None => 0,
            };
            self.envelope.push((column, from));
        }
        for (at, cost) in costs.iter_mut().enumerate().rev() {
            let at = (skip + at) as i64;
            while self.envelope.pop_if(|&mut (_, from)| from > at).is_some() {}
            let Some(&(column, _)) = self.envelope.last() else { return };
            *cost = self.model.of_distance((square(column, at) as f64).sqrt()).max(*cost);
        }
    }
}
