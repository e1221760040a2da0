//! Fresh plans beside the yardsticks, through the library and through the command.

use std::process::Command;

use gridway::{Params, Status};

use crate::Options;
use crate::measure::{Times, geometric_mean, row, table, timed};
use crate::textbook::{Textbook, pathfinding};
use crate::workload::Workload;

/// Request to finished poses against the yardsticks' bare searches. Every cost is checked as well.
/// Returns how many times faster than the textbook each map's median is.
pub fn fresh_plans(title: &str, workloads: &[Workload], options: &Options) -> Vec<f64> {
    table(
        title,
        "map | plan ms | p95 | unsmoothed ms | textbook ms | p95 | pathfinding ms | times textbook | times pathfinding | mean length m",
    );
    let mut ratios = Vec::new();
    for workload in workloads {
        let mut planner = workload.planner(options.instructions());
        let grid = planner.costs().expect("a map was set").clone();
        let geometry = grid.geometry();
        let cells: Vec<_> =
            workload.queries.iter().map(|query| query.map(|pose| geometry.cell_at(pose.position))).collect();
        let weight = workload.params.cost_weight;
        let mut textbook = Textbook::new(&grid);
        let [mut ours, mut unsmoothed, mut theirs, mut peer] = [(); 4].map(|()| Times::default());
        let mut plans = Vec::new();
        for _ in 0..options.rounds {
            for (smooth, times) in [(false, &mut unsmoothed), (true, &mut ours)] {
                planner.set_params(Params { smooth, ..workload.params.clone() });
                plans.clear();
                for (case, &[start, goal]) in workload.queries.iter().enumerate() {
                    let (plan, time) = timed(|| planner.plan(start, goal));
                    times.record(case, time);
                    plans.push((plan.status == Status::Ok && plan.fallback.is_empty(), plan.grid_cost, plan.length));
                }
            }
            for (case, (cells, &(is_direct, grid_cost, _))) in
                cells.iter().zip(&plans).enumerate().filter(|_| !options.alone)
            {
                let ([Some(start), Some(goal)], true) = (*cells, is_direct) else {
                    panic!("{}: query {} has no route between its exact ends", workload.name, case + 1)
                };
                let (found, time) = timed(|| textbook.search(&grid, start, goal, weight));
                theirs.record(case, time);
                let least = found.expect("the planner found a route").0 * geometry.resolution();
                assert!((grid_cost - least).abs() <= 1e-4 * least, "{}: {grid_cost} is not {least}", workload.name);
                if peer.0.len() == case && !options.quick {
                    peer.record(case, timed(|| pathfinding(&grid, start, goal, weight)).1);
                }
            }
        }
        let length = plans.iter().map(|plan| plan.2).sum::<f64>() / plans.len() as f64;
        let (ours_ms, ratio) = (ours.median(), theirs.median() / ours.median());
        let yardsticks = [theirs.median(), theirs.p95(), peer.median(), ratio, peer.median() / ours_ms];
        row(&workload.name, &[&[ours_ms, ours.p95(), unsmoothed.median()], &yardsticks[..], &[length]].concat());
        ratios.push(ratio);
    }
    println!("\nGeometric mean: {:.1} times the textbook.", geometric_mean(&ratios));
    ratios
}

/// `gridway batch` as a whole process, and the times that it reports for its rows.
pub fn batch_command(workloads: &[Workload]) {
    table(
        "The command `gridway batch --json`",
        "map | whole run ms | of it, loading the map | a row's planning_ms | p95",
    );
    for (workload, [map, queries]) in workloads.iter().filter_map(|workload| Some((workload, workload.files.as_ref()?)))
    {
        let (_, loading) = timed(|| gridway::map::load(map));
        let (output, whole) = timed(|| {
            Command::new(env!("CARGO_BIN_EXE_gridway")).arg("batch").args([map, queries]).arg("--json").output()
        });
        let output = output.expect("the command runs");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let plans = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
        let times: Times =
            plans.map(|plan| plan.ok().and_then(|plan| plan["planning_ms"].as_f64()).expect("a plan a line")).collect();
        row(&workload.name, &[whole, loading, times.median(), times.p95()]);
    }
}
