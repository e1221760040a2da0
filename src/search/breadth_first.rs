//! Breadth-first search.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use super::tree::{Node, ancestry, route};
use super::{Outcome, Scores, SearchSpace, StateTable};

/// Finds a route of the fewest steps, whatever they cost.
///
/// ```
/// use gridway::search::{Graph, bfs, unwatched};
///
/// let graph = Graph::from_iter([('a', 'b', 1.0), ('b', 'c', 1.0), ('a', 'c', 9.0)]);
/// assert_eq!(bfs(&graph, 'a', |&at| at == 'c', unwatched).route().unwrap().states, ['a', 'c']);
/// ```
pub fn bfs<P: SearchSpace>(
    space: &P,
    start: P::State,
    mut is_goal: impl FnMut(&P::State) -> bool,
    mut watch: impl FnMut(&P::State, Scores) -> ControlFlow<()>,
) -> Outcome<P::State> {
    let mut tree = space.table::<Node<P::State>>();
    tree.get_mut(&start).g = 0.0;
    let mut queue = VecDeque::from([(start, 0.0)]);
    while let Some((state, g)) = queue.pop_front() {
        if watch(&state, Scores::uninformed(g)).is_break() {
            return Outcome::Stopped;
        }
        if is_goal(&state) {
            return Outcome::Found(route(space, ancestry(&tree, state)));
        }
        space.moves(&state, |next, cost| {
            let node = tree.get_mut(&next);
            if !node.is_reached() {
                node.attach(&state, g + cost);
                queue.push_back((next, node.g));
            }
        });
    }
    Outcome::Exhausted
}
