//! The thorough way: Hybrid A* from both ends at once.
//!
//! Leaving a tight spot is far easier than hitting one, so each end grows its own tree, guided by the pivot's cost to
//! the other, until a curve joins the two. Steps are long on open ground. A tree that stops growing looks closer at its
//! tight places, down to bins under a cell wide. If it still cannot grow, there is no path.

mod lattice;
mod tight_places;
mod tree;

pub(super) use self::lattice::levels;
use self::lattice::{Level, USUAL};
use self::tree::{Ground, PoseTree, TreeEnd};
use super::chain::Chain;
use super::moves::Move;
use super::pricing::{Between, Link, Pricing};
use crate::cost::CostGrid;
use crate::motion::Budget;
use crate::path::GridPose;
use crate::search::tiled::TiledSearch;
use crate::status::{Failure, Status};

/// The most poses in both trees together, which bounds the memory at some 100 MB.
const MAX_NODES: usize = 700_000;
/// The tree with less to try grows, unless it has this many times the other's nodes.
const LOPSIDED: usize = 6;
/// How many nodes of the other tree each new one tries to join, in each place where it looks.
const SUITORS: usize = 2;

/// How a search ended.
pub(super) enum Growth {
    Met(Meeting),
    /// Nothing more can be reached from the starts.
    StartsExhausted,
    /// The goals can be reached from nowhere more.
    GoalsExhausted,
    /// The trees have as many nodes as they were allowed.
    Unfinished,
}

pub(super) struct Meeting {
    /// The number of its start, counted as they were added.
    pub start: usize,
    pub chain: Chain,
}

pub(super) struct HybridSearch<'a> {
    pricing: &'a Pricing<'a>,
    from_start: PoseTree<'a>,
    from_goal: PoseTree<'a>,
    /// The node of each start.
    starts: Vec<usize>,
    /// The finest level that the goals' tree looks at.
    goal_fineness: usize,
}

impl<'a> HybridSearch<'a> {
    /// `fields` know the pivot's cost on `guide` to the goal, and to the start.
    pub fn new(
        pricing: &'a Pricing<'a>,
        levels: &'a [Level],
        guide: &'a CostGrid,
        fields: &'a mut [TiledSearch; 2],
    ) -> Self {
        let (ground, [to_goal, to_start]) = (Ground { pricing, levels, guide }, fields);
        let (from_start, from_goal) =
            (PoseTree::new(ground, TreeEnd::Start, to_goal), PoseTree::new(ground, TreeEnd::Goal, to_start));
        Self { pricing, from_start, from_goal, starts: Vec::new(), goal_fineness: usize::MAX }
    }

    pub fn add_start(&mut self, pose: GridPose, cost: f64) {
        self.starts.extend(self.from_start.add_root(pose, cost, true));
    }

    /// Adds goals, each with what it costs to end there. Makeshift ones are many, and are looked at less closely.
    pub fn add_goals(&mut self, goals: impl Iterator<Item = (GridPose, f64)>, are_makeshift: bool) {
        self.goal_fineness = if are_makeshift { USUAL + 1 } else { usize::MAX };
        for (pose, cost) in goals {
            self.from_goal.add_root(pose, cost, !are_makeshift || self.from_goal.nodes.is_empty());
        }
    }

