//! A robot's outline as a simple polygon.

use std::fmt;

use super::convex::{self, ConvexPiece, sides, turn};
use crate::map::{Outline, Point, nearest_part};

const MAX_CORNERS: usize = 128;
/// Metres from the origin.
const MAX_REACH: f64 = 50.0;
/// Square metres; less than this is rounding error.
const LEAST_AREA: f64 = 1e-9;

/// A simple polygon in the robot's frame, convex or not, with the origin anywhere. The default is empty.
///
/// ```
/// use gridway::robot::Footprint;
///
/// let cart: Footprint = "[[0.6, 0.25], [0.6, -0.25], [-0.6, -0.25], [-0.6, 0.25]]".parse()?;
/// assert_eq!(cart.corners().len(), 4);
/// assert!("[[1, 1], [1, -1], [-1, 1], [-1, -1]]".parse::<Footprint>().is_err());
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Footprint {
    as_given: Outline,
    /// Anticlockwise, and none repeated or in line with its neighbours.
    corners: Vec<Point>,
}

impl Footprint {
    /// True for a robot that is round.
    pub fn is_empty(&self) -> bool {
        self.corners.is_empty()
    }

    /// The corners, anticlockwise.
    pub fn corners(&self) -> &[Point] {
        &self.corners
    }

    /// How far inside a point is; negative outside.
    pub(crate) fn depth(&self, point: Point) -> f64 {
        let to_side = |[a, b]: [Point; 2]| (a + (b - a) * nearest_part(b - a, point - a) - point).norm();
        let distance = sides(&self.corners).map(to_side).fold(f64::INFINITY, f64::min);
        if self.as_given.contains(point) { distance } else { -distance }
    }

    /// Convex polygons that together are the footprint.
    pub(crate) fn pieces(&self) -> Vec<ConvexPiece> {
        convex::pieces(&self.corners)
    }

    fn checked(as_given: Outline) -> Result<Self, String> {
        let mut corners = as_given.corners().to_vec();
        if corners.is_empty() {
            return Ok(Self::default());
        }
        corners.dedup();
        if corners.len() > 1 && corners.first() == corners.last() {
            corners.pop();
        }
        if corners.len() > MAX_CORNERS {
            return Err(format!("must be within the limit of {MAX_CORNERS} corners"));
        }
        if corners.iter().any(|corner| corner.coords.norm() > MAX_REACH) {
            return Err(format!("must be in metres, and within the limit of {MAX_REACH} m from its origin"));
        }
        // A corner that only lies along a side.
        let is_needless = |corners: &[Point], index: usize| {
            let [a, b, c] = [corners.len() - 1, 0, 1].map(|offset| corners[(index + offset) % corners.len()]);
            turn(a, b, c).abs() <= 1e-12 && (b - a).dot(&(c - b)) >= 0.0
        };
        while let Some(index) = (0..corners.len()).find(|&index| is_needless(&corners, index)) {
            corners.remove(index);
        }
        if corners.iter().all(|&corner| corners.len() < 3 || turn(corners[0], corners[1], corner).abs() < LEAST_AREA) {
            return Err("must have an area".into());
        }
        if crosses_itself(&corners) {
            return Err("must not cross itself: list its corners in order around the robot".into());
        }
        if convex::area(&corners) < 0.0 {
            corners.reverse();
        }
        Ok(Self { as_given, corners })
    }
}

/// Whether two sides that share no corner meet.
fn crosses_itself(corners: &[Point]) -> bool {
    let sides: Vec<_> = sides(corners).collect();
    let straddles = |[a, b]: [Point; 2], [c, d]: [Point; 2]| turn(a, b, c) * turn(a, b, d) <= 0.0;
    let overlaps = |[a, b]: [Point; 2], [c, d]: [Point; 2]| a.inf(&b) <= c.sup(&d) && c.inf(&d) <= a.sup(&b);
    (0..sides.len()).any(|first| {
        let apart = &sides[(first + 2).min(sides.len())..sides.len() - usize::from(first == 0)];
        let one = sides[first];
        apart.iter().any(|&other| straddles(one, other) && straddles(other, one) && overlaps(one, other))
    })
}

impl std::str::FromStr for Footprint {
    /// The rest of a sentence that begins with the footprint's name.
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::checked(text.parse()?)
    }
}

impl fmt::Display for Footprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_given.fmt(f)
    }
}
