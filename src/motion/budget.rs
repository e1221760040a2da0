//! The time that a plan may take, and the work that it has done.

use std::ops::ControlFlow;
use std::time::Instant;

use crate::status::{Failure, Status};

/// Expansions of a plain search between two looks at the clock.
const EXPANSIONS_PER_POLL: u64 = 256;

pub(crate) struct Budget<'a> {
    began: Instant,
    max_seconds: f64,
    keep_going: &'a mut dyn FnMut() -> bool,
    is_cancelled: bool,
    steps: u64,
    pub expanded: u64,
}

impl<'a> Budget<'a> {
    pub fn new(max_seconds: f64, keep_going: &'a mut dyn FnMut() -> bool) -> Self {
        Self { began: Instant::now(), max_seconds, keep_going, is_cancelled: false, steps: 0, expanded: 0 }
    }

    pub fn seconds(&self) -> f64 {
        self.began.elapsed().as_secs_f64()
    }

    pub fn allows_more(&mut self) -> bool {
        self.is_cancelled = self.is_cancelled || !(self.keep_going)();
        !self.is_cancelled && self.seconds() <= self.max_seconds
    }

    /// Counts a small piece of work, and now and then looks at the clock.
    #[inline]
    pub fn step(&mut self) -> ControlFlow<()> {
        self.steps += 1;
        let is_over = self.steps.is_multiple_of(EXPANSIONS_PER_POLL) && !self.allows_more();
        if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Why the work was stopped.
    pub fn spent(&self) -> Failure {
        if self.is_cancelled {
            Failure::new(Status::Cancelled, "the search was interrupted")
        } else {
            Failure::new(Status::Timeout, format!("no answer within max_planning_time ({} s)", self.max_seconds))
        }
    }
}
