//! One request, step by step: settle the two ends, search, shape the path, deliver it.

use std::sync::Arc;

use super::budget::Budget;
use super::delivery::{Shape, along_cells};
use super::escape::escape_start;
use super::nearest::nearest_goal;
use super::plan::{Failure, Fallback, Plan, Status};
use super::routing::{Router, Trace};
use super::steady::{self, Course};
use crate::Params;
use crate::cost::LayeredCosts;
use crate::map::{Cell, Geometry, Pose};
use crate::path::{Polyline, Sight, Spot, spot_of, straighten, to_spot, to_world};
use crate::search::{CellPath, Components};

/// All that a request works with.
pub(super) struct Pipeline<'a, 'b> {
    pub params: &'a Params,
    pub layers: &'a LayeredCosts,
    pub components: &'a mut Components,
    pub router: &'a mut Router,
    pub budget: &'a mut Budget<'b>,
}

/// Where the search runs from and to, once the fallback has had its say.
struct Ends {
    /// The way from a blocked start to the first of `cells`.
    escape: Option<CellPath>,
    cells: [Cell; 2],
    spots: [Spot; 2],
    /// The last pose.
    arrival: Pose,
    fallback: Vec<Fallback>,
}

/// A path that is ready to be delivered. Costs are in cells.
struct Choice {
    shape: Shape,
    grid_cost: f64,
    allowed_excess: f64,
    is_kept: bool,
}

