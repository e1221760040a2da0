//! The Dijkstra fallback for a start in contact: the shortest way out that gains clearance as fast as it can.
//!
//! The narrowest place of a gap is a saddle of the clearance, and the steepest way up never crosses a saddle. So the
//! robot stays on its own side of every gap that it does not fit. Only one that already stands in the gap has a choice.

use std::cell::RefCell;
use std::ops::ControlFlow;

use rustc_hash::FxHashMap;

use crate::cost::Terrain;
use crate::map::{Cell, Region};
use crate::motion::Budget;
use crate::path::{Clearance, DiscGauge, GridPoint, cell_of, centre_of, fits_in_cell};
use crate::search::{Outcome, Scores, SearchSpace, dijkstra};
use crate::status::Failure;

/// The spacing, in cells, of the places that an escape may go through.
const STRIDE: f64 = 0.5;
/// Moves whose gain of clearance, for their length, is this near to the best are as good.
const TIE: f64 = 0.02;

/// The way from `start` to a place where the robot fits, within `tolerance` metres. An exit that `leads_on` is better
/// than a nearer one that does not.
pub(super) fn escape_start(
    terrain: Terrain,
    tolerance: f64,
    start: GridPoint,
    mut leads_on: impl FnMut(Cell) -> bool,
    budget: &mut Budget,
) -> Result<Option<Vec<GridPoint>>, Failure> {
    if terrain.is_wall(cell_of(start)) {
        return Ok(None);
    }
    let tolerance = (tolerance + 1e-6) / terrain.geometry().resolution();
    let ascent = Ascent {
        terrain,
        start,
        gauge: DiscGauge::around(terrain, start, tolerance + 1.0),
        measured: RefCell::default(),
    };
    if ascent.gauge.clearance(start).deepest_intrusion() > tolerance {
        return Ok(None);
    }
    match ascent.search(tolerance, &mut leads_on, budget)? {
        Some(way_out) => Ok(Some(way_out)),
        None => ascent.search(tolerance, &mut |_| true, budget),
    }
}

/// Places a whole number of strides from the start, and the steepest moves between them.
struct Ascent<'a> {
    terrain: Terrain<'a>,
    start: GridPoint,
    gauge: DiscGauge<'a>,
    measured: RefCell<FxHashMap<EscapeStep, Clearance>>,
}

/// Where the robot is on its way out.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum EscapeStep {
    /// Strides from the start.
    Climbing(Cell),
    /// At the centre of a passable cell, which on a coarse map may be the only place near by where the robot fits.
    Centred(Cell),
}

impl Ascent<'_> {
    fn place(&self, stage: EscapeStep) -> GridPoint {
        match stage {
            EscapeStep::Climbing(strides) => self.start + centre_of(strides) * STRIDE,
            EscapeStep::Centred(cell) => centre_of(cell),
        }
    }

    fn clearance(&self, stage: EscapeStep) -> Clearance {
        *self.measured.borrow_mut().entry(stage).or_insert_with(|| self.gauge.clearance(self.place(stage)))
    }

    fn search(
        &self,
        tolerance: f64,
        is_wanted: &mut dyn FnMut(Cell) -> bool,
        budget: &mut Budget,
    ) -> Result<Option<Vec<GridPoint>>, Failure> {
        let mut is_spent = false;
        let watch = |_: &EscapeStep, scores: Scores| {
            is_spent = !budget.allows_more();
            if is_spent || scores.g > tolerance { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let is_exit = |&stage: &EscapeStep| {
            let place = self.place(stage);
            fits_in_cell(self.terrain, place) && is_wanted(cell_of(place))
        };
        match dijkstra(self, EscapeStep::Climbing(Cell::default()), is_exit, watch) {
            Outcome::Found(route) => Ok(Some(route.states.into_iter().map(|stage| self.place(stage)).collect())),
            _ if is_spent => Err(budget.spent()),
            _ => Ok(None),
        }
    }
}

impl SearchSpace for Ascent<'_> {
    type State = EscapeStep;

    fn moves(&self, &stage: &EscapeStep, mut visit: impl FnMut(EscapeStep, f64)) {
        let (EscapeStep::Climbing(strides), from) = (stage, self.place(stage)) else { return };
        if fits_in_cell(self.terrain, from) {
            return;
        }
        let here = self.clearance(stage);
        let climb = |next: EscapeStep| {
            let to = self.place(next);
            let length = (to - from).norm();
            let is_open = length > 1e-6 && self.terrain.geometry().contains(cell_of(to));
            is_open.then(|| Climb { next, length, slope: self.clearance(next).gain_over(here) / length })
        };
        let is_safe = |climb: &Climb| {
            self.gauge.never_deepens([from, self.place(climb.next)], [here, self.clearance(climb.next)])
        };
        let climbs: Vec<_> =
            Region::from(strides).grown(1).cells().map(EscapeStep::Climbing).filter_map(climb).collect();
        // Checking a move is the dear part, so only the steepest are checked.
        let mut by_slope: Vec<_> = climbs.iter().collect();
        by_slope.sort_by(|a, b| b.slope.total_cmp(&a.slope));
        let steepest = by_slope.into_iter().find(|climb| is_safe(climb)).map_or(0.0, |climb| climb.slope.max(0.0));
        let cell = cell_of(from);
        let to_centre = self.terrain.costs().is_passable(cell).then(|| climb(EscapeStep::Centred(cell))).flatten();
        for climb in climbs.into_iter().filter(|climb| climb.slope >= steepest - TIE).chain(to_centre).filter(is_safe) {
            visit(climb.next, climb.length);
        }
    }
}

struct Climb {
    next: EscapeStep,
    length: f64,
    slope: f64,
}
