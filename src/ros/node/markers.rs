//! What RViz shows beside the path: the start, the goal, and the reason for a failure or a fallback.

use r2r::geometry_msgs::msg::Vector3;
use r2r::std_msgs::msg::ColorRGBA;
use r2r::visualization_msgs::msg::{Marker, MarkerArray};

use crate::Status;
use crate::map::Pose;
use crate::navigator::{Report, Stamp};
use crate::ros::messages;

const ARROW: Vector3 = Vector3 { x: 0.5, y: 0.1, z: 0.1 };
/// RViz takes x for the width of a space, and z for the height of a letter.
const LETTERS: Vector3 = Vector3 { x: 0.1, y: 0.0, z: 0.3 };
const GREEN: ColorRGBA = ColorRGBA { r: 0.1, g: 0.7, b: 0.2, a: 1.0 };
const BLUE: ColorRGBA = ColorRGBA { r: 0.1, g: 0.4, b: 0.9, a: 1.0 };
const RED: ColorRGBA = ColorRGBA { r: 0.9, g: 0.1, b: 0.1, a: 1.0 };

/// Always three markers, each of which adds or deletes its own, so that a late RViz needs only the last message.
pub fn of(&Report { plan, frame, start, goal }: &Report<'_>) -> MarkerArray {
    let marker = |name: &str, kind: i32, pose: Option<Pose>, scale, color| Marker {
        header: messages::header(frame, Stamp::ZERO),
        ns: name.to_owned(),
        type_: kind,
        action: if pose.is_some() { Marker::ADD as i32 } else { Marker::DELETE as i32 },
        pose: messages::pose(pose.unwrap_or_default()),
        scale,
        color,
        ..Default::default()
    };
    let has_failed = !matches!(plan.status, Status::Ok | Status::Reached | Status::Cancelled);
    let text = match has_failed {
        true => format!("{}\n{}", plan.status, plan.detail.replace(char::is_control, " ")),
        false => plan.fallback.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"),
    };
    let start = start.map(|start| start.pose);
    let text_at = (!text.is_empty()).then(|| goal.or(start).unwrap_or_default());
    let mut reason = Marker { text, ..marker("reason", Marker::TEXT_VIEW_FACING as i32, text_at, LETTERS, RED) };
    reason.pose.position.z = 0.5;
    MarkerArray {
        markers: vec![
            marker("start", Marker::ARROW as i32, start, ARROW, GREEN),
            marker("goal", Marker::ARROW as i32, goal, ARROW, if has_failed { RED } else { BLUE }),
            reason,
        ],
    }
}
