//! The service `is_path_valid`, which judges by the planner's own rule.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use r2r::geometry_msgs::msg::PoseStamped;
use r2r::nav_msgs::msg::Path;
use r2r::nav2_msgs::srv::IsPathValid;

use super::contract::{PathCheck, PathVerdict};
use super::planning::isometry;
use super::service;
use crate::Plan;
use crate::cost::{LETHAL, Terrain};
use crate::input::quoted;
use crate::map::{Point, Pose};
use crate::navigator::{Placed, flattened};
use crate::path::Progress;
use crate::ros::messages;
use crate::ros::node::inbox::View;
use crate::ros::node::{Shared, Spinner};
use crate::ros::runtime::{Result, lock};

const PATHS_KEPT: usize = 16;
/// Stands for a pose that cannot be placed.
const OFF_EVERY_MAP: f64 = 1e12;

/// The request names no planner, so a path is known by its end, and judged by the profile that made it.
#[derive(Clone, Default)]
pub struct GivenPaths(Arc<Mutex<VecDeque<GivenPath>>>);

struct GivenPath {
    end: Point,
    profile: Option<String>,
}

impl GivenPaths {
    pub fn note(&self, plan: &Plan) {
        if let Some(end) = plan.poses.last() {
            let mut paths = lock(&self.0);
            paths.retain(|path| path.end != end.position);
            paths.push_front(GivenPath { end: end.position, profile: plan.profile.clone() });
            paths.truncate(PATHS_KEPT);
        }
    }

    fn profile_of(&self, poses: &[Pose]) -> Option<String> {
        let end = poses.last()?.position;
        lock(&self.0).iter().find(|path| (path.end - end).norm() < 1e-6)?.profile.clone()
    }
}

pub fn serve(spinner: &mut Spinner) -> Result<GivenPaths> {
    let given = GivenPaths::default();
    let known = given.clone();
    service::serve::<IsPathValid::Service>(spinner, "is_path_valid", move |check, view, shared| {
        judge(&check, &known, view, shared)
    })?;
    Ok(given)
}

fn judge(check: &PathCheck, given: &GivenPaths, view: &View, shared: &Shared) -> PathVerdict {
    if check.path.poses.is_empty() || view.lack.is_some() {
        return PathVerdict::default();
    }
    if !check.layer.is_empty() {
        shared.refuse(format!("refused is_path_valid's layer_name {}: all layers are checked", quoted(&check.layer)));
    }
    let poses = on_map(&check.path, view);
    let robot = view.locator.start(view.now).ok();
    let first = robot.map_or(0, |robot| Progress::locate(&poses, robot.pose.position));
    let end = first + poses_within(&poses[first..], check.lookahead);

    let profile = given.profile_of(&poses);
    let profile = profile.as_deref();
    let Some(terrain) = view.scene.terrain(profile) else {
        return PathVerdict::default();
    };
    // Judged past the lookahead too, since an escape is safe only if it gets clear.
    let mut invalid = match check.footprint.parse() {
        Ok(_) if check.footprint.is_empty() => view.scene.unsafe_poses(profile, &poses, first),
        Ok(footprint) => view.scene.unsafe_poses_of(footprint, profile, &poses, first),
        Err(reason) => {
            shared.refuse(format!("refused is_path_valid: its footprint {reason}"));
            return PathVerdict::default();
        }
    };
    invalid.extend((first..end).filter(|index| is_too_costly(terrain, poses[*index].position, check)));
    invalid.retain(|index| *index < end);
    invalid.sort_unstable();
    invalid.dedup();
    invalid.truncate(if check.stops_at_first { 1 } else { usize::MAX });
    let invalid_poses: Vec<_> = invalid.into_iter().map(|index| index as i32).collect();
    PathVerdict { is_valid: invalid_poses.is_empty(), invalid_poses, is_informed: robot.is_some() }
}

fn on_map(Path { header, poses }: &Path, view: &View) -> Vec<Pose> {
    let frame = messages::frame_name(&header.frame_id);
    let place = |PoseStamped { pose, .. }: &PoseStamped| match isometry(pose).ok()? {
        // Nav2 asks on every tick, and nearly always in this frame, which needs no TF.
        pose if frame == view.frame => Some(flattened(&pose)),
        pose => view.locator.locate(&Placed { frame: frame.clone(), pose }, view.now).ok(),
    };
    poses.iter().map(|pose| place(pose).unwrap_or(Pose::new(OFF_EVERY_MAP, OFF_EVERY_MAP, 0.0))).collect()
}

/// How many poses lie within a distance of the first, along the path.
fn poses_within(poses: &[Pose], distance: f64) -> usize {
    let mut left = distance;
    let is_within = |step: &&[Pose]| {
        left -= (step[1].position - step[0].position).norm();
        left >= 0.0
    };
    1 + poses.windows(2).take_while(is_within).count()
}

/// By the caller's own limits, beyond what is safe.
fn is_too_costly(terrain: Terrain, point: Point, check: &PathCheck) -> bool {
    terrain.map().geometry().cell_at(point).is_some_and(|cell| match terrain.is_unknown(cell) {
        true => check.unknown_is_obstacle,
        false => check.max_cost < LETHAL && terrain.costs().cost(cell) >= check.max_cost,
    })
}
