//! The ways in which Nav2 changes its global costmap: clearing, a new footprint, and the keepout filter's info.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use r2r::QosProfile;
use r2r::geometry_msgs::msg::{Polygon, PoseStamped};
use r2r::nav2_msgs::msg::CostmapFilterInfo;
use r2r::nav2_msgs::srv::{
    ClearCostmapAroundPose, ClearCostmapAroundRobot, ClearCostmapExceptRegion, ClearEntireCostmap,
};

use super::query::locate;
use crate::Status;
use crate::input::quoted;
use crate::map::Point;
use crate::navigator::Navigator;
use crate::ros::node::parameters::Setter;
use crate::ros::node::{Shared, Spinner};
use crate::ros::runtime::{LATCHED, Result, lock};

/// How long after a clearing goals wait for a scan.
const SCAN_TIMEOUT: Duration = Duration::from_secs(1);
/// The `type` of a keepout filter's info.
const KEEPOUT_FILTER: u8 = 0;

/// When marks were last cleared, and how many scans had been applied by then.
///
/// The tree plans straight after it clears. Without a wait for the next scan, that path would lead through whatever
/// stands before the robot.
#[derive(Clone, Default)]
pub struct Clearing(Arc<Mutex<Option<(Instant, u64)>>>);

/// Squares are centred on the robot, unless they have a pose.
enum Area {
    All,
    Inside { side: f64, pose: Option<PoseStamped> },
    Outside { side: f64 },
}

impl Clearing {
    pub fn awaits_scan(&self, navigator: &Navigator) -> bool {
        lock(&self.0).is_some_and(|(when, scans)| when.elapsed() < SCAN_TIMEOUT && scans == navigator.scans_applied())
    }

    fn serve<T>(&self, spinner: &mut Spinner, how: &str, area: fn(&T::Request) -> Area) -> Result<()>
    where
        T: r2r::WrappedServiceTypeSupport<Response: Default + Send> + 'static,
    {
        let this = self.clone();
        spinner.answer::<T>(&format!("global_costmap/clear_{how}_global_costmap"), move |request, spinner| {
            this.clear(area(request), &spinner.shared);
            T::Response::default()
        })
    }

    /// The reply need not wait for this: the worker gets to it before any later request.
    fn clear(&self, area: Area, shared: &Shared) {
        let this = self.clone();
        shared.inbox.command(move |navigator, outputs| {
            let (now, revision) = (outputs.shared.now(), navigator.revision());
            let centre = match &area {
                Area::All => Ok(Point::origin()),
                Area::Inside { pose: Some(pose), .. } => {
                    locate(navigator, pose, "pose", Status::GoalOutsideMap, now).map(|pose| pose.position)
                }
                _ => navigator.start(now).map(|robot| robot.pose.position),
            };
            let centre = match centre {
                Ok(centre) => centre,
                Err(failure) => return outputs.shared.refuse(format!("cleared nothing: {failure}")),
            };
            navigator.clear_obstacles(|point| match area {
                Area::All => true,
                Area::Inside { side, .. } => (point - centre).amax() <= side / 2.0,
                Area::Outside { side } => (point - centre).amax() > side / 2.0,
            });
            if navigator.revision() != revision {
                *lock(&this.0) = Some((Instant::now(), navigator.scans_applied()));
            }
        });
    }
}

/// Clearing forgets scan marks. The map and the keepout zones stay.
pub fn serve_clearing(spinner: &mut Spinner) -> Result<Clearing> {
    let clearing = Clearing::default();
    clearing.serve::<ClearEntireCostmap::Service>(spinner, "entirely", |_| Area::All)?;
    clearing.serve::<ClearCostmapExceptRegion::Service>(spinner, "except", |request| Area::Outside {
        side: request.reset_distance.into(),
    })?;
    clearing.serve::<ClearCostmapAroundRobot::Service>(spinner, "around", |request| Area::Inside {
        side: request.reset_distance.into(),
        pose: None,
    })?;
    clearing.serve::<ClearCostmapAroundPose::Service>(spinner, "around_pose", |request| Area::Inside {
        side: request.reset_distance,
        pose: Some(request.pose.clone()),
    })?;
    Ok(clearing)
}

/// A robot that picks up a load announces its new outline. `robot_radius` becomes that of the circle around it, and
/// a `scan_blind_zone` that is in use follows it.
pub fn follow_footprint(spinner: &mut Spinner, setter: Setter) -> Result<()> {
    let take = move |Polygon { points }, spinner: &mut Spinner| {
        let padding = spinner.shared.params.borrow().footprint_padding;
        let padded = |value: f32| if value == 0.0 { 0.0 } else { f64::from(value) + padding.copysign(value.into()) };
        let corners: Vec<_> = points.iter().map(|point| [padded(point.x), padded(point.y)]).collect();
        if corners.len() < 3 || corners.as_flattened().iter().any(|value| !value.is_finite()) {
            return spinner.shared.refuse("refused a footprint: it needs three or more finite corners".into());
        }
        setter.set("robot_radius", corners.iter().map(|[x, y]| x.hypot(*y)).fold(0.0, f64::max).into(), spinner);
        if !spinner.shared.params.borrow().scan_blind_zone.is_empty() {
            setter.set("scan_blind_zone", format!("{corners:?}").into(), spinner);
        }
    };
    // Nav2 hears best-effort publishers too, but what a reliable one sends must not be lost.
    for qos in [QosProfile::default(), QosProfile::default().best_effort()] {
        spinner.subscribe("global_costmap/footprint", qos, take.clone())?;
    }
    Ok(())
}

/// Nav2's keepout filter is told the topic of its mask by a message, which here sets `keepout_topic`.
pub fn follow_keepout_info(spinner: &mut Spinner, topic: &str, setter: Setter) -> Result<()> {
    if topic.is_empty() {
        return Ok(());
    }
    lock(&spinner.shared.health).awaits_keepout = true;
    let subscription = spinner.subscribe(topic, LATCHED, move |info: CostmapFilterInfo, spinner| {
        if info.type_ != KEEPOUT_FILTER || info.filter_mask_topic.is_empty() {
            return spinner.shared.refuse("refused a filter's info: it must be of type 0 and name a mask topic".into());
        }
        setter.set("keepout_topic", info.filter_mask_topic.into(), spinner);
    });
    subscription.map_err(|error| format!("keepout_info_topic {} cannot be used: {error}", quoted(topic)))?;
    Ok(())
}
