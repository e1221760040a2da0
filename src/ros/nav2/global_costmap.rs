//! The ways in which Nav2's other servers read the costs: `is_path_valid`, and what is under `global_costmap/`.

use std::f64::consts::TAU;
use std::time::Duration;

use nalgebra::Vector2;
use r2r::WrappedServiceTypeSupport;
use r2r::geometry_msgs::msg::{Point32, Polygon, PolygonStamped, PoseStamped};
use r2r::nav_msgs::msg::Path;
use r2r::nav2_msgs::msg::{Costmap, CostmapMetaData};
use r2r::nav2_msgs::srv::{GetCost, GetCostmap, IsPathValid};

use super::query::locate;
use crate::Status;
use crate::cost::LETHAL;
use crate::map::{Point, cells_along};
use crate::navigator::{Navigator, Stamp};
use crate::ros::messages;
use crate::ros::node::Spinner;
use crate::ros::node::costmap::{CostCopy, Sink, shown_costs};
use crate::ros::runtime::{LATCHED, Result};

/// Nav2 draws a round robot with as many.
const CORNERS: u8 = 16;
const FOOTPRINT_PERIOD: Duration = Duration::from_millis(500);
/// What `get_cost` says of a point off the map.
const OFF_THE_MAP: f32 = -1.0;

/// Returns the sink that publishes `costmap_raw`.
pub fn serve(spinner: &mut Spinner) -> Result<Sink> {
    ask_worker::<IsPathValid::Service>(spinner, "is_path_valid", |request, navigator, now| {
        let invalid_pose_indices = invalid_poses(&request.path, navigator, now);
        let is_valid = !request.path.poses.is_empty() && invalid_pose_indices.is_empty();
        IsPathValid::Response { is_valid, invalid_pose_indices }
    })?;
    ask_worker::<GetCost::Service>(spinner, "global_costmap/get_cost_global_costmap", |request, navigator, _| {
        GetCost::Response { cost: cost_at(request, navigator).map_or(OFF_THE_MAP, f32::from) }
    })?;
    ask_worker::<GetCostmap::Service>(spinner, "global_costmap/get_costmap", |_, navigator, stamp| {
        let map = navigator.planner().map().map(|map| {
            let costs = shown_costs(navigator.planner(), 0).collect();
            message(CostCopy { frame: navigator.frame().to_owned(), stamp, geometry: *map.geometry(), costs })
        });
        GetCostmap::Response { map: map.unwrap_or_default() }
    })?;
    publish_footprint(spinner)?;

    let (raw, shared) = (spinner.publisher("global_costmap/costmap_raw", LATCHED)?, spinner.shared.clone());
    Ok(Box::new(move |snapshot| shared.log.sent("the costmap", raw.publish(&message(snapshot.clone())))))
}

/// The tree gives a service 20 ms, so these break into any search.
fn ask_worker<T: WrappedServiceTypeSupport<Response: Send> + 'static>(
    spinner: &mut Spinner,
    name: &str,
    answer: fn(&T::Request, &Navigator, Stamp) -> T::Response,
) -> Result<()> {
    spinner.serve::<T>(name, move |request, spinner| {
        spinner.shared.inbox.command(move |navigator, outputs| {
            let response = answer(&request.message, navigator, outputs.shared.now());
            outputs.shared.log.reply(request, move || response.clone());
        });
    })
}

/// From the pose nearest to the robot on: those that are blocked or off the map, or have a wall just before them.
fn invalid_poses(path: &Path, navigator: &Navigator, now: Stamp) -> Vec<i32> {
    let place = |PoseStamped { pose, .. }: &PoseStamped| {
        let in_path_frame = PoseStamped { header: path.header.clone(), pose: pose.clone() };
        Some(locate(navigator, &in_path_frame, "pose", Status::GoalOutsideMap, now).ok()?.position)
    };
    let points: Vec<_> = path.poses.iter().map(place).collect();
    let nearest = navigator.start(now).ok().and_then(|robot| {
        let distance = |index: &usize| points[*index].map_or(f64::MAX, |point| (point - robot.pose.position).norm());
        (0..points.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    });
    let first = nearest.unwrap_or_default();
    let is_clear = |index: usize| {
        let (grid, point) = (navigator.planner().costs()?, points[index]?);
        let before = if index > first { points[index - 1].unwrap_or(point) } else { point };
        let is_wall = |cell| grid.cost(cell) == LETHAL;
        Some(
            grid.is_passable(grid.geometry().cell_at(point)?)
                && !cells_along(grid.geometry(), before, point).any(is_wall),
        )
    };
    (first..points.len()).filter(|index| is_clear(*index) != Some(true)).map(|index| index as i32).collect()
}

/// With `use_footprint`, the greatest cost under the robot's outline.
fn cost_at(request: &GetCost::Request, navigator: &Navigator) -> Option<u8> {
    let (planner, centre) = (navigator.planner(), Point::new(request.x.into(), request.y.into()));
    let geometry = planner.map()?.geometry();
    let cost = |cell| shown_costs(planner, geometry.index(cell)).next();
    if !request.use_footprint {
        return cost(geometry.cell_at(centre)?);
    }
    let corners: Vec<_> = outline(planner.params().robot_radius).map(|corner| centre + corner).collect();
    if corners.iter().any(|corner| geometry.cell_at(*corner).is_none()) {
        return Some(LETHAL);
    }
    let sides = corners.iter().zip(corners.iter().cycle().skip(1));
    let costs = sides.flat_map(|(from, to)| cells_along(geometry, *from, *to)).filter_map(cost);
    costs.max_by_key(|cost| (*cost == LETHAL, *cost))
}

fn outline(radius: f64) -> impl Iterator<Item = Vector2<f64>> {
    let angles = (0..CORNERS).map(|corner| TAU * f64::from(corner) / f64::from(CORNERS));
    angles.map(move |angle| radius * Vector2::new(angle.cos(), angle.sin()))
}

/// In the robot's own frame, which is where Nav2's servers take it back to.
fn publish_footprint(spinner: &mut Spinner) -> Result<()> {
    let publisher = spinner.publisher("global_costmap/published_footprint", LATCHED)?;
    spinner.every(FOOTPRINT_PERIOD, move |Spinner { shared, .. }| {
        let params = shared.params.borrow().clone();
        let points =
            outline(params.robot_radius).map(|at| Point32 { x: at.x as f32, y: at.y as f32, z: 0.0 }).collect();
        let header = messages::header(&messages::frame_name(&params.robot_frame), shared.now());
        shared.log.sent("the footprint", publisher.publish(&PolygonStamped { header, polygon: Polygon { points } }));
    });
    Ok(())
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
