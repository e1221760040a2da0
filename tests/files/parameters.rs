use gridway::Params;
use gridway::config::{PARAMETERS, ParamFile, Parameter, SENSOR_PARAMETERS, Settings, Value};
use gridway::input::FileError;

use crate::{Folder, as_saved, assert_refused};

fn settings(text: impl AsRef<[u8]>, node: &str) -> Result<Settings, FileError> {
    ParamFile::read(&Folder::new().write("params.yaml", text))?.settings_for(node)
}

fn radius(text: impl AsRef<[u8]>, node: &str) -> f64 {
    let mut params = Params::default();
    params.set_all(settings(text, node).unwrap().values).unwrap();
    params.robot_radius
}

fn block(pattern: &str, line: &str) -> String {
    format!("{pattern}:\n  ros__parameters:\n    {line}\n")
}

#[test]
fn the_shipped_file_lists_every_parameter_at_its_default() {
    let settings = settings(include_str!("../../config/planner.yaml"), "/any/planner").unwrap();
    let defaults: Vec<_> =
        PARAMETERS.iter().map(|parameter| (parameter.name.to_owned(), parameter.default_value())).collect();
    assert_eq!(settings, Settings { values: defaults, ..Settings::default() });
    assert_eq!(Params::default().validate(), Ok(()));
}

#[test]
fn the_manual_lists_every_parameter_as_the_code_has_it() {
    fn row<T: Default>(prefix: &str, parameter: &Parameter<T>) -> String {
        let default = parameter.default_value().to_string();
        let default = if default.is_empty() { "empty".into() } else { format!("`{default}`") };
        let choices: Vec<_> = parameter.choices.iter().map(|choice| format!("`{choice}`")).collect();
        let allowed = parameter.range.map_or(choices.join(", "), |(least, most)| format!("{least} to {most}"));
        format!("| `{prefix}{}` | {default} | {allowed} | {} |", parameter.name, parameter.description)
    }
    let rows = PARAMETERS.iter().map(|parameter| row("", parameter));
    let rows = rows.chain(SENSOR_PARAMETERS.iter().map(|parameter| row("sensors.NAME.", parameter)));
    let documented: Vec<_> =
        include_str!("../../docs/parameters.md").lines().filter(|line| line.starts_with("| `")).collect();
    let expected = rows.collect::<Vec<_>>().join("\n");
    assert!(documented.join("\n") == expected, "the rows of docs/parameters.md should be:\n{expected}");
}

#[test]
fn blocks_apply_to_the_nodes_that_they_name() {
    let nodes = ["/planner", "/r1/planner", "/fleet/r1/planner", "/r1/other"];
    for (pattern, applies) in [
        ("planner", [true, true, true, false]),
        ("/planner", [true, true, true, false]),
        ("/**", [true, true, true, true]),
        ("/*", [true, false, false, false]),
        ("/**/planner", [true, true, true, false]),
        ("/*/planner", [false, true, false, false]),
        ("r1/planner", [false, true, false, false]),
        ("/r1/**", [false, true, false, true]),
        ("/**/r1/*", [false, true, true, true]),
    ] {
        assert_eq!(nodes.map(|node| radius(block(pattern, "robot_radius: 1"), node) == 1.0), applies, "{pattern}");
    }
    assert_eq!(radius("/r1:\n  planner:\n    ros__parameters:\n      robot_radius: 1\n", "/r1/planner"), 1.0);
}

#[test]
fn a_block_for_the_plain_name_serves_a_namespaced_node_that_has_none_of_its_own() {
    let plain = block("planner", "robot_radius: 1");
    for (other, expected) in [("/**", 1.0), ("/r2/planner", 1.0), ("/r1/planner", 2.0), ("/r1/**", 2.0)] {
        assert_eq!(radius(block(other, "robot_radius: 2") + &plain, "/r1/planner"), expected, "{other}");
    }
}

#[test]
fn later_blocks_win_and_a_repeated_block_counts_where_it_first_stood() {
    let [every, named, again] = [("/**", 1), ("planner", 2), ("/**", 3)]
        .map(|(pattern, radius)| block(pattern, &format!("robot_radius: {radius}")));
    assert_eq!(radius(format!("{every}{named}"), "/planner"), 2.0);
    assert_eq!(radius(format!("{named}{every}"), "/planner"), 1.0);
    assert_eq!(radius(format!("{every}{named}{again}"), "/planner"), 2.0);
}

