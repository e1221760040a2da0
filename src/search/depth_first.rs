//! Depth-first search.

use std::mem::replace;
use std::ops::ControlFlow;

use super::tree::{Node, ancestry, route};
use super::{Outcome, Scores, SearchSpace, StateTable};

/// Finds some route in a finite space, always going on from the state seen last. It does not recurse.
///
/// ```
/// use gridway::search::{Graph, dfs, unwatched};
///
/// let chain: Graph<u32> = (0..100_000).map(|link| (link, link + 1, 1.0)).collect();
/// assert_eq!(dfs(&chain, 0, |&at| at == 100_000, unwatched).route().unwrap().cost, 100_000.0);
/// ```
pub fn dfs<P: SearchSpace>(
    space: &P,
    start: P::State,
    mut is_goal: impl FnMut(&P::State) -> bool,
    mut watch: impl FnMut(&P::State, Scores) -> ControlFlow<()>,
) -> Outcome<P::State> {
    let mut tree = space.table::<Node<P::State>>();
    tree.get_mut(&start).g = 0.0;
    let mut stack = vec![start];
    while let Some(state) = stack.pop() {
        let node = tree.get_mut(&state);
        if replace(&mut node.mark, 1) != 0 {
            continue;
        }
        let g = node.g;
        if watch(&state, Scores::uninformed(g)).is_break() {
            return Outcome::Stopped;
        }
        if is_goal(&state) {
            return Outcome::Found(route(space, ancestry(&tree, state)));
        }
        space.moves(&state, |next, cost| {
            let node = tree.get_mut(&next);
            if node.mark == 0 {
                node.attach(&state, g + cost);
                stack.push(next);
            }
        });
    }
    Outcome::Exhausted
}
