//! CSV that a spreadsheet can open safely.

use std::io::{self, Write};

pub(super) struct Sheet<W: Write>(csv::Writer<W>);

impl<W: Write> Sheet<W> {
    pub fn new<'a>(out: W, titles: impl IntoIterator<Item = &'a str>) -> io::Result<Self> {
        let mut sheet = Self(csv::Writer::from_writer(out));
        sheet.row(titles.into_iter().map(text))?;
        Ok(sheet)
    }

    pub fn row(&mut self, fields: impl IntoIterator<Item = String>) -> io::Result<()> {
        // The library's own conversion would hide a closed pipe.
        self.0.write_record(fields).map_err(|error| match error.kind() {
            csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
            _ => error.into(),
        })
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A user's text. An apostrophe goes before anything that would be taken for a formula, and control characters go.
pub(super) fn text(field: &str) -> String {
    let field = field.replace(|letter: char| letter.is_control() && letter != '\n', " ");
    let is_number = field.replacen(',', ".", 1).parse().is_ok_and(f64::is_finite);
    let is_formula = field.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && !is_number;
    if is_formula { format!("'{field}") } else { field }
}

/// Empty where there is no path.
pub(super) fn metres(value: f64) -> String {
    if value.is_finite() { format!("{value:.6}") } else { String::new() }
}
