use gridway::search::Algorithm;
use serde_json::{Value, json};

use crate::Desk;

const OFFICE: &str = "maps/office.yaml --start 1.5,7.5 --goal 22,13,1.5 --set max_planning_time=100";
const WORKED: &str = "type octile\nheight 5\nwidth 5\nmap\nS...#\n.##.#\n.....\n.#.#.\n....G\n";
const ACROSS: &str = "a.map --start 0.5,4.5 --goal 4.5,0.5";

fn cost(plan: &Value) -> f64 {
    plan["grid_cost"].as_f64().unwrap()
}

#[test]
fn plan_prints_every_field_and_ends_where_asked() {
    let desk = Desk::new();
    let plan = desk.run(&format!("plan {OFFICE} --json")).json(0).remove(0);
    let keys: Vec<_> = plan.as_object().unwrap().keys().map(String::as_str).collect();
    let expected = "algorithm cusps expanded fallback goal_offset goal_yaw_offset grid_cost length planning_ms poses \
                    reverse_length status unknown_length";
    assert_eq!(keys.join(" "), expected);
    assert_eq!(plan["poses"].as_array().unwrap().last(), Some(&json!([22.0, 13.0, 1.5])));
    let text = desk.run(&format!("plan {OFFICE}")).stdout;
    assert!(
        expected.split(' ').all(|key| text.contains(key)) && text.contains(&format!("{:.3} m", cost(&plan))),
        "{text}"
    );
}

#[test]
fn no_path_is_status_1_and_coordinates_may_be_negative() {
    let desk = Desk::new();
    for (goal, status) in [("-1.5,-1", "no_path"), ("-100,0", "goal_outside_map")] {
        let plan = &desk.run(&format!("--json plan maps/office.yaml --start 1.5,7.5 --goal {goal}")).json(1)[0];
        assert_eq!((&plan["status"], &plan["poses"]), (&json!(status), &json!([])));
    }
}

#[test]
fn bad_input_is_status_2_with_its_cause() {
    let desk = Desk::new();
    desk.write("a.map", WORKED).write("amcl.yaml", "amcl:\n  ros__parameters:\n    alpha1: 0.2\n");
    for (arguments, cause) in [
        ("info gone.yaml".into(), "gone.yaml: No such file"),
        ("plan a.map --start 1 --goal 1,1".into(), "two or three numbers"),
        ("plan a.map --start 1,1 --goal nan,1".into(), "finite"),
        ("batch a.map a.map".into(), "no column named start_x"),
        (format!("plan {ACROSS} --set robot_radios=1"), "did you mean robot_radius?"),
        (format!("plan {ACROSS} --set smooth"), "NAME=VALUE"),
        (format!("plan {ACROSS} --set heuristic=manhattan"), "overestimates"),
        (format!("plan {ACROSS} --set keepout_file=gone.yaml"), "gone.yaml"),
        (format!("plan {ACROSS} --params amcl.yaml"), "its blocks are for \"/amcl\""),
        (format!("plan {ACROSS} --image a.jpg"), ".png"),
        (format!("plan {ACROSS} --image gone/a.png"), "gone/a.png: cannot write"),
        ("info a.map > /dev/full".into(), "cannot write the output"),
    ] {
        desk.run(&arguments).assert_refused(cause);
    }
}

#[test]
fn parameters_come_from_the_files_planner_and_then_from_set() {
    let desk = Desk::new();
    let block = |node: &str, algorithm: &str| format!("{node}:\n  ros__parameters:\n    algorithm: {algorithm}\n");
    let run = |file: &str, extra: &str| {
        desk.write("a.map", WORKED).write("p.yaml", file).run(&format!("plan {ACROSS} --json --params p.yaml {extra}"))
    };
    for node in ["/**", "planner", "/r1/planner", "/*/planner", "/**/planner", "/r1/**"] {
        let file = block("/**", "dfs") + &block(node, "bfs");
        assert_eq!(run(&file, "").json(0)[0]["algorithm"], "bfs", "{node}");
        assert_eq!(run(&file, "--set algorithm:=greedy").json(0)[0]["algorithm"], "greedy");
    }
    let fleet = block("/r1/planner", "bfs") + &block("/r2/planner", "dfs");
    run(&fleet, "").assert_refused("--node");
    assert_eq!(run(&fleet, "--node /r2/planner").json(0)[0]["algorithm"], "dfs");
}

