use std::io::Cursor;

use gridway::input::FileError;
use gridway::map::{self, Cell, OccupancyMap, Point, Pose};
use image::{DynamicImage, GrayImage, ImageFormat, RgbImage, RgbaImage};

use crate::{Folder, as_saved, assert_refused};

pub const YAML: &str = "image: plan é.pgm\nresolution: 0.05\norigin: [-1.5, 2.0, 0.0]\n";
const GREYS: [u8; 6] = [0, 205, 254, 255, 128, 10];
/// [`GREYS`] in trinary mode, the picture's last row first.
const TRINARY: [i8; 6] = [0, -1, 100, 100, -1, 0];
pub const MOVING_AI: &str = "type octile\nheight 2\nwidth 4\nmap\n.@TG\nSWO.\n";

pub fn encode(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn pgm(width: usize, greys: &[u8]) -> Vec<u8> {
    [format!("P5\n# CREATOR: a saver\n{width} {}\n255\n", greys.len() / width).as_bytes(), greys].concat()
}

/// The picture is always named `.pgm`: its contents decide its format.
fn load(yaml: impl AsRef<[u8]>, picture: &[u8]) -> Result<OccupancyMap, FileError> {
    let folder = Folder::new();
    folder.write("plan é.pgm", picture);
    map::load(&folder.write("plan é.yaml", yaml))
}

fn values(extra_yaml: &str, picture: &[u8]) -> Vec<i8> {
    load(format!("{YAML}{extra_yaml}"), picture).unwrap().data().to_vec()
}

fn palette_png() -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 3, 2);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(png::BitDepth::Four);
    encoder.set_palette(GREYS.map(|grey| [grey; 3]).concat());
    encoder.write_header().unwrap().write_image_data(&[0x01, 0x20, 0x34, 0x50]).unwrap();
    bytes
}

pub fn every_picture_format() -> Vec<Vec<u8>> {
    let grey = DynamicImage::from(GrayImage::from_raw(3, 2, GREYS.to_vec()).unwrap());
    let shallow = [grey.clone(), grey.to_rgb8().into(), grey.to_rgba8().into()];
    let deep = [
        grey.to_luma_alpha8().into(),
        grey.to_luma16().into(),
        grey.to_luma_alpha16().into(),
        grey.to_rgb16().into(),
        grey.to_rgba16().into(),
    ];
    let mut pictures = vec![
        pgm(3, &GREYS),
        palette_png(),
        b"P2\r\n# by hand\r\n3 2\r\n255\r\n0 205 254\r\n255 128 10".to_vec(),
        b"P2 3 2 1000\n0 804 996 1000 500 40\n".to_vec(),
        [b"P5 3 2 65535\n".to_vec(), GREYS.map(|grey| [grey, 0]).concat()].concat(),
        [b"P6 3 2 255\n".to_vec(), GREYS.map(|grey| [grey; 3]).concat()].concat(),
    ];
    pictures.extend(shallow.iter().chain(&deep).map(|image| encode(image, ImageFormat::Png)));
    pictures.extend(shallow.iter().map(|image| encode(image, ImageFormat::Bmp)));
    pictures
}

#[test]
fn every_picture_format_gives_the_same_map_and_grey_205_stays_unknown() {
    for (index, picture) in every_picture_format().iter().enumerate() {
        for thresholds in ["", "free_thresh: 0.196", "free_thresh: 0.25"] {
            assert_eq!(values(thresholds, picture), TRINARY, "picture {index}, {thresholds}");
        }
    }
}

#[test]
fn modes_and_negation_follow_map_server_with_inclusive_thresholds() {
    let row = pgm(7, &[0, 50, 51, 102, 153, 204, 205]);
    for (yaml, expected) in [
        ("free_thresh: 0.2\noccupied_thresh: 0.6", [100, 100, 100, 100, -1, 0, -1]),
        ("free_thresh: 0.2\noccupied_thresh: 0.6\nnegate: 1", [0, 0, 0, -1, 100, 100, 100]),
        ("free_thresh: 0.2\noccupied_thresh: 0.8\nmode: Scale", [100, 100, 100, 67, 33, 0, 0]),
        ("free_thresh: 0\noccupied_thresh: 1\nmode: scale\nnegate: yes", [0, 20, 20, 40, 60, 80, 80]),
        ("mode: RAW\nnegate: true", [0, 50, 51, -1, -1, -1, -1]),
    ] {
        assert_eq!(values(yaml, &row), expected, "{yaml}");
    }
}

#[test]
fn colour_counts_by_its_brightness_and_transparency_is_unknown() {
    let colours = RgbImage::from_raw(3, 1, vec![255, 0, 0, 255, 255, 0, 0, 0, 255]).unwrap();
    assert_eq!(values("", &encode(&colours.into(), ImageFormat::Png)), [100, 0, 100]);
    let glass = RgbaImage::from_raw(3, 1, vec![0, 0, 0, 255, 0, 0, 0, 254, 40, 40, 40, 0]).unwrap();
    let glass = encode(&glass.into(), ImageFormat::Png);
    assert_eq!(
        ["", "mode: scale", "mode: raw"].map(|mode| values(mode, &glass)),
        [[100, -1, -1], [100, -1, -1], [0, 0, 40]]
    );
}

