//! Nav2 1.5.

use r2r::nav_msgs::msg::Path;
use r2r::nav2_msgs::action::{ComputePathThroughPoses, ComputePathToPose, FollowPath};
pub use r2r::nav2_msgs::srv::GetCosts::Service as CostService;
use r2r::nav2_msgs::srv::{
    ClearCostmapAroundPose, ClearCostmapAroundRobot, ClearCostmapExceptRegion, ClearEntireCostmap, GetCosts,
    IsPathValid,
};

use crate::Params;
use crate::cost::LETHAL;
use crate::input::quoted;
use crate::ros::nav2::contract::{
    ActionResult, ClearedArea, CostQuestion, FIRST_CODE_THROUGH_POSES, FIRST_CODE_TO_POSE, PathCheck, PathVerdict,
    PlanningAction, PlanningGoal, PoseCost, Service,
};
use crate::ros::node::costmap::NO_INFORMATION;

impl PlanningAction for ComputePathToPose::Action {
    fn goal(ComputePathToPose::Goal { goal, start, viapoints, planner_id, use_start }: Self::Goal) -> PlanningGoal {
        let waypoints = viapoints.into_iter().chain([goal]).collect();
        PlanningGoal { start: use_start.then_some(start), waypoints, planner_id, may_be_partial: false }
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
        PlanningGoal { start: use_start.then_some(start), waypoints: goals.goals, planner_id, may_be_partial: true }
    }

    fn result(result: &ActionResult) -> Self::Result {
        let all_goals = ComputePathThroughPoses::Result::ALL_GOALS as i16;
        ComputePathThroughPoses::Result {
            path: result.path(),
            last_reached_index: result.waypoints_reached.map_or(all_goals, |count| count as i16 - 1),
            planning_time: result.span(),
            error_code: result.error_code(FIRST_CODE_THROUGH_POSES),
            error_msg: result.message.clone(),
        }
    }
}

impl Service for IsPathValid::Service {
    type Question = PathCheck;
    type Reply = PathVerdict;

    fn question(request: Self::Request) -> PathCheck {
        let whole = PathCheck::of(request.path);
        PathCheck {
            max_cost: request.max_cost,
            unknown_is_obstacle: request.consider_unknown_as_obstacle,
            footprint: request.footprint,
            lookahead: if request.max_lookahead_distance > 0.0 {
                request.max_lookahead_distance
            } else {
                whole.lookahead
            },
            stops_at_first: request.stop_at_first_collision,
            layer: request.layer_name,
            ..whole
        }
    }

    fn response(PathVerdict { is_valid, invalid_poses, is_informed }: PathVerdict) -> Self::Response {
        IsPathValid::Response {
            success: is_informed,
            is_valid: is_valid && is_informed,
            invalid_pose_indices: invalid_poses,
        }
    }
}

impl Service for GetCosts::Service {
    type Question = CostQuestion;
    type Reply = Vec<PoseCost>;

    fn question(GetCosts::Request { use_footprint, poses }: Self::Request) -> CostQuestion {
        CostQuestion { poses, use_footprint }
    }

    fn response(costs: Vec<PoseCost>) -> Self::Response {
        let number = |cost: &PoseCost| match cost {
            PoseCost::Known(cost) => f32::from(*cost),
            PoseCost::OffTheMap => LETHAL.into(),
            PoseCost::Unplaced => NO_INFORMATION.into(),
        };
        let success = costs.iter().all(|cost| matches!(cost, PoseCost::Known(_)));
        GetCosts::Response { costs: costs.iter().map(number).collect(), success }
    }
}

clearing!(ClearEntireCostmap { plugins, success }, |request| ClearedArea::All);
clearing!(ClearCostmapExceptRegion { plugins, success }, |request| ClearedArea::Outside {
    side: request.reset_distance.into()
});
clearing!(ClearCostmapAroundRobot { plugins, success }, |request| ClearedArea::Inside {
    side: request.reset_distance.into(),
    centre: None
});
clearing!(ClearCostmapAroundPose { plugins, success }, |request| ClearedArea::Inside {
    side: request.reset_distance,
    centre: Some(request.pose)
});

pub fn follow_path_goal(path: Path, params: &Params) -> FollowPath::Goal {
    FollowPath::Goal {
        path,
        controller_id: params.controller_id.clone(),
        goal_checker_id: params.goal_checker_id.clone(),
        progress_checker_id: params.progress_checker_id.clone(),
        path_handler_id: params.path_handler_id.clone(),
    }
}

pub fn follow_path_failure(result: &FollowPath::Result) -> String {
    format!("with error code {} {}", result.error_code, quoted(&result.error_msg))
}
