//! Pictures of a plan: the map, its costs, the area searched and the path, under a caption.

use std::ops::Range;
use std::path::{Path, PathBuf};

use font8x8::legacy::BASIC_LEGACY;
use image::{ImageFormat, Rgb, RgbImage, imageops};

use super::options::Ends;
use crate::cost::{INSCRIBED, LETHAL, MAX_PASSABLE};
use crate::input::FileError;
use crate::map::{Cell, Geometry, Point, Region, UNKNOWN};
use crate::{Plan, Planner, Status};

type Colour = Rgb<u8>;

const PAPER: Colour = Rgb([255, 255, 255]);
const INK: Colour = Rgb([30, 33, 40]);
const UNSEEN: Colour = Rgb([200, 203, 208]);
const BLOCKED: Colour = Rgb([176, 148, 128]);
const COSTLY: Colour = Rgb([250, 205, 150]);
const SEARCHED: Colour = Rgb([60, 150, 240]);
const PATH: Colour = Rgb([215, 25, 60]);
const START: Colour = Rgb([20, 160, 70]);
const GOAL: Colour = Rgb([130, 40, 200]);

/// The side of a letter, in pixels.
const LETTER: u32 = 16;
const MARGIN: u32 = 8;
const CAPTION_HEIGHT: u32 = 2 * LETTER + 3 * MARGIN;
const LEAST_WIDTH: u32 = 36 * LETTER;

/// Refuses another format before any work is done.
pub(super) fn parse_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_png = ImageFormat::from_path(text).is_ok_and(|format| format == ImageFormat::Png);
    is_png.then(|| text.into()).ok_or("pictures are PNG, so the name must end in .png")
}

/// Writes panels of one size as a single picture.
pub(super) fn save(panels: &[RgbImage], path: &Path) -> Result<(), FileError> {
    let (width, height) = panels.first().map_or((1, 1), RgbImage::dimensions);
    let count = panels.len().max(1) as u32;
    let across = count.min(if width > height { 3 } else { 4 });
    let mut sheet = RgbImage::from_pixel(across * width, count.div_ceil(across) * height, PAPER);
    for (index, panel) in (0..).zip(panels) {
        imageops::replace(&mut sheet, panel, (index % across * width).into(), (index / across * height).into());
    }
    sheet.save(path).map_err(|error| FileError::new(path, format!("cannot write the picture: {error}")))
}

/// A map drawn as its image file shows it, with row 0 of the grid at the bottom.
#[derive(Clone)]
pub(super) struct Canvas {
    geometry: Geometry,
    /// Pixels a cell.
    scale: f64,
    image: RgbImage,
    searched: Vec<bool>,
}

impl Canvas {
    /// The planner's map and costs, at most `side` pixels along the longer side. `None` if it has no map.
    pub fn new(planner: &Planner, side: u32) -> Option<Self> {
        let (map, costs) = (planner.map()?, planner.costs()?);
        let geometry = *map.geometry();
        let fit = f64::from(side) / geometry.width().max(geometry.height()) as f64;
        let scale = if fit < 1.0 { fit } else { fit.floor() };
        let [width, height] = [geometry.width(), geometry.height()].map(|cells| (cells as f64 * scale).ceil() as u32);
        let image = RgbImage::from_fn(width, height, |column, row| {
            let (xs, ys) = (
                rescale(column as i32..column as i32 + 1, 1.0 / scale),
                rescale((height - 1 - row) as i32..(height - row) as i32, 1.0 / scale),
            );
            let cells = Region { min: Cell::new(xs.start, ys.start), end: Cell::new(xs.end, ys.end) };
            // The dearest cell under a pixel stands for them all, so that thin walls survive shrinking.
            let dearest = cells.intersection(geometry.bounds()).cells().max_by_key(|&cell| costs.cost(cell));
            dearest.map_or(PAPER, |cell| cell_colour(costs.cost(cell), map.get(cell) == Some(UNKNOWN)))
        });
        Some(Self { geometry, scale, image, searched: vec![false; (width * height) as usize] })
    }

    pub fn mark_searched(&mut self, cells: Region) {
        let (width, height) = (self.image.width() as i32, self.image.height() as i32);
        let columns = rescale(cells.columns(), self.scale);
        for row in rescale(cells.rows(), self.scale).filter(|row| (0..height).contains(row)) {
            for column in columns.start.max(0)..columns.end.min(width) {
                self.searched[((height - 1 - row) * width + column) as usize] = true;
            }
        }
    }

