//! A rectangle of the world as pixels, with x to the right and y up.

use std::collections::BTreeSet;

use image::RgbImage;

use super::palette::{Colour, PAPER, Shown, blend};
use crate::map::{Geometry, Point, nearest_part};

const SIDES: std::ops::RangeInclusive<u32> = 16..=8000;

/// A rectangle in the map's frame, in metres.
#[derive(Clone, Copy)]
pub(super) struct Viewport {
    pub min: Point,
    pub max: Point,
}

impl Viewport {
    pub fn of_map(geometry: &Geometry) -> Self {
        let [width, height] = [geometry.width() as f64, geometry.height() as f64];
        let corners = [[0.0, 0.0], [width, 0.0], [0.0, height], [width, height]];
        Self::hull(corners.into_iter().map(|corner| geometry.to_world(corner)))
    }

    pub fn hull(points: impl Iterator<Item = Point>) -> Self {
        let nothing = Self { min: Point::from([f64::INFINITY; 2]), max: Point::from([f64::NEG_INFINITY; 2]) };
        points.fold(nothing, |view, point| Self { min: view.min.inf(&point), max: view.max.sup(&point) })
    }

    /// The part of this view within `margin` of the box around some points; all of it if they are elsewhere.
    pub fn around(self, points: impl Iterator<Item = Point>, margin: f64) -> Self {
        let Self { min, max } = Self::hull(points);
        let part =
            Self { min: min.map(|at| at - margin).sup(&self.min), max: max.map(|at| at + margin).inf(&self.max) };
        if part.min < part.max { part } else { self }
    }
}

pub(super) struct Canvas {
    pub view: Viewport,
    /// Pixels a metre.
    pub scale: f64,
    pub image: RgbImage,
    /// What the legend must explain.
    pub shown: BTreeSet<Shown>,
}

impl Canvas {
    /// At most `side` pixels along the longer side, and a whole number of them to a cell where that is over one.
    pub fn new(view: Viewport, resolution: f64, side: u32) -> Self {
        let size = view.max - view.min;
        let fit = f64::from(side.clamp(*SIDES.start(), *SIDES.end())) * resolution / size.max();
        let scale = if fit < 1.0 { fit } else { (fit + 1e-6).floor() } / resolution;
        let [width, height] = [size.x, size.y].map(|metres| ((metres * scale - 1e-3).ceil() as u32).max(1));
        Self { view, scale, image: RgbImage::from_pixel(width, height, PAPER), shown: BTreeSet::new() }
    }

    pub fn to_pixels(&self, point: Point) -> Point {
        let offset = (point - self.view.min) * self.scale;
        Point::new(offset.x, f64::from(self.image.height()) - offset.y)
    }

    pub fn to_world(&self, x: f64, y: f64) -> Point {
        self.view.min + Point::new(x, f64::from(self.image.height()) - y).coords / self.scale
    }

    /// Half the width of the path's line, in pixels.
    pub fn stroke(&self) -> f64 {
        (f64::from(self.image.width().max(self.image.height())) / 700.0).max(1.3)
    }

    pub fn line(&mut self, from: Point, to: Point, half_width: f64, shown: Shown) {
        self.shown.insert(shown);
        self.band([from, to], -1.0..half_width, shown.colour());
    }

    /// A disc with a white rim.
    pub fn dot(&mut self, centre: Point, radius: f64, shown: Shown) {
        self.band([centre; 2], -1.0..radius + 1.5, PAPER);
        self.line(centre, centre, radius, shown);
    }

    pub fn ring(&mut self, centre: Point, radius: f64, half_width: f64, shown: Shown) {
        self.shown.insert(shown);
        self.band([centre; 2], radius - half_width..radius + half_width, shown.colour());
    }

    /// Colours the pixels whose distance from a segment is within a range, with soft edges.
    fn band(&mut self, ends: [Point; 2], distances: std::ops::Range<f64>, colour: Colour) {
        let [from, to] = ends.map(|end| self.to_pixels(end));
        let span = |axis: usize, side: u32| {
            let (low, high) = (from[axis].min(to[axis]) - distances.end, from[axis].max(to[axis]) + distances.end);
            (low - 1.0) as u32..((high + 2.0) as u32).min(side)
        };
        for y in span(1, self.image.height()) {
            for x in span(0, self.image.width()) {
                let offset = Point::new(f64::from(x) + 0.5, f64::from(y) + 0.5) - from;
                let distance = (offset - (to - from) * nearest_part(to - from, offset)).norm();
                let cover = (distances.end - distance).min(distance - distances.start) + 0.5;
                if cover > 0.0 {
                    self.image[(x, y)] = blend(self.image[(x, y)], colour, cover.min(1.0));
                }
            }
        }
    }
}
