//! The two planning actions, each served as the three services and two topics that an action is on the wire.
//!
//! r2r's own action server never lets go of a goal. Here a goal is acknowledged on the spinner's thread and planned on
//! the worker's. As in Nav2, one goal is planned while one waits, and a newer one takes the place of the one that waits.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant};

use r2r::action_msgs::msg::{GoalInfo, GoalStatusArray};
use r2r::action_msgs::srv::CancelGoal;
use r2r::unique_identifier_msgs::msg::UUID;
use r2r::{Publisher, QosProfile, ServiceRequest};
use tokio::runtime::Handle;

use super::clearing::Clearing;
use super::contract::{ActionResult, Code, PlanningAction, PlanningGoal};
use super::goals::{ABORTED, CANCELED, Goals, SUCCEEDED, UNKNOWN, Waiter};
use super::path_check::GivenPaths;
use super::planning::{self, Planned};
use crate::navigator::{Host, Navigator};
use crate::ros::messages;
use crate::ros::node::errands::Errand;
use crate::ros::node::outputs::Outputs;
use crate::ros::node::{Shared, Spinner};
use crate::ros::runtime::{LATCHED, Result, lock};

/// How long a goal waits for the map, the zones and the sensors: the default of Nav2's `costmap_update_timeout`.
const COSTMAP_TIMEOUT: Duration = Duration::from_secs(1);
const RETRY: Duration = Duration::from_millis(10);

pub struct Action {
    name: &'static str,
    shared: Arc<Shared>,
    runtime: Handle,
    is_active: AtomicBool,
    goals: Mutex<Goals>,
    status: Mutex<Publisher<GoalStatusArray>>,
    given_paths: GivenPaths,
    clearing: Clearing,
}

/// A goal whose turn has come.
struct Turn {
    id: UUID,
    goal: PlanningGoal,
    token: Weak<()>,
    began: Instant,
}

impl Action {
    pub fn serve<K: PlanningAction>(
        spinner: &mut Spinner,
        name: &'static str,
        clearing: Clearing,
        given_paths: GivenPaths,
    ) -> Result<Arc<Self>> {
        let part = |part: &str| format!("{name}/_action/{part}");
        // These actions give no feedback, but clients wait for its publisher, which the node keeps.
        spinner.publisher::<K::FeedbackMessage>(&part("feedback"), QosProfile::default())?;
        let action = Arc::new(Self {
            name,
            shared: spinner.shared.clone(),
            runtime: Handle::current(),
            is_active: AtomicBool::new(false),
            goals: Mutex::default(),
            status: Mutex::new(spinner.publisher(&part("status"), LATCHED)?),
            given_paths,
            clearing,
        });
        let this = action.clone();
        spinner.serve::<K::SendGoal>(&part("send_goal"), move |request, _| this.take_goal::<K>(request))?;
        let this = action.clone();
        spinner.serve::<K::GetResult>(&part("get_result"), move |request, _| this.give_result::<K>(request))?;
        let this = action.clone();
        spinner
            .answer::<CancelGoal::Service>(&part("cancel_goal"), move |request, _| this.cancel(&request.goal_info))?;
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

    fn take_goal<K: PlanningAction>(self: &Arc<Self>, request: ServiceRequest<K::SendGoal>) {
        let (goal_id, goal) = K::destructure_goal_request_msg(request.message.clone());
        let refusal = match self.is_active.load(Ordering::Relaxed) {
            false => Some("the planner server is not active; its lifecycle manager activates it"),
            true => lock(&self.goals).knows(&goal_id).then_some("its id is in use"),
        };
        let now = self.shared.now();
        self.shared.log.reply(request, move || K::make_goal_response_msg(refusal.is_none(), messages::time(now)));
        if let Some(reason) = refusal {
            return self.shared.refuse(format!("rejected a goal of {}: {reason}", self.name));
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
        goals.admit(GoalInfo { goal_id, stamp: messages::time(now) }, K::goal(goal));
        self.move_on(goals);
    }

    fn give_result<K: PlanningAction>(&self, request: ServiceRequest<K::GetResult>) {
        let (id, shared) = (K::destructure_result_request_msg(request.message.clone()), self.shared.clone());
        let waiter: Waiter = Box::new(move |status, answer| {
            shared.log.reply(request, move || K::make_result_response_msg(status, K::result(&answer)));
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
        if let Some((live, goal)) = goals.next() {
            let (id, token) = (live.info.goal_id.clone(), Arc::downgrade(&live.token));
            self.clone().submit(Arc::new(Turn { id, goal, token, began: Instant::now() }));
        }
        let statuses = GoalStatusArray { status_list: goals.statuses() };
        self.shared.log.sent("the goals' status", lock(&self.status).publish(&statuses));
    }

    fn submit(self: Arc<Self>, turn: Arc<Turn>) {
        self.shared.clone().inbox.submit(move |navigator, outputs| self.begin(turn, navigator, outputs));
    }

    fn begin(self: Arc<Self>, turn: Arc<Turn>, navigator: &Navigator, outputs: &mut Outputs) -> Option<Errand> {
        let (now, token) = (self.shared.now(), turn.token.clone());
        token.upgrade()?;
        let awaits_costmap = navigator.lack(now).is_some() && turn.began.elapsed() < COSTMAP_TIMEOUT;
        if awaits_costmap || self.clearing.awaits_scan(navigator) {
            self.submit_later(turn);
            return None;
        }
        let (trip, robot) = match planning::trip_for(&turn.goal, navigator, now) {
            Ok(located) => located,
            Err(refused) => {
                self.finish(&turn, *refused, navigator, outputs);
                return None;
            }
        };
        let this = self.clone();
        let mut errand = Errand::new(trip.clone(), move |plan, journey, navigator, outputs| {
            let planned = Planned::new(plan, &journey, trip, robot, turn.goal.may_be_partial, navigator);
            this.given_paths.note(&planned.plan);
            this.finish(&turn, planned, navigator, outputs);
        });
        errand.is_wanted = Box::new(move || token.strong_count() > 0);
        Some(errand)
    }

    fn finish(self: &Arc<Self>, turn: &Turn, planned: Planned, navigator: &Navigator, outputs: &mut Outputs) {
        let result = planned.result(navigator.frame(), self.shared.now(), turn.began.elapsed());
        let status = if result.code.is_none() { SUCCEEDED } else { ABORTED };
        if !self.end(|info| info.goal_id == turn.id, status, result).is_empty() {
            outputs.publish(navigator.frame(), &planned.plan.poses);
            outputs.shape = planned.shape(navigator);
            outputs.report_with(&planned.report(navigator.frame()), planned.failed_leg.clone());
        }
    }

    fn submit_later(self: &Arc<Self>, turn: Arc<Turn>) {
        let this = self.clone();
        self.runtime.spawn(async move {
            tokio::time::sleep(RETRY).await;
            this.submit(turn);
        });
    }
}
