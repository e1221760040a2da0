//! The body never overlaps a wall cell's square: on coarse maps, in escapes, in zones and at the map's edge.

use fastrand::Rng;
use gridway::map::{Cell, OccupancyMap, Pose, Region, cells_along};
use gridway::{Fallback, Params, Planner, Status};

use crate::oracle::check_path;
use crate::seeds;
use crate::worlds::*;

/// The 10 x 6 m floor, with a thin wall at x = 5 that has a door of this many cells from y = 2.75 up.
fn door(cells: i32) -> OccupancyMap {
    walls(200, 120, |x, y| x == 100 && !(55..55 + cells).contains(&y))
}

fn across(planner: &mut Planner) -> Status {
    planner.plan(at(1.0, 3.0), at(9.0, 3.0)).status
}

#[test]
fn distance_is_measured_to_a_walls_square() {
    let planner = planner_on(walls(20, 20, |x, y| (x, y) == (0, 0)), Params::default());
    let costs =
        [(0, 0), (4, 0), (5, 0), (14, 0), (15, 0), (4, 3)].map(|(x, y)| planner.costs().unwrap().cost(Cell::new(x, y)));
    assert_eq!(costs, [254, 253, 248, 64, 0, 253]);
}

#[test]
fn a_door_narrower_than_the_robot_is_shut() {
    let coarse = drawn_on(geometry(40, 24, 0.25, Pose::default()), |x, y| if x == 20 && y != 12 { 100 } else { 0 });
    assert_eq!(across(&mut planner_on(coarse, Params::default())), Status::NoPath);
    assert_eq!(across(&mut planner_on(door(9), Params { robot_radius: 0.249, ..Params::default() })), Status::NoPath);
    assert_eq!(across(&mut planner_on(door(9), Params::default())), Status::Ok);
}

#[test]
fn ends_anywhere_in_coarse_cells_keep_the_radius() {
    let mut delivered = 0;
    for seed in seeds(300) {
        let mut random = Rng::with_seed(seed);
        let geometry = geometry(12, 12, random.choice([0.25, 0.5, 1.0]).unwrap(), Pose::default());
        let map = drawn_on(geometry, |_, _| if random.u8(..12) == 0 { 100 } else { 0 });
        let mut planner = planner_on(map, Params { smooth: random.u8(..4) != 0, ..Params::default() });
        for _ in 0..10 {
            let [start, goal] = [(); 2].map(|()| random_pose(&mut random, &geometry));
            let plan = planner.plan(start, goal);
            if plan.status == Status::Ok {
                assert_eq!(check_path(&planner, &plan, start, goal), Ok(()), "seed {seed}");
                delivered += 1;
            }
        }
    }
    assert!(delivered > 2000, "{delivered}");
}

#[test]
fn an_escape_stays_on_its_side_of_a_gap() {
    for cells in 3..9 {
        let mut planner = planner_on(door(cells), Params::default());
        for step in 0..40 {
            let start = at(4.89 + 0.01 * f64::from(step % 8), 2.7 + 0.07 * f64::from(step / 8));
            assert_eq!(planner.plan(start, at(9.0, 3.0)).status, Status::NoPath, "{cells} cells, from {start}");
            let plan = planner.plan(start, at(1.0, 3.0));
            assert_eq!(check_path(&planner, &plan, start, at(1.0, 3.0)), Ok(()), "{cells} cells, from {start}");
        }
    }
}

/// The map ends too soon above the gap for the robot to get clear there. Beside the wall, at the clearance that the gap
/// has, it could slide down through it without ever going deeper.
#[test]
fn an_escape_does_not_slide_along_a_wall_into_a_gap() {
    let is_wall = |x, y| (x == 11 && (67..78).contains(&y)) || (x, y) == (23, 75);
    let map = drawn_on(geometry(60, 81, 0.03, Pose::default()), |x, y| 100 * i8::from(is_wall(x, y)));
    let mut planner = planner_on(map, Params::default());
    // Any nearer to the pole, it would be a speck under the body.
    for step in 0..36 {
        let start = at(0.03 * (13.5 + 0.1 * f64::from(step)), 0.03 * 77.5);
        assert_eq!(planner.plan(start, at(1.0, 0.5)).status, Status::StartOccupied, "from {start}");
    }
}

