//! Points on the grid, and lines through them with the cost of each leg.

use nalgebra::Vector2;

use super::Sight;
use crate::map::{Cell, Geometry, Point};

/// A place on the grid, in cells. Whole numbers are cell centres.
pub(crate) type Spot = Vector2<f64>;

#[inline]
pub(crate) fn spot_of(cell: Cell) -> Spot {
    Spot::new(cell.x.into(), cell.y.into())
}

#[inline]
pub(crate) fn to_spot(geometry: &Geometry, point: Point) -> Spot {
    Spot::from(geometry.to_grid(point)).add_scalar(-0.5)
}

#[inline]
pub(crate) fn to_world(geometry: &Geometry, spot: Spot) -> Point {
    geometry.to_world(spot.add_scalar(0.5).into())
}

/// Legs shorter than this have no direction to speak of.
pub(super) const NEGLIGIBLE: f64 = 1e-6;

/// Straight legs, end to end. There is always a first point.
#[derive(Clone, Debug)]
pub(crate) struct Polyline {
    pub points: Vec<Spot>,
    /// The cost from the first point to each.
    pub costs: Vec<f64>,
}

impl Polyline {
    pub fn starting_at(first: Spot, capacity: usize) -> Self {
        let mut line = Self { points: Vec::with_capacity(capacity), costs: Vec::with_capacity(capacity) };
        line.points.push(first);
        line.costs.push(0.0);
        line
    }

    /// The line through `first` and `rest`, whether or not it is safe.
    pub fn through(sight: &Sight, first: Spot, rest: impl IntoIterator<Item = Spot>) -> Self {
        let rest = rest.into_iter();
        let mut line = Self::starting_at(first, rest.size_hint().0 + 1);
        for point in rest {
            line.push(point, sight.cost(line.last(), point));
        }
        line
    }

    /// Adds a leg of this cost.
    #[inline]
    pub fn push(&mut self, point: Spot, cost: f64) {
        if (point - self.last()).norm_squared() > NEGLIGIBLE * NEGLIGIBLE {
            self.costs.push(self.cost() + cost);
            self.points.push(point);
        }
    }

    /// This line after `first`, which ends where it starts.
    pub fn after(self, first: Option<&Self>) -> Self {
        let Some(mut whole) = first.cloned() else { return self };
        whole.points.reserve(self.points.len());
        whole.costs.reserve(self.points.len());
        for leg in 0..self.points.len() - 1 {
            whole.push(self.points[leg + 1], self.leg_cost(leg));
        }
        whole
    }

    #[inline]
    pub fn last(&self) -> Spot {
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

    pub fn length(&self) -> f64 {
        self.points.windows(2).map(|leg| (leg[1] - leg[0]).norm()).sum()
    }

    pub fn reverse(&mut self) {
        let total = self.cost();
        self.points.reverse();
        self.costs.reverse();
        self.costs.iter_mut().for_each(|cost| *cost = total - *cost);
    }
}
