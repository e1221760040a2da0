//! Seeded worlds in which boxes come and go, while two lasers and a camera move and the map's origin drifts.

use std::collections::HashMap;

use gridway::Params;
use gridway::map::{Point, Pose};
use gridway::sensor::{Measurement, Source};
use nalgebra::{Isometry3, Point3, Vector3};

use crate::rig::{Rig, hall, with_sources};
use crate::stage::{HALF_IMAGE, Solid, cloud, depth_image, laser, pose};

/// How far a marked cell's centre may be from what it stands for, or the other way round.
const SLACK: f64 = 0.12;

struct Sensor {
    name: &'static str,
    pose: Isometry3<f64>,
    is_camera: bool,
}

impl Sensor {
    /// The measurement, and its returns in the world.
    fn measure(&self, solids: &[Solid]) -> (Measurement, Vec<Point3<f64>>) {
        if self.is_camera {
            let points = depth_image(&self.pose, [96, 72], solids);
            return (cloud(points.clone()), points.into_iter().map(|at| self.pose * Point3::from(at).cast()).collect());
        }
        let scan = laser(&self.pose, 540, 0.1, solids);
        let returns = scan.ranges.iter().zip(0_u16..).map(|(&range, ray)| {
            let (sin, cos) = (f64::from(scan.angle_min) + f64::from(ray) * f64::from(scan.angle_increment)).sin_cos();
            self.pose * (Point3::new(cos, sin, 0.0) * f64::from(range))
        });
        let returns = returns.collect();
        (Measurement::Scan(scan), returns)
    }

    fn has_in_plain_view(&self, place: Point3<f64>, solids: &[Solid]) -> bool {
        let (own, eye) = (self.pose.inverse_transform_point(&place), Point3::from(self.pose.translation.vector));
        let is_in_field = match self.is_camera {
            true => own.y.abs() < own.x * HALF_IMAGE[0] - 0.03 && own.z.abs() < own.x * HALF_IMAGE[1] - 0.03,
            false => own.z.abs() < 0.001,
        };
        // A camera's ray that goes on to nothing gives no point, and so says nothing.
        let is_returned = !self.is_camera || place.z < eye.z - 0.15;
        let is_hidden = |solid: &Solid| solid.grown(0.15).entry(eye, place - eye).is_some_and(|part| part <= 1.0);
        is_in_field && is_returned && (0.2..2.9).contains(&own.coords.norm()) && !solids.iter().any(is_hidden)
    }
}

fn random_solid(random: &mut fastrand::Rng) -> Solid {
    let bottom = if random.u8(..5) == 0 { 0.6 } else { 0.0 };
    let min = Point3::new(2.0 + 5.0 * random.f64(), 2.0 + 5.0 * random.f64(), bottom);
    let mut max = min + Vector3::from_fn(|_, _| 0.12 + 0.9 * random.f64());
    // No ray can tell a top within 2 mm of its scanner's height from one that reaches it.
    max.z = (max.z * 100.0).round() / 100.0 - 0.005;
    Solid { min, max }
}

fn is_marked_near(rig: &Rig, place: Point, slack: f64) -> bool {
    let geometry = rig.0.map().unwrap().geometry();
    let around = gridway::map::Region::from(geometry.cell_at(place).unwrap()).grown(3);
    around.cells().any(|cell| (geometry.centre(cell) - place).norm() <= slack && rig.is_marked(cell))
}

#[test]
fn nothing_seen_is_missed_and_nothing_in_view_is_left_as_a_ghost() {
    let seeds = std::env::var("GRIDWAY_WORLDS").map_or(6, |count| count.parse().unwrap());
    let (mut seen_in_all, mut laid_to_rest) = (0, 0);
    for seed in 0..seeds {
        let (mut random, mut origin) = (fastrand::Rng::with_seed(seed), Pose::default());
        let mut rig = Rig::on(hall(origin, 0.05, |_| 0), with_sources(Source::default(), Params::default()));
        let mut solids: Vec<Solid> = (0..7).map(|_| random_solid(&mut random)).collect();
        // Every return that should have marked, one to a centimetre.
        let mut seen: HashMap<[i32; 3], Point3<f64>> = HashMap::new();
        // Those of them whose boxes still stand.
        let mut standing: Vec<Point3<f64>> = Vec::new();
        for step in 0..40 {
            if step % 4 == 3 {
                let gone = std::mem::replace(&mut solids[random.usize(..7)], random_solid(&mut random)).grown(1e-3);
                standing.retain(|place| !(gone.min <= *place && *place <= gone.max));
            }
            if step % 2 == 1 {
                origin = Pose::new(origin.position.x - 0.013, origin.position.y + 0.007, origin.yaw + 0.001);
                rig.0.set_map(hall(origin, 0.05, |_| 0));
            }
            let robot = std::iter::repeat_with(|| {
                pose([2.0 + 6.0 * random.f64(), 2.0 + 6.0 * random.f64(), 0.0], 0.0, 7.0 * random.f64())
            })
            .find(|robot| {
                solids
                    .iter()
                    .all(|solid| solid.grown(0.3).entry(robot.translation.vector.into(), Vector3::z()).is_none())
            })
            .unwrap();
            let mounts = [("a", 0.15, 0.0), ("b", 0.8, 0.0), ("c", 1.0, 0.2 + 0.5 * random.f64())];
            for (name, height, pitch) in mounts {
                let sensor =
                    Sensor { name, pose: robot * pose([0.0, 0.0, height], pitch, 0.0), is_camera: name == "c" };
                let (measurement, returns) = sensor.measure(&solids);
                rig.take(sensor.name, &measurement, sensor.pose);
                let before = seen.len();
                seen.retain(|_, place| !sensor.has_in_plain_view(*place, &solids));
                laid_to_rest += before - seen.len();
                let range = |place: &Point3<f64>| (place.coords - robot.translation.vector).xy().norm();
                for place in
                    returns.into_iter().filter(|place| place.z > 0.049 && place.z < 2.001 && range(place) < 2.501)
                {
                    let is_clearly_in = place.z > 0.051 && place.z < 1.999 && range(&place) < 2.499;
                    assert!(
                        !is_clearly_in || is_marked_near(&rig, place.xy(), 0.037),
                        "seed {seed}: {place} is not marked"
                    );
                    seen.insert(place.coords.map(|along| (along * 100.0) as i32).into(), place);
                    standing.extend(is_clearly_in.then_some(place));
                    seen_in_all += 1;
                }
            }
            let lost = standing.iter().find(|place| !is_marked_near(&rig, place.xy(), SLACK));
            assert_eq!(lost, None, "seed {seed}, step {step}: a real obstacle was cleared");
            let ghost =
                rig.marks().into_iter().find(|mark| seen.values().all(|place| (place.xy() - mark).norm() > SLACK));
            assert_eq!(ghost, None, "seed {seed}, step {step}: a ghost outlasted being seen through");
        }
    }
    assert!(seen_in_all > 10_000 * seeds && laid_to_rest as u64 > 1000 * seeds, "{seen_in_all} {laid_to_rest}");
}