#[test]
fn a_robot_backs_out_of_a_bay_that_is_too_narrow_but_is_not_pushed_into_one() {
    let in_bay = |x, y| (x == 40 && (40..=49).contains(&y)) || ((40..48).contains(&x) && (y == 40 || y == 49));
    let params = Params { start_tolerance: 1.0, ..Params::default() };
    let (start, goal) = (at(2.1, 2.15), at(4.0, 2.25));
    let mut planner = planner_on(walls(100, 100, in_bay), params);
    let plan = planner.plan(start, goal);
    assert_eq!(plan.fallback, [Fallback::EscapeStart]);
    assert_eq!(check_path(&planner, &plan, start, goal), Ok(()));
    // The far side is now only a jamb further on.
    planner.apply_patch(&filled(41, 49, 4, 1, 0)).unwrap();
    assert_eq!(planner.plan(start, goal).status, Status::StartOccupied);
}

/// Thin walls at any angle, on cells that are small for the robot, so that the escapes are long.
#[test]
fn escapes_among_slanted_walls_keep_every_promise() {
    let mut escaped = 0;
    for seed in seeds(150) {
        let mut random = Rng::with_seed(seed);
        let geometry = geometry(70, 70, random.choice([0.05, 0.03, 0.015]).unwrap(), Pose::default());
        let mut cells = Vec::new();
        for _ in 0..random.u8(1..6) {
            let [from, to] = [(); 2].map(|()| random_pose(&mut random, &geometry).position);
            let to = random.choice([to, to, [from.x, to.y].into(), [to.x, from.y].into()]).unwrap();
            cells.extend(cells_along(&geometry, from, to).take(random.usize(1..40)));
        }
        let map = drawn_on(geometry, |x, y| 100 * i8::from(cells.contains(&Cell::new(x, y))));
        let mut planner = planner_on(map, Params::default());
        for _ in 0..6 {
            let near = Region::from(cells[random.usize(..cells.len())]).grown(5).intersection(geometry.bounds());
            let cell = Cell::new(random.i32(near.columns()), random.i32(near.rows()));
            let (start, goal) = (random_pose_in(&mut random, &geometry, cell), random_pose(&mut random, &geometry));
            let plan = planner.plan(start, goal);
            if plan.status == Status::Ok {
                assert_eq!(check_path(&planner, &plan, start, goal), Ok(()), "seed {seed}");
                escaped += u32::from(plan.fallback.contains(&Fallback::EscapeStart));
            }
        }
    }
    assert!(escaped > 300, "{escaped}");
}

#[test]
fn a_start_deep_in_a_zone_leaves_it_by_the_shortest_way_that_leads_on() {
    let geometry = geometry(600, 300, 0.01, Pose::default());
    let mut planner = planner_on(drawn_on(geometry, |_, _| 0), Params { start_tolerance: 2.0, ..Params::default() });
    planner.set_keepout(Some(drawn_on(geometry, |x, _| 100 * i8::from((200..400).contains(&x)))));
    for (from, to, status) in
        [(2.5, 1.0, Status::Ok), (2.5, 5.0, Status::NoPath), (3.0, 1.0, Status::Ok), (3.0, 5.0, Status::Ok)]
    {
        let plan = planner.plan(at(from, 1.5), at(to, 1.5));
        assert_eq!(plan.status, status, "{from} to {to}");
        assert!(status != Status::Ok || (planner.still_clear(&plan, 0) && plan.length < (to - from).abs() + 0.02));
    }
}

#[test]
fn a_mask_that_repeats_the_walls_changes_nothing() {
    let mut planner = planner_on(door(10), Params::default());
    let before = planner.costs().unwrap().clone();
    planner.set_keepout(Some(door(10)));
    assert!(planner.costs() == Some(&before));
    assert_eq!(across(&mut planner), Status::Ok);
}

#[test]
fn a_speck_wholly_under_the_body_is_no_obstacle() {
    let (start, goal) = (at(2.025, 3.025), at(9.0, 3.0));
    for robot_radius in [0.22, 0.8] {
        let map = walls(200, 120, |x, y| (x, y) == (40, 60));
        let mut planner = planner_on(map.clone(), Params { robot_radius, ..Params::default() });
        planner.set_keepout((robot_radius > 0.5).then_some(map));
        let before = planner.costs().unwrap().clone();
        let plan = planner.plan(start, goal);
        assert_eq!(check_path(&planner, &plan, start, goal), Ok(()));
        assert!(planner.costs() == Some(&before), "it is still there for other plans");
        assert_eq!(planner.plan(goal, start).goal_offset > 0.2, robot_radius < 0.5);
    }
    let mut planner = planner_on(walls(200, 120, |x, y| x == 40 && y >= 60), Params::default());
    assert_eq!(planner.plan(start, goal).status, Status::StartOccupied, "the end of a wall is no speck");
}

