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
    /// How many nodes have been taken in, the squares that they are in, and the corners of their pivots' patches.
    seen: usize,
    covered: FxHashSet<Cell>,
    patches: FxHashSet<Cell>,
}

impl TightPlaces {
    /// Takes in the nodes that a tree has gained. Mostly they cover no new floor, and nothing changes.
    pub fn update(&mut self, ground: Ground, nodes: &[PoseNode], other_end: &GridPose) {
        let (body, known) = (&ground.pricing.gauge.body, self.covered.len() + self.patches.len());
        self.side = ground.pricing.driving.easy_radius.min(2.0 * body.reach).max(3.0);
        // No wider than the pivot's disc, so that a patch never reaches through a wall.
        let patch_side = (body.pivot_radius as i32).max(1);
        for PoseNode { pose, .. } in &nodes[std::mem::replace(&mut self.seen, nodes.len())..] {
            let Cell { x, y } = cell_of(pose.place(body.pivot));
            self.patches.insert(Cell::new(x - x.rem_euclid(patch_side), y - y.rem_euclid(patch_side)));
            self.covered.insert(self.square(pose.at));
        }
        if self.covered.len() + self.patches.len() == known {
            return;
        }
        let centres: Vec<Cell> = match self.covered.len() <= FEW_SQUARES {
            true => self.covered.iter().copied().collect(),
            false => {
                let patch = |&corner: &Cell| Region::new(corner, patch_side, patch_side).grown(patch_side);
                let gates = gates(ground.guide, self.patches.iter().map(patch), other_end.place(body.pivot));
                gates.into_iter().chain([nodes[0].pose.at, other_end.at]).map(|place| self.square(place)).collect()
            }
        };
        self.squares = centres.into_iter().flat_map(|square| Region::from(square).grown(2).cells()).collect();
    }

    pub fn contains(&self, place: GridPoint) -> bool {
        self.squares.contains(&self.square(place))
    }

    fn square(&self, place: GridPoint) -> Cell {
        cell_of(place / self.side)
    }
}

/// The centres of the patches from which the pivot could go on to `other_end`, without crossing any.
fn gates(guide: &CostGrid, patches: impl Iterator<Item = Region> + Clone, other_end: GridPoint) -> Vec<GridPoint> {
    let geometry = guide.geometry();
    let mut costs = guide.costs().to_vec();
    for patch in patches.clone().map(|patch| patch.intersection(geometry.bounds())).filter(|patch| !patch.is_empty()) {
        patch.rows().for_each(|y| costs[geometry.row_span(patch, y)].fill(LETHAL));
    }
    let rest = CostGrid::from_costs(*geometry, costs);
    let mut near_end = Region::from(cell_of(other_end)).grown(1).cells();
    let Some(end) = near_end.find(|&cell| rest.is_passable(cell)) else { return Vec::new() };
    let mut components = Components::new(&rest);
    let mut beyond = components.reachable(&rest, end);
    let is_gate = |patch: &Region| {
        let Region { min, end } = patch.grown(1);
        let across = (min.x..end.x).flat_map(|x| [Cell::new(x, min.y), Cell::new(x, end.y - 1)]);
        across
            .chain((min.y..end.y).flat_map(|y| [Cell::new(min.x, y), Cell::new(end.x - 1, y)]))
            .any(|cell| rest.is_passable(cell) && beyond.contains(cell))
    };
    let centre =
        |patch: Region| GridPoint::new((patch.min.x + patch.end.x).into(), (patch.min.y + patch.end.y).into()) / 2.0;
    patches.filter(is_gate).map(centre).collect()
}
