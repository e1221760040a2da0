//! The 8-puzzle, where a better estimate means fewer expansions: `cargo run --release --example eight_puzzle`.

use std::ops::ControlFlow;

use gridway::search::{SearchSpace, astar};

/// The tiles row by row; 0 is the gap.
type Board = [u8; 9];
type Estimate = fn(&Board) -> f64;

const SOLVED: Board = [1, 2, 3, 4, 5, 6, 7, 8, 0];
const HARDEST: Board = [8, 6, 7, 2, 5, 4, 3, 0, 1];
const IMPOSSIBLE: Board = [2, 1, 3, 4, 5, 6, 7, 8, 0];
const ESTIMATES: [(&str, Estimate); 3] =
    [("no estimate", |_| 0.0), ("misplaced tiles", misplaced), ("Manhattan distance", manhattan)];

struct Puzzle;

impl SearchSpace for Puzzle {
    type State = Board;

    fn moves(&self, board: &Board, mut visit: impl FnMut(Board, f64)) {
        let gap = board.iter().position(|&tile| tile == 0).expect("every board has a gap");
        for place in (0..9).filter(|&place| distance(place, gap) == 1) {
            let mut next = *board;
            next.swap(gap, place);
            visit(next, 1.0);
        }
    }
}

fn distance(a: usize, b: usize) -> usize {
    (a / 3).abs_diff(b / 3) + (a % 3).abs_diff(b % 3)
}

/// How far each tile is from its place.
fn displacements(board: &Board) -> impl Iterator<Item = usize> {
    board
        .iter()
        .enumerate()
        .filter(|(_, tile)| **tile != 0)
        .map(|(place, &tile)| distance(place, usize::from(tile) - 1))
}

fn misplaced(board: &Board) -> f64 {
    displacements(board).filter(|&moves| moves > 0).count() as f64
}

fn manhattan(board: &Board) -> f64 {
    displacements(board).sum::<usize>() as f64
}

/// The fewest moves, if there is a solution, and the number of boards expanded.
fn solve(board: Board, estimate: Estimate) -> (Option<usize>, usize) {
    let mut expanded = 0;
    let count = |_: &Board, _| {
        expanded += 1;
        ControlFlow::Continue(())
    };
    let route = astar(&Puzzle, board, |board| *board == SOLVED, estimate, count).route();
    (route.map(|route| route.states.len() - 1), expanded)
}

fn main() {
    for board in [HARDEST, IMPOSSIBLE] {
        println!("{board:?}");
        for (name, estimate) in ESTIMATES {
            let (moves, expanded) = solve(board, estimate);
            let answer = moves.map_or("no solution".into(), |moves| format!("{moves} moves"));
            println!("  {name:<19} {answer}, {expanded} boards expanded");
        }
    }
}

#[test]
fn the_hardest_position_takes_31_moves_and_better_estimates_expand_less() {
    let [none, misplaced, manhattan] = ESTIMATES.map(|(_, estimate)| solve(HARDEST, estimate));
    assert_eq!([none.0, misplaced.0, manhattan.0], [Some(31); 3]);
    assert!(none.1 > misplaced.1 && misplaced.1 > manhattan.1);
}

#[test]
fn half_of_all_positions_have_no_solution() {
    assert_eq!(solve(IMPOSSIBLE, manhattan), (None, (1..=9).product::<usize>() / 2));
}
