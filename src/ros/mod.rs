//! The ROS 2 programs. This file puts the planner's node together from:
//! - `runtime`, which is what r2r lacks;
//! - `node`, the topics and services around a [`Navigator`];
//! - `nav2`, which adds the planner-server mode and the client of Nav2's controller.

pub mod follower;
mod messages;
#[cfg(feature = "nav2")]
mod nav2;
mod node;
mod runtime;

use std::process::ExitCode;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;

use crate::navigator::{DEFAULT_FRAME, Frames, Navigator};
use node::arguments::Arguments;
use node::inbox::Inbox;
use node::outputs::Outputs;
use node::{Shared, Spinner, costmap, diagnostics, inputs, parameters, services, snapshot, worker};
use runtime::{LAST_WORDS, Log, Result, create_context, run_to_end, watch_for_panics};

const EXIT_FAILED: u8 = 1;
/// How long the worker may take to stop before the node leaves without it.
const STOP_TIMEOUT: Duration = Duration::from_secs(3);

/// Runs the node until a signal ends it (status 0), a thread fails (1), or its arguments are refused (2).
pub fn main() -> ExitCode {
    run_to_end("gridway_node", run())
}

async fn run() -> Result<ExitCode> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let arguments = Arguments::from_env()?;
    let mut node = r2r::Node::create(create_context()?, arguments.node_name(), "")?;
    let mut failures = watch_for_panics();
    let (name, log) = (node.fully_qualified_name()?, Arc::new(Log::new(&mut node)?));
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
    let mut spinner = Spinner::new(node, shared.log.clone(), shared.clone());
    spinner.every(Duration::ZERO, |Spinner { shared, .. }| shared.frames.observe_clock(shared.now()));
    let (mut outputs, is_server) = (Outputs::new(&mut spinner)?, settings.params.nav2);
    let costmap_topic = if is_server { "global_costmap/costmap" } else { "costmap" };
    let mut costmap_sinks = vec![costmap::for_rviz(&mut spinner, costmap_topic)?];
    inputs::listen(&mut spinner, &arguments)?;
    if !is_server {
        inputs::listen_for_goals(&mut spinner)?;
    }
    services::serve(&mut spinner)?;
    snapshot::serve(&mut spinner)?;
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
