//! Tables of starts and goals.

use std::path::Path;

use super::Query;
use super::table::{self, Column, ColumnKind, TableRow};
use crate::input::FileError;
use crate::map::Pose;

const COLUMNS: [Column; 6] = [
    Column("start_x", ColumnKind::Metres),
    Column("start_y", ColumnKind::Metres),
    Column("goal_x", ColumnKind::Metres),
    Column("goal_y", ColumnKind::Metres),
    Column("start_yaw", ColumnKind::Heading),
    Column("goal_yaw", ColumnKind::Heading),
];

/// Reads the columns `start_x`, `start_y`, `goal_x` and `goal_y` of a table, found by their names in its header, and
/// `start_yaw` and `goal_yaw` where it has them. The path `-` is standard input.
///
/// The header also shows what separates the columns. Other columns, rows above the header, empty rows and
/// rows that begin with `#` are ignored.
///
/// ```
/// let queries = gridway::queries::read_table("maps/office.tsv".as_ref())?;
/// assert_eq!(queries[0].start.position.x, 1.5);
/// # Ok::<(), gridway::input::FileError>(())
/// ```
pub fn read_table(path: &Path) -> Result<Vec<Query>, FileError> {
    Ok(QueryTable::read(path)?.queries)
}

/// The queries of a table, with the columns that mean nothing to gridway.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct QueryTable {
    /// One for each row.
    pub queries: Vec<Query>,
    /// The titles of the other columns.
    pub other_titles: Vec<String>,
    /// For each query, its fields in those columns. A short row has fewer.
    pub other_fields: Vec<Vec<String>>,
}

impl QueryTable {
    /// As [`read_table`].
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let mut whole = Self::default();
        let titles = table::read(path, &COLUMNS, |row: TableRow<6>| {
            let [x, y, goal_x, goal_y, yaw, goal_yaw] = row.numbers;
            let (start, goal) = (Pose::new(x, y, yaw), Pose::new(goal_x, goal_y, goal_yaw));
            whole.queries.push(Query { line: row.line, start, goal });
            whole.other_fields.push(row.others());
            Ok(())
        })?;
        Ok(Self { other_titles: titles, ..whole })
    }
}
