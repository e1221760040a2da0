//! The cost model: what an occupancy value costs, and what nearness to a wall costs.

use super::{INSCRIBED, LETHAL, MAX_PASSABLE};
use crate::Params;
use crate::map::{Geometry, OCCUPIED, UNKNOWN};

/// Distances are compared with this slack, in metres, so that 14 cells of 0.05 m are within 0.7 m.
const SLACK: f64 = 1e-6;

/// The parameters that decide costs, on one resolution. Equal models give equal grids.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct CostModel {
    /// The cost of each occupancy value, indexed by its byte.
    pub of_occupancy: [u8; 256],
    /// Occupancy up to this costs nothing.
    pub free_threshold: u8,
    /// Occupancy from this on, but for unknown, is a wall.
    pub wall_threshold: u8,
    /// False for a map that comes inflated.
    pub inflates_map: bool,
    /// The most cells, along a row or a column, over which a wall adds cost.
    pub reach: i32,
    resolution: f64,
    robot_radius: f64,
    inflation_radius: f64,
    cost_scaling_factor: f64,
}

impl CostModel {
    pub fn new(params: &Params, geometry: &Geometry) -> Self {
        let (free, wall) =
            if params.map_is_costmap { (0, OCCUPIED) } else { (params.free_threshold, params.lethal_threshold) };
        let (free, wall) = (free as usize, wall as usize);
        let of_occupancy = std::array::from_fn(|value| match value {
            _ if value == usize::from(UNKNOWN as u8) && params.allow_unknown => MAX_PASSABLE,
            _ if value == usize::from(UNKNOWN as u8) => INSCRIBED,
            _ if value >= wall => LETHAL,
            _ if value <= free => 0,
            99 if params.map_is_costmap => INSCRIBED,
            // The least cost that Nav2 publishes as this value.
            _ if params.map_is_costmap => (1 + ((value - 1) * 251).div_ceil(97)) as u8,
            _ => (252 * (value - free) / (wall - free)) as u8,
        });
        let radius = params.inflation_radius.max(params.robot_radius) + SLACK;
        Self {
            of_occupancy,
            free_threshold: free as u8,
            wall_threshold: wall as u8,
            inflates_map: !params.map_is_costmap,
            reach: (radius / geometry.resolution()).min(geometry.width().max(geometry.height()) as f64) as i32,
            resolution: geometry.resolution(),
            robot_radius: params.robot_radius,
            inflation_radius: params.inflation_radius,
            cost_scaling_factor: params.cost_scaling_factor,
        }
    }

    #[inline(always)]
    pub fn is_wall(&self, occupancy: i8) -> bool {
        occupancy as u8 >= self.wall_threshold && occupancy != UNKNOWN
    }

    /// The cost of a cell whose nearest wall is this many cells away.
    pub fn of_distance(&self, cells: f64) -> u8 {
        let metres = cells * self.resolution;
        if cells == 0.0 {
            LETHAL
        } else if metres <= self.robot_radius + SLACK {
            INSCRIBED
        } else if metres <= self.inflation_radius + SLACK {
            (252.0 * (-self.cost_scaling_factor * (metres - self.robot_radius)).exp()) as u8
        } else {
            0
        }
    }

    /// A cost below which a cell is sure to have only passable neighbours.
    pub fn roomy_below(&self) -> u8 {
        let only_walls_block = self.inflates_map && self.of_occupancy[usize::from(UNKNOWN as u8)] <= MAX_PASSABLE;
        // A blocked cell's neighbours are at most a diagonal, under 1.5 cells, further from its wall.
        if only_walls_block { self.of_distance((self.robot_radius + SLACK) / self.resolution + 1.5) } else { 0 }
    }
}
