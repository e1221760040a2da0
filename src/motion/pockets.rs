//! Whether a place beside the goal counts as arriving, or has a wall between it and the goal.

use std::collections::HashMap;

use super::Budget;
use crate::cost::Terrain;
use crate::map::{Cell, Point, cells_along};
use crate::search::{Outcome, Scores, SearchSpace, dijkstra};
use crate::status::Failure;

pub(super) const BESIDE: [(i32, i32); 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];

/// Hollows inside an obstacle, which have no room for the robot anywhere and so count as part of it.
pub(super) struct Pockets<'a> {
    terrain: Terrain<'a>,
    known: HashMap<Cell, bool>,
}

impl<'a> Pockets<'a> {
    pub fn new(terrain: Terrain<'a>) -> Self {
        Self { terrain, known: HashMap::new() }
    }

    /// Whether there is no wall between the two but the obstacle that the goal is in.
    pub fn is_in_view(&mut self, goal: Point, place: Point, budget: &mut Budget) -> Result<bool, Failure> {
        let terrain = self.terrain;
        let line = || cells_along(terrain.geometry(), goal, place);
        let last_wall = line().enumerate().filter(|&(_, cell)| terrain.is_wall(cell)).last();
        for cell in line().take(last_wall.map_or(0, |(index, _)| index)) {
            if !terrain.is_wall(cell) && !self.holds(cell, budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn holds(&mut self, cell: Cell, budget: &mut Budget) -> Result<bool, Failure> {
        if let Some(&is_pocket) = self.known.get(&cell) {
            return Ok(is_pocket);
        }
        let mut flooded = Vec::new();
        let watch = |&cell: &Cell, _: Scores| {
            flooded.push(cell);
            budget.step()
        };
        let has_room = |&cell: &Cell| self.terrain.has_room(cell) || self.known.get(&cell) == Some(&false);
        let is_pocket = match dijkstra(self, cell, has_room, watch) {
            Outcome::Found(_) => false,
            Outcome::Exhausted => true,
            Outcome::Stopped => return Err(budget.spent()),
        };
        self.known.extend(flooded.into_iter().map(|cell| (cell, is_pocket)));
        Ok(is_pocket)
    }
}

impl SearchSpace for Pockets<'_> {
    type State = Cell;

    fn moves(&self, &from: &Cell, mut visit: impl FnMut(Cell, f64)) {
        for to in BESIDE.map(|(dx, dy)| from.offset(dx, dy)) {
            if self.terrain.geometry().contains(to) && !self.terrain.is_wall(to) {
                visit(to, 1.0);
            }
        }
    }
}
