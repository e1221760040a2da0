//! How time and memory grow with the map, and with the number of plans.

use std::process::Command;

use gridway::map::Pose;
use gridway::{Params, Planner, Status};

use crate::measure::{Times, megabytes, row, table, timed};
use crate::workload::{Workload, pillars};

pub fn with_map_size() {
    table("Map size, on a hall of pillars", "cells a side | whole map ms | 4 m plan ms | plan across the map ms");
    for side in [200, 1265, 4000] {
        let map = pillars(side);
        let mut planner = Planner::new(Params::default());
        let mut whole = Times::default();
        for _ in 0..5 {
            let copy = map.clone();
            planner = Planner::new(Params::default());
            whole.0.push(timed(|| planner.set_map(copy)).1);
        }
        let mut median = |rounds: usize, goal: Pose| {
            let mut plan = || assert_eq!(planner.plan(Pose::new(0.6, 0.6, 0.0), goal).status, Status::Ok);
            (0..rounds).map(|_| timed(&mut plan).1).collect::<Times>().median()
        };
        let far = f64::from(side) * 0.05;
        let times = [
            whole.median(),
            median(200, Pose::new(3.4, 3.45, 0.0)),
            median(9, Pose::new(far - 0.6, (far / 8.0).floor() * 4.0 + 0.6, 0.0)),
        ];
        row(&side.to_string(), &times);
    }
}

/// Measures each map in a process of its own, as the peak never comes down.
pub fn memory(arguments: &[String]) {
    table(
        "Memory",
        "map | million cells | peak MB | bytes a cell, all included | MB after the queries | after 100,000 more plans",
    );
    for argument in arguments {
        let child = std::env::current_exe()
            .and_then(|program| Command::new(program).args(["--memory-child", argument]).status());
        assert!(child.is_ok_and(|status| status.success()), "measuring {argument} failed");
    }
}

pub fn memory_of(workload: Workload) {
    let cells = workload.map.geometry().cell_count() as f64 / 1e6;
    let mut planner = Planner::new(workload.params);
    planner.set_map(workload.map);
    let mut near = Vec::new();
    for &[start, goal] in &workload.queries {
        near.extend(planner.plan(start, goal).poses.iter().take(80).step_by(20).map(|&pose| [start, pose]));
    }
    let before = megabytes("VmRSS");
    for &[start, goal] in near.iter().cycle().take(100_000) {
        planner.plan(start, goal);
    }
    let peak = megabytes("VmHWM");
    row(&workload.name, &[cells, peak, peak / cells, before, megabytes("VmRSS")]);
}
