//! Going through the middle of a door, and square to it.
//!
//! The tolls alone let a body cross a thin wall at a slant, since its probes clear the jambs almost as well. A real
//! robot is not where it thinks it is, and a slant leaves it less room than it seems to.

use super::chain::Chain;
use super::moves::{Gear, Move};
use super::pricing::{Between, Pricing};
use crate::map::Region;
use crate::path::{GridPoint, GridPose, cell_of, centre_of};

/// A gap up to this many times the body's width is a door.
const WIDEST: f64 = 2.1;
/// A body within this many radians and cells of a door's axis is square to it.
const SQUARE: (f64, f64) = (0.08, 1.0);
/// What that may cost, as a part of the body's reach.
const WORTH: f64 = 1.2;

/// A narrow place that a link passes.
struct Door {
    /// In the middle of the gap, facing the way that the body should.
    axis: GridPose,
    gear: Gear,
    link: usize,
}

pub(super) fn square_up(chain: &mut Chain, pricing: &Pricing) {
    // From the last on, so that the links before it keep their numbers.
    let mut limit = chain.links.len();
    for door in skewed_doors(chain, pricing).into_iter().rev() {
        if door.link < limit {
            limit = [1.0, 0.5]
                .into_iter()
                .find_map(|part| pass_squarely(chain, &door, part, limit, pricing))
                .unwrap_or(limit);
        }
    }
}

fn skewed_doors(chain: &Chain, pricing: &Pricing) -> Vec<Door> {
    let (gauge, mut doors) = (&pricing.gauge, Vec::new());
    let half_width = WIDEST * gauge.body.pivot_radius;
    // The nearest approach to a wall so far, while the walls are near.
    let mut narrowest: Option<(f64, Door)> = None;
    for (index, (link, mut pose)) in chain.links.iter().zip(chain.knots.iter().copied()).enumerate() {
        for step in link.moves {
            let mut left = step.length.abs();
            while left > 0.0 {
                let pivot = GridPose { at: pose.place(gauge.body.pivot), ..pose };
                let beside = pivot.left() * half_width;
                let [here, to_left, to_right, _] =
                    gauge.distances([pivot.at, pivot.at + beside, pivot.at - beside, pivot.at]);
                if here < half_width && to_left.max(to_right) < 0.8 * half_width {
                    if narrowest.as_ref().is_none_or(|(least, _)| here < *least) {
                        narrowest = Some((here, Door { axis: pivot, gear: step.gear(), link: index }));
                    }
                } else if let Some((_, passing)) = narrowest.take() {
                    doors.extend(axis_near(&passing.axis, half_width, pricing).map(|axis| Door { axis, ..passing }));
                }
                let stride = (here - half_width).max(gauge.body.pivot_radius / 2.0).max(1.0).min(left);
                (pose, left) = (step.times(stride / step.length.abs()).from(&pose), left - stride);
            }
            if step.gear() == Gear::Neutral {
                pose = step.from(&pose);
            }
        }
    }
    doors
}

/// The axis of the gap that the pivot is passing, unless it keeps to that already.
fn axis_near(passing: &GridPose, half_width: f64, pricing: &Pricing) -> Option<GridPose> {
    let terrain = pricing.gauge.terrain;
    let around = Region::from(cell_of(passing.at)).grown((1.5 * half_width) as i32 + 1).cells();
    let obstacles = around.filter(|&cell| terrain.is_obstacle(cell)).map(centre_of);
    let (on_left, on_right): (Vec<_>, Vec<_>) = obstacles.partition(|at| (at - passing.at).dot(&passing.left()) > 0.0);
    let nearest = |side: &[GridPoint], to: GridPoint| {
        side.iter().copied().min_by(|a, b| (a - to).norm_squared().total_cmp(&(b - to).norm_squared()))
    };
    let right = nearest(&on_right, nearest(&on_left, passing.at)?)?;
    let left = nearest(&on_left, right)?;
    let across = left - right;
    let axis = GridPose::facing((left + right) / 2.0, GridPoint::new(across.y, -across.x));
    let is_square = axis.heading.perp(&passing.heading).abs() < SQUARE.0
        && (passing.at - axis.at).dot(&axis.left()).abs() < SQUARE.1;
    (across.norm() - 1.0 <= 2.0 * half_width && !is_square).then_some(axis)
}

/// Leads the chain straight through the door for this `part` of the body's length, changing no link from `limit` on.
/// Returns the first link that it changed.
fn pass_squarely(chain: &mut Chain, door: &Door, part: f64, limit: usize, pricing: &Pricing) -> Option<usize> {
    let (body, sign) = (&pricing.gauge.body, if door.gear == Gear::Reverse { -1.0 } else { 1.0 });
    let along = || body.pieces.iter().flat_map(|piece| &piece.0).map(|corner| sign * (corner.x - body.pivot.x));
    let (front, back) = (part * along().fold(0.0, f64::max), -part * along().fold(0.0, f64::min));
    let centred = GridPose { at: door.axis.place(-body.pivot), ..door.axis };
    let [entry, exit] = [-front, back].map(|length| Move::line(sign * length).from(&centred));
    let through = pricing.price(&entry, [Move::NONE, Move::line(sign * (front + back)), Move::NONE], f64::MAX)?;

    let is_beyond = |knot: &GridPose, end: &GridPose| {
        (knot.at - end.at).norm() >= 0.8 * pricing.driving.easy_radius
            && (knot.at - centred.at).norm() > (end.at - centred.at).norm()
    };
    let first = (0..=door.link).rfind(|&knot| is_beyond(&chain.knots[knot], &entry)).unwrap_or(0);
    let end = (door.link + 1..=limit).find(|&knot| is_beyond(&chain.knots[knot], &exit)).unwrap_or(limit);
    let (Between(before, after), budget) =
        (chain.gears_around(&(first..end)), chain.cost_of(first..end, pricing) + WORTH * body.reach);
    let (entering, leaving) = (Between(before, door.gear), Between(door.gear, after));
    let way_in = pricing.connect(
        &chain.knots[first],
        &entry,
        entering,
        budget - through.cost - (chain.knots[end].at - exit.at).norm(),
    )?;
    let way_out = pricing.connect(
        &exit,
        &chain.knots[end],
        leaving,
        budget - through.cost - pricing.cost_between(&way_in, entering),
    )?;
    chain.links.splice(first..end, [way_in, through, way_out]);
    chain.knots.splice(first + 1..end, [entry, exit]);
    Some(first)
}
