//! How a problem is described to a search, and what the search answers.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::ControlFlow;

/// States, and the moves between them.
///
/// ```
/// use gridway::search::{SearchSpace, bfs, unwatched};
///
/// /// From a number, add one or double it.
/// struct Arithmetic;
///
/// impl SearchSpace for Arithmetic {
///     type State = u32;
///
///     fn moves(&self, &from: &u32, mut visit: impl FnMut(u32, f64)) {
///         visit(from + 1, 1.0);
///         visit(from * 2, 1.0);
///     }
/// }
///
/// let route = bfs(&Arithmetic, 1, |&number| number == 10, unwatched).route().unwrap();
/// assert_eq!(route.states, [1, 2, 4, 5, 10]);
/// ```
pub trait SearchSpace {
    /// What the search goes from and to.
    type State: Clone + Eq + Hash;

    /// Calls `visit` with each state one move on from `from` and the move's cost, which is finite and not negative.
    fn moves(&self, from: &Self::State, visit: impl FnMut(Self::State, f64));

    /// Empty storage for what a search notes about each state: a hash map, unless the space knows better.
    fn table<V: Clone + Default>(&self) -> impl StateTable<Self::State, V> {
        HashMap::new()
    }
}

/// A space whose moves can also be followed backwards.
pub trait Reversible: SearchSpace {
    /// Calls `visit` with each state that has a move to `to`, and that move's cost.
    fn moves_into(&self, to: &Self::State, visit: impl FnMut(Self::State, f64));
}

/// A value for each state, which starts as the default.
pub trait StateTable<S, V> {
    /// The value; `None` stands for the default.
    fn get(&self, state: &S) -> Option<&V>;
    /// The value, to be changed.
    fn get_mut(&mut self, state: &S) -> &mut V;
}

impl<S: Clone + Eq + Hash, V: Default> StateTable<S, V> for HashMap<S, V> {
    fn get(&self, state: &S) -> Option<&V> {
        HashMap::get(self, state)
    }

    fn get_mut(&mut self, state: &S) -> &mut V {
        self.entry(state.clone()).or_default()
    }
}

/// A weighted graph, collected from `(from, to, cost)` for each one-way edge.
#[derive(Clone, Debug)]
pub struct Graph<S> {
    outgoing: HashMap<S, Vec<(S, f64)>>,
    incoming: HashMap<S, Vec<(S, f64)>>,
}

impl<S: Clone + Eq + Hash> FromIterator<(S, S, f64)> for Graph<S> {
    fn from_iter<I: IntoIterator<Item = (S, S, f64)>>(edges: I) -> Self {
        let mut graph = Self { outgoing: HashMap::new(), incoming: HashMap::new() };
        for (from, to, cost) in edges {
            graph.outgoing.entry(from.clone()).or_default().push((to.clone(), cost));
            graph.incoming.entry(to).or_default().push((from, cost));
        }
        graph
    }
}

impl<S: Clone + Eq + Hash> SearchSpace for Graph<S> {
    type State = S;

    fn moves(&self, from: &S, mut visit: impl FnMut(S, f64)) {
        self.outgoing.get(from).into_iter().flatten().for_each(|(to, cost)| visit(to.clone(), *cost));
    }
}

impl<S: Clone + Eq + Hash> Reversible for Graph<S> {
    fn moves_into(&self, to: &S, mut visit: impl FnMut(S, f64)) {
        self.incoming.get(to).into_iter().flatten().for_each(|(from, cost)| visit(from.clone(), *cost));
    }
}

/// The states from the start to the goal, both included, and the sum of the moves' costs.
#[derive(Clone, Debug, PartialEq)]
pub struct Route<S> {
    /// In the order of travel.
    pub states: Vec<S>,
    /// In the unit of the moves' costs.
    pub cost: f64,
}

/// How a search ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome<S> {
    /// A goal was reached.
    Found(Route<S>),
    /// There is no route.
    Exhausted,
    /// The watcher stopped the search.
    Stopped,
}

impl<S> Outcome<S> {
    /// The route, if one was found.
    pub fn route(self) -> Option<Route<S>> {
        match self {
            Self::Found(route) => Some(route),
            Self::Exhausted | Self::Stopped => None,
        }
    }
}

/// What a search knows of a state as it expands it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scores {
    /// What a best-first search orders by. The other searches report `g`.
    pub f: f64,
    /// The cost of the route found to the state.
    pub g: f64,
    /// The estimate of the cost that is left; 0 in a search that uses none.
    pub h: f64,
}

impl Scores {
    pub(super) fn uninformed(g: f64) -> Self {
        Self { f: g, g, h: 0.0 }
    }
}

/// The watcher that lets a search run to its end.
pub fn unwatched<S>(_: &S, _: Scores) -> ControlFlow<()> {
    ControlFlow::Continue(())
}
