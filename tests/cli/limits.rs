//! Files past the limits, and a very large one within them, under caps on memory and processor time.

use std::io::Write;

use crate::{Desk, Run};

const YAML: &str = "image: a.png\nresolution: 0.05\norigin: [0, 0, 0]\n";

fn capped(desk: &Desk, megabytes: u32, seconds: u32, arguments: &str) -> Run {
    desk.shell(&format!("ulimit -v {} -t {seconds} && gridway {arguments}", megabytes * 1000))
}

fn refused_quickly(desk: &Desk, arguments: &str, cause: &str) {
    capped(desk, 200, 10, arguments).assert_refused(cause);
}

/// A header, and next to no pixels.
fn png_claiming(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_chunk(png::chunk::IDAT, &[0x78, 0x9c]).unwrap();
    bytes
}

fn bmp_claiming(side: u32) -> Vec<u8> {
    let fields = [54, 0, 54, 40, side, side, 1 | 24 << 16, 0, 0, 0, 0, 0, 0];
    [b"BM".to_vec(), fields.map(u32::to_le_bytes).concat()].concat()
}

#[test]
fn an_image_header_that_claims_too_much_is_refused() {
    let desk = Desk::new();
    for (picture, cause) in [
        (b"P5 60000 60000 255\n".to_vec(), "2^28"),
        (b"P5 16385 16384 255\n".to_vec(), "2^28"),
        (b"P2 65536 1 255\n".to_vec(), "65535"),
        (b"P6 4294967295 4294967295 65535\n".to_vec(), "a.png"),
        (b"P6 16384 16384 65535\n".to_vec(), "cut short"),
        (png_claiming(100_000, 100_000), "2^28"),
        (png_claiming(2_000_000_000, 2), "limit"),
        (png_claiming(16384, 16384), "cut short"),
        (bmp_claiming(60000), "2^28"),
        (bmp_claiming(16384), "cut short"),
    ] {
        refused_quickly(desk.write("a.yaml", YAML).write("a.png", picture), "info a.yaml", cause);
    }
}

#[test]
fn a_moving_ai_header_that_claims_too_much_is_refused() {
    let desk = Desk::new();
    refused_quickly(desk.write("a.map", "height 16385\nwidth 16384\nmap\n"), "info a.map", "2^28");
    refused_quickly(desk.write("a.map", "height 16384\nwidth 16384\nmap\n"), "info a.map", "ends after 0 rows");
}

#[test]
fn yaml_that_is_huge_or_would_become_so_is_refused() {
    let laughs = (1..30).map(|level| format!("a{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9)));
    let desk = Desk::new();
    for (yaml, cause) in [
        (format!("a0: &a0 lol\n{}", laughs.collect::<String>()), "limit"),
        (format!("a: &a {}\nb: [{}]", "x".repeat(500_000), "*a,".repeat(100_000)), "aliases expand"),
        (format!("a: &a [{}]\nb: [{}]", "0,".repeat(200_000), "*a,".repeat(100_000)), "aliases expand"),
        ("a: &a [*a]".into(), "limit"),
        ("[".repeat(1_000_000), "limit"),
        ("[".repeat(2000) + &"0,".repeat(500_000), "limit"),
        ("- ".repeat(200_000), "limit"),
        (format!("{YAML}#{}", "x".repeat(1 << 20)), "limit of 1 MiB"),
    ] {
        desk.write("a.yaml", yaml);
        refused_quickly(&desk, "info a.yaml", cause);
        refused_quickly(&desk, "info maps/office.yaml --params a.yaml", cause);
    }
    refused_quickly(&desk, "info <(yes)", "limit of 1 MiB");
}

#[test]
fn a_colour_map_of_114_million_cells_loads_and_plans_in_under_a_gigabyte() {
    let (width, height) = (13_500, 8_450);
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fastest);
    encoder.set_filter(png::Filter::NoFilter);
    let mut writer = encoder.write_header().unwrap();
    let mut rows = writer.stream_writer().unwrap();
    // Walls from alternate sides make the search cover most of the map.
    for y in 0..height {
        let mut row = vec![254; 3 * width as usize];
        match y % 4000 {
            1000 => row[..39_000].fill(0),
            3000 => row[1500..].fill(0),
            _ => {}
        }
        rows.write_all(&row).unwrap();
    }
    rows.finish().unwrap();
    writer.finish().unwrap();

    let desk = Desk::new();
    desk.write("a.yaml", YAML).write("a.png", bytes);
    let plan =
        capped(&desk, 975, 300, "plan a.yaml --start 5,5 --goal 5,420 --json --set max_planning_time=300").json(0);
    assert!(plan[0]["length"].as_f64() > Some(2500.0));
}
