//! The tree of coordinate frames that TF describes.
//!
//! It differs from tf2's buffer, and from the `transforms` crate, in what a planner needs: each link is judged fresh or
//! stale by itself, on the node's clock whatever clock stamped it, and memory is bounded whatever arrives.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use nalgebra::Isometry3;

use super::Stamp;
use crate::input::quoted;

/// The most frames that are kept.
pub const MAX_FRAMES: usize = 4096;
const MAX_DEPTH: usize = 256;
const MAX_NAME: usize = 255;
/// With `SAMPLE_GAP`, at least five seconds of history at any rate.
const MAX_SAMPLES: usize = 512;
const SAMPLE_GAP: Duration = Duration::from_millis(20);
/// Time that goes back by more than this has been reset; less is jitter.
const RESET: Duration = Duration::from_secs(1);
/// A link that has been silent for this long may be held up.
const HELD_UP: Duration = Duration::from_millis(200);
const FRAMES_NAMED: usize = 20;

/// The pose of `child` in `parent`: at a time, or for ever if there is no stamp.
#[derive(Clone, Debug)]
pub struct Transform {
    /// The frame that `pose` is in.
    pub parent: String,
    /// The frame that it places.
    pub child: String,
    /// `None` for a static link.
    pub stamp: Option<Stamp>,
    /// Of the child.
    pub pose: Isometry3<f64>,
}

/// Why a transform was refused, or cannot be looked up.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says what it is")]
pub enum FrameError {
    #[error("a frame's name must have 1 to {MAX_NAME} characters")]
    Name,
    #[error("making {} a child of {} would close a cycle", quoted(child), quoted(parent))]
    Cycle { parent: String, child: String },
    #[error("TF is past the limit of {MAX_FRAMES} frames, or of {MAX_DEPTH} in a chain")]
    TooMany,
    #[error("TF does not connect {} to {}; frames seen: {seen}", quoted(from), quoted(to))]
    Unconnected { from: String, to: String, seen: String },
    #[error(
        "the transform to {} is stale: its stamp has not advanced for {timeout:?}; frames seen: {seen}",
        quoted(child)
    )]
    Stale { child: String, timeout: Duration, seen: String },
    #[error("the stamp {stamp:?} is outside what TF has for {}, {oldest:?} to {newest:?}", quoted(child))]
    OutOfRange { child: String, stamp: Stamp, oldest: Stamp, newest: Stamp },
}

/// A handle on the tree. One thread feeds it while others look up, so TF never queues behind a search.
#[derive(Clone, Debug, Default)]
pub struct Frames(Arc<Mutex<Tree>>);

#[derive(Debug, Default)]
struct Tree {
    /// By child.
    links: HashMap<String, Link>,
    timeout: Duration,
    clock: Stamp,
    /// When stale links were last cleared away.
    swept: Option<Stamp>,
    heard_moving: bool,
}

#[derive(Debug)]
struct Link {
    parent: String,
    /// Oldest first, and never empty.
    samples: VecDeque<(Stamp, Isometry3<f64>)>,
    /// When the newest stamp came, on the node's clock. `None` for a static link.
    advanced: Option<Stamp>,
    /// The newest stamp that came in order, and when.
    in_order: Stamp,
    heard_in_order: Stamp,
}

impl Frames {
    pub(super) fn set_timeout(&self, timeout: Duration) {
        self.tree().timeout = timeout;
    }

    /// Tells the tree the time. After a reset, as of a simulator, the moving links describe a world that is gone.
    pub fn observe_clock(&self, now: Stamp) {
        let mut tree = self.tree();
        if now + RESET < tree.clock {
            tree.links.retain(|_, link| link.advanced.is_none());
        }
        tree.clock = now;
    }

    /// Adds a transform that came at `now`. A new parent or kind replaces the child's link, as in tf2.
    pub fn insert(&self, transform: Transform, now: Stamp) -> Result<(), FrameError> {
        let Transform { parent, child, stamp, pose } = transform;
        let mut tree = self.tree();
        tree.heard_moving |= stamp.is_some();
        if [&parent, &child].iter().any(|name| !(1..=MAX_NAME).contains(&name.len())) {
            return Err(FrameError::Name);
        }
        if let (Some(link), Some(stamp)) = (tree.links.get_mut(&child), stamp)
            && link.parent == parent
            && link.advanced.is_some()
        {
            link.record_in_order(stamp, pose, now);
            return Ok(());
        }
        tree.check_room(&parent, &child).or_else(|_| {
            tree.sweep(now);
            tree.check_room(&parent, &child)
        })?;
        let samples = VecDeque::from([(stamp.unwrap_or_default(), pose)]);
        tree.links.insert(
            child,
            Link {
                parent,
                samples,
                advanced: stamp.map(|_| now),
                in_order: stamp.unwrap_or_default(),
                heard_in_order: now,
            },
        );
        Ok(())
    }

    /// Adds a copy of a transform that may have overtaken others, if its link is held up.
    ///
    /// One lost packet holds up all of a reliable topic until it is sent again, seconds later.
    pub fn insert_overtaking(&self, transform: &Transform, now: Stamp) {
        if let (Some(link), Some(stamp)) = (self.tree().links.get_mut(&transform.child), transform.stamp)
            && link.parent == transform.parent
            && link.advanced.is_some()
            && now.saturating_sub(link.heard_in_order) >= HELD_UP
        {
            link.record(stamp, transform.pose, now);
        }
    }

    /// Whether anything has ever come on `/tf`.
    pub fn heard_moving(&self) -> bool {
        self.tree().heard_moving
    }