#[test]
fn settings_on_both_sides_of_the_subcommand_count() {
    let run =
        Desk::new().write("a.map", WORKED).run(&format!("--set algorithm=bfs plan {ACROSS} --set smooth=no --json"));
    assert_eq!(run.json(0)[0]["algorithm"], "bfs");
}

#[test]
fn every_algorithm_obeys_the_time_limit() {
    let desk = Desk::new();
    for algorithm in Algorithm::ALL {
        let arguments = format!("--json --set algorithm={algorithm} --set max_planning_time=0.00001");
        let plan = &desk.run(&format!("plan maps/maze.yaml --start 0.8,0.8 --goal 32.3,23.3 {arguments}")).json(1)[0];
        assert_eq!(plan["status"], "timeout", "{algorithm}");
    }
}

#[test]
fn the_trace_lists_each_expansion() {
    let desk = Desk::new();
    let arguments = format!("plan {ACROSS} --trace --set connectivity=4 --set inflation_radius=0");
    let plan = desk.write("a.map", WORKED).run(&format!("{arguments} --json")).json(0).remove(0);
    let trace = plan["trace"].as_array().unwrap();
    assert_eq!(plan["expanded"], trace.len());
    assert_eq!(trace.last(), Some(&json!({"cell": [4, 0], "f": 8.0, "g": 8.0, "h": 0.0})));
    assert!(desk.run(&arguments).stdout.starts_with("expand (0, 4)  f=8.0000  g=0.0000  h=8.0000\n"));
}

#[test]
fn output_cut_off_by_head_ends_quietly() {
    for command in [format!("plan {OFFICE} --trace"), "batch maps/maze.yaml maps/maze.tsv --json".into()] {
        let run = Desk::new().run(&format!("{command} | head -n 1"));
        assert_eq!((run.code, run.stdout.lines().count(), run.stderr.as_str()), (Some(0), 1, ""));
    }
}

#[test]
fn the_default_robot_gets_everywhere_on_the_bundled_maps() {
    for name in ["office", "warehouse", "maze"] {
        let plans = Desk::new().run(&format!("batch maps/{name}.yaml maps/{name}.tsv --json")).json(0);
        assert_eq!(plans.len(), 28);
        for plan in plans {
            assert_eq!(
                (&plan["status"], &plan["fallback"], &plan["unknown_length"]),
                (&json!("ok"), &json!([]), &json!(0.0))
            );
        }
    }
}

#[test]
fn batch_answers_every_row_in_order_with_or_without_a_path() {
    let desk = Desk::new();
    desk.write("a.map", WORKED).write("q.csv", "start_x,start_y,goal_x,goal_y\n0.5,4.5,9,9\n0.5,4.5,4.5,0.5\n");
    let plans = desk.run("batch ~/a.map '~/q.csv' --json --set inflation_radius=0").json(0);
    assert_eq!((&plans[0]["status"], cost(&plans[1])), (&json!("goal_outside_map"), 8.0));
    assert_eq!(desk.run("batch a.map q.csv").stdout.lines().count(), 3);
}

#[test]
fn every_command_that_plans_honours_the_keepout_file() {
    let desk = Desk::new();
    desk.write("a.map", WORKED).write("zone.map", "height 2\nwidth 5\nmap\n.....\n@@@@@\n");
    desk.write("q.csv", "start_x,start_y,goal_x,goal_y\n0.5,4.5,4.5,0.5\n");
    for (command, code) in
        [(format!("plan {ACROSS}"), 1), (format!("compare {ACROSS}"), 1), ("batch a.map q.csv".into(), 0)]
    {
        let plans = desk.run(&format!("{command} --json --set keepout_file=zone.map")).json(code);
        assert!(
            !plans.is_empty() && plans.iter().all(|plan| plan["detail"].as_str().unwrap().contains("keepout")),
            "{command}"
        );
    }
}

