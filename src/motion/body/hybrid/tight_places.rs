//! Where a tree that has stopped growing may have missed a way on.
//!
//! Looking closely everywhere would take seconds in a hall. But a way out of the hall must begin at a gate: a place
//! where the pivot's disc could go on from the floor that the tree covers to the other end. A small tree is cheap to
//! look at whole, and may be stuck only for want of room to turn.

use rustc_hash::FxHashSet;

use super::tree::{Ground, PoseNode};
use crate::cost::{CostGrid, LETHAL};
use crate::map::{Cell, Region};
use crate::path::{GridPoint, GridPose, cell_of};
use crate::search::Components;

/// A tree that covers no more squares than this is looked at whole.
const FEW_SQUARES: usize = 40;

/// Squares of the floor, each about the size of the robot's manoeuvres.
#[derive(Default)]
pub(super) struct TightPlaces {
    side: f64,
    squares: FxHashSet<Cell>,
}

impl TightPlaces {
    pub fn around(ground: Ground, nodes: &[PoseNode], other_end: &GridPose) -> Self {
        let mut places = Self {
            side: ground.pricing.driving.easy_radius.min(2.0 * ground.pricing.gauge.body.reach).max(3.0),
            ..Self::default()
        };
        let covered: FxHashSet<Cell> = nodes.iter().map(|node| places.square(node.pose.at)).collect();
        let centres: Vec<Cell> = match covered.len() <= FEW_SQUARES {
            true => covered.into_iter().collect(),
            false => {
                let ends = [nodes[0].pose.at, other_end.at];
                gates(ground, nodes, other_end).into_iter().chain(ends).map(|place| places.square(place)).collect()
            }
        };
        places.squares = centres.into_iter().flat_map(|square| Region::from(square).grown(2).cells()).collect();
        places
    }

    pub fn contains(&self, place: GridPoint) -> bool {
        self.squares.contains(&self.square(place))
    }

    fn square(&self, place: GridPoint) -> Cell {
        cell_of(place / self.side)
    }
}

fn gates(Ground { pricing, guide, .. }: Ground, nodes: &[PoseNode], other_end: &GridPose) -> Vec<GridPoint> {
    let (body, geometry) = (&pricing.gauge.body, guide.geometry());
    // No wider than the pivot's disc, so that a patch never reaches through a wall.
    let side = (body.pivot_radius as i32).max(1);
    let patch_of = |node: &PoseNode| {
        let Cell { x, y } = cell_of(node.pose.place(body.pivot));
        Cell::new(x.div_euclid(side) * side, y.div_euclid(side) * side)
    };
    let corners: FxHashSet<Cell> = nodes.iter().map(patch_of).collect();
    let patches = || corners.iter().map(|&corner| Region::new(corner, side, side).grown(side));
    let mut costs = guide.costs().to_vec();
    for patch in patches().map(|patch| patch.intersection(geometry.bounds())).filter(|patch| !patch.is_empty()) {
        patch.rows().for_each(|y| costs[geometry.row_span(patch, y)].fill(LETHAL));
    }
    let rest = CostGrid::from_costs(*geometry, costs);
    let mut near_end = Region::from(cell_of(other_end.place(body.pivot))).grown(1).cells();
    let Some(end) = near_end.find(|&cell| rest.is_passable(cell)) else { return Vec::new() };
    let mut components = Components::new(&rest);
    let mut beyond = components.reachable(&rest, end);
    let is_gate = |patch: &Region| {
        let Region { min, end } = patch.grown(1);
        let across = (min.x..end.x).flat_map(|x| [Cell::new(x, min.y), Cell::new(x, end.y - 1)]);
        across
            .chain((min.y..end.y).flat_map(|y| [Cell::new(min.x, y), Cell::new(end.x - 1, y)]))
            .any(|cell| beyond.contains(cell))
    };
    let centre =
        |patch: Region| GridPoint::new((patch.min.x + patch.end.x).into(), (patch.min.y + patch.end.y).into()) / 2.0;
    patches().filter(is_gate).map(centre).collect()
}
