//! Nav2's parameter files, translated and as they are.

use serde_json::{Value, json};

use crate::{Desk, Run};

const FILE: &str = r#"
controller_server:
  ros__parameters: {robot_radius: 9.0}
global_costmap:
  global_costmap:
    ros__parameters:
      robot_base_frame: chassis
      robot_radius: 0.3
      track_unknown_space: true
      update_frequency: 1.0
      plugins: [walls, seen, margin, sonar, spare]
      filters: [zones]
      walls: {plugin: "nav2_costmap_2d::StaticLayer", map_topic: /site/map}
      seen:
        plugin: nav2_costmap_2d/VoxelLayer
        z_voxels: 8
        observation_sources: depth front
        depth: {topic: /points, data_type: PointCloud2, min_obstacle_height: 0.1, max_obstacle_height: 1.0}
        front: {topic: <robot_namespace>/scan, obstacle_max_range: 4.0, clearing: true, max_obstacle_height: 2.0}
      margin: {plugin: "nav2_costmap_2d::InflationLayer", inflation_radius: 0.9}
      sonar: {plugin: "nav2_costmap_2d::RangeSensorLayer", topics: [/sonar], no_readings_timeout: 0.5}
      spare: {plugin: "nav2_costmap_2d::InflationLayer", enabled: false, inflation_radius: 5.0}
      unused: {plugin: "acme::Layer", anything: 1}
      zones: {plugin: "nav2_costmap_2d::KeepoutFilter", filter_info_topic: /info}
planner_server:
  ros__parameters:
    planner_plugins: [Fast, Car]
    Fast: {plugin: "nav2_navfn_planner::NavfnPlanner", tolerance: 0.4, use_astar: true}
    Car: {plugin: "nav2_smac_planner::SmacPlannerHybrid", allow_unknown: false, max_planning_time: 3.5}
    gridway: {switch_margin: 0.1}
"#;
const RADIUS: &str = "robot_radius: 0.3";
const SONAR: &str = "nav2_costmap_2d::RangeSensorLayer";
const CORNERS: &str = "[[0.39, 0.29], [0.39, -0.29], [-0.1, -0.2], [-0.1, 0.2]]";

fn run(file: impl AsRef<[u8]>, options: &str) -> Run {
    Desk::new().write("nav2.yaml", file).run(&format!("from-nav2 nav2.yaml {options}"))
}

#[track_caller]
fn translate(file: impl AsRef<[u8]>, options: &str) -> Value {
    run(file, &format!("--json {options}")).json(0).remove(0)
}

/// Asserts the parameters that `expected` names.
#[track_caller]
fn assert_params(answer: &Value, expected: Value) {
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&answer["params"][name], value, "{name}");
    }
}

#[test]
fn each_setting_is_honoured_and_those_with_no_bearing_make_no_noise() {
    let answer = translate(FILE, "--namespace r1");
    assert_eq!((&answer["verdict"], &answer["notes"]), (&json!("same"), &json!([])));
    let robot = json!({"nav2": true, "robot_frame": "chassis", "robot_radius": 0.31, "footprint_padding": 0.01});
    assert_params(&answer, robot);
    // NavFn's own weight, which the second planner does not share.
    assert_params(&answer, json!({"cost_weight": 4.032, "profiles.Car.cost_weight": 2.0}));
    assert_params(&answer, json!({"inflation_radius": 0.9, "cost_scaling_factor": 10.0, "map_topic": "/site/map"}));
    assert_params(&answer, json!({"keepout_info_topic": "/info", "keepout_filter": "zones", "switch_margin": 0.1}));
    assert_params(
        &answer,
        json!({
            "sensors.front.topic": "/r1/scan", "sensors.front.obstacle_max_range": 4.0,
            "sensors.front.max_obstacle_height": 1.6, "sensors.front.inf_is_valid": false,
            "sensors.depth.data_type": "PointCloud2", "sensors.depth.clearing": false,
            "sensors.depth.min_obstacle_height": 0.1, "sensors.depth.max_obstacle_height": 1.0,
            "sensors.sonar.data_type": "Range", "sensors.sonar.timeout": 0.5, "sensor_timeout": 0.0,
            "obstacle_layers": "seen sonar",
        }),
    );
    assert_params(
        &answer,
        json!({
            "planner_ids": "Fast Car", "goal_tolerance": 0.4, "allow_unknown": true, "min_turning_radius": null,
            "profiles.Car.goal_tolerance": 0.25, "profiles.Car.allow_unknown": false,
            "profiles.Car.max_planning_time": 3.5, "profiles.Car.min_turning_radius": 0.4,
            "profiles.Car.allow_reverse": false,
        }),
    );
}

