//! The robot's outline on Nav2's topics: `global_costmap/footprint` in, and `published_footprint` out.

use std::time::Duration;

use r2r::geometry_msgs::msg::{Point32, Polygon, PolygonStamped};
use r2r::{QosProfile, WrappedTypesupport};

use crate::robot::Shape;
use crate::ros::messages;
use crate::ros::node::Spinner;
use crate::ros::node::parameters::Setter;
use crate::ros::runtime::{LATCHED, Result};

const PERIOD: Duration = Duration::from_millis(500);

pub fn serve(spinner: &mut Spinner, setter: Setter) -> Result<()> {
    publish(spinner)?;
    let is_stamped = spinner.shared.params.borrow().subscribe_to_stamped_footprint;
    if is_stamped {
        follow(spinner, setter, |stamped: PolygonStamped| stamped.polygon)
    } else {
        follow(spinner, setter, |polygon| polygon)
    }
}

/// A robot that picks up a load announces its new outline. A `scan_blind_zone` that is in use follows it.
fn follow<T: WrappedTypesupport + Send + 'static>(
    spinner: &mut Spinner,
    setter: Setter,
    polygon_of: fn(T) -> Polygon,
) -> Result<()> {
    let take = move |message, spinner: &mut Spinner| {
        let corners: Vec<_> = polygon_of(message).points.iter().map(|point| [point.x, point.y]).collect();
        let text = format!("{corners:?}");
        // As a parameter, an empty one would mean a round robot.
        let footprint = if corners.is_empty() { Err("must have corners".into()) } else { text.parse() };
        let (padding, has_blind_zone) = {
            let params = spinner.shared.params.borrow();
            (params.footprint_padding, !params.scan_blind_zone.is_empty())
        };
        let padded = match footprint {
            Ok(footprint) => Shape::Polygon { footprint, padding }.outline(),
            Err(reason) => {
                return spinner.shared.refuse_until_mended("footprint", format!("refused a footprint: it {reason}"));
            }
        };
        let padded: Vec<_> = padded.iter().map(|corner| [corner.x, corner.y]).collect();
        let mut values = vec![("footprint", text.into())];
        values.extend(has_blind_zone.then(|| ("scan_blind_zone", format!("{padded:?}").into())));
        if setter.set(values, spinner) {
            spinner.shared.mended("footprint");
        }
    };
    // Nav2 hears best-effort publishers too, but what a reliable one sends must not be lost.
    for qos in [QosProfile::default(), QosProfile::default().best_effort()] {
        spinner.subscribe("global_costmap/footprint", qos, take.clone())?;
    }
    Ok(())
}

/// In the robot's own frame, which is where Nav2's servers take it back to. A change goes out at once.
fn publish(spinner: &mut Spinner) -> Result<()> {
    let publisher = spinner.publisher("global_costmap/published_footprint", LATCHED)?;
    let (shared, mut changes) = (spinner.shared.clone(), spinner.shared.params.subscribe());
    tokio::spawn(async move {
        loop {
            let params = changes.borrow_and_update().clone();
            let params = params.for_profile(&params.profile).unwrap_or(params);
            let corners = params.robot().shape.outline();
            let points = corners.iter().map(|at| Point32 { x: at.x as f32, y: at.y as f32, z: 0.0 }).collect();
            let header = messages::header(&messages::frame_name(&params.robot_frame), shared.now());
            shared
                .log
                .sent("the footprint", publisher.publish(&PolygonStamped { header, polygon: Polygon { points } }));
            tokio::time::timeout(PERIOD, changes.changed()).await.ok();
        }
    });
    Ok(())
}
