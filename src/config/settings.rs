//! The parameters as the small settings types of the modules that use them.

use super::Params;
use crate::cost::{CostSettings, Falloff};
use crate::motion::MotionSettings;
use crate::robot::{Robot, Shape, Steering};

impl Params {
    /// The robot that these parameters describe, profiles aside.
    pub fn robot(&self) -> Robot {
        let shape = match self.footprint.is_empty() {
            true => Shape::Disc { radius: self.robot_radius },
            false => Shape::Polygon { footprint: self.footprint.clone(), padding: self.footprint_padding },
        };
        let Self { min_turning_radius, allow_reverse, reverse_penalty, goal_heading, final_approach, .. } = *self;
        Robot {
            shape,
            steering: Steering { min_turning_radius, allow_reverse, reverse_penalty, goal_heading, final_approach },
        }
    }

    pub(crate) fn cost_settings(&self) -> CostSettings {
        CostSettings {
            inscribed_radius: self.robot().shape.inscribed_radius(),
            inflation_radius: self.inflation_radius,
            cost_scaling_factor: self.cost_scaling_factor,
            free_threshold: self.free_threshold,
            lethal_threshold: self.lethal_threshold,
            allow_unknown: self.allow_unknown,
            inflate_unknown: self.inflate_unknown,
            map_is_costmap: self.map_is_costmap,
            falloff: Falloff::Exponential,
        }
    }

    pub(crate) fn motion_settings(&self) -> MotionSettings {
        MotionSettings {
            robot: self.robot(),
            search: self.grid_search(),
            start_tolerance: self.start_tolerance,
            goal_tolerance: self.goal_tolerance,
            smooth: self.smooth,
            switch_margin: self.switch_margin,
            replan_distance: self.replan_distance,
        }
    }
}
