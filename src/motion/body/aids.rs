//! What a shaped or steered robot plans with besides its own costs: the pivot's costs, and distances.

use crate::cost::{CostSettings, DistanceField, Terrain};
use crate::robot::Body;

/// The least and the most metres within which a body pays for being near a wall, unless inflation is narrower still.
const BAND: (f64, f64) = (0.3, 1.5);

/// The settings of the grids that a body needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct AidSettings {
    pub guide: CostSettings,
    pub distances: CostSettings,
}

/// The grids themselves.
#[derive(Clone, Copy)]
pub(crate) struct Aids<'a> {
    pub body: &'a Body,
    /// The costs of the body's largest disc, whose route guides the search.
    pub guide: Terrain<'a>,
    pub distances: &'a DistanceField,
}

impl AidSettings {
    /// `costs` are the robot's own.
    pub fn new(costs: CostSettings, body: &Body, resolution: f64) -> Self {
        let band = band(&costs, body);
        // So a door that is narrower than the body is shut to its disc, and that takes no search to tell.
        let inscribed_radius = body.pivot_radius;
        let guide = CostSettings { inscribed_radius, inflation_radius: body.pivot_radius + band, ..costs.uninflated() };
        let widest = body.probes.iter().map(|probe| probe.outer).fold(0.0, f64::max);
        // Past the band, so that open ground can be crossed in long strides.
        let cap = widest + band + (1.5 * body.pivot_radius).min(0.5) + 2.0 * resolution;
        Self { guide, distances: costs.for_distances(cap) }
    }
}

/// The metres within which the body pays for being near a wall.
pub(super) fn band(costs: &CostSettings, body: &Body) -> f64 {
    (costs.inflation_radius - body.pivot_radius).clamp(BAND.0.min(costs.inflation_radius), BAND.1)
}
