//! The worker's queue, which stays bounded however fast input comes and however long a search takes.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::outputs::Outputs;
use crate::navigator::{Backlog, Event, Navigator};
use crate::ros::runtime::lock;

/// Past this the search is interrupted and the sender waits, so that no patch is lost.
const MAX_BYTES: usize = 64 << 20;
pub const MAX_JOBS: usize = 1000;

/// Something short that cannot wait. It interrupts any search, and runs in order with the events.
pub type Command = Box<dyn FnOnce(&mut Navigator, &mut Outputs) + Send>;

/// A request that may search, passing on the `keep_going` that it is given. If that stops the search, the job
/// returns [`JobState::Interrupted`], and is run again once the navigator has seen to what came.
pub type Job = Box<dyn FnMut(&mut Navigator, &mut Outputs, &mut dyn FnMut() -> bool) -> JobState + Send>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobState {
    Done,
    Interrupted,
}

pub enum Input {
    Event(Event),
    Command(Command),
}

#[derive(Default)]
pub struct Inbox {
    queue: Mutex<Queue>,
    filled: Condvar,
    emptied: Condvar,
}

#[derive(Default)]
struct Queue {
    inputs: VecDeque<Input>,
    /// The size of the inputs, but for the one map and the one mask.
    bytes: usize,
    backlog: Backlog,
    jobs: VecDeque<Job>,
    is_closed: bool,
}

impl Inbox {
    pub fn send(&self, event: Event) {
        let (backlog, bytes) = match &event {
            Event::Goal(goal) => (Backlog::Orders, goal.frame.len()),
            Event::Params(_) => (Backlog::Orders, size_of::<crate::Params>()),
            Event::Click(click) => (Backlog::Changes, click.frame.len()),
            Event::InvalidGoal(reason) => (Backlog::Changes, reason.len()),
            Event::Patch(patch) => (Backlog::Changes, patch.frame.len() + patch.data.data.len()),
            Event::Reading(reading) => (Backlog::Changes, reading.bytes()),
            Event::Map(_) | Event::Keepout(_) => (Backlog::Changes, 0),
        };
        self.push(Input::Event(event), backlog, bytes);
    }

    pub fn command(&self, command: impl FnOnce(&mut Navigator, &mut Outputs) + Send + 'static) {
        self.push(Input::Command(Box::new(command)), Backlog::Stop, 0);
    }

    /// Refuse a request while this is false, rather than submit it.
    pub fn has_room_for_job(&self) -> bool {
        lock(&self.queue).jobs.len() < MAX_JOBS
    }

    pub fn submit(
        &self,
        job: impl FnMut(&mut Navigator, &mut Outputs, &mut dyn FnMut() -> bool) -> JobState + Send + 'static,
    ) {
        lock(&self.queue).jobs.push_back(Box::new(job));
        self.filled.notify_one();
    }

    /// Tells the worker to stop.
    pub fn close(&self) {
        let mut queue = lock(&self.queue);
        (queue.is_closed, queue.backlog) = (true, Backlog::Stop);
        self.filled.notify_one();
        self.emptied.notify_all();
    }

    pub fn backlog(&self) -> Backlog {
        lock(&self.queue).backlog
    }

    /// Waits up to `timeout` for work, then takes every input and, if one is wanted, the oldest job. Returns `None`
    /// once closed.
    pub fn take(&self, timeout: Duration, wants_job: bool) -> Option<(VecDeque<Input>, Option<Job>)> {
        let is_idle = |queue: &mut Queue| queue.inputs.is_empty() && queue.jobs.is_empty() && !queue.is_closed;
        let waited = self.filled.wait_timeout_while(lock(&self.queue), timeout, is_idle);
        let mut queue = waited.unwrap_or_else(PoisonError::into_inner).0;
        if queue.is_closed {
            return None;
        }
        if queue.bytes > MAX_BYTES {
            self.emptied.notify_all();
        }
        (queue.bytes, queue.backlog) = (0, Backlog::Empty);
        Some((std::mem::take(&mut queue.inputs), wants_job.then(|| queue.jobs.pop_front()).flatten()))
    }

    fn push(&self, input: Input, backlog: Backlog, bytes: usize) {
        let is_full = |queue: &mut Queue| queue.bytes > MAX_BYTES && !queue.is_closed;
        let mut queue = self.emptied.wait_while(lock(&self.queue), is_full).unwrap_or_else(PoisonError::into_inner);
        if queue.is_closed || !queue.make_way_for(&input) {
            return;
        }
        queue.inputs.push_back(input);
        queue.bytes += bytes + size_of::<Input>();
        queue.backlog = if queue.bytes > MAX_BYTES { Backlog::Stop } else { queue.backlog.max(backlog) };
        drop(queue);
        self.filled.notify_one();
    }
}

impl Queue {
    /// Drops the map or mask that `input` replaces. Returns false for a map that is here already: queued again, it
    /// would undo the patches behind it.
    fn make_way_for(&mut self, input: &Input) -> bool {
        let Input::Event(new @ (Event::Map(_) | Event::Keepout(_))) = input else { return true };
        if let Event::Map(map) = new
            && self.inputs.iter().any(|old| matches!(old, Input::Event(Event::Map(old)) if old == map))
        {
            return false;
        }
        let kind = std::mem::discriminant(new);
        self.inputs.retain(|old| !matches!(old, Input::Event(old) if std::mem::discriminant(old) == kind));
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::{Geometry, OccupancyMap, Patch, Pose};
    use crate::navigator::{Stamp, Stamped};

    fn stamped<T>(data: T) -> Stamped<T> {
        Stamped { frame: String::new(), stamp: Stamp::ZERO, data }
    }

    fn map(value: i8) -> Event {
        let geometry = Geometry::new(1, 1, 1.0, Pose::default()).unwrap();
        Event::Map(stamped(OccupancyMap::new(geometry, vec![value]).unwrap()))
    }

    fn patch(bytes: usize) -> Event {
        Event::Patch(stamped(Patch { x: 0, y: 0, width: 1, height: 1, data: vec![0; bytes] }))
    }

    /// The value of each map, and `None` for each patch.
    fn take(inbox: &Inbox) -> Vec<Option<i8>> {
        let value = |input| if let Input::Event(Event::Map(map)) = input { Some(map.data.data()[0]) } else { None };
        inbox.take(Duration::from_secs(30), false).unwrap().0.into_iter().map(value).collect()
    }

    #[test]
    fn only_the_newest_map_waits_and_a_second_copy_stays_ahead_of_its_patches() {
        let inbox = Inbox::default();
        [map(1), map(2), patch(1), map(2)].into_iter().for_each(|event| inbox.send(event));
        assert_eq!(take(&inbox), [Some(2), None]);
    }

    #[test]
    fn a_full_inbox_stops_the_search_and_holds_the_sender_back() {
        let inbox = Inbox::default();
        inbox.send(patch(MAX_BYTES));
        assert_eq!(inbox.backlog(), Backlog::Stop);
        std::thread::scope(|scope| {
            scope.spawn(|| inbox.send(map(7)));
            std::thread::sleep(Duration::from_millis(50));
            assert_eq!(take(&inbox), [None]);
            assert_eq!(take(&inbox), [Some(7)]);
        });
    }
}
