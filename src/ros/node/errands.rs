//! Plans for others, such as `make_plan` and Nav2's actions, so that neither they nor the active goal can starve.
//!
//! An errand starts on the worker, where nearly all end. One that is slow, while the worker is needed, moves to a side
//! thread with a copy of the world, where changes do not interrupt it. Its path is then checked against the present.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::inbox::View;
use super::outputs::Outputs;
use crate::map::{Geometry, Pose};
use crate::navigator::{Backlog, Navigator, overtaken};
use crate::{Journey, Params, Plan, RouteChoice, Scene, Status, Waypoint};

/// How long an errand may keep inputs, other requests and the active goal waiting.
const SLICE: Duration = Duration::from_millis(50);
/// The same for a stop or a look. Nav2's tree gives a service 20 ms.
const SHORT_SLICE: Duration = Duration::from_millis(8);
/// Each holds a copy of the world.
const MAX_SIDE_THREADS: usize = 3;
const MAX_WAITING: usize = 100;
/// How often a path is sought again when the world has changed across it meanwhile.
const MAX_RETRIES: u8 = 2;

/// What is asked for, in the map's frame.
#[derive(Clone, Default, PartialEq)]
pub struct Trip {
    pub start: Pose,
    pub waypoints: Vec<Waypoint>,
    /// `None` stands for the parameter, here and below.
    pub profile: Option<String>,
    pub goal_tolerance: Option<f64>,
    /// Whether to keep to the route of the last trip to the same goal.
    pub is_steady: bool,
}

type Delivery = Box<dyn FnOnce(Plan, Journey, &Navigator, &mut Outputs) + Send>;

pub struct Errand {
    trip: Trip,
    journey: Journey,
    /// Once this is false, the errand ends and delivers nothing.
    pub is_wanted: Box<dyn Fn() -> bool + Send>,
    deliver: Delivery,
    retries: u8,
    /// That of the world which its first leg was planned on.
    revision: u64,
    /// The map's, when the trip was placed on it.
    frame: Option<String>,
}

impl Trip {
    fn journey(&self) -> Journey {
        let mut journey = Journey::new(self.start, self.waypoints.clone());
        journey.profile = self.profile.clone();
        journey.goal_tolerance = self.goal_tolerance;
        journey.route = if self.is_steady { RouteChoice::Remembered } else { RouteChoice::Fresh };
        journey
    }

    /// The pose of a waypoint, with any heading if it has none.
    #[cfg_attr(not(feature = "nav2"), allow(dead_code))]
    pub fn pose(&self, index: usize) -> Option<Pose> {
        self.waypoints.get(index).map(|at| Pose { position: at.position, yaw: at.yaw.unwrap_or_default() })
    }

    /// The parameters that it is planned with.
    #[cfg_attr(not(feature = "nav2"), allow(dead_code))]
    pub fn params(&self, scene: &Scene) -> Params {
        let mut params = scene.profile_params(self.profile.as_deref()).unwrap_or(scene.params()).clone();
        params.goal_tolerance = self.goal_tolerance.unwrap_or(params.goal_tolerance);
        params
    }
}

impl Errand {
    /// `deliver` runs on the worker, with a plan that is safe there and then, or with a failure.
    pub fn new(trip: Trip, deliver: impl FnOnce(Plan, Journey, &Navigator, &mut Outputs) + Send + 'static) -> Self {
        Self {
            journey: trip.journey(),
            trip,
            is_wanted: Box::new(|| true),
            deliver: Box::new(deliver),
            retries: 0,
            revision: 0,
            frame: None,
        }
    }

    fn conclude(mut self, mut plan: Plan, navigator: &mut Navigator, outputs: &mut Outputs) {
        if !(self.is_wanted)() {
            return;
        }
        let now = outputs.shared.now();
        let may_be_blocked = self.revision != navigator.revision() && !plan.poses.is_empty();
        let is_overtaken =
            plan.status == Status::Cancelled || (may_be_blocked && !navigator.planner().still_clear(&plan, 0));
        let is_same_frame = self.frame.as_deref() == Some(navigator.frame());
        if let Some(lack) = navigator.lack(now) {
            plan = navigator.failed(lack);
        } else if is_overtaken && is_same_frame && self.retries < MAX_RETRIES {
            (self.journey, self.retries) = (self.trip.journey(), self.retries + 1);
            return outputs.shared.inbox.submit(|_, _| Some(self));
        } else if is_overtaken || !is_same_frame {
            plan = navigator.failed(overtaken());
        }
        (self.deliver)(plan, self.journey, navigator, outputs);
        outputs.last_trip = Some(self.trip);
    }
}

#[derive(Default)]
pub struct Errands {
    /// Slow ones, until a side thread is free.
    waiting: VecDeque<Errand>,
    /// Each side thread holds one too.
    side_threads: Arc<()>,
    /// Lives as long as the map keeps this geometry.
    layout: Arc<Option<Geometry>>,
}

impl Errands {
    pub fn has_room(&self) -> bool {
        self.waiting.len() < MAX_WAITING
    }

    pub fn run(&mut self, mut errand: Errand, navigator: &mut Navigator, outputs: &mut Outputs) {
        let (shared, began) = (outputs.shared.clone(), Instant::now());
        let (locator, frame) = (navigator.locator(), navigator.frame().to_owned());
        // Sensors go stale without an event, as the robot's pose does.
        let has_duties = navigator.next_step_in().is_some() || navigator.planner().params().sources().next().is_some();
        errand.revision = navigator.revision();
        errand.frame.get_or_insert_with(|| frame.clone());
        let mut keep_going = |scene: &Scene| {
            let looks = shared.inbox.take_looks();
            let slice = match shared.inbox.backlog() {
                backlog if backlog == Backlog::Stop || looks.is_none() => SHORT_SLICE,
                Backlog::Empty if !has_duties && shared.inbox.jobs_waiting() == 0 => Duration::MAX,
                _ => SLICE,
            };
            for look in looks.into_iter().flatten() {
                look(&View { scene, locator: &locator, frame: &frame, lack: None, now: shared.now() });
            }
            (errand.is_wanted)() && began.elapsed() < slice
        };
        let plan = navigator.advance(&mut errand.journey, &mut keep_going);
        match plan.status {
            Status::Cancelled => {
                self.waiting.push_back(errand);
                self.start_side_threads(navigator, outputs);
            }
            _ => errand.conclude(plan, navigator, outputs),
        }
    }

    pub fn start_side_threads(&mut self, navigator: &Navigator, outputs: &Outputs) {
        let geometry = navigator.planner().map().map(|map| *map.geometry());
        if *self.layout != geometry {
            self.layout = Arc::new(geometry);
        }
        self.waiting.retain(|errand| (errand.is_wanted)());
        while Arc::strong_count(&self.side_threads) <= MAX_SIDE_THREADS
            && let Some(mut errand) = self.waiting.pop_front()
        {
            let mut planner = navigator.planner().fork();
            let (shared, seat) = (outputs.shared.clone(), self.side_threads.clone());
            let layout = Arc::downgrade(&self.layout);
            std::thread::spawn(move || {
                // A map of another size is seldom worth finishing for, but the last try must end in an answer.
                let is_current = || layout.strong_count() > 0 || errand.retries == MAX_RETRIES;
                let plan = planner.advance(&mut errand.journey, &mut |_| (errand.is_wanted)() && is_current());
                drop(seat);
                shared.inbox.command(move |navigator, outputs| {
                    navigator.adopt_routes(planner);
                    errand.conclude(plan, navigator, outputs);
                });
            });
        }
    }
}
