//! The open list and the tree of one best-first search.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::tree::{Node, ancestry};
use super::{Scores, StateTable};

/// A route must be cheaper by more than rounding error to replace another, or noise would reopen states.
const IMPROVEMENT: f64 = 1.0 - 1e-12;
/// The low bits of a priority that are ignored, so that sums which differ by rounding error tie.
const NOISE_BITS: u32 = 14;

/// What tells the best-first searches apart: `f = g_weight * g + h_weight * h`.
#[derive(Clone, Copy)]
pub(super) struct Priority {
    pub g_weight: f64,
    pub h_weight: f64,
}

impl Priority {
    pub const ASTAR: Self = Self { g_weight: 1.0, h_weight: 1.0 };

    fn scores(self, g: f64, h: f64) -> Scores {
        Scores { f: self.g_weight * g + self.h_weight * h, g, h }
    }

    /// An inflated estimate finds cheaper ways to most states, and following them all costs more than A* does.
    fn reopens(self) -> bool {
        self.h_weight <= self.g_weight
    }
}

struct Entry<S> {
    /// The bits of `f`, which order as the number does.
    key: u64,
    g: f64,
    state: S,
}

impl<S> Ord for Entry<S> {
    /// The heap yields the least `f`, and among equals the state furthest along.
    fn cmp(&self, other: &Self) -> Ordering {
        (other.key, self.g.to_bits()).cmp(&(self.key, other.g.to_bits()))
    }
}

impl<S> PartialOrd for Entry<S> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<S> PartialEq for Entry<S> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<S> Eq for Entry<S> {}

pub(super) struct Frontier<S, T, H> {
    open: BinaryHeap<Entry<S>>,
    tree: T,
    estimate: H,
    priority: Priority,
}

impl<S: Clone, T: StateTable<S, Node<S>>, H: Fn(&S) -> f64> Frontier<S, T, H> {
    pub fn new(mut tree: T, start: S, estimate: H, priority: Priority) -> Self {
        tree.get_mut(&start).g = 0.0;
        Self { open: BinaryHeap::from([Entry { key: 0, g: 0.0, state: start }]), tree, estimate, priority }
    }

    /// Takes the most promising state, skipping entries that a cheaper route has made stale.
    pub fn pop(&mut self) -> Option<(S, Scores)> {
        loop {
            let Entry { g, state, .. } = self.open.pop()?;
            let node = self.tree.get_mut(&state);
            if g <= node.g {
                node.mark = 1;
                let scores = self.priority.scores(g, (self.estimate)(&state));
                return Some((state, scores));
            }
        }
    }

    /// Offers a route of cost `g` to `state` through `parent`, and says whether it was taken.
    #[inline]
    pub fn offer(&mut self, parent: &S, state: &S, g: f64) -> bool {
        let node = self.tree.get_mut(state);
        let taken = g < node.g * IMPROVEMENT && (node.mark == 0 || self.priority.reopens());
        if taken {
            node.attach(parent, g);
            let f = self.priority.scores(g, (self.estimate)(state)).f.max(0.0);
            self.open.push(Entry { key: f.to_bits() >> NOISE_BITS, g, state: state.clone() });
        }
        taken
    }

    /// The cost of the best route known to a state; infinite if there is none.
    pub fn cost_to(&self, state: &S) -> f64 {
        self.tree.get(state).map_or(f64::INFINITY, |node| node.g)
    }

    pub fn ancestry(&self, state: S) -> Vec<S> {
        ancestry(&self.tree, state)
    }

    pub fn waiting(&self) -> usize {
        self.open.len()
    }
}
