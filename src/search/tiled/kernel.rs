//! The best-first loop over tiles, for distances of either width.

use fearless_simd::Level;

use super::Unsolved;
use super::distance::Distance;
use super::field::Field;
use super::guide::Guide;
use super::lanes::LAST;
use super::open::{OpenList, Queued};
use super::trace::Traced;
use super::weights::Weights;
use crate::cost::{CostGrid, TILE_STRIDE, Tile, TileId, Tiling};
use crate::map::{Cell, Region};
use crate::search::CellPath;

/// Visits between two looks at the clock; some tens of microseconds.
const VISITS_PER_POLL: u32 = 128;

/// Why a kernel did not get to an answer.
pub(super) enum Halt {
    Unsolved(Unsolved),
    /// The distances have outgrown their width.
    Overflow,
}

impl From<Unsolved> for Halt {
    fn from(unsolved: Unsolved) -> Self {
        Self::Unsolved(unsolved)
    }
}

/// A search from `source`, the goal, that is guided toward `target`, the start.
pub(super) struct Kernel<D: Distance> {
    pub level: Level,
    pub weights: Weights,
    pub guide: Guide<D>,
    pub field: Field<D>,
    pub open: OpenList<D>,
    pub source: Cell,
    pub source_tile: Tile,
    pub target: Cell,
    pub target_tile: Tile,
    pub is_resumable: bool,
    pub are_keys_current: bool,
    /// The tiles that have work to do, and may not be in the open list.
    pub unqueued: Vec<TileId>,
    pub has_stale: bool,
    pub tiles_visited: u64,
    traced: Option<Traced<D>>,
}

impl Kernel<u64> {
    /// Goes on from where a search of 32 bits ran out.
    pub fn take_over(&mut self, narrow: &mut Kernel<u32>) {
        narrow.forget_from(u32::LIMIT);
        self.clear(narrow.field.tiling);
        self.field.copy_borders(&narrow.field);
        narrow.unqueue();
        self.unqueued.clone_from(&narrow.unqueued);
        (self.source, self.source_tile) = (narrow.source, narrow.source_tile);
        (self.target, self.target_tile) = (narrow.target, narrow.target_tile);
        (self.is_resumable, self.has_stale) = (std::mem::take(&mut narrow.is_resumable), narrow.has_stale);
        (self.are_keys_current, self.traced) = (false, None);
    }
}

impl<D: Distance> Kernel<D> {
    pub fn new(level: Level, weights: Weights, guide: Guide<D>) -> Self {
        Self {
            level,
            weights,
            guide,
            field: Field::new(Tiling::default()),
            open: OpenList::new(),
            source: Cell::default(),
            source_tile: Tile { x: 0, y: 0 },
            target: Cell::default(),
            target_tile: Tile { x: 0, y: 0 },
            is_resumable: false,
            are_keys_current: false,
            unqueued: Vec::new(),
            has_stale: false,
            tiles_visited: 0,
            traced: None,
        }
    }

    /// Whether the keys of this width have room for every estimate on a grid.
    pub fn spans(&self, grid: &CostGrid) -> bool {
        let [width, height] = [grid.geometry().width(), grid.geometry().height()].map(|side| side as i32 + TILE_STRIDE);
        self.guide.estimate(width, height) < D::LIMIT.into()
    }

    /// Forgets every distance. The memory stays while the tiling does: getting it anew takes as long as a search.
    fn clear(&mut self, tiling: Tiling) {
        self.field.clear(self.open.drain().map(|queued| queued.tile).chain(self.unqueued.drain(..)));
        if self.field.tiling != tiling {
            self.field = Field::new(tiling);
        }
    }

    pub fn aim(&mut self, grid: &CostGrid, start: Cell, goal: Cell) {
        if !self.is_resumable || goal != self.source {
            self.clear(grid.tiling());
            (self.source, self.source_tile) = (goal, grid.home_tile(goal));
            (self.is_resumable, self.are_keys_current, self.has_stale, self.traced) = (true, false, false, None);
            let node = self.field.touch(grid.tiling().id(self.source_tile));
            self.reset(node);
        }
        if start != self.target {
            (self.target, self.are_keys_current, self.traced) = (start, false, None);
        }
        self.target_tile = grid.home_tile(start);
    }

    pub fn route(&mut self, grid: &CostGrid, keep_going: &mut dyn FnMut() -> bool) -> Result<CellPath, Halt> {
        Ok(self.solve(grid, keep_going)?.path.clone())
    }

    /// The target's distance in cell lengths.
    pub fn least_cost(&mut self, grid: &CostGrid, keep_going: &mut dyn FnMut() -> bool) -> Result<f64, Halt> {
        let distance = match self.has_stale {
            true => self.solve(grid, keep_going)?.distance,
            false => self.settle(grid, self.target, keep_going)?,
        };
        Ok(distance.into() as f64 / f64::from(self.weights.straight.base))
    }

