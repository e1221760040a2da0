//! From a point cloud to new costs, and on to a new path.

use gridway::map::Pose;
use gridway::sensor::{Measurement, Viewpoint};
use gridway::{Planner, Request};

use crate::Options;
use crate::clouds::{FRAMES, SENSORS, empty_map};
use crate::measure::{Times, row, table, timed};

pub fn clouds_to_costs(options: &Options) {
    table("Point clouds", "sensor | thousand points | to costs ms | p95 | ns a point | and to a new path ms");
    for sensor in SENSORS {
        let frames = (0..FRAMES).map(|frame| sensor.frame(frame));
        let frames: Vec<_> = frames.map(|(pose, cloud)| (pose, Measurement::Cloud(cloud))).collect();
        let [mut to_costs, mut to_path] = [(); 2].map(|()| Times::default());
        for _ in 0..options.rounds {
            let (mut planner, mut previous) = (Planner::new(sensor.params()), None);
            planner.set_map(empty_map());
            for (case, (pose, cloud)) in frames.iter().enumerate() {
                let (is_changed, costs) = timed(|| planner.observe("cloud", cloud, &Viewpoint::new(*pose)));
                assert_eq!(is_changed, Ok(true));
                let (start, goal) =
                    (Pose::new(pose.translation.x, pose.translation.y, 0.0), Pose::new(21.0, 15.0, 0.0));
                let request = Request { start, goal, previous: previous.as_ref(), keep_going: &mut || true };
                let (plan, path) = timed(|| planner.plan_with(request));
                assert!(!plan.poses.is_empty(), "{}", plan.detail);
                previous = Some(plan);
                to_costs.record(case, costs);
                to_path.record(case, costs + path);
            }
        }
        let (points, median) = ((sensor.size[0] * sensor.size[1]) as f64, to_costs.median());
        row(sensor.name, &[points / 1e3, median, to_costs.p95(), median * 1e6 / points, to_path.median()]);
    }
}
