//! Lines through points of the grid, with the cost of each leg.

use crate::path::{GridPoint, LineOfSight};

/// Legs shorter than this have no direction to speak of.
pub(super) const NEGLIGIBLE: f64 = 1e-6;

/// Straight legs, end to end. There is always a first point.
#[derive(Clone, Debug)]
pub(crate) struct Polyline {
    pub points: Vec<GridPoint>,
    /// The cost from the first point to each.
    pub costs: Vec<f64>,
}

impl Polyline {
    pub fn starting_at(first: GridPoint, capacity: usize) -> Self {
        let mut line = Self { points: Vec::with_capacity(capacity), costs: Vec::with_capacity(capacity) };
        line.points.push(first);
        line.costs.push(0.0);
        line
    }

    /// The line through `first` and `rest`, whether or not it is safe.
    pub fn through(sight: &LineOfSight, first: GridPoint, rest: impl IntoIterator<Item = GridPoint>) -> Self {
        let rest = rest.into_iter();
        let mut line = Self::starting_at(first, rest.size_hint().0 + 1);
        for point in rest {
            line.push(point, sight.cost(line.last(), point));
        }
        line
    }

    /// Adds a leg of this cost.
    #[inline]
    pub fn push(&mut self, point: GridPoint, cost: f64) {
        if (point - self.last()).norm_squared() > NEGLIGIBLE * NEGLIGIBLE {
            self.costs.push(self.cost() + cost);
            self.points.push(point);
        }
    }

    /// This line, and then `rest`, which starts where it ends.
    pub fn followed_by(mut self, rest: &Self) -> Self {
        for leg in 0..rest.points.len() - 1 {
            self.push(rest.points[leg + 1], rest.leg_cost(leg));
        }
        self
    }

    #[inline]
    pub fn last(&self) -> GridPoint {
        self.points[self.points.len() - 1]
    }

    #[inline]
    pub fn cost(&self) -> f64 {
        self.costs[self.costs.len() - 1]
    }

    #[inline]
    pub fn leg_cost(&self, leg: usize) -> f64 {
        self.costs[leg + 1] - self.costs[leg]
    }

    pub fn reverse(&mut self) {
        let total = self.cost();
        self.points.reverse();
        self.costs.reverse();
        self.costs.iter_mut().for_each(|cost| *cost = total - *cost);
    }
}
