//! Marks that bar the only way.

use gridway::map::Pose;
use gridway::sensor::{Measurement, Source};
use gridway::{Params, Plan, Status};

use crate::rig::{Rig, hall, with_sources};
use crate::stage::{Solid, laser, pose};

/// A wall at x = 5 with one door, a person marked in it, and a crate marked well off the way.
fn blocked(params: Params) -> (Rig, [Solid; 2]) {
    let map =
        hall(Pose::default(), 0.05, |at| if (5.0..5.1).contains(&at.x) && (at.y - 5.0).abs() > 0.5 { 100 } else { 0 });
    let solids = [Solid::new([4.92, 4.7, 0.0], [5.2, 5.3, 0.5]), Solid::new([3.5, 6.5, 0.0], [3.8, 6.8, 0.5])];
    let mut rig = Rig::on(map, with_sources(Source::default(), params));
    rig.scan("a", [3.0, 5.0, 0.2], &solids);
    (rig, solids)
}

fn plan(rig: &mut Rig, x: f64) -> Plan {
    rig.0.plan(Pose::new(x, 5.0, 0.0), Pose::new(8.0, 5.0, 0.0))
}

#[test]
fn old_marks_in_the_only_door_are_forgotten_and_no_others() {
    let (mut rig, _) = blocked(Params::default());
    assert!(plan(&mut rig, 1.0).blocked_by_marks);
    assert!(!rig.0.set_time(4.0));
    assert!(rig.0.set_time(5.0), "a plan is now worth another try");
    assert_eq!(plan(&mut rig, 1.0).status, Status::Ok);
    assert!(!rig.marks().is_empty() && rig.marks().iter().all(|mark| mark.y > 6.4));
}

#[test]
fn marks_are_kept_while_in_view_too_near_to_see_or_not_the_cause() {
    for (x, range_min) in [(3.0, 0.1), (2.2, 0.1), (4.5, 0.6)] {
        let (mut rig, solids) = blocked(Params::default());
        let sensor = pose([x, 5.0, 0.2], 0.0, 0.0);
        for second in 1..20 {
            rig.0.set_time(second.into());
            rig.take("a", &Measurement::Scan(laser(&sensor, 720, range_min, &solids)), sensor);
            assert_eq!(plan(&mut rig, x).status, Status::NoPath, "from {x} at {second} s");
        }
    }
    let (mut rig, solids) = blocked(Params::default());
    let camera = |x| pose([x, 5.0, 1.5], 0.1, 0.0);
    rig.0.clear_obstacles(|_| true);
    rig.film("c", camera(2.5), &solids);
    rig.0.set_time(60.0);
    rig.film("c", camera(4.2), &solids);
    assert_eq!(plan(&mut rig, 4.2).status, Status::NoPath, "under a camera's view");

    let (mut rig, _) = blocked(Params { ghost_timeout: 0.0, ..Params::default() });
    rig.0.set_time(1e6);
    assert_eq!(plan(&mut rig, 1.0).status, Status::NoPath);

    let (mut rig, _) = blocked(Params::default());
    let marks = rig.marks();
    rig.0.set_time(60.0);
    assert_eq!(rig.0.plan(Pose::new(1.0, 5.0, 0.0), Pose::new(3.0, 8.0, 0.0)).status, Status::Ok);
    assert_eq!(rig.marks(), marks);
}
