//! Rounding a line's corners where there is room, and cost to spare.

use super::polyline::Polyline;
use crate::path::{GridPoint, LineOfSight};

/// The turn, in radians, that one piece of a curve may take. Gentler corners are left alone.
const PIECE_TURN: f64 = 0.2;
/// How far before a corner its curve may begin, in metres, and in cells if that is more.
const MAX_REACH: (f64, f64) = (0.5, 2.0);
/// How far inside its corner a curve may pass, as a part of the greatest reach.
const MAX_DEPTH: f64 = 0.15;
/// A curve that begins nearer than this many cells falls between two poses.
const MIN_REACH: f64 = 0.7;

/// Replaces corners with parabolas that are safe, and that add at most `spare` to the line's cost in all.
pub(crate) fn round_corners(sight: &LineOfSight, line: &Polyline, mut spare: f64) -> Polyline {
    let max_reach = (MAX_REACH.0 / sight.grid().geometry().resolution()).max(MAX_REACH.1);
    let mut rounded = Polyline::starting_at(line.points[0], 4 * line.points.len());
    // The cost from the end of `rounded` to the next corner.
    let mut approach = line.costs.get(1).copied().unwrap_or(0.0);
    for (index, window) in line.points.windows(3).enumerate() {
        let corner = window[1];
        let (back, ahead) = (window[0] - corner, window[2] - corner);
        let (back_length, ahead_length) = (back.norm(), ahead.norm());
        let (back, ahead) = (back / back_length, ahead / ahead_length);
        // Twice the sine of half the turn; near enough to the turn itself.
        let turn = (back + ahead).norm();
        let pieces = (turn / PIECE_TURN) as usize;
        let leaving = line.leg_cost(index + 1);

        // A leg is shared with the corner at its other end, unless that is an end of the line.
        let back_room = if index == 0 { back_length } else { back_length / 2.0 };
        let ahead_room = if index + 3 == line.points.len() { ahead_length } else { ahead_length / 2.0 };
        let widest = back_room.max(ahead_room).min(max_reach).min(4.0 * MAX_DEPTH * max_reach / turn);
        let mut reaches = std::iter::successors(Some(widest), |reach| Some(reach / 2.0))
            .take_while(|&reach| pieces > 0 && reach >= MIN_REACH);
        let has_curve = reaches.any(|reach| {
            let (back_reach, ahead_reach) = (reach.min(back_room), reach.min(ahead_room));
            let (entry, exit) = (corner + back * back_reach, corner + ahead * ahead_reach);
            let pieces = pieces.min((back_reach + ahead_reach) as usize).max(1);
            let (before, after) = (sight.cost(entry, corner), sight.cost(corner, exit));
            let kept = rounded.points.len();
            rounded.push(entry, approach - before);
            // Many corners need nothing, so one that does may take more than an even share.
            let corners_left = (line.points.len() - 2 - index) as f64;
            let allowed = before + after + spare * (3.0 / corners_left).min(0.7);
            let cost = push_curve(sight, &mut rounded, [entry, corner, exit], pieces, allowed);
            match cost {
                Some(cost) => (spare, approach) = (spare + before + after - cost, leaving - after),
                None => {
                    rounded.points.truncate(kept);
                    rounded.costs.truncate(kept);
                }
            }
            cost.is_some()
        });
        if !has_curve {
            rounded.push(corner, approach);
            approach = leaving;
        }
    }
    rounded.push(line.last(), approach);
    rounded
}

/// Adds a quadratic Bézier curve as straight pieces, and returns its cost if that is safe and allowed.
fn push_curve(
    sight: &LineOfSight,
    line: &mut Polyline,
    [entry, corner, exit]: [GridPoint; 3],
    pieces: usize,
    allowed: f64,
) -> Option<f64> {
    let mut total = 0.0;
    for piece in 1..=pieces {
        let part = piece as f64 / pieces as f64;
        let point = entry.lerp(&corner, part).lerp(&corner.lerp(&exit, part), part);
        let cost = sight.cost_if_safe(line.last(), point, allowed - total)?;
        line.push(point, cost);
        total += cost;
    }
    Some(total)
}
