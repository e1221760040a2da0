//! The cost model: what an occupancy value costs, and what nearness to a wall costs.

use super::{INSCRIBED, LETHAL, MAX_PASSABLE};
use crate::map::{Geometry, OCCUPIED, UNKNOWN};

/// Distances are compared with this slack, in metres, so that 4.5 cells of 0.05 m are within 0.225 m.
const SLACK: f64 = 1e-6;
/// The least limit on the reach, in cells: obstacles past the edge of a small map count up to here.
const APRON_REACH: usize = 2048;

/// The parameters that decide costs. Profiles with equal ones share a grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CostSettings {
    /// Cells this near to an obstacle are blocked.
    pub inscribed_radius: f64,
    pub inflation_radius: f64,
    pub cost_scaling_factor: f64,
    pub free_threshold: i8,
    pub lethal_threshold: i8,
    pub allow_unknown: bool,
    pub inflate_unknown: bool,
    pub map_is_costmap: bool,
    pub falloff: Falloff,
}

/// How cost falls with the distance from an obstacle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Falloff {
    /// By `cost_scaling_factor`, on top of each cell's own cost.
    Exponential,
    /// Evenly to 0 at `inflation_radius`, and no cell has a cost of its own. So the grid holds distances.
    Linear,
}

impl CostSettings {
    /// Whether unknown space, the map's edge included, counts as an obstacle.
    pub fn inflates_unknown(&self) -> bool {
        self.inflate_unknown && !self.allow_unknown
    }
}

/// The settings on one resolution.
#[derive(Clone)]
pub(super) struct CostModel {
    pub settings: CostSettings,
    /// The cost of each occupancy value, indexed by its byte.
    pub of_occupancy: [u8; 256],
    /// Occupancy up to this costs nothing.
    pub free_threshold: u8,
    /// Occupancy from this on, but for unknown, is a wall.
    pub wall_threshold: u8,
    /// The most cells, along a row or a column, over which a wall adds cost.
    pub reach: i32,
    resolution: f64,
}

impl CostModel {
    pub fn new(settings: CostSettings, geometry: &Geometry) -> Self {
        let CostSettings { map_is_costmap, free_threshold, lethal_threshold, .. } = settings;
        let (free, wall) = if map_is_costmap { (0, OCCUPIED) } else { (free_threshold, lethal_threshold) };
        let (free, wall) = (free as usize, wall as usize);
        let unknown = match () {
            () if settings.allow_unknown => MAX_PASSABLE,
            () if settings.inflate_unknown => LETHAL,
            () => INSCRIBED,
        };
        let of_occupancy = std::array::from_fn(|value| match value {
            _ if value == usize::from(UNKNOWN as u8) => unknown,
            _ if value >= wall => LETHAL,
            _ if value <= free => 0,
            99 if map_is_costmap => INSCRIBED,
            // The least cost that Nav2 publishes as this value.
            _ if map_is_costmap => (1 + ((value - 1) * 251).div_ceil(97)) as u8,
            _ => (252 * (value - free) / (wall - free)) as u8,
        });
        let radius = settings.inflation_radius.max(settings.inscribed_radius) + SLACK;
        let longest = geometry.width().max(geometry.height()).max(APRON_REACH);
        Self {
            settings,
            of_occupancy,
            free_threshold: free as u8,
            wall_threshold: wall as u8,
            reach: (radius / geometry.resolution() + 0.5).min(longest as f64) as i32,
            resolution: geometry.resolution(),
        }
    }

    #[inline(always)]
    pub fn is_wall(&self, occupancy: i8) -> bool {
        occupancy as u8 >= self.wall_threshold && occupancy != UNKNOWN
    }

    /// The cost of a cell whose nearest wall is this many columns and rows away.
    pub fn of_offset(&self, columns: i32, rows: i32) -> u8 {
        let to_square = |cells: i32| (f64::from(cells.abs()) - 0.5).max(0.0);
        self.of_distance(to_square(columns).hypot(to_square(rows)))
    }

    /// The cost of a cell whose centre is this many cells from the nearest wall's square.
    pub fn of_distance(&self, cells: f64) -> u8 {
        let CostSettings { inscribed_radius, inflation_radius, cost_scaling_factor, .. } = self.settings;
        let metres = cells * self.resolution;
        if cells == 0.0 {
            LETHAL
        } else if self.settings.falloff == Falloff::Linear {
            (252.0 * (1.0 - metres / inflation_radius)).ceil() as u8
        } else if metres <= inscribed_radius + SLACK {
            INSCRIBED
        } else if metres <= inflation_radius + SLACK {
            (252.0 * (-cost_scaling_factor * (metres - inscribed_radius)).exp()) as u8
        } else {
            0
        }
    }

    /// A cost below which a cell is sure to have only passable neighbours.
    pub fn roomy_below(&self) -> u8 {
        let CostSettings { map_is_costmap, allow_unknown, inflate_unknown, inscribed_radius, .. } = self.settings;
        let only_obstacles_block = !map_is_costmap && (allow_unknown || inflate_unknown);
        // A blocked cell's neighbours are at most a diagonal, under 1.5 cells, further from its wall.
        if only_obstacles_block { self.of_distance((inscribed_radius + SLACK) / self.resolution + 1.5) } else { 0 }
    }
}
