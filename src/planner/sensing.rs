//! Taking in what the sensors see, and forgetting it again.

use nalgebra::Point3;

use super::leg::LegRequest;
use super::{Plan, Planner};
use crate::map::{OccupancyMap, Point, Pose, Region};
use crate::sensor::{Body, Measurement, MeasurementError, Memory, Source, Surroundings, Viewpoint};
use crate::status::Status;
use crate::world::{Beyond, Sighting, World};

/// The seconds between two tries at a way through old marks.
const GHOST_RETRY: f64 = 0.5;

/// Marks further than this many cells past the map's edge are out of any body's reach.
const APRON: i32 = 1024;

/// The sensors' side of a planner.
#[derive(Clone, Default)]
pub(super) struct Senses {
    /// From the first measurement on.
    pub memory: Option<Memory>,
    now: f64,
    /// The world has changed in the course of a plan, which [`Planner::take_news`] has yet to tell.
    pub has_news: bool,
    last_try: Option<f64>,
    /// While marks are in the way: how many were old at the last try, and when they were last counted.
    blockage: Option<(usize, f64)>,
}

impl Planner {
    /// Marks and clears by a measurement of the source that the parameters have under this name, and returns whether
    /// any cell changed. The map's own walls are never cleared. A refused measurement changes nothing.
    ///
    /// ```
    /// use gridway::sensor::{Measurement, PointCloud, Source, Viewpoint};
    /// use gridway::{Params, Planner, map::Pose};
    ///
    /// let mut params = Params { rolling_window: true, ..Params::default() };
    /// params.sensors.insert("camera".into(), Source::default());
    /// let mut planner = Planner::new(params);
    /// let cloud = Measurement::Cloud(PointCloud::from_points([[2.0, 0.0, -0.5]]));
    /// planner.observe("camera", &cloud, &Viewpoint::new(nalgebra::Isometry3::translation(0.0, 0.0, 1.0)))?;
    /// assert!(planner.plan(Pose::default(), Pose::new(4.0, 0.0, 0.0)).length > 4.05);
    /// # Ok::<(), gridway::sensor::MeasurementError>(())
    /// ```
    pub fn observe(
        &mut self,
        name: &str,
        measurement: &Measurement,
        view: &Viewpoint,
    ) -> Result<bool, MeasurementError> {
        let source = self.params().sources().find(|&(known, _)| known == name).map(|(_, source)| source);
        let source = source.ok_or_else(|| MeasurementError(format!("no enabled source is named {name}")))?;
        self.record((name, &source), measurement, view)?;
        Ok(self.commit_marks())
    }

    /// Sets the clock by which marks age, in seconds that never go back. Returns whether a plan may now turn out
    /// otherwise: marks have expired, or some that were in the way have grown old enough to be forgotten.
    pub fn set_time(&mut self, seconds: f64) -> bool {
        let now = self.senses.now.max(seconds);
        self.senses.now = now;
        self.senses.memory.iter_mut().for_each(|memory| memory.marks.expire(now));
        if let Some((old, counted)) = self.senses.blockage
            && now - counted >= GHOST_RETRY
        {
            let has_more = self.count_old_marks() > old;
            self.senses.blockage = (!has_more).then_some((old, now));
            self.senses.has_news |= has_more;
        }
        self.commit_marks() | self.take_news()
    }

    /// Whether a plan has changed the world since it was last asked, by forgetting marks or by moving the window.
    pub(crate) fn take_news(&mut self) -> bool {
        std::mem::take(&mut self.senses.has_news)
    }

    /// Forgets the marks at the places that `doomed` picks, and returns whether there were any.
    pub fn clear_obstacles(&mut self, doomed: impl Fn(Point) -> bool) -> bool {
        self.senses.memory.iter_mut().for_each(|memory| drop(memory.marks.remove(|_, place| doomed(place))));
        self.commit_marks()
    }

    /// Marks the cells of value 100 in a grid of any geometry, as a snapshot's. They never grow old. Returns whether any
    /// cell changed.
    pub fn set_marks(&mut self, marks: &OccupancyMap) -> bool {
        let geometry = *self.map().unwrap_or(marks).geometry();
        self.senses.memory.get_or_insert_with(|| Memory::new(&geometry)).marks.pin(marks);
        self.commit_marks()
    }

    /// Forgets the marks and the space seen free, as when the map has gone over to another frame.
    pub fn forget_sightings(&mut self) -> bool {
        self.senses.memory.iter_mut().for_each(Memory::clear);
        self.commit_marks()
    }

    /// As [`observe`](Self::observe), but costs wait for [`commit_marks`](Self::commit_marks).
    pub(crate) fn record(
        &mut self,
        source: (&str, &Source),
        measurement: &Measurement,
        view: &Viewpoint,
    ) -> Result<(), MeasurementError> {
        let centre = view.robot.map(|robot| Point::from(robot.translation.vector.xy()));
        self.follow_robot(centre.unwrap_or(view.frame.translation.vector.xy().into()), centre.is_some());
        let (scene, profile) = (&self.scene, self.scene.find_profile(None));
        let profile = &scene.profiles[profile.map_err(|failure| MeasurementError(failure.detail))?];
        let map = scene.map().ok_or_else(|| MeasurementError("there is no map yet".into()))?;
        let (shape, blind_zone) = (&profile.motion.robot.shape, &scene.params.scan_blind_zone);
        let covers = |place: Point| {
            let robot = view.robot.unwrap_or_default();
            let place = robot.inverse_transform_point(&Point3::new(place.x, place.y, robot.translation.z)).xy();
            shape.covers(place) || blind_zone.contains(place)
        };
        let radius = shape.circumscribed_radius().max(blind_zone.reach());
        let is_wall = |occupancy| scene.costmaps.iter().all(|costmap| costmap.is_wall(occupancy));
        let body = centre.map(|centre| Body { centre, radius, covers: &covers });
        let around = Surroundings { map, is_wall: &is_wall, body, now: self.senses.now };
        self.senses.memory.get_or_insert_with(|| Memory::new(map.geometry())).record(source, measurement, view, &around)
    }

