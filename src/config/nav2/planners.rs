//! The planner plugins. The first gives the shared parameters, and each other one a profile.

use std::collections::BTreeMap;

use super::section::Section;
use super::{Draft, Severity};
use crate::config::{Params, Value};
use crate::input::parse_file;
use crate::robot::Shape;

type Values = BTreeMap<&'static str, Value>;

/// Returns the ids whose settings were read. `own` holds the values that win over these.
pub(super) fn read(
    server: &mut Section,
    shape: &Shape,
    own: &BTreeMap<String, Value>,
    draft: &mut Draft,
) -> Result<Vec<String>, String> {
    let ids = server.names("planner_plugins", &["GridBased"])?;
    draft.set("planner_ids", ids.join(" "));
    let mut shared = None;
    for id in &ids {
        let is_radius_given = [String::new(), format!("profiles.{id}.")]
            .iter()
            .any(|prefix| own.contains_key(&format!("{prefix}min_turning_radius")));
        let values = read_plugin(server, id, shape, is_radius_given, draft)?;
        let Some(shared) = &shared else {
            values.iter().for_each(|(name, value)| draft.set(name, value.clone()));
            shared = Some(values);
            continue;
        };
        // What only the first plugin sets goes back to its default.
        for name in shared.keys().chain(values.keys()).filter(|name| !own.contains_key(**name)) {
            let value = values.get(name).cloned().or_else(|| Params::default().get(name).ok());
            draft.values.extend(value.map(|value| (format!("profiles.{id}.{name}"), value)));
        }
    }
    Ok(ids)
}

fn read_plugin(
    server: &mut Section,
    id: &str,
    shape: &Shape,
    is_radius_given: bool,
    draft: &mut Draft,
) -> Result<Values, String> {
    let at = |name: &str| format!("{id}.{name}");
    let class = server.class_of(id, "NavfnPlanner")?;
    let mut values = Values::new();
    let allow_unknown = server.switch(&at("allow_unknown"), true)?;
    values.insert("allow_unknown", allow_unknown.into());
    for (theirs, ours) in [
        ("max_planning_time", "max_planning_time"),
        ("cost_travel_multiplier", "cost_weight"),
        ("cost_penalty", "cost_weight"),
    ] {
        if server.has(&at(theirs)) {
            values.insert(ours, server.number(&at(theirs), 0.0)?.into());
        }
    }
    if class == "NavfnPlanner" {
        values.extend(draft.controllers.navfn_cost_weight().map(|weight| ("cost_weight", weight.into())));
    }
    let default_tolerance = match class.as_str() {
        "NavfnPlanner" => 0.5,
        "SmacPlanner2D" => 0.125,
        "SmacPlannerHybrid" | "SmacPlannerLattice" => 0.25,
        _ => 0.0,
    };
    values.insert("goal_tolerance", server.number(&at("tolerance"), default_tolerance)?.into());

    match class.as_str() {
        "SmacPlannerHybrid" => read_hybrid(server, id, &mut values)?,
        "SmacPlannerLattice" => read_lattice(server, id, is_radius_given, &mut values, draft)?,
        "NavfnPlanner" | "SmacPlanner2D" | "ThetaStarPlanner" => {
            server.take(&at("how_many_corners"));
            if server.switch(&at("use_final_approach_orientation"), false)? {
                values.insert("goal_heading", "any".into());
                if matches!(shape, Shape::Disc { .. }) {
                    let name = at("use_final_approach_orientation");
                    draft.note(
                        Severity::Minor,
                        format!("planner_server.{name}: a round robot's path ends with the goal's heading"),
                    );
                }
            }
        }
        _ => {
            server.pass_over(id);
            let note =
                format!("planner_server.{id} is a {class}, whose own rules are lost: gridway plans in its place");
            draft.note(Severity::Major, note);
        }
    }
    if allow_unknown && draft.values.contains_key("inflate_unknown") {
        let cause = format!("planner_server.{id} allows unknown space, so inflate_around_unknown has no effect");
        draft.note(Severity::Minor, format!("{cause}: paths may run beside it and through it"));
    }
    Ok(values)
}

fn read_hybrid(server: &mut Section, id: &str, values: &mut Values) -> Result<(), String> {
    let at = |name: &str| format!("{id}.{name}");
    values.insert("min_turning_radius", server.number(&at("minimum_turning_radius"), 0.4)?.into());
    let reverses =
        server.parsed(&at("motion_model_for_search"), false, "DUBIN or REEDS_SHEPP", |model| match model {
            "DUBIN" => Some(false),
            "REEDS_SHEPP" => Some(true),
            _ => None,
        })?;
    values.insert("allow_reverse", reverses.into());
    read_reversing_and_heading(server, id, values)
}

fn read_lattice(
    server: &mut Section,
    id: &str,
    is_radius_given: bool,
    values: &mut Values,
    draft: &mut Draft,
) -> Result<(), String> {
    let name = format!("{id}.lattice_filepath");
    let path = server.text(&name, "sample_primitives/5cm_resolution/0.5m_turning_radius/ackermann/output.json")?;
    match LatticeFile::read(&path).or_else(|cause| LatticeFile::of_sample(&path).ok_or(cause)) {
        Ok(LatticeFile { motion_model, turning_radius }) => {
            values.insert("min_turning_radius", if motion_model == "ackermann" { turning_radius } else { 0.0 }.into());
            if motion_model == "omni" {
                draft.note(
                    Severity::Minor,
                    format!("planner_server.{id} may move sideways, and gridway's paths never do"),
                );
            }
        }
        Err(_) if is_radius_given => {}
        Err(cause) => {
            let remedy = "mend that, or set gridway.min_turning_radius under planner_server";
            return Err(format!("planner_server.{name} must give the robot's turning radius, but {cause}; {remedy}"));
        }
    }
    values.insert("allow_reverse", server.switch(&format!("{id}.allow_reverse_expansion"), false)?.into());
    read_reversing_and_heading(server, id, values)
}

fn read_reversing_and_heading(server: &mut Section, id: &str, values: &mut Values) -> Result<(), String> {
    values.insert("reverse_penalty", server.number(&format!("{id}.reverse_penalty"), 2.0)?.max(1.0).into());
    let modes = "DEFAULT, BIDIRECTIONAL or ALL_DIRECTION";
    let heading = server.parsed(&format!("{id}.goal_heading_mode"), "exact", modes, |mode| match mode {
        "DEFAULT" => Some("exact"),
        "BIDIRECTIONAL" => Some("either"),
        "ALL_DIRECTION" => Some("any"),
        _ => None,
    })?;
    values.insert("goal_heading", heading.into());
    Ok(())
}

/// The head of a file of motion primitives.
#[derive(serde::Deserialize)]
struct LatticeFile {
    motion_model: String,
    turning_radius: f64,
}

impl LatticeFile {
    fn read(path: &str) -> Result<Self, String> {
        #[derive(serde::Deserialize)]
        struct File {
            lattice_metadata: LatticeFile,
        }
        let file = parse_file(path.as_ref(), 64, |text| serde_json::from_str(text).map_err(|error| error.to_string()));
        file.map(|file: File| file.lattice_metadata).map_err(|error| error.to_string())
    }

    /// The paths of Nav2's sample files say what they hold, so those need not be installed.
    fn of_sample(path: &str) -> Option<Self> {
        let (before, after) = path.split_once("sample_primitives/")?.1.split_once("m_turning_radius/")?;
        let turning_radius = before.rsplit('/').next()?.parse().ok()?;
        Some(Self { motion_model: after.split_once('/')?.0.to_owned(), turning_radius })
    }
}