    /// Grows the trees until they meet, one is exhausted, or they have `most` nodes.
    pub fn grow(&mut self, most: usize, budget: &mut Budget) -> Result<Growth, Failure> {
        loop {
            let counts = [&self.from_start, &self.from_goal].map(|tree| tree.nodes.len());
            if counts[0] + counts[1] >= MAX_NODES {
                return Err(Failure::new(Status::Timeout, format!("no answer within the limit of {MAX_NODES} poses")));
            }
            if counts[0] + counts[1] >= most {
                return Ok(Growth::Unfinished);
            }
            if budget.step().is_break() {
                return Err(budget.spent());
            }
            if self.from_start.waiting() == 0 && !self.from_start.look_closer(usize::MAX, &self.from_goal.nodes[0].pose)
            {
                return Ok(Growth::StartsExhausted);
            }
            if self.from_goal.waiting() == 0
                && !self.from_goal.look_closer(self.goal_fineness, &self.from_start.nodes[0].pose)
            {
                return Ok(Growth::GoalsExhausted);
            }
            let side = match () {
                () if counts[0] > LOPSIDED * counts[1] => TreeEnd::Goal,
                () if counts[1] > LOPSIDED * counts[0] || self.from_start.waiting() <= self.from_goal.waiting() => {
                    TreeEnd::Start
                }
                () => TreeEnd::Goal,
            };
            let tree = if side == TreeEnd::Start { &mut self.from_start } else { &mut self.from_goal };
            let Some(node) = tree.grow() else { continue };
            budget.expanded += 1;
            if let Some(meeting) = self.meet(side, node) {
                return Ok(Growth::Met(meeting));
            }
        }
    }

    /// The way to the pose reached from the starts that has the least `rank`, of those that have one.
    pub fn best_reached(&self, mut rank: impl FnMut(&GridPose) -> Option<f64>) -> Option<Meeting> {
        let ranked =
            self.from_start.nodes.iter().enumerate().filter_map(|(index, node)| Some((rank(&node.pose)?, index)));
        ranked.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| self.way_to(index))
    }

    /// Tries to join a new node to those of the other tree that lie a little way on.
    fn meet(&self, side: TreeEnd, node: usize) -> Option<Meeting> {
        let driving = &self.pricing.driving;
        let (own, other, ahead) = match side {
            TreeEnd::Start => (&self.from_start, &self.from_goal, driving.easy_radius),
            TreeEnd::Goal => (&self.from_goal, &self.from_start, -driving.easy_radius),
        };
        let pose = &own.nodes[node].pose;
        let is_close = own.is_looking_closely() || other.is_looking_closely();
        let reaches =
            [(1.0, true), (-1.0, driving.can_reverse), (0.4, is_close), (-0.4, is_close && driving.can_reverse)];
        let places =
            reaches.into_iter().filter(|(_, is_tried)| *is_tried).map(|(part, _)| Move::line(part * ahead).from(pose));
        let root = ((other.nodes[0].pose.at - pose.at).norm() < 2.0 * ahead.abs()).then_some(0);
        places.flat_map(|place| other.near(&place).take(SUITORS)).chain(root).find_map(|suitor| {
            let (from, to) = if side == TreeEnd::Start { (node, suitor) } else { (suitor, node) };
            let (first, second) = (&self.from_start.nodes[from], &self.from_goal.nodes[to]);
            let most =
                driving.per_cusp + 2.0 * driving.reverse_penalty.min(2.0) * (second.pose.at - first.pose.at).norm();
            let link = self.pricing.connect_within_effort(
                &first.pose,
                &second.pose,
                Between(first.step.gear(), second.step.gear()),
                most,
            )?;
            Some(self.joined(from, link, to))
        })
    }

    fn way_to(&self, node: usize) -> Meeting {
        let mut lineage: Vec<usize> = self.from_start.lineage(node).collect();
        let root = lineage.pop().unwrap_or(node);
        let mut chain = Chain::at(self.from_start.nodes[root].pose);
        for node in lineage.into_iter().rev().map(|index| &self.from_start.nodes[index]) {
            chain.push(self.pricing.link_of_clear(&chain.end(), node.step), node.pose);
        }
        Meeting { start: self.starts.iter().position(|&start| start == root).unwrap_or_default(), chain }
    }

    fn joined(&self, from: usize, link: Link, to: usize) -> Meeting {
        let (mut meeting, nodes) = (self.way_to(from), &self.from_goal.nodes);
        meeting.chain.push(link, nodes[to].pose);
        for (node, parent) in self.from_goal.lineage(to).zip(self.from_goal.lineage(to).skip(1)) {
            meeting.chain.push(self.pricing.link_of_clear(&nodes[node].pose, nodes[node].step), nodes[parent].pose);
        }
        meeting
    }
}