    /// Brings the costs up to what has been recorded, and returns whether any cell changed.
    pub(crate) fn commit_marks(&mut self) -> bool {
        let (Some(memory), Some(world)) = (&mut self.senses.memory, &mut self.scene.world) else { return false };
        let regions = paint(memory, world);
        !regions.is_empty() && self.change_world(|_| regions)
    }

    /// Whether [`set_time`](Self::set_time) has marks to expire.
    pub(crate) fn has_fading_marks(&self) -> bool {
        self.senses.memory.as_ref().is_some_and(|memory| memory.marks.has_lifetimes())
    }

    /// Drops the marks of the sources that the parameters no longer have.
    pub(super) fn forget_lost_sources(&mut self) {
        if let Some(memory) = &mut self.senses.memory {
            memory.keep_only(self.scene.params.sources());
        }
        self.commit_marks();
    }

    /// Gives a world of another geometry what the sensors have seen, before its costs are worked out.
    pub(super) fn carry_sightings_over(&mut self, new: &mut World) {
        if let Some(memory) = &mut self.senses.memory {
            memory.regrid(new.map().geometry());
            paint(memory, new);
        }
    }

    /// Finds a path where marks alone were in the way, if those long out of view are enough to open one. Only the marks
    /// along it are forgotten. The robot will see them again on its way, if they are real.
    pub(super) fn pass_through_ghosts(
        &mut self,
        request: &LegRequest,
        blocked: Plan,
        search: impl FnOnce(&mut Self) -> Plan,
    ) -> Plan {
        let (now, old) = (self.senses.now, self.old_before());
        self.senses.blockage = blocked.blocked_by_marks.then_some((0, now));
        let is_due = blocked.blocked_by_marks && self.senses.last_try.is_none_or(|last| now - last >= GHOST_RETRY);
        let Some(memory) = self.senses.memory.as_mut().filter(|_| is_due) else { return blocked };
        let mut ghosts = memory.marks.remove(|mark, _| mark.seen <= old);
        if ghosts.is_empty() {
            return blocked;
        }
        self.commit_marks();
        let plan = search(self);
        if plan.status != Status::Cancelled {
            self.senses.last_try = Some(now);
            self.senses.blockage = (plan.status != Status::Ok).then_some((ghosts.len(), now));
        }
        if let (Some(memory), Some(params)) = (&mut self.senses.memory, self.scene.profile_params(request.profile)) {
            let cell = self.scene.map().map_or(0.0, |map| map.geometry().resolution());
            let reach = params.robot().shape.circumscribed_radius().max(params.inflation_radius) + 2.0 * cell;
            ghosts.retain(|mark| !passes_near(&plan.poses, memory.marks.place_of(mark), reach, 1.5 * cell));
            ghosts.into_iter().for_each(|mark| memory.marks.insert(mark));
        }
        self.commit_marks();
        self.senses.has_news |= plan.status == Status::Ok;
        if matches!(plan.status, Status::Ok | Status::Cancelled) { plan } else { blocked }
    }

    /// Marks last seen at this time or before have long been out of view.
    fn old_before(&self) -> f64 {
        match self.params().ghost_timeout {
            0.0 => f64::NEG_INFINITY,
            timeout => self.senses.now - timeout,
        }
    }

    fn count_old_marks(&self) -> usize {
        let old = self.old_before();
        self.senses.memory.iter().flat_map(|memory| memory.marks.iter()).filter(|mark| mark.seen <= old).count()
    }
}

/// Copies the memory's changes to the world's cells, and returns where those changed.
fn paint(memory: &mut Memory, world: &mut World) -> Vec<Region> {
    let (changes, bounds) = (memory.take_changes(), world.map().geometry().bounds());
    let sighting = |cell| match (memory.marks.is_marked(cell), memory.seen.contains(cell)) {
        (true, _) => Sighting::Mark,
        (false, true) => Sighting::Free,
        (false, false) => Sighting::Nothing,
    };
    let on_map = changes.iter().filter(|&&cell| bounds.contains(cell));
    let mut regions = world.live.set(on_map.map(|&cell| (cell, sighting(cell))));
    let is_near_edge = |&cell: &_| !bounds.contains(cell) && bounds.grown(APRON).contains(cell);
    if changes.iter().any(is_near_edge) {
        let mut beyond = Beyond::default();
        memory.marks.cells().filter(is_near_edge).for_each(|cell| beyond.add(cell.into(), bounds));
        regions.extend(world.live.set_beyond(beyond));
    }
    regions
}

/// Whether any of the poses, which are at most `step` apart, is within `reach` of a place.
fn passes_near(poses: &[Pose], place: Point, reach: f64, step: f64) -> bool {
    let mut index = 0;
    while let Some(pose) = poses.get(index) {
        let gap = (pose.position - place).norm() - reach;
        if gap <= 0.0 {
            return true;
        }
        index = index.saturating_add(1 + (gap / step) as usize);
    }
    false
}
