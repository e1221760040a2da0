//! What RViz shows beside the path: the start, the goal, the body, and the reason for a failure or a fallback.

use nalgebra::Isometry2;
use r2r::geometry_msgs::msg::{Point, Vector3};
use r2r::std_msgs::msg::ColorRGBA;
use r2r::visualization_msgs::msg::Marker;

use crate::Status;
use crate::explain::Explanation;
use crate::map::Pose;
use crate::navigator::{Report, Stamp};
use crate::robot::Shape;
use crate::ros::messages;

const ARROW: Vector3 = Vector3 { x: 0.5, y: 0.1, z: 0.1 };
/// RViz takes x for the width of a space, and z for the height of a letter.
const LETTERS: Vector3 = Vector3 { x: 0.1, y: 0.0, z: 0.3 };
const BALL: Vector3 = Vector3 { x: 0.3, y: 0.3, z: 0.3 };
const LINE: Vector3 = Vector3 { x: 0.015, y: 0.0, z: 0.0 };
/// The least metres between two drawings of the body, and the most radians.
const BODY_SPACING: f64 = 0.5;
const BODY_TURN: f64 = 0.6;
const MAX_BODIES: f64 = 200.0;
const GREEN: ColorRGBA = ColorRGBA { r: 0.1, g: 0.7, b: 0.2, a: 1.0 };
const BLUE: ColorRGBA = ColorRGBA { r: 0.1, g: 0.4, b: 0.9, a: 1.0 };
const ORANGE: ColorRGBA = ColorRGBA { r: 1.0, g: 0.5, b: 0.0, a: 1.0 };
const RED: ColorRGBA = ColorRGBA { r: 0.9, g: 0.1, b: 0.1, a: 1.0 };

/// Always the same markers, each of which adds or deletes its own, so that a late RViz needs only the last message.
pub fn of(&Report { plan, frame, start, goal }: &Report<'_>, shape: &Shape) -> Vec<Marker> {
    let marker = |name, kind, pose, scale, color| marker(frame, name, kind, pose, scale, color);
    let has_failed = !matches!(plan.status, Status::Ok | Status::Reached | Status::Cancelled);
    let text = match has_failed {
        true => format!("{}\n{}", plan.status, plan.detail.replace(char::is_control, " ")),
        false => plan.fallback.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"),
    };
    let start = start.map(|start| start.pose);
    let text_at = (!text.is_empty()).then(|| goal.or(start).unwrap_or_default());
    let mut reason = Marker { text, ..marker("reason", Marker::TEXT_VIEW_FACING as i32, text_at, LETTERS, RED) };
    reason.pose.position.z = 0.5;
    let points = outlines(&plan.poses, plan.length, shape);
    let drawn_at = (!points.is_empty()).then(Pose::default);
    vec![
        marker("start", Marker::ARROW as i32, start, ARROW, GREEN),
        marker("goal", Marker::ARROW as i32, goal, ARROW, if has_failed { RED } else { BLUE }),
        reason,
        Marker { points, ..marker("footprint", Marker::LINE_LIST as i32, drawn_at, LINE, BLUE) },
    ]
}

/// A ball where the way is shut, and the reason above it.
pub fn of_explanation(explanation: Option<&Explanation>, frame: &str) -> [Marker; 2] {
    let place = explanation.and_then(Explanation::place).map(|position| Pose { position, yaw: 0.0 });
    let mut words = marker(frame, "explanation", Marker::TEXT_VIEW_FACING as i32, place, LETTERS, ORANGE);
    words.text = explanation.map_or_else(String::new, |why| why.to_string().replace("; ", ";\n"));
    words.pose.position.z = 0.8;
    [marker(frame, "bottleneck", Marker::SPHERE as i32, place, BALL, ORANGE), words]
}

/// Without a pose it deletes the marker of its name.
fn marker(frame: &str, name: &str, kind: i32, pose: Option<Pose>, scale: Vector3, color: ColorRGBA) -> Marker {
    Marker {
        header: messages::header(frame, Stamp::ZERO),
        ns: name.to_owned(),
        type_: kind,
        action: if pose.is_some() { Marker::ADD as i32 } else { Marker::DELETE as i32 },
        pose: messages::pose(pose.unwrap_or_default()),
        scale,
        color,
        ..Default::default()
    }
}

/// The ends of each side of a polygon robot, at poses along its path.
fn outlines(poses: &[Pose], length: f64, shape: &Shape) -> Vec<Point> {
    if matches!(shape, Shape::Disc { .. }) {
        return Vec::new();
    }
    let spacing = BODY_SPACING.max(length / MAX_BODIES);
    let mut drawn = poses.to_vec();
    drawn.dedup_by(|next, last| {
        (next.position - last.position).norm() < spacing && (next.yaw - last.yaw).cos() > BODY_TURN.cos()
    });
    drawn.extend(poses.last());
    let corners = shape.outline();
    let ends = || corners.iter().zip(corners.iter().cycle().skip(1)).flat_map(|(from, to)| [from, to]);
    let body_at = |pose: &Pose| {
        let to_map = Isometry2::new(pose.position.coords, pose.yaw);
        ends().map(move |corner| to_map * corner).map(|at| Point { x: at.x, y: at.y, z: 0.0 })
    };
    drawn.iter().flat_map(body_at).collect()
}
