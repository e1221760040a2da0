//! The services that clear the global costmap. They forget live marks; the map and the keepout zones stay.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use r2r::nav2_msgs::srv;

use super::contract::{ClearRequest, ClearedArea, Service};
use super::planning::locate;
use super::service;
use crate::Status;
use crate::map::Pose;
use crate::navigator::Navigator;
use crate::ros::node::inbox::View;
use crate::ros::node::{Shared, Spinner};
use crate::ros::runtime::{Result, lock};

/// How long after a clearing goals wait for a scan.
const SCAN_TIMEOUT: Duration = Duration::from_secs(1);

/// The tree plans straight after it clears. Without a wait for the next scan, that path would lead through whatever
/// stands before the robot.
#[derive(Clone, Default)]
pub struct Clearing(Arc<Mutex<Option<Cleared>>>);

#[derive(Clone, Copy)]
struct Cleared {
    when: Instant,
    scans_applied: u64,
}

pub fn serve(spinner: &mut Spinner) -> Result<Clearing> {
    let clearing = Clearing::default();
    clearing.serve::<srv::ClearEntireCostmap::Service>(spinner, "entirely")?;
    clearing.serve::<srv::ClearCostmapExceptRegion::Service>(spinner, "except")?;
    clearing.serve::<srv::ClearCostmapAroundRobot::Service>(spinner, "around")?;
    #[cfg(has_clear_around_pose)]
    clearing.serve::<srv::ClearCostmapAroundPose::Service>(spinner, "around_pose")?;
    Ok(clearing)
}

impl Clearing {
    pub fn awaits_scan(&self, navigator: &Navigator) -> bool {
        lock(&self.0)
            .is_some_and(|last| last.when.elapsed() < SCAN_TIMEOUT && last.scans_applied == navigator.scans_applied())
    }

    fn serve<S: Service<Question = ClearRequest, Reply = bool>>(&self, spinner: &mut Spinner, how: &str) -> Result<()> {
        let (this, name) = (self.clone(), format!("global_costmap/clear_{how}_global_costmap"));
        service::serve::<S>(spinner, &name, move |request, view, shared| this.clear(request, view, shared))
    }

    /// The reply need not wait for the marks to go: the worker gets to that before any later request.
    fn clear(&self, ClearRequest { area, layers }: ClearRequest, view: &View, shared: &Shared) -> bool {
        // The marks are not kept by layer, and those of a layer that the caller left out must not go.
        let mut with_marks = view.scene.params().obstacle_layers.split_whitespace().filter(|_| !layers.is_empty());
        if let Some(spared) = with_marks.find(|layer| !layers.iter().any(|named| named == layer)) {
            shared.refuse(format!("cleared nothing: layers are cleared only together, and plugins lacks {spared}"));
            return false;
        }
        let centre = match &area {
            ClearedArea::All => Ok(Pose::default()),
            ClearedArea::Inside { centre: Some(pose), .. } => {
                locate(view.locator, pose, "pose", Status::GoalOutsideMap, view.now)
            }
            _ => view.locator.start(view.now).map(|robot| robot.pose),
        };
        let Ok(centre) = centre.map_err(|failure| shared.refuse(format!("cleared nothing: {failure}"))) else {
            return false;
        };
        let this = self.clone();
        shared.inbox.command(move |navigator, _| {
            let revision = navigator.revision();
            navigator.clear_obstacles(|point| match area {
                ClearedArea::All => true,
                ClearedArea::Inside { side, .. } => (point - centre.position).amax() <= side / 2.0,
                ClearedArea::Outside { side } => (point - centre.position).amax() > side / 2.0,
            });
            if navigator.revision() != revision {
                *lock(&this.0) = Some(Cleared { when: Instant::now(), scans_applied: navigator.scans_applied() });
            }
        });
        true
    }
}
