//! The poses that can be reached from the start, or from which the goal can be.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::lattice::{Bins, Level, OPEN, USUAL, sector, square};
use super::tight_places::TightPlaces;
use crate::cost::CostGrid;
use crate::motion::body::moves::Move;
use crate::motion::body::pricing::Pricing;
use crate::path::{GridPose, cell_of};
use crate::search::tiled::TiledSearch;

/// How far the estimate is inflated.
const HASTE: f32 = 1.5;
/// The headings that are told apart when looking for the other tree.
const MEETING_SECTORS: f64 = 8.0;
const NONE: u32 = u32::MAX;

/// Which end a tree grows from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TreeEnd {
    Start,
    Goal,
}

pub(super) struct PoseNode {
    pub pose: GridPose,
    /// The move between it and its parent, as the robot would drive it.
    pub step: Move,
    pub cost: f32,
    remaining: f32,
    gap: f32,
    /// Its own index for a root.
    parent: u32,
    /// The node before it in its meeting square.
    neighbour: u32,
    /// The finest level that it has been stepped from at.
    level: u8,
}

/// A step that is not checked yet.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Shoot {
    /// The bits of a positive `f32`, which order as it does.
    estimate: u32,
    parent: u32,
    level: u8,
    primitive: u8,
}

/// What both trees grow by.
#[derive(Clone, Copy)]
pub(super) struct Ground<'a> {
    pub pricing: &'a Pricing<'a>,
    pub levels: &'a [Level],
    /// The pivot's costs.
    pub guide: &'a CostGrid,
}

pub(super) struct PoseTree<'a> {
    ground: Ground<'a>,
    side: TreeEnd,
    /// Knows the pivot's cost from any cell to the other end.
    pub field: &'a mut TiledSearch,
    pub nodes: Vec<PoseNode>,
    shoots: BinaryHeap<Reverse<Shoot>>,
    taken: Bins,
    /// The newest node in each meeting square and sector.
    squares: FxHashMap<u64, u32>,
    /// Where, and how finely, it looks closer than usual.
    tight: TightPlaces,
    fineness: usize,
}

impl<'a> PoseTree<'a> {
    pub fn new(ground: Ground<'a>, side: TreeEnd, field: &'a mut TiledSearch) -> Self {
        Self {
            ground,
            side,
            field,
            nodes: Vec::with_capacity(512),
            shoots: BinaryHeap::with_capacity(1024),
            taken: Bins::default(),
            squares: FxHashMap::with_capacity_and_hasher(128, Default::default()),
            tight: TightPlaces::default(),
            fineness: USUAL,
        }
    }

    pub fn waiting(&self) -> usize {
        self.shoots.len()
    }

    /// Adds a pose that is clear, and returns its node. One that the tree as good as has is `None` unless it `must` be.
    pub fn add_root(&mut self, pose: GridPose, cost: f64, must: bool) -> Option<usize> {
        if !self.taken.insert(self.ground.levels[USUAL].bin(USUAL, &pose)) && !must {
            return None;
        }
        let (index, gap) = (self.nodes.len(), self.ground.pricing.gauge.room(&pose).gap);
        let remaining = self.remaining(&pose).or(self.nodes.first().map(|root| root.remaining)).unwrap_or_default();
        self.add(PoseNode {
            pose,
            step: Move::NONE,
            cost: cost as f32,
            remaining,
            gap,
            parent: index as u32,
            neighbour: NONE,
            level: 0,
        });
        self.shoot_from(index, USUAL);
        Some(index)
    }

