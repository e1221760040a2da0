//! Taking in new parameters, maps, patches and masks, and keeping every profile's costs and searches in step.

use super::Planner;
use super::scene::Profile;
use crate::config::Params;
use crate::cost::{Costmap, DistanceField};
use crate::map::{self, MapError, OccupancyMap, Patch, Region};
use crate::motion::Motion;
use crate::search::Components;
use crate::status::{Failure, Status};
use crate::world::World;

/// The keepout mask, which has its own geometry and outlasts maps.
#[derive(Clone, Default)]
pub(super) struct Keepout {
    mask: Option<OccupancyMap>,
    /// Why the `keepout_file` could not be read.
    failure: Option<Failure>,
}

impl Keepout {
    fn load(file: &str) -> Self {
        match (!file.is_empty()).then(|| map::load(file.as_ref())).transpose() {
            Ok(mask) => Self { mask, failure: None },
            Err(error) => {
                let failure = Failure::new(Status::NoKeepout, format!("keepout_file cannot be used: {error}"));
                Self { mask: None, failure: Some(failure) }
            }
        }
    }

    fn in_force(&self, params: &Params) -> Option<&OccupancyMap> {
        self.mask.as_ref().filter(|_| params.keepout_enabled)
    }

    /// Fails while zones are asked for and missing.
    pub fn check(&self, params: &Params) -> Result<(), Failure> {
        self.failure.clone().filter(|_| params.keepout_enabled).map_or(Ok(()), Err)
    }
}

impl Planner {
    /// Takes new parameters. Only costs that no profile had before are worked out.
    pub fn set_params(&mut self, params: Params) {
        let old = std::mem::replace(&mut self.scene.params, params);
        let params = &self.scene.params;
        let is_new_file = params.keepout_file != old.keepout_file;
        let has_new_zones = is_new_file || params.keepout_enabled != old.keepout_enabled;
        if is_new_file {
            self.keepout = Keepout::load(&params.keepout_file);
        }
        if *params != old {
            self.routes.clear();
        }
        let profiles = Profile::all_of(params).unwrap_or_default();
        self.keep_motions_for(profiles);
        self.keep_costmaps_in_use();
        if has_new_zones {
            self.lay_zones();
        }
        self.forget_lost_sources();
        self.keep_window();
    }

    /// Takes a whole map, and returns whether it differs from the one in force.
    pub fn set_map(&mut self, map: OccupancyMap) -> bool {
        self.scene.open_ground.take().is_some() | self.replace_map(map)
    }

    pub(super) fn replace_map(&mut self, map: OccupancyMap) -> bool {
        if self.map().is_some_and(|old| old.geometry() == map.geometry()) {
            return self.change_world(|world| world.update_map(map));
        }
        // The old costs go first, so that two sets are never held at once.
        self.drop_map();
        let mut world = World::new(map, self.keepout.in_force(&self.scene.params));
        self.carry_sightings_over(&mut world);
        self.scene.world = Some(world);
        self.keep_costmaps_in_use();
        true
    }

    pub(super) fn drop_map(&mut self) {
        (self.scene.world, self.scene.costmaps, self.components) = (None, Vec::new(), Vec::new());
        self.scene.distances.clear();
        self.motions.iter_mut().for_each(Motion::forget);
    }

    /// Returns whether the map changed. A refused patch changes nothing.
    pub fn apply_patch(&mut self, patch: &Patch) -> Result<bool, MapError> {
        let world = self.scene.world.as_mut().filter(|_| self.scene.open_ground.is_none());
        let changed = world.ok_or(MapError::NoMap)?.apply_patch(patch)?;
        Ok(self.change_world(|_| changed))
    }

    /// Sets or removes the keepout mask, in place of that of `keepout_file`. Returns whether the zones changed.
    pub fn set_keepout(&mut self, mask: Option<OccupancyMap>) -> bool {
        self.keepout = Keepout { mask, failure: None };
        self.lay_zones()
    }

    /// The keepout mask in force.
    pub fn keepout(&self) -> Option<&OccupancyMap> {
        self.keepout.in_force(self.params())
    }

    /// Changes the world, and then the costs around the regions that `change` returns. Returns whether there were any.
    pub(super) fn change_world(&mut self, change: impl FnOnce(&mut World) -> Vec<Region>) -> bool {
        let Some(world) = &mut self.scene.world else { return false };
        let regions = change(world);
        for (costmap, components) in self.scene.costmaps.iter_mut().zip(&mut self.components) {
            for change in costmap.refresh(world, &regions) {
                components.costs_changed(change.region);
                let motions = self.motions.iter_mut().zip(&self.scene.profiles);
                for (motion, _) in motions.filter(|(_, profile)| profile.searched_costs(world) == *costmap.settings()) {
                    motion.costs_changed(costmap.grid(), change);
                }
            }
        }
        self.scene.distances.iter_mut().for_each(|field| field.refresh(world, &regions));
        !regions.is_empty()
    }

    fn lay_zones(&mut self) -> bool {
        let mask = self.keepout.in_force(&self.scene.params);
        let changed = self.scene.world.as_mut().map(|world| world.set_mask(mask)).unwrap_or_default();
        self.change_world(|_| changed)
    }

    /// Puts `profiles` in force. One whose robot, search and costs are as before keeps what its searches know.
    fn keep_motions_for(&mut self, profiles: Vec<Profile>) {
        let mut old: Vec<_> = self.scene.profiles.drain(..).zip(self.motions.drain(..)).collect();
        for profile in &profiles {
            let is_alike = |(other, _): &(Profile, Motion)| {
                (other.costs, &other.motion.robot, other.motion.search)
                    == (profile.costs, &profile.motion.robot, profile.motion.search)
            };
            let kept = old.iter().position(is_alike).map(|index| old.swap_remove(index).1);
            self.motions.push(kept.unwrap_or_else(|| Motion::new(&profile.motion, self.instructions)));
        }
        self.scene.profiles = profiles;
    }

    fn keep_costmaps_in_use(&mut self) {
        let Some(world) = &self.scene.world else { return };
        let wanted = || self.scene.profiles.iter().flat_map(|profile| [profile.costs, profile.searched_costs(world)]);
        let old = self.scene.costmaps.drain(..).zip(self.components.drain(..));
        (self.scene.costmaps, self.components) =
            old.filter(|(costmap, _)| wanted().any(|settings| settings == *costmap.settings())).unzip();
        for settings in wanted() {
            if self.scene.costmaps.iter().all(|costmap| *costmap.settings() != settings) {
                let costmap = Costmap::new(world, settings);
                self.components.push(Components::new(costmap.grid()));
                self.scene.costmaps.push(costmap);
            }
        }
        let wanted = || self.scene.profiles.iter().filter_map(|profile| Some(profile.aid_settings(world)?.distances));
        self.scene.distances.retain(|field| wanted().any(|settings| settings == *field.settings()));
        for settings in wanted() {
            if self.scene.distances.iter().all(|field| *field.settings() != settings) {
                self.scene.distances.push(DistanceField::new(world, settings));
            }
        }
    }
}
