//! The robot's size and frame.

use super::section::Section;
use super::{Draft, Severity};
use crate::config::value::ParamField;
use crate::input::yaml::Yaml;
use crate::robot::{Footprint, Shape};

pub(super) fn read(costmap: &mut Section, draft: &mut Draft) -> Result<Shape, String> {
    draft.set("robot_frame", costmap.text("robot_base_frame", "base_link")?);
    let padding = costmap.number("footprint_padding", 0.01)?;
    draft.set("footprint_padding", padding);

    let footprint = read_footprint(costmap)?;
    if !footprint.is_empty() {
        costmap.take("robot_radius");
        draft.set("footprint", footprint.to_value());
        return Ok(Shape::Polygon { footprint, padding });
    }
    for name in ["robot_radius", "footprint"] {
        if let Some(typed) = costmap.misspelling_of(name).filter(|_| !costmap.has(name)) {
            return Err(format!("global_costmap.{typed} is no setting of Nav2's; did you mean {name}?"));
        }
    }
    if !costmap.has("robot_radius") {
        let note = "global_costmap has no robot_radius or footprint, so Nav2's default radius of 0.1 m is used";
        draft.note(Severity::Major, note);
    }
    // Rounded, so that 0.22 and 0.01 read as 0.23.
    let radius = ((costmap.number("robot_radius", 0.1)? + padding) * 1e9).round() / 1e9;
    draft.set("robot_radius", radius);
    Ok(Shape::Disc { radius })
}

/// Nav2 passes over a footprint that it cannot read, and then plans for a robot of another size.
fn read_footprint(costmap: &mut Section) -> Result<Footprint, String> {
    let text = match costmap.take("footprint") {
        None => String::new(),
        Some(Yaml::Text(text)) => costmap.substituted("footprint", text)?,
        Some(unquoted) => unquoted.to_flow(),
    };
    Footprint::from_value(&text.into()).map_err(|requirement| format!("global_costmap.footprint {requirement}"))
}
