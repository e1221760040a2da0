//! A*, Dijkstra, weighted A* and greedy search: one loop with four priorities.

use std::ops::ControlFlow;

use super::frontier::{Frontier, Priority};
use super::tree::route;
use super::{Outcome, Scores, SearchSpace};

/// Finds a cheapest route, provided that `estimate` never exceeds the true cost from a state to a goal.
///
/// The estimate need not be consistent: a state is reopened when a cheaper way to it turns up.
///
/// ```
/// use gridway::search::{Graph, astar, unwatched};
///
/// let graph = Graph::from_iter([(0, 3, 5.0), (0, 1, 1.0), (1, 3, 2.0)]);
/// let route = astar(&graph, 0, |&at| at == 3, |&at| f64::from(3 - at), unwatched).route().unwrap();
/// assert_eq!((route.states, route.cost), (vec![0, 1, 3], 3.0));
/// ```
pub fn astar<P: SearchSpace>(
    space: &P,
    start: P::State,
    is_goal: impl FnMut(&P::State) -> bool,
    estimate: impl Fn(&P::State) -> f64,
    watch: impl FnMut(&P::State, Scores) -> ControlFlow<()>,
) -> Outcome<P::State> {
    best_first(space, start, is_goal, estimate, Priority::ASTAR, watch)
}

/// Finds a cheapest route to the nearest state that passes `is_goal`.
///
/// ```
/// use gridway::search::{Graph, dijkstra, unwatched};
///
/// let graph = Graph::from_iter([("hall", "dock 1", 9.0), ("hall", "lab", 2.0), ("lab", "dock 2", 3.0)]);
/// let route = dijkstra(&graph, "hall", |room| room.starts_with("dock"), unwatched).route().unwrap();
/// assert_eq!(route.states, ["hall", "lab", "dock 2"]);
/// ```
pub fn dijkstra<P: SearchSpace>(
    space: &P,
    start: P::State,
    is_goal: impl FnMut(&P::State) -> bool,
    watch: impl FnMut(&P::State, Scores) -> ControlFlow<()>,
) -> Outcome<P::State> {
    astar(space, start, is_goal, |_| 0.0, watch)
}

/// Finds a route of at most `weight` (1 or more) times the least cost, provided that `estimate` is consistent:
/// 0 at a goal, and falling by no more than a move's cost along each move.
///
/// ```
/// use gridway::search::{Graph, unwatched, weighted_astar};
///
/// let graph = Graph::from_iter([(0, 3, 4.0), (0, 1, 1.0), (1, 3, 2.0)]);
/// let route = weighted_astar(&graph, 0, |&at| at == 3, |&at| f64::from(3 - at), 2.0, unwatched).route().unwrap();
/// assert_eq!(route.cost, 4.0); // The least is 3.
/// ```
pub fn weighted_astar<P: SearchSpace>(
    space: &P,
    start: P::State,
    is_goal: impl FnMut(&P::State) -> bool,
    estimate: impl Fn(&P::State) -> f64,
    weight: f64,
    watch: impl FnMut(&P::State, Scores) -> ControlFlow<()>,
) -> Outcome<P::State> {
    best_first(space, start, is_goal, estimate, Priority { g_weight: 1.0, h_weight: weight }, watch)
}

/// Finds some route, always going on from the state that looks nearest to a goal.
///
/// ```
/// use gridway::search::{Graph, greedy, unwatched};
///
/// let graph = Graph::from_iter([(0, 3, 50.0), (0, 1, 1.0), (1, 3, 2.0)]);
/// let route = greedy(&graph, 0, |&at| at == 3, |&at| f64::from(3 - at), unwatched).route().unwrap();
/// assert_eq!(route.cost, 50.0);
/// ```
pub fn greedy<P: SearchSpace>(
    space: &P,
    start: P::State,
    is_goal: impl FnMut(&P::State) -> bool,
    estimate: impl Fn(&P::State) -> f64,
    watch: impl FnMut(&P::State, Scores) -> ControlFlow<()>,
) -> Outcome<P::State> {
    best_first(space, start, is_goal, estimate, Priority { g_weight: 0.0, h_weight: 1.0 }, watch)
}

fn best_first<P: SearchSpace>(
    space: &P,
    start: P::State,
    mut is_goal: impl FnMut(&P::State) -> bool,
    estimate: impl Fn(&P::State) -> f64,
    priority: Priority,
    mut watch: impl FnMut(&P::State, Scores) -> ControlFlow<()>,
) -> Outcome<P::State> {
    let mut frontier = Frontier::new(space.table(), start, estimate, priority);
    while let Some((state, scores)) = frontier.pop() {
        if watch(&state, scores).is_break() {
            return Outcome::Stopped;
        }
        if is_goal(&state) {
            return Outcome::Found(route(space, frontier.ancestry(state)));
        }
        space.moves(&state, |next, cost| {
            frontier.offer(&state, &next, scores.g + cost);
        });
    }
    Outcome::Exhausted
}
