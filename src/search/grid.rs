//! A cost grid as a search space, and running the chosen algorithm on it.

use std::f64::consts::SQRT_2;
use std::ops::ControlFlow;

use super::{Algorithm, Connectivity, Heuristic, Outcome, Reversible, Scores, SearchSpace, StateTable};
use crate::cost::{CostGrid, MAX_PASSABLE, step_cost};
use crate::map::{Cell, Geometry};

/// An algorithm with its options.
///
/// ```
/// use gridway::Params;
/// use gridway::cost::{CostGrid, LETHAL};
/// use gridway::map::{Cell, Geometry, Pose};
/// use gridway::search::unwatched;
///
/// let grid = CostGrid::from_costs(Geometry::new(3, 2, 1.0, Pose::default())?, vec![0, LETHAL, 0, 0, 0, 0]);
/// let outcome = Params::default().grid_search().run(&grid, Cell::new(0, 0), Cell::new(2, 0), unwatched);
/// assert_eq!(outcome.route().unwrap().cost, 4.0); // Corners are not cut.
/// # Ok::<(), gridway::map::MapError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GridSearch {
    /// The member of the family that runs.
    pub algorithm: Algorithm,
    /// The estimate, for the algorithms that use one.
    pub heuristic: Heuristic,
    /// What `weighted_astar` multiplies the estimate by.
    pub heuristic_weight: f64,
    /// The neighbours that a step may reach.
    pub connectivity: Connectivity,
    /// How much a cell's cost adds to a step; see [`step_cost`].
    pub cost_weight: f64,
}

impl GridSearch {
    /// Searches between two cells, with costs in metres. There is no route from or to a blocked cell.
    pub fn run(
        &self,
        grid: &CostGrid,
        start: Cell,
        goal: Cell,
        watch: impl FnMut(&Cell, Scores) -> ControlFlow<()>,
    ) -> Outcome<Cell> {
        if !grid.is_passable(start) || !grid.is_passable(goal) {
            return Outcome::Exhausted;
        }
        let space = &GridSpace { grid, connectivity: self.connectivity, cost_weight: self.cost_weight };
        let resolution = grid.geometry().resolution();
        let between = |a: &Cell, b: &Cell| resolution * self.heuristic.distance(self.connectivity, *a, *b);
        let estimate = |cell: &Cell| between(cell, &goal);
        let is_goal = |cell: &Cell| *cell == goal;
        match self.algorithm {
            Algorithm::AStar => super::astar(space, start, is_goal, estimate, watch),
            Algorithm::Dijkstra => super::dijkstra(space, start, is_goal, watch),
            Algorithm::WeightedAStar => {
                super::weighted_astar(space, start, is_goal, estimate, self.heuristic_weight, watch)
            }
            Algorithm::Bidirectional => super::bidirectional(space, start, goal, between, watch),
            Algorithm::Greedy => super::greedy(space, start, is_goal, estimate, watch),
            Algorithm::Bfs => super::bfs(space, start, is_goal, watch),
            Algorithm::Dfs => super::dfs(space, start, is_goal, watch),
            Algorithm::Iddfs => super::iddfs(space, start, is_goal, watch),
        }
    }
}

/// The steps between the passable cells of a cost grid, priced in metres by [`step_cost`].
#[derive(Clone, Copy, Debug)]
pub struct GridSpace<'a> {
    /// The costs.
    pub grid: &'a CostGrid,
    /// The neighbours that a step may reach.
    pub connectivity: Connectivity,
    /// How much a cell's cost adds to a step; see [`step_cost`].
    pub cost_weight: f64,
}

impl SearchSpace for GridSpace<'_> {
    type State = Cell;

    #[inline]
    fn moves(&self, from: &Cell, mut visit: impl FnMut(Cell, f64)) {
        let (here, side) = (self.grid.cost(*from), self.grid.geometry().resolution());
        let mut step = |dx, dy, length| {
            let to = from.offset(dx, dy);
            let there = self.grid.cost(to);
            if there <= MAX_PASSABLE {
                visit(to, step_cost(length, here, there, self.cost_weight));
            }
            there <= MAX_PASSABLE
        };
        let [east, north, west, south] = [(1, 0), (0, 1), (-1, 0), (0, -1)].map(|(dx, dy)| step(dx, dy, side));
        if self.connectivity == Connectivity::Eight {
            for (dx, dy, open) in
                [(1, 1, east && north), (-1, 1, west && north), (-1, -1, west && south), (1, -1, east && south)]
            {
                if open {
                    step(dx, dy, side * SQRT_2);
                }
            }
        }
    }

    fn table<V: Clone + Default>(&self) -> impl StateTable<Cell, V> {
        PagedTable::new(self.grid.geometry())
    }
}

impl Reversible for GridSpace<'_> {
    fn moves_into(&self, to: &Cell, visit: impl FnMut(Cell, f64)) {
        self.moves(to, visit);
    }
}

const PAGE_SIDE: usize = 32;

/// A value for each cell of a grid, in square pages that are allocated on first touch, so that memory follows
/// the area searched. The cells must lie on the grid.
#[derive(Clone, Debug)]
pub struct PagedTable<V> {
    pages_across: usize,
    pages: Vec<Option<Box<[V]>>>,
}

impl<V: Clone> PagedTable<V> {
    /// A table of default values for a grid of this size.
    pub fn new(geometry: &Geometry) -> Self {
        let pages_across = geometry.width().div_ceil(PAGE_SIDE);
        Self { pages_across, pages: vec![None; pages_across * geometry.height().div_ceil(PAGE_SIDE)] }
    }

    #[inline]
    fn page_and_slot(&self, cell: &Cell) -> (usize, usize) {
        let (x, y) = (cell.x as usize, cell.y as usize);
        (y / PAGE_SIDE * self.pages_across + x / PAGE_SIDE, y % PAGE_SIDE * PAGE_SIDE + x % PAGE_SIDE)
    }
}

impl<V: Clone + Default> StateTable<Cell, V> for PagedTable<V> {
    #[inline]
    fn get(&self, cell: &Cell) -> Option<&V> {
        let (page, slot) = self.page_and_slot(cell);
        self.pages[page].as_ref().map(|page| &page[slot])
    }

    #[inline]
    fn get_mut(&mut self, cell: &Cell) -> &mut V {
        let (page, slot) = self.page_and_slot(cell);
        &mut self.pages[page].get_or_insert_with(|| vec![V::default(); PAGE_SIDE * PAGE_SIDE].into())[slot]
    }
}
