//! What the readers of users' files share: bounded reading, YAML, and errors that name the file and the cause.

pub mod yaml;

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// A file that could not be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {cause}", path.display().to_string().replace(char::is_control, "\u{fffd}"))]
pub struct FileError {
    /// As the user gave it.
    pub path: PathBuf,
    /// The place in the file, where there is one, and what is wrong there.
    pub cause: String,
}

impl FileError {
    /// An error in the file at `path`.
    pub fn new(path: &Path, cause: impl Display) -> Self {
        // Libraries quote the file in their messages, and its control characters must not reach a terminal.
        Self { path: path.to_owned(), cause: cause.to_string().replace(char::is_control, " ") }
    }
}

/// Hands the text of a file of at most `limit_mib` MiB to `parse`, and adds the path to any error.
pub(crate) fn parse_file<T>(
    path: &Path,
    limit_mib: u64,
    parse: impl FnOnce(&str) -> Result<T, String>,
) -> Result<T, FileError> {
    let open = || {
        let file = File::open(expand_home(path))?;
        check_size(file.metadata()?.len(), limit_mib).map(|()| file)
    };
    parse_stream(open().map_err(|error| FileError::new(path, error))?, path, limit_mib, parse)
}

/// The same, where `-` stands for standard input.
pub(crate) fn parse_file_or_stdin<T>(
    path: &Path,
    limit_mib: u64,
    parse: impl FnOnce(&str) -> Result<T, String>,
) -> Result<T, FileError> {
    if path == Path::new("-") {
        parse_stream(std::io::stdin(), "standard input".as_ref(), limit_mib, parse)
    } else {
        parse_file(path, limit_mib, parse)
    }
}

/// A pipe has no length to check beforehand.
fn parse_stream<T>(
    stream: impl Read,
    name: &Path,
    limit_mib: u64,
    parse: impl FnOnce(&str) -> Result<T, String>,
) -> Result<T, FileError> {
    let mut bytes = Vec::new();
    let size = stream.take((limit_mib << 20) + 1).read_to_end(&mut bytes);
    size.and_then(|size| check_size(size as u64, limit_mib)).map_err(|error| FileError::new(name, error))?;
    parse(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|cause| FileError::new(name, cause))
}

fn check_size(bytes: u64, limit_mib: u64) -> std::io::Result<()> {
    if bytes > limit_mib << 20 {
        return Err(std::io::Error::other(format!("the file is past the limit of {limit_mib} MiB")));
    }
    Ok(())
}

/// Shells leave the `~` alone in `map_file:=~/map.yaml`.
pub(crate) fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

/// The lines that hold anything, trimmed and numbered from 1, whichever system's line ends they have.
pub(crate) fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines.map(str::trim)).filter(|(_, line)| !line.is_empty())
}

/// A user's text for a message: in quotes, escaped, and cut short if it is long.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The words that ROS takes for true and false.
pub(crate) fn parse_switch(word: &str) -> Option<bool> {
    match word.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "y" | "on" => Some(true),
        "false" | "no" | "n" | "off" => Some(false),
        _ => None,
    }
}

/// How many keystrokes apart a typed name is from a known one, letter case aside.
pub(crate) fn slips_between(typed: &str, known: &str) -> usize {
    let typed: String = typed.chars().take(100).collect();
    strsim::osa_distance(&typed.to_lowercase(), known)
}

/// Whether a name is so near a known one that it can hardly mean anything else.
pub(crate) fn is_misspelling(typed: &str, known: &str) -> bool {
    typed != known && slips_between(typed, known) <= known.len() / 6
}
