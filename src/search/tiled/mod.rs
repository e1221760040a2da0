//! The vector engine that `astar` and `dijkstra` run on: a best-first search over tiles.
//!
//! [`TiledSearch`] keeps tiles of 16 x 16 cells in its open list, each keyed by the least `g + h`
//! among the border cells that a neighbour has lowered. A visit relaxes the whole tile with vector
//! instructions (`sweep`, or `uniform` where all cells cost the same) and queues the neighbours in
//! turn. It ends when the least key reaches the target's distance, which with a consistent
//! heuristic is exact. All of it is in whole numbers (`weights`), so every CPU finds the same route.
//!
//! It searches from the goal, so that it can go on after the robot has moved or costs have changed
//! (`repair`).

mod field;
mod lanes;
mod repair;
mod sweep;
mod trace;
mod uniform;
mod visit;
mod weights;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fearless_simd::Level;

use self::field::{Field, NONE};
use self::lanes::{FAR, LIMIT};
use self::weights::{Octile, Weights};
use super::CellPath;
use crate::cost::{CostGrid, TILE_STRIDE, Tile};
use crate::map::{Cell, Region};

/// Visits between two looks at the clock; some tens of microseconds.
const VISITS_PER_POLL: u32 = 128;

/// A set of vector instructions that this CPU has.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet {
    pub name: &'static str,
    level: Level,
}

impl InstructionSet {
    /// Every set that this CPU can run, the widest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let sets = [
            ("avx512", best.as_avx512().map(Level::Avx512)),
            ("avx2", best.as_avx2().map(Level::Avx2)),
            ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
            ("baseline", Some(Level::baseline())),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let sets = [(if cfg!(target_arch = "aarch64") { "neon" } else { "baseline" }, Some(best))];
        sets.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect()
    }

    pub fn widest() -> Self {
        Self::available()[0]
    }
}

/// Why a tiled search has no route to give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsolved {
    NoRoute,
    Stopped,
    /// The route is too dear for 32 bits. The plain search has no such limit.
    OutOfRange,
}

/// An optimal 8-connected search on a cost grid, which keeps its memory between searches.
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
/// # Ok::<(), gridway::map::MapError>(())
/// ```
pub struct TiledSearch {
    level: Level,
    weights: Weights,
    heuristic: Octile,
    field: Field,
    /// A key in the high half and the node, inverted, in the low.
    open: BinaryHeap<Reverse<u64>>,
    source: Cell,
    source_tile: Tile,
    target: Cell,
    is_resumable: bool,
    are_keys_current: bool,
    has_stale: bool,
    /// The last route read back, with its weight and its nodes.
    traced: Option<(u32, CellPath, Vec<usize>)>,
    tiles_visited: u64,
}

impl TiledSearch {
    /// A* if `is_guided`, else Dijkstra. `None` if `cost_weight` is too extreme for whole numbers.
    pub fn new(cost_weight: f64, is_guided: bool, instructions: InstructionSet) -> Option<Self> {
        let weights = Weights::new(cost_weight)?;
        Some(Self {
            level: instructions.level,
            weights,
            heuristic: if is_guided { weights.octile(0) } else { Octile::default() },
            field: Field::default(),
            open: BinaryHeap::new(),
            source: Cell::default(),
            source_tile: Tile { x: 0, y: 0 },
            target: Cell::default(),
            is_resumable: false,
            are_keys_current: false,
            has_stale: false,
            traced: None,
            tiles_visited: 0,
        })
    }

    /// Makes the next search start from nothing. Needed before a search on another grid.
    pub fn forget(&mut self) {
        self.is_resumable = false;
    }

    /// A cheapest route between two cells. It builds on the last search if that had the same goal.
    pub fn route(
        &mut self,
        grid: &CostGrid,
        start: Cell,
        goal: Cell,
        keep_going: &mut dyn FnMut() -> bool,
    ) -> Result<CellPath, Unsolved> {
        self.aim(grid, start, goal)?;
        self.solve(grid, keep_going).map(|(_, path)| path.clone())
    }

    /// The cost of [`route`](Self::route) in cell lengths, within 1e-4, and mostly without reading it back.
    pub fn least_cost(
        &mut self,
        grid: &CostGrid,
        start: Cell,
        goal: Cell,
        keep_going: &mut dyn FnMut() -> bool,
    ) -> Result<f64, Unsolved> {
        self.aim(grid, start, goal)?;
        let weight = if self.has_stale { self.solve(grid, keep_going)?.0 } else { self.advance(grid, keep_going)? };
        Ok(f64::from(weight) / f64::from(self.weights.straight.base))
    }

