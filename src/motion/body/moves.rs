//! The moves that paths are made of, and what each takes on open ground.

use crate::path::{GridPoint, GridPose};
use crate::robot::{Body, Steering};

/// Radii are this much wider than the least, so that even the chords between the delivered poses keep to it.
const RADIUS_MARGIN: f64 = 1.002;

/// A line, an arc or a turn on the spot.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Move {
    /// Cells that the origin travels; negative backwards.
    pub length: f64,
    /// Radians by which the heading changes.
    pub turn: f64,
}

/// Forwards or backwards. A turn on the spot, and a robot that has yet to move, have neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Gear {
    #[default]
    Neutral,
    Forward,
    Reverse,
}

impl Move {
    pub const NONE: Self = Self { length: 0.0, turn: 0.0 };

    pub fn line(length: f64) -> Self {
        Self { length, turn: 0.0 }
    }

    #[inline(always)]
    pub fn gear(self) -> Gear {
        match self.length {
            0.0 => Gear::Neutral,
            ..0.0 => Gear::Reverse,
            _ => Gear::Forward,
        }
    }

    /// A part of the move; -1 undoes it.
    #[inline(always)]
    pub fn times(self, part: f64) -> Self {
        Self { length: self.length * part, turn: self.turn * part }
    }

    /// Where it ends, seen from where it begins.
    #[inline]
    pub fn displacement(self) -> GridPose {
        if self.turn == 0.0 {
            return GridPose { at: GridPoint::new(self.length, 0.0), yaw: 0.0, heading: GridPoint::x() };
        }
        // By half angles, which stay exact for the gentlest arcs.
        let (sin, cos) = libm::sincos(self.turn / 2.0);
        let chord = GridPoint::new(cos, sin) * (2.0 * sin * self.length / self.turn);
        GridPose { at: chord, yaw: self.turn, heading: GridPoint::new(cos * cos - sin * sin, 2.0 * sin * cos) }
    }

    #[inline]
    pub fn from(self, pose: &GridPose) -> GridPose {
        pose.then(&self.displacement())
    }
}

/// What a robot can do, and what it takes, in cells of driving forwards over open ground.
#[derive(Clone, Copy, Debug)]
pub(super) struct Driving {
    /// 0 for a robot that can turn on the spot.
    pub least_radius: f64,
    /// The size of its manoeuvres: the radius that it turns with where there is room.
    pub easy_radius: f64,
    pub can_reverse: bool,
    pub reverse_penalty: f64,
    /// A turn moves the body about as far as this lever's end, so tight arcs take more than their length.
    lever: f64,
    /// For each radian, so that no path wobbles.
    per_turn: f64,
    /// For stopping to turn on the spot.
    per_stop: f64,
    pub per_cusp: f64,
}

impl Driving {
    /// `body` is in cells.
    pub fn new(steering: &Steering, body: &Body, resolution: f64) -> Self {
        let least_radius = steering.min_turning_radius / resolution * RADIUS_MARGIN;
        let size = body.reach.max(2.0);
        let easy_radius = if least_radius > 0.8 * size { least_radius } else { 1.25 * size };
        Self {
            least_radius,
            easy_radius,
            can_reverse: steering.allow_reverse,
            reverse_penalty: steering.reverse_penalty,
            lever: 0.5 * size.min(easy_radius),
            per_turn: 0.15 * easy_radius,
            per_stop: 0.6 * size,
            per_cusp: 1.5 * easy_radius,
        }
    }

    /// How far a move takes the body, counted in cells forwards.
    #[inline(always)]
    pub fn travel(&self, Move { length, turn }: Move) -> f64 {
        let travel = (length * length + (self.lever * turn).powi(2)).sqrt();
        if length < 0.0 { travel * self.reverse_penalty } else { travel }
    }

    /// What a move costs on open ground, after one in `gear`.
    #[inline(always)]
    pub fn effort(&self, gear: Gear, next: Move) -> f64 {
        let stop = if next.length == 0.0 && next.turn != 0.0 { self.per_stop } else { 0.0 };
        self.travel(next) + self.per_turn * next.turn.abs() + stop + self.change(gear, next.gear())
    }

    /// The same for one of many small steps, of which only the first of a turn on the spot needs a stop.
    pub fn step_effort(&self, last: Move, next: Move) -> f64 {
        let is_turning_on = last.length == 0.0 && next.length == 0.0 && last.turn * next.turn > 0.0;
        self.effort(last.gear(), next) - if is_turning_on { self.per_stop } else { 0.0 }
    }

    /// What it costs to go from one gear to another.
    #[inline(always)]
    pub fn change(&self, from: Gear, to: Gear) -> f64 {
        if matches!((from, to), (Gear::Forward, Gear::Reverse) | (Gear::Reverse, Gear::Forward)) {
            self.per_cusp
        } else {
            0.0
        }
    }
}
