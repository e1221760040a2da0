//! The two planning actions, each served as the three services and two topics that an action is on the wire.
//!
//! r2r's own action server never lets go of a goal. Here a goal is acknowledged on the spinner's thread and planned on
//! the worker's. As in Nav2, one goal is planned while one waits, and a newer one takes the place of the one that waits.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant};

use r2r::action_msgs::msg::{GoalInfo, GoalStatusArray};
use r2r::action_msgs::srv::CancelGoal;
use r2r::builtin_interfaces::msg::{Duration as Span, Time};
use r2r::nav_msgs::msg::Path;
use r2r::nav2_msgs::action::{ComputePathThroughPoses, ComputePathToPose};
use r2r::unique_identifier_msgs::msg::UUID;
use r2r::{Publisher, QosProfile, ServiceRequest, WrappedActionTypeSupport};
use tokio::runtime::Handle;

use super::goals::{ABORTED, CANCELED, Goals, SUCCEEDED, UNKNOWN, Waiter};
use super::query::{ActionResult, Code, PlanningGoal, Routes};
use super::upkeep::Clearing;
use crate::navigator::Host;
use crate::ros::messages;
use crate::ros::node::inbox::JobState;
use crate::ros::node::{Shared, Spinner};
use crate::ros::runtime::{LATCHED, Result, lock};

/// How long a goal waits for the first map: the default of Nav2's `costmap_update_timeout`.
const MAP_TIMEOUT: Duration = Duration::from_secs(1);
const RETRY: Duration = Duration::from_millis(10);

/// What tells the two actions apart.
pub trait Kind: WrappedActionTypeSupport + 'static {
    const NAME: &str;
    /// Its `UNKNOWN`, from which the other error codes count.
    const FIRST_CODE: u16;

    fn query(goal: Self::Goal) -> PlanningGoal;
    fn result(path: Path, planning_time: Span, error_code: u16, error_msg: String) -> Self::Result;
}

impl Kind for ComputePathToPose::Action {
    const NAME: &str = "compute_path_to_pose";
    const FIRST_CODE: u16 = ComputePathToPose::Result::UNKNOWN as u16;

    fn query(ComputePathToPose::Goal { goal, start, planner_id, use_start }: Self::Goal) -> PlanningGoal {
        PlanningGoal { start: use_start.then_some(start), goals: vec![goal], planner_id }
    }

    fn result(path: Path, planning_time: Span, error_code: u16, error_msg: String) -> Self::Result {
        ComputePathToPose::Result { path, planning_time, error_code, error_msg }
    }
}

impl Kind for ComputePathThroughPoses::Action {
    const NAME: &str = "compute_path_through_poses";
    const FIRST_CODE: u16 = ComputePathThroughPoses::Result::UNKNOWN as u16;

    fn query(ComputePathThroughPoses::Goal { goals, start, planner_id, use_start }: Self::Goal) -> PlanningGoal {
        PlanningGoal { start: use_start.then_some(start), goals, planner_id }
    }

    fn result(path: Path, planning_time: Span, error_code: u16, error_msg: String) -> Self::Result {
        ComputePathThroughPoses::Result { path, planning_time, error_code, error_msg }
    }
}

pub struct Action {
    shared: Arc<Shared>,
    runtime: Handle,
    is_active: AtomicBool,
    goals: Mutex<Goals>,
    status: Mutex<Publisher<GoalStatusArray>>,
    /// Only the worker locks this.
    routes: Mutex<Routes>,
    clearing: Clearing,
}

/// A goal whose turn has come.
struct Turn {
    id: UUID,
    query: PlanningGoal,
    token: Weak<()>,
    began: Instant,
}

impl Action {
    pub fn serve<K: Kind>(spinner: &mut Spinner, clearing: Clearing) -> Result<Arc<Self>> {
        let name = |part: &str| format!("{}/_action/{part}", K::NAME);
        // These actions give no feedback, but clients wait for its publisher, which the node keeps.
        spinner.publisher::<K::FeedbackMessage>(&name("feedback"), QosProfile::default())?;
        let action = Arc::new(Self {
            shared: spinner.shared.clone(),
            runtime: Handle::current(),
            is_active: AtomicBool::new(false),
            goals: Mutex::default(),
            status: Mutex::new(spinner.publisher(&name("status"), LATCHED)?),
            routes: Mutex::default(),
            clearing,
        });
        let this = action.clone();
        spinner.serve::<K::SendGoal>(&name("send_goal"), move |request, _| this.take_goal::<K>(request))?;
        let this = action.clone();
        spinner.serve::<K::GetResult>(&name("get_result"), move |request, _| this.give_result::<K>(request))?;
        let this = action.clone();
        spinner
            .answer::<CancelGoal::Service>(&name("cancel_goal"), move |request, _| this.cancel(&request.goal_info))?;
        let this = action.clone();
        spinner.every(Duration::from_secs(1), move |_| {
            let mut goals = lock(&this.goals);
            if goals.expire(Instant::now()) {
                this.move_on(goals);
            }
        });
        Ok(action)
    }

    pub fn set_active(self: &Arc<Self>, is_active: bool) {
        self.is_active.store(is_active, Ordering::Relaxed);
        if !is_active {
            self.end(|_| true, ABORTED, ActionResult::failed(Code::Unknown, "the planner server was deactivated"));
        }
    }

