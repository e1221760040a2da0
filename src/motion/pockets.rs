//! Whether a place beside the goal counts as arriving, or has a wall between it and the goal.

use std::collections::HashMap;

use super::Budget;
use crate::cost::Terrain;
use crate::map::{Cell, Point, cells_along};
use crate::search::{Outcome, Scores, SearchSpace, dijkstra};
use crate::status::Failure;

pub(super) const BESIDE: [(i32, i32); 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];

/// A wall that a line meets after it has been in the open.
#[derive(Clone, Copy)]
pub(super) struct Obstruction {
    pub open: Cell,
    pub wall: Cell,
}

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
        Ok(self.obstruction(goal, place, budget)?.is_none())
    }

    /// The first wall between the two that is no part of the obstacle that the goal is in.
    pub fn obstruction(
        &mut self,
        goal: Point,
        place: Point,
        budget: &mut Budget,
    ) -> Result<Option<Obstruction>, Failure> {
        // The first cell since the last wall, and whether there has been room for the robot since.
        let (mut gap, mut has_room) = (None, false);
        for cell in cells_along(self.terrain.geometry(), goal, place) {
            if !self.terrain.is_wall(cell) {
                gap.get_or_insert(cell);
                has_room |= self.terrain.costs().is_passable(cell);
            } else if let Some(open) = gap.take()
                && (has_room || !self.holds(open, budget)?)
            {
                return Ok(Some(Obstruction { open, wall: cell }));
            }
        }
        Ok(None)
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
