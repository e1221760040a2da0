//! Good files damaged at random. A reader must give a sound result or a one-line error, and never panic.
//! For a longer run, set `PROPTEST_CASES`.

use gridway::config::{ParamFile, Translation};
use gridway::input::FileError;
use gridway::queries::{ScenarioFile, read_stations, read_table};
use gridway::{Params, map};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::Folder;
use crate::maps::{MOVING_AI, YAML, every_picture_format};
use crate::queries::{SCENARIOS, TABLE};

const PARAMS: &str =
    "/**:\n  ros__parameters:\n    robot_radius: 0.3\nplanner:\n  ros__parameters: {smooth: no, free_threshold: 9}\n";
const NAV2: &str = "global_costmap:\n global_costmap:\n  ros__parameters:\n   footprint: '[[1, 0], [0, 1], [0, -1]]'\n   \
    plugins: [static_layer, a]\n   a: {plugin: x/VoxelLayer, observation_sources: b, b: {topic: $(var c d), \
    max_obstacle_height: 2}}\nplanner_server:\n ros__parameters:\n  planner_plugins: [e, f]\n  \
    f: {plugin: x/SmacPlannerHybrid, tolerance: 1}\n  gridway: {smooth: no}\n";
const TOKENS: &str = "\n|\r|\t| |,|;|:|: |- |#|\"|'|[|]|{|}|&a |*a|!t |? |~|/|**|\\|-|0|.nan|1e999|4294967296|\
                      99999999999999999999|é|\u{feff}|\u{1b}[2J|\0|---\n|ros__parameters:";

fn damaged(originals: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let tokens: Vec<Vec<u8>> = TOKENS.split('|').map(Into::into).collect();
    let edit = (any::<Index>(), 0..4usize, prop_oneof![select(tokens), vec(any::<u8>(), 0..3)]);
    (select(originals), vec(edit, 1..5)).prop_map(|(mut bytes, edits)| {
        for (at, removed, inserted) in edits {
            let at = at.index(bytes.len() + 1);
            let removed = if removed == 3 { inserted.len() } else { removed };
            bytes.splice(at..bytes.len().min(at + removed), inserted);
        }
        bytes
    })
}

fn sound<T>(result: Result<T, FileError>, is_sound: impl FnOnce(T) -> bool) -> bool {
    result.map_or_else(|error| !error.cause.is_empty() && !error.to_string().contains(char::is_control), is_sound)
}

fn holds_occupancy(map: map::OccupancyMap) -> bool {
    map.data().iter().all(|value| (-1..=100).contains(value))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: ProptestConfig::default().cases.max(1500), rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn map_yaml(yaml in damaged(vec![YAML.into(), format!("{YAML}mode: scale\nfree_thresh: 0.2\nnegate: 1\n").into()])) {
        let folder = Folder::new();
        folder.write("plan é.pgm", "P2 3 1 255 0 128 255");
        prop_assert!(sound(map::load(&folder.write("a.yaml", yaml)), holds_occupancy));
    }

    #[test]
    fn pictures(picture in damaged(every_picture_format())) {
        let folder = Folder::new();
        folder.write("plan é.pgm", picture);
        prop_assert!(sound(map::load(&folder.write("a.yaml", YAML)), holds_occupancy));
    }

    #[test]
    fn moving_ai_maps(text in damaged(vec![MOVING_AI.into()])) {
        prop_assert!(sound(map::load(&Folder::new().write("a.map", text)), holds_occupancy));
    }

    #[test]
    fn parameter_files(text in damaged(vec![PARAMS.into()])) {
        let settings = ParamFile::read(&Folder::new().write("a.yaml", text)).and_then(|file| file.settings_for("/planner"));
        let mut params = Params::default();
        let applied = sound(settings, |settings| params.set_all(settings.values).is_ok() || params == Params::default());
        prop_assert!(applied && params.validate().is_ok());
    }

    #[test]
    fn nav2_files(text in damaged(vec![NAV2.into()])) {
        let folder = Folder::new();
        let translation = ParamFile::read(&folder.write("a.yaml", text)).and_then(|file| file.translate("r1"));
        let reads_back = |translation: Translation| {
            let file = ParamFile::read(&folder.write("b.yaml", translation.to_yaml()));
            let settings = file.and_then(|file| file.settings_for_one(None));
            settings.is_ok_and(|settings| settings.over(&Params::default()).is_ok_and(|params| params.nav2))
        };
        prop_assert!(sound(translation, reads_back));
    }

    #[test]
    fn station_tables(text in damaged(vec!["name;x;y;yaw\na;1,5;2;0\nb;3;4;\n".into()])) {
        let stations = read_stations(&Folder::new().write("a.csv", text));
        prop_assert!(sound(stations, |stations| stations.iter().all(|it| it.pose.is_finite() && !it.name.is_empty())));
    }

    #[test]
    fn query_tables(text in damaged(["\t", ",", ";", " "].map(|delimiter| TABLE.replace('\t', delimiter).into()).into())) {
        let queries = read_table(&Folder::new().write("a.tsv", text));
        prop_assert!(sound(queries, |queries| queries.iter().all(|query| query.start.is_finite() && query.goal.is_finite())));
    }

    #[test]
    fn scenario_files(text in damaged(vec![SCENARIOS.into()])) {
        let folder = Folder::new();
        folder.write("an arena.map", MOVING_AI);
        let on_the_map = |file: ScenarioFile| {
            let mut ends = file.scenarios.iter().flat_map(|case| [case.query.start, case.query.goal]);
            ends.all(|end| file.map.geometry().cell_at(end.position).is_some())
        };
        prop_assert!(sound(ScenarioFile::read(&folder.write("a.scen", text)), on_the_map));
    }
}