impl<'a> Pipeline<'a, '_> {
    pub fn run(
        mut self,
        start: Pose,
        goal: Pose,
        previous: Option<&Course>,
        trace: Option<Trace>,
    ) -> Result<Plan, Failure> {
        let map = self.layers.map();
        let geometry = map.geometry();
        let previous = previous.filter(|_| self.params.switch_margin > 0.0);
        let mut ends = self.settle_start(start, goal)?;
        // A route that is still safe proves the goal reachable, which saves asking.
        let mut kept = self.rejoin(&ends, previous)?;
        if kept.is_none() && self.settle_goal(&mut ends)? {
            kept = self.rejoin(&ends, previous)?;
        }
        let sight = self.sight(&ends);
        let escape = ends.escape.as_ref().map(|path| {
            along_cells(&sight, path, [to_spot(geometry, start.position), ends.spots[0]], self.params.smooth).0
        });

        let Choice { shape, grid_cost, allowed_excess, is_kept } =
            self.choose(&sight, &ends, escape.as_ref(), previous.zip(kept), trace)?;

        let (poses, length) = shape.poses(map, start, ends.arrival);
        let course = Course {
            points: shape.line.points.iter().map(|&spot| to_world(geometry, spot)).collect(),
            allowed_excess: allowed_excess * geometry.resolution(),
            escape_steps: escape.map_or(0, |escape| shape.steps_within(escape.length())),
            departure: to_world(geometry, ends.spots[0]),
        };
        Ok(Plan {
            fallback: ends.fallback,
            grid_cost: grid_cost * geometry.resolution(),
            length,
            goal_offset: (ends.arrival.position - goal.position).norm(),
            unknown_length: shape.unknown_length(map, &poses),
            kept_route: is_kept,
            poses,
            course: Some(Arc::new(course)),
            ..Plan::failed(Status::Ok, "", self.params.algorithm)
        })
    }

    fn sight(&self, ends: &Ends) -> Sight<'a> {
        Sight::new(self.layers.grid(), self.params.cost_weight, ends.cells)
    }

    /// Finds both ends on the grid, and the way out if the start is blocked.
    fn settle_start(&mut self, start: Pose, goal: Pose) -> Result<Ends, Failure> {
        let grid = self.layers.grid();
        let geometry = grid.geometry();
        let start_cell = locate(geometry, start, "start", [Status::NoStart, Status::StartOutsideMap])?;
        let goal_cell = locate(geometry, goal, "goal", [Status::InvalidGoal, Status::GoalOutsideMap])?;
        let spots = [start, goal].map(|pose| to_spot(geometry, pose.position));
        let mut ends =
            Ends { escape: None, cells: [start_cell, goal_cell], spots, arrival: goal, fallback: Vec::new() };

        if !grid.is_passable(start_cell) {
            let mut from_goal = grid.is_passable(goal_cell).then(|| self.components.reachable(grid, goal_cell));
            let leads_on = |exit| from_goal.as_mut().is_none_or(|reachable| reachable.contains(exit));
            let escape = escape_start(self.layers, self.params, start_cell, leads_on, self.budget)?;
            (ends.cells[0], ends.spots[0]) = (escape.end(), spot_of(escape.end()));
            ends.escape = Some(escape);
            ends.fallback.push(Fallback::EscapeStart);
        }
        Ok(ends)
    }

    /// Moves a goal that cannot be reached to the nearest cell that can, and returns whether it did.
    fn settle_goal(&mut self, ends: &mut Ends) -> Result<bool, Failure> {
        let grid = self.layers.grid();
        let mut reachable = self.components.reachable(grid, ends.cells[0]);
        if reachable.contains(ends.cells[1]) {
            return Ok(false);
        }
        let goal = (ends.arrival.position, ends.cells[1]);
        let nearest = nearest_goal(self.layers, self.params, goal, &mut reachable, self.budget)?;
        (ends.cells[1], ends.spots[1]) = (nearest, spot_of(nearest));
        ends.arrival.position = grid.geometry().centre(nearest);
        ends.fallback.push(Fallback::NearestGoal);
        Ok(true)
    }

    /// The previous route if it is still good and not clearly beaten, else the best one.
    fn choose(
        &mut self,
        sight: &Sight,
        ends: &Ends,
        escape: Option<&Polyline>,
        kept: Option<(&Course, Polyline)>,
        trace: Option<Trace>,
    ) -> Result<Choice, Failure> {
        let (grid, smooth) = (self.layers.grid(), self.params.smooth);
        // Mostly nothing has happened that matters, and the search can tell without a second path being made.
        if let Some((course, line)) = &kept
            && let Some(grid_cost) = self.router.least_cost(grid, ends.cells, self.budget)?
            && let excess = steady::excess(line, grid_cost)
            && course.is_unchallenged(grid.geometry(), excess)
        {
            let allowed_excess = excess.min(course.allowed_excess / grid.geometry().resolution());
            return Ok(Choice {
                shape: Shape::of(sight, line.clone().after(escape), smooth),
                grid_cost,
                allowed_excess,
                is_kept: true,
            });
        }

        let path = self.router.route(grid, ends.cells, trace, self.budget)?;
        let (line, grid_cost) = along_cells(sight, &path, ends.spots, smooth);
        let best = Shape::smoothed(sight, escape, line, smooth);
        let best_cost = best.stations.cost;
        let kept = kept.map(|(_, line)| Shape::of(sight, line.after(escape), smooth));
        let kept = kept.filter(|kept| !steady::is_beaten(sight, &kept.stations, &best.stations, self.params));
        let is_kept = kept.is_some();
        let shape = kept.unwrap_or(best);
        // A route that only the margin saved must be compared in full each time.
        let handicap = (shape.stations.cost - best_cost).max(0.0) + escape.map_or(0.0, Polyline::cost);
        Ok(Choice { allowed_excess: steady::excess(&shape.line, grid_cost) - handicap, shape, grid_cost, is_kept })
    }

    /// The way from the start onto the previous route and along it, if the robot is near and the route is safe.
    fn rejoin(&mut self, ends: &Ends, previous: Option<&Course>) -> Result<Option<Polyline>, Failure> {
        let (grid, smooth, sight) = (self.layers.grid(), self.params.smooth, &self.sight(ends));
        let Some(course) = previous.filter(|_| grid.is_passable(ends.cells[1])) else { return Ok(None) };
        let ahead = course.ahead_of(grid.geometry(), ends.spots, self.params.replan_distance, smooth);
        let Some(ahead) = ahead else { return Ok(None) };
        if smooth && let Some(direct) = steady::safe_line(sight, ends.spots[0], &ahead) {
            return Ok(Some(direct));
        }
        let Some(ahead) = steady::safe_line(sight, ahead[0], &ahead[1..]) else { return Ok(None) };
        let approach = [ends.spots[0], ahead.points[0]];
        let join = grid.geometry().cell_at(to_world(grid.geometry(), approach[1]));
        let Some(join) = join.filter(|&join| self.components.reachable(grid, ends.cells[0]).contains(join)) else {
            return Ok(None);
        };
        let path = self.router.route_plainly(grid, [ends.cells[0], join], None, self.budget)?;
        let line = along_cells(sight, &path, approach, smooth).0;
        let line = if smooth { straighten(sight, line) } else { line };
        Ok(steady::safe_line(sight, line.points[0], &line.points[1..]).map(|line| ahead.after(Some(&line))))
    }
}

fn locate(geometry: &Geometry, pose: Pose, name: &str, [malformed, outside]: [Status; 2]) -> Result<Cell, Failure> {
    if !pose.is_finite() {
        return Err(Failure(malformed, format!("the {name} {pose} is not finite")));
    }
    geometry.cell_at(pose.position).ok_or_else(|| {
        let [width, height] = [geometry.width(), geometry.height()].map(|cells| cells as f64 * geometry.resolution());
        Failure(
            outside,
            format!(
                "the {name} {pose} is outside the map, which spans {width:.2} x {height:.2} m from {}",
                geometry.origin()
            ),
        )
    })
}
