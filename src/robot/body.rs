//! A shape, worked up for quick checks against a map.

use nalgebra::Vector2;

use super::{ConvexPiece, Footprint, Shape, convex};
use crate::map::Point;

/// The corners of the polygon around a round body, which is then 0.2% too wide at most.
const CIRCLE_CORNERS: u8 = 48;
const MAX_PROBES: f64 = 12.0;
/// Places tried for the pivot, along each axis.
const PIVOT_SAMPLES: u8 = 40;

/// A place in the body at which the distance to the walls is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Probe {
    pub at: Vector2<f64>,
    /// The discs of this radius, one at each probe, cover the body.
    pub outer: f64,
    /// The disc of this radius lies within it.
    pub inner: f64,
}

/// A padded shape in the robot's frame.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Body {
    pub pieces: Vec<ConvexPiece>,
    /// The same without the padding.
    pub bare_pieces: Vec<ConvexPiece>,
    pub probes: Vec<Probe>,
    /// The centre of the largest disc within the body. That disc's route guides the search.
    pub pivot: Vector2<f64>,
    pub pivot_radius: f64,
    /// The disc of this radius around the origin lies within the body; negative if the origin is outside.
    pub origin_depth: f64,
    /// The distance from the origin to the furthest corner.
    pub reach: f64,
}

impl Body {
    pub fn new(shape: &Shape) -> Self {
        match shape {
            Shape::Disc { radius } => Self::round(*radius),
            Shape::Polygon { footprint, padding } => Self::polygon(footprint, *padding),
        }
    }

    /// The same body in another unit.
    pub fn scaled(&self, factor: f64) -> Self {
        let scale_all = |pieces: &[ConvexPiece]| {
            pieces.iter().map(|piece| ConvexPiece(piece.0.iter().map(|corner| corner * factor).collect())).collect()
        };
        let scale =
            |probe: &Probe| Probe { at: probe.at * factor, outer: probe.outer * factor, inner: probe.inner * factor };
        Self {
            pieces: scale_all(&self.pieces),
            bare_pieces: scale_all(&self.bare_pieces),
            probes: self.probes.iter().map(scale).collect(),
            pivot: self.pivot * factor,
            pivot_radius: self.pivot_radius * factor,
            origin_depth: self.origin_depth * factor,
            reach: self.reach * factor,
        }
    }

    fn round(radius: f64) -> Self {
        let half_turn = std::f64::consts::PI / f64::from(CIRCLE_CORNERS);
        let reach = radius.max(1e-6) / libm::cos(half_turn);
        let corner = |index: u8| libm::sincos(2.0 * half_turn * f64::from(index));
        let piece =
            ConvexPiece((0..CIRCLE_CORNERS).map(corner).map(|(sin, cos)| Point::new(cos, sin) * reach).collect());
        let probes = vec![Probe { at: Vector2::zeros(), outer: reach, inner: radius }];
        Self {
            pieces: vec![piece.clone()],
            bare_pieces: vec![piece],
            probes,
            pivot: Vector2::zeros(),
            pivot_radius: radius,
            origin_depth: radius,
            reach,
        }
    }

    fn polygon(footprint: &Footprint, padding: f64) -> Self {
        let bare_pieces = footprint.pieces();
        let pieces: Vec<_> = bare_pieces.iter().map(|piece| piece.padded(padding)).collect();
        let corners = || pieces.iter().flat_map(|piece| piece.0.iter().copied());
        let reach = corners().map(|corner| corner.coords.norm()).fold(0.0, f64::max);
        let pivot = deepest_place(footprint);
        let pivot_radius = (footprint.depth(pivot) + padding).max(0.0);
        let probe = |covered: Vec<Point>| {
            let [low, high] = convex::bounds(covered.iter().copied())?;
            let at = low.lerp(&high, 0.5);
            let outer = covered.iter().map(|corner| (corner - at).norm()).fold(0.0, f64::max);
            Some(Probe { at: at.coords, outer, inner: footprint.depth(at) + padding })
        };
        let slices = slices(convex::bounds(corners()).unwrap_or_default(), pivot_radius);
        let within = |slice: [Point; 2]| pieces.iter().flat_map(|piece| convex::clipped(&piece.0, slice)).collect();
        let probes = slices.map(within).filter_map(probe).collect();
        let origin_depth = footprint.depth(Point::origin()) + padding;
        Self { pieces, bare_pieces, probes, pivot: pivot.coords, pivot_radius, origin_depth, reach }
    }
}

/// Of the places that are about as deep inside as any, the nearest to the origin.
fn deepest_place(footprint: &Footprint) -> Point {
    let [low, high] = convex::bounds(footprint.corners().iter().copied()).unwrap_or_default();
    let parts = || (0..=PIVOT_SAMPLES).map(|index| f64::from(index) / f64::from(PIVOT_SAMPLES));
    let lattice = parts().flat_map(|x| parts().map(move |y| low + (high - low).component_mul(&Vector2::new(x, y))));
    let places: Vec<_> = lattice.chain([Point::origin()]).map(|place| (place, footprint.depth(place))).collect();
    let deepest = places.iter().map(|(_, depth)| *depth).fold(f64::MIN, f64::max);
    let deep = places.iter().filter(|(_, depth)| *depth >= deepest - 0.005 * deepest.abs()).map(|(place, _)| *place);
    deep.min_by(|a, b| a.coords.norm().total_cmp(&b.coords.norm())).unwrap_or_default()
}

/// Cuts a box into slices about as wide as the body, and short enough that a disc fits each closely.
fn slices([low, high]: [Point; 2], half_width: f64) -> impl Iterator<Item = [Point; 2]> {
    let size = high - low;
    let across = (size.min() / (2.5 * half_width)).ceil().clamp(1.0, 3.0);
    let along = (size.max() * across / (0.6 * size.min())).ceil().min((MAX_PROBES / across).floor());
    let counts = if size.x >= size.y { Vector2::new(along, across) } else { Vector2::new(across, along) };
    let corner = move |x: u8, y: u8| low + size.component_mul(&Vector2::new(x, y).cast()).component_div(&counts);
    (0..counts.x as u8).flat_map(move |x| (0..counts.y as u8).map(move |y| [corner(x, y), corner(x + 1, y + 1)]))
}
