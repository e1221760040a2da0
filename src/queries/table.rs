//! Tables with named columns, as programs write them and as spreadsheets save them.

use std::f64::consts::TAU;
use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim};

use super::LIMIT_MIB;
use super::notation::Notation;
use crate::input::{FileError, parse_file_or_stdin, quoted};

const DELIMITERS: [u8; 5] = *b"\t,;| ";
/// How many rows of titles and notes may come before the header.
const MAX_TITLE_ROWS: usize = 100;
/// As many as a spreadsheet holds.
const MAX_COLUMNS: usize = 16_384;

/// A column to look for, by its name.
pub(super) struct Column(pub &'static str, pub ColumnKind);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ColumnKind {
    Text,
    Metres,
    /// Radians, or degrees if the title says so. The column, or any field of it, may be left out.
    Heading,
}

/// One row under the header.
pub(super) struct TableRow<'a, const N: usize> {
    pub line: usize,
    /// For each column; 0 for text, and for a heading that is left out.
    pub numbers: [f64; N],
    fields: &'a StringRecord,
    header: &'a Header<N>,
}

impl<const N: usize> TableRow<'_, N> {
    pub fn text(&self, column: usize) -> &str {
        self.header.field(self.fields, column).unwrap_or_default()
    }

    /// The fields of the columns that were not looked for.
    pub fn others(&self) -> Vec<String> {
        self.header.others(self.fields)
    }
}

