//! Which cells can reach which, so that a sealed goal fails without a search.
//!
//! The grid is cut into blocks of 64 x 64 cells, one word a row. A block knows its parts by where
//! they touch its edges, and parts are joined across edges. A change floods only its own blocks
//! again, and joins anew only if their edges differ. A diagonal step needs both cells beside it, so
//! 4-connected and 8-connected routes reach the same cells.

use std::collections::HashMap;

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use crate::cost::{CostGrid, LETHAL, MAX_PASSABLE};
use crate::map::{Cell, Region};

const SIDE: usize = 64;
const LAST: usize = SIDE - 1;

/// The parts of a block whose cells are remembered, at an eighth of a byte a cell each.
const PARTS_KEPT: usize = 3;

/// A bit for each cell of a block.
type Bits = [u64; SIDE];

/// Where a part touches its block's bottom, top, left and right edge.
type Edges = [u64; 4];

#[derive(Clone, Default)]
struct Block {
    /// The parts that touch an edge.
    parts: Vec<Edges>,
    /// The cells of the first few, unless the block is all one part.
    cells: Vec<Bits>,
    /// No passable cell lies in a part that touches no edge.
    has_no_islands: bool,
    /// Where the first part is in `roots`.
    first: usize,
    is_stale: bool,
}

/// The connected regions of a cost grid.
pub struct Components {
    columns: usize,
    blocks: Vec<Block>,
    stale: Vec<usize>,
    /// For each part, the first part of its region.
    roots: Vec<usize>,
}

/// The cells that can be reached from one cell.
pub struct Reachable<'a> {
    components: &'a Components,
    grid: &'a CostGrid,
    from: Cell,
    /// `None` if the region lies within one block.
    root: Option<usize>,
    /// The reachable cells of the blocks that were asked about.
    flooded: HashMap<usize, Bits>,
}

impl Components {
    /// Finds the regions of a grid.
    pub fn new(grid: &CostGrid) -> Self {
        let columns = grid.geometry().width().div_ceil(SIDE);
        let blocks = vec![Block::default(); columns * grid.geometry().height().div_ceil(SIDE)];
        let mut components = Self { columns, blocks, stale: Vec::new(), roots: Vec::new() };
        components.costs_changed(grid.geometry().bounds());
        components.refresh(grid);
        components
    }

    /// Notes that the costs in a region may have changed. The work waits until somebody asks.
    pub fn costs_changed(&mut self, region: Region) {
        for index in blocks_in(region, self.columns) {
            if !std::mem::replace(&mut self.blocks[index].is_stale, true) {
                self.stale.push(index);
            }
        }
    }

    /// Takes in the changes noted so far.
    fn refresh(&mut self, grid: &CostGrid) {
        let mut must_join = false;
        while let Some(index) = self.stale.pop() {
            let mut open = self.open_cells(grid, index);
            let (mut parts, mut cells) = (Vec::new(), Vec::new());
            for y in 0..SIDE {
                let edge = if y == 0 || y == LAST { u64::MAX } else { 1 | 1 << LAST };
                while open[y] & edge != 0 {
                    let seed = (open[y] & edge).trailing_zeros() as usize;
                    let (part, edges) = take_part(&mut open, seed, y);
                    if cells.len() < PARTS_KEPT && !(parts.is_empty() && open == [0; SIDE]) {
                        cells.push(part);
                    }
                    parts.push(edges);
                }
            }
            let block = &mut self.blocks[index];
            must_join |= parts != block.parts;
            *block = Block { parts, cells, has_no_islands: open == [0; SIDE], first: block.first, is_stale: false };
        }
        if must_join {
            self.join();
        }
    }

    /// What a passable cell can reach.
    pub fn reachable<'a>(&'a mut self, grid: &'a CostGrid, from: Cell) -> Reachable<'a> {
        self.refresh(grid);
        Reachable { components: self, grid, from, root: self.root_of(grid, from), flooded: HashMap::new() }
    }

