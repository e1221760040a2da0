//! Sends each plan to Nav2's controller server as a `FollowPath` goal, and cancels it when the plan is withdrawn.
//!
//! Like the server in `action`, this uses the action's plain services: r2r's client remembers every goal for ever.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use r2r::action_msgs::msg::GoalInfo;
use r2r::action_msgs::srv::CancelGoal;
use r2r::nav_msgs::msg::Path;
use r2r::nav2_msgs::action::FollowPath::{GetResult, SendGoal};
use r2r::unique_identifier_msgs::msg::UUID;
use r2r::uuid::Uuid;
use r2r::{Client, Node, QosProfile};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout};

use super::goals::{ABORTED, SUCCEEDED};
use super::release;
use crate::input::quoted;
use crate::ros::messages;
use crate::ros::node::outputs::Outputs;
use crate::ros::node::{Shared, Spinner};
use crate::ros::runtime::Result;

/// How long the controller is given to answer, and how soon a path that it did not take is offered again.
const PATIENCE: Duration = Duration::from_secs(1);
/// How often a path that only repeats the one being followed goes out, which is how often Nav2's tree sends one.
/// Nearly every scan brings such a path, and at each goal DWB forgets which way it was turning.
const REPEAT_PERIOD: Duration = Duration::from_secs(1);
/// How long at start-up a controller that is running may take to be found.
const DISCOVERY: Duration = Duration::from_secs(10);
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(20);
const SUBJECT: &str = "controller";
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
    /// When to offer a path that was held back or not taken.
    due: Option<Instant>,
}

