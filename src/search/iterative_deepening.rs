//! Depth-first search under a rising limit.

use std::ops::ControlFlow;

use super::tree::{Node, ancestry, route};
use super::{Outcome, Scores, SearchSpace, StateTable};

/// After this many rounds, the states at the limit become the roots of the rounds that follow.
const ROUNDS_PER_ROOT: u32 = 12;

/// Finds a route of the fewest steps, and ends when a round reaches nothing new.
///
/// The textbook form takes exponential time on a grid. This one remembers the tree, so that a round visits a
/// state once, and every twelve rounds it moves its roots out to the limit, so that no state is visited in
/// more than thirteen rounds. The price is memory for each state reached.
///
/// ```
/// use gridway::search::{Graph, Outcome, iddfs, unwatched};
///
/// let ring = Graph::from_iter([('a', 'b', 1.0), ('b', 'c', 1.0), ('c', 'a', 1.0)]);
/// assert_eq!(iddfs(&ring, 'a', |&at| at == 'c', unwatched).route().unwrap().states, ['a', 'b', 'c']);
/// assert_eq!(iddfs(&ring, 'a', |&at| at == 'z', unwatched), Outcome::Exhausted);
/// ```
pub fn iddfs<P: SearchSpace>(
    space: &P,
    start: P::State,
    mut is_goal: impl FnMut(&P::State) -> bool,
    mut watch: impl FnMut(&P::State, Scores) -> ControlFlow<()>,
) -> Outcome<P::State> {
    let mut tree = space.table::<Node<P::State>>();
    tree.get_mut(&start).g = 0.0;
    let mut roots = vec![(start, 0.0, 0)];
    for limit in 0.. {
        let mut stack = roots.clone();
        let mut at_limit = Vec::new();
        while let Some((state, g, depth)) = stack.pop() {
            if watch(&state, Scores::uninformed(g)).is_break() {
                return Outcome::Stopped;
            }
            if depth == limit {
                if is_goal(&state) {
                    return Outcome::Found(route(space, ancestry(&tree, state)));
                }
                at_limit.push((state, g, depth));
                continue;
            }
            space.moves(&state, |next, cost| {
                let node = tree.get_mut(&next);
                // Earlier rounds reached everything shallower, so a first sighting is at the least depth.
                if !node.is_reached() {
                    node.attach(&state, g + cost);
                }
                if node.mark != limit && node.parent.as_ref() == Some(&state) {
                    node.mark = limit;
                    stack.push((next, node.g, depth + 1));
                }
            });
        }
        if at_limit.is_empty() {
            break;
        }
        if limit % ROUNDS_PER_ROOT == 0 {
            roots = at_limit;
        }
    }
    Outcome::Exhausted
}