    fn join(&mut self) {
        let mut count = 0;
        for block in &mut self.blocks {
            block.first = count;
            count += block.parts.len();
        }
        let roots = &mut self.roots;
        roots.clear();
        roots.extend(0..count);
        for (index, block) in self.blocks.iter().enumerate() {
            let below = index.checked_sub(self.columns).map(|below| (below, 0));
            let left = (index % self.columns != 0).then(|| (index - 1, 2));
            for (other, edge) in below.into_iter().chain(left) {
                let other = &self.blocks[other];
                for (part, edges) in block.parts.iter().enumerate().filter(|(_, edges)| edges[edge] != 0) {
                    for (other_part, _) in
                        other.parts.iter().enumerate().filter(|(_, other)| other[edge + 1] & edges[edge] != 0)
                    {
                        let (a, b) = (find(roots, block.first + part), find(roots, other.first + other_part));
                        roots[a.max(b)] = a.min(b);
                    }
                }
            }
        }
        for part in 0..count {
            roots[part] = roots[roots[part]];
        }
    }

    fn block_of(&self, cell: Cell) -> usize {
        cell.y as usize / SIDE * self.columns + cell.x as usize / SIDE
    }

    fn root_of(&self, grid: &CostGrid, cell: Cell) -> Option<usize> {
        self.known_root(cell).or_else(|| self.flood_from(grid, cell).1)
    }

    /// The region of a passable cell, if its block tells that without a flood.
    fn known_root(&self, cell: Cell) -> Option<usize> {
        let block = &self.blocks[self.block_of(cell)];
        let roots = &self.roots[block.first..][..block.parts.len()];
        if block.has_no_islands && roots.windows(2).all(|pair| pair[0] == pair[1]) {
            return roots.first().copied();
        }
        block.cells.iter().position(|cells| has(cells, cell)).map(|part| roots[part])
    }

    /// The cells of its block that a cell reaches within it, and their region.
    fn flood_from(&self, grid: &CostGrid, cell: Cell) -> (Bits, Option<usize>) {
        let block = self.block_of(cell);
        let (cells, edges) =
            take_part(&mut self.open_cells(grid, block), cell.x as usize % SIDE, cell.y as usize % SIDE);
        let block = &self.blocks[block];
        (cells, block.parts.iter().position(|&part| part == edges).map(|part| self.roots[block.first + part]))
    }

    fn region_of(&self, block: usize) -> Region {
        let corner = Cell::new((block % self.columns * SIDE) as i32, (block / self.columns * SIDE) as i32);
        Region::new(corner, SIDE as i32, SIDE as i32)
    }

    fn open_cells(&self, grid: &CostGrid, block: usize) -> Bits {
        let region = self.region_of(block).intersection(grid.geometry().bounds());
        dispatch!(Level::new(), simd => open_cells(simd, grid, region))
    }
}

impl Reachable<'_> {
    /// Whether a cell can be reached.
    pub fn contains(&mut self, cell: Cell) -> bool {
        self.grid.is_passable(cell)
            && match self.components.known_root(cell) {
                Some(root) => self.root == Some(root),
                None => self.cells_of(self.components.block_of(cell)).is_some_and(|cells| has(cells, cell)),
            }
    }

    /// Whether any cell of a region of the grid can be reached.
    pub(crate) fn meets(&mut self, region: Region) -> bool {
        blocks_in(region, self.components.columns).any(|block| {
            let within = self.components.region_of(block).intersection(region);
            let columns = (u64::MAX >> (SIDE - within.width())) << (within.min.x as usize % SIDE);
            let rows = within.min.y as usize % SIDE..=(within.end.y - 1) as usize % SIDE;
            self.cells_of(block).is_some_and(|cells| cells[rows].iter().any(|row| row & columns != 0))
        })
    }

    /// The reachable cells of a block. `None` if it plainly has none.
    fn cells_of(&mut self, index: usize) -> Option<&Bits> {
        let Self { components, grid, from, root, .. } = *self;
        let block = &components.blocks[index];
        let parts = || block.parts.iter().zip(&components.roots[block.first..]).filter(|&(_, &it)| Some(it) == root);
        if root.is_none() && index == components.block_of(from) {
            return Some(self.flooded.entry(index).or_insert_with(|| components.flood_from(grid, from).0));
        }
        parts().next()?;
        Some(self.flooded.entry(index).or_insert_with(|| {
            let open = components.open_cells(grid, index);
            if block.has_no_islands && parts().count() == block.parts.len() {
                return open;
            }
            let mut rest = open;
            for (edges, _) in parts() {
                let edge = edges.iter().position(|&edge| edge != 0).unwrap_or_default();
                let (along, level) = (edges[edge].trailing_zeros() as usize, edge % 2 * LAST);
                let (x, y) = if edge < 2 { (along, level) } else { (level, along) };
                take_part(&mut rest, x, y);
            }
            std::array::from_fn(|y| open[y] & !rest[y])
        }))
    }
}

