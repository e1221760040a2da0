//! Paths for a robot whose heading matters: any polygon, and any robot with a turning radius.
//!
//! The round planner finds a route for the largest disc within the body. `roadmap` strings curves along that route,
//! which mostly works, and where it does not `hybrid` searches every pose. `polish` then makes the path a good
//! driver's. All three go by `pricing`, which checks the swept body and prices its nearness to walls. `pipeline` puts
//! them in order, with the fallbacks (`escape`, `arrivals`), a car's `approach` and the last path (`rejoin`).
//! Everything here is measured in cells.

mod aids;
mod approach;
mod arrivals;
mod chain;
mod curves;
mod doors;
mod escape;
mod guide;
mod hybrid;
mod moves;
mod pipeline;
mod polish;
mod pricing;
mod rejoin;
mod roadmap;
mod way;

pub(crate) use aids::{AidSettings, Aids};

use self::guide::PivotGuide;
use self::moves::Driving;
use self::pipeline::BodyPipeline;
use self::pricing::{Keeping, Pricing};
use self::rejoin::MetricTrack;
use super::{Budget, DiscPlanner, Solution, Task, Trace};
use crate::map::Pose;
use crate::path::BodyGauge;
use crate::search::tiled::{InstructionSet, TiledSearch};
use crate::search::{Components, GridSearch};
use crate::status::Failure;

/// Cells that the body keeps to spare, so that the straight steps between the delivered poses are clear as well.
const MARGIN: f64 = 0.03;
/// Metres. Pure pursuit cuts a corner by about half of this.
const TRACKING_ERROR: f64 = 0.25;

/// What a plan remembers of its path.
#[derive(Debug)]
pub(crate) struct Course {
    track: MetricTrack,
    goal: Pose,
    /// It ends short of the goal.
    is_makeshift: bool,
    /// The guiding route, which tells when a better way has opened.
    guide: Box<super::Course>,
    /// The metres by which the path cost more than the guiding route. That grows when obstacles come near it.
    excess: f64,
}

pub(crate) struct BodyPlanner {
    pub(super) guide: DiscPlanner,
    /// The pivot's cost to the goal and to the start, for the thorough search.
    fields: Box<[TiledSearch; 2]>,
}

impl BodyPlanner {
    pub fn new(search: GridSearch, instructions: InstructionSet) -> Self {
        let field = || TiledSearch::new(search.cost_weight, true, instructions).expect("a valid cost_weight");
        Self { guide: DiscPlanner::new(search, instructions), fields: Box::new([field(), field()]) }
    }

    /// `components` are those of the guide's costs.
    pub fn plan(
        &mut self,
        task: &Task,
        aids: Aids,
        components: &mut Components,
        budget: &mut Budget,
        trace: Option<Trace>,
    ) -> Result<Solution, Failure> {
        let Task { terrain, settings, .. } = *task;
        let resolution = terrain.geometry().resolution();
        let gauge = BodyGauge::new(terrain, aids.distances, aids.body, MARGIN);
        let driving = Driving::new(&settings.robot.steering, &gauge.body, resolution);
        let keeping = Keeping {
            band: aids::band(terrain.settings(), aids.body) / resolution,
            decay: terrain.settings().cost_scaling_factor * resolution,
            tracking_error: TRACKING_ERROR / resolution,
            cost_weight: settings.search.cost_weight,
        };
        let pricing = &Pricing::new(gauge, driving, keeping);
        let guide = PivotGuide {
            task,
            terrain: aids.guide,
            pivot: pricing.gauge.body.pivot,
            planner: &mut self.guide,
            components,
            trace,
        };
        BodyPipeline::new(task, pricing, guide, &mut self.fields, budget).run()
    }
}
