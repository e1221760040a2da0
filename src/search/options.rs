//! The choices that a search on a grid offers, under the names that users type.

use std::f64::consts::SQRT_2;
use std::fmt;
use std::str::FromStr;

use crate::map::Cell;

/// A word that names none of the choices.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("must be one of {}", .0.join(", "))]
pub struct UnknownChoice(&'static [&'static str]);

/// Defines an enum whose variants each have a name for users.
macro_rules! choices {
    ($(#[$doc:meta])* $choice:ident { $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $choice { $($(#[$variant_doc])* $variant,)* }

        impl $choice {
            pub const ALL: [Self; Self::NAMES.len()] = [$(Self::$variant),*];
            /// The names of [`ALL`](Self::ALL), in its order.
            pub const NAMES: &'static [&'static str] = &[$($name),*];
        }

        impl fmt::Display for $choice {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(Self::NAMES[*self as usize])
            }
        }

        impl FromStr for $choice {
            type Err = UnknownChoice;

            fn from_str(word: &str) -> Result<Self, UnknownChoice> {
                let index = Self::NAMES.iter().position(|name| name.eq_ignore_ascii_case(word.trim()));
                index.map(|index| Self::ALL[index]).ok_or(UnknownChoice(Self::NAMES))
            }
        }

        impl serde::Serialize for $choice {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    };
}

choices! {
    /// A member of the search family. The [module](super) lists what each promises.
    Algorithm {
        AStar = "astar",
        Dijkstra = "dijkstra",
        WeightedAStar = "weighted_astar",
        Bidirectional = "bidirectional",
        Greedy = "greedy",
        Bfs = "bfs",
        Dfs = "dfs",
        Iddfs = "iddfs",
    }
}

choices! {
    /// An estimate of the distance between two cells.
    Heuristic {
        /// The tightest that never overestimates: octile with diagonal steps, Manhattan without.
        Auto = "auto",
        Octile = "octile",
        /// Overestimates where there are diagonal steps.
        Manhattan = "manhattan",
        Euclidean = "euclidean",
        Chebyshev = "chebyshev",
    }
}

choices! {
    /// The neighbours that a step may reach.
    Connectivity {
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
