//! The cells that a round robot must keep off, near one place. Each row of the world is read once, as runs.

use std::cell::RefCell;
use std::ops::Range;

use super::runs::{leading, runs_of, span_from};
use crate::cost::{INSCRIBED, LETHAL, Terrain};
use crate::map::{Cell, Region};

/// Kinds of cell, each of which an escape must not go deeper into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Barrier {
    Wall,
    /// Keepout zones, and unknown space that is inflated. The robot may find itself inside.
    Zone,
    /// Cells closed only to the robot's origin: unknown space that is not allowed, and the band of a ready-made costmap.
    Closed,
}

pub(super) const BARRIERS: [Barrier; 3] = [Barrier::Wall, Barrier::Zone, Barrier::Closed];

pub(super) struct Barriers<'a> {
    terrain: Terrain<'a>,
    pub window: Region,
    /// Cells that are no obstacles after all.
    pub specks: &'a [Cell],
    read: RefCell<ReadRows>,
}

struct ReadRows {
    /// For each row that was read: its first column, those at which a barrier begins and ends in turn, and its end.
    edges: Vec<i32>,
    /// Where in `edges` each row has those of each barrier; empty until it is read.
    spans: Vec<[[u32; 2]; 3]>,
}

impl<'a> Barriers<'a> {
    pub fn within(terrain: Terrain<'a>, window: Region) -> Self {
        let hulls = terrain.world.beyond().into_iter().filter_map(|beyond| beyond.hull());
        let window = window.intersection(hulls.fold(terrain.geometry().bounds(), Region::hull).grown(1));
        let read =
            ReadRows { edges: Vec::with_capacity(4 * window.height()), spans: vec![[[0; 2]; 3]; window.height()] };
        Self { terrain, window, specks: &[], read: read.into() }
    }

    /// False if no cell at all is in a barrier, which spares reading its rows.
    pub fn may_exist(&self, barrier: Barrier) -> bool {
        let settings = self.terrain.settings();
        match barrier {
            Barrier::Wall => true,
            Barrier::Zone => self.terrain.world.zones.has_mask() || settings.inflates_unknown(),
            Barrier::Closed => settings.map_is_costmap || !settings.allow_unknown,
        }
    }

    #[inline]
    pub fn holds(&self, barrier: Barrier, cell: Cell) -> bool {
        let terrain = &self.terrain;
        let is_inflated_wall =
            || terrain.is_marked(cell) || (!terrain.settings().map_is_costmap && terrain.is_mapped_wall(cell));
        let holds = match barrier {
            _ if terrain.costs().is_passable(cell) => false,
            Barrier::Wall => is_inflated_wall(),
            Barrier::Zone => {
                terrain.is_zone(cell) || (terrain.settings().inflates_unknown() && terrain.is_unknown(cell))
            }
            Barrier::Closed => {
                terrain.is_closed(cell) && (terrain.settings().map_is_costmap || !terrain.is_obstacle(cell))
            }
        };
        holds && !self.specks.contains(&cell)
    }

    /// Visits the runs of a row of the window that are `inside` a barrier, or else outside it.
    #[inline]
    pub fn for_runs(&self, barrier: Barrier, inside: bool, y: i32, mut visit: impl FnMut(Range<i32>)) {
        let ReadRows { edges, spans } = &mut *self.read.borrow_mut();
        let span = &mut spans[(y - self.window.min.y) as usize][barrier as usize];
        if span[1] == 0 {
            span[0] = edges.len() as u32;
            self.read_row(barrier, y, edges);
            span[1] = edges.len() as u32;
        }
        let (runs, _) = edges[span[0] as usize + usize::from(inside)..span[1] as usize].as_chunks();
        runs.iter().filter(|[start, end]| start < end).for_each(|&[start, end]| visit(start..end));
    }

    /// Only a cell that differs from the one before it, in some layer of the world, is asked about.
    #[inline(never)]
    fn read_row(&self, barrier: Barrier, y: i32, edges: &mut Vec<i32>) {
        let (terrain, columns) = (self.terrain, self.window.columns());
        let least_cost = if barrier == Barrier::Closed { INSCRIBED } else { LETHAL };
        let has_only_walls =
            barrier == Barrier::Wall && !self.may_exist(Barrier::Zone) && !terrain.settings().map_is_costmap;
        let mut changes = [0; 4];
        let stretch = |x: i32| {
            let cell = Cell::new(x, y);
            let Some(span) = span_from(terrain, cell, columns.end) else { return (self.holds(barrier, cell), 1) };
            let costs = &terrain.costs().costs()[span.clone()];
            let count = match () {
                () if costs[0] < least_cost => return (false, leading(costs, |cost| cost < least_cost)),
                () if !self.specks.is_empty() => 1,
                () if has_only_walls => alike(costs),
                () => {
                    let world = terrain.world;
                    let counts: [&dyn Fn() -> usize; 4] = [
                        &|| alike(costs),
                        &|| alike(&world.map().data()[span.clone()]),
                        &|| alike(world.live.sightings(span.clone())),
                        &|| alike(world.zones.costs(span.clone())),
                    ];
                    for (change, count) in changes.iter_mut().zip(counts).filter(|(change, _)| **change <= span.start) {
                        *change = span.start + count().min(span.len());
                    }
                    changes.into_iter().fold(span.end, usize::min) - span.start
                }
            };
            (self.holds(barrier, cell), count)
        };
        edges.push(columns.start);
        runs_of(columns.clone(), stretch).for_each(|run| edges.extend([run.start, run.end]));
        edges.push(columns.end);
    }
}

/// How many values equal the first. A layer that is not in use has none, and never changes.
fn alike<T: Copy + PartialEq>(values: &[T]) -> usize {
    values.first().map_or(usize::MAX, |&first| leading(values, |value| value == first))
}
