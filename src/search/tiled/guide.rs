//! What orders the open list: the key of a border cell, for each best-first algorithm and heuristic.

use std::f64::consts::SQRT_2;

use fearless_simd::{f32x16, prelude::*};

use super::distance::{Distance, Lanes};
use super::lanes::Offsets;
use super::side::Side;
use super::weights::Weights;
use crate::cost::TILE_STRIDE;
use crate::search::{Algorithm, Connectivity, GridSearch, Heuristic};

/// A heuristic, times its weight, in the unit of the distances.
#[derive(Clone, Copy, Debug)]
enum Estimate<D> {
    /// So much for each cell along the longer axis, and along the shorter.
    Linear {
        long: D,
        short: D,
    },
    Euclidean {
        unit: f32,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Guide<D> {
    estimate: Estimate<D>,
    /// The key is the estimate alone, and the first route found is the answer.
    pub is_greedy: bool,
    /// The estimate never exceeds the distance, so what the search settles is the least.
    pub is_exact: bool,
    /// How far the estimate's weight is above 1.
    slack: f64,
}

impl<D: Distance> Guide<D> {
    /// `None` for an algorithm that is not best-first from one end, or an estimate too large for `D`.
    pub fn new(search: &GridSearch, weights: Weights) -> Option<Self> {
        let weight = match search.algorithm {
            Algorithm::Dijkstra => 0.0,
            Algorithm::AStar | Algorithm::Greedy => 1.0,
            Algorithm::WeightedAStar => search.heuristic_weight,
            _ => return None,
        };
        let straight = f64::from(weights.straight.base);
        let diagonal = f64::from(weights.diagonal.base).min((SQRT_2 * straight).round());
        let linear = |short: f64| {
            let whole = |weight: f64| D::try_from(weight as u64).ok();
            Some(Estimate::Linear { long: whole(weight * straight)?, short: whole(weight * short)? })
        };
        let estimate = match (search.heuristic, search.connectivity) {
            (Heuristic::Manhattan, _) | (Heuristic::Auto, Connectivity::Four) => linear(straight)?,
            (Heuristic::Octile | Heuristic::Auto, _) => linear(diagonal - straight)?,
            (Heuristic::Chebyshev, _) => linear(0.0)?,
            // A little under, so that rounding never makes it overestimate.
            (Heuristic::Euclidean, _) => {
                Estimate::Euclidean { unit: (weight * straight.min(diagonal / SQRT_2) * (1.0 - 1e-6)) as f32 }
            }
        };
        let is_greedy = search.algorithm == Algorithm::Greedy;
        let is_admissible = weight == 0.0 || (weight <= 1.0 && search.heuristic.is_admissible(search.connectivity));
        Some(Self { estimate, is_greedy, is_exact: is_admissible && !is_greedy, slack: (weight - 1.0).max(0.0) })
    }

    /// The estimate for a cell `dx` and `dy` from the target.
    #[inline(always)]
    pub fn estimate(&self, dx: i32, dy: i32) -> u64 {
        let (dx, dy) = (dx.unsigned_abs(), dy.unsigned_abs());
        let (far, near) = (dx.max(dy), dx.min(dy));
        match self.estimate {
            Estimate::Linear { long, short } => long.into() * u64::from(far) + short.into() * u64::from(near),
            Estimate::Euclidean { unit } => (((far as f32).powi(2) + (near as f32).powi(2)).sqrt() * unit) as u64,
        }
    }

    #[inline(always)]
    pub fn defers_reopening(&self) -> bool {
        self.is_greedy || self.slack > 0.0
    }

    /// The key for going back to a tile, from one whose corner is `dx` and `dy` from the target.
    ///
    /// A weighted search finds most tiles by a detour first, and would spend its lead on mending that. With the distance
    /// weighted too, a cell of the best route still has a key within the promise, but mostly waits until the end.
    /// A greedy search promises nothing, and never goes back.
    pub fn reopening(&self, key: D, dx: i32, dy: i32) -> D {
        if self.is_greedy {
            return D::NEVER;
        }
        let distance = key.into().saturating_sub(self.estimate(dx.abs() + TILE_STRIDE, dy.abs() + TILE_STRIDE));
        let later = key.into().saturating_add((distance as f64 * self.slack) as u64);
        D::try_from(later).unwrap_or(D::NEVER).min(D::LIMIT - D::from(1)).max(key)
    }

    /// The estimates along each [`Side`] of a tile, for a target at `x`, `y` in the tile's own coordinates.
    #[inline(always)]
    pub fn estimates<S: Simd>(&self, simd: S, x: i32, y: i32) -> [D::Lanes<S>; 4] {
        let mut estimates = [Lanes::all(simd, D::ZERO); 4];
        match self.estimate {
            Estimate::Linear { long, short } => {
                for side in Side::ALL {
                    let Offsets { along, across } = Offsets::from_side(simd, side, x, y);
                    // In this form opposite sides share their multiplications.
                    let mostly_along = D::Lanes::scaled(along, long) + Lanes::all(simd, short * D::from(across));
                    let mostly_across = D::Lanes::scaled(along, short) + Lanes::all(simd, long * D::from(across));
                    estimates[side as usize] = mostly_along.most(mostly_across);
                }
            }
            Estimate::Euclidean { unit } => {
                for side in Side::ALL {
                    let Offsets { along, across } = Offsets::from_side(simd, side, x, y);
                    let along: f32x16<S> = along.cast_signed().to_float();
                    let length = (along * along + (across as f32).powi(2)).sqrt();
                    estimates[side as usize] = D::Lanes::truncated(length * unit);
                }
            }
        }
        estimates
    }
}
