//! The path, the body along it, its ends, and the place that an explanation points at.

use nalgebra::Rotation2;

use super::Subject;
use super::canvas::Canvas;
use super::palette::Shown;
use crate::map::{Point, Pose, wrapped};
use crate::path::{Direction, stretches};
use crate::robot::Robot;

/// The body is drawn again when it has turned by as many radians.
const TURN_BETWEEN_BODIES: f64 = 0.5;

pub(super) fn draw(canvas: &mut Canvas, robot: &Robot, subject: &Subject) {
    let (poses, stroke) = (&subject.plan.poses, canvas.stroke());
    let goal = subject.waypoints.last().map(|goal| Pose { position: goal.position, yaw: goal.yaw.unwrap_or_default() });
    if poses.is_empty() {
        goal.into_iter().chain([subject.start]).for_each(|pose| draw_body(canvas, robot, pose));
    } else if !robot.is_free_disc() {
        draw_bodies(canvas, robot, poses);
    }

    let mut is_reversed = vec![false; poses.len()];
    for stretch in stretches(poses).iter().filter(|it| it.direction == Direction::Reverse && !robot.is_free_disc()) {
        is_reversed[stretch.first..stretch.end].fill(true);
    }
    for (step, is_reversed) in poses.windows(2).zip(is_reversed) {
        canvas.line(step[0].position, step[1].position, stroke, if is_reversed { Shown::Reverse } else { Shown::Path });
    }

    for waypoint in subject.waypoints.iter().rev().skip(1) {
        canvas.dot(waypoint.position, 3.0 * stroke, Shown::Waypoint);
    }
    canvas.dot(subject.start.position, 4.0 * stroke, Shown::Start);
    goal.iter().for_each(|goal| canvas.dot(goal.position, 4.0 * stroke, Shown::Goal));
    let Some(explanation) = subject.explanation else { return };
    for (place, size, shown) in
        [(explanation.bottleneck, 14.0, Shown::Bottleneck), (explanation.obstruction, 19.0, Shown::Obstruction)]
    {
        place.iter().for_each(|&place| canvas.ring(place, size * stroke, stroke, shown));
    }
}

/// At each end and cusp, and between them whenever it has moved by about its own size or has turned.
fn draw_bodies(canvas: &mut Canvas, robot: &Robot, poses: &[Pose]) {
    let spacing = (1.5 * robot.shape.circumscribed_radius()).max(12.0 / canvas.scale);
    let ends: Vec<_> = stretches(poses).iter().map(|stretch| stretch.end).collect();
    let mut last = poses[0];
    for (index, &pose) in poses.iter().enumerate() {
        let has_turned = wrapped(pose.yaw - last.yaw).abs() > TURN_BETWEEN_BODIES;
        if index == 0
            || has_turned
            || (pose.position - last.position).norm() > spacing
            || ends.binary_search(&index).is_ok()
        {
            draw_body(canvas, robot, pose);
            last = pose;
        }
    }
}

/// The outline, and an arrowhead that points forwards.
fn draw_body(canvas: &mut Canvas, robot: &Robot, pose: Pose) {
    let placed = |point: Point| pose.position + Rotation2::new(pose.yaw) * point.coords;
    let (outline, half_width) = (robot.shape.outline(), (canvas.stroke() / 2.5).max(0.6));
    for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
        canvas.line(placed(from), placed(to), half_width, Shown::Body);
    }
    if !robot.is_free_disc() {
        let nose = outline.iter().map(|corner| corner.x).fold(f64::MIN, f64::max);
        let size = robot.shape.circumscribed_radius() / 5.0;
        for side in [-size, size] {
            canvas.line(placed(Point::new(nose, 0.0)), placed(Point::new(nose - size, side)), half_width, Shown::Body);
        }
    }
}
