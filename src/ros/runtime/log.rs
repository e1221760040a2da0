//! ROS logging, throttled so that a flood of bad input cannot flood the log.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime};

use r2r::rcl_interfaces::msg::Log as Entry;
use r2r::{LogSeverity, Publisher, QosProfile};

use super::{Result, lock};

/// Within this time a line is not repeated, and each level logs at most `LINES_PER_WINDOW`.
const WINDOW: Duration = Duration::from_secs(5);
const LINES_PER_WINDOW: usize = 40;

pub struct Log {
    logger: String,
    /// When each recent line was logged, by level.
    recent: Mutex<HashMap<u8, HashMap<String, Instant>>>,
    rosout: Option<Mutex<Publisher<Entry>>>,
}

impl Log {
    pub fn new(node: &mut r2r::Node) -> Result<Self> {
        // Since Jazzy, publishing /rosout is left to the client library, and r2r does not do it.
        let qos = QosProfile::default().keep_last(1000).transient_local().lifespan(Duration::from_secs(10));
        let is_wanted = !matches!(r2r::ROS_DISTRO, "humble" | "iron")
            && !std::env::args().any(|word| word == "--disable-rosout-logs");
        let rosout = is_wanted.then(|| node.create_publisher("/rosout", qos)).transpose()?.map(Mutex::new);
        Ok(Self { logger: node.logger().to_owned(), recent: Mutex::default(), rosout })
    }

    #[track_caller]
    pub fn info(&self, text: &str) {
        self.write(LogSeverity::Info, 20, text);
    }

    #[track_caller]
    pub fn warn(&self, text: &str) {
        self.write(LogSeverity::Warn, 30, text);
    }

    #[track_caller]
    pub fn error(&self, text: &str) {
        self.write(LogSeverity::Error, 40, text);
    }

    #[track_caller]
    pub fn fatal(&self, text: &str) {
        self.write(LogSeverity::Fatal, 50, text);
    }

    /// Logs a failure to send, which nothing can mend.
    #[track_caller]
    pub fn sent(&self, what: &str, result: r2r::Result<()>) {
        if let Err(error) = result {
            self.error(&format!("could not send {what}: {error}"));
        }
    }

    #[track_caller]
    fn write(&self, severity: LogSeverity, level: u8, text: &str) {
        if !self.admits(level, text) {
            return;
        }
        let (msg, place) = (text.replace(char::is_control, " "), std::panic::Location::caller());
        r2r::log(&msg, &self.logger, place.file(), place.line(), severity);
        if let Some(rosout) = &self.rosout {
            let stamp = r2r::Clock::to_builtin_time(&SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
            let (name, file, line) = (self.logger.clone(), place.file().to_owned(), place.line());
            lock(rosout).publish(&Entry { stamp, level, name, msg, file, function: String::new(), line }).ok();
        }
    }

    fn admits(&self, level: u8, text: &str) -> bool {
        let mut recent = lock(&self.recent);
        let lines = recent.entry(level).or_default();
        lines.retain(|_, logged| logged.elapsed() < WINDOW);
        let is_admitted = lines.len() < LINES_PER_WINDOW && !lines.contains_key(text);
        if is_admitted {
            lines.insert(text.to_owned(), Instant::now());
        }
        is_admitted
    }
}
