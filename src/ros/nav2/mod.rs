//! What Nav2 needs of gridway: a stand-in for its planner server, and a client for its controller.
//!
//! A goal comes in through `action`, which keeps it in `goals` and has the worker answer it by `planning`.
//! `lifecycle` says when goals are taken. `global_costmap`, `pose_cost`, `path_check`, `clearing`, `footprint` and `keepout_filter`
//! stand in for the costmap that lives inside Nav2's server. All of these speak the `contract`, and only `release`
//! knows the messages that differ between Nav2's releases. `follow_path` is apart from the server: it hands the
//! topic-driven node's plans to a controller.

mod action;
mod clearing;
mod contract;
mod follow_path;
mod footprint;
mod global_costmap;
mod goals;
mod keepout_filter;
mod lifecycle;
mod path_check;
mod planning;
#[cfg(has_cost_service)]
mod pose_cost;
mod release;
mod service;

use r2r::nav2_msgs::action::{ComputePathThroughPoses, ComputePathToPose};

use super::node::costmap::Sink;
use super::node::outputs::Outputs;
use super::node::parameters::Setter;
use crate::ros::node::Spinner;
use crate::ros::runtime::Result;
use action::Action;

/// Starts what the parameters ask for. Returns what must run when the node exits, while it still spins.
pub fn start(
    spinner: &mut Spinner,
    outputs: &mut Outputs,
    costmap_sinks: &mut Vec<Sink>,
    setter: &Setter,
) -> Result<Box<dyn FnOnce()>> {
    let params = spinner.shared.params.borrow().clone();
    if !params.keepout_info_topic.is_empty() {
        keepout_filter::follow_info(spinner, &params.keepout_info_topic, setter.clone())?;
    }
    if !params.follow_path_action.is_empty() {
        return Ok(Box::new(follow_path::start(spinner, outputs, &params.follow_path_action)?));
    }
    if !params.nav2 {
        return Ok(Box::new(|| {}));
    }
    costmap_sinks.push(global_costmap::serve(spinner)?);
    let given_paths = path_check::serve(spinner)?;
    #[cfg(has_cost_service)]
    pose_cost::serve(spinner)?;
    footprint::serve(spinner, setter.clone())?;
    keepout_filter::serve_switch(spinner, &params.keepout_filter, setter.clone())?;
    let clearing = clearing::serve(spinner)?;
    let actions = [
        Action::serve::<ComputePathToPose::Action>(
            spinner,
            "compute_path_to_pose",
            clearing.clone(),
            given_paths.clone(),
        )?,
        Action::serve::<ComputePathThroughPoses::Action>(spinner, "compute_path_through_poses", clearing, given_paths)?,
    ];
    let set_active = move |is_active| actions.iter().for_each(|action| action.set_active(is_active));
    Ok(Box::new(lifecycle::serve(spinner, params.autostart_node, set_active)?))
}
