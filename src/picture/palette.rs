//! The colours, and what the legend calls them.

use image::Rgb;

pub(super) type Colour = Rgb<u8>;

pub(super) const PAPER: Colour = Rgb([255, 255, 255]);
pub(super) const INK: Colour = Rgb([30, 33, 40]);
pub(super) const FAINT: Colour = Rgb([110, 115, 125]);

/// Each thing that a picture may show, in the order of the legend.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Shown {
    Wall,
    Zone,
    Mark,
    Unknown,
    Blocked,
    Costly,
    Searched,
    Reachable,
    Path,
    Reverse,
    Body,
    Start,
    Waypoint,
    Goal,
    Bottleneck,
    Obstruction,
}

impl Shown {
    pub fn colour(self) -> Colour {
        Rgb(match self {
            Self::Wall => INK.0,
            Self::Zone => [190, 110, 210],
            Self::Mark => [0, 130, 140],
            Self::Unknown => [200, 203, 208],
            Self::Blocked => [176, 148, 128],
            Self::Costly => [250, 205, 150],
            Self::Searched => [60, 150, 240],
            Self::Reachable => [60, 200, 100],
            Self::Path => [215, 25, 60],
            Self::Reverse => [20, 70, 230],
            Self::Body => [70, 80, 100],
            Self::Start => [20, 160, 70],
            Self::Waypoint => [240, 140, 0],
            Self::Goal => [130, 40, 200],
            Self::Bottleneck => [235, 0, 0],
            Self::Obstruction => [255, 0, 170],
        })
    }

    /// How much of it covers what lies under it.
    pub fn opacity(self) -> f64 {
        if matches!(self, Self::Searched | Self::Reachable) { 0.35 } else { 1.0 }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Wall => "wall",
            Self::Zone => "keepout zone",
            Self::Mark => "sensor mark",
            Self::Unknown => "unknown",
            Self::Blocked => "too near",
            Self::Costly => "cost",
            Self::Searched => "searched",
            Self::Reachable => "reachable",
            Self::Path => "path",
            Self::Reverse => "in reverse",
            Self::Body => "body",
            Self::Start => "start",
            Self::Waypoint => "waypoint",
            Self::Goal => "goal",
            Self::Bottleneck => "bottleneck",
            Self::Obstruction => "in the way",
        }
    }
}

pub(super) fn blend(under: Colour, over: Colour, share: f64) -> Colour {
    Rgb(std::array::from_fn(|at| (f64::from(under[at]) * (1.0 - share) + f64::from(over[at]) * share).round() as u8))
}
