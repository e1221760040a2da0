//! The library's column of `scripts/bench-features`, which writes the files that this reads beside a map.

use std::error::Error;
use std::path::Path;

use gridway::config::ParamFile;
use gridway::explain::{Cause, why_no_path};
use gridway::map::{self, Pose};
use gridway::matrix::Matrix;
use gridway::picture::{Picture, Subject};
use gridway::queries::read_stations;
use gridway::sensor::{DataType, Measurement, Range, Source, Viewpoint};
use gridway::{Journey, Params, Planner, Status};
use nalgebra::{Isometry3, Vector3};

use crate::Options;
use crate::measure::{Times, row, table, timed};
use crate::workload::Workload;

const WAYPOINTS: usize = 10;
const LOAD: &str = "[[0.4, 0.3], [0.4, -0.3], [-0.4, -0.3], [-0.4, 0.3]]";

pub fn each_feature(workloads: &[Workload], options: &Options) -> Result<(), Box<dyn Error>> {
    for workload in workloads {
        let folder = workload.files.as_ref().and_then(|[map, _]| map.parent());
        folder.filter(|it| it.join("pen.tsv").exists()).map(|it| time_site(workload, it, options)).transpose()?;
    }
    Ok(())
}

fn time_site(workload: &Workload, folder: &Path, options: &Options) -> Result<(), Box<dyn Error>> {
    let poses_in = |name| read_stations(&folder.join(name)).map(|all| Vec::from_iter(all.iter().map(|it| it.pose)));
    let (stations, pen) = (poses_in("stations.tsv")?, poses_in("pen.tsv")?[0]);
    let zones = map::load(&folder.join("zones.yaml"))?;
    let mut params = ParamFile::read(&folder.join("params.yaml"))?.settings_for_one(None)?.over(&Params::default())?;
    params.sensors.insert("sonar".into(), Source { data_type: DataType::Range, ..Source::default() });
    let loaded = Params { footprint: LOAD.parse()?, ..params.clone() };
    let mut planner = workload.planner(options.instructions());
    planner.set_params(params.clone());

    table("Features", "feature | ms");
    // A trial gets the stations from its start on, and returns whether the answer was right, and its time.
    let report = |feature: &str, trial: &mut dyn FnMut(&[Pose]) -> (bool, f64)| {
        let mut times = Times::default();
        for case in (0..options.rounds).flat_map(|_| 0..workload.queries.len()) {
            let (is_right, time) = trial(&stations[case..]);
            assert!(is_right, "{feature}: a wrong answer to query {}", case + 1);
            times.record(case, time);
        }
        row(feature, &[times.median()]);
    };
    let plans = |planner: &mut Planner, at: &[Pose]| planner.plan(at[0], at[1]).status == Status::Ok;

    report("plan", &mut |at| timed(|| plans(&mut planner, at)));
    report("waypoints", &mut |at| {
        timed(|| planner.plan_through(at[0], at[1..=WAYPOINTS].iter().copied()).status == Status::Ok)
    });
    report("profile", &mut |at| {
        let mut journey = Journey::new(at[0], [at[1]]);
        journey.profile = Some("car".into());
        timed(|| planner.advance(&mut journey, &mut |_| true).status == Status::Ok)
    });
    report("footprint", &mut |at| {
        let outcome = timed(|| {
            planner.set_params(loaded.clone());
            plans(&mut planner, at)
        });
        planner.set_params(params.clone());
        outcome
    });
    report("zones", &mut |at| {
        let mask = zones.clone();
        let outcome = timed(|| planner.set_keepout(Some(mask)) && plans(&mut planner, at));
        planner.set_keepout(None);
        outcome
    });
    planner.set_keepout(Some(zones));
    report("explanation", &mut |at| {
        timed(|| {
            planner.plan(at[0], pen).status == Status::NoPath
                && why_no_path(&planner, None, at[0], pen, &mut || true).is_some_and(|why| why.cause == Cause::Zone)
        })
    });
    planner.set_keepout(None);
    report("matrix", &mut |_| {
        let (matrix, time) = timed(|| Matrix::plan(&mut planner, &stations, &mut || true));
        let mut pairs = (0..stations.len()).flat_map(|from| (0..stations.len()).map(move |to| (from, to)));
        (matrix.is_ok_and(|matrix| pairs.all(|(from, to)| matrix.trip(from, to).status == Status::Ok)), time)
    });
    report("picture", &mut |at| {
        let (plan, goal) = (planner.plan(at[0], at[1]), [at[1].into()]);
        let draw = || Picture::draw(planner.scene(), &Subject::new(&plan, at[0], &goal));
        timed(|| draw().is_some_and(|picture| picture.save(&folder.join("plan.png")).is_ok()))
    });
    report("path check", &mut |at| {
        let plan = planner.plan(at[0], at[1]);
        timed(|| planner.still_clear(&plan, 0))
    });
    for (step, feature) in ["range", "clearing"].into_iter().enumerate() {
        report(feature, &mut |at| {
            let marking = timed(|| hears_an_echo(&mut planner, at[0]) && plans(&mut planner, at));
            [marking, timed(|| planner.clear_obstacles(|_| true) && plans(&mut planner, at))][step]
        });
    }
    let mut roaming = Planner::new(Params { rolling_window: true, ..Params::default() });
    report("no map", &mut |at| timed(|| plans(&mut roaming, at)));
    Ok(())
}

fn hears_an_echo(planner: &mut Planner, robot: Pose) -> bool {
    let echo = Measurement::Range(Range { field_of_view: 0.1, min_range: 0.05, max_range: 2.0, range: 0.6 });
    let place = Isometry3::new(robot.position.coords.push(0.0), Vector3::z() * robot.yaw);
    planner.observe("sonar", &echo, &Viewpoint::new(place)) == Ok(true)
}
