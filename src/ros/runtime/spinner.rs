//! The thread that owns the r2r node.
//!
//! r2r takes one message from each subscription and service in a spin, and drops what its ten-slot channels cannot
//! hold. Running every handler after each spin means that none ever fills. Handlers must therefore be short.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use futures::stream::{AbortHandle, abortable};
use futures::{FutureExt, StreamExt};
use r2r::{Publisher, QosProfile, ServiceRequest, WrappedServiceTypeSupport, WrappedTypesupport};

use super::{Log, Result};

const IDLE_SPIN: Duration = Duration::from_millis(100);

/// Reliable, and kept for those who join late.
pub const LATCHED: QosProfile = QosProfile::default().keep_last(1).transient_local();

/// Runs after each spin, until it returns false.
type Handler<S> = Box<dyn FnMut(&mut Spinner<S>) -> bool + Send>;

/// `S` is what the handlers share.
pub struct Spinner<S> {
    pub node: r2r::Node,
    pub shared: Arc<S>,
    log: Arc<Log>,
    handlers: Vec<Handler<S>>,
}

/// They end when this is dropped.
#[derive(Default)]
pub struct Subscriptions(pub Vec<AbortHandle>);

impl Drop for Subscriptions {
    fn drop(&mut self) {
        self.0.iter().for_each(AbortHandle::abort);
    }
}

pub struct Spinning {
    stop: Arc<AtomicBool>,
    thread: JoinHandle<()>,
}

impl<S: Send + Sync + 'static> Spinner<S> {
    pub fn new(node: r2r::Node, log: Arc<Log>, shared: Arc<S>) -> Self {
        Self { node, shared, log, handlers: Vec::new() }
    }

    pub fn publisher<T: WrappedTypesupport>(&mut self, topic: &str, qos: QosProfile) -> Result<Publisher<T>> {
        Ok(self.node.create_publisher(topic, qos)?)
    }

    /// The subscription lasts until the handle's `abort` is called.
    pub fn subscribe<T: WrappedTypesupport + Send + 'static>(
        &mut self,
        topic: &str,
        qos: QosProfile,
        mut handle: impl FnMut(T, &mut Self) + Send + 'static,
    ) -> Result<AbortHandle> {
        let (mut messages, subscription) = abortable(self.node.subscribe::<T>(topic, qos)?);
        self.handlers.push(Box::new(move |spinner| {
            while let Some(Some(message)) = messages.next().now_or_never() {
                handle(message, spinner);
            }
            !messages.is_aborted()
        }));
        Ok(subscription)
    }

    /// A request may be answered at once, or later from any thread.
    pub fn serve<T: WrappedServiceTypeSupport + 'static>(
        &mut self,
        name: &str,
        mut handle: impl FnMut(ServiceRequest<T>, &mut Self) + Send + 'static,
    ) -> Result<()> {
        let mut requests = self.node.create_service::<T>(name, QosProfile::services_default().keep_last(1000))?;
        self.handlers.push(Box::new(move |spinner| {
            while let Some(Some(request)) = requests.next().now_or_never() {
                handle(request, spinner);
            }
            true
        }));
        Ok(())
    }

    /// A service that has its answer at once.
    pub fn answer<T: WrappedServiceTypeSupport<Response: Send> + 'static>(
        &mut self,
        name: &str,
        mut answer: impl FnMut(&T::Request, &mut Self) -> T::Response + Send + 'static,
    ) -> Result<()> {
        self.serve::<T>(name, move |request, spinner| {
            let response = answer(&request.message, spinner);
            spinner.log.reply(request, move || response.clone());
        })
    }

    /// For slow chores that need the node: they may run up to a tenth of a second late.
    pub fn every(&mut self, period: Duration, mut chore: impl FnMut(&mut Self) + Send + 'static) {
        let mut last = Instant::now();
        self.handlers.push(Box::new(move |spinner| {
            if last.elapsed() >= period {
                last = Instant::now();
                chore(spinner);
            }
            true
        }));
    }

    pub fn spawn(mut self) -> Result<Spinning> {
        let stop = Arc::new(AtomicBool::new(false));
        let is_stopped = stop.clone();
        let thread = std::thread::Builder::new().name("spinner".into()).spawn(move || {
            while !is_stopped.load(Ordering::Relaxed) {
                self.spin();
            }
        })?;
        Ok(Spinning { stop, thread })
    }

    fn spin(&mut self) {
        self.node.spin_once(IDLE_SPIN);
        let mut handlers = std::mem::take(&mut self.handlers);
        handlers.retain_mut(|handler| handler(self));
        handlers.append(&mut self.handlers);
        self.handlers = handlers;
    }
}

impl Spinning {
    /// Ends the thread, and so takes the node off the network.
    pub fn stop(self) {
        self.stop.store(true, Ordering::Relaxed);
        self.thread.join().ok();
    }
}
