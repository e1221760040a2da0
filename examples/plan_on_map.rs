//! Planning on a map: `cargo run --example plan_on_map`.

use gridway::map::{self, Pose};
use gridway::{Params, Planner};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut planner = Planner::new(Params { robot_radius: 0.3, ..Params::default() });
    planner.set_map(map::load(concat!(env!("CARGO_MANIFEST_DIR"), "/maps/office.yaml").as_ref())?);
    let plan = planner.plan(Pose::new(1.5, 7.5, 0.0), Pose::new(22.0, 13.0, 1.57));
    println!("{}: {:.1} m in {} poses", plan.status, plan.length, plan.poses.len());
    Ok(())
}
