//! Sends each plan to Nav2's controller server as a `FollowPath` goal, and cancels it when the plan is withdrawn.
//!
//! Like the server in `action`, this uses the action's plain services: r2r's client remembers every goal for ever.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use nalgebra::Vector2;
use r2r::action_msgs::msg::GoalInfo;
use r2r::action_msgs::srv::CancelGoal;
use r2r::geometry_msgs::msg::PoseStamped;
use r2r::nav_msgs::msg::Path;
use r2r::nav2_msgs::action::FollowPath::{GetResult, Goal, SendGoal};
use r2r::unique_identifier_msgs::msg::UUID;
use r2r::uuid::Uuid;
use r2r::{Client, Node, QosProfile};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout};

use super::goals::{ABORTED, SUCCEEDED};
use crate::input::quoted;
use crate::map::nearest_part;
use crate::ros::messages;
use crate::ros::node::outputs::Outputs;
use crate::ros::node::{Shared, Spinner};
use crate::ros::runtime::Result;

/// How long the controller is given to answer, and how soon a path that it did not take is offered again.
const PATIENCE: Duration = Duration::from_secs(1);
/// How often a path that only repeats the one being followed goes out, which is how often Nav2's tree sends one.
/// Nearly every scan brings such a path, and at each goal DWB forgets which way it was turning.
const REPEAT_PERIOD: Duration = Duration::from_secs(1);
/// Metres by which a repeat may differ.
const SAME_ROUTE: f64 = 0.05;

struct Controller {
    shared: Arc<Shared>,
    name: String,
    send_goal: Client<SendGoal::Service>,
    get_result: Client<GetResult::Service>,
    cancel_goal: Client<CancelGoal::Service>,
    /// The goals that the controller may be following: the newest, and the one that it replaces.
    out: Vec<UUID>,
    /// The result of the newest.
    result: Option<BoxFuture<'static, r2r::Result<GetResult::Response>>>,
    /// The path last taken, and when.
    taken: (Path, Instant),
}

/// Returns the way to stop the controller at exit.
pub fn start(spinner: &mut Spinner, outputs: &mut Outputs, action: &str) -> Result<impl FnOnce() + use<>> {
    let controller = Controller::new(spinner, action)
        .map_err(|error| format!("follow_path_action {} cannot be used: {error}", quoted(action)))?;
    // Only the newest path matters.
    let (sender, paths) = watch::channel(Path::default());
    tokio::spawn(controller.run(paths));
    let sink = sender.clone();
    outputs.path_sinks.push(Box::new(move |path| drop(sink.send_replace(path.clone()))));
    Ok(move || drop(sender.send_replace(Path::default())))
}

impl Controller {
    fn new(Spinner { node, shared, .. }: &mut Spinner, action: &str) -> Result<Self> {
        let (name, qos) = (|part| format!("{action}/_action/{part}"), QosProfile::services_default);
        Ok(Self {
            shared: shared.clone(),
            name: action.to_owned(),
            send_goal: node.create_client(&name("send_goal"), qos())?,
            get_result: node.create_client(&name("get_result"), qos())?,
            cancel_goal: node.create_client(&name("cancel_goal"), qos())?,
            out: Vec::new(),
            result: None,
            taken: (Path::default(), Instant::now()),
        })
    }

    async fn run(mut self, mut paths: watch::Receiver<Path>) -> r2r::Result<()> {
        // When to offer a path that was held back or not taken.
        let mut due = None;
        loop {
            tokio::select! {
                changed = paths.changed() => if changed.is_err() { return Ok(()) },
                () = sleep_until(due.unwrap_or_else(Instant::now)), if due.is_some() => {}
                Some(result) = async { Some(self.result.as_mut()?.await) } => {
                    self.note_end(&result?);
                    // A repeat that was held back is no reason to start again.
                    due = None;
                    continue;
                }
            }
            if !paths.borrow().poses.is_empty() {
                self.wait_until_up().await?;
            }
            let path = paths.borrow_and_update().clone();
            let (followed, since) = &self.taken;
            if self.result.is_some() && since.elapsed() < REPEAT_PERIOD && repeats(&path, followed) {
                due = Some(*since + REPEAT_PERIOD);
                continue;
            }
            let is_empty = path.poses.is_empty();
            let is_owed = !is_empty && !self.offer(path).await?;
            due = is_owed.then(|| Instant::now() + PATIENCE);
            // The path before must not be followed on, either, when its successor was not taken.
            if is_empty || is_owed {
                self.cancel().await?;
            }
        }
    }

