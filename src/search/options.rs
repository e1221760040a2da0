//! The choices that a search on a grid offers, under the names that users type.

use std::f64::consts::SQRT_2;

use crate::choices::choices;
use crate::map::Cell;

choices! {
    /// A member of the search family. The [module](super) lists what each promises.
    Algorithm {
        /// Best first by g + h.
        AStar = "astar",
        /// Best first by g.
        Dijkstra = "dijkstra",
        /// Best first by g + w h.
        WeightedAStar = "weighted_astar",
        /// A* from both ends.
        Bidirectional = "bidirectional",
        /// Best first by h.
        Greedy = "greedy",
        /// Breadth first.
        Bfs = "bfs",
        /// Depth first.
        Dfs = "dfs",
        /// Depth first, under a rising limit.
        Iddfs = "iddfs",
    }
}

choices! {
    /// An estimate of the distance between two cells.
    Heuristic {
        /// The tightest that never overestimates: octile with diagonal steps, Manhattan without.
        Auto = "auto",
        /// The shortest way by straight and diagonal steps.
        Octile = "octile",
        /// Overestimates where there are diagonal steps.
        Manhattan = "manhattan",
        /// The straight line.
        Euclidean = "euclidean",
        /// The distance along the longer axis.
        Chebyshev = "chebyshev",
    }
}

choices! {
    /// The neighbours that a step may reach.
    Connectivity {
        /// Straight steps only.
        Four = "4",
        /// With diagonal steps, which need both cells beside them passable.
        Eight = "8",
    }
}

impl Heuristic {
    /// The estimate, in cells.
    #[inline]
    pub fn distance(self, connectivity: Connectivity, a: Cell, b: Cell) -> f64 {
        let (dx, dy) = (a.x.abs_diff(b.x), a.y.abs_diff(b.y));
        let (long, short) = (f64::from(dx.max(dy)), f64::from(dx.min(dy)));
        match (self, connectivity) {
            (Self::Manhattan, _) | (Self::Auto, Connectivity::Four) => long + short,
            (Self::Octile | Self::Auto, _) => long + (SQRT_2 - 1.0) * short,
            (Self::Euclidean, _) => (long * long + short * short).sqrt(),
            (Self::Chebyshev, _) => long,
        }
    }

    /// Whether the estimate never exceeds the true distance.
    pub fn is_admissible(self, connectivity: Connectivity) -> bool {
        (self, connectivity) != (Self::Manhattan, Connectivity::Eight)
    }
}