    /// Adds the searched area, the path, its ends and the caption.
    pub fn finish(mut self, ends: Ends, plan: &Plan) -> RgbImage {
        for (pixel, _) in
            self.image.pixels_mut().zip(&self.searched).filter(|(pixel, searched)| **searched && **pixel != INK)
        {
            *pixel = blend(*pixel, SEARCHED, 0.35);
        }
        let stroke = (f64::from(self.image.width().max(self.image.height())) / 600.0).max(1.3);
        for pair in plan.poses.windows(2) {
            let (from, to) = (self.pixel_at(pair[0].position), self.pixel_at(pair[1].position));
            let steps = ((to - from).norm() * 2.0).ceil().max(1.0);
            for step in 0..=steps as u32 {
                self.disc(from + (to - from) * (f64::from(step) / steps), stroke, PATH);
            }
        }
        for (pose, colour) in [(ends.start, START), (ends.goal, GOAL)] {
            let centre = self.pixel_at(pose.position);
            self.disc(centre, 4.0 * stroke + 1.5, PAPER);
            self.disc(centre, 4.0 * stroke, colour);
        }
        captioned(&self.image, plan)
    }

    fn pixel_at(&self, point: Point) -> Point {
        let [x, y] = self.geometry.to_grid(point);
        Point::new(x * self.scale, f64::from(self.image.height()) - y * self.scale)
    }

    fn disc(&mut self, centre: Point, radius: f64, colour: Colour) {
        let span = |middle: f64, side: u32| (middle - radius) as u32..((middle + radius + 1.0) as u32).min(side);
        for y in span(centre.y, self.image.height()) {
            for x in span(centre.x, self.image.width()) {
                if (Point::new(f64::from(x) + 0.5, f64::from(y) + 0.5) - centre).norm() <= radius {
                    self.image.put_pixel(x, y, colour);
                }
            }
        }
    }
}

/// The pixels of a run of cells, or the cells of a run of pixels; never none.
fn rescale(run: Range<i32>, factor: f64) -> Range<i32> {
    let [start, end] = [run.start, run.end].map(|edge| (f64::from(edge) * factor + 1e-6) as i32);
    start..end.max(start + 1)
}

fn cell_colour(cost: u8, is_unknown: bool) -> Colour {
    match cost {
        _ if is_unknown => UNSEEN,
        LETHAL.. => INK,
        INSCRIBED => BLOCKED,
        _ => blend(PAPER, COSTLY, f64::from(cost) / f64::from(MAX_PASSABLE)),
    }
}

fn blend(under: Colour, over: Colour, share: f64) -> Colour {
    Rgb(std::array::from_fn(|at| (f64::from(under[at]) * (1.0 - share) + f64::from(over[at]) * share).round() as u8))
}

fn captioned(map: &RgbImage, plan: &Plan) -> RgbImage {
    let (width, height) = (map.width().max(LEAST_WIDTH) + 2 * MARGIN, map.height() + CAPTION_HEIGHT + MARGIN);
    let mut panel = RgbImage::from_pixel(width, height, PAPER);
    imageops::replace(&mut panel, map, MARGIN.into(), CAPTION_HEIGHT.into());
    let outcome = match plan.status {
        Status::Ok => format!("{:.1} m, cost {:.1}", plan.length, plan.grid_cost),
        failure => failure.to_string(),
    };
    write_text(&mut panel, MARGIN, &format!("{}: {outcome}", plan.algorithm));
    write_text(&mut panel, LETTER + 2 * MARGIN, &format!("{} cells expanded", plan.expanded));
    panel
}

fn write_text(image: &mut RgbImage, top: u32, text: &str) {
    for (index, letter) in (0..).zip(text.bytes().filter(u8::is_ascii)) {
        for (x, y) in (0..LETTER).flat_map(|x| (0..LETTER).map(move |y| (x, y))) {
            let is_set = BASIC_LEGACY[usize::from(letter)][(y * 8 / LETTER) as usize] >> (x * 8 / LETTER) & 1 == 1;
            if let Some(pixel) = image.get_pixel_mut_checked(MARGIN + index * LETTER + x, top + y).filter(|_| is_set) {
                *pixel = INK;
            }
        }
    }
}
