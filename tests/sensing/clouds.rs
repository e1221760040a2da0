//! The reader of point clouds, on every layout and on rubbish.

use gridway::map::Point;
use gridway::sensor::{Measurement, PointCloud, PointField, Source, Viewpoint};
use nalgebra::{Isometry3, Point3};

use crate::rig::Rig;
use crate::stage::{cloud, pose};

/// The points in a random layout, among other fields and padding.
fn laid_out(points: &[[f32; 3]], height: usize, random: &mut fastrand::Rng) -> PointCloud {
    let mut names = ["x", "y", "z", "intensity", "ring"];
    let is_usual = random.bool();
    if !is_usual {
        random.shuffle(&mut names);
    }
    let (mut fields, mut step, is_bigendian) = (Vec::new(), 0, random.u8(..4) == 0);
    for name in names {
        let (offset, is_wide) =
            if is_usual && name != "x" { (step, false) } else { (step + random.u32(..5), !is_usual && random.bool()) };
        fields.push(PointField {
            name: name.into(),
            offset,
            datatype: if name.len() > 1 { 2 } else { 7 + u8::from(is_wide) },
        });
        step = offset + if is_wide { 8 } else { 4 };
    }
    let (width, point_step) = (points.len() / height, step + random.u32(..9));
    let row_step = width as u32 * point_step + random.u32(..2) * random.u32(..40);
    let mut data: Vec<u8> = (0..row_step as usize * height).map(|_| random.u8(..)).collect();
    for (index, point) in points.iter().enumerate() {
        for (name, &value) in ["x", "y", "z"].iter().zip(point) {
            let field = fields.iter().find(|field| field.name == *name).unwrap();
            let mut bytes = if field.datatype == 7 {
                value.to_le_bytes().to_vec()
            } else {
                f64::from(value).to_le_bytes().to_vec()
            };
            if is_bigendian {
                bytes.reverse();
            }
            let at = index / width * row_step as usize + index % width * point_step as usize + field.offset as usize;
            data[at..at + bytes.len()].copy_from_slice(&bytes);
        }
    }
    PointCloud { height: height as u32, width: width as u32, fields, is_bigendian, point_step, row_step, data }
}

#[test]
fn every_layout_marks_just_the_cells_of_its_points() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let (height, width) = (random.usize(1..5), random.usize(1..300));
        let mut cells = std::collections::BTreeSet::new();
        let mut point = |_| match [random.i32(-30..30), random.i32(-30..30), random.i32(0..20)] {
            [_, _, 0] => [f32::NAN, 1.0, 1.0],
            [_, _, 1] => [1.0, f32::INFINITY, 1.0],
            [_, _, 2] => [0.0; 3],
            [x, y, z] => {
                cells.insert([100 + y, 100 + x]);
                [(x as f32 + 0.5) * 0.05, (y as f32 + 0.5) * 0.05, z as f32 * 0.05]
            }
        };
        let points: Vec<_> = (0..height * width).map(&mut point).collect();
        let mut rig = Rig::new(Source::default());
        rig.take("a", &Measurement::Cloud(laid_out(&points, height, &mut random)), pose([5.0, 5.0, 0.3], 0.0, 0.0));
        let marked = rig.marks().into_iter().map(|at| [at.y, at.x].map(|along| (along / 0.05) as i32));
        assert!(marked.eq(cells));
    }
}

#[test]
fn rays_start_from_the_sensor_when_the_points_are_in_another_frame() {
    let mut rig = Rig::new(Source::default());
    let view = Viewpoint { eye: Some(Point3::new(7.0, 5.025, 0.5)), ..Viewpoint::new(Isometry3::identity()) };
    rig.0.observe("a", &cloud([[8.025, 5.025, 0.5], [1.0, 1.0, 0.5]]), &view).unwrap();
    assert!(matches!(rig.marks()[..], [only] if (only - Point::new(8.025, 5.025)).norm() < 1e-6));
    assert!(rig.0.observe("a", &cloud([[9.9, 5.025, 0.5]]), &view).unwrap() && rig.marks().is_empty());
}