    /// The distance of a cell of the map, if it can be read off as final.
    #[inline(always)]
    pub fn settled_distance(&self, grid: &CostGrid, cell: Cell) -> Option<D> {
        let tile = grid.home_tile(cell);
        let index = self.field.find(tile).filter(|_| self.are_keys_current && !self.has_stale)?;
        let (corner, interior) = (tile.corner(), self.field.interior(index)?);
        let (lane, line) = self.field[index].oriented(cell.x - corner.x, cell.y - corner.y);
        let distance = interior.0[line as usize & LAST][lane as usize & LAST];
        (distance < D::LIMIT && self.least_key() >= self.key(cell, distance)).then_some(distance)
    }

    /// Searches on until the distance of any passable cell is final, and keeps its tile's interior for its neighbours.
    pub fn distance(&mut self, grid: &CostGrid, cell: Cell) -> Result<D, Halt> {
        if self.has_stale {
            self.repair();
        }
        let distance = self.settle(grid, cell, &mut || true)?;
        if let Some(node) = self.field.find(grid.home_tile(cell)) {
            self.relaxed(grid, node);
        }
        Ok(distance)
    }

    pub fn visited(&self) -> impl Iterator<Item = Region> {
        self.field
            .nodes()
            .map(|node| &self.field[node])
            .filter(|node| self.is_resumable && node.is_visited)
            .map(|node| node.tile.region())
    }

    fn solve(&mut self, grid: &CostGrid, keep_going: &mut dyn FnMut() -> bool) -> Result<&Traced<D>, Halt> {
        let traced = loop {
            let distance = self.settle(grid, self.target, keep_going)?;
            let is_fresh = |nodes: &[usize]| nodes.iter().all(|&node| !self.field[node].is_stale);
            let known = self.traced.take().filter(|known| known.distance == distance && is_fresh(&known.nodes));
            match known.or_else(|| self.trace(grid, distance)) {
                Some(traced) => break traced,
                None if self.has_stale => self.repair(),
                None => return Err(Unsolved::Inconsistent.into()),
            }
        };
        Ok(self.traced.insert(traced))
    }

    /// The key below which a tile could still improve on a cell's distance.
    #[inline(always)]
    fn key(&self, cell: Cell, distance: D) -> u64 {
        match self.guide.is_greedy && distance < D::FAR {
            true => 0,
            false => distance.into() + self.guide.estimate(cell.x - self.target.x, cell.y - self.target.y),
        }
    }

    #[inline(always)]
    fn least_key(&self) -> u64 {
        self.open.least_key().map_or(u64::MAX, D::into)
    }

    /// Empties the open list into `unqueued`.
    fn unqueue(&mut self) {
        let current = self.open.drain().filter(|queued| self.field.key(queued.tile) == queued.key);
        self.unqueued.extend(current.map(|queued| queued.tile));
    }

    /// Visits tiles until a cell's distance is final, and returns it.
    fn settle(&mut self, grid: &CostGrid, cell: Cell, keep_going: &mut dyn FnMut() -> bool) -> Result<D, Halt> {
        if !std::mem::replace(&mut self.are_keys_current, true) {
            self.unqueue();
            while let Some(tile) = self.unqueued.pop() {
                self.requeue(tile);
            }
        }
        let home = grid.home_tile(cell);
        let home_id = grid.tiling().id(home);
        let distance_at_home =
            |kernel: &mut Self| kernel.field.find(home).map_or(D::FAR, |node| kernel.distance_in(grid, node, cell));
        let mut best = distance_at_home(self);
        let mut enough = self.key(cell, best);
        let mut visits = 0_u32;
        while let Some(key) = self.open.least_key() {
            if key.into() >= enough && best < D::LIMIT {
                return Ok(best);
            }
            if key >= D::LIMIT {
                return Err(Halt::Overflow);
            }
            if visits.is_multiple_of(VISITS_PER_POLL) && !keep_going() {
                return Err(Unsolved::Stopped.into());
            }
            visits += 1;
            if let Some(Queued { tile, .. }) = self.open.pop().filter(|queued| self.field.key(queued.tile) == key) {
                self.visit(grid, tile, false);
                if tile == home_id {
                    best = distance_at_home(self);
                    enough = self.key(cell, best);
                }
            }
        }
        // Only greedy keys let distances pass the limit unnoticed.
        let mut distances = self.field.nodes().flat_map(|node| self.field[node].sides.as_flattened());
        let is_beyond = |distance: &D| (D::LIMIT..D::FAR).contains(distance);
        match best < D::LIMIT {
            true => Ok(best),
            false if is_beyond(&best) || (self.guide.is_greedy && distances.any(is_beyond)) => Err(Halt::Overflow),
            false => Err(Unsolved::NoRoute.into()),
        }
    }
}
