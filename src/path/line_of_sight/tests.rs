//! The price of a line against clipping it to every cell's square in turn.

use fastrand::Rng;

use super::*;
use crate::cost::{CostSettings, Costmap, Falloff};
use crate::map::{Geometry, OccupancyMap, Pose};
use crate::world::World;

const POINT_ROBOT: CostSettings = CostSettings {
    inscribed_radius: 0.0,
    inflation_radius: 0.0,
    cost_scaling_factor: 1.0,
    free_threshold: 0,
    lethal_threshold: 100,
    allow_unknown: true,
    inflate_unknown: false,
    map_is_costmap: false,
    falloff: Falloff::Exponential,
};

/// The part of a line that lies within `reach` of a cell's centre along both axes.
fn part_within(cell: Cell, reach: f64, from: GridPoint, to: GridPoint) -> f64 {
    let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
    for axis in 0..2 {
        let [a, b] = [-reach, reach].map(|side| (centre_of(cell)[axis] + side - from[axis]) / (to[axis] - from[axis]));
        (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
    }
    (leaves - enters).max(0.0)
}

#[test]
fn a_line_costs_what_its_cells_do_on_every_instruction_set() {
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let [width, height] = [(); 2].map(|()| random.choice([1, 15, 16, 17, 31, 32, 46, 70]).unwrap());
        let geometry = Geometry::new(width, height, 1.0, Pose::default()).unwrap();
        let plain = random.choice([0, 0, 40]).unwrap();
        let noisy_from = random.i32(0..70);
        let data = geometry.bounds().cells().map(|cell| if cell.x < noisy_from { plain } else { random.i8(0..100) });
        let world = World::new(OccupancyMap::new(geometry, data.collect()).unwrap(), None);
        let costmap = Costmap::new(&world, POINT_ROBOT);
        for _ in 0..30 {
            let mut along = |side: u64| match random.u8(..4) {
                0 => random.choice([-0.499, 0.0, side as f64 - 1.0]).unwrap(),
                1 => random.u64(..side) as f64,
                _ => random.f64() * (side as f64 - 0.002) - 0.499,
            };
            let [from, to] = [(); 2].map(|()| GridPoint::new(along(width), along(height)));
            let price = |cell| part_within(cell, 0.5, from, to) * f64::from(costmap.grid().cost(cell));
            let expected = (to - from).norm() * (1.0 + geometry.bounds().cells().map(price).sum::<f64>() * 2.0 / 252.0);

            let sight = || LineOfSight::new(costmap.terrain(&world), 2.0, [Cell::new(-1, -1); 2]);
            let cost = sight().cost(from, to);
            assert!((cost - expected).abs() <= 1e-5 * (1.0 + expected), "seed {seed}: {cost} for {expected}");
            for set in InstructionSet::available() {
                assert_eq!(sight().on(set).cost(from, to), cost, "seed {seed} on {}", set.name);
            }
        }
    }
}

/// Without inflation, nothing in a free tile tells of a wall just past its border.
#[test]
fn a_line_is_safe_if_its_sliding_square_meets_no_wall() {
    let mut verdicts = [0; 2];
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let geometry = Geometry::new(46, 47, 1.0, Pose::default()).unwrap();
        let wall = Cell::new(random.choice([14, 16, 29, 31]).unwrap(), random.choice([8, 14, 16, 29, 31]).unwrap());
        let data = geometry.bounds().cells().map(|cell| 100 * i8::from(cell == wall)).collect();
        let world = World::new(OccupancyMap::new(geometry, data).unwrap(), None);
        let costmap = Costmap::new(&world, POINT_ROBOT);
        let sight = LineOfSight::new(costmap.terrain(&world), 2.0, [Cell::new(-1, -1); 2]);
        for _ in 0..40 {
            let beside = centre_of(wall) + GridPoint::from_fn(|_, _| random.f64() * 4.0 - 2.0);
            let anywhere = GridPoint::from_fn(|_, _| random.f64() * 45.9 - 0.45);
            let is_safe = part_within(wall, 1.0, beside, anywhere) == 0.0;
            assert_eq!(sight.check_line(beside, anywhere).is_safe, is_safe, "seed {seed}: {beside} to {anywhere}");
            verdicts[usize::from(is_safe)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 2000), "{verdicts:?}");
}

/// It is the one line that can pass three rows of tiles in one column of them.
#[test]
fn a_diagonal_from_the_first_column_pays_for_every_cell() {
    let geometry = Geometry::new(40, 40, 1.0, Pose::default()).unwrap();
    let data = geometry.bounds().cells().map(|cell| if (17..30).contains(&cell.y) { 50 } else { 0 }).collect();
    let world = World::new(OccupancyMap::new(geometry, data).unwrap(), None);
    let costmap = Costmap::new(&world, POINT_ROBOT);
    let sight = LineOfSight::new(costmap.terrain(&world), 2.0, [Cell::new(-1, -1); 2]);
    let cost = sight.cost(GridPoint::new(-0.4, 15.4), GridPoint::new(20.6, 36.4));
    assert!((cost - (21.0 + 13.0) * std::f64::consts::SQRT_2).abs() < 1e-4, "{cost}");
}
