//! `matrix`, `batch`'s columns, and waypoints.

use std::collections::HashMap;

use serde_json::json;

use crate::{Desk, Run};

fn records(run: &Run) -> Vec<HashMap<String, String>> {
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    csv::Reader::from_reader(run.stdout.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[test]
fn the_matrix_equals_single_plans() {
    let desk = Desk::new();
    for (seed, map, size, options) in [
        (1, "office", [24.0, 15.0], ""),
        (2, "warehouse", [30.0, 20.0], "--set robot_radius=0.45"),
        (3, "maze", [33.0, 24.0], "--set algorithm=dijkstra"),
        (4, "office", [24.0, 15.0], "--set algorithm=weighted_astar"),
    ] {
        let mut random = fastrand::Rng::with_seed(seed);
        let places: Vec<_> =
            (0..12).map(|_| format!("{},{}", random.f64() * size[0], random.f64() * size[1])).collect();
        let stations: String = places.iter().enumerate().map(|(name, place)| format!("{name},{place}\n")).collect();
        desk.write("s.csv", format!("name,x,y\n{stations}"));
        let matrix = records(&desk.run(&format!("matrix maps/{map}.yaml s.csv {options}")));
        assert_eq!(matrix.len(), 12 * 11);

        let place = |name: &String| &places[name.parse::<usize>().unwrap()];
        let pairs: String =
            matrix.iter().map(|row| format!("{},{}\n", place(&row["from"]), place(&row["to"]))).collect();
        desk.write("q.csv", format!("start_x,start_y,goal_x,goal_y\n{pairs}"));
        let single = records(&desk.run(&format!("batch maps/{map}.yaml q.csv --csv {options}")));
        assert!(single.iter().filter(|row| row["status"] == "ok").count() > 30);
        let mut differences = 0.0;
        for (together, alone) in matrix.iter().zip(&single) {
            for column in ["status", "grid_cost"] {
                assert_eq!(together[column], alone[column], "{column} on {map} {options}: {together:?}");
            }
            // Of several routes of equal cost, a search that goes on may take another. Straightening
            // shortens one by anything up to 8%.
            let [one, other] = [together, alone].map(|row| row["length"].parse().unwrap_or(0.0f64));
            assert!((one - other).abs() <= 0.08 * other, "{together:?} against {other} m");
            differences += (one - other).abs() / other.max(1e-9);
        }
        let mean = differences / matrix.len() as f64;
        assert!(mean < 0.003, "lengths on {map} differ by {mean} on average");
    }
}

#[test]
fn names_stay_text_in_a_spreadsheet() {
    let stations = "name,x,y\n=1+1,1.5,7.5\n\"@a, \"\"b\"\"\",22,13\n-2,-50,0\n";
    let run = Desk::new().write("s.csv", stations).run("matrix maps/office.yaml - < s.csv");
    assert!(run.stdout.starts_with("from,to,status,length,grid_cost\n'=1+1,\"'@a, \"\"b\"\"\",ok,2"), "{}", run.stdout);
    assert!(run.stdout.contains("\n'=1+1,-2,goal_outside_map,,\n"));
}

#[test]
fn batch_carries_the_users_columns_through() {
    let desk = Desk::new();
    let table = "job\tstart_x\tstart_y\tgoal_x\tgoal_y\tgoal_yaw\tstatus\tjob\n+x\t1.5\t7.5\t22\t13\t1\turgent\t7\nb\t1.5\t7.5\t99\t0\n";
    desk.write("q.tsv", table);
    let rows = records(&desk.run("batch maps/office.yaml - --csv < q.tsv"));
    let fields = |row: usize| ["job", "job_3", "input_status", "status", "goal_yaw"].map(|title| &rows[row][title]);
    assert_eq!([fields(0), fields(1)], [["'+x", "7", "urgent", "ok", "1"], ["b", "", "", "goal_outside_map", "0"]]);

    let plan = &desk.run("batch maps/office.yaml q.tsv --json").json(0)[0];
    assert_eq!(plan["columns"], json!({"job": "+x", "status": "urgent", "job_3": "7"}));
    assert_eq!(plan["poses"].as_array().unwrap().last(), Some(&json!([22.0, 13.0, 1.0])));
    let short = &desk.run("batch maps/office.yaml q.tsv --json --no-poses").json(0)[0];
    assert_eq!((short.get("poses"), &short["length"], &short["columns"]), (None, &plan["length"], &plan["columns"]));
    desk.shell("echo start_x | gridway batch maps/office.yaml -").assert_refused("standard input: the header");
}

#[test]
fn a_plan_passes_through_its_waypoints_in_order() {
    let run = Desk::new().run("plan maps/office.yaml --start 1.5,7.5 --via 22,13 --via 2,1,0 --goal 3,7.5 --json");
    let poses: Vec<[f64; 3]> = serde_json::from_value(run.json(0)[0]["poses"].clone()).unwrap();
    let passes = |x: f64, y: f64| poses.iter().position(|pose| (pose[0] - x).hypot(pose[1] - y) < 0.06).unwrap();
    assert!(passes(22.0, 13.0) < passes(2.0, 1.0));
    assert_eq!(poses.last(), Some(&[3.0, 7.5, 0.0]));
}

#[test]
fn a_car_is_planned_and_drawn_with_the_tables_headings() {
    let desk = Desk::new();
    let car = "--set 'footprint=[[0.75,0.3],[0.75,-0.3],[-0.15,-0.3],[-0.15,0.3]]' --set min_turning_radius=1 \
               --set allow_reverse=true";
    desk.write("s.csv", "name,x,y,yaw\nhall,6,7.5,0\nbay,3.3,11,-1.57\n");
    let matrix = records(&desk.run(&format!("matrix maps/office.yaml s.csv {car}")));
    let plan = format!("plan maps/office.yaml --start 6,7.5,0 --goal 3.3,11,-1.57 {car} --json --image a.png --crop");
    let plan = &desk.run(&plan).json(0)[0];
    assert_eq!(matrix[0]["length"], format!("{:.6}", plan["length"].as_f64().unwrap()));
    assert!(plan["reverse_length"].as_f64() > Some(1.0));

    let picture = image::open(desk.0.path().join("a.png")).unwrap().into_rgb8();
    let count = |colour| picture.pixels().filter(|pixel| pixel.0 == colour).count();
    let (body, in_reverse) = ([70, 80, 100], [20, 70, 230]);
    assert!(count(body) > 2000 && count(in_reverse) > 1000);
}
