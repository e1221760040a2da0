//! The route of the largest disc within the body. Where that disc cannot go, the body cannot.

use crate::cost::Terrain;
use crate::map::{Cell, Pose, Region};
use crate::motion::{Budget, Course, DiscPlanner, MotionSettings, Solution, Task, Trace};
use crate::path::{GridPoint, GridPose, cell_of};
use crate::search::{Components, Reachable};
use crate::status::Failure;

pub(super) struct PivotGuide<'a, 'b> {
    pub task: &'a Task<'a>,
    pub terrain: Terrain<'a>,
    pub pivot: GridPoint,
    pub planner: &'a mut DiscPlanner,
    pub components: &'a mut Components,
    pub trace: Option<Trace<'b>>,
}

/// The passable cell that stands for a pose: the pivot's or, as that may just be blocked, one on the way to the origin.
pub(super) fn cell_for(terrain: Terrain, pivot: GridPoint, pose: &GridPose) -> Option<Cell> {
    let (own, steps) = (cell_of(pose.place(pivot)), pivot.norm().ceil().max(1.0));
    let on_the_way = (0..=steps as u32).map(|step| cell_of(pose.place(pivot * (1.0 - f64::from(step) / steps))));
    let mut cells = [own].into_iter().chain(Region::from(own).grown(1).cells()).chain(on_the_way);
    cells.find(|&cell| terrain.costs().is_passable(cell))
}

impl PivotGuide<'_, '_> {
    pub fn cell_for(&self, pose: &GridPose) -> Option<Cell> {
        cell_for(self.terrain, self.pivot, pose)
    }

    pub fn reachable(&mut self, from: Cell) -> Reachable<'_> {
        self.components.reachable(self.terrain.costs(), from)
    }

    /// The route between two cells that are connected. `leeway` is how many metres the body's path may lie off it.
    pub fn route(
        &mut self,
        ends: [Cell; 2],
        previous: Option<&Course>,
        leeway: f64,
        budget: &mut Budget,
    ) -> Result<Solution, Failure> {
        let [start, goal] = ends.map(|cell| Pose { position: self.terrain.geometry().centre(cell), yaw: 0.0 });
        let usual = self.task.settings;
        let settings =
            &MotionSettings { smooth: true, replan_distance: usual.replan_distance + leeway, ..usual.clone() };
        let task = Task { terrain: self.terrain, settings, start, goal, previous, aids: None };
        self.planner.plan(&task, self.components, budget, self.trace.take())
    }
}
