//! A* from both ends at once.

use std::ops::ControlFlow;

use super::frontier::{Frontier, Priority};
use super::tree::route;
use super::{Outcome, Reversible, Scores};

/// Finds a cheapest route, provided that `estimate(a, b)` never exceeds the true cost from `a` to `b`.
///
/// The first meeting of the two searches may be a dear one, so they go on until one has nothing left that
/// could beat the best meeting. The watcher sees the expansions of both, each with the scores of its own side.
///
/// ```
/// use gridway::search::{Graph, bidirectional, unwatched};
///
/// // The searches meet at `m` first.
/// let graph = Graph::from_iter([('s', 'm', 5.0), ('m', 'g', 5.0), ('s', 'a', 3.0), ('a', 'b', 3.0), ('b', 'g', 3.0)]);
/// let route = bidirectional(&graph, 's', 'g', |_, _| 0.0, unwatched).route().unwrap();
/// assert_eq!(route.states, ['s', 'a', 'b', 'g']);
/// ```
pub fn bidirectional<P: Reversible>(
    space: &P,
    start: P::State,
    goal: P::State,
    estimate: impl Fn(&P::State, &P::State) -> f64,
    mut watch: impl FnMut(&P::State, Scores) -> ControlFlow<()>,
) -> Outcome<P::State> {
    let mut forward = Frontier::new(space.table(), start.clone(), |at: &_| estimate(at, &goal), Priority::ASTAR);
    let mut backward = Frontier::new(space.table(), goal.clone(), |at: &_| estimate(&start, at), Priority::ASTAR);
    let (mut least, mut meeting) = (backward.cost_to(&start), start.clone());
    loop {
        let forwards = forward.waiting() <= backward.waiting();
        let next = if forwards { forward.pop() } else { backward.pop() };
        let Some((state, scores)) = next.filter(|(_, scores)| scores.f < least) else { break };
        if watch(&state, scores).is_break() {
            return Outcome::Stopped;
        }
        let visit = |next: P::State, cost: f64| {
            let g = scores.g + cost;
            let rest = if forwards {
                forward.offer(&state, &next, g).then(|| backward.cost_to(&next))
            } else {
                backward.offer(&state, &next, g).then(|| forward.cost_to(&next))
            };
            if let Some(rest) = rest.filter(|rest| g + rest < least) {
                (least, meeting) = (g + rest, next);
            }
        };
        if forwards { space.moves(&state, visit) } else { space.moves_into(&state, visit) }
    }
    if least.is_infinite() {
        return Outcome::Exhausted;
    }
    let from_goal = backward.ancestry(meeting.clone()).into_iter().skip(1).rev();
    Outcome::Found(route(space, from_goal.chain(forward.ancestry(meeting)).collect()))
}