    async fn wait_until_up(&mut self) -> r2r::Result<()> {
        // Asking the node would cost a spin, and a controller that has a goal is up.
        if self.result.is_some() {
            return Ok(());
        }
        let (goals, results) = (Node::is_available(&self.send_goal)?, Node::is_available(&self.get_result)?);
        let cancels = Node::is_available(&self.cancel_goal)?;
        let mut all = std::pin::pin!(futures::future::try_join3(goals, results, cancels));
        if timeout(PATIENCE, &mut all).await.is_err() {
            self.shared.log.warn(&format!("waiting for the controller's action {}", self.name));
            all.await?;
        }
        Ok(())
    }

    /// Returns whether the controller took the path.
    async fn offer(&mut self, path: Path) -> r2r::Result<bool> {
        let goal_id = UUID { uuid: Uuid::new_v4().as_bytes().to_vec() };
        let goal = Goal { path, controller_id: self.shared.params.borrow().controller_id.clone(), ..Goal::default() };
        self.out.drain(..self.out.len().saturating_sub(1));
        self.out.push(goal_id.clone());
        let request = SendGoal::Request { goal_id: goal_id.clone(), goal };
        let mut reply = self.send_goal.request(&request)?.boxed();
        let refusal = match timeout(PATIENCE, &mut reply).await {
            Ok(Ok(SendGoal::Response { accepted: true, .. })) => {
                self.result = Some(self.get_result.request(&GetResult::Request { goal_id })?.boxed());
                self.taken = (request.goal.path, Instant::now());
                return Ok(true);
            }
            Ok(_) => "rejected the path; is it active?",
            Err(_) => "does not answer",
        };
        self.shared.refuse(format!("the controller at {} {refusal}", self.name));
        Ok(false)
    }

    async fn cancel(&mut self) -> r2r::Result<()> {
        let cancel = |goal_id| CancelGoal::Request { goal_info: GoalInfo { goal_id, ..GoalInfo::default() } };
        for goal_id in self.out.drain(..).rev() {
            // The request is out once it is made; the result says when it has had its effect.
            drop(self.cancel_goal.request(&cancel(goal_id))?);
        }
        // Nav2 would end a goal that arrives while it is cancelling, too.
        if let Some(result) = self.result.take()
            && timeout(PATIENCE, result).await.is_err()
        {
            self.shared.refuse(format!("the controller at {} has not confirmed that it stopped", self.name));
        }
        Ok(())
    }

    fn note_end(&mut self, GetResult::Response { status, result }: &GetResult::Response) {
        self.out.clear();
        self.result = None;
        if *status == SUCCEEDED {
            let end = self.taken.0.poses.last().map(|last| last.pose.clone());
            self.shared.inbox.command(move |navigator, outputs| {
                navigator.confirm_arrival(|pose| Some(messages::pose(pose)) == end, outputs);
            });
        } else if *status == ABORTED {
            let (code, message) = (result.error_code, quoted(&result.error_msg));
            self.shared
                .refuse(format!("the controller gave up with error code {code} {message}; a new plan restarts it"));
        }
    }
}

/// Whether `path` runs along `followed`, in the same order and to the same last pose.
fn repeats(path: &Path, followed: &Path) -> bool {
    let place = |PoseStamped { pose, .. }: &PoseStamped| Vector2::new(pose.position.x, pose.position.y);
    let mut steps = followed.poses.windows(2).map(|ends| (place(&ends[0]), place(&ends[1]))).peekable();
    let mut is_on_the_way = |point: Vector2<f64>| {
        let is_apart = |&(from, to): &(Vector2<f64>, Vector2<f64>)| {
            (from.lerp(&to, nearest_part(to - from, point - from)) - point).norm() > SAME_ROUTE
        };
        while steps.next_if(is_apart).is_some() {}
        steps.peek().is_some()
    };
    path.header.frame_id == followed.header.frame_id
        && path.poses.last() == followed.poses.last()
        && path.poses.iter().all(|pose| is_on_the_way(place(pose)))
}