#[test]
fn files_as_people_write_them_give_the_same_values() {
    let lines = "robot_radius: '1' # big\n    smooth: Off\n    connectivity: 4.0\n    algorithm: Dijkstra\n    use_sim_time: true";
    let expected = [
        ("robot_radius", 1.0.into()),
        ("smooth", false.into()),
        ("connectivity", 4.into()),
        ("algorithm", "dijkstra".into()),
    ]
    .map(|(name, value)| (name.to_owned(), value));
    for saved in as_saved(&(block("amcl", "robot_radius: wide") + &block("planner", lines))) {
        let settings = settings(saved, "/planner").unwrap();
        assert_eq!((&settings.values[..], settings.use_sim_time), (&expected[..], Some(true)));
    }
}

#[test]
fn a_shared_block_may_hold_other_nodes_parameters_but_no_misspelling() {
    assert_eq!(settings(block("/**", "robot_name: r1"), "/planner").unwrap().ignored, ["robot_name"]);
    for (text, cause) in [
        (block("/**", "robot_raduis: 1"), "did you mean robot_radius?"),
        (block("/**", "profiles.big.radius: 1"), "did you mean profiles.big.robot_radius?"),
        (block("/**", "Robot-Radius: 1"), "did you mean robot_radius?"),
        (block("/**/planner", "inflation: 1"), "did you mean inflation_radius?"),
        (block("planner", "robot_radius: 0,3"), "in /planner: robot_radius must be a number"),
        (block("planner", "robot_radius: -1"), "robot_radius must be from 0 to 100"),
        (block("planner", "robot_radius: [1]"), "robot_radius must have one value"),
        (block("planner", "robot_radius:"), "robot_radius must have one value"),
        (block("planner", "robot_radius:1"), "must hold lines of `name: value`"),
        (block("planner", "a: 1\n   b: 2"), "line 4"),
        (block("planner", "robot_radius: 1").replace("__", "_"), "`ros__parameters:`"),
        ("robot_radius: 1".into(), "`ros__parameters:`"),
    ] {
        assert_refused(settings(text, "/planner"), cause);
    }
}

#[test]
fn a_bad_value_is_refused_by_name_and_changes_nothing() {
    let mut params = Params::default();
    for (name, value) in [
        ("robot_radius", Value::from(f64::NAN)),
        ("robot_radius", true.into()),
        ("max_planning_time", 0.into()),
        ("heuristic_weight", 0.5.into()),
        ("lethal_threshold", 65.5.into()),
        ("lethal_threshold", 356.into()),
        ("free_threshold", 65.into()),
        ("connectivity", 6.into()),
        ("algorithm", "rrt".into()),
        ("heuristic", "manhattan".into()),
        ("smooth", "very".into()),
        ("robot_frame", 3.into()),
    ] {
        let refusal = params.set_all([("cost_weight", 9.into()), (name, value)]).unwrap_err().to_string();
        assert!(refusal.contains(name), "{refusal}");
        assert_eq!(params, Params::default());
    }
    params.set_all([("heuristic", "manhattan".into()), ("connectivity", 4.into())]).unwrap();
    assert_eq!(params.get("connectivity"), Ok(Value::Integer(4)));
}

#[test]
fn a_profile_overrides_what_it_names_and_follows_the_rest() {
    let lines =
        "cost_weight: 5\n    profiles.wary.allow_unknown: no\n    profiles:\n      big:\n        robot_radius: 1";
    let mut params = Params::default();
    params.set_all(settings(block("planner", lines), "/planner").unwrap().values).unwrap();
    assert_eq!(params.profile_names().collect::<Vec<_>>(), ["big", "wary"]);
    assert_eq!(params.for_profile("big"), Ok(Params { robot_radius: 1.0, cost_weight: 5.0, ..Params::default() }));
    assert_eq!(params.for_profile(""), Ok(Params { cost_weight: 5.0, ..Params::default() }));
    assert_eq!(params.get("profiles.wary.allow_unknown"), Ok(false.into()));
    assert_eq!(params.get("profiles.wary.cost_weight"), Ok(5.0.into()));

    params.set("sensors.camera.data_type", "PointCloud2".into()).unwrap();
    let mut reread = Params::default();
    reread.set_all(settings(params.to_yaml("planner"), "/planner").unwrap().values).unwrap();
    assert_eq!(reread, params);

    let before = params.clone();
    for (name, value, cause) in [
        ("profile", "bug", "big, wary"),
        ("profiles.big.robot_raduis", "1", "did you mean profiles.big.robot_radius?"),
        ("profiles.big.robot_radius", "-1", "profiles.big.robot_radius must be from 0 to 100"),
        ("profiles.big.map_file", "a.yaml", "shared by all profiles"),
        ("profiles.big.heuristic", "manhattan", "in the profile big: heuristic manhattan"),
        ("sensors.camera.min_obstacle_height", "3", "in the sensor camera"),
        ("sensors.camera.topc", "a", "did you mean sensors.camera.topic?"),
        ("profiles.a b.smooth", "true", "letters, digits"),
    ] {
        let refusal = params.set(name, value.into()).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
        assert_eq!(params, before);
    }
}
