//! The vector engine that `astar`, `dijkstra`, `weighted_astar` and `greedy` run on: a best-first search over tiles.
//!
//! [`TiledSearch`] keeps tiles of 16 x 16 cells in its `open` list, each under the least key (`guide`)
//! among the border cells that a neighbour has lowered. A visit relaxes the whole tile with vector
//! instructions (`sweep`, or `uniform` where all cells cost the same) and queues the neighbours in
//! turn (`queueing`). It ends when the least key reaches the target's distance, which with an admissible
//! heuristic is exact. All of it is in whole numbers (`weights`, `distance`), so every CPU finds the same route.
//!
//! It searches from the goal, so that it can go on after the robot has moved or costs have changed
//! (`repair`), and can tell the cost to go from any other cell.

mod distance;
mod field;
mod guide;
mod instructions;
mod kernel;
mod lanes;
mod open;
mod queueing;
mod repair;
mod side;
mod sweep;
mod trace;
mod uniform;
mod visit;
mod weights;

use self::guide::Guide;
pub use self::instructions::InstructionSet;
use self::kernel::{Halt, Kernel};
use self::weights::Weights;
use super::{Algorithm, CellPath, Connectivity, GridSearch, Heuristic};
use crate::cost::{Change, CostGrid, TILE_STRIDE};
use crate::map::{Cell, Region};

/// Why a tiled search has no route to give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unsolved {
    /// An end is blocked, or the two are cut off from each other.
    #[error("there is no route")]
    NoRoute,
    /// `keep_going` said no.
    #[error("the search was stopped")]
    Stopped,
    /// A fault in the search, or costs that changed without its being told.
    #[error("the tiled search's distances do not lead to the goal")]
    Inconsistent,
}

/// A best-first search on a cost grid, which keeps its memory between searches.
///
/// ```
/// use gridway::cost::CostGrid;
/// use gridway::map::{Cell, Geometry, Pose};
/// use gridway::search::tiled::{InstructionSet, TiledSearch};
///
/// let grid = CostGrid::from_costs(Geometry::new(40, 40, 1.0, Pose::default())?, vec![0; 1600]);
/// let mut search = TiledSearch::new(2.0, true, InstructionSet::widest()).expect("an ordinary weight");
/// let path = search.route(&grid, Cell::new(1, 1), Cell::new(31, 1), &mut || true).expect("an open grid");
/// assert_eq!(path.corners(), [Cell::new(1, 1), Cell::new(31, 1)]);
/// assert_eq!(search.cost_to_go(&grid, Cell::new(31, 33)), Some(32.0));
/// # Ok::<(), gridway::map::MapError>(())
/// ```
pub struct TiledSearch {
    /// The search in progress, unless `wide` is resumable. `None` for weights that 32 bits have no room for.
    narrow: Option<Kernel<u32>>,
    wide: Kernel<u64>,
    /// The cell lengths in a unit of distance.
    unit: f32,
}

/// Asks the kernel in use, and the wide one if the narrow one runs out of bits.
macro_rules! ask {
    ($search:expr, $kernel:ident => $question:expr) => {{
        let Self { narrow, wide, .. } = $search;
        let answer = match narrow.as_mut().filter(|narrow| narrow.is_resumable) {
            Some($kernel) => match $question {
                Err(Halt::Overflow) => {
                    wide.take_over($kernel);
                    None
                }
                answer => Some(answer),
            },
            None => None,
        };
        let $kernel = wide;
        answer.unwrap_or_else(|| $question).map_err(|halt| match halt {
            Halt::Unsolved(unsolved) => unsolved,
            // The dearest route on the largest map fits in 64 bits.
            Halt::Overflow => Unsolved::Inconsistent,
        })
    }};
}

impl TiledSearch {
    /// 8-connected A* if `is_guided`, else Dijkstra. `None` if `cost_weight` is beyond the parameter's range.
    pub fn new(cost_weight: f64, is_guided: bool, instructions: InstructionSet) -> Option<Self> {
        let algorithm = if is_guided { Algorithm::AStar } else { Algorithm::Dijkstra };
        let (heuristic, connectivity) = (Heuristic::Auto, Connectivity::Eight);
        Self::running(
            &GridSearch { algorithm, heuristic, heuristic_weight: 1.0, connectivity, cost_weight },
            instructions,
        )
    }

