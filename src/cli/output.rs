//! Standard output as text or JSON, and what goes to standard error.

use std::fmt::Arguments;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde::Serialize;

use crate::Plan;

pub(super) struct Output {
    pub is_json: bool,
    stdout: BufWriter<StdoutLock<'static>>,
}

impl Output {
    pub fn new(is_json: bool) -> Self {
        Self { is_json, stdout: BufWriter::new(io::stdout().lock()) }
    }

    pub fn json_line(&mut self, value: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.stdout, value)?;
        writeln!(self.stdout)
    }

    /// One line of a list of names and values.
    pub fn field(&mut self, name: &str, value: impl std::fmt::Display) -> io::Result<()> {
        writeln!(self.stdout, "{name:<15} {value}")
    }

    /// The head of a table of plans, whose first column is `label`. JSON has none.
    pub fn plan_header(&mut self, label: &str) -> io::Result<()> {
        if self.is_json {
            return Ok(());
        }
        self.table_row([label, "status", "grid_cost", "length", "expanded", "planning_ms", "fallback"])
    }

    pub fn plan_row(&mut self, label: &str, plan: &Plan) -> io::Result<()> {
        if self.is_json {
            self.json_line(plan)?;
        } else {
            let metres = |value: f64| if plan.poses.is_empty() { "-".into() } else { format!("{value:.3}") };
            self.table_row([
                label,
                &plan.status.to_string(),
                &metres(plan.grid_cost),
                &metres(plan.length),
                &plan.expanded.to_string(),
                &format!("{:.3}", plan.planning_ms),
                &fallbacks(plan),
            ])?;
        }
        self.flush()
    }

    fn table_row(&mut self, [label, status, cost, length, expanded, time, fallback]: [&str; 7]) -> io::Result<()> {
        writeln!(self.stdout, "{label:<14} {status:<17} {cost:>10} {length:>10} {expanded:>10} {time:>11}  {fallback}")
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stdout.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush()
    }
}

pub(super) fn fallbacks(plan: &Plan) -> String {
    let names: Vec<_> = plan.fallback.iter().map(ToString::to_string).collect();
    if names.is_empty() { "-".into() } else { names.join(",") }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic when that is closed.
pub(super) fn tell(line: Arguments) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// A progress bar on standard error, if that is a terminal, once a run has proved long.
pub(super) struct ProgressMeter {
    bar: ProgressBar,
    /// Until the bar is shown.
    due: Option<Instant>,
}

impl ProgressMeter {
    pub fn new(steps: usize) -> Self {
        let bar = ProgressBar::with_draw_target(Some(steps as u64), ProgressDrawTarget::hidden());
        bar.set_style(
            ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left").expect("the template is valid"),
        );
        Self { bar, due: Some(Instant::now() + Duration::from_millis(500)) }
    }

    /// Counts a step, and prints its result clear of the bar.
    pub fn step(&mut self, print: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        if self.due.take_if(|due| *due <= Instant::now()).is_some() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(1);
        if io::stdout().is_terminal() { self.bar.suspend(print) } else { print() }
    }
}

impl Drop for ProgressMeter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
