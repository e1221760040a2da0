//! What r2r lacks, for any node: an executor that drops nothing, replies that arrive, a log, and a clean exit.

mod log;
mod process;
mod reply;
mod spinner;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use log::Log;
pub use process::{LAST_WORDS, create_context, run_to_end, watch_for_panics};
pub use spinner::{LATCHED, Spinner, Subscriptions};

pub type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// A panic ends the process anyway, and the way out still needs the log and the clock.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