#[test]
fn a_car_under_mppi_is_lined_up_before_the_goal_critic_takes_over() {
    let mppi = |more| format!("FollowPath: {{plugin: nav2_mppi_controller::MPPIController{more}}}");
    for (controller, planner, metres) in [
        (mppi(""), "Hybrid", json!(1.7)),
        (mppi(", GoalCritic: {threshold_to_consider: 1.0}"), "Hybrid", json!(1.3)),
        (mppi(""), "2D", json!(null)),
        ("FollowPath: {plugin: dwb_core::DWBLocalPlanner}".into(), "Hybrid", json!(null)),
        ("controller_plugins: 7".into(), "Hybrid", json!(null)),
    ] {
        let file = FILE.replace("robot_radius: 9.0", &controller).replace("Hybrid", planner);
        assert_params(&translate(file, ""), json!({"final_approach": metres}));
    }
}

#[test]
fn navfns_weight_is_not_for_mppi() {
    for (controller, weight) in [("dwb_core::DWBLocalPlanner", json!(4.032)), ("nav2::MPPIController", json!(null))] {
        let file = FILE.replace("robot_radius: 9.0", &format!("FollowPath: {{plugin: {controller}}}"));
        assert_params(&translate(file, ""), json!({"cost_weight": weight}));
    }
}

#[test]
fn the_verdict_comes_first_and_the_worst_note_next() {
    let file = FILE
        .replace("inflation_radius: 0.9", "inflation_radius: 0.9, cost_scaling_factr: 2.0")
        .replace("track_unknown_space: true", "")
        .replace(", max_obstacle_height: 2.0", "");
    let result = run(file, "");
    let lines: Vec<_> = result.stderr.lines().collect();
    assert_eq!((result.code, lines.len(), lines[0]), (Some(0), 4, "verdict: differs"), "{lines:?}");
    for (line, words) in
        lines[1..].iter().zip(["no max_obstacle_height", "track_unknown_space", "margin.cost_scaling_factr"])
    {
        assert!(line.contains(words), "{line}");
    }
}

#[test]
fn the_robots_size_is_read_however_it_is_written() {
    for (line, radius, footprint) in [
        (format!("footprint: \"{CORNERS}\"\n      robot_radius: 0.1"), None, Some(CORNERS)),
        (format!("footprint: {CORNERS}"), None, Some(CORNERS)),
        (
            "footprint: \"[ [1., 0.1], [+1,-1e-1], [-.99, 0] ]\"".into(),
            None,
            Some("[[1.0, 0.1], [1.0, -0.1], [-0.99, 0.0]]"),
        ),
        ("footprint: \"[]\"\n      robot_radius: 1".into(), Some(1.01), None),
        ("robot_radius: 3e-1\n      footprint_padding: 0.11".into(), Some(0.41), None),
        ("<<: {robot_radius: 0.7}".into(), Some(0.71), None),
        ("robot_radius: 0.5\n      <<: [{robot_radius: 0.7}]".into(), Some(0.51), None),
    ] {
        let answer = translate(FILE.replace(RADIUS, &line), "");
        assert_params(&answer, json!({"robot_radius": radius, "footprint": footprint}));
    }
}

#[test]
fn blocks_are_found_as_nav2s_bringup_finds_them() {
    for name in ["/global_costmap/global_costmap", "/**/global_costmap", "/r1/*/global_costmap", "/**"] {
        let text = format!(
            "{name}:\r\n  ros__parameters:\r\n    robot_radius: 0.4\r\n    inflation_layer.inflation_radius: 2.0\r\n"
        );
        let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in [text.into_bytes(), wide] {
            let expected = json!({"robot_radius": 0.41, "inflation_radius": 2.0, "planner_ids": "GridBased"});
            assert_params(&translate(saved, "--namespace /r1"), expected);
        }
    }
    for wildcard in ["/**", "/**/global_costmap"] {
        let block = format!("{wildcard}:\n  ros__parameters: {{robot_radius: 0.05}}\n");
        for file in [format!("{block}{FILE}"), format!("{FILE}{block}")] {
            assert_params(&translate(file, ""), json!({"robot_radius": 0.31}));
        }
    }
    let in_namespace = format!("r7:{}", FILE.replace('\n', "\n  "));
    assert_params(&translate(&in_namespace, ""), json!({"sensors.front.topic": "/r7/scan"}));
    run(&in_namespace, "--namespace r8").assert_refused("is for another namespace");
}

#[test]
fn the_clock_is_the_servers_and_never_the_costmaps() {
    let file = FILE.replace(RADIUS, "use_sim_time: true");
    assert_params(&translate(&file, ""), json!({"use_sim_time": null}));
    assert_params(&translate(file + "    use_sim_time: false\n", ""), json!({"use_sim_time": false}));
}

