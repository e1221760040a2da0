//! The planner's node: messages become the navigator's events, and its outputs messages.
//!
//! No thread that answers ROS ever searches, and nothing locks the map:
//! - the spinner owns the r2r node and runs the short handlers of `inputs`, `sensors`, `services` and `parameters`;
//! - they fill the `inbox` of the `worker`, which owns the navigator and publishes through `outputs`;
//! - `errands` plans for services and actions, the slow ones on side threads;
//! - `explainer` and `snapshot` work on side threads too, each on a copy of the world;
//! - `costmap` encodes and publishes the cost grid on a thread of its own;
//! - tokio, on the main thread, waits for signals and runs the timer of `diagnostics`.

pub mod arguments;
pub mod costmap;
pub mod diagnostics;
pub mod errands;
pub mod explainer;
pub mod inbox;
pub mod inputs;
mod markers;
pub mod outputs;
pub mod parameters;
mod sensors;
pub mod services;
pub mod snapshot;
mod sources;
pub mod worker;

use std::sync::{Arc, Mutex};

use tokio::sync::watch;

use super::runtime::{self, Log, lock};
use crate::Params;
use crate::navigator::{Frames, Stamp};
use diagnostics::Health;
use inbox::Inbox;

const NODE_NAME: &str = "planner";
/// The name with `nav2` set.
const SERVER_NAME: &str = "planner_server";

pub type Spinner = runtime::Spinner<Shared>;

/// What every part of the node can reach, from any thread.
pub struct Shared {
    /// The node's fully qualified name.
    pub name: String,
    pub log: Arc<Log>,
    pub inbox: Inbox,
    pub frames: Frames,
    pub clock: Arc<Mutex<r2r::Clock>>,
    /// The parameters last accepted. The worker's follow through the inbox.
    pub params: watch::Sender<Params>,
    /// The frame of the worker's map.
    pub map_frame: Mutex<String>,
    pub health: Mutex<Health>,
}

impl Shared {
    /// The node's clock: simulated time with `use_sim_time`.
    pub fn now(&self) -> Stamp {
        lock(&self.clock).get_now().unwrap_or_default()
    }

    /// Logs why an input was refused, and notes it for `/diagnostics`.
    pub fn refuse(&self, reason: String) {
        self.log.error(&reason);
        lock(&self.health).note_refusal(reason);
    }

    /// The same for a fault that lasts: `/diagnostics` show it until `subject` is [`mended`](Self::mended).
    pub fn refuse_until_mended(&self, subject: &'static str, reason: String) {
        lock(&self.health).faults.insert(subject, reason.clone());
        self.refuse(reason);
    }

    pub fn mended(&self, subject: &'static str) {
        lock(&self.health).faults.remove(subject);
    }
}
