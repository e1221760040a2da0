//! The tree that a search grows from its start, and reading a route back from it.

use std::iter::successors;

use super::{Route, StateTable};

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

/// The route from the root to `end`, which costs `cost`.
pub(super) fn route_to<S: Clone>(tree: &impl StateTable<S, Node<S>>, end: S, cost: f64) -> Route<S> {
    let mut states: Vec<S> = successors(Some(end), |state| tree.get(state)?.parent.clone()).collect();
    states.reverse();
    Route { states, cost }
}
