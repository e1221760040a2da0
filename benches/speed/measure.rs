//! Timing, memory, and the tables that they are printed in.

use std::hint::black_box;
use std::time::Instant;

/// A piece of work's result, and the milliseconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    let result = black_box(work());
    (result, began.elapsed().as_secs_f64() * 1e3)
}

/// Milliseconds, one for each case.
#[derive(Clone, Default)]
pub struct Times(pub Vec<f64>);

impl Times {
    /// Keeps each case's best time over the rounds, which sheds what other processes took.
    pub fn record(&mut self, case: usize, milliseconds: f64) {
        self.0.resize(self.0.len().max(case + 1), f64::INFINITY);
        self.0[case] = self.0[case].min(milliseconds);
    }

    fn quantile(&self, part: f64) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        let place = (sorted.len().max(1) - 1) as f64 * part;
        let at = |index: f64| sorted.get(index as usize).copied().unwrap_or(f64::NAN);
        at(place.floor()) + (at(place.ceil()) - at(place.floor())) * place.fract()
    }

    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    pub fn p95(&self) -> f64 {
        self.quantile(0.95)
    }
}

impl FromIterator<f64> for Times {
    fn from_iter<I: IntoIterator<Item = f64>>(times: I) -> Self {
        Self(times.into_iter().collect())
    }
}

pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

/// A figure of `/proc/self/status`, such as `VmHWM`, in megabytes.
pub fn megabytes(key: &str) -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes =
        status.lines().find(|line| line.starts_with(key)).and_then(|line| line.split_whitespace().nth(1)?.parse().ok());
    kibibytes.unwrap_or(f64::NAN) * 1024.0 / 1e6
}

/// Starts a Markdown table. `columns` are separated by ` | `.
pub fn table(title: &str, columns: &str) {
    println!("\n## {title}\n\n| {columns} |\n|{}", "---|".repeat(columns.split('|').count()));
}

/// Prints a row of it, with three significant digits to a figure.
pub fn row(name: &str, figures: &[f64]) {
    let shown = |figure: &f64| match *figure {
        figure if !figure.is_finite() => "-".into(),
        0.0 => "0".into(),
        figure => format!("{figure:.*}", (2.0 - figure.abs().log10().floor()).clamp(0.0, 4.0) as usize),
    };
    println!("| {name} | {} |", figures.iter().map(shown).collect::<Vec<_>>().join(" | "));
}
