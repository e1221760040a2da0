//! Any-angle straightening that heeds costs: a corner is cut only where that is safe and no dearer.

use super::polyline::Polyline;
use crate::path::LineOfSight;

/// Equal costs, summed in another order, differ by less than this.
const ROUNDING: f64 = 1e-5;
/// A corner is slid along its leg until the search for its place is down to this many cells.
const SLIDE_PRECISION: f64 = 4.0;

/// Pulls a line taut from both ends. It never costs more than before.
pub(crate) fn straighten(sight: &LineOfSight, mut line: Polyline) -> Polyline {
    let over_free_cells = (line.last() - line.points[0]).norm();
    if let Some(cost) = sight.cost_if_safe(line.points[0], line.last(), over_free_cells + ROUNDING) {
        let mut straight = Polyline::starting_at(line.points[0], 2);
        straight.push(line.last(), cost);
        return straight;
    }
    for _ in 0..2 {
        line = pull(sight, &line);
        line.reverse();
    }
    line
}

/// From each corner that must stay, reaches as far along the line as pays.
fn pull(sight: &LineOfSight, line: &Polyline) -> Polyline {
    let Polyline { points, costs } = line;
    let mut pulled = Polyline::starting_at(points[0], points.len());
    let last = points.len() - 1;
    // The point reached from the last corner, what that costs, and how many points it skips.
    let (mut reached, mut cost, mut skipped) = (last.min(1), costs[last.min(1)], 0);
    let mut stride = 1;
    while reached < last {
        let anchor = pulled.last();
        let next = last.min(reached + stride);
        let budget = cost + costs[next] - costs[reached];
        if let Some(shortcut) = sight.cost_if_safe(anchor, points[next], budget + ROUNDING) {
            skipped += next - reached;
            // Growing strides keep a long run of shortcuts from taking quadratic time.
            (reached, cost, stride) = (next, shortcut, 1 + skipped / 4);
        } else if stride > 1 {
            stride /= 2;
        } else {
            let (from, to) = (points[reached], points[next]);
            let (length, leg_cost) = ((to - from).norm(), line.leg_cost(reached));
            let (mut corner, mut onward) = (from, leg_cost);
            let (mut low, mut high) = (0.0, 1.0);
            while (high - low) * length > SLIDE_PRECISION {
                // Exact halves would lay legs right along cell edges, where their cost is anybody's guess.
                let part = low + (high - low) * 0.4937;
                let slid = from.lerp(&to, part);
                let is_free = leg_cost <= length + ROUNDING;
                let rest = if is_free { (1.0 - part) * length } else { sight.cost(slid, to) };
                match sight.cost_if_safe(anchor, slid, cost + onward - rest) {
                    Some(shortcut) => (corner, cost, onward, low) = (slid, shortcut, rest, part),
                    None => high = part,
                }
            }
            pulled.push(corner, cost);
            (reached, cost, skipped) = (next, onward, 0);
        }
    }
    pulled.push(points[last], cost);
    pulled
}
