//! The ROS 2 node: messages become the [`Navigator`]'s events, and its outputs messages.
//!
//! No thread that answers ROS ever searches, and nothing locks the map:
//! - `spinner` owns the r2r node and runs the short handlers of `inputs`, `services` and `parameters`;
//! - they fill the `inbox` of the `worker`, which owns the navigator and publishes through `outputs`;
//! - `costmap` encodes and publishes the cost grid on a thread of its own;
//! - tokio, on the main thread, waits for signals and runs the timer of `diagnostics`;
//! - `nav2` adds the planner-server mode and the client of Nav2's controller.

mod arguments;
mod costmap;
mod diagnostics;
pub mod follower;
mod inbox;
mod inputs;
mod log;
mod markers;
mod messages;
#[cfg(feature = "nav2")]
mod nav2;
mod outputs;
mod parameters;
mod reply;
mod services;
mod sources;
mod spinner;
mod worker;

use std::process::ExitCode;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{mpsc, watch};

use crate::Params;
use crate::navigator::{DEFAULT_FRAME, Frames, Navigator, Stamp};
use arguments::Arguments;
use diagnostics::Health;
use inbox::Inbox;
use log::Log;
use outputs::Outputs;
use spinner::Spinner;

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

const NODE_NAME: &str = "planner";
/// The name with `nav2` set.
const SERVER_NAME: &str = "planner_server";
const EXIT_FAILED: u8 = 1;
const EXIT_BAD_INPUT: u8 = 2;
/// How long the worker may take to stop before the node leaves without it.
const STOP_TIMEOUT: Duration = Duration::from_secs(3);
/// The time that DDS is given to deliver the last, empty path.
const LAST_WORDS: Duration = Duration::from_millis(150);

/// What every part of the node can reach, from any thread.
struct Shared {
    /// The node's fully qualified name.
    name: String,
    log: Log,
    inbox: Inbox,
    frames: Frames,
    clock: Arc<Mutex<r2r::Clock>>,
    /// The parameters last accepted. The worker's follow through the inbox.
    params: watch::Sender<Params>,
    /// The frame of the worker's map.
    map_frame: Mutex<String>,
    health: Mutex<Health>,
}

impl Shared {
    /// The node's clock: simulated time with `use_sim_time`.
    fn now(&self) -> Stamp {
        lock(&self.clock).get_now().unwrap_or_default()
    }

    /// Logs why an input was refused, and notes it for `/diagnostics`.
    fn refuse(&self, reason: String) {
        self.log.error(&reason);
        lock(&self.health).note_refusal(reason);
    }
}

/// Runs the node until a signal ends it (status 0), a thread fails (1), or its arguments are refused (2).
pub fn main() -> ExitCode {
    run_to_end("gridway_node", run())
}

fn run_to_end(program: &str, work: impl Future<Output = Result<ExitCode>>) -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(Into::into).and_then(|runtime| runtime.block_on(work)).unwrap_or_else(|error| {
        eprintln!("{program}: {error}");
        ExitCode::from(EXIT_BAD_INPUT)
    })
}

async fn run() -> Result<ExitCode> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let arguments = Arguments::from_env()?;
    let mut node = r2r::Node::create(create_context()?, arguments.node_name(), "")?;
    let mut failures = watch_for_panics();
    let (name, log) = (node.fully_qualified_name()?, Log::new(&mut node)?);
    let settings = arguments.settings_for(&name, &log)?;

    let shared = Arc::new(Shared {
        name,
        log,
        inbox: Inbox::default(),
        frames: Frames::default(),
        clock: node.get_ros_clock(),
        params: watch::Sender::new(settings.params.clone()),
        map_frame: Mutex::new(DEFAULT_FRAME.to_owned()),
        health: Mutex::default(),
    });
    let navigator = Navigator::new(settings.params.clone(), shared.frames.clone());
    let mut spinner = Spinner::new(node, shared.clone());
    let (mut outputs, is_server) = (Outputs::new(&mut spinner)?, settings.params.nav2);
    let costmap_topic = if is_server { "global_costmap/costmap" } else { "costmap" };
    let mut costmap_sinks = vec![costmap::for_rviz(&mut spinner, costmap_topic)?];
    inputs::listen(&mut spinner, &arguments)?;
    if !is_server {
        inputs::listen_for_goals(&mut spinner)?;
    }
    services::serve(&mut spinner)?;
    let setter = parameters::serve(&mut spinner, arguments, settings)?;
    let leave_nav2 = nav2::start(&mut spinner, &mut outputs, &mut costmap_sinks, &setter)?;
    diagnostics::publish(&mut spinner)?;

    let stop_follower = outputs.emergency_stop();
    let stopped = worker::spawn(navigator, outputs, costmap::Feed::spawn(costmap_sinks)?)?;
    let spinning = spinner.spawn()?;

    let mut failure = tokio::select! {
        _ = interrupt.recv() => None,
        _ = terminate.recv() => None,
        failure = failures.recv() => failure,
    };
    leave_nav2();
    shared.inbox.close();
    if !matches!(tokio::time::timeout(STOP_TIMEOUT, stopped).await, Ok(Ok(()))) {
        stop_follower();
        failure.get_or_insert_with(|| "the worker did not stop".into());
    }
    if let Some(failure) = &failure {
        shared.log.fatal(&format!("exiting after an internal failure: {failure}"));
    }
    tokio::time::sleep(LAST_WORDS).await;
    spinning.stop();
    Ok(if failure.is_some() { ExitCode::from(EXIT_FAILED) } else { ExitCode::SUCCESS })
}

#[cfg(not(feature = "nav2"))]
mod nav2 {
    use super::{Outputs, Result, Spinner};

    pub fn start<S, P>(spinner: &mut Spinner, _: &mut Outputs, _: &mut S, _: &P) -> Result<fn()> {
        let params = spinner.shared.params.borrow();
        if params.nav2 || !params.follow_path_action.is_empty() || !params.keepout_info_topic.is_empty() {
            return Err("nav2, follow_path_action and keepout_info_topic need a build with `--features nav2`".into());
        }
        Ok(|| {})
    }
}

/// r2r panics when rcl refuses the arguments, which is the user's slip and no fault of the program.
fn create_context() -> Result<r2r::Context> {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(|panic| {
        let cause = panic.payload().downcast_ref::<String>().map_or("", String::as_str);
        eprintln!("gridway_node: ROS could not start: {cause}");
        std::process::exit(EXIT_BAD_INPUT.into());
    }));
    let context = r2r::Context::create();
    std::panic::set_hook(usual);
    Ok(context?)
}

/// A panic on any thread must end the process: a node that is up but silent is never respawned.
fn watch_for_panics() -> mpsc::UnboundedReceiver<String> {
    let (sender, receiver) = mpsc::unbounded_channel();
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        usual(panic);
        sender.send(panic.to_string()).ok();
    }));
    receiver
}

/// A panic ends the process anyway, and the way out still needs the log and the clock.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
