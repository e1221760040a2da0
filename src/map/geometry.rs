//! Cells, world points, and the conversion between them.

use std::f64::consts::{PI, TAU};
use std::fmt;
use std::ops::Range;

use nalgebra::{Isometry2, Point2};

use super::MapError;

/// The most cells that a map may have.
pub const MAX_CELLS: u64 = 1 << 28;
/// The most cells that a map may have along one side.
pub const MAX_SIDE: u64 = 65_535;
/// The largest coordinate, in metres. UTM fits, and an `f64` still resolves a fraction of a micrometre.
pub const MAX_COORDINATE: f64 = 1e8;

/// A point this many cells short of an edge is on it, and so in the cell that begins there.
/// 0.15 / 0.05 is 2.9999999999999996, but whoever typed 0.15 meant the edge of cell 3.
pub(crate) const EDGE_SLACK: f64 = 1e-7;

/// A position in the map's frame, in metres.
pub type Point = Point2<f64>;

/// A position and a heading in the map's frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// In metres.
    pub position: Point,
    /// Radians, anticlockwise from the x axis.
    pub yaw: f64,
}

impl Pose {
    /// From metres and radians.
    pub fn new(x: f64, y: f64, yaw: f64) -> Self {
        Self { position: Point::new(x, y), yaw }
    }

    /// Whether no part is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        self.position.iter().all(|value| value.is_finite()) && self.yaw.is_finite()
    }
}

/// The same angle, from -π to π.
#[inline]
pub(crate) fn wrapped(angle: f64) -> f64 {
    if angle.abs() <= PI { angle } else { (angle + PI).rem_euclid(TAU) - PI }
}

impl fmt::Display for Pose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Debug formatting writes a huge number with an exponent, not as 300 digits.
        let [x, y, yaw] = [self.position.x, self.position.y, self.yaw].map(|v| (v * 1e3).round() / 1e3);
        write!(f, "({x:?}, {y:?}, yaw {yaw:?})")
    }
}

/// A column and a row of a grid. Row 0 is at the origin, which is the bottom of a map's image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cell {
    /// The column.
    pub x: i32,
    /// The row.
    pub y: i32,
}

impl Cell {
    /// From its column and row.
    #[inline]
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The cell so many columns and rows away.
    #[inline]
    pub const fn offset(self, dx: i32, dy: i32) -> Self {
        Self::new(self.x + dx, self.y + dy)
    }
}

/// A rectangle of cells, from `min` up to but not including `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// Its first column and row.
    pub min: Cell,
    /// One past its last column and row.
    pub end: Cell,
}

impl Region {
    /// From its first cell and its size.
    pub fn new(min: Cell, width: i32, height: i32) -> Self {
        Self { min, end: min.offset(width, height) }
    }

    /// Whether it holds no cell.
    pub fn is_empty(&self) -> bool {
        self.end.x <= self.min.x || self.end.y <= self.min.y
    }

    /// In cells.
    pub fn width(&self) -> usize {
        self.columns().len()
    }

    /// In cells.
    pub fn height(&self) -> usize {
        self.rows().len()
    }

    /// Its cells' `x`.
    pub fn columns(&self) -> Range<i32> {
        self.min.x..self.end.x
    }

    /// Its cells' `y`.
    pub fn rows(&self) -> Range<i32> {
        self.min.y..self.end.y
    }

    /// Whether a cell is one of its own.
    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        self.columns().contains(&cell.x) && self.rows().contains(&cell.y)
    }

    /// Every cell, row by row.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        self.rows().flat_map(move |y| self.columns().map(move |x| Cell::new(x, y)))
    }

    /// With `margin` more cells on every side.
    pub fn grown(self, margin: i32) -> Self {
        Self { min: self.min.offset(-margin, -margin), end: self.end.offset(margin, margin) }
    }

    /// The cells that are in both.
    pub fn intersection(self, other: Self) -> Self {
        Self {
            min: Cell::new(self.min.x.max(other.min.x), self.min.y.max(other.min.y)),
            end: Cell::new(self.end.x.min(other.end.x), self.end.y.min(other.end.y)),
        }
    }

    /// The least region that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self {
            min: Cell::new(self.min.x.min(other.min.x), self.min.y.min(other.min.y)),
            end: Cell::new(self.end.x.max(other.end.x), self.end.y.max(other.end.y)),
        }
    }
}

