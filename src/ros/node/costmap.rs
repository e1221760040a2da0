//! Publishes the cost grid without delaying a plan.
//!
//! The worker copies the grid out a slice at a time between its other tasks. Another thread encodes and sends it.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::{Duration, Instant};

use r2r::nav_msgs::msg::OccupancyGrid;

use super::Spinner;
use crate::Scene;
use crate::cost::{INSCRIBED, LETHAL, MAX_PASSABLE};
use crate::map::{Geometry, OCCUPIED, UNKNOWN};
use crate::navigator::{Navigator, Stamp};
use crate::ros::messages;
use crate::ros::runtime::{LATCHED, Result};

/// Nav2's cost for a cell that nobody has seen.
pub const NO_INFORMATION: u8 = 255;
/// Some tens of microseconds of work.
const SLICE_CELLS: usize = 1 << 17;
const LEAST_INTERVAL: Duration = Duration::from_millis(500);
/// Larger grids go out less often.
const CELLS_PER_SECOND: f64 = 8e6;

/// A copy of the costs, with [`NO_INFORMATION`] for unknown cells. If they changed during the copy, another follows.
#[derive(Clone)]
pub struct CostCopy {
    pub frame: String,
    pub stamp: Stamp,
    pub geometry: Geometry,
    pub costs: Vec<u8>,
}

/// Is shown each snapshot, on the costmap's thread.
pub type Sink = Box<dyn FnMut(&CostCopy) + Send>;

/// A sink that publishes in the 0 to 100 encoding of Nav2's costmaps.
pub fn for_rviz(spinner: &mut Spinner, topic: &str) -> Result<Sink> {
    let (publisher, shared) = (spinner.publisher::<OccupancyGrid>(topic, LATCHED)?, spinner.shared.clone());
    let table: [i8; 256] = std::array::from_fn(|cost| occupancy_of(cost as u8));
    Ok(Box::new(move |CostCopy { frame, stamp, geometry, costs }| {
        let data = costs.iter().map(|cost| table[usize::from(*cost)]).collect();
        shared.log.sent("the costmap", publisher.publish(&messages::grid(frame, *stamp, geometry, data)));
    }))
}

fn occupancy_of(cost: u8) -> i8 {
    match cost {
        0 => 0,
        INSCRIBED => 99,
        LETHAL => OCCUPIED,
        NO_INFORMATION => UNKNOWN,
        _ => (1 + 97 * (i32::from(cost) - 1) / 251) as i8,
    }
}

/// The costs from the cell with this index on, as others are shown them.
pub fn shown_costs(scene: &Scene, first: usize) -> impl Iterator<Item = u8> {
    let cells = scene.costs().zip(scene.map());
    let (costs, values) = cells.map_or((&[][..], &[][..]), |(grid, map)| (grid.costs(), map.data()));
    // An unknown cell that a sensor has seen through costs less, and one beside a wall shows as blocked, unless every
    // unknown cell is.
    let allows_unknown = scene.profile_params(None).is_some_and(|params| params.allow_unknown);
    let unseen = if allows_unknown { MAX_PASSABLE..=MAX_PASSABLE } else { INSCRIBED..=LETHAL };
    let show =
        move |(&cost, &value): (&u8, &i8)| if value < 0 && unseen.contains(&cost) { NO_INFORMATION } else { cost };
    costs[first..].iter().zip(&values[first..]).map(show)
}

/// The worker's end.
pub struct Feed {
    sender: SyncSender<CostCopy>,
    partial: Option<CostCopy>,
    /// The revision of the costs when the last copy began.
    revision: Option<u64>,
    not_before: Instant,
}

impl Feed {
    pub fn spawn(mut sinks: Vec<Sink>) -> Result<Self> {
        let (sender, snapshots) = sync_channel(1);
        std::thread::Builder::new().name("costmap".into()).spawn(move || {
            for snapshot in snapshots {
                sinks.iter_mut().for_each(|sink| sink(&snapshot));
            }
        })?;
        Ok(Self { sender, partial: None, revision: None, not_before: Instant::now() })
    }

    /// When there is next a slice to copy.
    pub fn due_in(&self, navigator: &Navigator) -> Option<Duration> {
        let is_outdated = self.revision != Some(navigator.revision()) && navigator.planner().map().is_some();
        (is_outdated || self.partial.is_some()).then(|| self.not_before.saturating_duration_since(Instant::now()))
    }

    pub fn copy_a_slice(&mut self, navigator: &Navigator, now: Stamp) {
        let planner = navigator.planner();
        let (Some(Duration::ZERO), Some(grid)) = (self.due_in(navigator), planner.costs()) else { return };
        let geometry = *grid.geometry();
        let mut snapshot = self.partial.take().filter(|partial| partial.geometry == geometry).unwrap_or_else(|| {
            self.revision = Some(navigator.revision());
            let costs = Vec::with_capacity(geometry.cell_count());
            CostCopy { frame: navigator.frame().to_owned(), stamp: now, geometry, costs }
        });
        snapshot.costs.extend(shown_costs(planner.scene(), snapshot.costs.len()).take(SLICE_CELLS));
        if snapshot.costs.len() < geometry.cell_count() {
            self.partial = Some(snapshot);
            return;
        }
        if self.sender.try_send(snapshot).is_err() {
            self.revision = None;
        }
        let interval = Duration::from_secs_f64(geometry.cell_count() as f64 / CELLS_PER_SECOND);
        self.not_before = Instant::now() + interval.max(LEAST_INTERVAL);
    }
}
