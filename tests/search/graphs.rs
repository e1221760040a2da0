//! Random one-way graphs, with loops, parallel edges and free moves.

use gridway::search::{Graph, Route, astar, bfs, bidirectional, dfs, dijkstra, greedy, iddfs, unwatched};
use pathfinding::prelude as oracle;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const NODES: usize = 24;
type Edge = (usize, usize, u32);

fn least_cost(edges: &[Edge], from: usize, goals: &[usize], cost: impl Fn(u32) -> u32) -> Option<f64> {
    let onward =
        |&at: &usize| edges.iter().filter(|edge| edge.0 == at).map(|edge| (edge.1, cost(edge.2))).collect::<Vec<_>>();
    oracle::dijkstra(&from, onward, |at| goals.contains(at)).map(|(_, cost)| cost.into())
}

fn follows(edges: &[Edge], route: &Route<usize>) -> bool {
    route.states.windows(2).all(|pair| edges.iter().any(|edge| [edge.0, edge.1] == pair))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_promise_holds(edges in vec((0..NODES, 0..NODES, 0..20u32), 0..90), trust in vec(0.0..=1.0, NODES), goal in 0..NODES) {
        let graph: Graph<usize> = edges.iter().map(|&(from, to, cost)| (from, to, cost.into())).collect();
        let least = least_cost(&edges, 0, &[goal], |cost| cost);
        let fewest = least_cost(&edges, 0, &[goal], |_| 1);
        // A random share of the true cost is admissible, and far from consistent.
        let between = |&a: &usize, &b: &usize| trust[(a + b) % NODES] * least_cost(&edges, a, &[b], |cost| cost).unwrap_or(500.0);
        let (estimate, is_goal) = (|at: &usize| between(at, &goal), |at: &usize| *at == goal);

        let optimal = [
            astar(&graph, 0, is_goal, estimate, unwatched).route(),
            dijkstra(&graph, 0, is_goal, unwatched).route(),
            bidirectional(&graph, 0, goal, between, unwatched).route(),
        ];
        let shallow = [bfs(&graph, 0, is_goal, unwatched).route(), iddfs(&graph, 0, is_goal, unwatched).route()];
        let any = [dfs(&graph, 0, is_goal, unwatched).route(), greedy(&graph, 0, is_goal, estimate, unwatched).route()];
        for route in &optimal {
            prop_assert_eq!(route.as_ref().map(|route| route.cost), least);
        }
        for route in &shallow {
            prop_assert_eq!(route.as_ref().map(|route| route.states.len() as f64 - 1.0), fewest);
        }
        for route in optimal.iter().chain(&shallow).chain(&any) {
            prop_assert_eq!(route.is_some(), least.is_some());
            prop_assert!(route.iter().all(|route| route.states[0] == 0 && route.states.last() == Some(&goal) && follows(&edges, route)));
        }

        let goals = [goal, 7, 19];
        let nearest = dijkstra(&graph, 0, |at| goals.contains(at), unwatched).route();
        prop_assert_eq!(nearest.map(|route| route.cost), least_cost(&edges, 0, &goals, |cost| cost));
    }
}

#[test]
fn astar_reopens_a_state_that_an_inconsistent_estimate_closed_too_early() {
    let graph = Graph::from_iter([('s', 'a', 1.0), ('s', 'b', 3.0), ('a', 'b', 1.0), ('b', 'g', 4.0)]);
    let mut order = String::new();
    let watch = |&at: &char, scores| {
        order.push(at);
        unwatched(&at, scores)
    };
    let route = astar(&graph, 's', |&at| at == 'g', |&at| if at == 'a' { 5.0 } else { 0.0 }, watch).route().unwrap();
    assert_eq!((order.as_str(), route.cost), ("sbabg", 6.0));
}
