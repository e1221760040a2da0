//! One task, step by step: settle the two ends, search, shape the path, deliver it.

use super::delivery::{Delivery, SampledLine, along_cells};
use super::escape::escape_start;
use super::nearest::nearest_goal;
use super::polyline::Polyline;
use super::routing::Router;
use super::steady::{self, Course};
use super::straighten::straighten;
use crate::cost::MAX_PASSABLE;
use crate::map::{Cell, Pose};
use crate::motion::{self, Budget, Solution, Task, Trace, refusals};
use crate::path::{GridPoint, LineOfSight, cell_of, centre_of, fits_in_cell, to_grid_point, to_world};
use crate::search::Components;
use crate::status::{Failure, Fallback};

/// All that a task is worked on with.
pub(super) struct Pipeline<'a, 'b> {
    pub task: &'a Task<'a>,
    pub components: &'a mut Components,
    pub router: &'a mut Router,
    pub budget: &'a mut Budget<'b>,
}

/// A path that is ready to be delivered. Costs are in cells.
struct Choice {
    sampled: SampledLine,
    grid_cost: f64,
    allowed_excess: f64,
    is_kept: bool,
}

/// The previous route, and the way from the start onto it and along it.
struct Rejoined<'a> {
    course: &'a Course,
    line: Polyline,
}

