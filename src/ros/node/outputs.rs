//! The navigator's [`Host`] on ROS: `plan`, then `plan_status`, then the markers and the log.

use std::sync::Arc;
use std::time::{Duration, Instant};

use r2r::diagnostic_msgs::msg::DiagnosticStatus;
use r2r::nav_msgs::msg::Path;
use r2r::visualization_msgs::msg::{Marker, MarkerArray};
use r2r::{Publisher, PublisherUntyped};

use super::diagnostics::{ERROR, OK, WARN};
use super::errands::Trip;
use super::explainer::{BlockedLeg, Explainer};
use super::{Shared, Spinner, markers};
use crate::Status;
use crate::explain::Explanation;
use crate::map::Pose;
use crate::navigator::{Backlog, Host, Report, Stamp, StartSource};
use crate::robot::Shape;
use crate::ros::messages::{self, key_value};
use crate::ros::runtime::{LATCHED, Result, lock};

/// Is given each path just after it is published, the empty ones too, on the worker's thread.
pub type PathSink = Box<dyn FnMut(Path) + Send>;

pub struct Outputs {
    pub shared: Arc<Shared>,
    pub path_sinks: Vec<PathSink>,
    /// The body to draw along a path.
    pub shape: Shape,
    /// The last request that came as far as a search.
    pub last_trip: Option<Trip>,
    pub explainer: Explainer,
    outcome_markers: Vec<Marker>,
    plan: PublisherUntyped,
    status: Publisher<DiagnosticStatus>,
    markers: Publisher<MarkerArray>,
    began: Instant,
    /// The last outcome that was logged; replans that end the same way are not.
    logged: Option<(Status, Option<Pose>)>,
}

impl Outputs {
    pub fn new(spinner: &mut Spinner) -> Result<Self> {
        Ok(Self {
            shared: spinner.shared.clone(),
            path_sinks: Vec::new(),
            shape: Shape::Disc { radius: 0.0 },
            last_trip: None,
            explainer: Explainer::default(),
            outcome_markers: Vec::new(),
            plan: spinner.node.create_publisher_untyped("plan", "nav_msgs/msg/Path", LATCHED)?,
            status: spinner.publisher("plan_status", LATCHED.keep_last(10))?,
            markers: spinner.publisher("plan_markers", LATCHED)?,
            began: Instant::now(),
            logged: None,
        })
    }

    /// A way to stop the follower when the worker no longer can.
    pub fn emergency_stop(&self) -> impl FnOnce() + use<> {
        let (plan, shared) = (self.plan.clone(), self.shared.clone());
        move || {
            let path = messages::serialized_path(&lock(&shared.map_frame), shared.now(), &[]);
            shared.log.sent("the plan", plan.publish_raw(&path));
        }
    }

    /// Reports an outcome. If that is `no_path`, `leg` is explained later.
    pub fn report_with(&mut self, report: &Report<'_>, leg: Option<BlockedLeg>) {
        let status = self.status_of(report);
        self.shared.log.sent("the plan's status", self.status.publish(&status));
        // A goal that is refused leaves the active one as it is.
        if report.goal.is_some() || !matches!(report.plan.status, Status::InvalidGoal | Status::TfError) {
            self.explainer.note(leg.filter(|_| report.plan.status == Status::NoPath));
        }
        self.outcome_markers = markers::of(report, &self.shape);
        self.show_explanation();
        self.log(report, status.level);
        lock(&self.shared.health).last_outcome = Some(status);
    }

    pub fn explain(&mut self, explanation: Option<Explanation>) {
        if self.explainer.explanation != explanation {
            explanation.iter().for_each(|why| self.shared.log.warn(&format!("why there is no path: {why}")));
            self.explainer.explanation = explanation;
            self.show_explanation();
        }
    }

