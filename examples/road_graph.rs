//! The search family on a small, made-up road network: `cargo run --example road_graph`.

use gridway::search::{Graph, Outcome, astar, bfs, bidirectional, dijkstra, greedy, unwatched};

type Town = &'static str;

/// Where each town lies, in km.
const TOWNS: [(Town, f64, f64); 7] = [
    ("Harbour", 0.0, 0.0),
    ("Mill", 20.0, 15.0),
    ("Bridge", 45.0, 20.0),
    ("Orchard", 70.0, 14.0),
    ("Pass", 50.0, -2.0),
    ("Quarry", 22.0, -25.0),
    ("Summit", 90.0, 0.0),
];

/// Two-way roads and their lengths. The one over the pass is direct on the map, but it winds.
const ROADS: [(Town, Town, f64); 8] = [
    ("Harbour", "Mill", 26.0),
    ("Mill", "Bridge", 27.0),
    ("Bridge", "Orchard", 27.0),
    ("Orchard", "Summit", 26.0),
    ("Harbour", "Pass", 68.0),
    ("Pass", "Summit", 61.0),
    ("Harbour", "Quarry", 35.0),
    ("Quarry", "Pass", 38.0),
];

/// No road is shorter than the straight line, so this never overestimates.
fn as_the_crow_flies(a: &Town, b: &Town) -> f64 {
    let [a, b] = [a, b].map(|name| TOWNS.iter().find(|town| town.0 == *name).expect("every town is listed"));
    (a.1 - b.1).hypot(a.2 - b.2)
}

fn search(from: Town, to: Town) -> [(&'static str, Outcome<Town>); 5] {
    let roads: Graph<Town> = ROADS.into_iter().flat_map(|(a, b, km)| [(a, b, km), (b, a, km)]).collect();
    let arrived = |town: &Town| *town == to;
    let left = |town: &Town| as_the_crow_flies(town, &to);
    [
        ("astar", astar(&roads, from, arrived, left, unwatched)),
        ("dijkstra", dijkstra(&roads, from, arrived, unwatched)),
        ("bidirectional", bidirectional(&roads, from, to, as_the_crow_flies, unwatched)),
        ("greedy", greedy(&roads, from, arrived, left, unwatched)),
        ("bfs", bfs(&roads, from, arrived, unwatched)),
    ]
}

fn main() {
    for (name, outcome) in search("Harbour", "Summit") {
        match outcome.route() {
            Some(route) => println!("{name:<14} {} km  {}", route.cost, route.states.join(" > ")),
            None => println!("{name:<14} no route"),
        }
    }
}

#[test]
fn only_the_optimal_searches_avoid_the_pass() {
    let lengths = search("Harbour", "Summit").map(|(_, outcome)| outcome.route().unwrap().cost);
    assert_eq!(lengths, [106.0, 106.0, 106.0, 129.0, 129.0]);
}
