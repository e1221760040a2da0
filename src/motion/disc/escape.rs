//! The Dijkstra fallback for a start in contact: the shortest way out that gains clearance as fast as it can.
//!
//! The narrowest place of a gap is a saddle of the clearance, and the steepest way up never crosses a saddle. So the
//! robot stays on its own side of every gap that it does not fit. Only one that already stands in the gap has a choice.
//!
//! Where the steepest way is plain, it is taken in strides that grow with the room. Elsewhere, as where there is a
//! choice, the search tries short steps in eight directions.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use crate::cost::Terrain;
use crate::map::{Cell, Region};
use crate::motion::Budget;
use crate::path::{Clearance, DiscGauge, GridPoint, Stride, cell_of, centre_of};
use crate::status::Failure;

/// A short step, in cells along each axis.
const STEP: f64 = 0.5;
/// A stride of fewer cells is not worth taking.
const SHORTEST_STRIDE: f64 = 0.1;
/// Steps whose gain of clearance, for their length, is this near to the best are as good.
const TIE: f64 = 0.02;

/// The corners of the way from `start` to a place where the robot fits, within `tolerance` metres. An exit that
/// `leads_on` is better than a nearer one that does not.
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
    let gauge = DiscGauge::around(terrain, start, tolerance + 1.0);
    let mut ascent = Ascent { terrain, start, gauge, stepped_from: FxHashSet::default() };
    let mut footholds = vec![Foothold { climb: ascent.climb(start, start), parent: 0, travelled: 0.0 }];
    if footholds[0].climb.clearance.deepest_intrusion() > tolerance {
        return Ok(None);
    }
    // The bits of a float that is not negative sort as it does.
    let (mut open, mut exit) = (BinaryHeap::from([Reverse((0, 0))]), None);
    while let Some(Reverse((_, index))) = open.pop() {
        let Foothold { climb: here, travelled, .. } = footholds[index];
        if here.fits {
            let is_wanted = leads_on(cell_of(here.to));
            exit = exit.filter(|_| !is_wanted).or(Some(index));
            if is_wanted {
                break;
            }
        } else {
            if !budget.allows_more() {
                return Err(budget.spent());
            }
            for climb in ascent.climbs(&here, tolerance - travelled) {
                let travelled = travelled + climb.length;
                open.push(Reverse((travelled.to_bits(), footholds.len())));
                footholds.push(Foothold { climb, parent: index, travelled });
            }
        }
    }
    let back = std::iter::successors(exit, |&index| (index > 0).then(|| footholds[index].parent));
    let mut way_out: Vec<_> = back.map(|index| footholds[index].climb.to).collect();
    way_out.reverse();
    Ok(exit.map(|_| way_out))
}

/// A straight move, and what is known of where it ends.
#[derive(Clone, Copy)]
struct Climb {
    to: GridPoint,
    length: f64,
    clearance: Clearance,
    fits: bool,
}

#[derive(Clone, Copy)]
struct Foothold {
    climb: Climb,
    parent: usize,
    travelled: f64,
}

/// Finds the steepest moves.
struct Ascent<'a> {
    terrain: Terrain<'a>,
    start: GridPoint,
    gauge: DiscGauge<'a>,
    /// Squares of half a step. Strides need no such memory, as each gains clearance.
    stepped_from: FxHashSet<Cell>,
}

impl Ascent<'_> {
    fn climb(&self, from: GridPoint, to: GridPoint) -> Climb {
        Climb { to, length: (to - from).norm(), clearance: self.gauge.clearance(to), fits: self.gauge.fits_in_cell(to) }
    }

    /// The moves on from where one ended, no longer than `most`.
    fn climbs(&mut self, here: &Climb, most: f64) -> Vec<Climb> {
        let (from, cell) = (here.to, cell_of(here.to));
        let stride = self.gauge.stride(from, here.clearance).and_then(|stride| self.end_of(from, stride, most));
        let mut climbs = match stride {
            Some(to) => vec![self.climb(from, to)],
            None if self.stepped_from.insert(cell_of(from / (STEP / 2.0))) => self.steepest_steps(here),
            None => return Vec::new(),
        };
        // On a coarse map the centre of a passable cell may be the only place near by where the robot fits.
        let centred = self.terrain.costs().is_passable(cell).then(|| self.climb(from, centre_of(cell)));
        climbs.extend(centred.filter(|climb| self.is_safe(here, climb)));
        climbs.retain(|climb| climb.length <= most);
        climbs
    }

    /// A stride ends early where the robot fits, and before it leaves the map.
    fn end_of(&self, from: GridPoint, Stride { direction, length }: Stride, most: f64) -> Option<GridPoint> {
        let length = Some(length.min(most)).filter(|&length| length >= SHORTEST_STRIDE)?;
        let places =
            (1..=(length / STEP) as u32 + 1).map(|steps| from + direction * length.min(f64::from(steps) * STEP));
        let mut end = None;
        for place in places.take_while(|&place| self.is_on_map(place)) {
            if self.gauge.fits_in_cell(place) {
                // The route goes on from the cell's centre, so going past that would mean backing up.
                let abreast = direction.dot(&(centre_of(cell_of(place)) - from));
                let is_past = (SHORTEST_STRIDE..(place - from).norm()).contains(&abreast);
                return Some(from + direction * abreast)
                    .filter(|&it| is_past && self.gauge.fits_in_cell(it))
                    .or(Some(place));
            }
            end = Some(place);
        }
        end
    }

    fn steepest_steps(&self, here: &Climb) -> Vec<Climb> {
        let ways = Region::from(Cell::default()).grown(1).cells().filter(|&way| way != Cell::default());
        let places = ways.map(|way| here.to + centre_of(way) * STEP).filter(|&place| self.is_on_map(place));
        let mut steps: Vec<_> = places.map(|place| self.climb(here.to, place)).collect();
        let slope = |step: &Climb| step.clearance.gain_over(here.clearance) / step.length;
        steps.sort_by(|a, b| slope(b).total_cmp(&slope(a)));
        // Checking a step is the dear part, so only the steepest are checked.
        let mut steepest = 0.0_f64;
        steps.retain(|step| {
            let is_taken = slope(step) >= steepest - TIE
                && (slope(step) > TIE || !self.gauge.enters_gap(self.start, [here.to, step.to], here.clearance))
                && self.is_safe(here, step);
            steepest = steepest.max(if is_taken { slope(step) } else { 0.0 });
            is_taken
        });
        steps
    }

    fn is_safe(&self, here: &Climb, next: &Climb) -> bool {
        self.gauge.never_deepens([here.to, next.to], [here.clearance, next.clearance])
    }

    fn is_on_map(&self, place: GridPoint) -> bool {
        self.terrain.geometry().contains(cell_of(place))
    }
}
