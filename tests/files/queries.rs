use gridway::input::FileError;
use gridway::map::Pose;
use gridway::queries::{ScenarioFile, read_stations, read_table};

use crate::maps::MOVING_AI;
use crate::{Folder, as_saved, assert_refused};

pub const TABLE: &str = "start_x\tstart_y\tgoal_x\tgoal_y\n1.5\t-2\t3.125\t4\n5\t6\t7\t8\n";
pub const SCENARIOS: &str = "version 1\n0\tmaps/dao/an arena.map\t4\t2\t0\t0\t0\t1\t1\n";

fn table(text: impl AsRef<[u8]>) -> Result<Vec<[f64; 4]>, FileError> {
    let queries = read_table(&Folder::new().write("queries.csv", text))?;
    Ok(queries
        .iter()
        .map(|query| [query.start.position.x, query.start.position.y, query.goal.position.x, query.goal.position.y])
        .collect())
}

#[test]
fn tables_as_spreadsheets_save_them_give_the_same_queries() {
    let forms = [
        TABLE.into(),
        TABLE.replace('\t', ", "),
        TABLE.replace('\t', "   "),
        TABLE.replace('\t', ";").replace('.', ","),
        format!("sep=;\nRoutes, March;;;\n;;;\n{};;;\n", TABLE.replace('\t', ";")),
        format!("# {}", TABLE.replace("\n5", "\n# the second\n5")),
        "Name,Goal Y,Goal X (m),START_Y,start-x,\n\"dock, \"\"A\"\"\nleft\",4,\"3.125\",\u{2212}2,1.5E+00,\n#2,8,7,6,+5,\n".into(),
    ];
    for saved in forms.iter().flat_map(|text| as_saved(text)) {
        assert_eq!(
            table(&saved),
            Ok(vec![[1.5, -2.0, 3.125, 4.0], [5.0, 6.0, 7.0, 8.0]]),
            "{}",
            String::from_utf8_lossy(&saved)
        );
    }
}

#[test]
fn a_bad_table_gets_the_line_and_the_cause() {
    for (text, cause) in [
        (String::new(), "no column named start_x, start_y, goal_x, goal_y"),
        (TABLE.replace("goal_y", "y"), "no column named goal_y"),
        (TABLE.replace("goal_y", "goal_y\tGoal X"), "line 1: there are two columns named goal_x"),
        (TABLE.replace("\n5\t6", "\n\n\n5\tsix"), "line 5: start_y must be a number of metres, not \"six\""),
        (TABLE.replace("\t8\n", ""), "line 3: goal_y must be a number"),
        (TABLE.replace('7', "nan"), "line 3: goal_x must be a number"),
        (TABLE.replace("\n5", "\n#N/A"), "line 3: start_x must be a number"),
        (TABLE.replace("3.125", "3,125"), "line 2: the comma in \"3,125\" may mark decimals or thousands"),
        (TABLE.replace(['\t', '.'], ","), "line 2: the row has 6 columns"),
    ] {
        for saved in [text.clone(), text.replace('\n', "\r\n")] {
            assert_refused(table(saved), cause);
        }
    }
}

#[test]
fn scenarios_find_their_map_beside_them_and_count_rows_from_the_top() {
    let folder = Folder::new();
    folder.write("an arena.map", MOVING_AI);
    for saved in [SCENARIOS, &SCENARIOS.replace('\t', " ")].into_iter().flat_map(as_saved) {
        let scenarios = ScenarioFile::read(&folder.write("a.scen", saved)).unwrap().scenarios;
        let read: Vec<_> = scenarios.iter().map(|case| (case.query.start, case.query.goal, case.length)).collect();
        assert_eq!(read, [(Pose::new(0.5, 1.5, 0.0), Pose::new(0.5, 0.5, 0.0), 1.0)]);
    }
    for (text, cause) in [
        ("version 1\n".into(), "no scenarios"),
        (SCENARIOS.replace("an arena", "gone"), "gone.map: No such file"),
        (SCENARIOS.replace("\t4\t", "\t5\t"), "line 2: the size is 5 x 2, but the map is 4 x 2"),
        (SCENARIOS.replace("\t1\t1", "\t2\t1"), "line 2: the cell (0, 2) is off the map"),
        (SCENARIOS.replace("\t1\n", "\tfar\n"), "line 2: the length must be a number"),
        (format!("{SCENARIOS}0 a.map 4 2\n"), "line 3: expected bucket"),
        (format!("{SCENARIOS}0 b.map 4 2 0 0 0 0 0\n"), "line 3: \"b.map\" is a second map"),
    ] {
        assert_refused(ScenarioFile::read(&folder.write("a.scen", text)), cause);
    }
}

#[test]
fn headings_are_read_in_the_unit_that_the_title_names() {
    let yaws = |titles: &str, fields: &str| {
        let text = format!("start_x,start_y,goal_x,goal_y,{titles}\n1,2,3,4,{fields}\n");
        read_table(&Folder::new().write("q.csv", text)).map(|queries| [queries[0].start.yaw, queries[0].goal.yaw])
    };
    let right = std::f64::consts::FRAC_PI_2;
    assert_eq!(yaws("start_yaw,Goal Yaw (rad)", "0.5,-3"), Ok([0.5, -3.0]));
    assert_eq!(yaws("start_theta (°),goal_yaw_deg", "90°,-90"), Ok([right, -right]));
    assert_eq!(yaws("goal_yaw", ""), Ok([0.0, 0.0]));
    assert_refused(yaws("goal_yaw", "90"), "for degrees, call it goal_yaw_deg");
}

#[test]
fn station_tables_get_the_same_care() {
    const STATIONS: &str = "name,x,y\ndock,1.5,-2\n#2,3,4.25\n";
    let read = |text: Vec<u8>| {
        let stations = read_stations(&Folder::new().write("stations.csv", text));
        stations.map(|all| all.into_iter().map(|station| (station.name, station.pose)).collect::<Vec<_>>())
    };
    let expected = vec![("dock".to_owned(), Pose::new(1.5, -2.0, 0.0)), ("#2".to_owned(), Pose::new(3.0, 4.25, 0.0))];
    let forms = [
        STATIONS.into(),
        STATIONS.replace(',', " "),
        format!("Stations;;\n{}# closed;;\n;;\n", STATIONS.replace(',', ";").replace('.', ",")),
        "Y [m]\tfloor\tX [m]\tName\tYaw\n-2\tG\t1.5\tdock\t\n4.25\tG\t3\t#2\t0\n".into(),
    ];
    for saved in forms.iter().flat_map(|text| as_saved(text)) {
        assert_eq!(read(saved).as_ref(), Ok(&expected));
    }
    for (text, cause) in [
        (STATIONS.replace("#2", "dock"), "line 3: the name \"dock\" is also on line 2"),
        (STATIONS.replace("dock", ""), "line 2: the station has no name"),
        (STATIONS.replace(',', " ").replace("dock", "dock 7"), "line 2: the row has 4 columns"),
        (STATIONS.replace("-2", "left"), "line 2: y must be a number of metres"),
        (STATIONS.replace("name", "label"), "no column named name"),
        (format!("{STATIONS}Total,4.5,2.25\n"), "line 4: it is the sum"),
        ("name,x,y\n".into(), "no stations"),
    ] {
        assert_refused(read(text.into()), cause);
    }
}