    /// The tiled form of a search. `None` for an algorithm that has none, or a weight beyond its parameter's range.
    pub fn running(search: &GridSearch, InstructionSet { level, .. }: InstructionSet) -> Option<Self> {
        let weights = Weights::new(search.cost_weight, search.connectivity)?;
        let narrow_guide = Guide::new(search, weights).filter(|_| weights.are_narrow());
        Some(Self {
            narrow: narrow_guide.map(|guide| Kernel::new(level, weights, guide)),
            wide: Kernel::new(level, weights, Guide::new(search, weights)?),
            unit: 1.0 / weights.straight.base as f32,
        })
    }

    /// Whether its routes are the cheapest. Those of a weighted, greedy or overestimating search need not be.
    pub fn is_exact(&self) -> bool {
        self.wide.guide.is_exact
    }

    /// Makes the next search start from nothing. Needed before a search on another grid.
    pub fn forget(&mut self) {
        self.narrow.iter_mut().for_each(|narrow| narrow.is_resumable = false);
        self.wide.is_resumable = false;
    }

    /// Notes that the costs in a region of the grid may have changed.
    pub fn costs_changed(&mut self, grid: &CostGrid, change: Change) {
        self.narrow.iter_mut().for_each(|narrow| narrow.costs_changed(grid, change));
        self.wide.costs_changed(grid, change);
    }

    /// Sets the two ends without searching yet. What is known stays if the goal is the last one.
    pub fn aim(&mut self, grid: &CostGrid, start: Cell, goal: Cell) -> Result<(), Unsolved> {
        if !grid.is_passable(start) || !grid.is_passable(goal) {
            return Err(Unsolved::NoRoute);
        }
        self.wide.is_resumable &= self.wide.source == goal;
        match self.narrow.as_mut().filter(|narrow| !self.wide.is_resumable && narrow.spans(grid)) {
            Some(narrow) => narrow.aim(grid, start, goal),
            None => self.wide.aim(grid, start, goal),
        }
        Ok(())
    }

    /// A route between two cells. It builds on the last search if that had the same goal.
    pub fn route(
        &mut self,
        grid: &CostGrid,
        start: Cell,
        goal: Cell,
        keep_going: &mut dyn FnMut() -> bool,
    ) -> Result<CellPath, Unsolved> {
        self.aim(grid, start, goal)?;
        ask!(self, kernel => kernel.route(grid, keep_going))
    }

    /// The cost of an exact [`route`](Self::route) in cell lengths, within 1e-4, and mostly without reading it back.
    pub fn least_cost(
        &mut self,
        grid: &CostGrid,
        start: Cell,
        goal: Cell,
        keep_going: &mut dyn FnMut() -> bool,
    ) -> Result<f64, Unsolved> {
        self.aim(grid, start, goal)?;
        ask!(self, kernel => kernel.least_cost(grid, keep_going))
    }

    /// The cost from any cell to the last goal, in cell lengths. `None` if there is no route, or no goal.
    ///
    /// The search goes on only as far as the answer needs, still guided toward the last start. That is all of the
    /// goal's region for a passable cell outside it.
    #[inline]
    pub fn cost_to_go(&mut self, grid: &CostGrid, cell: Cell) -> Option<f32> {
        if !grid.geometry().contains(cell) {
            return None;
        }
        let narrow = self.narrow.as_ref().filter(|narrow| narrow.is_resumable);
        match narrow.and_then(|narrow| narrow.settled_distance(grid, cell)) {
            Some(distance) => Some(distance as f32 * self.unit),
            None => self.search_on(grid, cell),
        }
    }

    fn search_on(&mut self, grid: &CostGrid, cell: Cell) -> Option<f32> {
        let has_goal = self.wide.is_resumable || self.narrow.as_ref().is_some_and(|narrow| narrow.is_resumable);
        if !has_goal || !grid.is_passable(cell) {
            return None;
        }
        let unit = self.unit;
        ask!(self, kernel => kernel.distance(grid, cell).map(|distance| distance as f32 * unit)).ok()
    }

    /// The cells of the tiles visited for the first time since this was last called.
    pub fn take_expanded(&mut self) -> u64 {
        let narrow = self.narrow.as_mut().map_or(0, |narrow| std::mem::take(&mut narrow.tiles_visited));
        (narrow + std::mem::take(&mut self.wide.tiles_visited)) * (TILE_STRIDE * TILE_STRIDE) as u64
    }

    /// The tiles that the search has visited. Those at the map's edge may hang over it.
    pub fn visited(&self) -> impl Iterator<Item = Region> {
        self.narrow.iter().flat_map(Kernel::visited).chain(self.wide.visited())
    }
}
