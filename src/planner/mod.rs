//! One request, one plan.
//!
//! [`Planner`] owns a map with its costs and keeps them current. `pipeline` runs a request through
//! the fallback (`escape`, `nearest`), the search (`routing`), the choice between the old route and
//! a new one (`steady`), and the making of poses (`delivery`). When to plan is not decided here but
//! by the navigator.

mod budget;
mod delivery;
mod escape;
mod nearest;
mod pipeline;
mod plan;
mod routing;
mod steady;

use self::budget::Budget;
use self::pipeline::Pipeline;
use self::plan::Failure;
pub use self::plan::{Fallback, Plan, Status};
use self::routing::{Router, Trace};
use crate::Params;
use crate::cost::{Change, CostGrid, LayeredCosts, Scan};
use crate::map::{Cell, MapError, OccupancyMap, Patch, Point, Pose, Region, cells_along};
use crate::path::{Sight, to_spot};
use crate::search::tiled::InstructionSet;
use crate::search::{Components, Scores};

/// A request for [`Planner::plan_with`].
pub struct Request<'a> {
    pub start: Pose,
    pub goal: Pose,
    /// The last plan for this goal and these parameters. The search that made it is then reused, and
    /// its route is kept unless it is unsafe, far from the start, or beaten by `switch_margin`.
    pub previous: Option<&'a Plan>,
    /// Asked every fraction of a millisecond of search. False ends it with [`Status::Cancelled`].
    pub keep_going: &'a mut dyn FnMut() -> bool,
}

/// Plans optimal, safe paths on a map that may change.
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
    params: Params,
    instructions: InstructionSet,
    keepout: Option<OccupancyMap>,
    world: Option<World>,
    router: Router,
}

struct World {
    layers: LayeredCosts,
    components: Components,
}

impl Planner {
    /// A planner without a map. `params` should have passed [`Params::validate`].
    pub fn new(params: Params) -> Self {
        Self::with_instructions(params, InstructionSet::widest())
    }

    /// A planner whose search is held to one set of vector instructions. Its plans are the same.
    pub fn with_instructions(params: Params, instructions: InstructionSet) -> Self {
        Self { router: Router::new(&params, instructions), params, instructions, keepout: None, world: None }
    }

    pub fn params(&self) -> &Params {
        &self.params
    }

    pub fn map(&self) -> Option<&OccupancyMap> {
        self.world.as_ref().map(|world| world.layers.map())
    }

    pub fn costs(&self) -> Option<&CostGrid> {
        self.world.as_ref().map(|world| world.layers.grid())
    }

    pub fn set_params(&mut self, params: Params) {
        if params.grid_search() != self.params.grid_search() {
            self.router = Router::new(&params, self.instructions);
        }
        self.update(|layers| layers.set_params(&params));
        self.params = params;
    }

    /// Takes a whole map, and returns whether it differs from the one in force.
    pub fn set_map(&mut self, map: OccupancyMap) -> bool {
        if self.map().is_some_and(|old| old.geometry() == map.geometry()) {
            return self.update(|layers| layers.update_map(map));
        }
        self.router.forget();
        let layers = match self.world.take() {
            Some(world) => world.layers.regridded(map, self.keepout.as_ref(), &self.params),
            None => LayeredCosts::new(map, self.keepout.as_ref(), &self.params),
        };
        self.world = Some(World { components: Components::new(layers.grid()), layers });
        true
    }

    /// Returns whether the map changed. A refused patch changes nothing.
    pub fn apply_patch(&mut self, patch: &Patch) -> Result<bool, MapError> {
        let changed = self.world.as_mut().ok_or(MapError::NoMap)?.layers.apply_patch(patch)?;
        Ok(self.update(|_| changed))
    }

    /// Sets or removes the keepout mask, which has its own geometry and outlasts maps. Returns whether costs changed.
    pub fn set_keepout(&mut self, mask: Option<OccupancyMap>) -> bool {
        let is_changed = self.update(|layers| layers.set_keepout(mask.as_ref()));
        self.keepout = mask;
        is_changed
    }

