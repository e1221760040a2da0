//! The built `gridway` command, run as a user runs it.

mod commands;
mod explain;
mod from_nav2;
mod limits;
mod tables;

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

const GRIDWAY: &str = env!("CARGO_BIN_EXE_gridway");

/// A folder to run in, where `maps` leads to the bundled maps.
struct Desk(TempDir);

struct Run {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Desk {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        std::os::unix::fs::symlink(Path::new(env!("CARGO_MANIFEST_DIR")).join("maps"), folder.path().join("maps"))
            .unwrap();
        Self(folder)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.0.path().join(name), contents).unwrap();
        self
    }

    fn run(&self, arguments: &str) -> Run {
        self.shell(&format!("gridway {arguments}"))
    }

    fn shell(&self, script: &str) -> Run {
        let path = format!("{}:{}", Path::new(GRIDWAY).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("bash");
        shell.args(["-o", "pipefail", "-c", script]).current_dir(&self.0).env("PATH", path).env("HOME", self.0.path());
        let Output { status, stdout, stderr } = shell.output().unwrap();
        Run {
            code: status.code(),
            stdout: String::from_utf8(stdout).unwrap(),
            stderr: String::from_utf8(stderr).unwrap(),
        }
    }
}

impl Run {
    #[track_caller]
    fn json(&self, code: i32) -> Vec<Value> {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    fn assert_refused(&self, cause: &str) {
        assert_eq!((self.code, self.stdout.as_str()), (Some(2), ""), "{}", self.stderr);
        assert!(self.stderr.contains(cause), "{:?} lacks {cause:?}", self.stderr);
    }
}
