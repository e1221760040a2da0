//! The tree that a search grows from its start, and reading a route back from it.

use std::iter::successors;

use super::{Route, SearchSpace, StateTable};

/// A state's place in the tree.
#[derive(Clone)]
pub(super) struct Node<S> {
    pub g: f64,
    pub parent: Option<S>,
    /// The last round in which the state was visited; 0 for none. Only iterative deepening has more than one.
    pub mark: u32,
}

impl<S> Default for Node<S> {
    fn default() -> Self {
        Self { g: f64::INFINITY, parent: None, mark: 0 }
    }
}

impl<S: Clone> Node<S> {
    pub fn is_reached(&self) -> bool {
        self.g.is_finite()
    }

    pub fn attach(&mut self, parent: &S, g: f64) {
        self.parent = Some(parent.clone());
        self.g = g;
    }
}

/// The states from `end` back to the root.
pub(super) fn ancestry<S: Clone>(tree: &impl StateTable<S, Node<S>>, end: S) -> Vec<S> {
    successors(Some(end), |state| tree.get(state)?.parent.clone()).collect()
}

/// The route along `states`, which are given last first.
///
/// The moves are priced again: a node's `g` is out of date if a cheaper way to an ancestor was found after it.
pub(super) fn route<P: SearchSpace>(space: &P, mut states: Vec<P::State>) -> Route<P::State> {
    states.reverse();
    let cost = states.windows(2).fold(0.0, |sum, pair| {
        let mut cheapest = f64::INFINITY;
        space.moves(&pair[0], |next, cost| {
            if next == pair[1] {
                cheapest = cheapest.min(cost);
            }
        });
        sum + cheapest
    });
    Route { states, cost }
}
