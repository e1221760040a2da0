//! The services that Humble and Jazzy have alike.

use r2r::nav2_msgs::srv::{ClearCostmapAroundRobot, ClearCostmapExceptRegion, ClearEntireCostmap, IsPathValid};

use crate::ros::nav2::contract::{ClearedArea, PathCheck, PathVerdict, Service};

impl Service for IsPathValid::Service {
    type Question = PathCheck;
    type Reply = PathVerdict;

    fn question(request: Self::Request) -> PathCheck {
        PathCheck::of(request.path)
    }

    fn response(verdict: PathVerdict) -> Self::Response {
        IsPathValid::Response { is_valid: verdict.is_valid, invalid_pose_indices: verdict.invalid_poses }
    }
}

clearing!(ClearEntireCostmap, |_request| ClearedArea::All);
clearing!(ClearCostmapExceptRegion, |request| ClearedArea::Outside { side: request.reset_distance.into() });
clearing!(ClearCostmapAroundRobot, |request| ClearedArea::Inside { side: request.reset_distance.into(), centre: None });
