//! Shaped and steered robots: plans, replans, getting ready, and a bend that only their disc passes.

use gridway::map::{Cell, OccupancyMap, Pose};
use gridway::{Params, Plan, Planner, Request, Status};

use crate::Options;
use crate::measure::{Times, row, table, timed};
use crate::workload::{Workload, square_map};

/// A rectangle, by its metres behind the origin, ahead of it and across, and its steering.
pub struct Robot {
    pub name: &'static str,
    pub size: [f64; 3],
    min_turning_radius: f64,
    allow_reverse: bool,
}

pub const ROBOTS: [Robot; 4] = [
    Robot { name: "car", size: [0.15, 0.75, 0.6], min_turning_radius: 1.0, allow_reverse: true },
    Robot { name: "forward_car", size: [0.15, 0.75, 0.6], min_turning_radius: 1.0, allow_reverse: false },
    Robot { name: "cart", size: [0.6, 0.6, 0.5], min_turning_radius: 0.0, allow_reverse: false },
    Robot { name: "forklift", size: [1.8, 0.4, 1.0], min_turning_radius: 1.5, allow_reverse: true },
];

impl Robot {
    pub fn params(&self) -> Params {
        let (&Self { min_turning_radius, allow_reverse, .. }, [behind, ahead, wide]) = (self, self.size);
        let corners = [[ahead, wide / 2.0], [ahead, -wide / 2.0], [-behind, -wide / 2.0], [-behind, wide / 2.0]];
        let footprint = format!("{corners:?}").parse().expect("a rectangle");
        Params { footprint, min_turning_radius, allow_reverse, ..Params::default() }
    }

    /// A planner for it, and the milliseconds that the map took.
    fn planner(&self, map: &OccupancyMap, options: &Options) -> (Planner, f64) {
        let (mut planner, map) = (Planner::with_instructions(self.params(), options.instructions()), map.clone());
        let time = timed(|| planner.set_map(map)).1;
        (planner, time)
    }
}

/// A table named `*.ROBOT.tsv` is for that robot, with its own headings. Other queries get seeded ones, for every robot.
pub fn shaped_plans(workloads: &[Workload], options: &Options) {
    table(
        "Shaped and steered robots",
        "map and robot | map to ready ms | queries | exact paths | plan ms | p95 | cusps a path | replan, times faster",
    );
    for workload in workloads {
        let table_name = workload.files.as_ref().map(|[_, table]| table.to_string_lossy()).unwrap_or_default();
        if let Some(robot) = ROBOTS.iter().find(|robot| table_name.ends_with(&format!(".{}.tsv", robot.name))) {
            time_plans(workload, robot, &workload.queries, options);
            continue;
        }
        let mut random = fastrand::Rng::with_seed(1);
        let mut turned = |pose: Pose| Pose { yaw: (random.f64() - 0.5) * std::f64::consts::TAU, ..pose };
        let queries: Vec<_> = workload.queries.iter().map(|ends| ends.map(&mut turned)).collect();
        ROBOTS.iter().for_each(|robot| time_plans(workload, robot, &queries, options));
    }
}

/// Only the queries that get a path with no fallback are timed.
fn time_plans(workload: &Workload, robot: &Robot, queries: &[[Pose; 2]], options: &Options) {
    let (mut planner, ready) = robot.planner(&workload.map, options);
    let is_exact = |plan: &Plan| plan.status == Status::Ok && plan.fallback.is_empty();
    let solved: Vec<_> = queries.iter().filter(|&&[start, goal]| is_exact(&planner.plan(start, goal))).collect();
    let (mut fresh, mut again, mut cusps) = (Times::default(), Times::default(), 0);
    for _ in 0..options.rounds {
        for (case, &&[start, goal]) in solved.iter().enumerate() {
            let (plan, time) = timed(|| planner.plan(start, goal));
            fresh.record(case, time);
            cusps += plan.cusps;
            let start = plan.poses[(plan.poses.len() / 2).min(10)];
            let replan = Request { start, goal, previous: Some(&plan), keep_going: &mut || true };
            again.record(case, timed(|| planner.plan_with(replan)).1);
        }
    }
    let (count, exact) = (queries.len() as f64, solved.len() as f64);
    let cusps = cusps as f64 / (exact * options.rounds as f64);
    let figures = [ready, count, exact, fresh.median(), fresh.p95(), cusps, fresh.median() / again.median()];
    row(&format!("{} {}", workload.name, robot.name), &figures);
}

/// Two halls joined by a 0.7 m passage with a right angle in it.
pub fn tight_bend(options: &Options) {
    table("A bend that the body cannot take", "robot | no_path ms");
    let map = square_map(320, |Cell { x, y }| {
        let is_passage = ((120..214).contains(&x) && (40..54).contains(&y)) || ((200..214).contains(&x) && y > 40);
        !(x < 120 || (x > 140 && y > 120) || is_passage)
    });
    for robot in &ROBOTS[..3] {
        let (mut planner, mut times) = (robot.planner(&map, options).0, Times::default());
        for _ in 0..options.rounds {
            let (plan, time) = timed(|| planner.plan(Pose::new(2.0, 8.0, 0.0), Pose::new(14.0, 10.0, 0.0)));
            assert_eq!(plan.status, Status::NoPath);
            times.record(0, time);
        }
        row(robot.name, &[times.median()]);
    }
}
