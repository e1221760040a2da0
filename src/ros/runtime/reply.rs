//! Answers service requests, so that a client that has only just started gets its reply too.
//!
//! Fast DDS can deliver a request before the server has discovered where replies go, and then gives up on the reply
//! after a tenth of a second. Clients do not ask twice: Nav2's lifecycle manager would wait for ever.

use std::sync::Arc;
use std::time::Duration;

use r2r::{ServiceRequest, WrappedServiceTypeSupport};

use super::Log;

/// Each attempt holds up the spinner, so there are few.
const PAUSES_MS: [u64; 4] = [200, 500, 1500, 3000];

impl Log {
    /// `response` is called once for each attempt.
    pub fn reply<T: WrappedServiceTypeSupport + 'static>(
        self: &Arc<Self>,
        request: ServiceRequest<T>,
        response: impl Fn() -> T::Response + Send + 'static,
    ) {
        let attempt = move || request.clone().respond(response());
        let is_too_early = |result: &r2r::Result<()>| matches!(result, Err(r2r::Error::RCL_RET_TIMEOUT));
        let result = attempt();
        if !is_too_early(&result) {
            return self.sent("a reply", result);
        }
        let log = self.clone();
        std::thread::spawn(move || {
            let mut attempts = PAUSES_MS.into_iter().map(|pause| {
                std::thread::sleep(Duration::from_millis(pause));
                attempt()
            });
            log.sent("a reply", attempts.find(|result| !is_too_early(result)).unwrap_or(result));
        });
    }
}
