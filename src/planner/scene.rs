//! All that a plan reads and never writes: the parameters, the world, and each profile's costs.

use std::borrow::Cow;

use super::open_ground::OpenGround;
use crate::config::{ParamError, Params};
use crate::cost::{CostGrid, CostSettings, Costmap, DistanceField, Terrain};
use crate::map::{OccupancyMap, Pose};
use crate::motion::{AidSettings, Aids, MotionSettings};
use crate::path::SafetyRule;
use crate::robot::{Body, Footprint, Robot, Shape};
use crate::status::{Failure, Status};
use crate::world::World;

/// A planner's world and costs, which may be read even while it searches.
///
/// Where a method takes a `profile`, `None` is the one that the parameters name.
#[derive(Clone)]
pub struct Scene {
    pub(super) params: Params,
    /// The one without overrides first. None while the parameters are invalid.
    pub(super) profiles: Vec<Profile>,
    pub(super) world: Option<World>,
    /// One for each distinct [`CostSettings`] among the profiles, once there is a world.
    pub(super) costmaps: Vec<Costmap>,
    /// The same for the distances that shaped and steered robots go by.
    pub(super) distances: Vec<DistanceField>,
    /// While the map is the planner's own window.
    pub(super) open_ground: Option<OpenGround>,
}

#[derive(Clone)]
pub(super) struct Profile {
    name: String,
    pub params: Params,
    pub motion: MotionSettings,
    pub costs: CostSettings,
    /// For a robot whose heading matters.
    body: Option<Body>,
}

impl Profile {
    pub fn all_of(params: &Params) -> Result<Vec<Self>, ParamError> {
        params.validate()?;
        let profile = |name: &str| {
            let params = params.for_profile(name)?;
            let motion = params.motion_settings();
            let body = (!motion.robot.is_free_disc()).then(|| Body::new(&motion.robot.shape));
            Ok(Self { name: name.to_owned(), motion, costs: params.cost_settings(), body, params })
        };
        std::iter::once("").chain(params.profile_names()).map(profile).collect()
    }

    pub fn aid_settings(&self, world: &World) -> Option<AidSettings> {
        self.body.as_ref().map(|body| AidSettings::new(self.costs, body, world.map().geometry().resolution()))
    }

    /// The costs that its cell routes are searched on.
    pub fn searched_costs(&self, world: &World) -> CostSettings {
        self.aid_settings(world).map_or(self.costs, |aids| aids.guide)
    }
}

impl Scene {
    /// The parameters as they were set.
    pub fn params(&self) -> &Params {
        &self.params
    }

    /// The parameters with a profile's overrides applied.
    pub fn profile_params(&self, profile: Option<&str>) -> Option<&Params> {
        Some(&self.profiles[self.find_profile(profile).ok()?].params)
    }

    /// The map, with its patches.
    pub fn map(&self) -> Option<&OccupancyMap> {
        self.world.as_ref().map(World::map)
    }

    /// The costs of the profile that the parameters name.
    pub fn costs(&self) -> Option<&CostGrid> {
        self.terrain(None).map(|terrain| terrain.costs())
    }

    /// The world as a profile sees it.
    pub fn terrain(&self, profile: Option<&str>) -> Option<Terrain<'_>> {
        self.terrain_of(self.find_profile(profile).ok()?)
    }

    /// The poses of a path, from the robot's own at `from` on, that it cannot safely get to from the pose before.
    ///
    /// The body may overlap no obstacle, unless it begins in contact and gets clear without going deeper. Without a
    /// map or the profile, no pose is safe.
    pub fn unsafe_poses(&self, profile: Option<&str>, poses: &[Pose], from: usize) -> Vec<usize> {
        match self.safety_rule(profile) {
            Some(rule) => self.unsafe_within_window(rule, poses, from).collect(),
            None => (from..poses.len()).collect(),
        }
    }

    /// The same for another footprint, unpadded, which is not let off a start in contact.
    pub fn unsafe_poses_of(
        &self,
        footprint: Footprint,
        profile: Option<&str>,
        poses: &[Pose],
        from: usize,
    ) -> Vec<usize> {
        let Some((usual, world)) = self.safety_rule(profile).zip(self.world.as_ref()) else {
            return (from..poses.len()).collect();
        };
        // Any field of distances to the same obstacles will do, however short its cap.
        let new_field =
            || DistanceField::new(world, usual.terrain.settings().for_distances(world.map().geometry().resolution()));
        let field = usual.body.map_or_else(|| Cow::Owned(new_field()), |(_, field)| Cow::Borrowed(field));
        let shape = Shape::Polygon { footprint, padding: 0.0 };
        let (body, robot) = (Body::new(&shape), Robot { shape, steering: usual.robot.steering });
        let rule = SafetyRule { robot: &robot, body: Some((&body, &field)), ..usual.without_escape() };
        self.unsafe_within_window(rule, poses, from).collect()
    }

    pub(super) fn is_safe(&self, profile: Option<&str>, poses: &[Pose], from: usize) -> bool {
        self.safety_rule(profile).is_some_and(|rule| self.unsafe_within_window(rule, poses, from).next().is_none())
    }

    pub(super) fn safety_rule(&self, profile: Option<&str>) -> Option<SafetyRule<'_>> {
        let index = self.find_profile(profile).ok()?;
        Some(self.profiles[index].motion.safety_rule(self.terrain_of(index)?, self.aids_of(index)))
    }

    /// A profile's place in `profiles`. A planner id that is no profile has the first.
    pub(super) fn find_profile(&self, name: Option<&str>) -> Result<usize, Failure> {
        let name = name.unwrap_or(&self.params.profile);
        if let Some(index) = self.profiles.iter().position(|profile| profile.name == name) {
            return Ok(index);
        }
        let checked =
            if self.profiles.is_empty() { self.params.validate() } else { self.params.check_profile_name(name) };
        checked.map(|()| 0).map_err(|error| Failure::new(Status::InvalidParams, error))
    }

    /// The place in `costmaps` of the one that a profile's cell routes are searched on.
    pub(super) fn searched_costmap(&self, profile: usize) -> Option<usize> {
        self.find_costmap(self.profiles[profile].searched_costs(self.world.as_ref()?))
    }

    pub(super) fn terrain_of(&self, profile: usize) -> Option<Terrain<'_>> {
        Some(self.costmaps[self.find_costmap(self.profiles[profile].costs)?].terrain(self.world.as_ref()?))
    }

    pub(super) fn aids_of(&self, profile: usize) -> Option<Aids<'_>> {
        let (profile, world) = (&self.profiles[profile], self.world.as_ref()?);
        let settings = profile.aid_settings(world)?;
        Some(Aids {
            body: profile.body.as_ref()?,
            guide: self.costmaps[self.find_costmap(settings.guide)?].terrain(world),
            distances: self.distances.iter().find(|field| *field.settings() == settings.distances)?,
        })
    }

    fn find_costmap(&self, settings: CostSettings) -> Option<usize> {
        self.costmaps.iter().position(|costmap| *costmap.settings() == settings)
    }
}
