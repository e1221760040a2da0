//! Occupancy values on a grid, and patches to them.

use super::{Cell, Geometry, MapError, Region};

/// The occupancy of a cell that nobody has seen. Any other value outside 0 to 100 counts as a wall, as in Nav2.
pub const UNKNOWN: i8 = -1;
/// The occupancy of a cell that is certainly a wall.
pub const OCCUPIED: i8 = 100;

/// A grid of occupancy as ROS has it: 0 is free, 100 a wall and -1 unknown; row-major from the origin.
#[derive(Clone, Debug, PartialEq)]
pub struct OccupancyMap {
    geometry: Geometry,
    data: Vec<i8>,
}

/// New row-major values for the rectangle of a map whose lowest cell is (`x`, `y`).
#[derive(Clone, Debug, PartialEq)]
pub struct Patch {
    /// The column of its first cell.
    pub x: i32,
    /// The row of its first cell.
    pub y: i32,
    /// In cells.
    pub width: u32,
    /// In cells.
    pub height: u32,
    /// Occupancy, row by row.
    pub data: Vec<i8>,
}

impl OccupancyMap {
    /// Refuses `data` that has not one value for each cell.
    pub fn new(geometry: Geometry, data: Vec<i8>) -> Result<Self, MapError> {
        check_length(geometry.width() as u64, geometry.height() as u64, &data)?;
        Ok(Self { geometry, data })
    }

    /// Its size and place.
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// Occupancy, row by row from the origin.
    pub fn data(&self) -> &[i8] {
        &self.data
    }

    /// The occupancy of a cell, or `None` off the map.
    #[inline]
    pub fn get(&self, cell: Cell) -> Option<i8> {
        self.geometry.contains(cell).then(|| self.data[self.geometry.index(cell)])
    }

    /// Sets a cell of the map, and returns its old value.
    pub(crate) fn replace(&mut self, cell: Cell, value: i8) -> i8 {
        std::mem::replace(&mut self.data[self.geometry.index(cell)], value)
    }

    /// Writes a patch and returns its region, or `None` if no value changed. A refused patch changes nothing.
    pub fn apply(&mut self, patch: &Patch) -> Result<Option<Region>, MapError> {
        let region = patch.region_in(&self.geometry)?;
        let mut changed = false;
        for (y, values) in region.rows().zip(patch.data.chunks_exact(region.width())) {
            let row = &mut self.data[self.geometry.row_span(region, y)];
            changed |= row != values;
            row.copy_from_slice(values);
        }
        Ok(changed.then_some(region))
    }
}

impl Patch {
    /// The cells that the patch covers, if it is well formed and lies within the grid.
    pub fn region_in(&self, geometry: &Geometry) -> Result<Region, MapError> {
        let Self { x, y, width, height, .. } = *self;
        if width == 0 || height == 0 {
            return Err(MapError::Empty { width: width.into(), height: height.into() });
        }
        let (map_width, map_height) = (geometry.width(), geometry.height());
        let fits =
            |first: i32, count: u32, side: usize| first >= 0 && i64::from(first) + i64::from(count) <= side as i64;
        if !fits(x, width, map_width) || !fits(y, height, map_height) {
            return Err(MapError::PatchOutside { x, y, width, height, map_width, map_height });
        }
        check_length(width.into(), height.into(), &self.data)?;
        Ok(Region::new(Cell::new(x, y), width as i32, height as i32))
    }
}

fn check_length(width: u64, height: u64, data: &[i8]) -> Result<(), MapError> {
    if data.len() as u64 == width * height {
        Ok(())
    } else {
        Err(MapError::DataLength { width, height, actual: data.len() })
    }
}