#[test]
fn smacs_steering_is_taken_and_a_later_planner_does_not_inherit_it() {
    let hybrid = "SmacPlannerHybrid\", minimum_turning_radius: 1.5, motion_model_for_search: REEDS_SHEPP, \
                  reverse_penalty: 3, goal_heading_mode: BIDIRECTIONAL";
    let answer = translate(FILE.replace("SmacPlannerHybrid\"", hybrid).replace("[Fast, Car]", "[Car, Fast]"), "");
    let steering =
        json!({"min_turning_radius": 1.5, "allow_reverse": true, "reverse_penalty": 3.0, "goal_heading": "either"});
    assert_params(&answer, steering);
    assert_params(&answer, json!({"profiles.Fast.min_turning_radius": 0.0, "profiles.Fast.allow_reverse": false}));

    let desk = Desk::new();
    desk.write("own.json", r#"{"lattice_metadata": {"motion_model": "ackermann", "turning_radius": 2.5}}"#);
    let lattice = |path: &str| {
        let plugin = format!("SmacPlannerLattice\", allow_reverse_expansion: true, lattice_filepath: {path}");
        desk.write("nav2.yaml", FILE.replace("SmacPlannerHybrid\"", &plugin)).run("from-nav2 nav2.yaml --json")
    };
    for (path, radius) in
        [("own.json", 2.5), ("/x/sample_primitives/5cm_resolution/1m_turning_radius/diff/output.json", 0.0)]
    {
        let expected = json!({"profiles.Car.min_turning_radius": radius, "profiles.Car.allow_reverse": true});
        assert_params(&lattice(path).json(0)[0], expected);
    }
    lattice("lost.json").assert_refused("must give the robot's turning radius");
}

#[test]
fn layers_whose_marks_decay_and_a_costmap_with_no_map() {
    let file = |class: &str| {
        let decaying = format!("plugin: {class}\n        voxel_decay: 15.0");
        FILE.replace("plugin: nav2_costmap_2d/VoxelLayer", &decaying).replace("[walls, ", "[").replace(
            RADIUS,
            "robot_radius: 0.3\n      rolling_window: true\n      global_frame: odom\n      resolution: 0.2",
        )
    };
    let answer = translate(file("spatio_temporal_voxel_layer/SpatioTemporalVoxelLayer"), "");
    assert_params(&answer, json!({"sensors.depth.mark_lifetime": 15.0, "sensors.front.raytrace_max_range": 10.0}));
    assert_params(&answer, json!({"rolling_window": true, "global_frame": "odom", "resolution": 0.2}));
    let answer = translate(file("nav2_costmap_2d/NonPersistentVoxelLayer"), "");
    assert_params(&answer, json!({"sensors.depth.persistent": false}));
}

#[test]
fn what_gridway_lacks_runs_in_nav2s_costmap_node() {
    let answer = translate(FILE.replace(SONAR, "acme::CliffLayer"), "--namespace r1");
    let node = &answer["costmap_node"];
    assert_eq!((&answer["verdict"], &node["needed_for"]), (&json!("differs"), &json!({"sonar": "acme::CliffLayer"})));
    assert_params(&answer, json!({"map_topic": node["topic"], "inflation_radius": 0.9}));
    let watched =
        json!({"sensors.front.topic": "/r1/scan", "sensors.front.marking": false, "sensors.front.clearing": false});
    assert_params(&answer, watched);
    assert_params(
        node,
        json!({
            "plugins": ["walls", "seen", "sonar"], "filters": null, "robot_radius": 0.3, "seen.z_voxels": 8,
            "seen.front.topic": "/r1/scan", "seen.front.clearing": true, "sonar.topics": ["/sonar"],
        }),
    );

    let speed = FILE.replace(&format!("{SONAR}\""), "nav2_costmap_2d::SpeedFilter\", enabled: SPEED_ZONE_ENABLED");
    let answer = translate(&speed, "");
    assert!(answer["costmap_node"]["needed_for"]["sonar"].is_string());
    assert_params(&answer, json!({"map_topic": "/site/map", "sensors.front.topic": "/scan"}));
    assert_eq!(translate(&speed, "--var SPEED_ZONE_ENABLED=False")["verdict"], "same");
}

#[test]
fn the_sensors_of_a_costmap_node_keep_their_timeouts() {
    let file = FILE
        .replace("nav2_costmap_2d/VoxelLayer", "acme::DepthLayer")
        .replace("topic: /points,", "topic: /points, expected_update_rate: 0.3,");
    let expected = json!({
        "sensors.depth.timeout": 0.3, "sensors.depth.data_type": "PointCloud2", "sensors.depth.marking": false,
        "sensors.sonar.timeout": 0.5, "sensors.sonar.marking": false, "sensors.front.timeout": null,
    });
    assert_params(&translate(file, ""), expected);
}

#[test]
fn what_cannot_be_honoured_is_blind_unless_the_file_does_without_it() {
    for (file, name) in [
        (FILE.replace("spare]", "mystery]"), "mystery"),
        (FILE.replace("PointCloud2", "Image"), "seen.depth"),
        (FILE.replace("min_obstacle_height: 0.1", "min_obstacle_height: 1.1"), "seen.depth"),
    ] {
        let answer = run(&file, "--json").json(1).remove(0);
        assert_eq!(answer["verdict"], "blind");
        assert!(answer["notes"][0].as_str().unwrap().starts_with(&format!("global_costmap.{name} cannot")));
        let waived = file.replace("switch_margin: 0.1", &format!("do_without: [{name}]"));
        assert_eq!(translate(waived, "")["verdict"], "differs");
    }
}

#[test]
fn substitutions_are_resolved_or_refused_by_name() {
    let file = FILE.replace("chassis", "$(var prefix)$(env NO_SUCH_VARIABLE base)").replace("9.0", "$(var unread)");
    assert_params(&translate(&file, "--var prefix=r1/"), json!({"robot_frame": "r1/base"}));
    run(&file, "").assert_refused("robot_base_frame holds the substitution \"$(var prefix)\"");
    run(FILE.replace("chassis", "$(command hostname)"), "").assert_refused("only a launch file can resolve");
}

#[test]
fn a_doubtful_file_is_refused_by_its_cause() {
    let with = |line| FILE.replace(RADIUS, line);
    let aliases: String = (0..30).map(|n| format!("k{}: &k{} {{a: *k{n}, b: *k{n}}}\n", n + 1, n + 1)).collect();
    for (file, cause) in [
        (with("robot_radius: 0,3"), "global_costmap.robot_radius must be a number"),
        (with("robot_radius: -0.3"), "not negative"),
        (with("robot_radius: .nan"), "robot_radius"),
        (with("robot_radius:"), "robot_radius"),
        (with("robot_raduis: 0.3"), "did you mean robot_radius?"),
        (with("footprint: \"[[0.3, 0.2], [0.3, -0.2]]\""), "corners"),
        (with("footprint: \"[[0.3, 0.2], [0.3, -0.2], [-0.3, 0.2]\""), "corners"),
        (with("footprint: \"[[0,3, 0,2], [0,3, -0,2], [-0,3, 0,2]]\""), "corners"),
        (with("footprint: \"[[1, 1], [1, -1], [-1, 1], [-1, -1]]\""), "cross itself"),
        (FILE.replace("[zones]", "zones"), "filters must be a list"),
        (FILE.replace("filter_info_topic", "topic"), "no filter_info_topic"),
        (FILE.replace("allow_unknown: false", "allow_unknown: never"), "true or false"),
        (FILE.replace("switch_margin", "swich_margin"), "did you mean switch_margin?"),
        ("global_costmap:\n  ros__parameters: {robot_radius: 0.5}\n".into(), "nothing under global_costmap"),
        (String::new(), "nothing under global_costmap"),
        ("a: [".into(), "bad YAML"),
        (with("robot_radius:\u{a0}0.3"), "no-break space"),
        ("\0\u{1}".into(), "bad YAML"),
        ("{a: ".repeat(1000), "bad YAML"),
        (format!("k0: &k0 {{a: 1}}\n{aliases}"), "limit"),
        ("#".repeat(1 << 21), "limit of 1 MiB"),
    ] {
        run(file, "").assert_refused(cause);
    }
}

#[test]
fn the_robots_size_reaches_the_plan_from_any_file_that_holds_it() {
    let desk = Desk::new();
    let status = |file: &str, options: &str| {
        let plan = "plan maps/office.yaml --start 1.5,7.5 --goal 22,13 --json --params p.yaml";
        let result = desk.write("p.yaml", file).run(&format!("{plan} {options}"));
        assert!(result.code < Some(2), "{}", result.stderr);
        result.code == Some(0)
    };
    let wide = FILE.replace(RADIUS, "robot_radius: 0.7");
    let shared = "/**:\n  ros__parameters: {cost_weight: 1}\n";
    let sized = |node: &str| format!("{shared}{node}:\n  ros__parameters: {{robot_radius: 0.7}}\n");
    assert!(status(FILE, "") && status(shared, ""));
    for file in [wide.clone(), run(&wide, "").stdout, sized("planner_server"), sized("/r1/planner_server")] {
        assert!(!status(&file, ""), "{file}");
    }
    let profiled = FILE.replace("switch_margin: 0.1", "profiles: {loaded: {robot_radius: 0.7}}");
    assert!(status(&profiled, "--profile Fast") && !status(&profiled, "--profile loaded"));
    desk.run("info maps/office.yaml --params p.yaml --profile laden").assert_refused("choose from Car, loaded");
    desk.write("p.yaml", sized("my_planner"))
        .run("info maps/office.yaml --params p.yaml")
        .assert_refused("/my_planner");
}
