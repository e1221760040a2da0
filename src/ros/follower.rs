//! The node `follower`: `plan` and `odom` in, `cmd_vel` out. The steering is [`Follower`]'s.
//!
//! The odometry must be in the path's frame, as a simulator can give it. Each pose is answered with a command, so the
//! node needs no clock of its own.

use std::process::ExitCode;
use std::sync::PoisonError;
use std::time::{Duration, Instant};

use futures::{FutureExt, StreamExt};
use r2r::geometry_msgs::msg::{Twist, Vector3};
use r2r::nav_msgs::msg::{Odometry, Path};
use r2r::{ParameterValue, QosProfile};
use tokio::signal::unix::{SignalKind, signal};

use super::messages;
use super::runtime::{LAST_WORDS, LATCHED, Log, Result, create_context, run_to_end};
use crate::follower::{Follower, Velocity};
use crate::navigator::flattened;

const SPIN: Duration = Duration::from_millis(50);
/// Without a pose for this long, the robot is stopped.
const POSE_TIMEOUT: Duration = Duration::from_millis(500);

/// Runs the follower until a signal ends it, and leaves the robot stopped.
pub fn main() -> ExitCode {
    run_to_end("gridway_follower", run())
}

async fn run() -> Result<ExitCode> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut node = r2r::Node::create(create_context()?, "follower", "")?;
    let mut driver = Driver {
        log: Log::new(&mut node)?,
        commands: node.create_publisher("cmd_vel", QosProfile::default())?,
        follower: Follower::default(),
        keeps_headings: is_shaped_or_steered(&node),
        frame: None,
        last_pose: None,
    };
    let mut paths = node.subscribe::<Path>("plan", LATCHED)?;
    let mut poses = node.subscribe::<Odometry>("odom", QosProfile::sensor_data().keep_last(1))?;
    while interrupt.recv().now_or_never().is_none() && terminate.recv().now_or_never().is_none() {
        node.spin_once(SPIN);
        if let Some(Some(path)) = paths.next().now_or_never() {
            driver.take_path(&path);
        }
        if let Some(Some(odometry)) = poses.next().now_or_never() {
            driver.take_pose(&odometry);
        }
        if driver.last_pose.take_if(|last| last.elapsed() > POSE_TIMEOUT).is_some() {
            driver.send(Velocity::default());
        }
        // Lets tokio notice a signal.
        tokio::task::yield_now().await;
    }
    driver.send(Velocity::default());
    tokio::time::sleep(LAST_WORDS).await;
    Ok(ExitCode::SUCCESS)
}

/// By the planner's own two parameters, so that one file serves both nodes.
fn is_shaped_or_steered(node: &r2r::Node) -> bool {
    let params = node.params.lock().unwrap_or_else(PoisonError::into_inner);
    let given = ["footprint", "min_turning_radius"].into_iter().filter_map(|name| params.get(name));
    given.map(|parameter| &parameter.value).any(|value| match value {
        ParameterValue::String(corners) => corners.contains(','),
        ParameterValue::Double(radius) => *radius > 0.0,
        ParameterValue::Integer(radius) => *radius > 0,
        _ => false,
    })
}

struct Driver {
    log: Log,
    commands: r2r::Publisher<Twist>,
    follower: Follower,
    keeps_headings: bool,
    /// The path's frame, once there has been a path.
    frame: Option<String>,
    last_pose: Option<Instant>,
}

impl Driver {
    fn take_path(&mut self, path: &Path) {
        let poses = path.poses.iter().map(|at| messages::placed(&path.header, &at.pose).map(|at| flattened(&at.pose)));
        let poses = poses.collect::<Result<Vec<_>, _>>().unwrap_or_else(|error| {
            self.log.error(&format!("stopping, because the path is unusable: {error}"));
            Vec::new()
        });
        if poses.is_empty() {
            self.send(Velocity::default());
        }
        self.frame = Some(messages::frame_name(&path.header.frame_id));
        self.follower = if self.keeps_headings { Follower::keeping_headings(poses) } else { Follower::new(poses) };
    }

    fn take_pose(&mut self, odometry: &Odometry) {
        let Some(frame) = &self.frame else { return };
        self.last_pose = Some(Instant::now());
        let cause = match messages::placed(&odometry.header, &odometry.pose.pose) {
            Ok(robot) if robot.frame == *frame => {
                let velocity = self.follower.steer(flattened(&robot.pose));
                return self.send(velocity);
            }
            Ok(robot) => format!("it is in the frame {:?} and the path in {frame:?}", robot.frame),
            Err(error) => error.to_string(),
        };
        self.log.error(&format!("stopping, because the odometry is unusable: {cause}"));
        self.send(Velocity::default());
    }

    fn send(&self, Velocity { forward, turn }: Velocity) {
        let twist =
            Twist { linear: Vector3 { x: forward, y: 0.0, z: 0.0 }, angular: Vector3 { x: 0.0, y: 0.0, z: turn } };
        self.log.sent("a command", self.commands.publish(&twist));
    }
}
