//! The robot's shape and its steering.

mod body;
pub(crate) mod convex;
mod footprint;

pub(crate) use body::{Body, Probe};
pub(crate) use convex::ConvexPiece;
pub use footprint::Footprint;

use crate::choices::choices;
use crate::map::Point;

/// Nav2 draws a round robot with as many corners.
const CIRCLE_CORNERS: u8 = 16;

choices! {
    /// The headings with which a shaped or steered robot may arrive.
    GoalHeading {
        /// The goal's own.
        Exact = "exact",
        /// The goal's, or its opposite.
        Either = "either",
        /// Whichever suits the path.
        Any = "any",
    }
}

/// What the robot covers of the floor, in its own frame.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// A disc around the origin.
    Disc {
        /// In metres.
        radius: f64,
    },
    /// A polygon, with room to spare all round.
    Polygon {
        /// Never empty.
        footprint: Footprint,
        /// In metres.
        padding: f64,
    },
}

impl Shape {
    /// The radius of the largest disc around the origin that the robot covers.
    pub fn inscribed_radius(&self) -> f64 {
        match self {
            Self::Disc { radius } => *radius,
            Self::Polygon { footprint, padding } => (footprint.depth(Point::origin()) + padding).max(0.0),
        }
    }

    /// The radius of the least disc around the origin that covers the robot.
    pub fn circumscribed_radius(&self) -> f64 {
        match self {
            Self::Disc { radius } => *radius,
            Self::Polygon { .. } => self.outline().iter().map(|corner| corner.coords.norm()).fold(0.0, f64::max),
        }
    }

    /// Whether a point in the robot's frame lies under the body or its padding.
    pub fn covers(&self, point: Point) -> bool {
        match self {
            Self::Disc { radius } => point.coords.norm() <= *radius,
            Self::Polygon { footprint, padding } => footprint.depth(point) >= -padding,
        }
    }

    /// The corners of the padded body, to be drawn or published.
    pub fn outline(&self) -> Vec<Point> {
        match self {
            Self::Disc { radius } => (0..CIRCLE_CORNERS)
                .map(|corner| (std::f64::consts::TAU * f64::from(corner) / f64::from(CIRCLE_CORNERS)).sin_cos())
                .map(|(sin, cos)| Point::new(radius * cos, radius * sin))
                .collect(),
            Self::Polygon { footprint, padding } => convex::padded(footprint.corners(), *padding),
        }
    }
}

/// How the robot can move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Steering {
    /// In metres; 0 for a robot that can turn on the spot.
    pub min_turning_radius: f64,
    /// Whether it may drive backwards.
    pub allow_reverse: bool,
    /// What a metre backwards costs in metres forwards.
    pub reverse_penalty: f64,
    /// The headings with which it may arrive.
    pub goal_heading: GoalHeading,
    /// The metres around the goal that a car enters lined up, with no cusp left, where there is room.
    pub final_approach: f64,
}

/// A shape with its steering.
#[derive(Clone, Debug, PartialEq)]
pub struct Robot {
    /// What it covers.
    pub shape: Shape,
    /// How it moves.
    pub steering: Steering,
}

impl Robot {
    /// Whether it is round and turns on the spot, so that its heading never matters.
    pub fn is_free_disc(&self) -> bool {
        matches!(self.shape, Shape::Disc { .. }) && self.steering.min_turning_radius == 0.0
    }
}