/// Hands each row to `take`, and returns the titles of the columns that were not looked for.
pub(super) fn read<const N: usize>(
    path: &Path,
    columns: &'static [Column; N],
    mut take: impl FnMut(TableRow<N>) -> Result<(), String>,
) -> Result<Vec<String>, FileError> {
    parse_file_or_stdin(path, LIMIT_MIB, |text| {
        let text = &text.replace("\r\n", "\n").replace('\r', "\n");
        let header = Header::find(text, columns)?;
        let mut notation = Notation::default();
        for (line, fields) in
            rows(text, header.delimiter).filter(|(line, row)| *line > header.line && header.is_data(row))
        {
            let numbers = header.numbers(line, &fields, &mut notation);
            let taken = numbers.and_then(|numbers| take(TableRow { line, numbers, fields: &fields, header: &header }));
            taken.map_err(|cause| format!("line {line}: {cause}"))?;
        }
        notation.check()?;
        Ok(header.others(&header.titles))
    })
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

struct Header<const N: usize> {
    line: usize,
    delimiter: u8,
    titles: StringRecord,
    columns: &'static [Column; N],
    /// Where each of the columns is.
    positions: [Option<usize>; N],
}

impl<const N: usize> Header<N> {
    fn find(text: &str, columns: &'static [Column; N]) -> Result<Self, String> {
        let absent = |found: &[Vec<usize>; N]| -> Vec<&str> {
            let absent =
                columns.iter().zip(found).filter(|(column, at)| at.is_empty() && column.1 != ColumnKind::Heading);
            absent.map(|(column, _)| column.0).collect()
        };
        let mut missing = absent(&[const { Vec::new() }; N]);
        for delimiter in DELIMITERS {
            for (line, titles) in rows(text, delimiter).take(MAX_TITLE_ROWS + 1) {
                let found = columns.each_ref().map(|column| column.find_among(&titles));
                if !absent(&found).is_empty() {
                    missing = std::cmp::min_by_key(missing, absent(&found), Vec::len);
                } else if let Some(twice) = found.iter().position(|at| at.len() > 1) {
                    return Err(format!("line {line}: there are two columns named {}", columns[twice].0));
                } else if titles.len() > MAX_COLUMNS {
                    return Err(format!("line {line}: the header is past the limit of {MAX_COLUMNS} columns"));
                } else {
                    return Ok(Self {
                        line,
                        delimiter,
                        titles,
                        columns,
                        positions: found.map(|at| at.first().copied()),
                    });
                }
            }
        }
        Err(format!("the header row has no column named {}", missing.join(", ")))
    }

    fn field<'a>(&self, row: &'a StringRecord, column: usize) -> Option<&'a str> {
        row.get(self.positions[column]?)
    }

    fn others(&self, row: &StringRecord) -> Vec<String> {
        let fields = row.iter().zip(&self.titles).enumerate();
        let others = fields.filter(|(at, (_, title))| !title.is_empty() && !self.positions.contains(&Some(*at)));
        others.map(|(_, (field, _))| field.to_owned()).collect()
    }

    /// False for a comment, and for the header again where tables were joined.
    fn is_data(&self, row: &StringRecord) -> bool {
        let of_metres = || (0..N).filter(|&column| self.columns[column].1 == ColumnKind::Metres);
        // A spreadsheet's `#N/A` and a label such as `#2` begin no comment.
        let is_comment = row.get(0).and_then(|first| first.strip_prefix('#')).is_some_and(|rest| {
            let is_error = rest.starts_with(|next: char| next.is_uppercase() || next == '#');
            of_metres()
                .any(|column| self.field(row, column).is_none() || (self.positions[column] == Some(0) && !is_error))
                || of_metres().all(|column| self.field(row, column) == Some("") && !is_error)
        });
        !is_comment && of_metres().any(|column| self.field(row, column) != self.field(&self.titles, column))
    }

    fn numbers(&self, line: usize, row: &StringRecord, notation: &mut Notation) -> Result<[f64; N], String> {
        // Unquoted decimal commas in a table of commas would shift the columns unnoticed, as would a space in a name.
        let may_shift = self.delimiter == b',' || self.columns.iter().any(|column| column.1 == ColumnKind::Text);
        if may_shift && row.iter().skip(self.titles.len()).any(|field| !field.is_empty()) {
            return Err(format!("the row has {} columns, but the header has {}", row.len(), self.titles.len()));
        }
        let mut numbers = [0.0; N];
        for (index, Column(name, kind)) in self.columns.iter().enumerate() {
            let field = self.field(row, index).unwrap_or_default();
            let refusal = |unit| format!("{name} must be a number of {unit}, not {}", quoted(field));
            numbers[index] = match kind {
                ColumnKind::Metres => notation.read(line, field).ok_or_else(|| refusal("metres"))?,
                ColumnKind::Heading
                    if !field.is_empty() && is_in_degrees(self.field(&self.titles, index).unwrap_or_default()) =>
                {
                    notation.read(line, field.trim_end_matches('°')).ok_or_else(|| refusal("degrees"))?.to_radians()
                }
                ColumnKind::Heading if !field.is_empty() => {
                    let radians = notation.read(line, field).filter(|yaw| yaw.abs() < TAU + 0.1);
                    radians.ok_or_else(|| {
                        format!("{}; for degrees, call it {name}_deg", refusal("radians within a turn"))
                    })?
                }
                ColumnKind::Heading | ColumnKind::Text => 0.0,
            };
        }
        Ok(numbers)
    }
}

impl Column {
    /// `Start X`, `start-x` and `start_x (m)` all name `start_x`. `theta` or `heading` will do for `yaw`.
    fn find_among(&self, titles: &StringRecord) -> Vec<usize> {
        let Self(name, kind) = *self;
        let (names, units): (Vec<_>, &[&str]) = match kind {
            ColumnKind::Text => (vec![name.to_owned()], &[""]),
            ColumnKind::Metres => (vec![name.to_owned()], &["", "m"]),
            ColumnKind::Heading => {
                let names = ["yaw", "theta", "heading"].map(|word| name.replace("yaw", word));
                (names.into(), &["", "rad", "radians", "deg", "degrees"])
            }
        };
        let places_of = |name: &String| -> Vec<usize> {
            let name = letters(name);
            let is_it = |title: &str| letters(title).strip_prefix(&name).is_some_and(|unit| units.contains(&unit));
            titles.iter().enumerate().filter(|(_, title)| is_it(title)).map(|(at, _)| at).collect()
        };
        names.iter().map(places_of).find(|places| !places.is_empty()).unwrap_or_default()
    }
}

fn letters(title: &str) -> String {
    title.chars().filter(|letter| letter.is_alphanumeric()).map(|letter| letter.to_ascii_lowercase()).collect()
}

fn is_in_degrees(title: &str) -> bool {
    title.contains('°') || letters(title).contains("deg")
}