/// Returns the way to stop the controller at exit.
pub fn start(spinner: &mut Spinner, outputs: &mut Outputs, action: &str) -> Result<impl FnOnce() + use<>> {
    let controller = Controller::new(spinner, action)
        .map_err(|error| format!("follow_path_action {} cannot be used: {error}", quoted(action)))?;
    // Only the newest path matters.
    let (sender, paths) = watch::channel(Path::default());
    tokio::spawn(controller.run(paths));
    let sink = sender.clone();
    outputs.path_sinks.push(Box::new(move |path| drop(sink.send_replace(path))));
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
            due: None,
        })
    }

    async fn run(mut self, mut paths: watch::Receiver<Path>) {
        let shared = self.shared.clone();
        let report = |error| shared.refuse_until_mended(SUBJECT, format!("talking to the controller failed: {error}"));
        self.stop_predecessors_path(&mut paths).await.unwrap_or_else(report);
        persist(&mut (self, paths), |(this, paths)| this.take_turn(paths).boxed(), report).await;
    }

    /// A node that was killed could not cancel its goal.
    async fn stop_predecessors_path(&mut self, paths: &mut watch::Receiver<Path>) -> r2r::Result<()> {
        let is_up = timeout(DISCOVERY, Node::is_available(&self.cancel_goal)?);
        let is_up = tokio::select! {
            is_up = is_up => matches!(is_up, Ok(Ok(()))),
            // A new goal replaces it anyway.
            _ = paths.wait_for(|path| !path.poses.is_empty()).map(drop) => false,
        };
        if is_up {
            timeout(PATIENCE, self.cancel_goal.request(&CancelGoal::Request::default())?).await.ok();
        }
        paths.mark_changed();
        Ok(())
    }

    /// Waits for a path, a result or the time to try again, and acts on it.
    async fn take_turn(&mut self, paths: &mut watch::Receiver<Path>) -> r2r::Result<ControlFlow<()>> {
        tokio::select! {
            changed = paths.changed() => if changed.is_err() { return Ok(ControlFlow::Break(())) },
            () = sleep_until(self.due.unwrap_or_else(Instant::now)), if self.due.is_some() => {}
            Some(result) = async { Some(self.result.as_mut()?.await) } => {
                self.result = None;
                self.note_end(&result?);
                return Ok(ControlFlow::Continue(()));
            }
        }
        // Should anything fail from here on, the path or the stop is still owed.
        self.due = Some(Instant::now() + PATIENCE);
        if !paths.borrow().poses.is_empty() {
            self.wait_until_up().await?;
        }
        let path = paths.borrow_and_update().clone();
        let (followed, since) = &self.taken;
        if self.result.is_some() && since.elapsed() < REPEAT_PERIOD && repeats(&path, followed) {
            self.due = Some(*since + REPEAT_PERIOD);
            return Ok(ControlFlow::Continue(()));
        }
        let is_empty = path.poses.is_empty();
        let offered = if is_empty { Ok(false) } else { self.offer(path).await };
        // The path before must not be followed on, either, when its successor was not taken.
        if !matches!(offered, Ok(true)) {
            self.cancel().await?;
        }
        let is_settled = offered? || is_empty;
        self.due = (!is_settled).then(|| Instant::now() + PATIENCE);
        Ok(ControlFlow::Continue(()))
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
            self.shared.refuse_until_mended(SUBJECT, format!("waiting for the controller's action {}", self.name));
            all.await?;
        }
        Ok(())
    }

    /// Returns whether the controller took the path.
    async fn offer(&mut self, path: Path) -> r2r::Result<bool> {
        let goal_id = UUID { uuid: Uuid::new_v4().as_bytes().to_vec() };
        let goal = release::follow_path_goal(path, &self.shared.params.borrow());
        self.out.drain(..self.out.len().saturating_sub(1));
        self.out.push(goal_id.clone());
        let request = SendGoal::Request { goal_id: goal_id.clone(), goal };
        let mut reply = self.send_goal.request(&request)?.boxed();
        let refusal = match timeout(PATIENCE, &mut reply).await {
            Ok(Ok(SendGoal::Response { accepted: true, .. })) => {
                self.result = Some(self.get_result.request(&GetResult::Request { goal_id })?.boxed());
                self.taken = (request.goal.path, Instant::now());
                self.shared.mended(SUBJECT);
                return Ok(true);
            }
            Ok(_) => "rejected the path; is it active?",
            Err(_) => "does not answer",
        };
        self.shared.refuse_until_mended(SUBJECT, format!("the controller at {} {refusal}", self.name));
        Ok(false)
    }

    async fn cancel(&mut self) -> r2r::Result<()> {
        let cancel = |goal_id| CancelGoal::Request { goal_info: GoalInfo { goal_id, ..GoalInfo::default() } };
        while let Some(goal_id) = self.out.last().cloned() {
            // The request is out once it is made; the result says when it has had its effect.
            drop(self.cancel_goal.request(&cancel(goal_id))?);
            self.out.pop();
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
        // A repeat that was held back is no reason to start again.
        self.due = None;
        if *status == SUCCEEDED {
            let end = self.taken.0.poses.last().map(|last| last.pose.clone());
            self.shared.inbox.command(move |navigator, outputs| {
                navigator.confirm_arrival(|pose| Some(messages::pose(pose)) == end, outputs);
            });
        } else if *status == ABORTED {
            let cause = release::follow_path_failure(result);
            self.shared.refuse_until_mended(SUBJECT, format!("the controller gave up {cause}; a new plan restarts it"));
        }
    }
}

/// Takes turns until one ends it. No error does, or later stops would never go out.
async fn persist<S>(
    state: &mut S,
    turn: fn(&mut S) -> BoxFuture<r2r::Result<ControlFlow<()>>>,
    mut report: impl FnMut(r2r::Error),
) {
    loop {
        match turn(state).await {
            Ok(ControlFlow::Break(())) => return,
            Ok(ControlFlow::Continue(())) => {}
            Err(error) => {
                report(error);
                tokio::time::sleep(PAUSE_AFTER_ERROR).await;
            }
        }
    }
}

fn repeats(path: &Path, followed: &Path) -> bool {
    let poses = |path| messages::poses_of(path).unwrap_or_default();
    path.header.frame_id == followed.header.frame_id && crate::path::repeats(&poses(path), &poses(followed), SAME_ROUTE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_error_is_reported_and_the_turns_go_on() {
        let mut turns = vec![Ok(ControlFlow::Break(())), Ok(ControlFlow::Continue(())), Err(r2r::Error::RCL_RET_ERROR)];
        let mut errors = 0;
        persist(&mut turns, |turns| async { turns.pop().unwrap() }.boxed(), |_| errors += 1).await;
        assert_eq!((turns.len(), errors), (0, 1));
    }
}
