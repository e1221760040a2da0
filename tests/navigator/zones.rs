//! The zones that the parameters ask for are in force, or there is no path.

use gridway::Params;
use gridway::Status::{NoKeepout, Ok};
use gridway::map::{Geometry, OccupancyMap, Pose};
use gridway::navigator::{Event, Stamped};

use crate::rig::*;

/// A zone of 2 x 2 m, which covers the south door if its corner is at (4, 0.5).
fn mask(frame: &str, origin: Pose) -> Event {
    let zone = OccupancyMap::new(Geometry::new(20, 20, 0.1, origin).unwrap(), vec![100; 400]).unwrap();
    Event::Keepout(Some(Stamped { frame: frame.into(), ..stamped(zone, 0) }))
}

fn listening_on(topic: &str) -> Params {
    Params { keepout_topic: topic.into(), ..Params::default() }
}

fn params(params: Params) -> Event {
    Event::Params(Box::new(params))
}

#[test]
fn there_is_no_path_until_each_topics_first_mask() {
    let mut rig = Rig::under_way(Params::default());
    for topic in ["zones", "other_zones"] {
        assert_eq!(rig.feed([params(listening_on(topic))]), [NoKeepout]);
        assert!(rig.path().is_empty() && rig.host.plans.last().unwrap().detail.ends_with(topic));
        assert_eq!(rig.feed([mask("map", Pose::new(4.0, 0.5, 0.0))]), [Ok]);
        assert!(!rig.goes_south());
    }
}

#[test]
fn zones_that_are_switched_off_are_not_waited_for() {
    let mut rig = Rig::under_way(Params { keepout_enabled: false, ..listening_on("zones") });
    rig.feed([mask("map", Pose::new(4.0, 0.5, 0.0))]);
    assert!(rig.goes_south());
    assert_eq!(rig.feed([params(listening_on("zones"))]), [Ok]);
    assert!(!rig.goes_south());
}

#[test]
fn a_filters_info_is_waited_for_once_something_offers_it() {
    let mut rig = Rig::under_way(Params { keepout_info_topic: "info".into(), ..Params::default() });
    assert!(rig.navigator.warning(rig.host.clock).unwrap().contains("info"));
    assert_eq!(rig.feed([Event::KeepoutAnnounced]), [NoKeepout]);
}

#[test]
fn a_mask_lies_where_tf_puts_it_for_as_long_as_tf_does() {
    let mut rig = Rig::under_way(Params::default());
    assert_eq!(rig.feed([params(listening_on("zones")), mask("site", Pose::new(0.0, -1.5, 0.0))]), [NoKeepout]);
    assert!(rig.host.plans.last().unwrap().detail.contains("site"));
    for (site, goes_south) in [((4.0, 2.0), false), ((4.0, 5.0), true)] {
        rig.wait(0.1);
        rig.frames.insert(link("map", "site", site, Some(rig.host.clock)), rig.host.clock).unwrap();
        assert_eq!(rig.step(), [Ok]);
        assert_eq!(rig.goes_south(), goes_south);
    }
    rig.wait(2.5);
    rig.place_robot(START);
    assert_eq!(rig.step(), [NoKeepout]);
}

#[test]
fn the_planner_server_ignores_the_yaw_of_maps_and_masks() {
    let turned = Pose::new(0.0, 0.0, 1.0);
    let room = OccupancyMap::new(Geometry::new(200, 120, 0.05, turned).unwrap(), room(true, true).data().to_vec());
    let room = room.unwrap();
    for nav2 in [true, false] {
        let mut rig = Rig::new(Params { nav2, ..listening_on("zones") });
        rig.feed([map(room.clone(), 0), mask("map", Pose::new(4.0, 0.5, 1.0))]);
        let grids = [rig.navigator.planner().map().unwrap().clone(), rig.navigator.keepout_mask().unwrap()];
        assert_eq!(grids.map(|grid| grid.geometry().origin().yaw), [if nav2 { 0.0 } else { 1.0 }; 2]);
    }
}
