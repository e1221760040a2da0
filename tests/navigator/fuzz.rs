//! Seeded random sequences of events, good and bad, against what must hold after any of them.

use std::time::Duration;

use fastrand::Rng;
use gridway::config::PARAMETERS;
use gridway::cost::LETHAL;
use gridway::map::{Geometry, OccupancyMap, Patch, Point, Pose};
use gridway::navigator::{Backlog, Event, Placed, Reading, Stamp, Stamped};
use gridway::sensor::{LaserScan, Measurement};
use gridway::{Fallback, Params, Planner, Status};

use crate::rig::{Rig, link};

const FRAMES: [&str; 8] = ["map", "map", "map", "map", "", "odom", "base_link", "other"];
const MAX_STEPS_TO_ANSWER: u8 = 20;

struct Fuzzer {
    random: Rng,
    rig: Rig,
    params: Params,
}

impl Fuzzer {
    fn pick<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.random.usize(..N)]
    }

    fn rarely(&mut self) -> bool {
        self.random.u8(..12) == 0
    }

    fn point(&mut self) -> (f64, f64) {
        let reach = if self.rarely() { self.pick([-1e8, -3.0, 9.0, 1e8]) } else { 3.0 };
        (self.random.f64() * reach, self.random.f64() * reach)
    }

    fn placed(&mut self) -> Placed {
        let ((x, y), frame) = (self.point(), self.pick(FRAMES));
        Placed::new(frame, Pose::new(x, y, self.random.f64() * 7.0))
    }

    fn stamped<T>(&mut self, data: T) -> Stamped<T> {
        let (now, second) = (self.rig.host.clock, Duration::from_secs(1));
        let stamp =
            self.pick([Stamp::ZERO, now, now, now.saturating_sub(second), now + second, second * i32::MAX as u32]);
        Stamped { frame: if self.rarely() { self.pick(FRAMES) } else { "map" }.into(), stamp, data }
    }

    fn cells(&mut self, count: usize, one_in: u16) -> Vec<i8> {
        (0..count)
            .map(|_| if self.random.u16(..one_in) == 0 { self.pick([100, 100, 50, -1, -128]) } else { 0 })
            .collect()
    }

    fn map(&mut self) -> Stamped<OccupancyMap> {
        let (width, height, resolution, origin) = match self.random.u8(..8) {
            0 => (self.random.u64(1..50), self.random.u64(1..50), self.pick([1e-4, 0.07, 1e4]), Pose::default()),
            1 => (45, 45, 0.11, Pose::new(0.0, -1.0, 0.3)),
            _ => (33, 31, 0.1, Pose::default()),
        };
        let geometry = Geometry::new(width, height, resolution, origin).unwrap();
        let data = self.cells(geometry.cell_count(), 90);
        self.stamped(OccupancyMap::new(geometry, data).unwrap())
    }

    fn event(&mut self) -> Event {
        match self.random.u8(..14) {
            0..=2 => Event::Map(self.map()),
            3..=5 => {
                let (width, height) = (self.random.u32(..4), self.random.u32(..4));
                let spare = usize::from(self.rarely());
                let data = self.cells((width * height) as usize + spare, 2);
                let (x, y) = (self.random.i32(-1..33), self.random.i32(-1..31));
                Event::Patch(self.stamped(Patch { x, y, width, height, data }))
            }
            6..=8 => Event::Goal(self.placed()),
            9 => Event::Click(self.placed()),
            10 => {
                let ranges = (0..5).map(|_| self.pick([0.0, 0.7, 1.9, 1e30, f32::NAN, f32::INFINITY, -1.0])).collect();
                let (angle_increment, range_max) = (self.pick([0.3, -1e30, f32::NAN]), self.pick([5.0, f32::INFINITY]));
                let Stamped { stamp, data, .. } =
                    self.stamped(LaserScan { angle_min: 0.0, angle_increment, range_min: 0.1, range_max, ranges });
                let (topic, frame) = ("scan".into(), self.pick(FRAMES).into());
                Event::Reading(Reading { topic, frame, stamp, data: Measurement::Scan(data) })
            }
            11 => Event::Keepout(self.rarely().then(|| self.map())),
            12 => Event::InvalidGoal("not a pose".into()),
            _ => {
                let parameter = &PARAMETERS[self.random.usize(..PARAMETERS.len())];
                let value = match (parameter.range, self.random.choice(parameter.choices)) {
                    _ if self.random.bool() || parameter.name == "max_planning_time" => parameter.default_value(),
                    (Some((least, most)), _) => self.pick([least, most, least + 0.3]).into(),
                    (_, choice) => choice.copied().unwrap_or(self.pick(["true", "false"])).into(),
                };
                // A refused value leaves the parameters as they were, which is an event too.
                self.params.set(parameter.name, value).ok();
                Event::Params(Box::new(self.params.clone()))
            }
        }
    }

    /// Moves the robot, the frames and the clock.
    fn stir(&mut self) {
        let pause = self.pick([0.01, 0.01, 0.1, 0.1, 0.5, 3.0]);
        if self.random.u8(..40) == 0 {
            self.rig.host.clock /= 2;
        }
        self.rig.wait(pause);
        let on_path = self.random.choice(self.rig.path()).map(|pose| (pose.position.x, pose.position.y));
        let (anywhere, now) = (self.point(), self.rig.host.clock);
        let transform = match self.random.u8(..12) {
            0 => link(self.pick(FRAMES), self.pick(FRAMES), anywhere, self.random.bool().then_some(now)),
            1..=3 => link("map", "base_link", anywhere, Some(now)),
            4..=9 => link("map", "base_link", on_path.unwrap_or(anywhere), Some(now)),
            _ => return,
        };
        self.rig.frames.insert(transform, now).ok();
    }

    fn round(&mut self, has_tf: bool) {
        if has_tf {
            self.stir();
        }
        let events: Vec<_> = (0..self.random.usize(..3)).map(|_| self.event()).collect();
        let before = self.rig.host.plans.len();
        self.rig.host.backlog = self.pick([Backlog::Empty, Backlog::Empty, Backlog::Changes, Backlog::Orders]);
        self.rig.host.pace = Duration::from_millis(self.pick([0, 0, 60]));
        self.rig.feed(events);
        (self.rig.host.backlog, self.rig.host.pace) = (Backlog::Empty, Duration::ZERO);
        self.rig.step();
        self.check(before);
        if self.rarely() {
            self.besiege();
        }
        if self.random.u8(..30) == 0 && self.rig.navigator.cancel("by request", &mut self.rig.host) {
            assert!(self.rig.path().is_empty());
        }
    }

    /// Sends a goal to slow searches while input never stops coming, be it changes, goals or parameters.
    fn besiege(&mut self) {
        let (before, (x, y)) = (self.rig.host.plans.len(), self.point());
        let goal = |shift: f64| Event::Goal(Placed::new("", Pose::new(x + shift, y, 0.0)));
        self.rig.navigator.handle(goal(0.0), &mut self.rig.host);
        self.rig.host.pace = Duration::from_millis(60);
        let is_answered = (0..MAX_STEPS_TO_ANSWER).any(|step| {
            let patch = Patch { x: 0, y: 0, width: 1, height: 1, data: vec![self.pick([0, 100])] };
            let (event, backlog) = match self.random.u8(..4) {
                0 => {
                    (Event::Patch(Stamped { frame: String::new(), stamp: Stamp::ZERO, data: patch }), Backlog::Changes)
                }
                1 => (goal(0.0), Backlog::Changes),
                2 => (goal(f64::from(step)), Backlog::Orders),
                _ => {
                    self.params.cost_weight = self.random.f64();
                    (Event::Params(Box::new(self.params.clone())), Backlog::Orders)
                }
            };
            self.rig.host.backlog = backlog;
            !self.rig.feed([event]).is_empty() || self.rig.host.plans.len() > before
        });
        assert!(is_answered, "every goal is answered in bounded time");
        (self.rig.host.backlog, self.rig.host.pace) = (Backlog::Empty, Duration::ZERO);
        self.rig.step();
        self.check(before);
    }

    fn check(&mut self, first_new_plan: usize) {
        let published = self.rig.host.paths.len();
        assert_eq!((self.rig.step(), self.rig.host.paths.len()), (Vec::new(), published), "a step without news");
        let Rig { navigator, host, .. } = &self.rig;
        let Some((frame, path)) = host.paths.last().filter(|(_, path)| !path.is_empty()) else { return };
        assert_eq!(frame, navigator.frame());
        assert!(path.iter().all(Pose::is_finite));

        let plan = host.plans.iter().rfind(|plan| !plan.poses.is_empty()).unwrap();
        if plan.status == Status::Reached {
            return;
        }
        let robot = navigator.start(host.clock).expect("a path is out only while the robot is placed").pose.position;
        let slack = navigator.planner().costs().unwrap().geometry().resolution() + self.params.replan_distance;
        assert!(path.iter().any(|pose| (pose.position - robot).norm() <= slack), "the path is near the robot");
        if host.plans[first_new_plan..].last().is_some_and(|plan| plan.status == Status::Ok && plan.detail.is_empty()) {
            assert!((path[0].position - robot).norm() < 1e-6, "a new path begins at the robot");
        }
        // The rule of safety is exact, so a path that leaves a speck may cross blocked cells.
        assert!(navigator.planner().still_clear(plan, 0) || plan.poses[0].position != robot, "the path is safe");
        if !plan.fallback.contains(&Fallback::EscapeStart) && is_passable(navigator.planner(), path[0].position) {
            // A car keeps to no cells, so it may cross one whose centre is too near a wall.
            let is_clear = if self.params.min_turning_radius > 0.0 { is_off_every_wall } else { is_passable };
            assert!(path.iter().all(|pose| is_clear(navigator.planner(), pose.position)), "the path is clear");
        }
    }
}

