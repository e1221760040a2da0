//! The `.scen` files of the Moving AI benchmarks: queries on one map, each with its published length.

use std::path::Path;

use super::{LIMIT_MIB, Query};
use crate::Params;
use crate::input::{FileError, numbered_lines, parse_file, quoted};
use crate::map::{self, Cell, Geometry, OccupancyMap, Pose};

/// A scenario file with its map, which lies beside it.
#[derive(Clone, Debug)]
pub struct ScenarioFile {
    /// The one map that the scenarios name.
    pub map: OccupancyMap,
    /// In the file's order.
    pub scenarios: Vec<Scenario>,
}

/// One query with its published answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scenario {
    /// Between cell centres, in the map's frame. The file itself counts rows from the top.
    pub query: Query,
    /// The published length of the shortest route.
    pub length: f64,
}

impl ScenarioFile {
    /// Reads the file, and the map that lies beside it.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        parse_file(path, LIMIT_MIB, |text| {
            let rows = numbered_lines(text)
                .filter(|(_, line)| !line.starts_with('#') && !line.to_lowercase().starts_with("version"));
            let mut rows = rows.map(|(number, line)| ScenarioRow::split(number, line)).peekable();
            let name = rows.peek().ok_or("the file holds no scenarios")?.as_ref()?.map_name;
            let beside = path.with_file_name(name.rsplit(['/', '\\']).next().unwrap_or_default());
            let map = map::load(&beside).map_err(|error| format!("its map {error}"))?;
            let scenarios = rows.map(|row| row?.scenario(name, map.geometry())).collect::<Result<_, _>>()?;
            Ok(Self { map, scenarios })
        })
    }

    /// The benchmarks' robot: a point that pays only for distance, between exactly the cells asked for.
    pub fn point_robot(params: Params) -> Params {
        Params {
            robot_radius: 0.0,
            inflation_radius: 0.0,
            start_tolerance: 0.0,
            goal_tolerance: 0.0,
            map_is_costmap: false,
            smooth: false,
            ..params
        }
    }
}

const NUMBERS: [&str; 7] = ["width", "height", "start x", "start y", "goal x", "goal y", "length"];

struct ScenarioRow<'a> {
    line: usize,
    map_name: &'a str,
    /// In the order of [`NUMBERS`].
    numbers: [f64; 7],
}

impl<'a> ScenarioRow<'a> {
    /// Works from both ends, because the map's name may hold spaces.
    fn split(line: usize, text: &'a str) -> Result<Self, String> {
        let too_short = || format!("line {line}: expected bucket, map, {}; not {}", NUMBERS.join(", "), quoted(text));
        let (_bucket, mut rest) = text.split_once(char::is_whitespace).ok_or_else(too_short)?;
        let mut fields = [""; 7];
        for field in fields.iter_mut().rev() {
            (rest, *field) = rest.trim().rsplit_once(char::is_whitespace).ok_or_else(too_short)?;
        }
        let mut numbers = [0.0; 7];
        for ((number, field), name) in numbers.iter_mut().zip(fields).zip(NUMBERS) {
            let (kind, whole) = if name == "length" { ("a", false) } else { ("a whole", true) };
            let fits = |number: &f64| (0.0..1e12).contains(number) && (!whole || number.fract() == 0.0);
            let parsed = field.parse().ok().filter(fits);
            *number = parsed
                .ok_or_else(|| format!("line {line}: the {name} must be {kind} number, not {}", quoted(field)))?;
        }
        Ok(Self { line, map_name: rest.trim(), numbers })
    }

    fn scenario(self, map_name: &str, geometry: &Geometry) -> Result<Scenario, String> {
        let Self { line, numbers: [width, height, start_x, start_y, goal_x, goal_y, length], .. } = self;
        if self.map_name != map_name {
            return Err(format!(
                "line {line}: {} is a second map, and a file may name only one",
                quoted(self.map_name)
            ));
        }
        let (map_width, map_height) = (geometry.width(), geometry.height());
        if (width, height) != (map_width as f64, map_height as f64) {
            return Err(format!(
                "line {line}: the size is {width} x {height}, but the map is {map_width} x {map_height}"
            ));
        }
        let pose = |x: f64, y: f64| {
            let cell = Cell::new(x as i32, (height - 1.0 - y) as i32);
            let pose = geometry.contains(cell).then(|| Pose { position: geometry.centre(cell), yaw: 0.0 });
            pose.ok_or_else(|| format!("line {line}: the cell ({x}, {y}) is off the map"))
        };
        Ok(Scenario { query: Query { line, start: pose(start_x, start_y)?, goal: pose(goal_x, goal_y)? }, length })
    }
}