impl From<Cell> for Region {
    fn from(cell: Cell) -> Self {
        Self::new(cell, 1, 1)
    }
}

/// The size of a grid and its place in the world.
///
/// ```
/// use gridway::map::{Cell, Geometry, Point, Pose};
///
/// let geometry = Geometry::new(40, 20, 0.5, Pose::new(-10.0, 0.0, 0.0))?;
/// assert_eq!(geometry.cell_at(Point::new(-9.4, 0.1)), Some(Cell::new(1, 0)));
/// assert_eq!(geometry.centre(Cell::new(1, 0)), Point::new(-9.25, 0.25));
/// # Ok::<(), gridway::map::MapError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Geometry {
    width: usize,
    height: usize,
    resolution: f64,
    origin: Pose,
    grid_to_world: Isometry2<f64>,
}

impl Geometry {
    /// Checks every limit, so call it before allocating the cells.
    pub fn new(width: u64, height: u64, resolution: f64, origin: Pose) -> Result<Self, MapError> {
        if width == 0 || height == 0 {
            return Err(MapError::Empty { width, height });
        }
        if width > MAX_SIDE || height > MAX_SIDE || width * height > MAX_CELLS {
            return Err(MapError::TooLarge { width, height });
        }
        if !(1e-4..=1e4).contains(&resolution) {
            return Err(MapError::Resolution(resolution));
        }
        if !origin.is_finite() || origin.position.coords.amax() > MAX_COORDINATE {
            return Err(MapError::Origin(origin));
        }
        let grid_to_world = Isometry2::new(origin.position.coords, origin.yaw);
        Ok(Self { width: width as usize, height: height as usize, resolution, origin, grid_to_world })
    }

    /// In cells.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// In cells.
    #[inline]
    pub fn height(&self) -> usize {
        self.height
    }

    /// The width times the height.
    pub fn cell_count(&self) -> usize {
        self.width * self.height
    }

    /// The side of a cell, in metres.
    #[inline]
    pub fn resolution(&self) -> f64 {
        self.resolution
    }

    /// The outer corner of cell (0, 0), and the direction of the rows.
    pub fn origin(&self) -> Pose {
        self.origin
    }

    /// All its cells.
    #[inline]
    pub fn bounds(&self) -> Region {
        Region::new(Cell::new(0, 0), self.width as i32, self.height as i32)
    }

    /// Whether a cell is on the map.
    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        (cell.x as u32 as usize) < self.width && (cell.y as u32 as usize) < self.height
    }

    /// Where a cell of the grid is in row-major data.
    #[inline]
    pub fn index(&self, cell: Cell) -> usize {
        cell.y as usize * self.width + cell.x as usize
    }

    /// Where row `y` of a region within the grid is in row-major data.
    #[inline]
    pub fn row_span(&self, region: Region, y: i32) -> Range<usize> {
        let first = self.index(Cell::new(region.min.x, y));
        first..first + region.width()
    }

    /// The cell that holds a point, or `None` off the map.
    pub fn cell_at(&self, point: Point) -> Option<Cell> {
        let [x, y] = self.to_grid(point);
        let (x, y) = (x + EDGE_SLACK, y + EDGE_SLACK);
        let cell = Cell::new(x as i32, y as i32);
        (x >= 0.0 && y >= 0.0 && self.contains(cell)).then_some(cell)
    }

    /// The middle of a cell, in the world.
    pub fn centre(&self, cell: Cell) -> Point {
        self.to_world([f64::from(cell.x) + 0.5, f64::from(cell.y) + 0.5])
    }

    /// A point's column and row with their fractions; whole numbers are cell edges.
    #[inline]
    pub fn to_grid(&self, point: Point) -> [f64; 2] {
        (self.grid_to_world.inverse_transform_point(&point) / self.resolution).into()
    }

    /// The inverse of [`to_grid`](Self::to_grid).
    #[inline]
    pub fn to_world(&self, grid: [f64; 2]) -> Point {
        self.grid_to_world * (Point::from(grid) * self.resolution)
    }
}
