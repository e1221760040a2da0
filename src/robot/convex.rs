//! Convex polygons: cutting an anticlockwise polygon into them, and padding and clipping one.

use nalgebra::Vector2;

use crate::map::Point;

/// Corners, anticlockwise.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ConvexPiece(pub Vec<Point>);

impl ConvexPiece {
    pub fn padded(&self, padding: f64) -> Self {
        Self(padded(&self.0, padding))
    }
}

pub(crate) fn sides(corners: &[Point]) -> impl Iterator<Item = [Point; 2]> {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// Twice the area of a triangle; positive if it turns left.
pub(super) fn turn(a: Point, b: Point, c: Point) -> f64 {
    (b - a).perp(&(c - b))
}

/// The polygon with each side moved outwards by `padding`. Corners sharper than a right angle are cut square.
pub(super) fn padded(corners: &[Point], padding: f64) -> Vec<Point> {
    let outward = |along: Vector2<f64>| Vector2::new(along.y, -along.x);
    let mut padded = Vec::with_capacity(corners.len());
    for (index, &corner) in corners.iter().enumerate() {
        let arriving = (corner - corners[(index + corners.len() - 1) % corners.len()]).normalize();
        let leaving = (corners[(index + 1) % corners.len()] - corner).normalize();
        let cosine = arriving.dot(&leaving);
        if cosine < -1e-9 && arriving.perp(&leaving) > 0.0 && padding > 0.0 {
            let overshoot = libm::tan(libm::acos(cosine.max(-1.0)) / 4.0);
            padded.push(corner + (outward(arriving) + arriving * overshoot) * padding);
            padded.push(corner + (outward(leaving) - leaving * overshoot) * padding);
        } else {
            padded.push(corner + outward(arriving + leaving) * (padding / (1.0 + cosine).max(0.1)));
        }
    }
    padded
}

/// Clips ears, then joins neighbours wherever the join is convex (Hertel and Mehlhorn).
pub(super) fn pieces(corners: &[Point]) -> Vec<ConvexPiece> {
    let is_convex = |ring: &[Point]| (0..ring.len()).all(|index| turn_at(ring, index) >= -1e-12);
    let (mut ring, mut pieces) = (corners.to_vec(), Vec::new());
    while !is_convex(&ring)
        && let Some(tip) = (0..ring.len()).find(|&tip| is_ear(&ring, tip))
    {
        pieces.push(triangle_at(&ring, tip).to_vec());
        ring.remove(tip);
    }
    pieces.push(ring);

    let mut joined: Vec<Vec<Point>> = Vec::new();
    while let Some(piece) = pieces.pop() {
        let join = joined.iter_mut().find_map(|other| Some((union(other, &piece).filter(|it| is_convex(it))?, other)));
        match join {
            Some((both, other)) => *other = both,
            None => joined.push(piece),
        }
    }
    joined.into_iter().map(ConvexPiece).collect()
}

fn triangle_at(ring: &[Point], tip: usize) -> [Point; 3] {
    [ring.len() - 1, 0, 1].map(|offset| ring[(tip + offset) % ring.len()])
}

fn turn_at(ring: &[Point], tip: usize) -> f64 {
    let [a, b, c] = triangle_at(ring, tip);
    turn(a, b, c)
}

fn is_ear(ring: &[Point], tip: usize) -> bool {
    let triangle = triangle_at(ring, tip);
    let is_inside = |point: &Point| sides(&triangle).all(|[from, to]| turn(from, to, *point) >= -1e-12);
    turn_at(ring, tip) > 1e-12 && !ring.iter().filter(|corner| !triangle.contains(corner)).any(is_inside)
}

/// Two polygons as one, if they share a side.
fn union(one: &[Point], other: &[Point]) -> Option<Vec<Point>> {
    let (in_one, in_other) = sides(one)
        .enumerate()
        .find_map(|(index, [from, to])| Some((index, sides(other).position(|side| side == [to, from])?)))?;
    let after = |(ring, side): (&[Point], usize)| -> Vec<Point> {
        (1..ring.len()).map(|step| ring[(side + step) % ring.len()]).collect()
    };
    Some([(one, in_one), (other, in_other)].map(after).concat())
}

/// The lowest and the highest corner of the box around some points.
pub(crate) fn bounds(points: impl Iterator<Item = Point>) -> Option<[Point; 2]> {
    points.map(|point| [point; 2]).reduce(|[low, high], [point, _]| [low.inf(&point), high.sup(&point)])
}

/// The part of a convex polygon within a box (Sutherland and Hodgman).
pub(crate) fn clipped(corners: &[Point], [low, high]: [Point; 2]) -> Vec<Point> {
    let mut corners = corners.to_vec();
    for (axis, edge, inward) in [(0, low.x, 1.0), (0, high.x, -1.0), (1, low.y, 1.0), (1, high.y, -1.0)] {
        let mut kept = Vec::with_capacity(corners.len() + 1);
        for [from, to] in sides(&corners) {
            let [depth, next] = [from, to].map(|corner| (corner[axis] - edge) * inward);
            kept.extend((depth >= 0.0).then_some(from));
            kept.extend((depth * next < 0.0).then(|| from.lerp(&to, depth / (depth - next))));
        }
        corners = kept;
    }
    corners
}

pub(crate) fn area(corners: &[Point]) -> f64 {
    sides(corners).map(|[from, to]| turn(corners[0], from, to)).sum::<f64>() / 2.0
}
