//! How far a disc in contact can go in one straight line, and still gain clearance as fast as it can.
//!
//! Along a line, the distance to a box is convex, so it never falls below its tangent. One look at the boxes around
//! therefore tells for how long the nearest stay the nearest. That is about as far as the disc has room, so the strides
//! grow as it gets clear, and their number hardly depends on the size of a cell.

use super::{Clearance, DiscGauge, HEADROOM};
use crate::path::barriers::{BARRIERS, Barrier};
use crate::path::{GridPoint, cell_of};

/// Cells by which a stride may overshoot the place where another obstacle becomes the nearest.
const OVERSHOOT: f64 = 0.1;
/// Nearer to a barrier than this many cells, the way from it is lost in rounding.
const TOUCHING: f64 = 1e-3;
/// Along a ridge that rises less than this, both ways are worth trying.
const LEAST_SLOPE: f64 = 0.05;

/// A straight move along which the disc never goes deeper.
#[derive(Clone, Copy)]
pub(crate) struct Stride {
    /// A unit vector.
    pub direction: GridPoint,
    pub length: f64,
}

/// The nearest point of a run of cells.
#[derive(Clone, Copy)]
struct Contact {
    /// The unit vector away from it.
    normal: GridPoint,
    /// By how much it is further than it need be; negative if it is too near.
    surplus: f64,
    /// By how much it is further than the nearest of its barrier.
    lead: f64,
}

impl DiscGauge<'_> {
    /// The steepest way on from a place with this clearance. `None` where there is a choice, or no plain answer.
    pub fn stride(&self, from: GridPoint, clearance: Clearance) -> Option<Stride> {
        let mut entered = BARRIERS.into_iter().filter(|&barrier| clearance.0[barrier as usize] < TOUCHING);
        let stride = match (entered.next(), entered.next()) {
            (None, _) => self.stride_away(from, clearance),
            (Some(barrier), None) => self.stride_out(from, clearance, barrier),
            _ => None,
        }?;
        // The walls of a ready-made costmap lie within its band, and are no barrier of their own.
        let meets_wall =
            || self.enters(from, from + stride.direction * stride.length, |cell| self.terrain.is_wall(cell));
        (!self.terrain.settings().map_is_costmap || !meets_wall()).then_some(stride)
    }

    /// Straight away from the nearest obstacle or, if another is about as near, along the ridge between the two.
    fn stride_away(&self, from: GridPoint, clearance: Clearance) -> Option<Stride> {
        let surplus = |barrier: Barrier| clearance.0[barrier as usize] - self.needed(barrier);
        let worst = BARRIERS.into_iter().min_by(|&a, &b| surplus(a).total_cmp(&surplus(b)))?;
        let room = clearance.0[worst as usize];
        let longest = (HEADROOM - surplus(worst)).min(room + HEADROOM);
        let contacts = self.contacts(from, clearance, BARRIERS.into_iter(), longest);
        let nearest = contacts.iter().min_by(|a, b| a.surplus.total_cmp(&b.surplus))?;
        let along = |direction: GridPoint| {
            let slope = direction.dot(&nearest.normal);
            let limited = |(length, rival): (f64, _), contact: &Contact| {
                let catches_up = slope - direction.dot(&contact.normal);
                let as_nearest = (contact.surplus - nearest.surplus + OVERSHOOT) / catches_up.max(f64::MIN_POSITIVE);
                let limit = as_nearest.min(contact.safe_length(direction));
                if limit < length { (limit, contact.normal) } else { (length, rival) }
            };
            let (length, rival) = contacts.iter().fold((longest, nearest.normal), limited);
            (Stride { direction, length }, rival)
        };
        let (away, rival) = along(nearest.normal);
        let ridge = (nearest.normal + rival).try_normalize(2.0 * LEAST_SLOPE);
        // A rival that leaves some way to go is not at hand yet.
        let ridge = ridge.filter(|_| away.length * (1.0 - nearest.normal.dot(&rival)) <= 2.5 * OVERSHOOT);
        let ridge = ridge.filter(|_| away.length < (room / 2.0).max(1.0).min(longest)).map(|ridge| along(ridge).0);
        Some(ridge.filter(|ridge| ridge.length > away.length).unwrap_or(away))
    }

    /// Straight to the nearest edge of the barrier that the origin is in, if nothing else is in the way.
    fn stride_out(&self, from: GridPoint, clearance: Clearance, entered: Barrier) -> Option<Stride> {
        let (depth, others) = (-clearance.0[entered as usize], BARRIERS.into_iter().filter(|&other| other != entered));
        if depth < TOUCHING || others.clone().any(|other| clearance.0[other as usize] < self.needed(other)) {
            return None;
        }
        let mut edges = Vec::new();
        self.for_nearest_points(entered, false, from, depth + OVERSHOOT, |away| edges.push(-away));
        let direction = edges.iter().min_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()))?.normalize();
        let has_choice = edges.iter().any(|edge| edge.dot(&direction) < 0.5 * depth);
        let contacts = self.contacts(from, clearance, others, depth);
        let length = contacts.iter().map(|contact| contact.clear_length(direction)).fold(depth, f64::min);
        (!has_choice).then_some(Stride { direction, length })
    }

    /// All that could matter to a stride of up to `longest`.
    fn contacts(
        &self,
        from: GridPoint,
        clearance: Clearance,
        barriers: impl Iterator<Item = Barrier>,
        longest: f64,
    ) -> Vec<Contact> {
        let mut contacts = Vec::with_capacity(self.barriers.window.height());
        for barrier in barriers {
            let (least, needed) = (clearance.0[barrier as usize], self.needed(barrier));
            self.for_nearest_points(barrier, true, from, (least + longest).min(needed) + longest, |away| {
                let distance = away.norm();
                let (surplus, lead) = (distance - needed, distance - least);
                contacts.push(Contact { normal: away * distance.recip(), surplus, lead });
            });
        }
        contacts
    }

    /// Visits the way to `place` from each run within `range` that is `inside` a barrier, or else outside it.
    fn for_nearest_points(
        &self,
        barrier: Barrier,
        inside: bool,
        place: GridPoint,
        range: f64,
        mut visit: impl FnMut(GridPoint),
    ) {
        let (window, [low, high]) = (self.barriers.window, [-range, range].map(|by| cell_of(place.add_scalar(by)).y));
        let past = |at: f64, first: i32, end: i32| at - at.max(f64::from(first) - 0.5).min(f64::from(end) - 0.5);
        for y in (low.max(window.min.y)..window.end.y.min(high + 1)).filter(|_| self.barriers.may_exist(barrier)) {
            self.barriers.for_runs(barrier, inside, y, |run| {
                let away = GridPoint::new(past(place.x, run.start, run.end), past(place.y, y, y + 1));
                if away.norm_squared() <= range * range {
                    visit(away);
                }
            });
        }
    }
}

impl Contact {
    /// How far the disc can go before it might touch this.
    fn clear_length(&self, direction: GridPoint) -> f64 {
        let slope = direction.dot(&self.normal);
        if slope >= 0.0 { f64::MAX } else { self.surplus / -slope }
    }

    /// The same, or if that is further, before this might be the nearest of its barrier while it still comes nearer.
    fn safe_length(&self, direction: GridPoint) -> f64 {
        self.clear_length(direction).max(self.lead / (1.0 - direction.dot(&self.normal)).max(1.0))
    }
}
