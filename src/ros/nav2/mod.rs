//! What Nav2 needs of gridway: a stand-in for its planner server, and a client for its controller.
//!
//! A goal comes in through `action`, which keeps it in `goals` and has the worker answer it with `query`.
//! `lifecycle` says when goals are taken. `global_costmap` and `upkeep` stand in for the costmap that lives inside
//! Nav2's server. `follow_path` is apart from all that: it hands the topic-driven node's plans to a controller.

mod action;
mod follow_path;
mod global_costmap;
mod goals;
mod lifecycle;
mod query;
mod upkeep;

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
    upkeep::follow_keepout_info(spinner, &params.keepout_info_topic, setter.clone())?;
    if !params.follow_path_action.is_empty() {
        return Ok(Box::new(follow_path::start(spinner, outputs, &params.follow_path_action)?));
    }
    if !params.nav2 {
        return Ok(Box::new(|| {}));
    }
    costmap_sinks.push(global_costmap::serve(spinner)?);
    upkeep::follow_footprint(spinner, setter.clone())?;
    let clearing = upkeep::serve_clearing(spinner)?;
    let actions = [
        Action::serve::<ComputePathToPose::Action>(spinner, clearing.clone())?,
        Action::serve::<ComputePathThroughPoses::Action>(spinner, clearing)?,
    ];
    let set_active = move |is_active| actions.iter().for_each(|action| action.set_active(is_active));
    Ok(Box::new(lifecycle::serve(spinner, params.autostart_node, set_active)?))
}
