//! Nav2 1.1. Its results have no error codes, so a failure's cause is only in the log and on `plan_status`.

use r2r::nav_msgs::msg::Path;
use r2r::nav2_msgs::action::{ComputePathThroughPoses, ComputePathToPose, FollowPath};

use crate::Params;
use crate::ros::nav2::contract::{ActionResult, PlanningAction, PlanningGoal};

impl PlanningAction for ComputePathToPose::Action {
    fn goal(ComputePathToPose::Goal { goal, start, planner_id, use_start }: Self::Goal) -> PlanningGoal {
        PlanningGoal { start: use_start.then_some(start), waypoints: vec![goal], planner_id, may_be_partial: false }
    }

    fn result(result: &ActionResult) -> Self::Result {
        ComputePathToPose::Result { path: result.path(), planning_time: result.span() }
    }
}

impl PlanningAction for ComputePathThroughPoses::Action {
    fn goal(ComputePathThroughPoses::Goal { goals, start, planner_id, use_start }: Self::Goal) -> PlanningGoal {
        PlanningGoal { start: use_start.then_some(start), waypoints: goals, planner_id, may_be_partial: false }
    }

    fn result(result: &ActionResult) -> Self::Result {
        ComputePathThroughPoses::Result { path: result.path(), planning_time: result.span() }
    }
}

pub fn follow_path_goal(path: Path, params: &Params) -> FollowPath::Goal {
    let (controller_id, goal_checker_id) = (params.controller_id.clone(), params.goal_checker_id.clone());
    FollowPath::Goal { path, controller_id, goal_checker_id }
}

pub fn follow_path_failure(_: &FollowPath::Result) -> String {
    "for a reason that its log has".into()
}
