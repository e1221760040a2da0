//! The goals of one action, from acceptance until their results expire. Memory is bounded whatever clients do.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use r2r::action_msgs::msg::{GoalInfo, GoalStatus};
use r2r::unique_identifier_msgs::msg::UUID;

use super::contract::{ActionResult, PlanningGoal};

pub const UNKNOWN: i8 = GoalStatus::STATUS_UNKNOWN as i8;
const ACCEPTED: i8 = GoalStatus::STATUS_ACCEPTED as i8;
const EXECUTING: i8 = GoalStatus::STATUS_EXECUTING as i8;
pub const SUCCEEDED: i8 = GoalStatus::STATUS_SUCCEEDED as i8;
pub const CANCELED: i8 = GoalStatus::STATUS_CANCELED as i8;
pub const ABORTED: i8 = GoalStatus::STATUS_ABORTED as i8;

/// The default of Nav2's `action_server_result_timeout`.
const RESULT_TIMEOUT: Duration = Duration::from_secs(10);
/// Results that nobody has asked for yet.
const MAX_UNCOLLECTED: usize = 10_000;
const MAX_POSES: usize = 1_000_000;
/// Results that were delivered are kept for a second reader.
const MAX_COLLECTED: usize = 16;
/// Every client decodes the whole status list twice for each goal, so it names few goals that have ended.
const LISTED: usize = 4;

/// A client's request for a result, which is given the goal's status and its answer.
pub type Waiter = Box<dyn FnOnce(i8, Arc<ActionResult>) + Send>;

pub struct Live {
    pub info: GoalInfo,
    /// Taken when the goal's turn comes.
    query: Option<PlanningGoal>,
    /// The search holds a weak reference to this, and stops when the goal is gone.
    pub token: Arc<()>,
    pub waiters: Vec<Waiter>,
}

#[derive(Clone)]
pub struct Ended {
    info: GoalInfo,
    pub status: i8,
    pub answer: Arc<ActionResult>,
    when: Instant,
}

#[derive(Default)]
pub struct Goals {
    /// The one being planned, then the one that waits.
    live: Vec<Live>,
    /// Oldest first, as is `collected`.
    uncollected: VecDeque<Ended>,
    uncollected_poses: usize,
    collected: VecDeque<Ended>,
}

impl Goals {
    pub fn admit(&mut self, info: GoalInfo, query: PlanningGoal) {
        self.live.push(Live { info, query: Some(query), token: Arc::default(), waiters: Vec::new() });
    }

    pub fn knows(&self, id: &UUID) -> bool {
        let ended = self.uncollected.iter().chain(&self.collected).map(|goal| &goal.info);
        self.live.iter().map(|goal| &goal.info).chain(ended).any(|info| info.goal_id == *id)
    }

    /// The goal that waits behind the one being planned.
    pub fn waiting(&self) -> Option<UUID> {
        self.live.get(1).map(|goal| goal.info.goal_id.clone())
    }

    /// The goal whose turn has just come, with its query.
    pub fn next(&mut self) -> Option<(&Live, PlanningGoal)> {
        let goal = self.live.first_mut()?;
        let query = goal.query.take()?;
        Some((goal, query))
    }

    /// Ends the live goals that `is_meant` picks, and returns them so that their waiters can be answered.
    pub fn end(&mut self, is_meant: impl Fn(&GoalInfo) -> bool, status: i8, answer: &Arc<ActionResult>) -> Vec<Live> {
        let goals: Vec<_> = self.live.extract_if(.., |goal| is_meant(&goal.info)).collect();
        for goal in &goals {
            let ended = Ended { info: goal.info.clone(), status, answer: answer.clone(), when: Instant::now() };
            if goal.waiters.is_empty() {
                self.uncollected_poses += answer.poses.len();
                self.uncollected.push_back(ended);
            } else {
                self.collected.push_back(ended);
            }
        }
        self.expire(Instant::now());
        goals
    }

    /// Keeps `waiter` if the goal is live. Otherwise hands it back, with the result if there still is one.
    pub fn collect(&mut self, id: &UUID, waiter: Waiter) -> Option<(Waiter, Option<Ended>)> {
        if let Some(goal) = self.live.iter_mut().find(|goal| goal.info.goal_id == *id) {
            goal.waiters.push(waiter);
            return None;
        }
        let index = self.uncollected.iter().rposition(|goal| goal.info.goal_id == *id);
        if let Some(ended) = index.and_then(|index| self.uncollected.remove(index)) {
            self.uncollected_poses -= ended.answer.poses.len();
            self.collected.push_back(ended);
        }
        let ended = self.collected.iter().find(|goal| goal.info.goal_id == *id).cloned();
        self.expire(Instant::now());
        Some((waiter, ended))
    }

    /// Drops the results that are too old or too many, and returns whether there were any.
    pub fn expire(&mut self, now: Instant) -> bool {
        let before = self.uncollected.len() + self.collected.len();
        let is_fresh = |goal: &Ended| now - goal.when < RESULT_TIMEOUT;
        while let Some(oldest) = self.uncollected.front()
            && (!is_fresh(oldest) || self.uncollected.len() > MAX_UNCOLLECTED || self.uncollected_poses > MAX_POSES)
        {
            self.uncollected_poses -= oldest.answer.poses.len();
            self.uncollected.pop_front();
        }
        self.collected.drain(..self.collected.len().saturating_sub(MAX_COLLECTED));
        self.collected.retain(is_fresh);
        self.uncollected.len() + self.collected.len() < before
    }

    /// The live goals and the last few that ended.
    pub fn statuses(&self) -> Vec<GoalStatus> {
        let ended = [&self.collected, &self.uncollected].into_iter().flat_map(|goals| goals.iter().rev().take(LISTED));
        let live = self.live.iter().map(|goal| (&goal.info, if goal.query.is_some() { ACCEPTED } else { EXECUTING }));
        let all = ended.map(|goal| (&goal.info, goal.status)).chain(live);
        all.map(|(info, status)| GoalStatus { goal_info: info.clone(), status }).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::Pose;

    fn id(number: usize) -> UUID {
        UUID { uuid: (number as u128).to_be_bytes().to_vec() }
    }

    fn finish(goals: &mut Goals, number: usize, poses: usize) {
        goals.admit(GoalInfo { goal_id: id(number), ..Default::default() }, PlanningGoal::default());
        goals.end(
            |_| true,
            SUCCEEDED,
            &Arc::new(ActionResult { poses: vec![Pose::default(); poses], ..ActionResult::default() }),
        );
    }

    #[test]
    fn results_expire_whether_collected_or_not() {
        let mut goals = Goals::default();
        (0..2).for_each(|number| finish(&mut goals, number, 5));
        assert!(goals.collect(&id(0), Box::new(|_, _| {})).unwrap().1.is_some());
        assert!(!goals.expire(Instant::now()) && goals.knows(&id(0)) && goals.knows(&id(1)));
        assert!(goals.expire(Instant::now() + RESULT_TIMEOUT));
        assert!(goals.statuses().is_empty() && goals.uncollected_poses == 0);
    }

    #[test]
    fn the_oldest_results_make_room() {
        for (count, poses) in [(MAX_UNCOLLECTED + 1, 0), (3, MAX_POSES / 2)] {
            let mut goals = Goals::default();
            (0..count).for_each(|number| finish(&mut goals, number, poses));
            assert!(!goals.knows(&id(0)) && goals.knows(&id(1)));
            assert!(goals.statuses().len() <= LISTED);
        }
    }
}
