//! Nav2's settings that need no note, by the last part of their names.

use super::section::finite;
use crate::input::parse_switch;
use crate::input::yaml::Yaml;

/// How Nav2 runs, publishes and sizes its costmap.
const RUNNING: &str = "action_server_result_timeout always_send_full_costmap autostart autostart_node bond_connect_timeout \
    bond_heartbeat_period bond_timeout costmap_update_timeout debug_visualizations enable_stamped_cmd_vel \
    expected_planner_frequency global_frame height initial_transform_timeout introspection_mode map_save_duration \
    map_subscribe_transient_local map_topic map_vis_z num_threads origin_x origin_y publish_frequency publish_voxel_map \
    resolution service_introspection_mode subscribe_to_updates transform_tolerance \
    update_frequency use_sim_time width";
/// How its layers store what they see.
const STORAGE: &str = "clear_after_reading clear_threshold decay_acceleration filter footprint_clearing_enabled \
    horizontal_fov_angle inflate_unknown input_sensor_type lethal_cost_threshold lethal_override_cost model_type origin_z \
    override_lethal_cost phi restore_cleared_footprint track_unknown_space trinary_costmap unknown_threshold \
    update_footprint_enabled use_maximum vertical_fov_angle vertical_fov_offset vertical_fov_padding voxel_size \
    z_resolution z_voxels";
/// How its planners search and smooth.
const SEARCH: &str = "allow_primitive_interpolation analytic_expansion_max_cost analytic_expansion_max_cost_override \
    analytic_expansion_max_length analytic_expansion_ratio angle_quantization_bins cache_obstacle_heuristic \
    change_penalty coarse_search_resolution do_refinement downsample_costmap downsample_obstacle_heuristic \
    downsampling_factor lookup_table_size max_cycles_factor max_iterations max_on_approach_iterations \
    non_straight_penalty refinement_num retrospective_penalty rotation_penalty smooth_path terminal_checking_interval \
    use_astar use_quadratic_cost_penalty w_data w_heuristic_cost w_smooth";

/// Settings that ask for what gridway does anyway when they have this value; a switch counts as 0 or 1.
const AT_VALUE: [(&str, f64); 12] = [
    ("combination_method", 1.0),
    ("custom_inscribed_radius", -1.0),
    ("inflate_cone", 1.0),
    ("inscribed_obstacle_cost_value", 99.0),
    ("mapping_mode", 0.0),
    ("mark_threshold", 0.0),
    ("observation_persistence", 0.0),
    ("unknown_cost_value", -1.0),
    ("unknown_cost_value", 255.0),
    ("voxel_min_points", 0.0),
    ("w_euc_cost", 1.0),
    ("w_traversal_cost", 2.0),
];

pub(super) fn is_quiet(name: &str, value: &Yaml) -> bool {
    let last = name.rsplit('.').next().unwrap_or_default();
    let text = value.as_text().unwrap_or_default();
    let number = finite(text).or_else(|| parse_switch(text).map(f64::from));
    [RUNNING, STORAGE, SEARCH].iter().any(|names| names.split_whitespace().any(|quiet| quiet == last))
        || name.ends_with(".smoother.tolerance")
        // Nav2 reads these of a layer, and never of the costmap itself.
        || ["mark_threshold", "observation_sources"].contains(&name)
        || (last, text) == ("transport_type", "raw")
        || number.is_some_and(|number| AT_VALUE.contains(&(last, number)))
}
