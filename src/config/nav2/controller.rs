//! What the file's controllers need of a path.

use super::Draft;
use super::section::Section;

/// Metres. MPPI takes a cusp as reached this far from it, and a little more is spared.
const CUSP_SLACK: f64 = 0.3;
/// NavFn has no setting for it, but prices a step at 50 plus 0.8 times the cell's cost. A lower weight hugs door jambs.
const NAVFN_COST_WEIGHT: f64 = 4.032;

#[derive(Default)]
pub(super) struct Controllers {
    /// The metres from the goal at which MPPI gives up the path; `None` if no controller is MPPI.
    mppi_reach: Option<f64>,
}

impl Controllers {
    pub fn read(server: &mut Section) -> Self {
        // A fault in these settings is for the controller to report.
        let ids = server.names("controller_plugins", &["FollowPath"]).unwrap_or_default();
        let reaches = ids.iter().filter_map(|id| {
            server.class_of(id, "").ok().filter(|class| class == "MPPIController")?;
            server.number(&format!("{id}.GoalCritic.threshold_to_consider"), 1.4).ok()
        });
        Self { mppi_reach: reaches.reduce(f64::max) }
    }

    /// MPPI keeps clear of jambs by itself, and is apt to park beside the goal at the end of a wider hook.
    pub fn navfn_cost_weight(&self) -> Option<f64> {
        self.mppi_reach.is_none().then_some(NAVFN_COST_WEIGHT)
    }
}

/// A car must be lined up by the time that its controller gives up the path.
pub(super) fn line_up(draft: &mut Draft) {
    let is_car =
        draft.values.iter().any(|(name, value)| name.ends_with("turning_radius") && value.as_number() > Some(0.0));
    if let Some(reach) = draft.controllers.mppi_reach.filter(|_| is_car) {
        draft.set("final_approach", (((reach + CUSP_SLACK) * 1e6).round() / 1e6).min(100.0));
    }
}
