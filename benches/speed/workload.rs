//! The maps and queries that are timed: from files, or made up.

use std::error::Error;
use std::path::{Path, PathBuf};

use gridway::map::{Cell, Geometry, OccupancyMap, Patch, Pose};
use gridway::queries::{ScenarioFile, read_table};
use gridway::search::tiled::InstructionSet;
use gridway::{Params, Planner, Status};

/// Queries taken from a scenario file, or drawn for a map that comes with none.
const SAMPLE: usize = 50;

pub struct Workload {
    pub name: String,
    pub map: OccupancyMap,
    pub params: Params,
    pub queries: Vec<[Pose; 2]>,
    /// The map's file and the query table, if it came with one.
    pub files: Option<[PathBuf; 2]>,
}

impl Workload {
    /// `FILE.scen`, `MAP,QUERIES.tsv`, or `MAP` with the table of that name beside it or else random queries.
    pub fn read(argument: &str) -> Result<Self, Box<dyn Error>> {
        let (path, table) = match argument.split_once(',') {
            Some((map, table)) => (Path::new(map), Some(PathBuf::from(table))),
            None => {
                (Path::new(argument), Some(Path::new(argument).with_extension("tsv")).filter(|table| table.exists()))
            }
        };
        let name = name_of(argument);
        if path.extension().is_some_and(|extension| extension == "scen") {
            let ScenarioFile { map, scenarios } = ScenarioFile::read(path)?;
            let sample = scenarios.iter().step_by(scenarios.len().div_ceil(SAMPLE).max(1));
            let queries = sample.map(|scenario| [scenario.query.start, scenario.query.goal]).collect();
            return Ok(Self { name, map, params: ScenarioFile::point_robot(Params::default()), queries, files: None });
        }
        let map = gridway::map::load(path)?;
        let Some(table) = table else { return Ok(Self::with_random_queries(name, map)) };
        let queries = read_table(&table)?.iter().map(|query| [query.start, query.goal]).collect();
        Ok(Self { name, map, params: Params::default(), queries, files: Some([path.into(), table]) })
    }

    /// Seeded pairs of known, free cells that have a route between them.
    pub fn with_random_queries(name: String, map: OccupancyMap) -> Self {
        let mut workload = Self { name, map, params: Params::default(), queries: Vec::new(), files: None };
        let mut planner = workload.planner(InstructionSet::widest());
        let mut random = fastrand::Rng::with_seed(1);
        let bounds = workload.map.geometry().bounds();
        let cells = std::iter::repeat_with(|| Cell::new(random.i32(bounds.columns()), random.i32(bounds.rows())));
        let free = cells.take(100_000).filter(|&cell| workload.map.get(cell) == Some(0));
        let poses: Vec<_> =
            free.map(|cell| Pose { position: workload.map.geometry().centre(cell), yaw: 0.0 }).collect();
        let has_route = |&[start, goal]: &[Pose; 2]| {
            let plan = planner.plan(start, goal);
            // The planner overlooks specks under the robot, which the yardsticks cannot.
            let grid = planner.costs().expect("a map was set");
            let is_clear = grid.geometry().cell_at(start.position).is_some_and(|cell| grid.is_passable(cell));
            is_clear && plan.status == Status::Ok && plan.fallback.is_empty()
        };
        workload.queries = poses.as_chunks().0.iter().copied().filter(has_route).take(SAMPLE).collect();
        workload
    }

    pub fn planner(&self, instructions: InstructionSet) -> Planner {
        let mut planner = Planner::with_instructions(self.params.clone(), instructions);
        planner.set_map(self.map.clone());
        planner
    }
}

/// The name of an argument's map file, without its extensions.
pub fn name_of(argument: &str) -> String {
    let path = Path::new(argument.split(',').next().unwrap_or_default());
    path.file_name().unwrap_or_default().to_string_lossy().split('.').next().unwrap_or_default().into()
}

/// A square map of 0.05 m cells, with a wall wherever `is_wall` says.
pub fn square_map(side: i32, is_wall: impl Fn(Cell) -> bool) -> OccupancyMap {
    let geometry = Geometry::new(side as u64, side as u64, 0.05, Pose::default()).expect("within the limits");
    let data = geometry.bounds().cells().map(|cell| if is_wall(cell) { 100 } else { 0 }).collect();
    OccupancyMap::new(geometry, data).expect("one value a cell")
}

/// A hall with a 1 m pillar every 4 m, each a little out of line, that looks alike at any size.
pub fn pillars(side: i32) -> OccupancyMap {
    square_map(side, |Cell { x, y }| {
        let shift = |a: i32, b: i32| (a / 80 * 7 + b / 80 * 13) % 30;
        (0..20).contains(&(x % 80 - 30 - shift(x, y))) && (0..20).contains(&(y % 80 - 30 - shift(y, x)))
    })
}

/// A patch that gives a square around a cell the values of `value`, cut to the map.
pub fn square_patch(map: &OccupancyMap, centre: Cell, half_side: i32, value: impl Fn(Cell) -> i8) -> Patch {
    let region = gridway::map::Region::from(centre).grown(half_side).intersection(map.geometry().bounds());
    let (width, height) = (region.width() as u32, region.height() as u32);
    Patch { x: region.min.x, y: region.min.y, width, height, data: region.cells().map(value).collect() }
}
