//! The thread that owns the navigator, and so the map and every search.

use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::costmap::Feed;
use super::inbox::{Input, Job, JobState};
use super::outputs::Outputs;
use crate::navigator::{Backlog, GRACE, Navigator};
use crate::ros::runtime::{Result, lock};

/// Keeps the diagnostics current.
const IDLE_TICK: Duration = Duration::from_millis(250);

struct Worker {
    navigator: Navigator,
    outputs: Outputs,
    costmap: Feed,
    /// The job in hand, with how long it may keep inputs waiting. That doubles each time, so it always finishes.
    job: Option<(Job, Duration)>,
}

/// The receiver completes when the worker has stopped in good order, and fails if it panicked.
pub fn spawn(navigator: Navigator, outputs: Outputs, costmap: Feed) -> Result<oneshot::Receiver<()>> {
    let (stopped, receiver) = oneshot::channel();
    std::thread::Builder::new().name("worker".into()).spawn(move || {
        Worker { navigator, outputs, costmap, job: None }.run();
        stopped.send(()).ok();
    })?;
    Ok(receiver)
}

impl Worker {
    fn run(&mut self) {
        let shared = self.outputs.shared.clone();
        while let Some((inputs, job)) = shared.inbox.take(self.time_to_sleep(), self.job.is_none()) {
            for input in inputs {
                match input {
                    Input::Event(event) => self.navigator.handle(event, &mut self.outputs),
                    Input::Command(command) => command(&mut self.navigator, &mut self.outputs),
                }
            }
            self.navigator.frame().clone_into(&mut lock(&shared.map_frame));
            lock(&shared.health).lack = self.navigator.start(shared.now()).err();
            self.navigator.step(&mut self.outputs);
            lock(&shared.health).sensor_warning = self.navigator.sensor_warning(&self.outputs);
            if let Some((job, patience)) = self.job.take().or(job.map(|job| (job, GRACE))) {
                self.work_on(job, patience);
            }
            self.costmap.copy_a_slice(&self.navigator, shared.now());
        }
        self.navigator.cancel("the node is shutting down", &mut self.outputs);
    }

    fn time_to_sleep(&self) -> Duration {
        if self.job.is_some() {
            return Duration::ZERO;
        }
        let tick = self.navigator.next_step_in().unwrap_or(IDLE_TICK);
        self.costmap.due_in(&self.navigator).map_or(tick, |due| due.min(tick))
    }

    fn work_on(&mut self, mut job: Job, patience: Duration) {
        let (shared, began) = (self.outputs.shared.clone(), Instant::now());
        let mut keep_going = || match shared.inbox.backlog() {
            Backlog::Empty => true,
            Backlog::Changes | Backlog::Orders => began.elapsed() < patience,
            Backlog::Stop => false,
        };
        if job(&mut self.navigator, &mut self.outputs, &mut keep_going) == JobState::Interrupted {
            self.job = Some((job, if began.elapsed() < patience { patience } else { patience * 2 }));
        }
    }
}
