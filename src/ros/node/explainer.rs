//! Finds out why there is no path, on a side thread and after the empty path has gone out.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Shared;
use crate::Planner;
use crate::explain::{Explanation, why_no_path};
use crate::map::Pose;

/// While the world keeps changing, the explanation is renewed at most this often.
const LEAST_PAUSE: Duration = Duration::from_secs(1);
/// The pause after one is also this many times what it took.
const PAUSE_FACTOR: u32 = 4;

/// The part of a request that has no path.
#[derive(Clone)]
pub struct BlockedLeg {
    pub start: Pose,
    pub goal: Pose,
    pub profile: Option<String>,
}

#[derive(Default)]
pub struct Explainer {
    /// The thread that explains it holds a weak reference, and stops when it is gone.
    blocked: Option<Arc<BlockedLeg>>,
    /// The same leg as it was last planned, unless that is explained or being explained.
    due: Option<BlockedLeg>,
    is_busy: bool,
    not_before: Option<Instant>,
    pub explanation: Option<Explanation>,
}

impl Explainer {
    /// Is told of every outcome. An explanation stands for as long as its goal has no path.
    pub fn note(&mut self, leg: Option<BlockedLeg>) {
        let is_same = |(old, new): (&BlockedLeg, &BlockedLeg)| (old.goal, &old.profile) == (new.goal, &new.profile);
        if !self.blocked.as_deref().zip(leg.as_ref()).is_some_and(is_same) {
            (self.blocked, self.explanation, self.not_before) = (leg.clone().map(Arc::new), None, None);
        }
        self.due = leg;
    }

    pub fn start_if_due(&mut self, planner: &Planner, shared: &Arc<Shared>) {
        let may_start = !self.is_busy && self.not_before.is_none_or(|time| time <= Instant::now());
        let (Some(leg), Some(blocked)) = (self.due.take_if(|_| may_start), &self.blocked) else { return };
        let (planner, shared, wanted) = (planner.fork(), shared.clone(), Arc::downgrade(blocked));
        self.is_busy = true;
        std::thread::spawn(move || {
            let (began, mut is_wanted) = (Instant::now(), || wanted.strong_count() > 0);
            let found = why_no_path(&planner, leg.profile.as_deref(), leg.start, leg.goal, &mut is_wanted);
            let pause = LEAST_PAUSE.max(began.elapsed() * PAUSE_FACTOR);
            shared.inbox.command(move |_, outputs| {
                outputs.explainer.is_busy = false;
                if wanted.strong_count() > 0 {
                    outputs.explainer.not_before = Some(Instant::now() + pause);
                    outputs.explain(found);
                }
            });
        });
    }
}
