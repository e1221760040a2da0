//! Nav2 1.3, which gained `GetCost` in 1.3.2 and `ClearCostmapAroundPose` in 1.3.8.

use r2r::nav_msgs::msg::Path;
use r2r::nav2_msgs::action::{ComputePathThroughPoses, ComputePathToPose, FollowPath};

use crate::Params;
use crate::input::quoted;
use crate::ros::nav2::contract::{
    ActionResult, FIRST_CODE_THROUGH_POSES, FIRST_CODE_TO_POSE, PlanningAction, PlanningGoal,
};

impl PlanningAction for ComputePathToPose::Action {
    fn goal(ComputePathToPose::Goal { goal, start, planner_id, use_start }: Self::Goal) -> PlanningGoal {
        PlanningGoal { start: use_start.then_some(start), waypoints: vec![goal], planner_id, may_be_partial: false }
    }

    fn result(result: &ActionResult) -> Self::Result {
        ComputePathToPose::Result {
            path: result.path(),
            planning_time: result.span(),
            error_code: result.error_code(FIRST_CODE_TO_POSE),
            error_msg: result.message.clone(),
        }
    }
}

impl PlanningAction for ComputePathThroughPoses::Action {
    fn goal(ComputePathThroughPoses::Goal { goals, start, planner_id, use_start }: Self::Goal) -> PlanningGoal {
        PlanningGoal { start: use_start.then_some(start), waypoints: goals, planner_id, may_be_partial: false }
    }

    fn result(result: &ActionResult) -> Self::Result {
        ComputePathThroughPoses::Result {
            path: result.path(),
            planning_time: result.span(),
            error_code: result.error_code(FIRST_CODE_THROUGH_POSES),
            error_msg: result.message.clone(),
        }
    }
}

pub fn follow_path_goal(path: Path, params: &Params) -> FollowPath::Goal {
    FollowPath::Goal {
        path,
        controller_id: params.controller_id.clone(),
        goal_checker_id: params.goal_checker_id.clone(),
        progress_checker_id: params.progress_checker_id.clone(),
    }
}

pub fn follow_path_failure(result: &FollowPath::Result) -> String {
    format!("with error code {} {}", result.error_code, quoted(&result.error_msg))
}

#[cfg(has_cost_service)]
pub use r2r::nav2_msgs::srv::GetCost::Service as CostService;

#[cfg(has_cost_service)]
mod from_1_3_2 {
    use r2r::geometry_msgs::msg::PoseStamped;
    use r2r::nav2_msgs::srv::GetCost;

    use crate::map::Pose;
    use crate::ros::messages;
    use crate::ros::nav2::contract::{CostQuestion, PoseCost, Service};

    impl Service for GetCost::Service {
        type Question = CostQuestion;
        type Reply = Vec<PoseCost>;

        fn question(GetCost::Request { use_footprint, x, y, theta }: Self::Request) -> CostQuestion {
            let pose = messages::pose(Pose::new(x.into(), y.into(), theta.into()));
            CostQuestion { poses: vec![PoseStamped { pose, ..PoseStamped::default() }], use_footprint }
        }

        fn response(costs: Vec<PoseCost>) -> Self::Response {
            GetCost::Response { cost: if let [PoseCost::Known(cost)] = costs[..] { cost.into() } else { -1.0 } }
        }
    }
}

#[cfg(has_clear_around_pose)]
mod from_1_3_8 {
    use r2r::nav2_msgs::srv::ClearCostmapAroundPose;

    use crate::ros::nav2::contract::{ClearedArea, Service};

    clearing!(ClearCostmapAroundPose, |request| ClearedArea::Inside {
        side: request.reset_distance,
        centre: Some(request.pose)
    });
}