    /// Takes the most promising step, and returns its node if it is clear and new.
    pub fn grow(&mut self) -> Option<usize> {
        let Reverse(Shoot { parent, level, primitive, .. }) = self.shoots.pop()?;
        let (Ground { pricing, levels, .. }, from, level) =
            (self.ground, &self.nodes[parent as usize], usize::from(level));
        let primitive = &levels[level].primitives[usize::from(primitive)];
        let (step, pose) = (primitive.step, from.pose.then(&primitive.displacements[self.side as usize]));
        let bin = levels[level].bin(level, &pose);
        if self.taken.contains(bin) {
            return None;
        }
        let Some(passage) =
            pricing.pass(&from.pose, from.gap, if self.side == TreeEnd::Start { step } else { step.times(-1.0) })
        else {
            // Shorter steps may get nearer to whatever this one ran into.
            if usize::from(from.level) == OPEN {
                self.shoot_from(parent as usize, USUAL);
            }
            return None;
        };
        self.taken.insert(bin);
        let added = pricing.driving.step_effort(from.step, step) + pricing.driving.travel(step) * passage.mean_toll;
        let (cost, inherited) = (from.cost + added as f32, from.remaining);
        let remaining = self.remaining(&pose).unwrap_or(inherited);
        let index = self.nodes.len();
        self.add(PoseNode { pose, step, cost, remaining, gap: passage.last_gap, parent, neighbour: NONE, level: 0 });
        self.shoot_from(index, self.level_for(index));
        Some(index)
    }

    /// Once there is nothing left to try, looks closer at the tight places, down to the level `finest`. Returns false
    /// if that has been done already.
    pub fn look_closer(&mut self, finest: usize, other_end: &GridPose) -> bool {
        self.tight.update(self.ground, &self.nodes, other_end);
        for fineness in USUAL + 1..=finest.min(self.ground.levels.len() - 1) {
            self.fineness = fineness;
            for index in 0..self.nodes.len() {
                let level = self.level_for(index);
                if level > self.nodes[index].level.into() {
                    self.shoot_from(index, level);
                }
            }
            if self.waiting() > 0 {
                return true;
            }
        }
        self.fineness = USUAL;
        false
    }

    /// The newest nodes that lie and face about as `pose` does.
    pub fn near(&self, pose: &GridPose) -> impl Iterator<Item = usize> + use<'_, 'a> {
        let before = |&index: &u32| Some(self.nodes[index as usize].neighbour).filter(|&index| index != NONE);
        std::iter::successors(self.squares.get(&self.square(pose)).copied(), before).map(|index| index as usize)
    }

    /// A node, its parent, and so on to its root.
    pub fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&index| {
            Some(self.nodes[index].parent as usize).filter(|&parent| parent != index)
        })
    }

    pub fn is_looking_closely(&self) -> bool {
        self.fineness > USUAL
    }

    fn add(&mut self, node: PoseNode) {
        let neighbour = self.squares.insert(self.square(&node.pose), self.nodes.len() as u32).unwrap_or(NONE);
        self.nodes.push(PoseNode { neighbour, ..node });
    }

    fn square(&self, pose: &GridPose) -> u64 {
        sector(pose.yaw, MEETING_SECTORS) << 44 | square(pose, (0.6 * self.ground.pricing.driving.easy_radius).recip())
    }

    fn remaining(&mut self, pose: &GridPose) -> Option<f32> {
        self.field.cost_to_go(self.ground.guide, cell_of(pose.place(self.ground.pricing.gauge.body.pivot)))
    }

    fn level_for(&self, index: usize) -> usize {
        let PoseNode { pose, gap, .. } = &self.nodes[index];
        let levels = (USUAL..=self.fineness).take_while(|&level| *gap < self.ground.levels[level].below_gap);
        levels.last().map_or(OPEN, |level| if level > USUAL && self.tight.contains(pose.at) { level } else { USUAL })
    }

    fn shoot_from(&mut self, parent: usize, level: usize) {
        let Ground { pricing, levels, .. } = self.ground;
        self.nodes[parent].level = level as u8;
        let PoseNode { pose: from, step: last, cost, remaining: inherited, gap, .. } = self.nodes[parent];
        let toll = f64::from(pricing.toll(&from, gap));
        for (primitive, next) in (0..).zip(&levels[level].primitives) {
            let pose = from.then(&next.displacements[self.side as usize]);
            if self.taken.contains(levels[level].bin(level, &pose)) {
                continue;
            }
            let added = pricing.driving.step_effort(last, next.step) + pricing.driving.travel(next.step) * toll;
            let estimate = cost + added as f32 + HASTE * self.remaining(&pose).unwrap_or(inherited);
            self.shoots.push(Reverse(Shoot {
                estimate: estimate.to_bits(),
                parent: parent as u32,
                level: level as u8,
                primitive,
            }));
        }
    }
}
