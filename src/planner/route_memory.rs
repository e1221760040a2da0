//! The last few journeys. Nav2's tree asks for the same goal again and again, and should keep getting the same route.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::Plan;
use crate::map::Point;

/// Enough for other clients' requests between two of the tree's.
const JOURNEYS_KEPT: usize = 4;
/// Outlasts the tree's recoveries. A later request is a new journey.
const LIFETIME: Duration = Duration::from_secs(30);
/// Metres. A goal given in a moving frame lands somewhere slightly else each time.
const SAME_GOAL: f64 = 0.1;

#[derive(Clone, Debug)]
pub(super) struct Leg {
    pub goal: Point,
    pub plan: Plan,
}

impl Leg {
    pub fn leads_to(&self, goal: Point) -> bool {
        (self.goal - goal).norm() <= SAME_GOAL
    }
}

#[derive(Clone)]
struct Remembered {
    planned: Instant,
    legs: Vec<Leg>,
}

/// Newest first.
#[derive(Clone, Default)]
pub(super) struct RouteMemory(VecDeque<Remembered>);

impl RouteMemory {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The legs of the last journey to this goal with this profile.
    pub fn recall(&self, goal: Point, profile: Option<&str>) -> &[Leg] {
        let is_recent = |journey: &&Remembered| journey.planned.elapsed() < LIFETIME;
        let found = self.0.iter().filter(is_recent).find(|journey| journey.ends_at(goal, profile));
        found.map_or(&[], |journey| &journey.legs)
    }

    pub fn keep(&mut self, legs: Vec<Leg>) {
        let Some(last) = legs.last() else { return };
        self.0.retain(|journey| !journey.ends_at(last.goal, last.plan.profile.as_deref()));
        self.0.push_front(Remembered { planned: Instant::now(), legs });
        self.0.truncate(JOURNEYS_KEPT);
    }
}

impl Remembered {
    fn ends_at(&self, goal: Point, profile: Option<&str>) -> bool {
        self.legs.last().is_some_and(|leg| leg.leads_to(goal) && leg.plan.profile.as_deref() == profile)
    }
}
