//! Running the search over every pose, and giving it other ends when it runs out of poses.

use super::ends::GoalPoses;
use super::{BodyPipeline, GRAIN};
use crate::map::Cell;
use crate::motion::body::escape::Exit;
use crate::motion::body::hybrid::{Growth, HybridSearch, Meeting, levels};
use crate::motion::body::way::Way;
use crate::motion::pockets::Pockets;
use crate::path::{GridPose, to_world};
use crate::status::Failure;

impl BodyPipeline<'_, '_, '_> {
    /// Tries the goal itself, backing out of the start if need be, and then poses ever further from it.
    pub(super) fn search_thoroughly(
        &mut self,
        exit: Exit,
        mut goals: GoalPoses,
        [departure, arrival]: [Cell; 2],
        most: usize,
    ) -> Result<Option<Way>, Failure> {
        let (pricing, target, guide) = (self.pricing, self.target, self.guide.terrain.costs());
        let Some(fields) = self.fields.take() else { return Ok(None) };
        for (field, [from, to]) in fields.iter_mut().zip([[departure, arrival], [arrival, departure]]) {
            field.forget();
            field.aim(guide, from, to).map_err(|_| self.unreached())?;
        }
        let levels = levels(&pricing.driving, &pricing.gauge.body);
        let mut search = HybridSearch::new(pricing, &levels, guide, fields);
        // A radian of heading outweighs any detour that the search would make for it.
        let ranked = |pose: &GridPose| (*pose, 100.0 * pricing.driving.easy_radius * target.yaw_offset(pose));
        search.add_start(exit.pose, 0.0);
        search.add_goals(goals.poses.iter().map(ranked), goals.ring.is_some());
        let (mut exits, mut has_backed_out) = (vec![exit], false);
        let (Meeting { start, chain }, is_makeshift) = loop {
            match search.grow(most, self.budget)? {
                Growth::Met(meeting) => {
                    let end = meeting.chain.end();
                    let is_exact = (end.at - target.pose.at).norm() < GRAIN && target.yaw_offset(&end) < 1e-6;
                    break (meeting, !is_exact);
                }
                Growth::Unfinished => return Ok(None),
                Growth::GoalsExhausted => match self.goals_after(goals.ring, departure, false)? {
                    Some(further) => {
                        goals = further;
                        search.add_goals(goals.poses.iter().map(ranked), true);
                    }
                    None => return Ok(None),
                },
                Growth::StartsExhausted if !std::mem::replace(&mut has_backed_out, true) => {
                    for exit in self.other_exits(&exits[0])? {
                        search.add_start(exit.pose, 10.0 * exit.cost);
                        exits.push(exit);
                    }
                }
                Growth::StartsExhausted => match self.nearest_reached(&search) {
                    Some(meeting) => break (meeting, true),
                    None => return Ok(None),
                },
            }
        };
        Ok(Some(self.polished(Way { escape: exits.swap_remove(start).stages, chain, is_makeshift })))
    }

    /// Every way out of the start, for a robot that gets nowhere from the `first`.
    fn other_exits(&mut self, first: &Exit) -> Result<Vec<Exit>, Failure> {
        if self.pricing.driving.can_reverse && first.stages.is_empty() {
            return Ok(Vec::new());
        }
        let rule = self.task.settings.safety_rule(self.task.terrain, self.task.aids).step_check(Vec::new());
        let mut escape = self.escape(&rule, false);
        std::iter::from_fn(|| escape.next_exit(self.budget).transpose()).collect()
    }

    fn nearest_reached(&mut self, search: &HybridSearch) -> Option<Meeting> {
        let (terrain, goal) = (self.task.terrain, self.task.goal.position);
        let mut pockets = Pockets::new(terrain);
        search.best_reached(|pose| {
            let is_in_view =
                |_: &f64| pockets.is_in_view(goal, to_world(terrain.geometry(), pose.at), self.budget) == Ok(true);
            self.target.rank(pose).filter(is_in_view)
        })
    }
}
