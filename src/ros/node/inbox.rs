//! The worker's queue, which stays bounded however fast input comes and however long a search takes.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::errands::Errand;
use super::outputs::Outputs;
use crate::navigator::{Backlog, Event, Locator, Navigator, Placed, Stamp};
use crate::ros::runtime::lock;
use crate::{Failure, Scene};

/// Past this the search is interrupted and the sender waits, so that no patch is lost.
const MAX_BYTES: usize = 64 << 20;
const MAX_READINGS_OF_A_SENSOR: usize = 4;
pub const MAX_JOBS: usize = 1000;

/// Something short that runs in order with the events.
pub type Command = Box<dyn FnOnce(&mut Navigator, &mut Outputs) + Send>;

/// A request for a path. When its turn comes, it says what to plan, or is over at once.
pub type Job = Box<dyn FnOnce(&Navigator, &mut Outputs) -> Option<Errand> + Send>;

/// A question that changes nothing, and so can be answered in mid-search.
pub type Look = Box<dyn FnOnce(&View) + Send>;

/// What a [`Look`] sees: all that came before it.
#[cfg_attr(not(feature = "nav2"), allow(dead_code))]
pub struct View<'a> {
    pub scene: &'a Scene,
    pub locator: &'a Locator,
    pub frame: &'a str,
    pub lack: Option<&'a Failure>,
    pub now: Stamp,
}

pub enum Input {
    Event(Event),
    Command(Command),
}

/// One round of the worker's.
pub struct Work {
    pub inputs: VecDeque<Input>,
    pub looks: Vec<Look>,
    pub job: Option<Job>,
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
    /// The size of the events, but for the one map and the one mask.
    bytes: usize,
    backlog: Backlog,
    last_goal: Option<Placed>,
    looks: Vec<Look>,
    jobs: VecDeque<Job>,
    is_closed: bool,
}

impl Inbox {
    pub fn send(&self, event: Event) {
        let is_full = |queue: &mut Queue| queue.bytes > MAX_BYTES && !queue.is_closed;
        let mut queue = self.emptied.wait_while(lock(&self.queue), is_full).unwrap_or_else(PoisonError::into_inner);
        if !queue.make_way_for(&event) {
            return;
        }
        let (backlog, bytes) = match &event {
            Event::Goal(goal) if queue.last_goal.replace(goal.clone()).as_ref() == Some(goal) => {
                (Backlog::Changes, goal.frame.len())
            }
            Event::Goal(goal) => (Backlog::Orders, goal.frame.len()),
            Event::Params(_) => (Backlog::Orders, size_of::<crate::Params>()),
            Event::Click(click) => (Backlog::Changes, click.frame.len()),
            Event::InvalidGoal(reason) => (Backlog::Changes, reason.len()),
            Event::Patch(patch) => (Backlog::Changes, patch.frame.len() + patch.data.data.len()),
            Event::Reading(reading) => (Backlog::Changes, reading.bytes()),
            Event::Map(_) | Event::Keepout(_) | Event::KeepoutAnnounced => (Backlog::Changes, 0),
        };
        queue.bytes += bytes + size_of::<Input>();
        let backlog = if queue.bytes > MAX_BYTES { Backlog::Stop } else { backlog };
        self.push(queue, Input::Event(event), backlog);
    }

    pub fn command(&self, command: impl FnOnce(&mut Navigator, &mut Outputs) + Send + 'static) {
        self.push(lock(&self.queue), Input::Command(Box::new(command)), Backlog::Changes);
    }

    /// A command that ends the search for the active goal.
    pub fn interrupt(&self, command: impl FnOnce(&mut Navigator, &mut Outputs) + Send + 'static) {
        self.push(lock(&self.queue), Input::Command(Box::new(command)), Backlog::Stop);
    }

    #[cfg(feature = "nav2")]
    pub fn look(&self, look: impl FnOnce(&View) + Send + 'static) {
        lock(&self.queue).looks.push(Box::new(look));
        self.filled.notify_one();
    }

    /// Refuse a request past [`MAX_JOBS`] of these, rather than submit it.
    pub fn jobs_waiting(&self) -> usize {
        lock(&self.queue).jobs.len()
    }

    pub fn submit(&self, job: impl FnOnce(&Navigator, &mut Outputs) -> Option<Errand> + Send + 'static) {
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

    /// The looks that wait, or `None` if they must wait for inputs that came too.
    pub fn take_looks(&self) -> Option<Vec<Look>> {
        let mut queue = lock(&self.queue);
        (queue.inputs.is_empty() || queue.looks.is_empty()).then(|| std::mem::take(&mut queue.looks))
    }

    /// Waits up to `timeout` for work, then takes every input and look and, if one is wanted, the oldest job. Returns
    /// `None` once closed.
    pub fn take(&self, timeout: Duration, wants_job: bool) -> Option<Work> {
        let is_idle = |queue: &mut Queue| {
            queue.inputs.is_empty()
                && queue.looks.is_empty()
                && (!wants_job || queue.jobs.is_empty())
                && !queue.is_closed
        };
        let waited = self.filled.wait_timeout_while(lock(&self.queue), timeout, is_idle);
        let mut queue = waited.unwrap_or_else(PoisonError::into_inner).0;
        if queue.is_closed {
            return None;
        }
        if queue.bytes > MAX_BYTES {
            self.emptied.notify_all();
        }
        (queue.bytes, queue.backlog) = (0, Backlog::Empty);
        let job = if wants_job { queue.jobs.pop_front() } else { None };
        Some(Work { inputs: std::mem::take(&mut queue.inputs), looks: std::mem::take(&mut queue.looks), job })
    }

    fn push(&self, mut queue: MutexGuard<'_, Queue>, input: Input, backlog: Backlog) {
        if !queue.is_closed {
            queue.inputs.push_back(input);
            queue.backlog = queue.backlog.max(backlog);
            drop(queue);
            self.filled.notify_one();
        }
    }
}

impl Queue {
    /// Drops the map, mask or reading that `new` replaces. Returns false for a map that is here already: queued again,
    /// it would undo the patches behind it.
    fn make_way_for(&mut self, new: &Event) -> bool {
        let events = self.inputs.iter().enumerate().filter_map(|(index, input)| match input {
            Input::Event(event) => Some((index, event)),
            Input::Command(_) => None,
        });
        let replaced = match new {
            Event::Map(map) if events.clone().any(|(_, old)| matches!(old, Event::Map(old) if old == map)) => {
                return false;
            }
            Event::Map(_) | Event::Keepout(_) => {
                events.clone().find(|(_, old)| std::mem::discriminant(*old) == std::mem::discriminant(new))
            }
            Event::Reading(reading) => events
                .filter(|(_, old)| matches!(old, Event::Reading(old) if old.is_from_same_sensor(reading)))
                .nth_back(MAX_READINGS_OF_A_SENSOR - 1),
            _ => None,
        };
        if let Some(Input::Event(Event::Reading(old))) =
            replaced.map(|(index, _)| index).and_then(|index| self.inputs.remove(index))
        {
            self.bytes -= old.bytes() + size_of::<Input>();
        }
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
        inbox.take(Duration::from_secs(30), false).unwrap().inputs.into_iter().map(value).collect()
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
