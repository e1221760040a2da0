//! The classic search algorithms, on any problem that implements [`SearchSpace`].
//!
//! | function | promise |
//! |---|---|
//! | [`astar`], [`dijkstra`], [`bidirectional`] | least cost |
//! | [`weighted_astar`] | at most the weight times the least cost |
//! | [`bfs`], [`iddfs`] | fewest steps |
//! | [`greedy`], [`dfs`] | some route |
//!
//! Each takes a watcher, called at every expansion with the state and its [`Scores`]. It can count, trace
//! and stop the search; [`unwatched`] does none of those. Ties break the same way on every run.
//! [`GridSearch`] runs any of them on a cost grid.

mod best_first;
mod bidirectional;
mod breadth_first;
mod cell_path;
mod components;
mod depth_first;
mod frontier;
mod grid;
mod iterative_deepening;
mod options;
mod space;
pub mod tiled;
mod tree;

pub use best_first::{astar, dijkstra, greedy, weighted_astar};
pub use bidirectional::bidirectional;
pub use breadth_first::bfs;
pub use cell_path::CellPath;
pub(crate) use components::runs_holding;
pub use components::{Components, Reachable};
pub use depth_first::dfs;
pub use grid::{GridSearch, GridSpace, PagedTable};
pub use iterative_deepening::iddfs;
pub use options::{Algorithm, Connectivity, Heuristic};
pub use space::{Graph, Outcome, Reversible, Route, Scores, SearchSpace, StateTable, unwatched};
