//! How time and memory grow with the map, and with the number of plans.

use std::hint::black_box;
use std::process::Command;

use clap::ValueEnum;
use gridway::map::Pose;
use gridway::{Params, Planner, Status};

use crate::Options;
use crate::measure::{Times, megabytes, row, table, timed};
use crate::textbook::{Textbook, pathfinding};
use crate::workload::{Workload, name_of, pillars};

pub fn with_map_size() {
    table(
        "Map size, on a hall of pillars",
        "cells a side | whole map ms | 4 m plan ms | plan across the map ms | million cells that it searched",
    );
    for side in [200, 1265, 4000] {
        let map = pillars(side);
        let mut planner = Planner::new(Params::default());
        let mut whole = Times::default();
        for _ in 0..5 {
            let copy = map.clone();
            planner = Planner::new(Params::default());
            whole.0.push(timed(|| planner.set_map(copy)).1);
        }
        let start = Pose::new(0.6, 0.6, 0.0);
        let mut median = |rounds: usize, goal: Pose| {
            let mut plan = || assert_eq!(planner.plan(start, goal).status, Status::Ok);
            (0..rounds).map(|_| timed(&mut plan).1).collect::<Times>().median()
        };
        let far = f64::from(side) * 0.05;
        let across = Pose::new(far - 0.6, (far / 8.0).floor() * 4.0 + 0.6, 0.0);
        let (near_ms, across_ms) = (median(200, Pose::new(3.4, 3.45, 0.0)), median(9, across));
        let times = [whole.median(), near_ms, across_ms, planner.plan(start, across).expanded as f64 / 1e6];
        row(&side.to_string(), &times);
    }
}

/// Who plans in a process whose memory is measured.
#[derive(Clone, Copy, ValueEnum)]
pub enum Subject {
    Gridway,
    Textbook,
    Pathfinding,
}

/// Measures each planner on each map in a process of its own, as the peak never comes down.
pub fn memory(options: &Options) {
    table(
        "Peak memory of the whole process",
        "map | million cells | MB | growth over 100,000 more plans | textbook MB | pathfinding MB",
    );
    for map in &options.maps {
        let subjects = &["gridway", "textbook", "pathfinding"][..if options.quick { 2 } else { 3 }];
        let measure = |subject: &&str| {
            let child = std::env::current_exe()
                .and_then(|program| Command::new(program).args(["--memory-of", subject, map]).output());
            serde_json::from_slice::<Vec<f64>>(&child.expect("the benchmark runs itself").stdout).expect("its figures")
        };
        row(&name_of(map), &subjects.iter().flat_map(measure).collect::<Vec<_>>());
    }
}

/// Prints the figures of one subject as JSON.
pub fn memory_of(subject: Subject, workload: Workload) {
    let geometry = *workload.map.geometry();
    let weight = workload.params.cost_weight;
    let mut planner = Planner::new(workload.params);
    planner.set_map(workload.map);
    let cells = workload
        .queries
        .iter()
        .filter_map(|[start, goal]| geometry.cell_at(start.position).zip(geometry.cell_at(goal.position)));
    let grid = planner.costs().expect("a map was set");
    match subject {
        Subject::Textbook => {
            let mut textbook = Textbook::new(grid);
            cells.for_each(|(start, goal)| _ = black_box(textbook.search(grid, start, goal, weight)));
        }
        Subject::Pathfinding => cells.for_each(|(start, goal)| _ = black_box(pathfinding(grid, start, goal, weight))),
        Subject::Gridway => {
            let mut near = Vec::new();
            for &[start, goal] in &workload.queries {
                near.extend(planner.plan(start, goal).poses.iter().take(80).step_by(20).map(|&pose| [start, pose]));
            }
            let before = megabytes("VmRSS");
            near.iter().cycle().take(100_000).for_each(|&[start, goal]| _ = planner.plan(start, goal));
            return println!(
                "{:?}",
                [geometry.cell_count() as f64 / 1e6, megabytes("VmHWM"), megabytes("VmRSS") - before]
            );
        }
    }
    println!("{:?}", [megabytes("VmHWM")]);
}
