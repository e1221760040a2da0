//! The two yardsticks: a textbook A*, and the `pathfinding` crate's.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::f64::consts::SQRT_2;

use gridway::cost::{CostGrid, step_cost};
use gridway::map::Cell;

const MOVES: [(i32, i32, f64); 8] = [
    (1, 0, 1.0),
    (-1, 0, 1.0),
    (0, 1, 1.0),
    (0, -1, 1.0),
    (1, 1, SQRT_2),
    (1, -1, SQRT_2),
    (-1, 1, SQRT_2),
    (-1, -1, SQRT_2),
];

/// Costs are compared in these parts of a cell, so that equal routes tie and the tie can be broken.
const SCALE: f64 = (1 << 16) as f64;

/// Where a move leads and what it costs, if it is legal.
#[inline(always)]
fn step(grid: &CostGrid, from: Cell, (dx, dy, length): (i32, i32, f64), cost_weight: f64) -> Option<(Cell, f64)> {
    let to = from.offset(dx, dy);
    let is_open = grid.is_passable(to)
        && (dx == 0 || dy == 0 || (grid.is_passable(from.offset(dx, 0)) && grid.is_passable(from.offset(0, dy))));
    if is_open { Some((to, step_cost(length, grid.cost(from), grid.cost(to), cost_weight))) } else { None }
}

#[inline(always)]
fn octile(a: Cell, b: Cell) -> f64 {
    let (dx, dy) = (f64::from((a.x - b.x).abs()), f64::from((a.y - b.y).abs()));
    dx.max(dy) + (SQRT_2 - 1.0) * dx.min(dy)
}

#[derive(Clone, Copy, Default)]
struct Entry {
    g: f64,
    parent: u32,
    /// Twice the number of the search that reached the cell, plus one once it is closed.
    stamp: u32,
}

/// Ordered by one number, f and then h, with the least on top.
#[derive(PartialEq, Eq)]
struct Open {
    key: i64,
    cell: Cell,
}

impl Ord for Open {
    fn cmp(&self, other: &Self) -> Ordering {
        other.key.cmp(&self.key)
    }
}

impl PartialOrd for Open {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A binary heap over flat arrays with the octile heuristic. It is given every usual advantage:
/// arrays kept between searches and never cleared, and ties broken toward the goal.
pub struct Textbook {
    entries: Vec<Entry>,
    open: BinaryHeap<Open>,
    stamp: u32,
}

impl Textbook {
    pub fn new(grid: &CostGrid) -> Self {
        Self { entries: vec![Entry::default(); grid.geometry().cell_count()], open: BinaryHeap::new(), stamp: 0 }
    }

    /// The least cost in cells, and the route's cell indices from the goal back.
    #[inline(never)]
    pub fn search(&mut self, grid: &CostGrid, start: Cell, goal: Cell, cost_weight: f64) -> Option<(f64, Vec<u32>)> {
        let geometry = grid.geometry();
        self.stamp += 2;
        self.open.clear();
        self.entries[geometry.index(start)] = Entry { g: 0.0, parent: u32::MAX, stamp: self.stamp };
        self.open.push(Open { key: 0, cell: start });
        while let Some(Open { cell, .. }) = self.open.pop() {
            let index = geometry.index(cell);
            let Entry { g, stamp, .. } = self.entries[index];
            if stamp != self.stamp {
                continue;
            }
            self.entries[index].stamp += 1;
            if cell == goal {
                let parent = |&at: &u32| Some(self.entries[at as usize].parent).filter(|&parent| parent != u32::MAX);
                return Some((g, std::iter::successors(Some(index as u32), parent).collect()));
            }
            for &direction in &MOVES {
                let Some((next, step)) = step(grid, cell, direction, cost_weight) else { continue };
                let entry = &mut self.entries[geometry.index(next)];
                if entry.stamp < self.stamp || (entry.stamp == self.stamp && g + step < entry.g - 1e-9) {
                    *entry = Entry { g: g + step, parent: index as u32, stamp: self.stamp };
                    let h = octile(next, goal);
                    self.open.push(Open { key: (((entry.g + h) * SCALE) as i64) << 20 | h as i64, cell: next });
                }
            }
        }
        None
    }
}

/// The least cost in cells by the `pathfinding` crate, which needs whole-number costs.
pub fn pathfinding(grid: &CostGrid, start: Cell, goal: Cell, cost_weight: f64) -> Option<f64> {
    let successors = |&cell: &Cell| {
        MOVES
            .iter()
            .filter_map(move |&direction| step(grid, cell, direction, cost_weight))
            .map(|(next, step)| (next, (step * SCALE + 0.5) as i64))
    };
    let (_, cost) = pathfinding::prelude::astar(
        &start,
        successors,
        |&cell| (octile(cell, goal) * SCALE) as i64,
        |&cell| cell == goal,
    )?;
    Some(cost as f64 / SCALE)
}
