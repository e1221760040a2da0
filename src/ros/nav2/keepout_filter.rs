//! Nav2's keepout filter: the info that names its mask, and its switch.

use std::time::Duration;

use r2r::nav2_msgs::msg::CostmapFilterInfo;
use r2r::std_srvs::srv::SetBool;

use crate::input::quoted;
use crate::navigator::Event;
use crate::ros::node::Spinner;
use crate::ros::node::parameters::Setter;
use crate::ros::runtime::{LATCHED, Result};

/// The `type` of a keepout filter's info.
const KEEPOUT_FILTER: u8 = 0;
const DISCOVERY_TICK: Duration = Duration::from_millis(50);

/// The info sets `keepout_topic`. From when its publisher is seen, there is no path without the mask.
pub fn follow_info(spinner: &mut Spinner, topic: &str, setter: Setter) -> Result<()> {
    let resolved = setter.resolve(topic, spinner);
    let subscription = spinner.subscribe(topic, LATCHED, move |info: CostmapFilterInfo, spinner| {
        spinner.shared.inbox.send(Event::KeepoutAnnounced);
        if info.type_ != KEEPOUT_FILTER || info.filter_mask_topic.is_empty() {
            return spinner.shared.refuse("refused a filter's info: it must be of type 0 and name a mask topic".into());
        }
        setter.set(vec![("keepout_topic", info.filter_mask_topic.into())], spinner);
    });
    subscription.map_err(|error| format!("keepout_info_topic {} cannot be used: {error}", quoted(topic)))?;
    let mut is_seen = false;
    spinner.every(DISCOVERY_TICK, move |Spinner { node, shared, .. }| {
        if !is_seen && node.get_publishers_info_by_topic(&resolved, false).is_ok_and(|found| !found.is_empty()) {
            is_seen = true;
            shared.inbox.send(Event::KeepoutAnnounced);
        }
    });
    Ok(())
}

/// `toggle_filter` sets `keepout_enabled`.
pub fn serve_switch(spinner: &mut Spinner, filter: &str, setter: Setter) -> Result<()> {
    let served = spinner.answer::<SetBool::Service>(
        &format!("global_costmap/{filter}/toggle_filter"),
        move |request, spinner| {
            let success = setter.set(vec![("keepout_enabled", request.data.into())], spinner);
            SetBool::Response { success, message: if request.data { "Enabled" } else { "Disabled" }.into() }
        },
    );
    Ok(served.map_err(|error| format!("keepout_filter {} cannot be used: {error}", quoted(filter)))?)
}
