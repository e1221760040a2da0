//! `gridway from-nav2`.

use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use super::Error;
use super::options::Options;
use super::output::{Output, tell};
use crate::config::Verdict;

/// Print gridway's parameter file for a Nav2 one, and say what will differ
///
/// The verdict is `same` if nothing that bears on paths is lost, `differs` if paths will differ as the notes say, and
/// `blind` if an obstacle source, a layer or a zone cannot be honoured. The exit status is then 1.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gridway from-nav2 nav2_params.yaml --namespace robot1 > gridway.yaml")]
pub(super) struct Args {
    /// A Nav2 parameter file
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// The robot's namespace; by default the one that the file is written for
    #[arg(long, value_name = "NS")]
    namespace: Option<String>,
}

impl Args {
    pub fn run(self, options: &Options, out: &mut Output) -> Result<bool, Error> {
        if options.changes_params() {
            return Err(Error::Usage("from-nav2 takes gridway's own parameters from `gridway:` under planner_server"));
        }
        let file = options.open(&self.file)?;
        let namespace = self.namespace.or_else(|| file.sole_namespace()).unwrap_or_default();
        let translation = file.translate(&namespace)?;
        let verdict = translation.verdict;
        if out.is_json {
            let params: serde_json::Map<_, _> =
                translation.params().into_iter().map(|(name, value)| (name, json!(value))).collect();
            out.json_line(&json!({
                "verdict": verdict.to_string(),
                "params": params,
                "notes": translation.notes,
                "costmap_node": translation.costmap_node,
            }))?;
        } else {
            tell(format_args!("verdict: {verdict}"));
            translation.notes.iter().for_each(|note| tell(format_args!("- {note}")));
            write!(out, "# From a Nav2 file, with the verdict `{verdict}`.\n{}", translation.to_yaml())?;
        }
        Ok(verdict != Verdict::Blind)
    }
}
