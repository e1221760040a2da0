//! Putting into words why a start or a goal will not do.

use super::Task;
use crate::cost::Terrain;
use crate::map::{Geometry, Pose};
use crate::robot::Shape;
use crate::status::{Failure, Status};

pub(super) fn check_on_map(
    geometry: &Geometry,
    pose: Pose,
    name: &str,
    [malformed, outside]: [Status; 2],
) -> Result<(), Failure> {
    if !pose.is_finite() {
        return Err(Failure::new(malformed, format!("the {name} {pose} is not finite")));
    }
    if geometry.cell_at(pose.position).is_some() {
        return Ok(());
    }
    let [width, height] = [geometry.width(), geometry.height()].map(|cells| cells as f64 * geometry.resolution());
    let extent = format!("{width:.2} x {height:.2} m from {}", geometry.origin());
    Err(Failure::new(outside, format!("the {name} {pose} is outside the map, which spans {extent}")))
}

/// For a start in contact that has no way out.
pub(super) fn start_occupied(Task { terrain, settings, start, .. }: &Task) -> Failure {
    let (cause, limit) = (contact(*terrain, &settings.robot.shape, *start), settings.start_tolerance);
    let detail = format!("the start is {cause}, with no way out within start_tolerance ({limit} m)");
    Failure::new(Status::StartOccupied, detail)
}

/// For a goal that cannot be reached or approached, where the robot `fits` or not.
pub(super) fn goal_unreached(Task { terrain, settings, goal, .. }: &Task, fits: bool) -> Failure {
    let (status, cause) = match fits {
        true => (Status::NoPath, "cut off from the start"),
        false => (Status::GoalOccupied, contact(*terrain, &settings.robot.shape, *goal)),
    };
    let limit = settings.goal_tolerance;
    Failure::new(status, format!("the goal is {cause}, and no place within goal_tolerance ({limit} m) can be reached"))
}

fn contact(terrain: Terrain, shape: &Shape, pose: Pose) -> &'static str {
    match (terrain.geometry().cell_at(pose.position), shape) {
        (Some(cell), _) if terrain.is_wall(cell) => "inside an obstacle",
        (Some(cell), _) if terrain.is_zone(cell) => "in a keepout zone",
        (Some(cell), _) if terrain.is_unknown(cell) && !terrain.settings().allow_unknown => {
            "in unknown space and allow_unknown is false"
        }
        (_, Shape::Disc { .. }) => "nearer to an obstacle than robot_radius",
        (_, Shape::Polygon { .. }) => "where the footprint overlaps an obstacle",
    }
}
