//! The step formula in whole numbers, close enough that the cheapest route stays within 1e-4.

use std::f64::consts::SQRT_2;

use super::distance::Distance;
use crate::cost::{MAX_PASSABLE, TILE_SIDE};
use crate::search::Connectivity;

/// How far apart the relative errors of any two steps may be. A route that is cheapest in whole
/// numbers is then within this fraction of the true least cost.
const MAX_SPREAD: f64 = 6e-5;
/// The dearest step. A row of them must fit in 32 bits.
const MAX_STEP: f64 = (1 << 27) as f64;
/// The dearest step with distances of 32 bits. A route through every cell of a tile must fit in the room above `LIMIT`.
const MAX_NARROW_STEP: u32 = (u32::FAR - u32::LIMIT) / (TILE_SIDE * TILE_SIDE) as u32;

/// A step between cells of costs `a` and `b` weighs `base + per_cost * (a + b)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct StepWeight {
    pub base: u32,
    pub per_cost: u32,
}

impl StepWeight {
    #[inline(always)]
    pub fn between(self, a: u8, b: u8) -> u32 {
        self.base + self.per_cost * (u32::from(a) + u32::from(b))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Weights {
    pub straight: StepWeight,
    pub diagonal: StepWeight,
    pub has_diagonals: bool,
}

impl Weights {
    /// `None` for a `cost_weight` beyond the parameter's range.
    pub fn new(cost_weight: f64, connectivity: Connectivity) -> Option<Self> {
        let weights = Self::with_diagonals(cost_weight)?;
        if connectivity == Connectivity::Eight {
            return Some(weights);
        }
        // A diagonal that weighs as much as the dearest way round by two straight steps never gains anything.
        let StepWeight { base, per_cost } = weights.straight;
        let diagonal = StepWeight { base: 2 * (base + per_cost * u32::from(MAX_PASSABLE)), per_cost };
        Some(Self { diagonal, has_diagonals: false, ..weights })
    }

    /// Whether distances of 32 bits have room for these weights.
    pub fn are_narrow(self) -> bool {
        let dearest = if self.has_diagonals { self.diagonal } else { self.straight };
        dearest.between(MAX_PASSABLE, MAX_PASSABLE) < MAX_NARROW_STEP
    }

    /// The smallest weights that are close enough, as they leave the most room for long routes.
    fn with_diagonals(cost_weight: f64) -> Option<Self> {
        let dearest = 1.0 + cost_weight;
        let candidates = (1..).map(|size| match f64::from(size) {
            base if cost_weight < MAX_SPREAD / 2.0 => (base, 0.0),
            per_cost => ((504.0 * per_cost / cost_weight).round(), per_cost),
        });
        candidates.take_while(|(base, per_cost)| SQRT_2 * (base + 504.0 * per_cost) < MAX_STEP).find_map(
            |(base, per_cost)| {
                let scaled =
                    |by: f64| StepWeight { base: (base * by).round() as u32, per_cost: (per_cost * by).round() as u32 };
                let (straight, diagonal) = (scaled(1.0), scaled(SQRT_2));
                // The error is monotonic in the cost, so the two extremes bound it.
                let scales = [(straight, 1.0), (diagonal, SQRT_2)].map(|(step, length)| {
                    [
                        f64::from(step.base) / length,
                        f64::from(step.between(MAX_PASSABLE, MAX_PASSABLE)) / (length * dearest),
                    ]
                });
                let scales = scales.as_flattened();
                let is_close = scales.iter().all(|a| scales.iter().all(|b| a / b <= 1.0 + MAX_SPREAD));
                is_close.then_some(Self { straight, diagonal, has_diagonals: true })
            },
        )
    }

    /// Distances across ground of one cost.
    #[inline(always)]
    pub fn octile(self, cost: u8) -> Octile {
        let straight = self.straight.between(cost, cost);
        Octile { straight, aside: (self.diagonal.between(cost, cost) - straight).min(straight) }
    }
}

/// The weight of the best route over open ground.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Octile {
    pub straight: u32,
    /// What a diagonal step weighs more than a straight one.
    pub aside: u32,
}

impl Octile {
    #[inline(always)]
    pub fn across(self, dx: i32, dy: i32) -> u32 {
        let (dx, dy) = (dx.unsigned_abs(), dy.unsigned_abs());
        dx.max(dy) * self.straight + dx.min(dy) * self.aside
    }
}