#[test]
fn yaml_as_people_write_it_gives_the_same_map() {
    let picture = pgm(3, &GREYS);
    let clean = load(YAML, &picture).unwrap();
    assert_eq!((clean.geometry().resolution(), clean.geometry().origin()), (0.05, Pose::new(-1.5, 2.0, 0.0)));
    let typed = [
        YAML.into(),
        format!("---\n# The office\n{YAML}negate: false # as saved\nmode: \"TRINARY\"\nsaved_by: me\n"),
        "image: './plan é.pgm'\nresolution: \"5e-2\"\norigin:\n  - '-1.5'\n  - 2\n  - 0\nnegate: '0'\n".into(),
        YAML.replace("0.0]", "-nan]"),
        YAML.replace("0.0]", ".nan, 7]"),
        YAML.replace("0.05", ".05").replace("plan", "/gone/maps/plan"),
        YAML.replace("plan", r"C:\maps\plan"),
    ];
    for yaml in typed.iter().flat_map(|text| as_saved(text)) {
        assert_eq!(load(&yaml, &picture).as_ref(), Ok(&clean), "{}", String::from_utf8_lossy(&yaml));
    }
}

#[test]
fn the_origins_yaw_turns_the_map() {
    let map = load(YAML.replace("0.0]", "1.5707963267948966]"), &pgm(3, &GREYS)).unwrap();
    assert_eq!(map.geometry().cell_at(Point::new(-1.52, 2.12)), Some(Cell::new(2, 0)));
}

#[test]
fn a_bad_yaml_gets_the_file_the_place_and_the_cause() {
    for (yaml, cause) in [
        (String::new(), "needs the lines"),
        (YAML.replace("resolution: 0.05\n", ""), "resolution is missing"),
        (YAML.replace("0.05", "0,05"), "resolution must be a number of metres, such as 0.05, not \"0,05\""),
        (YAML.replace("0.05", "0"), "resolution must be between"),
        (YAML.replace("0.05", ".nan"), "resolution must be between"),
        (YAML.replace("2.0, ", ""), "origin must be three numbers"),
        (YAML.replace("-1.5", "nan"), "origin must be finite"),
        (YAML.replace("resolution", "@resolution"), "line 2 column 1"),
        (YAML.replace("resolution", "\tresolution"), "line 2 is indented with a tab"),
        (YAML.replace("image: ", "image:\u{a0}"), "line 1 holds a no-break space"),
        (format!("```yaml\n{YAML}```\n"), "line 1 is a Markdown fence"),
        (format!("```yaml\n{YAML}```"), "at the start of the file"),
        (YAML.replace("plan é", "gone"), "gone.pgm: No such file"),
        (YAML.replace("plan é.pgm", "."), "not a file"),
        (format!("{YAML}mode: binary"), "mode must be trinary, scale or raw"),
        (format!("{YAML}negate: maybe"), "negate must be"),
        (format!("{YAML}Negate: 1"), "did you mean negate?"),
        (format!("{YAML}free_threshold: 0.1"), "did you mean free_thresh?"),
        (format!("{YAML}occupied_thresh: 65"), "occupied_thresh must be a number from 0 to 1"),
        (format!("{YAML}free_thresh: 0.7"), "must not be above"),
        (format!("{YAML}resolution: 0.1"), "resolution is given twice"),
    ] {
        assert_refused(load(yaml, &pgm(3, &GREYS)), cause);
    }
    assert_refused(map::load(&Folder::new().write("plan.PNG", "")), "give the map's YAML");
}

#[test]
fn a_bad_picture_is_named() {
    for (picture, cause) in [
        (&b"GIF89a a cartoon"[..], "é.pgm: it is not a PGM, PPM, PNG, BMP or JPEG"),
        (b"P5 3 2 255\nabc", "é.pgm: it is damaged or cut short"),
        (b"P5 0 0 255\n", "holds no cells"),
        (b"", "é.pgm"),
    ] {
        assert_refused(load(YAML, picture), cause);
    }
}

#[test]
fn a_moving_ai_map_has_metre_cells_and_its_first_row_on_top() {
    let folder = Folder::new();
    for saved in as_saved(MOVING_AI) {
        let map = map::load(&folder.write("arena.MAP", saved)).unwrap();
        assert_eq!((map.data(), map.geometry().resolution()), (&[0, 100, 100, 0, 0, 100, 100, 0][..], 1.0));
    }
    let upright = map::load(&folder.write("a.map", "width 1\nheight 2\nmap\n@\n.")).unwrap();
    assert_eq!(upright.get(Cell::new(0, 1)), Some(100));
    for (from, to, cause) in [
        ("SWO.", "SW?.", "line 6, column 3"),
        ("SWO.", "SWO", "line 6: the row has 3 cells"),
        ("SWO.\n", "", "ends after 1 rows"),
        ("height 2", "height 1", "line 6: there are more rows"),
        ("height 2", "height two", "line 2: the height must be a whole number"),
        ("width 4\n", "", "line 3: width and height must come before"),
    ] {
        assert_refused(map::load(&folder.write("a.map", MOVING_AI.replace(from, to))), cause);
    }
}

#[test]
fn a_jpeg_loads_unless_it_is_cut_short() {
    let halves = GrayImage::from_fn(64, 64, |x, _| [if x < 32 { 0 } else { 254 }].into());
    let jpeg = encode(&halves.into(), ImageFormat::Jpeg);
    assert_eq!(values("", &jpeg), [[100; 32], [0; 32]].concat().repeat(64));
    assert_refused(load(YAML, &jpeg[..jpeg.len() - 20]), "cut short");
}
