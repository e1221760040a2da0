//! A map, its layers and its cost grid, kept in step.

use super::changes::Changes;
use super::inflate::Inflation;
use super::model::CostModel;
use super::overlay::Overlay;
use super::{CostGrid, MAX_PASSABLE, Scan};
use crate::Params;
use crate::map::{Cell, MapError, OccupancyMap, Patch, Point, Region, UNKNOWN};

/// The most cells whose old costs are kept for a moment, to see whether any fell.
const MAX_COMPARED: usize = 1 << 16;

/// A region in which costs were worked out again.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub region: Region,
    /// False if no cost there is lower than before.
    pub may_have_fallen: bool,
}

/// A map with its cost grid. Each update returns where costs may have changed.
///
/// ```
/// use gridway::Params;
/// use gridway::cost::LayeredCosts;
/// use gridway::map::{Cell, Geometry, OccupancyMap, Pose};
///
/// let mut data = vec![0; 20];
/// data[0] = 100;
/// let map = OccupancyMap::new(Geometry::new(20, 1, 0.05, Pose::default())?, data)?;
/// let layers = LayeredCosts::new(map, None, &Params::default());
/// assert_eq!([0, 4, 5, 14, 15].map(|x| layers.grid().cost(Cell::new(x, 0))), [254, 253, 230, 59, 0]);
/// # Ok::<(), gridway::map::MapError>(())
/// ```
pub struct LayeredCosts {
    map: OccupancyMap,
    overlay: Overlay,
    inflation: Inflation,
    grid: CostGrid,
}

impl LayeredCosts {
    pub fn new(map: OccupancyMap, keepout: Option<&OccupancyMap>, params: &Params) -> Self {
        Self::with_marks(map, Overlay::default(), keepout, params)
    }

    fn with_marks(map: OccupancyMap, mut overlay: Overlay, keepout: Option<&OccupancyMap>, params: &Params) -> Self {
        let geometry = *map.geometry();
        if keepout.is_some() {
            overlay.set_mask(&geometry, keepout);
        }
        let inflation = Inflation::new(CostModel::new(params, &geometry));
        let mut grid = CostGrid::free(geometry, inflation.model.roomy_below());
        inflation.write(&map, &overlay, geometry.bounds(), &mut grid);
        Self { map, overlay, inflation, grid }
    }

    pub fn map(&self) -> &OccupancyMap {
        &self.map
    }

    pub fn grid(&self) -> &CostGrid {
        &self.grid
    }

    /// Whether the map or a scan has something solid in a cell.
    pub fn is_wall(&self, cell: Cell) -> bool {
        let index = || self.map.geometry().index(cell);
        self.map.get(cell).is_some_and(|value| self.inflation.model.is_wall(value) || self.overlay.is_marked(index()))
    }

    pub fn is_keepout(&self, cell: Cell) -> bool {
        let geometry = self.map.geometry();
        geometry.contains(cell) && self.inflation.model.is_wall(self.overlay.mask_value(geometry.index(cell)))
    }

    /// Whether the robot would fit between the walls at a cell, even if it may not go there.
    pub fn has_room(&self, cell: Cell) -> bool {
        let is_forbidden = || self.map.get(cell) == Some(UNKNOWN) || self.is_keepout(cell);
        let model = &self.inflation.model;
        let is_too_near = |other: Cell| {
            self.is_wall(other)
                && model.of_distance(f64::from(other.x - cell.x).hypot(f64::from(other.y - cell.y))) > MAX_PASSABLE
        };
        let mut around = Region::from(cell).grown(model.reach).intersection(self.map.geometry().bounds()).cells();
        self.grid.is_passable(cell) || (is_forbidden() && !around.any(is_too_near))
    }

    /// Moves to a map of another geometry. Live obstacles stay where they are in the world.
    pub fn regridded(self, map: OccupancyMap, keepout: Option<&OccupancyMap>, params: &Params) -> Self {
        let marks = self.overlay.marks_moved(self.map.geometry(), map.geometry());
        drop(self);
        Self::with_marks(map, marks, keepout, params)
    }

    /// Takes a new map, and inflates only where it differs.
    ///
    /// # Panics
    /// If its geometry is another; that is for [`regridded`](Self::regridded).
    pub fn update_map(&mut self, map: OccupancyMap) -> Vec<Change> {
        assert_eq!(map.geometry(), self.map.geometry());
        let changes = Changes::between(map.geometry(), self.map.data(), map.data());
        self.map = map;
        self.inflate_around(changes.into_regions())
    }

    pub fn apply_patch(&mut self, patch: &Patch) -> Result<Vec<Change>, MapError> {
        let changed = self.map.apply(patch)?;
        Ok(self.inflate_around(changed.into_iter().collect()))
    }

    pub fn set_keepout(&mut self, mask: Option<&OccupancyMap>) -> Vec<Change> {
        let changes = self.overlay.set_mask(self.map.geometry(), mask);
        self.inflate_around(changes.into_regions())
    }

    /// Marks and clears live obstacles. The map's own walls are never cleared.
    pub fn apply_scan(&mut self, scan: &Scan) -> Vec<Change> {
        let is_news = |cell| !self.map.get(cell).is_some_and(|value| self.inflation.model.is_wall(value));
        let changes = self.overlay.apply_scan(self.map.geometry(), scan, is_news);
        self.inflate_around(changes.into_regions())
    }

    /// Forgets the live obstacles at the places that `doomed` picks.
    pub fn clear_obstacles(&mut self, doomed: impl Fn(Point) -> bool) -> Vec<Change> {
        let changes = self.overlay.clear_marks(self.map.geometry(), doomed);
        self.inflate_around(changes.into_regions())
    }

    pub fn set_params(&mut self, params: &Params) -> Vec<Change> {
        let model = CostModel::new(params, self.map.geometry());
        if model == self.inflation.model {
            return Vec::new();
        }
        self.grid.roomy_below = model.roomy_below();
        self.inflation = Inflation::new(model);
        self.inflate_around(vec![self.map.geometry().bounds()])
    }

    fn inflate_around(&mut self, mut regions: Vec<Region>) -> Vec<Change> {
        let bounds = self.map.geometry().bounds();
        for region in &mut regions {
            *region = region.grown(self.inflation.model.reach).intersection(bounds);
        }
        // Scattered changes overlap once grown, and one pass over them all is then the lesser work.
        let area = |region: &Region| region.width() * region.height();
        let hull = regions.iter().copied().reduce(Region::hull);
        if let Some(hull) = hull.filter(|hull| area(hull) < 2 * regions.iter().map(area).sum::<usize>()) {
            regions = vec![hull];
        }
        regions.into_iter().map(|region| self.inflate(region)).collect()
    }

    fn inflate(&mut self, region: Region) -> Change {
        let geometry = *self.map.geometry();
        let rows = || region.rows().map(|y| geometry.row_span(region, y));
        let is_small = region.width() * region.height() <= MAX_COMPARED;
        let before = is_small.then(|| rows().map(|span| &self.grid.costs[span]).collect::<Vec<_>>().concat());
        self.inflation.write(&self.map, &self.overlay, region, &mut self.grid);
        let has_fall = |before: Vec<u8>| {
            let fall = |(old, span): (&[u8], std::ops::Range<usize>)| {
                old.iter().zip(&self.grid.costs[span]).fold(0, |all, (old, &new)| all | old.saturating_sub(new))
            };
            before.chunks(region.width()).zip(rows()).any(|row| fall(row) != 0)
        };
        Change { region, may_have_fallen: before.is_none_or(has_fall) }
    }
}
