//! What the file's controllers need of a path.

use super::Draft;
use super::section::Section;

/// Metres. MPPI takes a cusp as reached this far from it, and a little more is spared.
const CUSP_SLACK: f64 = 0.3;

/// The metres from the goal at which MPPI gives up the path; `None` if no controller is MPPI.
pub(super) fn mppi_reach(server: &mut Section) -> Option<f64> {
    // A fault in these settings is for the controller to report.
    let ids = server.names("controller_plugins", &["FollowPath"]).unwrap_or_default();
    let reaches = ids.iter().filter_map(|id| {
        server.class_of(id, "").ok().filter(|class| class == "MPPIController")?;
        server.number(&format!("{id}.GoalCritic.threshold_to_consider"), 1.4).ok()
    });
    reaches.reduce(f64::max)
}

/// A car must be lined up by the time that its controller gives up the path.
pub(super) fn line_up(reach: Option<f64>, draft: &mut Draft) {
    let is_car =
        draft.values.iter().any(|(name, value)| name.ends_with("turning_radius") && value.as_number() > Some(0.0));
    if let Some(reach) = reach.filter(|_| is_car) {
        draft.set("final_approach", (((reach + CUSP_SLACK) * 1e6).round() / 1e6).min(100.0));
    }
}
