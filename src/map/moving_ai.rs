//! The `.map` files of the Moving AI benchmarks: a short header, then a character for each cell.

use std::path::Path;

use super::{Geometry, MAX_CELLS, OCCUPIED, OccupancyMap, Pose, picture};
use crate::input::{FileError, numbered_lines, parse_file, quoted};

pub(super) fn load(path: &Path) -> Result<OccupancyMap, FileError> {
    // A byte for each cell, and room for the header and the line ends.
    parse_file(path, (MAX_CELLS >> 20) + 1, parse)
}

fn parse(text: &str) -> Result<OccupancyMap, String> {
    let mut lines = numbered_lines(text);
    let geometry = parse_header(&mut lines)?;
    let (width, height) = (geometry.width(), geometry.height());
    let mut data = Vec::with_capacity(geometry.cell_count().min(text.len()));
    for (row, (number, line)) in lines.enumerate() {
        if row == height {
            return Err(format!("line {number}: there are more rows than the height, {height}"));
        }
        for (column, terrain) in (1..).zip(line.chars()) {
            data.push(match terrain {
                '.' | 'G' | 'S' => 0,
                '@' | 'O' | 'T' | 'W' | '#' => OCCUPIED,
                _ => return Err(format!("line {number}, column {column}: {terrain:?} is none of . G S @ O T W #")),
            });
        }
        if line.len() != width {
            return Err(format!("line {number}: the row has {} cells, but the width is {width}", line.len()));
        }
    }
    if data.len() < geometry.cell_count() {
        return Err(format!("the file ends after {} rows, but the height is {height}", data.len() / width));
    }
    picture::from_top_down(geometry, data).map_err(|error| error.to_string())
}

fn parse_header<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> Result<Geometry, String> {
    let (mut width, mut height) = (None, None);
    for (number, line) in lines {
        let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let size = || {
            let size = value.trim().parse();
            size.map_err(|_| format!("line {number}: the {key} must be a whole number, not {}", quoted(value)))
        };
        match key.to_ascii_lowercase().as_str() {
            "type" => {}
            "width" => width = Some(size()?),
            "height" => height = Some(size()?),
            "map" => {
                let (width, height) =
                    width.zip(height).ok_or(format!("line {number}: width and height must come before `map`"))?;
                return Geometry::new(width, height, 1.0, Pose::default()).map_err(|error| error.to_string());
            }
            _ => return Err(format!("line {number}: expected type, height, width or map, not {}", quoted(line))),
        }
    }
    Err("a Moving AI map needs the lines `height N`, `width N` and `map`".into())
}