#[test]
fn a_malformed_cloud_is_refused_by_name_and_the_marks_stay() {
    let (mut rig, view) = (Rig::new(Source::default()), Viewpoint::new(pose([5.0, 5.0, 0.3], 0.0, 0.0)));
    rig.0.observe("a", &cloud([[1.0, 0.0, 0.0]]), &view).unwrap();
    type Damage = fn(&mut PointCloud);
    let faults: [(Damage, &str); 9] = [
        (|cloud| cloud.data.truncate(23), "data has 23 bytes"),
        (|cloud| cloud.data.push(0), "data has 25 bytes"),
        (|cloud| cloud.fields.truncate(2), "no field z"),
        (|cloud| cloud.fields[1].datatype = 3, "field y has datatype 3"),
        (|cloud| cloud.fields[0].offset = u32::MAX, "past point_step"),
        (|cloud| cloud.point_step = 0, "past point_step 0"),
        (|cloud| cloud.row_step = 12, "row_step 12"),
        (|cloud| cloud.height = 0, "width x height is 0"),
        (|cloud| (cloud.width, cloud.height) = (u32::MAX, u32::MAX), "past the limit"),
    ];
    for (damage, named) in faults {
        let mut cloud = PointCloud::from_points([[2.9, 0.0, 0.0]; 2]);
        damage(&mut cloud);
        let reason = rig.0.observe("a", &Measurement::Cloud(cloud), &view).unwrap_err().to_string();
        assert!(reason.contains(named) && rig.marks().len() == 1, "{reason}");
    }
    assert_eq!(
        rig.0.observe("a", &Measurement::Cloud(PointCloud::default()), &view),
        Ok(false),
        "an empty one is sound"
    );
}

#[test]
fn too_many_hits_are_refused_and_too_many_marks_shed_the_oldest() {
    let mut rig = Rig::new(Source { obstacle_max_range: 20.0, clearing: false, ..Source::default() });
    let view = Viewpoint::new(pose([0.0, 0.0, 9.0], 0.0, 0.0));
    let slab = |columns: std::ops::Range<u16>| {
        let voxels = columns.flat_map(|x| (0..200).flat_map(move |y| (1..40).map(move |z| [x, y, z])));
        cloud(voxels.map(|voxel| voxel.map(|index| (f32::from(index) + 0.5) * 0.05)).map(|[x, y, z]| [x, y, z - 9.0]))
    };
    assert!(rig.0.observe("a", &slab(0..70), &view).unwrap_err().to_string().contains("500000 voxels"));
    for (second, first) in [(1.0, 140), (2.0, 70), (3.0, 0)] {
        rig.0.set_time(second);
        rig.0.observe("a", &slab(first..first + 60), &view).unwrap();
    }
    let marks = rig.marks();
    assert_eq!(marks.iter().filter(|mark| mark.x < 3.0).count(), 60 * 200);
    assert!(marks.iter().all(|mark| mark.x < 7.0));
}

#[test]
fn fuzzed_clouds_are_refused_or_mark_only_within_range() {
    let rounds = std::env::var("GRIDWAY_FUZZ_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    let (mut random, mut rig, mut accepted) = (fastrand::Rng::with_seed(2), Rig::new(Source::default()), 0);
    for round in 0..rounds {
        let mut number = || if random.bool() { f32::from_bits(random.u32(..)) } else { random.f32() * 6.0 - 3.0 };
        let points: Vec<_> = (0..24).map(|_| [number(), number(), number()]).collect();
        let mut cloud = laid_out(&points, random.usize(1..5), &mut random);
        for _ in 0..random.u8(..3) {
            let (odd, field) =
                ([0, 1, random.u32(..64), random.u32(..), u32::MAX][random.usize(..5)], random.usize(..5));
            match random.u8(..8) {
                0 => cloud.width = odd,
                1 => cloud.height = odd,
                2 => cloud.point_step = odd,
                3 => cloud.row_step = odd,
                4 => cloud.fields[field].offset = odd,
                5 => cloud.fields[field].datatype = odd as u8,
                6 => cloud.data.resize(odd as usize % 2000, 0xff),
                _ => random.fill(&mut cloud.data),
            }
        }
        let view = Viewpoint::new(pose([5.0, 5.0, 0.5], random.f64() * 7.0, random.f64() * 7.0));
        accepted += u32::from(rig.0.observe("a", &Measurement::Cloud(cloud), &view).is_ok());
        if round % 100 == 99 {
            assert!(rig.marks().iter().all(|mark| (mark - Point::new(5.0, 5.0)).norm() < 2.54));
            rig.0.clear_obstacles(|_| true);
        }
    }
    assert!((rounds / 3..rounds * 9 / 10).contains(&accepted), "{accepted}");
}