    /// Marks and clears live obstacles, and returns whether any came or went.
    pub fn apply_scan(&mut self, scan: &Scan) -> bool {
        self.update(|layers| layers.apply_scan(scan))
    }

    /// Forgets the live obstacles at the places that `doomed` picks, and returns whether there were any.
    pub fn clear_obstacles(&mut self, doomed: impl Fn(Point) -> bool) -> bool {
        self.update(|layers| layers.clear_obstacles(doomed))
    }

    /// Plans from scratch: the result depends on no earlier request.
    pub fn plan(&mut self, start: Pose, goal: Pose) -> Plan {
        self.plan_with(Request { start, goal, previous: None, keep_going: &mut || true })
    }

    /// Plans with a way to interrupt, and with the last plan to build on.
    pub fn plan_with(&mut self, request: Request) -> Plan {
        self.answer(request, None)
    }

    /// Plans with the plain search, and tells `trace` of each expansion.
    pub fn plan_traced(&mut self, start: Pose, goal: Pose, trace: &mut dyn FnMut(Cell, Scores)) -> Plan {
        self.answer(Request { start, goal, previous: None, keep_going: &mut || true }, Some(trace))
    }

    /// Whether plans run on the tiled search with these parameters.
    pub fn runs_tiled(&self) -> bool {
        self.router.tiled.is_some()
    }

    /// The tiles that the last search visited; none after a plain one.
    pub fn searched_tiles(&self) -> Vec<Region> {
        let (Some(tiled), Some(map)) = (&self.router.tiled, self.map()) else { return Vec::new() };
        tiled.visited().map(|tile| tile.intersection(map.geometry().bounds())).collect()
    }

    /// Whether a plan, from one of its poses on, is still safe on the costs in force.
    pub fn still_clear(&self, plan: &Plan, from_pose: usize) -> bool {
        let (Some(World { layers, .. }), Some(course)) = (&self.world, &plan.course) else { return false };
        let geometry = layers.map().geometry();
        let cell_of = |pose: &Pose| geometry.cell_at(pose.position);
        let Some(last) = plan.poses.last().and_then(cell_of) else { return false };
        let sight = Sight::new(layers.grid(), 0.0, [geometry.cell_at(course.departure).unwrap_or(last), last]);
        layers.grid().is_passable(last)
            && plan.poses.windows(2).enumerate().skip(from_pose).all(|(step, poses)| {
                let [from, to] = [poses[0].position, poses[1].position];
                cell_of(&poses[0]).is_some()
                    && match step < course.escape_steps {
                        true => !cells_along(geometry, from, to).any(|cell| layers.is_wall(cell)),
                        false => sight.survey(to_spot(geometry, from), to_spot(geometry, to)).is_safe,
                    }
            })
    }

    /// Changes the layers, and tells the search and the components where. Returns whether anything changed.
    fn update(&mut self, change: impl FnOnce(&mut LayeredCosts) -> Vec<Change>) -> bool {
        let Some(world) = &mut self.world else { return false };
        let changes = change(&mut world.layers);
        for &change in &changes {
            world.components.costs_changed(change.region);
            if let Some(tiled) = &mut self.router.tiled {
                tiled.costs_changed(world.layers.grid(), change);
            }
        }
        !changes.is_empty()
    }

    fn answer(&mut self, request: Request, trace: Option<Trace>) -> Plan {
        let Request { start, goal, previous, keep_going } = request;
        let mut budget = Budget::new(self.params.max_planning_time, keep_going);
        if previous.is_none() {
            self.router.forget();
        }
        let result = match &mut self.world {
            Some(World { layers, components }) => {
                let course = previous.and_then(|plan| plan.course.as_deref());
                let pipeline = Pipeline {
                    params: &self.params,
                    layers,
                    components,
                    router: &mut self.router,
                    budget: &mut budget,
                };
                pipeline.run(start, goal, course, trace)
            }
            None => Err(Failure(Status::NoMap, "there is no map yet".into())),
        };
        let plan = result.unwrap_or_else(|Failure(status, detail)| Plan::failed(status, detail, self.params.algorithm));
        Plan { expanded: budget.expanded, planning_ms: budget.seconds() * 1e3, ..plan }
    }
}