impl<'a> Pipeline<'a, '_> {
    pub fn run(mut self, trace: Option<Trace>) -> Result<Solution, Failure> {
        let escape = self.leave_start()?;
        let departure = escape.last().copied().unwrap_or_else(|| self.place(self.task.start));
        let mut ends = [departure, self.place(self.task.goal)];
        // An old route that is still safe proves the goal reachable, which saves asking.
        let mut rejoined = if fits_in_cell(self.task.terrain, ends[1]) { self.rejoin(ends)? } else { None };
        let moved_goal = if rejoined.is_some() { None } else { self.approach_goal(cell_of(departure))? };
        if let Some(cell) = moved_goal {
            ends[1] = centre_of(cell);
            rejoined = self.rejoin(ends)?;
        }
        let choice = self.choose(ends, rejoined, trace)?;
        Ok(self.deliver(&escape, choice, moved_goal))
    }

    fn place(&self, pose: Pose) -> GridPoint {
        to_grid_point(self.task.terrain.geometry(), pose.position)
    }

    fn sight(&self, ends: [GridPoint; 2]) -> LineOfSight<'a> {
        LineOfSight::new(self.task.terrain, self.task.settings.search.cost_weight, ends.map(cell_of))
            .on(self.router.instructions)
    }

    /// The way out of a start that is in contact; empty if it is not.
    fn leave_start(&mut self) -> Result<Vec<GridPoint>, Failure> {
        let Task { terrain, settings, start, goal, .. } = *self.task;
        let (grid, start, goal) = (terrain.costs(), self.place(start), cell_of(self.place(goal)));
        if fits_in_cell(terrain, start) {
            return Ok(Vec::new());
        }
        let mut from_goal = grid.is_passable(goal).then(|| self.components.reachable(grid, goal));
        let leads_on = |exit| from_goal.as_mut().is_none_or(|reachable| reachable.contains(exit));
        let escape = escape_start(terrain, settings.start_tolerance, start, leads_on, self.budget)?;
        escape.ok_or_else(|| refusals::start_occupied(self.task))
    }

    /// The cell at which to end, if the goal itself cannot be reached.
    fn approach_goal(&mut self, departure: Cell) -> Result<Option<Cell>, Failure> {
        let Task { terrain, settings, goal, .. } = *self.task;
        let place = self.place(goal);
        let (fits, mut reachable) =
            (fits_in_cell(terrain, place), self.components.reachable(terrain.costs(), departure));
        if fits && reachable.contains(cell_of(place)) {
            return Ok(None);
        }
        let nearest = nearest_goal(terrain, settings.goal_tolerance, goal.position, &mut reachable, self.budget)?;
        nearest.map(Some).ok_or_else(|| refusals::goal_unreached(self.task, fits))
    }

    /// The previous route, if the robot is near it and it is safe.
    fn rejoin(&mut self, ends: [GridPoint; 2]) -> Result<Option<Rejoined<'a>>, Failure> {
        let Task { terrain, settings, previous, .. } = *self.task;
        let (grid, smooth, sight) = (terrain.costs(), settings.smooth, &self.sight(ends));
        let Some(motion::Course::Disc(course)) = previous else { return Ok(None) };
        let Some(ahead) = course.ahead_of(grid.geometry(), ends, settings.replan_distance, smooth) else {
            return Ok(None);
        };
        if smooth && let Some(line) = steady::safe_line(sight, ends[0], &ahead) {
            return Ok(Some(Rejoined { course, line }));
        }
        let Some(ahead) = steady::safe_line(sight, ahead[0], &ahead[1..]) else { return Ok(None) };
        let approach = [ends[0], ahead.points[0]];
        let [departure, join] = approach.map(cell_of);
        if !self.components.reachable(grid, departure).contains(join) {
            return Ok(None);
        }
        let path = self.router.route_aside(grid, [departure, join], self.budget)?;
        let line = along_cells(sight, &path, approach, smooth).0;
        let line = if smooth { straighten(sight, line) } else { line };
        let line = steady::safe_line(sight, line.points[0], &line.points[1..]);
        Ok(line.map(|line| Rejoined { course, line: line.followed_by(&ahead) }))
    }

    /// The previous route if it is not clearly beaten, else the best one.
    fn choose(
        &mut self,
        ends: [GridPoint; 2],
        rejoined: Option<Rejoined>,
        trace: Option<Trace>,
    ) -> Result<Choice, Failure> {
        let Task { terrain, settings, .. } = *self.task;
        let (grid, smooth, sight, cells) = (terrain.costs(), settings.smooth, &self.sight(ends), ends.map(cell_of));
        // Mostly nothing has happened that matters, and the search can tell without a second path being made.
        if let Some(Rejoined { course, line }) = &rejoined
            && let Some(grid_cost) = self.router.least_cost(grid, cells, self.budget)?
            && let excess = steady::excess(line, grid_cost)
            && course.is_unchallenged(grid.geometry(), excess)
        {
            let allowed_excess = excess.min(course.allowed_excess / grid.geometry().resolution());
            let sampled = SampledLine::of(sight, line.clone(), smooth);
            return Ok(Choice { sampled, grid_cost, allowed_excess, is_kept: true });
        }

        let path = self.router.route(grid, cells, trace, self.budget)?;
        let (line, grid_cost) = along_cells(sight, &path, ends, smooth);
        let best = SampledLine::smoothed(sight, line, smooth);
        let best_cost = best.samples.cost;
        let kept = rejoined.map(|rejoined| SampledLine::of(sight, rejoined.line, smooth));
        let kept = kept.filter(|kept| !steady::is_beaten(sight, &kept.samples, &best.samples, settings));
        let is_kept = kept.is_some();
        let sampled = kept.unwrap_or(best);
        // A route that only the margin saved must be compared in full each time.
        let handicap = (sampled.samples.cost - best_cost).max(0.0);
        Ok(Choice { allowed_excess: steady::excess(&sampled.line, grid_cost) - handicap, sampled, grid_cost, is_kept })
    }

    fn deliver(&self, escape: &[GridPoint], choice: Choice, moved_goal: Option<Cell>) -> Solution {
        let Task { terrain, start, goal, .. } = *self.task;
        let (geometry, Choice { sampled, grid_cost, allowed_excess, is_kept }) = (terrain.geometry(), choice);
        let arrival = Pose { position: moved_goal.map_or(goal.position, |cell| geometry.centre(cell)), ..goal };
        let Delivery { poses, length } = sampled.poses(geometry, escape, start, arrival);
        let course = Course {
            points: sampled.line.points.iter().map(|&place| to_world(geometry, place)).collect(),
            allowed_excess: allowed_excess * geometry.resolution(),
        };
        let fallback =
            [(!escape.is_empty()).then_some(Fallback::EscapeStart), moved_goal.map(|_| Fallback::NearestGoal)];
        Solution {
            poses,
            length,
            grid_cost: grid_cost * geometry.resolution(),
            may_cross_unknown: !escape.is_empty() || sampled.samples.peak >= MAX_PASSABLE,
            fallback: fallback.into_iter().flatten().collect(),
            is_kept,
            course: motion::Course::Disc(course),
        }
    }
}
