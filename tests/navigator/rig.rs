//! A navigator with a host that records its outputs, in a 10 x 6 m room with two doors in a wall at x = 5.

use std::cell::Cell;
use std::time::Duration;

use gridway::map::{Geometry, OccupancyMap, Patch, Pose};
use gridway::navigator::{Backlog, Event, Frames, Host, Navigator, Placed, Report, Stamp, Stamped, Transform};
use gridway::{Params, Plan, Status};

pub const START: (f64, f64) = (1.0, 1.5);
pub const GOAL: (f64, f64) = (9.0, 1.5);

#[derive(Default)]
pub struct Recorder {
    pub clock: Stamp,
    pub uptime: Cell<Duration>,
    /// How much each look at the uptime adds to it, which makes any search a long one.
    pub pace: Duration,
    pub backlog: Backlog,
    pub paths: Vec<(String, Vec<Pose>)>,
    pub plans: Vec<Plan>,
    pub refusals: Vec<String>,
}

impl Host for Recorder {
    fn clock(&self) -> Stamp {
        self.clock
    }

    fn uptime(&self) -> Duration {
        self.uptime.replace(self.uptime.get() + self.pace)
    }

    fn backlog(&self) -> Backlog {
        self.backlog
    }

    fn publish(&mut self, frame: &str, poses: &[Pose]) {
        self.paths.push((frame.to_owned(), poses.to_vec()));
    }

    fn report(&mut self, outcome: &Report<'_>) {
        self.plans.push(outcome.plan.clone());
    }

    fn refuse(&mut self, reason: String) {
        self.refusals.push(reason);
    }
}

pub struct Rig {
    pub navigator: Navigator,
    pub frames: Frames,
    pub host: Recorder,
}

impl Rig {
    pub fn new(params: Params) -> Self {
        let (frames, host) = (Frames::default(), Recorder { clock: Stamp::from_secs(1000), ..Default::default() });
        Self { navigator: Navigator::new(params, frames.clone()), frames, host }
    }

    /// With the robot at `START` by TF, and a path to `GOAL` through the south door.
    pub fn under_way(params: Params) -> Self {
        let mut rig = Self::new(params);
        rig.place_robot(START);
        assert_eq!(rig.feed([map(room(true, true), 0), goal(GOAL)]), [Status::Ok]);
        rig
    }

    /// Handles the events, takes one step, and returns the statuses that came of it.
    pub fn feed(&mut self, events: impl IntoIterator<Item = Event>) -> Vec<Status> {
        let before = self.host.plans.len();
        events.into_iter().for_each(|event| self.navigator.handle(event, &mut self.host));
        self.navigator.step(&mut self.host);
        self.host.plans[before..].iter().map(|plan| plan.status).collect()
    }

    pub fn step(&mut self) -> Vec<Status> {
        self.feed([])
    }

    pub fn wait(&mut self, seconds: f64) {
        self.host.clock += Duration::from_secs_f64(seconds);
        *self.host.uptime.get_mut() += Duration::from_secs_f64(seconds);
        self.frames.observe_clock(self.host.clock);
    }

    pub fn place_robot(&mut self, at: (f64, f64)) {
        self.wait(0.01);
        self.frames.insert(link("map", "base_link", at, Some(self.host.clock)), self.host.clock).unwrap();
    }

    /// The path in force.
    pub fn path(&self) -> &[Pose] {
        self.host.paths.last().map_or(&[], |(_, poses)| poses)
    }

    pub fn goes_south(&self) -> bool {
        self.path().iter().find(|pose| pose.position.x > 5.0).expect("a path past the wall").position.y < 3.0
    }
}

pub fn link(parent: &str, child: &str, at: (f64, f64), stamp: Option<Stamp>) -> Transform {
    Transform { parent: parent.into(), child: child.into(), stamp, pose: placed("", at).pose }
}

pub fn placed(frame: &str, (x, y): (f64, f64)) -> Placed {
    Placed::new(frame, Pose::new(x, y, 0.0))
}

pub fn goal(at: (f64, f64)) -> Event {
    Event::Goal(placed("map", at))
}

pub fn stamped<T>(data: T, milliseconds: u64) -> Stamped<T> {
    Stamped { frame: "map".into(), stamp: Stamp::from_millis(milliseconds), data }
}

pub fn map(map: OccupancyMap, milliseconds: u64) -> Event {
    Event::Map(stamped(map, milliseconds))
}

pub fn block(x: i32, y: i32, width: u32, height: u32) -> Patch {
    Patch { x, y, width, height, data: vec![100; (width * height) as usize] }
}

pub fn with_walls(walls: impl IntoIterator<Item = Patch>) -> OccupancyMap {
    let mut map =
        OccupancyMap::new(Geometry::new(200, 120, 0.05, Pose::default()).unwrap(), vec![0; 200 * 120]).unwrap();
    for wall in walls {
        map.apply(&wall).unwrap();
    }
    map
}

pub fn south_door() -> Patch {
    block(100, 18, 2, 24)
}

pub fn room(south_open: bool, north_open: bool) -> OccupancyMap {
    let doors = [(!south_open).then(south_door), (!north_open).then(|| block(100, 78, 2, 24))];
    let wall = [block(100, 0, 2, 18), block(100, 42, 2, 36), block(100, 102, 2, 18)];
    with_walls(wall.into_iter().chain(doors.into_iter().flatten()))
}