    fn show_explanation(&self) {
        let (explanation, frame) = (self.explainer.explanation.as_ref(), lock(&self.shared.map_frame).clone());
        let markers =
            self.outcome_markers.iter().cloned().chain(markers::of_explanation(explanation, &frame)).collect();
        self.shared.log.sent("the markers", self.markers.publish(&MarkerArray { markers }));
        lock(&self.shared.health).explanation = explanation.map(Explanation::to_string);
    }

    fn status_of(&self, Report { plan, start, .. }: &Report<'_>) -> DiagnosticStatus {
        let level = match plan.status {
            Status::Ok | Status::Reached if !plan.fallback.is_empty() => WARN,
            Status::Ok | Status::Reached | Status::Cancelled => OK,
            Status::NoMap | Status::NoStart => WARN,
            _ => ERROR,
        };
        let start_source = match start.map(|start| start.source) {
            Some(StartSource::Tf) => "tf",
            Some(StartSource::Click) => "initialpose",
            None => "none",
        };
        let mut values = vec![
            key_value("status", plan.status),
            key_value("algorithm", plan.algorithm),
            key_value("fallback", serde_json::json!(plan.fallback)),
            key_value("grid_cost", plan.grid_cost),
            key_value("length", plan.length),
            key_value("goal_offset", plan.goal_offset),
            key_value("goal_yaw_offset", plan.goal_yaw_offset),
            key_value("cusps", plan.cusps),
            key_value("reverse_length", plan.reverse_length),
            key_value("unknown_length", plan.unknown_length),
            key_value("expanded", plan.expanded),
            key_value("planning_ms", plan.planning_ms),
            key_value("start_source", start_source),
            key_value("kept_route", plan.kept_route),
        ];
        values.extend((!plan.detail.is_empty()).then(|| key_value("detail", &plan.detail)));
        let (name, message) = (self.shared.name.clone(), plan.status.to_string());
        DiagnosticStatus { level, name, message, hardware_id: String::new(), values }
    }

    fn log(&mut self, Report { plan, goal, .. }: &Report<'_>, level: u8) {
        if self.logged.replace((plan.status, *goal)) == Some((plan.status, *goal)) && goal.is_some() {
            return;
        }
        let mut text = goal.map_or_else(|| plan.status.to_string(), |goal| format!("goal {goal}: {}", plan.status));
        if plan.status == Status::Ok {
            text += &format!(", {:.2} m in {:.2} ms", plan.length, plan.planning_ms);
            text.extend(plan.fallback.iter().map(|fallback| format!(", {fallback}")));
        } else if plan.status == Status::Reached && !plan.fallback.is_empty() {
            text += &format!(", but {:.2} m short: the goal itself is blocked or cut off", plan.goal_offset);
        } else if !plan.detail.is_empty() {
            text += &format!(": {}", plan.detail);
        }
        match level {
            OK => self.shared.log.info(&text),
            WARN => self.shared.log.warn(&text),
            _ => self.shared.log.error(&text),
        }
    }
}

impl Host for Outputs {
    fn clock(&self) -> Stamp {
        self.shared.now()
    }

    fn uptime(&self) -> Duration {
        self.began.elapsed()
    }

    fn backlog(&self) -> Backlog {
        self.shared.inbox.backlog()
    }

    fn publish(&mut self, frame: &str, poses: &[Pose]) {
        let now = self.clock();
        self.shared.log.sent("the plan", self.plan.publish_raw(&messages::serialized_path(frame, now, poses)));
        self.path_sinks.iter_mut().for_each(|sink| sink(messages::path(frame, now, poses)));
    }

    fn report(&mut self, report: &Report<'_>) {
        let ends = report.start.map(|start| start.pose).zip(report.goal);
        if let Some((start, goal)) = ends {
            self.last_trip = Some(Trip { start, waypoints: vec![goal.into()], ..Trip::default() });
        }
        self.report_with(report, ends.map(|(start, goal)| BlockedLeg { start, goal, profile: None }));
    }

    fn refuse(&mut self, reason: String) {
        self.shared.refuse(reason);
    }
}