fn is_passable(planner: &Planner, point: Point) -> bool {
    let costs = planner.costs().unwrap();
    costs.geometry().cell_at(point).is_some_and(|cell| costs.is_passable(cell))
}

fn is_off_every_wall(planner: &Planner, point: Point) -> bool {
    let costs = planner.costs().unwrap();
    let (geometry, [x, y]) = (costs.geometry(), costs.geometry().to_grid(point));
    let gap = |at: f64, cell: i32| ((at - f64::from(cell) - 0.5).abs() - 0.5).max(0.0) * geometry.resolution();
    let mut walls = geometry.bounds().cells().filter(|cell| costs.cost(*cell) == LETHAL);
    walls.all(|wall| gap(x, wall.x).hypot(gap(y, wall.y)) >= planner.params().robot_radius - 1e-6)
}

/// `GRIDWAY_FUZZ_SEEDS` sets the number of sequences.
#[test]
fn no_sequence_of_events_leaves_a_wrong_path_out() {
    let seeds = std::env::var("GRIDWAY_FUZZ_SEEDS").map_or(300, |count| count.parse().unwrap());
    let mut statuses = std::collections::HashSet::new();
    for seed in 0..seeds {
        let params = Params { scan_topic: "scan".into(), sensor_timeout: 0.0, ..Params::default() };
        let mut fuzzer = Fuzzer { random: Rng::with_seed(seed), rig: Rig::new(params.clone()), params };
        let run = std::panic::AssertUnwindSafe(|| (0..80).for_each(|_| fuzzer.round(seed % 4 != 0)));
        assert!(std::panic::catch_unwind(run).is_ok(), "seed {seed}");
        statuses.extend(fuzzer.rig.host.plans.iter().map(|plan| plan.status));
    }
    statuses.retain(|status| ![Status::Timeout, Status::NoKeepout, Status::InvalidParams].contains(status));
    assert_eq!(statuses.len(), 13, "every other status should come up: {statuses:?}");
}
