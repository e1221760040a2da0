//! Why there is no path, in the JSON and in the picture.

use image::{GrayImage, Luma};
use serde_json::{Value, json};

use crate::Desk;

const WALL: u8 = 0;
const UNKNOWN: u8 = 205;
const FREE: u8 = 254;
const ACROSS: &str = "plan a.yaml --start 1,3 --goal 9,3 --json";

/// A floor of 10 x 6 m, in cells of 0.05 m counted from the origin.
fn write_map(desk: &Desk, name: &str, grey: impl Fn(u32, u32) -> u8) {
    let image = GrayImage::from_fn(200, 120, |x, row| Luma([grey(x, 119 - row)]));
    image.save(desk.0.path().join(format!("{name}.png"))).unwrap();
    desk.write(&format!("{name}.yaml"), format!("image: {name}.png\nresolution: 0.05\norigin: [0, 0, 0]\n"));
}

/// A wall at x = 5 m with a door 1 m wide at y = 2.5 m, filled with `door`.
fn with_door(door: u8) -> impl Fn(u32, u32) -> u8 {
    move |x, y| match (x, y) {
        (100..102, 40..60) => door,
        (100..102, _) => WALL,
        _ => FREE,
    }
}

#[track_caller]
fn assert_near(place: &Value, [x, y]: [f64; 2], metres: f64) {
    let [at_x, at_y]: [f64; 2] = serde_json::from_value(place.clone()).unwrap();
    assert!((at_x - x).hypot(at_y - y) <= metres, "{place} is not near {x}, {y}");
}

fn count_of(desk: &Desk, colour: [u8; 3]) -> usize {
    image::open(desk.0.path().join("why.png")).unwrap().into_rgb8().pixels().filter(|pixel| pixel.0 == colour).count()
}

#[test]
fn the_bottleneck_is_the_narrowest_door_on_the_widest_route() {
    let desk = Desk::new();
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        // Two walls with two doors each, all of different odd widths, so that a cell lies in each one's middle.
        let mut widths = [3, 5, 7, 9, 11, 13, 15, 17];
        random.shuffle(&mut widths);
        let doors = [(60, 5), (60, 65), (140, 5), (140, 65)].map(|(x, y)| (x, y + random.u32(..30)));
        let doors: Vec<_> = doors.into_iter().zip(widths).collect();
        let is_door = |x, y| doors.iter().any(|&((column, low), width)| x == column && (low..low + width).contains(&y));
        write_map(&desk, "a", |x, y| if (x == 60 || x == 140) && !is_door(x, y) { WALL } else { FREE });
        let widest = doors.chunks(2).map(|wall| wall.iter().max_by_key(|door| door.1).unwrap());
        let ((x, low), width) = *widest.min_by_key(|door| door.1).unwrap();

        let answer = &desk.run(&format!("{ACROSS} --set robot_radius=0.5")).json(1)[0];
        assert_eq!((&answer["status"], &answer["cause"]), (&json!("no_path"), &json!("wall")));
        assert_near(
            &answer["bottleneck"],
            [f64::from(x) + 0.5, f64::from(low) + f64::from(width) / 2.0].map(|at| at * 0.05),
            0.08,
        );
        let radius = answer["largest_radius"].as_f64().unwrap();
        assert!((radius + 0.001 - f64::from(width) * 0.025).abs() < 1e-9, "{radius} for {width} cells");
        desk.run(&format!("{ACROSS} --set robot_radius={radius}")).json(0);
    }
}

#[test]
fn a_start_that_must_escape_is_not_the_bottleneck() {
    let desk = Desk::new();
    write_map(&desk, "a", |x, y| if x < 16 { WALL } else { with_door(FREE)(x, y) });
    let answer = &desk.run(&format!("{ACROSS} --set robot_radius=0.6")).json(1)[0];
    assert_near(&answer["bottleneck"], [5.05, 2.5], 0.1);
}

#[test]
fn the_cause_is_named_and_drawn() {
    let desk = Desk::new();
    write_map(&desk, "plug", |x, y| if (96..106).contains(&x) && (38..62).contains(&y) { WALL } else { FREE });
    let (zone, reachable) = ([190, 110, 210], [187, 236, 201]);
    for (door, options, cause, colour) in [
        (FREE, "--set keepout_file=plug.yaml", "zone", zone),
        (FREE, "--marks plug.yaml", "mark", [0, 130, 140]),
        (UNKNOWN, "--set allow_unknown=false", "unknown", [200, 203, 208]),
        (WALL, "--set keepout_file=plug.yaml --set allow_unknown=false", "wall", zone),
    ] {
        write_map(&desk, "a", with_door(door));
        let answer = &desk.run(&format!("{ACROSS} {options} --image why.png")).json(1)[0];
        assert_eq!(answer["cause"], cause);
        assert_eq!([answer.get("bottleneck"), answer.get("largest_radius")], [Some(&Value::Null); 2]);
        if door != WALL {
            assert_near(&answer["obstruction"], [5.05, 2.5], 0.4);
        }
        assert!(count_of(&desk, colour) > 1000, "{cause}");
        // The start's half of 1600 x 960 pixels, less what lies near the wall.
        assert!((600_000..768_000).contains(&count_of(&desk, reachable)), "{}", count_of(&desk, reachable));
    }
}

#[test]
fn the_leg_that_fails_is_the_one_explained() {
    let desk = Desk::new();
    write_map(&desk, "a", with_door(FREE));
    let run = desk.run("plan a.yaml --start 1,3 --via 2,5 --via 8,5 --goal 1,1 --set robot_radius=0.6");
    let sentence = "a round robot of radius 0.474 m would pass the narrowest place at (5.0";
    assert!(run.stdout.contains("leg 2 of 3") && run.stdout.contains(sentence), "{}", run.stdout);
}
