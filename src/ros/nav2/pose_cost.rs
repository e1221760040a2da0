//! The service that gives the cost at a pose, or under the robot's body there.

use nalgebra::Isometry2;

use super::contract::{CostQuestion, PoseCost};
use super::planning::locate;
use super::{release, service};
use crate::cost::LETHAL;
use crate::map::{Cell, Pose, Region, cells_along};
use crate::ros::node::Spinner;
use crate::ros::node::costmap::shown_costs;
use crate::ros::runtime::Result;
use crate::{Scene, Status};

pub fn serve(spinner: &mut Spinner) -> Result<()> {
    let name = "global_costmap/get_cost_global_costmap";
    service::serve::<release::CostService>(spinner, name, |CostQuestion { poses, use_footprint }, view, _| {
        let cost_of = |pose| match locate(view.locator, pose, "pose", Status::GoalOutsideMap, view.now) {
            Err(failure) if failure.status != Status::GoalOutsideMap => PoseCost::Unplaced,
            // As in Nav2, a body that is not wholly on the map is in collision.
            placed if use_footprint => {
                PoseCost::Known(placed.ok().and_then(|at| under_body(view.scene, at)).unwrap_or(LETHAL))
            }
            placed => placed.ok().and_then(|at| at_origin(view.scene, at)).map_or(PoseCost::OffTheMap, PoseCost::Known),
        };
        poses.iter().map(cost_of).collect()
    })
}

fn in_cell(scene: &Scene, cell: Cell) -> Option<u8> {
    shown_costs(scene, scene.map()?.geometry().index(cell)).next()
}

fn at_origin(scene: &Scene, pose: Pose) -> Option<u8> {
    in_cell(scene, scene.map()?.geometry().cell_at(pose.position)?)
}

/// The greatest cost under the outline, as in Nav2; but an obstacle inside it counts too.
fn under_body(scene: &Scene, pose: Pose) -> Option<u8> {
    let (geometry, shape) = (scene.map()?.geometry(), scene.profile_params(None)?.robot().shape);
    let to_map = Isometry2::new(pose.position.coords, pose.yaw);
    let corners: Vec<_> = shape.outline().iter().map(|corner| to_map * corner).collect();
    let cells = corners.iter().map(|corner| geometry.cell_at(*corner).map(Region::from)).collect::<Option<Vec<_>>>()?;
    let is_covered = |cell: &Cell| shape.covers(to_map.inverse_transform_point(&geometry.centre(*cell)));
    let around = cells.into_iter().reduce(Region::hull)?;
    if around.cells().filter(|cell| in_cell(scene, *cell) == Some(LETHAL)).any(|cell| is_covered(&cell)) {
        return Some(LETHAL);
    }
    let sides = corners.iter().zip(corners.iter().cycle().skip(1));
    let costs = sides.flat_map(|(from, to)| cells_along(geometry, *from, *to)).filter_map(|cell| in_cell(scene, cell));
    costs.max_by_key(|cost| (*cost == LETHAL, *cost))
}
