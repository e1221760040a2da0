//! The node's health: a summary on `/diagnostics` each second, and a log of what it is waiting for.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use r2r::QosProfile;
use r2r::diagnostic_msgs::msg::{DiagnosticArray, DiagnosticStatus};
use tokio::time::MissedTickBehavior;

use super::{Shared, Spinner};
use crate::ros::messages::{self, key_value};
use crate::ros::runtime::{Result, lock};
use crate::{Failure, Status};

pub const OK: u8 = DiagnosticStatus::OK as u8;
pub const WARN: u8 = DiagnosticStatus::WARN as u8;
pub const ERROR: u8 = DiagnosticStatus::ERROR as u8;

const PERIOD: Duration = Duration::from_secs(1);
const REMINDER: Duration = Duration::from_secs(30);
/// How long a refusal keeps the summary at WARN.
const REFUSAL_MEMORY: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Health {
    pub map_topic: String,
    pub map_file_error: Option<String>,
    pub uses_sim_time: bool,
    pub last_outcome: Option<DiagnosticStatus>,
    /// Why the last outcome has no path.
    pub explanation: Option<String>,
    /// What has failed and not been made good, by its subject: the last map, say.
    pub faults: BTreeMap<&'static str, String>,
    /// What keeps the node from knowing where the robot is on a map.
    no_start: Option<Failure>,
    /// What else allows no path.
    lack: Option<Failure>,
    warning: Option<String>,
    refusals: u64,
    last_refusal: Option<(Instant, String)>,
}

impl Health {
    pub fn note_refusal(&mut self, reason: String) {
        self.refusals += 1;
        self.last_refusal = Some((Instant::now(), reason));
    }

    pub fn note_state(&mut self, no_start: Option<Failure>, lack: Option<Failure>, warning: Option<String>) {
        (self.no_start, self.lack, self.warning) = (no_start, lack, warning);
    }

    fn waiting_for(&self, shared: &Shared) -> Option<String> {
        Some(match (&self.no_start, &self.lack) {
            (Some(Failure { status: Status::NoMap, .. }), _) => {
                let cause = self.map_file_error.as_ref().map_or_else(String::new, |cause| format!(": {cause}"));
                format!("waiting for a map on {}{cause}", self.map_topic)
            }
            _ if self.uses_sim_time && shared.now().is_zero() => "waiting for /clock, as use_sim_time is set".into(),
            (Some(Failure { status: Status::TfError, detail }), _) => {
                format!("waiting for the robot's pose: {detail}")
            }
            (Some(start), Some(lack)) => format!("{start}; {lack}"),
            (Some(failure), None) | (None, Some(failure)) => failure.detail.clone(),
            (None, None) => return self.warning.clone(),
        })
    }

    fn summary(&self, name: &str, waiting_for: Option<&str>) -> DiagnosticStatus {
        let mut summary = self
            .last_outcome
            .clone()
            .unwrap_or_else(|| DiagnosticStatus { message: "ready".into(), ..Default::default() });
        (summary.name, summary.hardware_id) = (format!("{}: planning", name.trim_start_matches('/')), "none".into());
        if let Some(trouble) = waiting_for.or(self.faults.values().next().map(String::as_str)) {
            (summary.level, summary.message) = (summary.level.max(WARN), trouble.replace(char::is_control, " "));
        }
        summary.values.extend(self.explanation.iter().map(|why| key_value("explanation", why)));
        summary.values.push(key_value("refused_inputs", self.refusals));
        if let Some((when, reason)) = &self.last_refusal {
            summary.level = summary.level.max(if when.elapsed() < REFUSAL_MEMORY { WARN } else { OK });
            summary.values.push(key_value("last_refusal", reason));
        }
        summary
    }
}

pub fn publish(spinner: &mut Spinner) -> Result<()> {
    let publisher = spinner.publisher::<DiagnosticArray>("/diagnostics", QosProfile::default())?;
    let shared = spinner.shared.clone();
    tokio::spawn(async move {
        let mut ticks = tokio::time::interval_at((Instant::now() + PERIOD / 2).into(), PERIOD);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut logged: Option<(Option<String>, Instant)> = None;
        loop {
            ticks.tick().await;
            let health = lock(&shared.health);
            let waiting_for = health.waiting_for(&shared);
            let status = vec![health.summary(&shared.name, waiting_for.as_deref())];
            drop(health);
            let header = messages::header("", shared.now());
            shared.log.sent("the diagnostics", publisher.publish(&DiagnosticArray { header, status }));

            let is_said = |(said, when): &(_, Instant)| {
                *said == waiting_for && (waiting_for.is_none() || when.elapsed() < REMINDER)
            };
            if !logged.as_ref().is_some_and(is_said) {
                shared.log.info(waiting_for.as_deref().unwrap_or("ready: the map and the robot's pose are known"));
                logged = Some((waiting_for, Instant::now()));
            }
        }
    });
    Ok(())
}
