//! The ways from one pose to another in three moves, obstacles aside.
//!
//! These are Dubins's curves, driven forwards or backwards, and those of Reeds and Shepp that have three parts. Each
//! pose has a turning circle on either side. A line or a third circle touches one of each, and every arc can be driven
//! either way round. An arc of no radius is a turn on the spot.

use std::f64::consts::TAU;

use super::moves::Move;
use crate::map::wrapped;
use crate::path::{GridPoint, GridPose, rotated};

/// Radians and cells that are rounding error.
const NEGLIGIBLE: f64 = 1e-7;

/// Up to three moves; the rest are [`Move::NONE`].
pub(super) type Curve = [Move; 3];

/// A turning circle, as its radius: positive to the robot's left.
#[derive(Clone, Copy)]
struct Circle(f64);

impl Circle {
    #[inline(always)]
    fn centre(self, pose: &GridPose) -> GridPoint {
        pose.at + pose.left() * self.0
    }

    /// The shorter way round, whichever gear that takes.
    #[inline(always)]
    fn arc(self, turn: f64) -> Move {
        if turn.abs() < NEGLIGIBLE { Move::NONE } else { Move { length: self.0 * turn, turn } }
    }

    /// The way round in one gear: forwards if `gear` is positive.
    #[inline(always)]
    fn arc_in(self, gear: f64, turn: f64) -> Move {
        let short = self.arc(turn);
        if short.length * gear < 0.0 { self.arc(turn - TAU.copysign(turn)) } else { short }
    }
}

/// Offers each curve that leaves `from` on the first of `radii` and comes to `to` on the second.
#[inline]
pub(super) fn curves(from: &GridPose, to: &GridPose, radii: [f64; 2], can_reverse: bool, mut offer: impl FnMut(Curve)) {
    let sides = |radius: f64| [Circle(radius), Circle(-radius)].into_iter().take(if radius > 0.0 { 2 } else { 1 });
    let gears: &[f64] = if can_reverse { &[1.0, -1.0] } else { &[1.0] };
    let heading_of = |along: GridPoint| angle(along.dot(&from.left()), along.dot(&from.heading));
    let total = wrapped(to.yaw - from.yaw);
    for (first, last) in sides(radii[0]).flat_map(|first| sides(radii[1]).map(move |last| (first, last))) {
        let (apart, offset) = (last.centre(to) - first.centre(from), last.0 - first.0);
        let line_squared = apart.norm_squared() - offset * offset;
        if line_squared < -NEGLIGIBLE {
            continue;
        }
        let is_one_circle = apart.norm_squared() < NEGLIGIBLE * NEGLIGIBLE;
        for &gear in gears {
            let length = if line_squared < NEGLIGIBLE * NEGLIGIBLE { 0.0 } else { gear * line_squared.sqrt() };
            let turn = if is_one_circle { 0.0 } else { heading_of(rotated(apart, GridPoint::new(length, -offset))) };
            let (line, rest) = (Move::line(length), wrapped(total - turn));
            let (short, steady) =
                ([first.arc(turn), line, last.arc(rest)], [first.arc_in(gear, turn), line, last.arc_in(gear, rest)]);
            offer(steady);
            if can_reverse && short != steady {
                offer(short);
            }
        }

        let (radius, middle) = (first.0, Circle(-first.0));
        let height_squared = 4.0 * radius * radius - apart.norm_squared() / 4.0;
        if offset != 0.0 || is_one_circle || height_squared <= 0.0 {
            continue;
        }
        let height = GridPoint::new(-apart.y, apart.x) * (height_squared / apart.norm_squared()).sqrt();
        for to_middle in [apart / 2.0 + height, apart / 2.0 - height] {
            let [entering, leaving] =
                [to_middle, to_middle - apart].map(|way| heading_of(GridPoint::new(-way.y, way.x) * radius));
            let turns = [entering, wrapped(leaving - entering), wrapped(total - leaving)];
            for &gear in gears {
                offer([first.arc_in(gear, turns[0]), middle.arc_in(gear, turns[1]), last.arc_in(gear, turns[2])]);
            }
            if can_reverse {
                offer([first.arc(turns[0]), middle.arc(turns[1]), last.arc(turns[2])]);
            }
        }
    }
}

#[inline(always)]
fn angle(y: f64, x: f64) -> f64 {
    libm::atan2(y, x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_curve_ends_at_its_pose_and_keeps_to_its_gears_and_radii() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let [from, to] =
                [(); 2].map(|()| GridPose::new(GridPoint::new(random.f64(), random.f64()) * 60.0, random.f64() * 7.0));
            let (radii, can_reverse) = ([(); 2].map(|()| random.choice([0.0, 10.0, 10.0]).unwrap()), random.bool());
            let mut count = 0;
            curves(&from, &to, radii, can_reverse, |curve| {
                let end = curve.iter().fold(from, |pose, step| step.from(&pose));
                assert!((end.at - to.at).norm() < 1e-5 && (end.heading - to.heading).norm() < 1e-6, "{curve:?}");
                let least = radii[0].min(radii[1]) - 1e-9;
                assert!(curve.iter().all(|step| (can_reverse || step.length >= 0.0) && step.length.abs() >= least * step.turn.abs()));
                count += 1;
            });
            assert!(count > 0);
        }
    }
}
