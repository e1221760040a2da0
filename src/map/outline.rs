//! A polygon, as Nav2 writes a robot's footprint.

use std::fmt;

use super::{MAX_COORDINATE, Point};
use crate::input::yaml::Yaml;

const MAX_CORNERS: usize = 1000;

/// A polygon with three or more finite corners. The default has none, and holds nothing.
///
/// ```
/// use gridway::map::{Outline, Point};
///
/// let body: Outline = "[[0.3, 0.2], [0.3, -0.2], [-0.2, 0]]".parse()?;
/// assert!(body.contains(Point::new(0.2, 0.1)) && !body.contains(Point::new(-0.1, 0.1)));
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outline(Vec<Point>);

impl Outline {
    /// Whether it has no corners.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The corners, as they were given.
    pub fn corners(&self) -> &[Point] {
        &self.0
    }

    /// Whether a point lies inside.
    pub fn contains(&self, point: Point) -> bool {
        let sides = self.0.iter().zip(self.0.iter().cycle().skip(1));
        let passes_on_the_right = |(a, b): &(&Point, &Point)| {
            (a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
        };
        sides.filter(passes_on_the_right).count() % 2 == 1
    }

    /// How far its furthest corner is from the origin.
    pub(crate) fn reach(&self) -> f64 {
        self.0.iter().map(|corner| corner.coords.norm()).fold(0.0, f64::max)
    }
}

impl std::str::FromStr for Outline {
    /// The rest of a sentence that begins with the outline's name.
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let coordinate =
            |value: &Yaml| value.as_text()?.parse().ok().filter(|metres: &f64| metres.abs() <= MAX_COORDINATE);
        let corner = |pair: &Yaml| match pair {
            Yaml::List(pair) if pair.len() == 2 => Some(Point::new(coordinate(&pair[0])?, coordinate(&pair[1])?)),
            _ => None,
        };
        let corners = match Yaml::parse(text.trim()) {
            Ok(Yaml::Empty) => Some(Vec::new()),
            Ok(Yaml::List(pairs)) if matches!(pairs.len(), 0 | 3..=MAX_CORNERS) => pairs.iter().map(corner).collect(),
            _ => None,
        };
        corners.map(Self).ok_or_else(|| {
            "must be empty, or three or more corners that are finite, \
             such as \"[[0.3, 0.2], [0.3, -0.2], [-0.2, 0]]\", and within the limit of 1000"
                .into()
        })
    }
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let corners: Vec<_> = self.0.iter().map(|corner| [corner.x, corner.y]).collect();
        if self.is_empty() { Ok(()) } else { write!(f, "{corners:?}") }
    }
}