#[test]
fn inflate_unknown_keeps_the_body_out_of_unknown_space_and_on_the_map() {
    let strip = |x, y| if (80..120).contains(&x) && y != 60 { -1 } else { 0 };
    let params = Params { allow_unknown: false, ..Params::default() };
    let mut planner = planner_on(drawn_on(geometry(200, 120, 0.05, Pose::default()), strip), params.clone());
    assert_eq!(across(&mut planner), Status::Ok);
    planner.set_params(Params { inflate_unknown: true, ..params });
    assert_eq!(across(&mut planner), Status::NoPath);
    let plan = planner.plan(at(0.1, 3.0), at(2.0, 0.05));
    assert_eq!(plan.fallback, [Fallback::EscapeStart, Fallback::NearestGoal]);
    assert!(plan.poses.last().unwrap().position.y >= 0.22);
}

#[test]
fn a_zone_past_the_maps_edge_keeps_the_body_off() {
    for (radius, gap) in [(0.4, 0.0), (0.4, 0.1), (0.43, 0.41), (7.0, 6.5)] {
        let params = Params { robot_radius: radius, inflation_radius: 0.0, goal_tolerance: 1.0, ..Params::default() };
        let mut planner = planner_on(walls(200, 120, |_, _| false), params);
        assert!(planner.set_keepout(Some(drawn_on(geometry(20, 20, 0.1, at(4.0, -2.0 - gap)), |_, _| 100))));
        for goal in [at(9.9, 0.001), at(5.0, 0.001)].into_iter().skip(usize::from(radius > 1.0)) {
            let plan = planner.plan(at(0.1, if radius > 1.0 { 5.0 } else { 0.001 }), goal);
            assert!(plan.status == Status::Ok && planner.still_clear(&plan, 0), "{radius}: {}", plan.detail);
            for pose in plan.poses {
                let aside = pose.position.x - pose.position.x.clamp(4.0, 6.0);
                assert!(aside.hypot(pose.position.y + gap) >= radius - 1e-6, "{radius}, {gap}: {pose}");
            }
        }
        planner.set_keepout(None);
        assert!(planner.costs().unwrap().costs().iter().all(|&cost| cost == 0));
    }
}

#[test]
fn a_grey_mask_costs_in_proportion_and_only_100_blocks() {
    let mut planner = planner_on(walls(5, 1, |_, _| false), point_robot());
    planner
        .set_keepout(Some(drawn_on(geometry(5, 1, 0.05, Pose::default()), |x, _| [-1, 25, 70, 99, 100][x as usize])));
    assert_eq!(planner.costs().unwrap().costs(), [0, 64, 178, 251, 254]);
    planner.set_params(Params { keepout_enabled: false, ..point_robot() });
    assert_eq!(planner.costs().unwrap().costs(), [0; 5]);
}

#[test]
fn parameters_that_cannot_be_honoured_give_no_path() {
    for (params, status, words) in [
        (Params { robot_radius: f64::NAN, ..Params::default() }, Status::InvalidParams, "robot_radius"),
        (Params { profile: "loaded".into(), ..Params::default() }, Status::InvalidParams, "loaded"),
        (Params { keepout_file: "nowhere.yaml".into(), ..Params::default() }, Status::NoKeepout, "nowhere.yaml"),
    ] {
        let mut planner = planner_on(door(20), params);
        let plan = planner.plan(at(1.0, 3.0), at(9.0, 3.0));
        assert!(plan.status == status && plan.detail.contains(words) && plan.poses.is_empty(), "{plan:?}");
        planner.set_params(Params::default());
        assert_eq!(across(&mut planner), Status::Ok);
    }
}

#[test]
fn a_keepout_file_holds_in_the_library_too() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("zones.map");
    std::fs::write(&file, format!("height 6\nwidth 6\nmap\n{}", ".....@\n".repeat(6))).unwrap();
    let params = Params { keepout_file: file.display().to_string(), ..Params::default() };
    assert_eq!(across(&mut planner_on(door(20), params)), Status::NoPath);
}

/// Round numbers put poses on the edges between cells, where they are in no single cell.
#[test]
fn the_edges_between_unknown_cells_are_unknown_too() {
    let map = drawn_on(geometry(40, 40, 0.5, Pose::default()), |_, y| -i8::from(y < 20));
    let mut planner = planner_on(map, Params { allow_unknown: false, start_tolerance: 2.0, ..Params::default() });
    for x in [5.0, 5.25] {
        let plan = planner.plan(at(x, 9.5), at(5.0, 15.0));
        assert!(plan.status == Status::Ok && planner.still_clear(&plan, 0), "from x = {x}");
    }
    let into_unknown = [10.25, 10.0, 9.5, 9.0].map(|y| at(5.0, y));
    assert_eq!(planner.scene().unsafe_poses(None, &into_unknown, 0), [2, 3]);
}
