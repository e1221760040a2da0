//! Query tables, as programs write them and as spreadsheets save them.

use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim};

use super::{LIMIT_MIB, Query};
use crate::input::{FileError, parse_file, quoted};
use crate::map::Pose;

const COLUMNS: [&str; 4] = ["start_x", "start_y", "goal_x", "goal_y"];
const DELIMITERS: [u8; 5] = *b"\t,;| ";
/// How many rows of titles and notes may come before the header.
const MAX_TITLE_ROWS: usize = 100;

/// Reads the columns `start_x`, `start_y`, `goal_x` and `goal_y` of a table, found by their names in its header.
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
    parse_file(path, LIMIT_MIB, |text| parse(&text.replace("\r\n", "\n").replace('\r', "\n")))
}

fn parse(text: &str) -> Result<Vec<Query>, String> {
    let header = Header::find(text)?;
    let mut notation = Notation::default();
    let mut queries = Vec::new();
    for (line, row) in rows(text, header.delimiter).skip_while(|(line, _)| *line <= header.line) {
        if !header.is_query(&row) {
            continue;
        }
        let query = header.read(line, &row, &mut notation);
        queries.push(query.map_err(|cause| format!("line {line}: {cause}"))?);
    }
    notation.check()?;
    Ok(queries)
}

/// The rows that hold anything, each with the number of its last line.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    let mut reader = ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text.as_bytes());
    std::iter::from_fn(move || {
        let mut row = StringRecord::new();
        // With text in memory and rows of any length, the reader has no way to fail.
        reader.read_record(&mut row).ok().filter(|&more| more)?;
        let end = reader.position();
        let line = end.line() as usize - usize::from(text.as_bytes()[..end.byte() as usize].ends_with(b"\n"));
        Some((line, if delimiter == b' ' { row.iter().filter(|field| !field.is_empty()).collect() } else { row }))
    })
    .filter(|(_, row)| !row.as_slice().is_empty())
}

struct Header {
    line: usize,
    delimiter: u8,
    row: StringRecord,
    /// Where each of [`COLUMNS`] is.
    positions: [usize; 4],
}

impl Header {
    fn find(text: &str) -> Result<Self, String> {
        let mut missing = COLUMNS.to_vec();
        for delimiter in DELIMITERS {
            for (line, row) in rows(text, delimiter).take(MAX_TITLE_ROWS + 1) {
                let found = COLUMNS.map(|column| {
                    row.iter()
                        .enumerate()
                        .filter(|(_, title)| is_title_of(title, column))
                        .map(|(at, _)| at)
                        .collect::<Vec<_>>()
                });
                let absent: Vec<_> =
                    COLUMNS.into_iter().zip(&found).filter(|(_, at)| at.is_empty()).map(|(name, _)| name).collect();
                if absent.is_empty() {
                    return match found.iter().position(|at| at.len() > 1) {
                        Some(twice) => Err(format!("line {line}: there are two columns named {}", COLUMNS[twice])),
                        None => Ok(Self { line, delimiter, row, positions: found.map(|at| at[0]) }),
                    };
                }
                if absent.len() < missing.len() {
                    missing = absent;
                }
            }
        }
        Err(format!("the header row has no column named {}", missing.join(", ")))
    }

    /// False for a comment, and for the header again where tables were joined.
    fn is_query(&self, row: &StringRecord) -> bool {
        let fields = self.positions.map(|at| row.get(at));
        // A spreadsheet's `#N/A` and a label such as `#2` begin no comment.
        let is_comment = row.get(0).and_then(|first| first.strip_prefix('#')).is_some_and(|rest| {
            fields.contains(&None)
                || (self.positions.contains(&0) && !rest.starts_with(|next: char| next.is_uppercase() || next == '#'))
        });
        !is_comment && fields != self.positions.map(|at| self.row.get(at))
    }

    fn read(&self, line: usize, row: &StringRecord, notation: &mut Notation) -> Result<Query, String> {
        // Unquoted decimal commas in a table of commas would shift the columns unnoticed.
        if self.delimiter == b',' && row.iter().skip(self.row.len()).any(|field| !field.is_empty()) {
            return Err(format!("the row has {} columns, but the header has {}", row.len(), self.row.len()));
        }
        let mut number = |column: usize| {
            let field = row.get(self.positions[column]).unwrap_or_default();
            let number = notation.read(line, field);
            number.ok_or_else(|| format!("{} must be a number of metres, not {}", COLUMNS[column], quoted(field)))
        };
        Ok(Query { line, start: Pose::new(number(0)?, number(1)?, 0.0), goal: Pose::new(number(2)?, number(3)?, 0.0) })
    }
}

/// `Start X`, `start-x` and `start_x (m)` all name `start_x`.
fn is_title_of(title: &str, column: &str) -> bool {
    let title = title.trim_end_matches("(m)").trim_end_matches("[m]");
    let letters = title.chars().filter(|letter| letter.is_alphanumeric()).map(|letter| letter.to_ascii_lowercase());
    letters.eq(column.chars().filter(|&letter| letter != '_'))
}

/// What the table's numbers show about the meaning of a comma.
#[derive(Default)]
struct Notation {
    has_point: bool,
    has_decimal_comma: bool,
    /// The first number, such as `1,250`, whose comma may as well mark thousands.
    doubtful: Option<(usize, String)>,
}

impl Notation {
    fn read(&mut self, line: usize, field: &str) -> Option<f64> {
        let plain = field.replace('\u{2212}', "-");
        let number = plain.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())?;
        match plain.trim_start_matches(['-', '+']).split_once(',') {
            Some((whole, fraction))
                if (1..=3).contains(&whole.len()) && !whole.starts_with('0') && fraction.len() == 3 =>
            {
                self.doubtful.get_or_insert_with(|| (line, field.to_owned()));
            }
            Some(_) => self.has_decimal_comma = true,
            None => self.has_point |= plain.contains('.'),
        }
        Some(number)
    }

    fn check(self) -> Result<(), String> {
        match self.doubtful {
            Some((line, field)) if self.has_point || !self.has_decimal_comma => Err(format!(
                "line {line}: the comma in {} may mark decimals or thousands; write numbers with a decimal point only",
                quoted(&field)
            )),
            _ => Ok(()),
        }
    }
}
