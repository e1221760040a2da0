//! Taking the corner out of a path where two legs meet at a waypoint.

use nalgebra::Vector2;

use crate::map::{Point, Pose};

/// How far before and after the waypoint the curve may reach, in metres.
const REACH: f64 = 0.8;
/// The cosine of a turn too gentle to be worth a curve.
const GENTLE: f64 = 0.98;
/// The cosine of a turn so sharp that the robot had better turn on the spot.
const U_TURN: f64 = -0.9;

/// Replaces the poses around `poses[waypoint]` with the widest curve through it that `is_safe` and leaves the poses
/// up to `first_free` alone. Returns where the waypoint then is.
pub(crate) fn round_waypoint(
    poses: &mut Vec<Pose>,
    waypoint: usize,
    first_free: usize,
    resolution: f64,
    is_safe: impl Fn(&[Pose]) -> bool,
) -> usize {
    // The second half of the next leg belongs to the waypoint at its end.
    let room = (waypoint.saturating_sub(first_free)).min((poses.len() - 1 - waypoint) / 2);
    let widest = room.min(((REACH / resolution) as usize).max(3));
    let heading = |pose: Pose| Vector2::new(pose.yaw.cos(), pose.yaw.sin());
    if widest == 0 || !(U_TURN..GENTLE).contains(&heading(poses[waypoint - 1]).dot(&heading(poses[waypoint]))) {
        return waypoint;
    }
    for reach in std::iter::successors(Some(widest), |reach| Some(reach / 2)).take_while(|&reach| reach >= 2) {
        let [entry, through, exit] = [waypoint - reach, waypoint, waypoint + reach].map(|index| poses[index]);
        let Some(tangent) = (exit.position - entry.position).try_normalize(1e-9) else { continue };
        let mut points = curve([entry.position, through.position], [heading(entry), tangent], resolution);
        let moved = waypoint - reach + points.len();
        points.extend(curve([through.position, exit.position], [tangent, heading(exit)], resolution));
        points.push(exit.position);
        let facing =
            |step: &[Point]| Pose { position: step[0], yaw: (step[1].y - step[0].y).atan2(step[1].x - step[0].x) };
        let rounded: Vec<Pose> = points.windows(2).map(facing).chain([exit]).collect();
        if is_safe(&rounded) {
            poses.splice(waypoint - reach..=waypoint + reach, rounded);
            return moved;
        }
    }
    waypoint
}

/// Points at most `spacing` apart on a cubic with these unit tangents, without its last.
fn curve([from, to]: [Point; 2], [leaving, arriving]: [Vector2<f64>; 2], spacing: f64) -> Vec<Point> {
    let handle = (to - from).norm() / 3.0;
    let controls = [from, from + leaving * handle, to - arriving * handle, to];
    // A Bézier curve is never faster than its longest control leg allows.
    let longest = controls.windows(2).map(|leg| (leg[1] - leg[0]).norm()).fold(0.0, f64::max);
    let count = (3.0 * longest / spacing).ceil().max(1.0);
    let at = |part: f64| {
        let [a, b, c] = [0, 1, 2].map(|index| controls[index].lerp(&controls[index + 1], part));
        a.lerp(&b, part).lerp(&b.lerp(&c, part), part)
    };
    std::iter::once(from).chain((1..count as u32).map(|index| at(f64::from(index) / count))).collect()
}
