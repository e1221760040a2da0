//! The files that users bring: maps, parameter files, query tables and scenarios.

mod fuzz;
mod maps;
mod parameters;
mod queries;

use std::fmt::Debug;
use std::path::PathBuf;

use gridway::input::FileError;

/// A temporary folder with a space and an accent in its name.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::Builder::new().prefix("étage 2 ").tempdir().unwrap())
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::write(&path, contents).unwrap();
        path
    }
}

/// The same text as editors and spreadsheets on several systems save it.
fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let others = [text.into(), text.trim_end().into(), text.replace('\n', "\r"), format!("\n{text}\n\n"), windows];
    others.into_iter().map(String::into_bytes).chain([utf16]).collect()
}

#[track_caller]
fn assert_refused(result: Result<impl Debug, FileError>, cause: &str) {
    let message = result.expect_err(cause).to_string();
    assert!(message.contains("étage 2") && message.contains(cause), "{message:?} lacks the file or {cause:?}");
}
