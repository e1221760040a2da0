//! How finely the search steps and tells poses apart.

use std::f64::consts::TAU;

use rustc_hash::FxHashMap;

use crate::motion::body::moves::{Driving, Move};
use crate::path::GridPose;
use crate::robot::Body;

/// Long steps, for open ground.
pub(super) const OPEN: usize = 0;
/// The usual ones. Those after it are for tight places, each twice as fine.
pub(super) const USUAL: usize = 1;
/// The finest bins are this many cells wide, so that a way with a cell to spare all round is not missed.
const FINEST_BIN: f64 = 0.75;
const SHORTEST_STEP: f64 = 1.5;
const MAX_HEADINGS: f64 = 1024.0;

pub(in crate::motion::body) struct Primitive {
    pub step: Move,
    /// Where it leads, and for a search from the goal where it comes from.
    pub displacements: [GridPose; 2],
}

/// One fineness.
pub(in crate::motion::body) struct Level {
    pub primitives: Vec<Primitive>,
    /// Poses with a smaller gap are worth stepping from this finely.
    pub below_gap: f32,
    bins_a_cell: f64,
    headings: f64,
}

pub(in crate::motion::body) fn levels(driving: &Driving, body: &Body) -> Vec<Level> {
    let usual_step = (driving.easy_radius * TAU / 32.0).min(body.reach * 0.5).max(2.5);
    let mut levels = vec![Level::new(driving, 3.0 * usual_step, 2.0 * usual_step, 12.0, false, f64::MAX)];
    let (mut step, mut headings) = (usual_step, 32.0);
    loop {
        let (bin, is_fine) = ((step * 2.0 / 3.0).max(FINEST_BIN), levels.len() > USUAL);
        let below_gap = if is_fine { 3.0 * step } else { 1.5 * step };
        levels.push(Level::new(driving, step.max(SHORTEST_STEP), bin, headings, is_fine, below_gap));
        if bin == FINEST_BIN {
            return levels;
        }
        // No finer than moves the furthest corner by a bin.
        (step, headings) = (step / 2.0, (2.0 * headings).min((TAU * body.reach / FINEST_BIN).max(32.0)).round());
    }
}

impl Level {
    fn new(driving: &Driving, length: f64, bin: f64, headings: f64, is_fine: bool, below_gap: f64) -> Self {
        let radius = driving.least_radius;
        let headings = headings.max((TAU * radius / length).floor()).min(MAX_HEADINGS);
        let turn = (TAU / headings)
            .max((length / radius.max(driving.easy_radius / 2.0)).min(TAU / 12.0) * f64::from(u8::from(is_fine)));
        let (arc, tightest) = (Move { length: length.max(radius * turn), turn }, Move { length: radius * turn, turn });
        let mut turning = vec![arc];
        turning.extend((tightest.length < 0.7 * arc.length).then_some(tightest));
        turning.extend(is_fine.then_some(Move { turn: turn / 2.0, ..arc }));
        let mut steps = vec![Move::line(length)];
        steps.extend(turning.into_iter().flat_map(|step| [step, Move { turn: -step.turn, ..step }]));
        if driving.can_reverse {
            steps.extend(steps.clone().into_iter().filter(|step| step.length > 0.0).map(|step| step.times(-1.0)));
        }
        let primitive =
            |step: Move| Primitive { step, displacements: [step, step.times(-1.0)].map(Move::displacement) };
        Self {
            primitives: steps.into_iter().map(primitive).collect(),
            below_gap: below_gap as f32,
            bins_a_cell: bin.recip(),
            headings,
        }
    }

    /// What poses share if they count as one at this level, which is the `index`th.
    #[inline(always)]
    pub(super) fn bin(&self, index: usize, pose: &GridPose) -> Bin {
        let sector = sector(pose.yaw, self.headings);
        Bin {
            word: (index as u64) << 56 | (sector / 64) << 44 | square(pose, self.bins_a_cell),
            bit: 1 << (sector % 64),
        }
    }
}

/// A place and a heading. The headings at a place are bits of one word, so that a set of bins stays in the cache.
#[derive(Clone, Copy)]
pub(super) struct Bin {
    word: u64,
    bit: u64,
}

#[derive(Default)]
pub(super) struct Bins(FxHashMap<u64, u64>);

impl Bins {
    #[inline(always)]
    pub fn contains(&self, Bin { word, bit }: Bin) -> bool {
        self.0.get(&word).is_some_and(|bits| bits & bit != 0)
    }

    /// Returns whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, Bin { word, bit }: Bin) -> bool {
        let bits = self.0.entry(word).or_default();
        std::mem::replace(bits, *bits | bit) & bit == 0
    }
}

/// Which square of the floor a pose is in, in the low 44 bits.
#[inline(always)]
pub(super) fn square(pose: &GridPose, squares_a_cell: f64) -> u64 {
    let [column, row] = [pose.at.x, pose.at.y].map(|along| u64::from(((along + 1.0) * squares_a_cell) as u32));
    row << 22 | column
}

/// Which of `count` equal sectors a heading is in.
#[inline(always)]
pub(super) fn sector(yaw: f64, count: f64) -> u64 {
    // As the low bits of a whole number, the part of a turn takes no division.
    const TURN: f64 = (1_u64 << 32) as f64;
    let part = u64::from((yaw * (TURN / TAU)) as i64 as u32);
    let (count, rounded) = (u64::from(count as u32), (part * u64::from(count as u32) + (1 << 31)) >> 32);
    if rounded == count { 0 } else { rounded }
}