#[test]
fn compare_runs_every_algorithm_and_the_optimal_ones_agree() {
    let plans = Desk::new().run(&format!("compare {OFFICE} --json")).json(0);
    assert_eq!(plans.iter().map(|plan| plan["algorithm"].as_str().unwrap()).collect::<Vec<_>>(), Algorithm::NAMES);
    let least = cost(&plans[0]);
    assert!([1, 3].iter().all(|&optimal| (cost(&plans[optimal]) - least).abs() < 1e-6));
    assert!(plans.iter().all(|plan| cost(plan) > least - 1e-6));
    assert!(plans[0]["expanded"].as_u64() < plans[1]["expanded"].as_u64());
}

#[test]
fn pictures_show_the_path_where_it_is_and_a_panel_for_each_algorithm() {
    let desk = Desk::new();
    desk.write("a.map", "height 4\nwidth 4\nmap\n....\n@@@@\n@@@@\n@@@@\n");
    for (command, paths_down) in [("plan", 1), ("compare", 2)] {
        desk.run(&format!("{command} a.map --start 0.5,3.5 --goal 3.5,3.5 --json --image a.png")).json(0);
        let picture = image::open(desk.0.path().join("a.png")).unwrap().into_rgb8();
        let mut column: Vec<_> = (100..picture.height()).map(|y| picture[(500, y)].0).collect();
        // Without the soft edges.
        column = column.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]).collect();
        column.dedup();
        let is_red = |[red, green, _]: [u8; 3]| red > 200 && green < 60;
        assert_eq!(column.iter().filter(|&&colour| is_red(colour)).count(), paths_down);
        // From the top: searched floor, the path, searched floor, wall.
        let path = column.iter().position(|&colour| is_red(colour)).unwrap();
        assert!(column[path - 1][2] > column[path - 1][0] && column[path + 2][0] < 60, "{column:?}");
    }
}

#[test]
fn scen_fails_on_a_wrong_length() {
    let desk = Desk::new();
    let good = "version 1\n0\ta.map\t5\t5\t0\t0\t4\t4\t8\n0\ta.map\t5\t5\t3\t0\t3\t2\t2\n";
    desk.write("a.map", WORKED).write("good.scen", good).write("bad.scen", good.replace("\t2\n", "\t2.1\n"));
    assert_eq!(desk.run("scen good.scen --json --set robot_radius=3").json(0)[0]["matched"], 2);
    assert_eq!(desk.run("scen bad.scen --json").json(1)[0]["mismatches"][0]["line"], 3);
    assert_eq!(desk.run("scen bad.scen --json --every 2").json(0)[0]["scenarios"], 1);
}

#[test]
fn info_counts_the_cells() {
    let expected = json!({
        "width": 5, "height": 5, "resolution": 1.0, "origin": [0.0, 0.0, 0.0],
        "free": 19, "occupied": 6, "unknown": 0, "graded": 0,
    });
    assert_eq!(Desk::new().write("a.map", WORKED).run("info a.map --json").json(0), [expected]);
}

#[test]
fn a_thin_wall_and_a_speck_survive_in_a_picture_of_a_large_map_however_it_is_turned() {
    let desk = Desk::new();
    let is_wall = |x, y| x == 2001 || (x, y) == (1000, 200);
    let map = image::GrayImage::from_fn(4000, 400, |x, y| image::Luma([if is_wall(x, y) { 0 } else { 254 }]));
    map.save(desk.0.path().join("a.png")).unwrap();
    for yaw in [0.0_f64, 0.3] {
        desk.write("a.yaml", format!("image: a.png\nresolution: 0.05\norigin: [0, 0, {yaw}]\n"));
        desk.run("plan a.yaml --start 2,4 --goal 3,5 --json --image b.png").json(0);
        let picture = image::open(desk.0.path().join("b.png")).unwrap().into_rgb8();
        let count = |columns: std::ops::Range<u32>| {
            let is_ink = |x: u32, y: u32| picture[(x, y)].0 == [30, 33, 40];
            // The caption above the map and the legend below it are ink too.
            (90..picture.height() - 70).filter(|&y| columns.clone().any(|x| is_ink(x, y))).count()
        };
        assert!((1..=3).contains(&count(400..600)), "{} rows for the speck at {yaw}", count(400..600));
        assert!((150..=170).contains(&count(750..1000)), "{} rows for the wall at {yaw}", count(750..1000));
    }
}
