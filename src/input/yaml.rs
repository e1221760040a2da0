//! YAML as a plain tree, within limits. This is the only module that names `serde_yaml`.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};

/// The largest YAML file, in MiB.
pub const LIMIT_MIB: u64 = 1;
/// How much a document may hold once its aliases are written out, in values and bytes of text.
const EXPANDED_LIMIT: usize = 2 << 20;
/// The scanner's time for each token grows with the number of brackets that are open.
const BRACKET_LIMIT: usize = 2000;

/// A YAML value. Every scalar is text, so `0.5` and `"0.5"` are the same and the reader decides the type.
#[derive(Clone, Debug, PartialEq)]
pub enum Yaml {
    /// No value, or an empty document.
    Empty,
    /// A scalar.
    Text(String),
    /// A sequence.
    List(Vec<Yaml>),
    /// In the file's order, repeated keys included.
    Map(Vec<(String, Yaml)>),
}

impl Yaml {
    /// Parses one document. An error gives the line and the column.
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.matches(['[', '{']).count() > BRACKET_LIMIT {
            return Err(format!("the YAML is past the limit of {BRACKET_LIMIT} opening brackets"));
        }
        Builder { room: &Cell::new(EXPANDED_LIMIT) }.deserialize(serde_yaml::Deserializer::from_str(text)).map_err(
            |error| {
                // The library leaves the place out when it is the very start.
                let place = error.location().filter(|at| at.index() == 0).map_or("", |_| " at the start of the file");
                let hint = pasting_slip(text).unwrap_or_default();
                format!("bad YAML{place}: {}{hint}", last_chars(&error.to_string(), 300))
            },
        )
    }

    /// Lists and scalars on one line, with no quotes.
    pub(crate) fn to_flow(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::List(items) => format!("[{}]", items.iter().map(Self::to_flow).collect::<Vec<_>>().join(", ")),
            Self::Empty | Self::Map(_) => self.to_string(),
        }
    }

    /// The text of a scalar.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

/// What editors and web pages slip into a file, and the library's messages do not name.
fn pasting_slip(text: &str) -> Option<String> {
    (1..).zip(text.lines()).find_map(|(number, line)| {
        let slip = match line.trim_start_matches(' ') {
            line if line.trim_start().starts_with('#') => return None,
            line if line.starts_with('\t') => "is indented with a tab, and YAML needs spaces",
            line if line.starts_with("```") => "is a Markdown fence",
            line if line.contains('\u{a0}') => "holds a no-break space",
            _ => return None,
        };
        Some(format!("; line {number} {slip}"))
    })
}

/// The library's messages begin with a path of keys, which may be of any length.
fn last_chars(text: &str, count: usize) -> &str {
    text.char_indices().nth_back(count).map_or(text, |(start, _)| &text[start..])
}

/// Describes the value for an error message.
impl fmt::Display for Yaml {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => f.write_str("nothing"),
            Self::Text(text) => f.write_str(&super::quoted(text)),
            Self::List(items) => write!(f, "a list of {}", items.len()),
            Self::Map(_) => f.write_str("a block of keys"),
        }
    }
}

#[derive(Clone, Copy)]
struct Builder<'a> {
    room: &'a Cell<usize>,
}

impl Builder<'_> {
    fn spend<E: de::Error>(self, amount: usize) -> Result<(), E> {
        let left = self.room.get().checked_sub(amount);
        self.room.set(left.ok_or_else(|| E::custom("its aliases expand past the limit of 2 MiB"))?);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Yaml;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Yaml, D::Error> {
        self.spend(2)?;
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_as_text {
    ($($method:ident: $scalar:ty),*) => {$(
        fn $method<E: de::Error>(self, value: $scalar) -> Result<Yaml, E> {
            self.visit_str(&format!("{value:?}"))
        }
    )*};
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = Yaml;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value, a list or a block of keys")
    }

    visit_as_text!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64);

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Yaml, E> {
        self.spend(text.len())?;
        Ok(Yaml::Text(text.to_owned()))
    }

    fn visit_unit<E>(self) -> Result<Yaml, E> {
        Ok(Yaml::Empty)
    }

    fn visit_none<E>(self) -> Result<Yaml, E> {
        Ok(Yaml::Empty)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Yaml, A::Error> {
        let items = std::iter::from_fn(|| access.next_element_seed(self).transpose());
        items.collect::<Result<_, _>>().map(Yaml::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Yaml, A::Error> {
        let mut entries = Vec::new();
        while let Some(entry) = access.next_entry_seed(self, self)? {
            match entry {
                (Yaml::Text(key), value) => entries.push((key, value)),
                (key, _) => return Err(de::Error::custom(format!("a key must be a name, not {key}"))),
            }
        }
        Ok(Yaml::Map(entries))
    }

    /// A tag, which means nothing in these files.
    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<Yaml, A::Error> {
        access.variant::<de::IgnoredAny>()?.1.newtype_variant_seed(self)
    }
}
