//! One world, any number of profiles over it, and a plan for each request.
//!
//! `upkeep` and `sensing` keep the [`Scene`] current. `leg` has a motion model plan from one pose to another, and
//! `journey` strings legs together through waypoints. When to plan is not decided here but by the navigator.

mod journey;
mod leg;
mod open_ground;
mod plan;
mod route_memory;
mod scene;
mod sensing;
mod upkeep;

pub use self::journey::{Journey, RouteChoice, Waypoint};
use self::leg::LegRequest;
pub use self::plan::Plan;
use self::route_memory::RouteMemory;
pub use self::scene::Scene;
use self::sensing::Senses;
use self::upkeep::Keepout;
use crate::config::Params;
use crate::cost::CostGrid;
use crate::map::{Cell, OccupancyMap, Pose, Region};
use crate::motion::Motion;
use crate::search::tiled::{InstructionSet, TiledSearch};
use crate::search::{Components, Scores};

/// A request for [`Planner::plan_with`].
pub struct Request<'a> {
    /// Where the robot is.
    pub start: Pose,
    /// Where it is to go.
    pub goal: Pose,
    /// The last plan for this goal and these parameters. The search that made it is then reused, and
    /// its route is kept unless it is unsafe, far from the start, or beaten by `switch_margin`.
    pub previous: Option<&'a Plan>,
    /// Asked every fraction of a millisecond of search. False ends it with [`Status::Cancelled`](crate::Status).
    pub keep_going: &'a mut dyn FnMut() -> bool,
}

/// Plans safe paths on a map that may change.
///
/// ```
/// use gridway::map::{Geometry, OccupancyMap, Pose};
/// use gridway::{Params, Planner, Status};
///
/// let geometry = Geometry::new(200, 200, 0.05, Pose::default())?;
/// let mut planner = Planner::new(Params::default());
/// planner.set_map(OccupancyMap::new(geometry, vec![0; 200 * 200])?);
///
/// let plan = planner.plan(Pose::new(1.0, 1.0, 0.0), Pose::new(4.0, 5.0, 0.0));
/// assert_eq!(plan.status, Status::Ok);
/// assert!((plan.length - 5.0).abs() < 1e-6);
/// # Ok::<(), gridway::map::MapError>(())
/// ```
pub struct Planner {
    scene: Scene,
    instructions: InstructionSet,
    keepout: Keepout,
    /// One for each of the scene's profiles.
    motions: Vec<Motion>,
    /// One for each of the scene's costmaps.
    components: Vec<Components>,
    routes: RouteMemory,
    senses: Senses,
}

impl Planner {
    /// A planner without a map. With invalid `params`, or a `keepout_file` that cannot be read, every plan fails and
    /// says why.
    pub fn new(params: Params) -> Self {
        Self::with_instructions(params, InstructionSet::widest())
    }

    /// A planner whose search is held to one set of vector instructions. Its plans are the same.
    pub fn with_instructions(params: Params, instructions: InstructionSet) -> Self {
        let mut planner = Self {
            scene: Scene {
                params: Params::default(),
                profiles: Vec::new(),
                world: None,
                costmaps: Vec::new(),
                distances: Vec::new(),
                open_ground: None,
            },
            instructions,
            keepout: Keepout::default(),
            motions: Vec::new(),
            components: Vec::new(),
            routes: RouteMemory::default(),
            senses: Senses::default(),
        };
        planner.set_params(params);
        planner
    }

    /// A copy with its own world and costs, for another thread. It knows nothing of earlier searches.
    pub fn fork(&self) -> Self {
        let motion = |profile: &scene::Profile| Motion::new(&profile.motion, self.instructions);
        Self {
            scene: self.scene.clone(),
            instructions: self.instructions,
            keepout: self.keepout.clone(),
            motions: self.scene.profiles.iter().map(motion).collect(),
            components: self.scene.costmaps.iter().map(|costmap| Components::new(costmap.grid())).collect(),
            routes: self.routes.clone(),
            senses: self.senses.clone(),
        }
    }

    /// The world and every profile's costs.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The parameters as they were set.
    pub fn params(&self) -> &Params {
        self.scene.params()
    }

    /// The map, with its patches.
    pub fn map(&self) -> Option<&OccupancyMap> {
        self.scene.map()
    }

    /// The costs of the profile that the parameters name.
    pub fn costs(&self) -> Option<&CostGrid> {
        self.scene.costs()
    }

    /// Plans from scratch: the result depends on no earlier request.
    pub fn plan(&mut self, start: Pose, goal: Pose) -> Plan {
        self.plan_alone(&LegRequest::new(start, goal), &mut |_| true, None)
    }

    /// Plans with a way to interrupt, and with the last plan to build on.
    pub fn plan_with(&mut self, Request { start, goal, previous, keep_going }: Request) -> Plan {
        self.plan_alone(&LegRequest::new(start, goal).after(previous), &mut |_| keep_going(), None)
    }

    /// Plans the best path, going on with the last search if that had the same goal. So a goal takes one search,
    /// however many starts there are.
    pub fn plan_to_same_goal(&mut self, start: Pose, goal: Pose) -> Plan {
        self.plan_alone(&LegRequest { reuses_search: true, ..LegRequest::new(start, goal) }, &mut |_| true, None)
    }

    /// Plans from scratch through each waypoint in turn. The last is the goal.
    pub fn plan_through(&mut self, start: Pose, waypoints: impl IntoIterator<Item = impl Into<Waypoint>>) -> Plan {
        self.advance(&mut Journey::new(start, waypoints), &mut |_| true)
    }

    /// Plans with the plain search, and tells `trace` of each expansion.
    pub fn plan_traced(&mut self, start: Pose, goal: Pose, trace: &mut dyn FnMut(Cell, Scores)) -> Plan {
        self.plan_alone(&LegRequest::new(start, goal), &mut |_| true, Some(trace))
    }

    /// Whether a plan, from one of its poses on, is still safe in the world as it is now.
    pub fn still_clear(&self, plan: &Plan, from_pose: usize) -> bool {
        let from = from_pose.min(plan.poses.len().saturating_sub(1));
        !plan.poses.is_empty() && self.scene.is_safe(plan.profile.as_deref(), &plan.poses, from)
    }

    /// Whether plans run on the tiled search with these parameters.
    pub fn runs_tiled(&self) -> bool {
        self.tiled().is_some()
    }

    /// The tiles that the last search visited; none after a plain one.
    pub fn searched_tiles(&self) -> Vec<Region> {
        let (Some(tiled), Some(map)) = (self.tiled(), self.map()) else { return Vec::new() };
        tiled.visited().map(|tile| tile.intersection(map.geometry().bounds())).collect()
    }

    fn tiled(&self) -> Option<&TiledSearch> {
        self.motions[self.scene.find_profile(None).ok()?].tiled()
    }
}
