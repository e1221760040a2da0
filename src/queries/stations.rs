//! Tables of named places.

use std::collections::HashMap;
use std::path::Path;

use super::table::{self, Column, ColumnKind};
use crate::input::{FileError, quoted};
use crate::map::Pose;

const COLUMNS: [Column; 4] = [
    Column("name", ColumnKind::Text),
    Column("x", ColumnKind::Metres),
    Column("y", ColumnKind::Metres),
    Column("yaw", ColumnKind::Heading),
];

/// A named place.
#[derive(Clone, Debug, PartialEq)]
pub struct Station {
    /// Never empty, and no other station's.
    pub name: String,
    /// With a heading of 0 where the table gives none.
    pub pose: Pose,
}

/// Reads the columns `name`, `x`, `y` and perhaps `yaw` of a table, in any form that
/// [`read_table`](super::read_table) takes.
pub fn read_stations(path: &Path) -> Result<Vec<Station>, FileError> {
    let (mut stations, mut lines) = (Vec::new(), HashMap::new());
    table::read(path, &COLUMNS, |row| {
        let (name, [_, x, y, yaw]) = (row.text(0), row.numbers);
        if name.is_empty() {
            return Err("the station has no name".into());
        }
        if let Some(earlier) = lines.insert(name.to_owned(), row.line) {
            return Err(format!("the name {} is also on line {earlier}", quoted(name)));
        }
        let sum = stations.iter().map(|station: &Station| station.pose.position.x).sum::<f64>();
        if name.to_lowercase().starts_with("total") && stations.len() > 1 && (sum - x).abs() < 0.01 {
            return Err("it is the sum of the rows above, and no station; delete it".into());
        }
        stations.push(Station { name: name.to_owned(), pose: Pose::new(x, y, yaw) });
        Ok(())
    })?;
    if stations.is_empty() { Err(FileError::new(path, "the table has no stations")) } else { Ok(stations) }
}