/// The blocks that hold the cells of a region.
fn blocks_in(region: Region, columns: usize) -> impl Iterator<Item = usize> {
    let span = |min: i32, end: i32| min as usize / SIDE..(end as usize).div_ceil(SIDE);
    let rows = span(region.min.y, region.end.y);
    rows.flat_map(move |row| span(region.min.x, region.end.x).map(move |column| row * columns + column))
}

fn has(bits: &Bits, cell: Cell) -> bool {
    bits[cell.y as usize % SIDE] >> (cell.x as usize % SIDE) & 1 != 0
}

fn find(roots: &mut [usize], mut part: usize) -> usize {
    while roots[part] != part {
        roots[part] = roots[roots[part]];
        part = roots[part];
    }
    part
}

#[inline(always)]
fn open_cells<S: Simd>(simd: S, grid: &CostGrid, region: Region) -> Bits {
    let mut bits = [0; SIDE];
    let mut padded = [LETHAL; SIDE];
    for (bits, y) in bits.iter_mut().zip(region.rows()) {
        let mut row = &grid.costs()[grid.geometry().row_span(region, y)];
        if row.len() < SIDE {
            padded[..row.len()].copy_from_slice(row);
            row = &padded;
        }
        *bits = u8x64::from_slice(simd, row).simd_le(MAX_PASSABLE).to_bitmask();
    }
    bits
}

/// Moves the part that holds a cell out of `open`.
fn take_part(open: &mut Bits, x: usize, y: usize) -> (Bits, Edges) {
    let (mut cells, mut edges) = ([0; SIDE], [0; 4]);
    let mut seeds = [0; SIDE];
    seeds[y] = 1 << x;
    let mut seeded_rows = 1_u64 << y;
    while seeded_rows != 0 {
        let y = seeded_rows.trailing_zeros() as usize;
        seeded_rows &= seeded_rows - 1;
        let new = runs_holding(open[y], seeds[y] & open[y]);
        open[y] &= !new;
        cells[y] |= new;
        edges[2] |= (new & 1) << y;
        edges[3] |= (new >> LAST) << y;
        for beside in [y.wrapping_sub(1), y + 1] {
            if beside < SIDE && open[beside] & new != 0 {
                seeds[beside] |= new;
                seeded_rows |= 1 << beside;
            }
        }
    }
    (edges[0], edges[1]) = (cells[0], cells[LAST]);
    (cells, edges)
}

/// The runs of set bits in `open` that hold one of `seeds`.
#[inline]
pub(crate) fn runs_holding(open: u64, seeds: u64) -> u64 {
    // A carry runs from a seed to the end of its run.
    let upward = |open: u64, seeds: u64| (open.wrapping_add(seeds) ^ open | seeds) & open;
    let reached = upward(open, seeds);
    if reached >> 1 & open & !reached == 0 {
        reached
    } else {
        upward(open.reverse_bits(), reached.reverse_bits()).reverse_bits()
    }
}