    /// The cells of the tiles visited for the first time since this was last called.
    pub fn take_expanded(&mut self) -> u64 {
        std::mem::take(&mut self.tiles_visited) * (TILE_STRIDE * TILE_STRIDE) as u64
    }

    /// The tiles that the search has visited. Those at the map's edge may hang over it.
    pub fn visited(&self) -> impl Iterator<Item = Region> {
        self.field.nodes.iter().filter(|node| self.is_resumable && node.is_visited).map(|node| node.tile.region())
    }

    fn aim(&mut self, grid: &CostGrid, start: Cell, goal: Cell) -> Result<(), Unsolved> {
        if !grid.is_passable(start) || !grid.is_passable(goal) {
            return Err(Unsolved::NoRoute);
        }
        let longest_side = grid.geometry().width().max(grid.geometry().height()) as u64 + TILE_STRIDE as u64;
        if longest_side * u64::from(self.heuristic.straight + self.heuristic.aside) >= u64::from(FAR) {
            return Err(Unsolved::OutOfRange);
        }
        if !self.is_resumable || goal != self.source {
            self.field.clear(grid);
            (self.source, self.source_tile) = (goal, grid.home_tile(goal));
            (self.is_resumable, self.are_keys_current, self.has_stale, self.traced) = (true, false, false, None);
            let node = self.field.touch(grid, self.source_tile).ok_or(Unsolved::NoRoute)?;
            self.field.nodes[node].is_reset = true;
        }
        if start != self.target {
            (self.target, self.are_keys_current, self.traced) = (start, false, None);
        }
        Ok(())
    }

    fn solve(&mut self, grid: &CostGrid, keep_going: &mut dyn FnMut() -> bool) -> Result<(u32, &CellPath), Unsolved> {
        let traced = loop {
            let weight = self.advance(grid, keep_going)?;
            let is_fresh = |nodes: &[usize]| nodes.iter().all(|&node| !self.field.nodes[node].is_stale);
            let known = self.traced.take().filter(|(known, _, nodes)| *known == weight && is_fresh(nodes));
            match known.or_else(|| self.trace(grid, weight).map(|(path, nodes)| (weight, path, nodes))) {
                Some(traced) => break traced,
                None if self.has_stale => self.repair(),
                // Exact distances always lead downhill, but the plain search is a better answer than a panic.
                None => return Err(Unsolved::OutOfRange),
            }
        };
        let (weight, path, _) = self.traced.insert(traced);
        Ok((*weight, path))
    }

    /// Visits tiles until the target's distance is final, and returns it.
    fn advance(&mut self, grid: &CostGrid, keep_going: &mut dyn FnMut() -> bool) -> Result<u32, Unsolved> {
        if !std::mem::replace(&mut self.are_keys_current, true) {
            self.open.clear();
            for node in 0..self.field.nodes.len() {
                if self.field.nodes[node].key != NONE || self.field.nodes[node].is_reset {
                    self.requeue(node);
                }
            }
        }
        let target_tile = grid.home_tile(self.target);
        let mut best = self.field.find(grid, target_tile).map_or(FAR, |node| self.distance_in(grid, node, self.target));
        let mut visits = 0_u32;
        while let Some(&Reverse(entry)) = self.open.peek() {
            let (key, node) = ((entry >> 32) as u32, !(entry as u32) as usize);
            if key >= best.min(LIMIT) {
                return if best < LIMIT { Ok(best) } else { Err(Unsolved::OutOfRange) };
            }
            if visits.is_multiple_of(VISITS_PER_POLL) && !keep_going() {
                return Err(Unsolved::Stopped);
            }
            self.open.pop();
            visits += 1;
            if self.field.nodes[node].key == key {
                self.visit(grid, node);
                if self.field.nodes[node].tile == target_tile {
                    best = self.distance_in(grid, node, self.target);
                }
            }
        }
        let mut distances = self.field.nodes.iter().flat_map(|node| node.sides.as_flattened());
        match best {
            ..LIMIT => Ok(best),
            FAR if !distances.any(|distance| (LIMIT..FAR).contains(distance)) => Err(Unsolved::NoRoute),
            _ => Err(Unsolved::OutOfRange),
        }
    }
}
