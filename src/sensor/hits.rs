//! The voxels in which one measurement's rays ended.

use nalgebra::Point3;
use rustc_hash::FxHashMap;

use super::Voxel;

/// The first return in a voxel.
pub(super) struct Hit {
    pub voxel: Voxel,
    pub place: Point3<f64>,
    stack: u32,
}

/// A bit for each of 64 voxels, one above another. Walls are upright, so there are few stacks for many hits.
#[derive(Clone, Copy, Default)]
struct Stack {
    hit: u64,
    claimed: u64,
}

/// How a mark's voxel stands to the hits.
pub(super) enum Nearness {
    /// It was hit, and this is the first mark to claim it.
    Claimed,
    /// It was hit, and another mark has claimed it.
    Duplicate,
    /// It was hit and not claimed, or the voxel above or below it was hit.
    Touching,
    Apart,
}

#[derive(Default)]
pub(super) struct Hits {
    hits: Vec<Hit>,
    stacks: Vec<Stack>,
    stack_at: FxHashMap<(i32, i32, i32), u32>,
}

impl Hits {
    pub fn len(&self) -> usize {
        self.hits.len()
    }

    #[inline(always)]
    pub fn add(&mut self, voxel: Voxel, place: impl FnOnce() -> Point3<f64>) {
        let (key, bit) = locate(voxel);
        let stack = match self.stack_at.get(&key) {
            Some(&stack) => stack,
            None => self.add_stack(key),
        };
        let bits = &mut self.stacks[stack as usize].hit;
        if *bits & bit == 0 {
            *bits |= bit;
            self.hits.push(Hit { voxel, place: place(), stack });
        }
    }

    /// Looks up a mark. One that `may_claim` the hit in its voxel then stands for it.
    #[inline]
    pub fn compare(&mut self, voxel: Voxel, may_claim: bool) -> Nearness {
        let (key, bit) = locate(voxel);
        let Some(stack) = self.stack_at.get(&key).map(|&stack| &mut self.stacks[stack as usize]) else {
            return Nearness::Apart;
        };
        if may_claim && stack.hit & bit != 0 {
            let is_first = stack.claimed & bit == 0;
            stack.claimed |= bit;
            return if is_first { Nearness::Claimed } else { Nearness::Duplicate };
        }
        if stack.hit & (bit << 1 | bit | bit >> 1) != 0 { Nearness::Touching } else { Nearness::Apart }
    }

    /// The hits that no mark stands for yet.
    pub fn unclaimed(&self) -> impl Iterator<Item = &Hit> {
        self.hits.iter().filter(|hit| self.stacks[hit.stack as usize].claimed & locate(hit.voxel).1 == 0)
    }

    #[cold]
    fn add_stack(&mut self, key: (i32, i32, i32)) -> u32 {
        let stack = self.stacks.len() as u32;
        self.stacks.push(Stack::default());
        self.stack_at.insert(key, stack);
        stack
    }
}

#[inline(always)]
fn locate([x, y, z]: Voxel) -> ((i32, i32, i32), u64) {
    ((x, y, z >> 6), 1 << (z & 63))
}
