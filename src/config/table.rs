//! The table of parameters. A new one is a row here, a line in `config/planner.yaml` and a row in
//! `docs/parameters.md`; a test keeps the three in agreement.

use super::Parameter;
use super::value::Field;
use crate::map::Outline;
use crate::search::{Algorithm, Connectivity, Heuristic};

macro_rules! parameters {
    (@range) => { None };
    (@range $least:literal $most:literal) => { Some(($least as f64, $most as f64)) };
    ($(#[doc = $description:literal] $name:ident: $field:ty = $default:expr $(, $least:literal..=$most:literal)?;)*) => {
        /// The value of every parameter. After writing to the fields directly, call [`validate`](Self::validate).
        #[derive(Clone, Debug, PartialEq)]
        pub struct Params {
            $(#[doc = $description] pub $name: $field,)*
        }

        impl Default for Params {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        /// Every parameter, in the order of the manual.
        pub static PARAMETERS: &[Parameter] = &[$(Parameter {
            name: stringify!($name),
            description: $description.trim_ascii(),
            range: parameters!(@range $($least $most)?),
            choices: <$field as Field>::CHOICES,
            get: |params| params.$name.to_value(),
            set: |params, value| Field::from_value(value).map(|value| params.$name = value),
        },)*];
    };
}

parameters! {
    /// The search algorithm.
    algorithm: Algorithm = Algorithm::AStar;
    /// The estimate of the distance left; `auto` is the tightest that never overestimates.
    heuristic: Heuristic = Heuristic::Auto;
    /// How far `weighted_astar` inflates the estimate; its route costs at most this times the least.
    heuristic_weight: f64 = 1.5, 1..=1000;
    /// The neighbours that a step may reach.
    connectivity: Connectivity = Connectivity::Eight;
    /// Cells within this many metres of a wall are blocked.
    robot_radius: f64 = 0.22, 0..=100;
    /// Cells within this many metres of a wall cost extra.
    inflation_radius: f64 = 0.7, 0..=100;
    /// How fast that extra cost falls with distance, per metre.
    cost_scaling_factor: f64 = 3.0, 0..=1000;
    /// How much cell cost counts against length; 0 gives the shortest route.
    cost_weight: f64 = 2.0, 0..=1000;
    /// Occupancy at or above this is a wall.
    lethal_threshold: i8 = 65, 1..=100;
    /// Occupancy at or below this is free; cost rises evenly between the two thresholds.
    free_threshold: i8 = 25, 0..=99;
    /// Whether unknown cells may be crossed, at the highest cost.
    allow_unknown: bool = true;
    /// The map is already a Nav2 costmap: translate it back and do not inflate it.
    map_is_costmap: bool = false;
    /// How many metres from a blocked or cut-off goal a path may end.
    goal_tolerance: f64 = 0.5, 0..=100;
    /// How many metres a robot that is too near a wall may travel to get clear.
    start_tolerance: f64 = 0.5, 0..=100;
    /// Straighten, round and evenly space the path; false gives cell centres between the exact ends.
    smooth: bool = true;
    /// The seconds after which a search gives up with `timeout`.
    max_planning_time: f64 = 5.0, 0.000001..=86400;
    /// A map file whose walls are zones that the whole robot stays out of.
    keepout_file: String = String::new();
    /// A replan leaves a valid route only for one cheaper by this fraction of the stretch where they differ.
    switch_margin: f64 = 0.05, 0..=1;
    /// Straying this many metres from the path causes a replan.
    replan_distance: f64 = 0.5, 0..=1000;
    /// The goal is reached when at most this many metres of path are left.
    goal_reached_distance: f64 = 0.25, 0..=1000;
    /// The TF frame whose pose is the start.
    robot_frame: String = "base_link".into();
    /// The seconds after which a moving TF link whose stamp has not advanced is stale.
    transform_timeout: f64 = 2.0, 0.001..=86400;
    /// A map file to load, and to publish latched on `map`.
    map_file: String = String::new();
    /// A `sensor_msgs/LaserScan` topic that marks and clears obstacles.
    scan_topic: String = String::new();
    /// Scan returns within this many metres mark obstacles.
    obstacle_max_range: f64 = 2.5, 0..=1000;
    /// Scan returns nearer than this many metres mark nothing.
    obstacle_min_range: f64 = 0.0, 0..=1000;
    /// The corners of the robot's body in `robot_frame`, as in Nav2's `footprint`. Scan returns inside mark nothing.
    scan_blind_zone: Outline = Outline::default();
    /// Scan rays clear marked obstacles within this many metres.
    raytrace_max_range: f64 = 3.0, 0..=1000;
    /// A `nav_msgs/OccupancyGrid` topic whose walls are keepout zones.
    keepout_topic: String = String::new();
    /// A `nav2_msgs/CostmapFilterInfo` topic that names the `keepout_topic`.
    keepout_info_topic: String = String::new();
    /// A Nav2 `FollowPath` action to which each plan is sent.
    follow_path_action: String = String::new();
    /// The controller that `FollowPath` goals ask for; empty will do where there is only one.
    controller_id: String = String::new();
    /// Act as Nav2's planner server.
    nav2: bool = false;
    /// With `nav2`, become active without a lifecycle manager.
    autostart_node: bool = false;
    /// With `nav2`, the `planner_id` values to accept, separated by spaces. An empty one always is.
    planner_ids: String = "GridBased".into();
    /// With `nav2`, the metres added around a polygon that comes on `global_costmap/footprint`.
    footprint_padding: f64 = 0.01, 0..=100;
}
