//! Robots and floors for the tests. Distances are in metres.

use fastrand::Rng;
use gridway::map::{OccupancyMap, Pose};
use gridway::{Params, Plan, Planner, Status};

use crate::oracle::check_drive;
use crate::worlds::*;

pub fn polygon(corners: &[[f64; 2]]) -> Params {
    Params { footprint: format!("{corners:?}").parse().unwrap(), ..Params::default() }
}

pub fn cart(behind: f64, ahead: f64, wide: f64) -> Params {
    polygon(&[[ahead, wide / 2.0], [ahead, -wide / 2.0], [-behind, -wide / 2.0], [-behind, wide / 2.0]])
}

pub fn car(min_turning_radius: f64, allow_reverse: bool) -> Params {
    Params { min_turning_radius, allow_reverse, ..cart(0.15, 0.75, 0.6) }
}

/// A floor of 0.05 m cells, with a wall in each whose centre `is_wall` picks.
pub fn floor(width: f64, height: f64, is_wall: impl Fn(f64, f64) -> bool) -> OccupancyMap {
    let centre = |cell: i32| (f64::from(cell) + 0.5) * 0.05;
    walls((width * 20.0) as i32, (height * 20.0) as i32, |x, y| is_wall(centre(x), centre(y)))
}

pub fn open_floor(width: f64, height: f64) -> OccupancyMap {
    floor(width, height, |_, _| false)
}

/// 10 x 6 m, with a wall at x = 5 that has a door around y = 3.
pub fn door(width: f64) -> OccupancyMap {
    floor(10.0, 6.0, |x, y| (4.95..5.05).contains(&x) && (y - 3.0).abs() > width / 2.0)
}

/// A plan that must be found and keep every promise.
#[track_caller]
pub fn drive(planner: &mut Planner, start: Pose, goal: Pose) -> Plan {
    let plan = planner.plan(start, goal);
    assert_eq!(plan.status, Status::Ok, "{}", plan.detail);
    assert_eq!(check_drive(planner, &plan, start, goal), Ok(()));
    plan
}

/// A rectangle, a disc or a jagged star, around its origin or not, with any steering.
pub fn random_robot(random: &mut Rng) -> Params {
    let mut between = |low: f64, high: f64| low + (high - low) * random.f64();
    let shape = match between(0.0, 10.0) as u8 {
        0 => Params { robot_radius: between(0.05, 0.35), min_turning_radius: 0.3, ..Params::default() },
        1..=4 => cart(between(0.0, 0.5), between(0.15, 0.6), between(0.15, 0.6)),
        kind => {
            let (count, centre) =
                (between(4.0, 10.0) as u8, [(); 2].map(|()| between(-0.3, 0.3) * f64::from(kind % 2)));
            let corner = |index: u8| {
                let angle = std::f64::consts::TAU * (f64::from(index) + between(0.0, 0.8)) / f64::from(count);
                let reach = between(0.1, 0.45);
                [centre[0] + 1.2 * reach * angle.cos(), centre[1] + 0.8 * reach * angle.sin()]
            };
            polygon(&(0..count).map(corner).collect::<Vec<_>>())
        }
    };
    Params {
        min_turning_radius: random
            .choice([0.0_f64, 0.0, 0.05, 0.4, 0.7, 1.0])
            .unwrap_or_default()
            .max(shape.min_turning_radius),
        allow_reverse: random.bool(),
        footprint_padding: random.choice([0.01, 0.01, 0.0, 0.05]).unwrap(),
        ..shape
    }
}
