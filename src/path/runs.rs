//! Reading a row of the world as runs of cells, many cells at a time.

use std::ops::Range;

use crate::cost::{LETHAL, Terrain};
use crate::map::{Cell, Region};

/// Values that are tested together, which the compiler does on vectors.
const CHUNK: usize = 32;

/// How many values pass before the first that does not.
#[inline]
pub(super) fn leading<T: Copy>(values: &[T], passes: impl Fn(T) -> bool) -> usize {
    let all_pass = |chunk: &&[T; CHUNK]| chunk.iter().fold(true, |all, &value| all & passes(value));
    let whole = values.as_chunks().0.iter().take_while(all_pass).count() * CHUNK;
    whole + values[whole..].iter().take_while(|&&value| passes(value)).count()
}

/// The runs of the columns that are of some kind. `stretch` tells whether one is, and how many from it on are alike.
#[inline]
pub(super) fn runs_of(
    Range { start: mut x, end }: Range<i32>,
    mut stretch: impl FnMut(i32) -> (bool, usize),
) -> impl Iterator<Item = Range<i32>> {
    std::iter::from_fn(move || {
        let mut first = None;
        while x < end {
            let (here, (is_of_kind, count)) = (x, stretch(x));
            x += count as i32;
            match first {
                None if is_of_kind => first = Some(here),
                Some(first) if !is_of_kind => return Some(first..here),
                _ => {}
            }
        }
        first.map(|first| first..end)
    })
}

/// The places in the map's layers of a row's cells from `cell` on, up to the column `end`. `None` off the map.
#[inline]
pub(super) fn span_from(terrain: Terrain, cell: Cell, end: i32) -> Option<Range<usize>> {
    let geometry = terrain.geometry();
    let rest = Region { min: cell, end: Cell::new(end.min(geometry.width() as i32), cell.y + 1) };
    geometry.contains(cell).then(|| geometry.row_span(rest, cell.y))
}

/// The obstacles among some columns of a row, but for `specks`.
pub(super) fn obstacle_runs(
    terrain: Terrain,
    y: i32,
    columns: Range<i32>,
    specks: &[Cell],
) -> impl Iterator<Item = Range<i32>> {
    let end = columns.end;
    runs_of(columns, move |x| {
        let cell = Cell::new(x, y);
        match span_from(terrain, cell, end).map(|span| &terrain.costs().costs()[span]) {
            Some(costs) if costs[0] < LETHAL => (false, leading(costs, |cost| cost < LETHAL)),
            Some(costs) if specks.is_empty() => (true, leading(costs, |cost| cost >= LETHAL)),
            _ => (terrain.is_obstacle(cell) && !specks.contains(&cell), 1),
        }
    })
}
