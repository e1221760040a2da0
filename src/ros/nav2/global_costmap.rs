//! The ways in which Nav2's other servers read the costs under `global_costmap/`.

use r2r::nav2_msgs::msg::{Costmap, CostmapMetaData};
use r2r::nav2_msgs::srv::GetCostmap;

use super::contract::Service;
use super::service;
use crate::ros::messages;
use crate::ros::node::Spinner;
use crate::ros::node::costmap::{CostCopy, Sink, shown_costs};
use crate::ros::runtime::{LATCHED, Result};

impl Service for GetCostmap::Service {
    type Question = ();
    type Reply = Option<CostCopy>;

    fn question(_: Self::Request) {}

    fn response(costs: Option<CostCopy>) -> Self::Response {
        GetCostmap::Response { map: costs.map(message).unwrap_or_default() }
    }
}

/// Returns the sink that publishes `costmap_raw`.
pub fn serve(spinner: &mut Spinner) -> Result<Sink> {
    service::serve::<GetCostmap::Service>(spinner, "global_costmap/get_costmap", |(), view, _| {
        let (geometry, costs) = (*view.scene.map()?.geometry(), shown_costs(view.scene, 0).collect());
        Some(CostCopy { frame: view.frame.to_owned(), stamp: view.now, geometry, costs })
    })?;
    let (raw, shared) = (spinner.publisher("global_costmap/costmap_raw", LATCHED)?, spinner.shared.clone());
    Ok(Box::new(move |copy| shared.log.sent("the costmap", raw.publish(&message(copy.clone())))))
}

fn message(CostCopy { frame, stamp, geometry, costs }: CostCopy) -> Costmap {
    let metadata = CostmapMetaData {
        map_load_time: messages::time(stamp),
        update_time: messages::time(stamp),
        layer: "master".into(),
        resolution: geometry.resolution() as f32,
        size_x: geometry.width() as u32,
        size_y: geometry.height() as u32,
        origin: messages::pose(geometry.origin()),
    };
    Costmap { header: messages::header(&frame, stamp), metadata, data: costs }
}
