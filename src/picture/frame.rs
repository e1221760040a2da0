//! What goes around the map: the caption, the axes and the legend.

use font8x8::legacy::BASIC_LEGACY;
use image::RgbImage;

use super::canvas::Canvas;
use super::palette::{Colour, FAINT, INK, PAPER, Shown, blend};
use crate::map::Point;

/// The side of the font's letters, in pixels.
const GLYPH: u32 = 8;
const MARGIN: u32 = 8;
const TICK: u32 = 5;
const LEAST_WIDTH: u32 = 576;

/// A labelled place on an axis.
struct Tick {
    /// From the map's left or top edge.
    pixel: u32,
    label: String,
}

struct Page {
    image: RgbImage,
}

pub(super) fn around(canvas: &Canvas, caption: &[String]) -> RgbImage {
    let (map_width, map_height) = canvas.image.dimensions();
    let small = if map_width.max(map_height) > 900 { 2 * GLYPH } else { GLYPH };
    let [across, up] = ticks(canvas, small);
    let left = MARGIN + up.iter().map(|tick| tick.label.len() as u32).max().unwrap_or(0).max(3) * small + 2 * TICK;
    let width = (left + map_width).max(LEAST_WIDTH * small / GLYPH) + 3 * small;

    let sizes = [2 * GLYPH, small];
    let lines: Vec<_> = (caption.iter().zip(sizes))
        .flat_map(|(text, size)| wrap(text, (width - 2 * MARGIN) / size).into_iter().map(move |line| (line, size)))
        .collect();
    let top = lines.iter().map(|(_, size)| size + MARGIN).sum::<u32>() + 2 * MARGIN + 2 * small;
    let legend = lay_out_legend(canvas, small, left, width);
    let legend_top = top + map_height + 2 * TICK + 2 * (small + MARGIN);
    let height = legend_top + legend.last().map_or(0, |(_, [_, y])| y + small) + MARGIN;

    let mut page = Page { image: RgbImage::from_pixel(width, height, PAPER) };
    let mut y = MARGIN;
    for (line, size) in &lines {
        page.write([MARGIN, y], *size, line, INK);
        y += size + MARGIN;
    }
    page.fill([left - 1, top - 1], [map_width + 2, map_height + 2], FAINT);
    page.paste([left, top], &canvas.image);
    for Tick { pixel, label } in &across {
        page.fill([left + pixel, top + map_height], [1, TICK], FAINT);
        let x = (left + pixel).saturating_sub(label.len() as u32 * small / 2);
        page.write([x, top + map_height + 2 * TICK], small, label, FAINT);
    }
    for Tick { pixel, label } in &up {
        page.fill([left - TICK, top + pixel], [TICK, 1], FAINT);
        page.write([left - 2 * TICK - label.len() as u32 * small, top + pixel - small / 2], small, label, FAINT);
    }
    page.write([MARGIN, top - 2 * small], small, "y (m)", FAINT);
    let x = (left + map_width).saturating_sub(5 * small).max(left);
    page.write([x, top + map_height + 2 * TICK + small + MARGIN / 2], small, "x (m)", FAINT);
    for (shown, [x, y]) in legend {
        page.fill([x, legend_top + y], [small; 2], blend(PAPER, shown.colour(), shown.opacity()));
        page.write([x + small * 3 / 2, legend_top + y], small, shown.name(), INK);
    }
    page.image
}

/// Along x and along y, at multiples of 1, 2 or 5 that leave room for their labels.
fn ticks(canvas: &Canvas, letter: u32) -> [Vec<Tick>; 2] {
    let (min, max) = (canvas.view.min, canvas.view.max);
    let digits = min.coords.amax().max(max.coords.amax()).max(1.0).log10().ceil();
    let least = (digits + 4.0) * f64::from(letter) / canvas.scale;
    let power = 10f64.powf(least.log10().floor());
    let step =
        [1.0, 2.0, 5.0].into_iter().map(|times| times * power).find(|&step| step >= least).unwrap_or(10.0 * power);
    let decimals = (-step.log10() - 1e-9).ceil().max(0.0) as usize;
    [0, 1].map(|axis| {
        let counts = (min[axis] / step - 1e-9).ceil() as i64..=(max[axis] / step + 1e-9).floor() as i64;
        let tick = |metres: f64| Tick {
            pixel: canvas.to_pixels(Point::new(metres, metres))[axis].round() as u32,
            label: format!("{metres:.decimals$}"),
        };
        counts.map(|count| tick(count as f64 * step)).collect()
    })
}

/// Each entry with its corner, measured from the legend's top.
fn lay_out_legend(canvas: &Canvas, letter: u32, left: u32, right: u32) -> Vec<(Shown, [u32; 2])> {
    let [mut x, mut y] = [left, 0];
    let place = |&shown: &Shown| {
        let length = (shown.name().len() as u32 + 3) * letter;
        if x + length > right {
            [x, y] = [left, y + letter + MARGIN];
        }
        x += length;
        (shown, [x - length, y])
    };
    canvas.shown.iter().map(place).collect()
}

fn wrap(text: &str, letters: u32) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| line.len() + word.len() < letters as usize) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}

impl Page {
    /// The pixels of a rectangle, row by row, as far as they are on the page.
    fn rows(&mut self, [left, top]: [u32; 2], [width, height]: [u32; 2]) -> impl Iterator<Item = &mut [[u8; 3]]> {
        let page_width = self.image.width();
        let columns = left.min(page_width) as usize..(left + width).min(page_width) as usize;
        let rows = self.image.as_chunks_mut().0.chunks_exact_mut(page_width as usize);
        rows.skip(top as usize).take(height as usize).map(move |row| &mut row[columns.clone()])
    }

    fn fill(&mut self, corner: [u32; 2], size: [u32; 2], colour: Colour) {
        self.rows(corner, size).for_each(|row| row.fill(colour.0));
    }

    fn paste(&mut self, corner: [u32; 2], image: &RgbImage) {
        let sources = image.as_chunks().0.chunks_exact(image.width() as usize);
        self.rows(corner, image.dimensions().into()).zip(sources).for_each(|(row, source)| row.copy_from_slice(source));
    }

    fn write(&mut self, [left, top]: [u32; 2], size: u32, text: &str, colour: Colour) {
        let dot = size / GLYPH;
        for (index, letter) in (0..).zip(text.bytes().filter(u8::is_ascii)) {
            for (y, row) in (0..).zip(BASIC_LEGACY[usize::from(letter)]) {
                for x in (0..GLYPH).filter(|x| row >> x & 1 == 1) {
                    self.fill([left + index * size + x * dot, top + y * dot], [dot; 2], colour);
                }
            }
        }
    }
}
