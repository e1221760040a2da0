//! Several profiles over one world.

use fastrand::Rng;
use gridway::{Journey, Params, Status};

use crate::seeds;
use crate::worlds::*;

fn with_profiles() -> Params {
    let mut params = Params::default();
    let settings = [("wide.robot_radius", "0.6"), ("wary.allow_unknown", "false"), ("exact.goal_tolerance", "0")];
    params.set_all(settings.map(|(name, value)| (format!("profiles.{name}"), value.into()))).unwrap();
    params
}

#[test]
fn each_profile_plans_as_a_planner_of_its_own_would() {
    for seed in seeds(30) {
        let mut random = Rng::with_seed(seed);
        let mut shared = planner_on(random_map(&mut random, 150), with_profiles());
        let geometry = *shared.map().unwrap().geometry();
        for name in ["wide", "", "wary", "exact", "wide"] {
            shared.apply_patch(&random_patch(&mut random, &geometry)).unwrap();
            let mut alone = planner_on(shared.map().unwrap().clone(), with_profiles().for_profile(name).unwrap());
            let [start, goal] = [(); 2].map(|()| random_pose(&mut random, &geometry));
            let mut journey = Journey::new(start, [goal]);
            journey.profile = Some(name.into());
            let (plan, expected) = (shared.advance(&mut journey, &mut |_| true), alone.plan(start, goal));
            assert_eq!((plan.status, &plan.poses), (expected.status, &expected.poses), "seed {seed}, {name}");
            assert_eq!(shared.still_clear(&plan, 0), plan.status == Status::Ok);
        }
    }
}

#[test]
fn switching_profiles_inflates_nothing_and_equal_costs_are_held_once() {
    let mut planner = planner_on(walls(100, 100, |x, _| x == 50), with_profiles());
    let grid_of = |planner: &gridway::Planner, name| planner.scene().terrain(name).unwrap().costs().costs().as_ptr();
    let wide = grid_of(&planner, Some("wide"));
    assert_eq!(grid_of(&planner, Some("exact")), grid_of(&planner, None));
    planner.set_params(Params { profile: "wide".into(), ..with_profiles() });
    assert_eq!(grid_of(&planner, None), wide);
}
