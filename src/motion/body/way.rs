//! A path that was found, and its poses.

use super::chain::{Chain, DRIFT, Stage};
use crate::cost::MAX_PASSABLE;
use crate::map::{Pose, wrapped};
use crate::motion::Task;
use crate::path::{cell_of, length_of};

/// Cells, and radians, by which the end of a path may differ from the goal that it was planned to.
const ROUNDING: f64 = 1e-3;

pub(super) struct Way {
    /// The way out of a start that is in contact, or has no way forwards.
    pub escape: Vec<Stage>,
    pub chain: Chain,
    /// It ends short of the goal.
    pub is_makeshift: bool,
}

pub(super) struct DeliveredWay {
    pub poses: Vec<Pose>,
    /// In metres.
    pub length: f64,
    pub may_cross_unknown: bool,
}

impl Way {
    /// Poses from exactly the start, and unless the way is makeshift to exactly the goal.
    pub fn deliver(&self, &Task { terrain, start, goal, .. }: &Task) -> DeliveredWay {
        let (geometry, stages) = (terrain.geometry(), self.chain.stages());
        let cells: f64 = stages.iter().map(|stage| stage.step.length.abs()).sum();
        let (mut poses, mut peak) = (Vec::with_capacity((1.1 * cells) as usize + 64), 0);
        let mut all = self.escape.iter().chain(&stages);
        // A step holds the short stages after it, and the first step also those before it.
        let mut holder = all.clone().find(|stage| !stage.merges_into(stage));
        while let Some(stage) = all.find(|stage| !stage.merges_into(holder.unwrap_or(stage))) {
            holder = Some(stage);
            poses.extend(stage.poses().map(|pose| {
                peak = terrain.costs().cost(cell_of(pose.at)).max(peak);
                pose.in_world(geometry)
            }));
        }
        let mut end = self.chain.end().in_world(geometry);
        if (end.position - goal.position).norm() < ROUNDING * geometry.resolution() {
            end.position = goal.position;
        }
        if wrapped(end.yaw - goal.yaw).abs() < ROUNDING / 10.0 {
            end.yaw = goal.yaw;
        }
        poses.push(end);
        if poses.len() > 1 || self.is_makeshift {
            poses[0] = start;
        }
        hold_spot_turns_still(&mut poses, DRIFT * geometry.resolution());
        DeliveredWay { length: length_of(&poses), poses, may_cross_unknown: peak >= MAX_PASSABLE }
    }
}

/// Gives poses within `drift` metres of each other one position, as the difference would read as driving backwards.
/// The two ends stay where they are.
fn hold_spot_turns_still(poses: &mut [Pose], drift: f64) {
    let last = poses.len() - 1;
    let forwards = (1..last).map(|index| (index - 1, index));
    for (held, next) in forwards.chain((1..last).rev().map(|index| (index + 1, index))) {
        if (poses[next].position - poses[held].position).norm_squared() < drift * drift {
            poses[next].position = poses[held].position;
        }
    }
}
