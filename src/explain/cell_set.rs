//! Some of a grid's cells, at a bit each.

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use crate::cost::CostGrid;
use crate::map::{Cell, Geometry};
use crate::search::runs_holding;

const WORD: usize = u64::BITS as usize;

pub(super) struct CellSet {
    pub geometry: Geometry,
    /// Row by row. Each row ends in an empty word, so that nothing joins it to the next.
    words: Vec<u64>,
    words_a_row: usize,
}

impl CellSet {
    /// The cells that cost at most `limit`.
    pub fn up_to(grid: &CostGrid, limit: u8) -> Self {
        let geometry = *grid.geometry();
        let words_a_row = geometry.width().div_ceil(WORD) + 1;
        let mut words = vec![0; words_a_row * geometry.height()];
        for (costs, words) in grid.costs().chunks_exact(geometry.width()).zip(words.chunks_exact_mut(words_a_row)) {
            dispatch!(Level::new(), simd => pack_row(simd, costs, limit, words));
        }
        Self { geometry, words, words_a_row }
    }

    /// Those that another set on the same grid has too.
    pub fn within(mut self, other: &Self) -> Self {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word &= other);
        self
    }

    pub fn contains(&self, cell: Cell) -> bool {
        self.geometry.contains(cell) && self.words[self.word_of(cell)] & bit_of(cell) != 0
    }

    /// Sets its cells to `value` in the row-major values of a grid.
    pub fn paint(&self, values: &mut [i8], value: i8) {
        let rows = values.chunks_exact_mut(self.geometry.width()).zip(self.words.chunks_exact(self.words_a_row));
        for (values, &word) in rows.flat_map(|(values, words)| values.chunks_mut(WORD).zip(words)) {
            let mut left = word;
            while left != 0 {
                let first = left.trailing_zeros();
                let end = first + (left >> first).trailing_ones();
                values[first as usize..end as usize].fill(value);
                left &= u64::MAX.checked_shl(end).unwrap_or(0);
            }
        }
    }

    /// Whether steps along rows and columns lead through it from one cell of the grid to another.
    pub fn joins(mut self, from: Cell, to: Cell) -> bool {
        let had_goal = self.contains(to);
        let mut seeds = vec![(self.word_of(from), bit_of(from))];
        while let Some((index, bits)) = seeds.pop().filter(|_| self.contains(to)) {
            let reached = runs_holding(self.words[index], bits & self.words[index]);
            self.words[index] &= !reached;
            for (beside, bits) in [
                (index.wrapping_sub(self.words_a_row), reached),
                (index + self.words_a_row, reached),
                (index.wrapping_sub(1), reached << (WORD - 1)),
                (index + 1, reached >> (WORD - 1)),
            ] {
                if self.words.get(beside).is_some_and(|word| word & bits != 0) {
                    seeds.push((beside, bits));
                }
            }
        }
        had_goal && !self.contains(to)
    }

    fn word_of(&self, cell: Cell) -> usize {
        cell.y as usize * self.words_a_row + cell.x as usize / WORD
    }
}

fn bit_of(cell: Cell) -> u64 {
    1 << (cell.x as usize % WORD)
}

#[inline(always)]
fn pack_row<S: Simd>(simd: S, costs: &[u8], limit: u8, words: &mut [u64]) {
    let (whole, rest) = costs.as_chunks::<WORD>();
    for (word, costs) in words.iter_mut().zip(whole) {
        *word = u8x64::load_array_ref(simd, costs).simd_le(limit).to_bitmask();
    }
    words[whole.len()] = rest.iter().rev().fold(0, |bits, &cost| bits << 1 | u64::from(cost <= limit));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cost::{LETHAL, MAX_PASSABLE};
    use crate::map::Pose;
    use crate::search::Components;

    #[test]
    fn it_holds_and_joins_the_same_cells_as_the_grid() {
        let mut random = fastrand::Rng::with_seed(1);
        for (width, walls) in [1, 63, 64, 65, 128, 200].into_iter().flat_map(|width| [2, 25, 40].map(|it| (width, it)))
        {
            let geometry = Geometry::new(width, 20, 1.0, Pose::default()).unwrap();
            let costs = geometry.bounds().cells().map(|_| if random.u8(..100) < walls { LETHAL } else { MAX_PASSABLE });
            let grid = CostGrid::from_costs(geometry, costs.collect());
            let mut painted = vec![0; geometry.cell_count()];
            CellSet::up_to(&grid, MAX_PASSABLE).paint(&mut painted, 1);
            assert!(geometry.bounds().cells().zip(painted).all(|(cell, value)| grid.is_passable(cell) == (value == 1)));
            for _ in 0..50 {
                let [from, to] = [(); 2].map(|()| Cell::new(random.i32(0..width as i32), random.i32(0..20)));
                let expected = grid.is_passable(from) && Components::new(&grid).reachable(&grid, from).contains(to);
                assert_eq!(CellSet::up_to(&grid, MAX_PASSABLE).joins(from, to), expected, "{from:?} to {to:?}");
            }
        }
    }
}
