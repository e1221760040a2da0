//! Work on a map that changes: costs, scans, replans, and goals that cannot be reached.

use gridway::map::{Cell, OccupancyMap, Patch, Pose};
use gridway::sensor::{LaserScan, Measurement, Viewpoint};
use gridway::{Plan, Planner, Request, Status};
use nalgebra::{Isometry3, Vector3};

use crate::Options;
use crate::measure::{Times, row, table, timed};
use crate::workload::{Workload, square_patch};

fn cell_of(map: &OccupancyMap, pose: Pose) -> Cell {
    map.geometry().cell_at(pose.position).expect("queries lie on the map")
}

fn cells_in(map: &OccupancyMap, metres: f64) -> i32 {
    (metres / map.geometry().resolution()).round() as i32
}

/// Runs `work` with a patch in place, and then restores the map.
fn with_patch<T>(
    planner: &mut Planner,
    original: &OccupancyMap,
    patch: &Patch,
    work: impl FnOnce(&mut Planner, f64) -> T,
) -> T {
    let (result, time) = timed(|| planner.apply_patch(patch));
    result.expect("the patch fits");
    let result = work(planner, time);
    let region = patch.region_in(original.geometry()).expect("the patch fits");
    let data = region.cells().filter_map(|cell| original.get(cell)).collect();
    planner.apply_patch(&Patch { data, ..*patch }).expect("the patch fits");
    result
}

pub fn cost_updates(workloads: &[Workload], options: &Options) {
    table(
        "Map to cost grid",
        "map | million cells | whole map ms | the same again ms | 1 m patch ms | whole / patch | scan of 720 rays ms",
    );
    for workload @ Workload { map, .. } in workloads {
        let [mut whole, mut again, mut patches, mut scans] = [(); 4].map(|()| Times::default());
        for round in 0..options.rounds.max(5) {
            let mut planner = Planner::new(gridway::Params { scan_topic: "scan".into(), ..workload.params.clone() });
            for times in [&mut whole, &mut again] {
                let copy = map.clone();
                times.record(round, timed(|| planner.set_map(copy)).1);
            }
            for (case, &[start, _]) in workload.queries.iter().enumerate() {
                let patch = square_patch(map, cell_of(map, start), cells_in(map, 0.5), |_| 100);
                patches.record(case, with_patch(&mut planner, map, &patch, |_, time| time));
            }
            for (case, &[start, _]) in workload.queries.iter().enumerate() {
                let ranges: Vec<f32> =
                    (0..720).map(|ray| 1.5 + (ray as f32 / 40.0).sin() + round as f32 * 0.1).collect();
                let laser = Measurement::Scan(LaserScan {
                    angle_min: 0.0,
                    angle_increment: 0.5_f32.to_radians(),
                    range_min: 0.1,
                    range_max: 12.0,
                    ranges,
                });
                let sensor = Isometry3::new(start.position.coords.push(0.0), Vector3::zeros());
                let apply = || planner.observe("scan_topic", &laser, &Viewpoint::new(sensor)).expect("a sound scan");
                scans.record(case, timed(apply).1);
            }
        }
        let cells = map.geometry().cell_count() as f64 / 1e6;
        let ratio = whole.median() / patches.median();
        row(&workload.name, &[cells, whole.median(), again.median(), patches.median(), ratio, scans.median()]);
    }
}

pub fn replans(workloads: &[Workload], options: &Options) {
    table(
        "Replanning",
        "map | fresh ms | robot moved 0.5 m | times faster | obstacle off the route | times faster | obstacle on the route",
    );
    for workload @ Workload { map, .. } in workloads {
        let mut planner = workload.planner(options.instructions());
        let [mut fresh, mut moved, mut aside, mut blocked] = [(); 4].map(|()| Times::default());
        for _ in 0..options.rounds {
            for (case, &[start, goal]) in workload.queries.iter().enumerate() {
                let replan = |planner: &mut Planner, start: Pose, previous: &Plan| {
                    timed(|| {
                        planner.plan_with(Request { start, goal, previous: Some(previous), keep_going: &mut || true })
                    })
                };
                let (plan, time) = timed(|| planner.plan(start, goal));
                fresh.record(case, time);
                let pose_after = |metres| plan.poses[(cells_in(map, metres) as usize).min(plan.poses.len() / 2)];
                let robot = pose_after(0.5);
                let (plan_now, time) = replan(&mut planner, robot, &plan);
                moved.record(case, time);

                // The nearest place to the route's middle that is too far from all of it to add cost.
                let places = workload.queries.iter().flatten().copied();
                let is_aside =
                    |place: &Pose| plan.poses.iter().all(|pose| (pose.position - place.position).norm() > 1.5);
                let to_middle = |place: &Pose| (place.position - pose_after(f64::MAX).position).norm();
                let place = places.filter(is_aside).min_by(|a, b| to_middle(a).total_cmp(&to_middle(b)));
                for (place, times) in [(place, &mut aside), (Some(pose_after(2.5)), &mut blocked)] {
                    let patch = square_patch(
                        map,
                        place.map_or_else(Cell::default, |place| cell_of(map, place)),
                        cells_in(map, 0.15),
                        |_| 100,
                    );
                    times.record(
                        case,
                        with_patch(&mut planner, map, &patch, |planner, _| replan(planner, robot, &plan_now).1),
                    );
                    replan(&mut planner, robot, &plan_now);
                }
            }
        }
        let [fresh, moved, aside, blocked] = [fresh, moved, aside, blocked].map(|times| times.median());
        row(&workload.name, &[fresh, moved, fresh / moved, aside, fresh / aside, blocked]);
    }
}

/// Each is the first plan after the patch that seals, so it includes taking that change in.
pub fn sealed_ends(workloads: &[Workload], options: &Options) {
    table("No way through", "map | reachable p95 ms | sealed goal ms | sealed start ms | map cut in half ms");
    for workload @ Workload { map, .. } in workloads {
        let mut planner = workload.planner(options.instructions());
        let (mut reachable, mut sealed) = (Times::default(), [(); 3].map(|()| Times::default()));
        for &[start, goal] in &workload.queries {
            reachable.0.push(timed(|| planner.plan(start, goal)).1);
            let [from, to] = [start, goal].map(|pose| cell_of(map, pose));
            let room = |centre: Cell| {
                let half_side = cells_in(map, 1.0);
                let is_wall = |cell: Cell| (cell.x - centre.x).abs().max((cell.y - centre.y).abs()) == half_side;
                square_patch(map, centre, half_side, |cell| if is_wall(cell) { 100 } else { 0 })
            };
            let height = map.geometry().height();
            let cut = Patch { x: (from.x + to.x) / 2, y: 0, width: 1, height: height as u32, data: vec![100; height] };
            for (patch, times) in [room(to), room(from), cut].iter().zip(&mut sealed) {
                let (plan, time) =
                    with_patch(&mut planner, map, patch, |planner, _| timed(|| planner.plan(start, goal)));
                times.0.extend((plan.status == Status::NoPath).then_some(time));
                planner.plan(start, start);
            }
        }
        row(&workload.name, &[&[reachable.p95()], &sealed.map(|times| times.median())[..]].concat());
    }
}