    fn take_goal<K: Kind>(self: &Arc<Self>, request: ServiceRequest<K::SendGoal>) {
        let (goal_id, goal) = K::destructure_goal_request_msg(request.message.clone());
        let refusal = match self.is_active.load(Ordering::Relaxed) {
            false => Some("the planner server is not active; its lifecycle manager activates it"),
            true => lock(&self.goals).knows(&goal_id).then_some("its id is in use"),
        };
        let now = self.shared.now();
        self.shared.log.reply(request, move || K::make_goal_response_msg(refusal.is_none(), messages::time(now)));
        if let Some(reason) = refusal {
            return self.shared.refuse(format!("rejected a goal of {}: {reason}", K::NAME));
        }
        let waiting = lock(&self.goals).waiting();
        if let Some(id) = waiting {
            self.end(
                |info| info.goal_id == id,
                ABORTED,
                ActionResult::failed(Code::Unknown, "preempted by a newer goal"),
            );
        }
        let mut goals = lock(&self.goals);
        goals.admit(GoalInfo { goal_id, stamp: messages::time(now) }, K::query(goal));
        self.move_on(goals);
    }

    fn give_result<K: Kind>(&self, request: ServiceRequest<K::GetResult>) {
        let (id, shared) = (K::destructure_result_request_msg(request.message.clone()), self.shared.clone());
        let waiter: Waiter = Box::new(move |status, answer| {
            shared.log.reply(request, move || {
                let path = messages::path(&answer.frame, answer.stamp, &answer.poses);
                let Time { sec, nanosec } = messages::time(answer.planning_time);
                let code = answer.code.map_or(0, |code| K::FIRST_CODE + code as u16);
                K::make_result_response_msg(
                    status,
                    K::result(path, Span { sec, nanosec }, code, answer.message.clone()),
                )
            });
        });
        let collected = lock(&self.goals).collect(&id, waiter);
        match collected {
            Some((waiter, Some(ended))) => waiter(ended.status, ended.answer),
            Some((waiter, None)) => {
                waiter(UNKNOWN, ActionResult::failed(Code::Unknown, "no such goal, or it has expired").into())
            }
            None => {}
        }
    }

    /// An id picks its goal, a stamp the goals accepted until then, and neither picks all.
    fn cancel(self: &Arc<Self>, GoalInfo { goal_id, stamp }: &GoalInfo) -> CancelGoal::Response {
        let (has_id, until) = (goal_id.uuid.iter().any(|byte| *byte != 0), messages::stamp(stamp));
        let is_meant = |info: &GoalInfo| match until.is_zero() {
            true => !has_id || info.goal_id == *goal_id,
            false => info.goal_id == *goal_id || messages::stamp(&info.stamp) <= until,
        };
        let goals_canceling = self.end(is_meant, CANCELED, ActionResult::default());
        let return_code = match goals_canceling.is_empty() && has_id && until.is_zero() {
            false => CancelGoal::Response::ERROR_NONE as i8,
            true if lock(&self.goals).knows(goal_id) => CancelGoal::Response::ERROR_GOAL_TERMINATED as i8,
            true => CancelGoal::Response::ERROR_UNKNOWN_GOAL_ID as i8,
        };
        CancelGoal::Response { return_code, goals_canceling }
    }

    /// Ends the live goals that `is_meant` picks, and returns them.
    fn end(self: &Arc<Self>, is_meant: impl Fn(&GoalInfo) -> bool, status: i8, answer: ActionResult) -> Vec<GoalInfo> {
        let (answer, mut goals) = (Arc::new(answer), lock(&self.goals));
        let ended = goals.end(is_meant, status, &answer);
        self.move_on(goals);
        let mut infos = Vec::new();
        for goal in ended {
            goal.waiters.into_iter().for_each(|waiter| waiter(status, answer.clone()));
            infos.push(goal.info);
        }
        infos
    }

    /// Follows each change of the goals: starts the one whose turn it is, and tells clients.
    fn move_on(self: &Arc<Self>, mut goals: MutexGuard<'_, Goals>) {
        if let Some((goal, query)) = goals.next() {
            let (id, token) = (goal.info.goal_id.clone(), Arc::downgrade(&goal.token));
            self.clone().submit(Arc::new(Turn { id, query, token, began: Instant::now() }));
        }
        let statuses = GoalStatusArray { status_list: goals.statuses() };
        self.shared.log.sent("the goals' status", lock(&self.status).publish(&statuses));
    }

    fn submit(self: Arc<Self>, turn: Arc<Turn>) {
        let shared = self.shared.clone();
        shared.inbox.submit(move |navigator, outputs, keep_going| {
            let is_wanted = || turn.token.strong_count() > 0;
            if !is_wanted() {
                return JobState::Done;
            }
            let awaits_map = navigator.planner().map().is_none() && turn.began.elapsed() < MAP_TIMEOUT;
            if awaits_map || self.clearing.awaits_scan(navigator) {
                self.submit_later(turn.clone());
                return JobState::Done;
            }
            let (now, keep_going) = (self.shared.now(), &mut || is_wanted() && keep_going());
            let Some(report) = lock(&self.routes).plan(&turn.query, navigator, now, turn.began, keep_going) else {
                return JobState::Interrupted;
            };
            let answer = report.answer(navigator.frame(), now, turn.began.elapsed());
            let status = if answer.code.is_none() { SUCCEEDED } else { ABORTED };
            if !self.end(|info| info.goal_id == turn.id, status, answer).is_empty() {
                if status == SUCCEEDED {
                    outputs.publish(navigator.frame(), &report.plan.poses);
                }
                outputs.report(&report.outcome(navigator.frame()));
            }
            JobState::Done
        });
    }

    fn submit_later(self: &Arc<Self>, turn: Arc<Turn>) {
        let this = self.clone();
        self.runtime.spawn(async move {
            tokio::time::sleep(RETRY).await;
            this.submit(turn);
        });
    }
}
