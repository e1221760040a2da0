//! Numbers with a decimal point or a decimal comma.

use crate::input::quoted;

/// What the table's numbers show about the meaning of a comma.
#[derive(Default)]
pub(super) struct Notation {
    has_point: bool,
    has_decimal_comma: bool,
    /// The first number, such as `1,250`, whose comma may as well mark thousands.
    doubtful: Option<(usize, String)>,
}

impl Notation {
    pub fn read(&mut self, line: usize, field: &str) -> Option<f64> {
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

    pub fn check(self) -> Result<(), String> {
        match self.doubtful {
            Some((line, field)) if self.has_point || !self.has_decimal_comma => Err(format!(
                "line {line}: the comma in {} may mark decimals or thousands; write numbers with a decimal point only",
                quoted(&field)
            )),
            _ => Ok(()),
        }
    }
}
