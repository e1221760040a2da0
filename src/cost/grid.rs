//! The grid that is searched, and the price of a step on it.

use super::tiles::Tiles;
use crate::map::{Cell, Geometry};

/// The cost of a wall.
pub const LETHAL: u8 = 254;
/// The cost of a cell where the robot would touch a wall.
pub const INSCRIBED: u8 = 253;
/// The highest cost of a cell that the robot may enter.
pub const MAX_PASSABLE: u8 = 252;

/// The price of a step of `length` between cells of costs `a` and `b`, in the unit of `length`.
#[inline]
pub fn step_cost(length: f64, a: u8, b: u8, cost_weight: f64) -> f64 {
    length * (1.0 + cost_weight / 504.0 * f64::from(u16::from(a) + u16::from(b)))
}

/// A cost from 0 to [`LETHAL`] for each cell of a map.
#[derive(Clone, Debug, PartialEq)]
pub struct CostGrid {
    geometry: Geometry,
    pub(super) costs: Vec<u8>,
    pub(super) tiles: Tiles,
    /// A cell that costs less than this has no blocked cell among its eight neighbours.
    pub(crate) roomy_below: u8,
}

impl CostGrid {
    /// A grid of ready-made, row-major costs.
    ///
    /// # Panics
    /// If there is not one cost for each cell.
    pub fn from_costs(geometry: Geometry, costs: Vec<u8>) -> Self {
        assert_eq!(costs.len(), geometry.cell_count(), "one cost for each cell");
        let mut grid = Self { costs, ..Self::free(geometry, 0) };
        grid.classify_tiles(geometry.bounds());
        grid
    }

    /// A grid of zeros, for inflation to fill.
    pub(super) fn free(geometry: Geometry, roomy_below: u8) -> Self {
        Self { geometry, costs: vec![0; geometry.cell_count()], tiles: Tiles::new(&geometry), roomy_below }
    }

    /// Where the cells lie.
    #[inline]
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// Every cost, row-major.
    #[inline]
    pub fn costs(&self) -> &[u8] {
        &self.costs
    }

    /// The cost of a cell; [`LETHAL`] off the map.
    #[inline]
    pub fn cost(&self, cell: Cell) -> u8 {
        if self.geometry.contains(cell) { self.costs[self.geometry.index(cell)] } else { LETHAL }
    }

    /// Whether the robot's origin may enter a cell.
    #[inline]
    pub fn is_passable(&self, cell: Cell) -> bool {
        self.cost(cell) <= MAX_PASSABLE
    }
}
