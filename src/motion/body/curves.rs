//! The ways from one pose to another in three moves, obstacles aside.
//!
//! These are Dubins's curves, driven forwards or backwards, and those of Reeds and Shepp that have three parts. Each
//! pose has a turning circle on either side. A line or a third circle touches one of each, and every arc can be driven
//! either way round. An arc of no radius is a turn on the spot.

use std::f64::consts::{PI, TAU};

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

    /// A bound on the length of an arc between two headings, without any trigonometry.
    #[inline(always)]
    fn least_length(self, from: GridPoint, to: GridPoint, can_reverse: bool) -> f64 {
        let is_long_way = !can_reverse && from.perp(&to) * self.0 < -NEGLIGIBLE * self.0.abs();
        self.0.abs() * if is_long_way { PI } else { (to - from).norm() }
    }

    /// The way round in one gear: forwards if `gear` is positive.
    #[inline(always)]
    fn arc_in(self, gear: f64, turn: f64) -> Move {
        let short = self.arc(turn);
        if short.length * gear < 0.0 { self.arc(turn - TAU.copysign(turn)) } else { short }
    }
}

/// Offers each curve that leaves `from` on the first of `radii` and comes to `to` on the second, unless it is plainly
/// longer than `most`, or than what the last offer returned. `reverse_penalty` is `None` without a reverse gear.
#[inline]
pub(super) fn curves(
    from: &GridPose,
    to: &GridPose,
    radii: [f64; 2],
    reverse_penalty: Option<f64>,
    mut most: f64,
    mut offer: impl FnMut(Curve) -> f64,
) {
    let can_reverse = reverse_penalty.is_some();
    let gears: &[f64] = if can_reverse { &[1.0, -1.0] } else { &[1.0] };
    // In the frame of `from`.
    let local = |vector: GridPoint| GridPoint::new(vector.dot(&from.heading), vector.dot(&from.left()));
    let (goal, total) =
        (GridPose { at: local(to.at - from.at), yaw: 0.0, heading: local(to.heading) }, wrapped(to.yaw - from.yaw));
    // The sides that a gentle curve would turn to come first, so that the others can mostly be passed over.
    let likely = [radii[0].copysign(goal.at.y), radii[1].copysign(goal.at.perp(&goal.heading))];
    let pairs = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]]
        .into_iter()
        .filter(|sides| (0..2).all(|end| sides[end] > 0.0 || radii[end] > 0.0));
    let pairs = pairs.map(|sides| (Circle(sides[0] * likely[0]), Circle(sides[1] * likely[1])));
    let between = |first: Circle, last: Circle| last.centre(&goal) - GridPoint::new(0.0, first.0);

    for &gear in gears {
        for (first, last) in pairs.clone() {
            let (apart, offset) = (between(first, last), last.0 - first.0);
            let line_squared = apart.norm_squared() - offset * offset;
            if line_squared < -NEGLIGIBLE {
                continue;
            }
            let length = if line_squared < NEGLIGIBLE * NEGLIGIBLE { 0.0 } else { gear * line_squared.sqrt() };
            let is_one_circle = apart.norm_squared() < NEGLIGIBLE * NEGLIGIBLE;
            let along = if is_one_circle {
                GridPoint::x()
            } else {
                rotated(apart, GridPoint::new(length, -offset)) / apart.norm_squared()
            };
            let arcs = first.least_length(GridPoint::x(), along, can_reverse)
                + last.least_length(along, goal.heading, can_reverse);
            if arcs + length.abs() * reverse_penalty.filter(|_| gear < 0.0).unwrap_or(1.0) >= most {
                continue;
            }
            let turn = angle(along);
            let (line, rest) = (Move::line(length), wrapped(total - turn));
            let short = [first.arc(turn), line, last.arc(rest)];
            let steady = [first.arc_in(gear, turn), line, last.arc_in(gear, rest)];
            most = offer(steady);
            if can_reverse && short != steady {
                most = offer(short);
            }
        }
    }

    for (circle, _) in pairs.filter(|(first, last)| first.0 == last.0 && first.0 != 0.0) {
        let (apart, radius, middle) = (between(circle, circle), circle.0, Circle(-circle.0));
        let height_squared = 4.0 * radius * radius - apart.norm_squared() / 4.0;
        // Without a cusp, three arcs can be shortest only if the middle one goes over half way round.
        if apart.norm_squared() < NEGLIGIBLE || height_squared <= 0.0 || (!can_reverse && PI * radius.abs() >= most) {
            continue;
        }
        let height = GridPoint::new(-apart.y, apart.x) * (height_squared / apart.norm_squared()).sqrt();
        for to_middle in [apart / 2.0 + height, apart / 2.0 - height] {
            let [entering, leaving] =
                [to_middle, to_middle - apart].map(|way| angle(GridPoint::new(-way.y, way.x) * radius));
            let turns = [entering, wrapped(leaving - entering), wrapped(total - leaving)];
            for &gear in gears {
                most = offer([
                    circle.arc_in(gear, turns[0]),
                    middle.arc_in(gear, turns[1]),
                    circle.arc_in(gear, turns[2]),
                ]);
            }
            if can_reverse {
                most = offer([circle.arc(turns[0]), middle.arc(turns[1]), circle.arc(turns[2])]);
            }
        }
    }
}

#[inline(always)]
fn angle(along: GridPoint) -> f64 {
    libm::atan2(along.y, along.x)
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
            curves(&from, &to, radii, can_reverse.then_some(2.0), f64::MAX, |curve| {
                let end = curve.iter().fold(from, |pose, step| step.from(&pose));
                assert!((end.at - to.at).norm() < 1e-5 && (end.heading - to.heading).norm() < 1e-6, "{curve:?}");
                let least = radii[0].min(radii[1]) - 1e-9;
                assert!(curve.iter().all(|step| (can_reverse || step.length >= 0.0) && step.length.abs() >= least * step.turn.abs()));
                count += 1;
                f64::MAX
            });
            assert!(count > 0);
        }
    }
}
