//! A route over cells, held as its corners.

use crate::map::Cell;

/// A route of straight and diagonal runs of cells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CellPath {
    corners: Vec<Cell>,
}

impl CellPath {
    /// A route of one cell.
    pub fn new(start: Cell) -> Self {
        let mut corners = Vec::with_capacity(32);
        corners.push(start);
        Self { corners }
    }

    /// The route from `start` through each cell in turn.
    pub fn through(start: Cell, cells: impl IntoIterator<Item = Cell>) -> Self {
        let mut path = Self::new(start);
        cells.into_iter().for_each(|cell| path.extend_to(cell));
        path
    }

    /// Goes on to a cell in the same row, column or diagonal as the end.
    #[inline]
    pub fn extend_to(&mut self, cell: Cell) {
        match self.corners[..] {
            [.., end] if end == cell => {}
            [.., before, ref mut end] if heading(before, *end) == heading(*end, cell) => *end = cell,
            _ => self.corners.push(cell),
        }
    }

    /// The two ends and each cell where the route turns.
    pub fn corners(&self) -> &[Cell] {
        &self.corners
    }

    /// The last cell.
    #[inline]
    pub fn end(&self) -> Cell {
        self.corners[self.corners.len() - 1]
    }

    /// Every cell, in order.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        let runs = self.corners.windows(2).flat_map(|run| {
            let (dx, dy) = heading(run[0], run[1]);
            let steps = (run[1].x - run[0].x).abs().max((run[1].y - run[0].y).abs());
            (0..steps).map(move |step| run[0].offset(dx * step, dy * step))
        });
        runs.chain([self.end()])
    }
}

#[inline]
fn heading(from: Cell, to: Cell) -> (i32, i32) {
    ((to.x - from.x).signum(), (to.y - from.y).signum())
}