    /// The pose of frame `from` in frame `to`, from each link's newest sample, if none is stale.
    pub fn latest(&self, to: &str, from: &str, now: Stamp) -> Result<Isometry3<f64>, FrameError> {
        let tree = self.tree();
        tree.compose(to, from, |child, link| match link.is_stale(now, tree.timeout) {
            true => Err(FrameError::Stale { child: child.to_owned(), timeout: tree.timeout, seen: tree.seen() }),
            false => Ok(link.newest().1),
        })
    }

    /// The pose that frame `from` had in frame `to` at a time, interpolated and never extrapolated.
    pub fn at(&self, to: &str, from: &str, stamp: Stamp) -> Result<Isometry3<f64>, FrameError> {
        self.tree().compose(to, from, |child, link| {
            link.at(stamp).ok_or_else(|| {
                let (oldest, newest) = (link.samples[0].0, link.newest().0);
                FrameError::OutOfRange { child: child.to_owned(), stamp, oldest, newest }
            })
        })
    }

    fn tree(&self) -> MutexGuard<'_, Tree> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Tree {
    /// A frame, its parent, and so on up.
    fn lineage<'a>(&'a self, frame: &'a str) -> Vec<&'a str> {
        let parent = |frame: &&str| self.links.get(*frame).map(|link| link.parent.as_str());
        std::iter::successors(Some(frame), parent).take(MAX_DEPTH).collect()
    }

    fn check_room(&self, parent: &str, child: &str) -> Result<(), FrameError> {
        let lineage = self.lineage(parent);
        if lineage.contains(&child) {
            Err(FrameError::Cycle { parent: parent.to_owned(), child: child.to_owned() })
        } else if lineage.len() == MAX_DEPTH || (self.links.len() >= MAX_FRAMES && !self.links.contains_key(child)) {
            Err(FrameError::TooMany)
        } else {
            Ok(())
        }
    }

    /// Forgets stale links, at most once a second, so that they block neither new frames nor a tree turned round.
    fn sweep(&mut self, now: Stamp) {
        if self.swept.is_none_or(|swept| swept.abs_diff(now) >= Duration::from_secs(1)) {
            self.swept = Some(now);
            self.links.retain(|_, link| !link.is_stale(now, self.timeout));
        }
    }

    fn compose(
        &self,
        to: &str,
        from: &str,
        pose_of: impl Fn(&str, &Link) -> Result<Isometry3<f64>, FrameError>,
    ) -> Result<Isometry3<f64>, FrameError> {
        let (above_to, above_from) = (self.lineage(to), self.lineage(from));
        let Some(common) = above_from.iter().find(|frame| above_to.contains(frame)) else {
            return Err(FrameError::Unconnected { from: from.to_owned(), to: to.to_owned(), seen: self.seen() });
        };
        let in_common = |lineage: &[&str]| {
            let mut below = lineage.iter().take_while(|frame| *frame != common);
            below.try_fold(Isometry3::identity(), |pose, frame| Ok(pose_of(frame, &self.links[*frame])? * pose))
        };
        Ok(in_common(&above_to)?.inv_mul(&in_common(&above_from)?))
    }

    fn seen(&self) -> String {
        let some = self.links.iter().take(10 * FRAMES_NAMED);
        let names: BTreeSet<_> = some.flat_map(|(child, link)| [child, &link.parent]).collect();
        let mut list: Vec<_> = names.iter().take(FRAMES_NAMED).map(|name| quoted(name)).collect();
        if names.len() > FRAMES_NAMED {
            list.push("and more".into());
        }
        if list.is_empty() { "none".into() } else { list.join(", ") }
    }
}

impl Link {
    fn newest(&self) -> &(Stamp, Isometry3<f64>) {
        &self.samples[self.samples.len() - 1]
    }

    fn is_stale(&self, now: Stamp, timeout: Duration) -> bool {
        self.advanced.is_some_and(|advanced| now.saturating_sub(advanced) > timeout)
    }

    fn record_in_order(&mut self, stamp: Stamp, pose: Isometry3<f64>, now: Stamp) {
        if stamp + RESET < self.in_order {
            (self.samples, self.advanced, self.in_order) = (VecDeque::from([(stamp, pose)]), Some(now), stamp);
        }
        (self.in_order, self.heard_in_order) = (self.in_order.max(stamp), now);
        self.record(stamp, pose, now);
    }

    fn record(&mut self, stamp: Stamp, pose: Isometry3<f64>, now: Stamp) {
        let newest = self.newest().0;
        if stamp < newest {
            return;
        }
        let crowded = self.samples.iter().nth_back(1).is_some_and(|(before, _)| stamp - *before < SAMPLE_GAP);
        if stamp == newest || crowded {
            self.samples.pop_back();
        } else if self.samples.len() == MAX_SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back((stamp, pose));
        if stamp != newest {
            self.advanced = Some(now);
        }
    }

    fn at(&self, stamp: Stamp) -> Option<Isometry3<f64>> {
        if self.advanced.is_none() {
            return Some(self.newest().1);
        }
        let next = self.samples.partition_point(|(time, _)| *time < stamp);
        let (end, after) = self.samples.get(next)?;
        if *end == stamp {
            return Some(*after);
        }
        let (begin, before) = self.samples.get(next.checked_sub(1)?)?;
        let share = (stamp - *begin).div_duration_f64(*end - *begin);
        Some(before.try_lerp_slerp(after, share, 1e-9).unwrap_or(*after))
    }
}
