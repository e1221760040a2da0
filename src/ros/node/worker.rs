//! The thread that owns the navigator, and so the map.

use std::time::Duration;

use tokio::sync::oneshot;

use super::costmap::Feed;
use super::errands::Errands;
use super::inbox::{Input, View, Work};
use super::outputs::Outputs;
use crate::navigator::{Host, Navigator};
use crate::ros::runtime::{Result, lock};

/// Keeps the diagnostics current.
const IDLE_TICK: Duration = Duration::from_millis(250);

struct Worker {
    navigator: Navigator,
    outputs: Outputs,
    costmap: Feed,
    errands: Errands,
}

/// The receiver completes when the worker has stopped in good order, and fails if it panicked.
pub fn spawn(navigator: Navigator, outputs: Outputs, costmap: Feed) -> Result<oneshot::Receiver<()>> {
    let (stopped, receiver) = oneshot::channel();
    std::thread::Builder::new().name("worker".into()).spawn(move || {
        Worker { navigator, outputs, costmap, errands: Errands::default() }.run();
        stopped.send(()).ok();
    })?;
    Ok(receiver)
}

impl Worker {
    fn run(&mut self) {
        let shared = self.outputs.shared.clone();
        // A follower may still have the path of a node that was killed.
        self.outputs.publish(self.navigator.frame(), &[]);
        while let Some(work) = shared.inbox.take(self.time_to_sleep(), self.errands.has_room()) {
            self.work_on(work);
        }
        self.navigator.cancel("the node is shutting down", &mut self.outputs);
    }

    fn work_on(&mut self, Work { inputs, looks, job }: Work) {
        let Self { navigator, outputs, costmap, errands } = self;
        for input in inputs {
            match input {
                Input::Event(event) => navigator.handle(event, outputs),
                Input::Command(command) => command(navigator, outputs),
            }
        }
        navigator.frame().clone_into(&mut lock(&outputs.shared.map_frame));
        outputs.shape = navigator.robot().shape;
        navigator.step(outputs);

        let (now, locator, scene) = (outputs.clock(), navigator.locator(), navigator.planner().scene());
        let lack = navigator.lack(now);
        let view = View { scene, locator: &locator, frame: navigator.frame(), lack: lack.as_ref(), now };
        looks.into_iter().for_each(|look| look(&view));
        lock(&outputs.shared.health).note_state(locator.start(now).err(), lack, navigator.warning(now));

        if let Some(errand) = job.and_then(|job| job(navigator, outputs)) {
            errands.run(errand, navigator, outputs);
        }
        errands.start_side_threads(navigator, outputs);
        outputs.explainer.start_if_due(navigator.planner(), &outputs.shared);
        costmap.copy_a_slice(navigator, now);
    }

    fn time_to_sleep(&self) -> Duration {
        let tick = self.navigator.next_step_in().unwrap_or(IDLE_TICK);
        self.costmap.due_in(&self.navigator).map_or(tick, |due| due.min(tick))
    }
}
