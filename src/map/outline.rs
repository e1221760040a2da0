//! A polygon, as Nav2 writes a robot's footprint.

use std::fmt;

use super::{MAX_COORDINATE, Point};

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
pub struct Outline(Vec<[f64; 2]>);

impl Outline {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, point: Point) -> bool {
        let sides = self.0.iter().zip(self.0.iter().cycle().skip(1));
        let passes_on_the_right = |&([ax, ay], [bx, by]): &(&[f64; 2], &[f64; 2])| {
            (*ay > point.y) != (*by > point.y) && point.x < ax + (point.y - ay) / (by - ay) * (bx - ax)
        };
        sides.filter(passes_on_the_right).count() % 2 == 1
    }
}

impl std::str::FromStr for Outline {
    /// The rest of a sentence that begins with the outline's name.
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_sound = |corners: &Vec<[f64; 2]>| {
            matches!(corners.len(), 0 | 3..=MAX_CORNERS)
                && corners.as_flattened().iter().all(|value| value.abs() <= MAX_COORDINATE)
        };
        let corners = if text.trim().is_empty() { Some(Vec::new()) } else { serde_json::from_str(text).ok() };
        corners.filter(is_sound).map(Self).ok_or_else(|| {
            format!("must be empty, or 3 to {MAX_CORNERS} corners such as \"[[0.3, 0.2], [0.3, -0.2], [-0.2, 0]]\"")
        })
    }
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() { Ok(()) } else { write!(f, "{:?}", self.0) }
    }
}
