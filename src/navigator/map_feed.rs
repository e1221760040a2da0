//! Feeds maps and patches to the planner, in the order in which they were meant.
//!
//! They come on separate topics, so a small patch can overtake its map.

use std::collections::VecDeque;
use std::time::Duration;

use super::{Host, Stamp, Stamped};
use crate::input::quoted;
use crate::map::{Geometry, MapError, OccupancyMap, Patch, Pose};
use crate::{Params, Planner};

/// The frame of a map that names none.
pub const DEFAULT_FRAME: &str = "map";
/// The longest that one message is taken to overtake another. Stamps further apart are from different clocks.
const OVERTAKING: Duration = Duration::from_secs(2);
const MAX_RECENT_BYTES: usize = 16 << 20;

pub(super) struct MapFeed {
    pub planner: Planner,
    pub frame: String,
    /// Goes up whenever a cost may have changed.
    pub revision: u64,
    map_stamp: Stamp,
    /// The stamp of the map that last changed the geometry.
    reshaped: Stamp,
    /// The map as it came, kept from the first patch on, to know it should it come again.
    unpatched: Option<OccupancyMap>,
    /// Stamped patches with their times of arrival, in case their map is still on its way.
    recent: VecDeque<(Duration, Stamped<Patch>)>,
    recent_bytes: usize,
}

impl MapFeed {
    pub fn new(params: Params) -> Self {
        let mut feed = Self {
            planner: Planner::new(params),
            frame: DEFAULT_FRAME.to_owned(),
            revision: 0,
            map_stamp: Stamp::ZERO,
            reshaped: Stamp::ZERO,
            unpatched: None,
            recent: VecDeque::new(),
            recent_bytes: 0,
        };
        feed.enter_global_frame();
        feed
    }

    /// With no map, the frame is the one that the parameters name. Returns the old frame if it was another.
    pub fn enter_global_frame(&mut self) -> Option<String> {
        let frame = self.planner.params().global_frame.trim_start_matches('/').to_owned();
        self.planner.is_open_ground().then(|| self.enter_frame(frame)).flatten()
    }

    fn enter_frame(&mut self, frame: String) -> Option<String> {
        let frame = if frame.is_empty() { DEFAULT_FRAME.to_owned() } else { frame };
        let old_frame = Some(std::mem::replace(&mut self.frame, frame)).filter(|old| *old != self.frame)?;
        self.planner.forget_sightings();
        self.planner.forget_routes();
        self.revision += 1;
        Some(old_frame)
    }

    /// Runs something that says whether it changed the planner's costs.
    pub fn change(&mut self, change: impl FnOnce(&mut Planner) -> bool) {
        self.revision += u64::from(change(&mut self.planner));
    }

    /// Returns the old frame if the map has left it for another.
    pub fn set_map(&mut self, map: Stamped<OccupancyMap>, host: &mut dyn Host) -> Option<String> {
        let Stamped { frame, stamp, data: map } = map;
        let origin = origin_for(&map, self.planner.params());
        let map = if origin == map.geometry().origin() { map } else { moved_to(&map, origin).unwrap_or(map) };
        let frame = if frame.is_empty() { DEFAULT_FRAME.to_owned() } else { frame };
        if (&frame, stamp, Some(&map)) == (&self.frame, self.map_stamp, self.unpatched.as_ref()) {
            return None;
        }
        let old_geometry = self.planner.map().map(|old| *old.geometry());
        if old_geometry.is_some_and(|old| old != *map.geometry()) || stamp < self.reshaped {
            self.reshaped = stamp;
        }
        let old_frame = self.enter_frame(frame);
        (self.map_stamp, self.unpatched) = (stamp, None);
        self.change(|planner| planner.set_map(map));

        self.forget_old_patches(host.uptime());
        let recent = std::mem::take(&mut self.recent);
        for (_, patch) in recent.iter().filter(|(_, patch)| !stamp.is_zero() && soon_after(stamp, patch.stamp)) {
            self.apply_or_refuse(patch, host);
        }
        self.recent = recent;
        old_frame.filter(|_| old_geometry.is_some())
    }

    pub fn patch(&mut self, patch: Stamped<Patch>, host: &mut dyn Host) {
        self.apply_or_refuse(&patch, host);
        if !patch.stamp.is_zero() {
            self.recent_bytes += bytes_of(&patch);
            self.recent.push_back((host.uptime(), patch));
            self.forget_old_patches(host.uptime());
        }
    }

    fn apply_or_refuse(&mut self, patch: &Stamped<Patch>, host: &mut dyn Host) {
        if let Err(reason) = self.apply(patch) {
            host.refuse(format!("refused a map update: {reason}"));
        }
    }

    fn apply(&mut self, patch: &Stamped<Patch>) -> Result<(), String> {
        let map = self.planner.map().ok_or_else(|| MapError::NoMap.to_string())?;
        self.check_frame(&patch.frame)?;
        if !patch.stamp.is_zero() && patch.stamp < self.reshaped {
            return Err("its stamp is from before the map's geometry changed".into());
        }
        if !patch.stamp.is_zero() && soon_after(patch.stamp, self.map_stamp) {
            return Err("its stamp is from before the map in force".into());
        }
        self.unpatched.get_or_insert_with(|| map.clone());
        self.revision += u64::from(self.planner.apply_patch(&patch.data).map_err(|error| error.to_string())?);
        Ok(())
    }

    fn check_frame(&self, frame: &str) -> Result<(), String> {
        if frame.is_empty() || frame == self.frame {
            return Ok(());
        }
        Err(format!("its frame is {}, but the map's is {}", quoted(frame), quoted(&self.frame)))
    }

    fn forget_old_patches(&mut self, uptime: Duration) {
        while let Some((arrived, patch)) = self.recent.front()
            && (uptime - *arrived > OVERTAKING || self.recent_bytes > MAX_RECENT_BYTES)
        {
            self.recent_bytes -= bytes_of(patch);
            self.recent.pop_front();
        }
    }
}

/// AMCL and Nav2's costmaps ignore the yaw of a grid's origin, so their planner server must too.
pub(super) fn origin_for(grid: &OccupancyMap, params: &Params) -> Pose {
    let origin = grid.geometry().origin();
    if params.nav2 { Pose { yaw: 0.0, ..origin } } else { origin }
}

pub(super) fn moved_to(grid: &OccupancyMap, origin: Pose) -> Result<OccupancyMap, MapError> {
    let old = grid.geometry();
    OccupancyMap::new(
        Geometry::new(old.width() as u64, old.height() as u64, old.resolution(), origin)?,
        grid.data().to_vec(),
    )
}

fn soon_after(earlier: Stamp, later: Stamp) -> bool {
    earlier < later && later - earlier <= OVERTAKING
}

fn bytes_of(patch: &Stamped<Patch>) -> usize {
    size_of_val(patch) + patch.frame.len() + patch.data.data.len()
}
