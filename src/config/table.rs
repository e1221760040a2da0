//! The table of parameters. A new one is a row here, a line in `config/planner.yaml` and a row in
//! `docs/parameters.md`; a test keeps the three in agreement.

use std::collections::BTreeMap;

use super::parameter::{Parameter, row};
use super::profiles::Overrides;
use crate::map::Outline;
use crate::robot::{Footprint, GoalHeading};
use crate::search::{Algorithm, Connectivity, Heuristic};
use crate::sensor::{DataType, Source};

macro_rules! parameters {
    ($(#[doc = $description:literal] $name:ident: $field:ty = $default:expr $(, $least:literal..=$most:literal)?;)*) => {
        /// The value of every parameter. After writing to the fields directly, call [`validate`](Self::validate).
        #[derive(Clone, Debug, PartialEq)]
        pub struct Params {
            $(#[doc = $description] pub $name: $field,)*
            /// What each named profile overrides, set as `profiles.NAME.PARAMETER`.
            pub profiles: BTreeMap<String, Overrides>,
            /// The sources of obstacles by name, set as `sensors.NAME.SETTING`.
            pub sensors: BTreeMap<String, Source>,
        }

        impl Default for Params {
            fn default() -> Self {
                Self { $($name: $default,)* profiles: BTreeMap::new(), sensors: BTreeMap::new() }
            }
        }

        /// Every parameter, in the order of the manual. A profile may override those before `profile`.
        pub static PARAMETERS: &[Parameter] = &[$(row!($description $name: $field $(, $least..=$most)?),)*];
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
    /// The radius of a round robot, in metres.
    robot_radius: f64 = 0.22, 0..=100;
    /// The corners of the body in `robot_frame`, as Nav2 writes them. It replaces `robot_radius`.
    footprint: Footprint = Footprint::default();
    /// The metres added around every `footprint`.
    footprint_padding: f64 = 0.01, 0..=100;
    /// The tightest turn, in metres; 0 is a robot that can turn on the spot.
    min_turning_radius: f64 = 0.0, 0..=100;
    /// Whether a shaped or steered robot may drive backwards.
    allow_reverse: bool = false;
    /// What a metre backwards costs in metres forwards.
    reverse_penalty: f64 = 2.0, 1..=1000;
    /// The heading that a shaped or steered robot ends with; `either` also takes the opposite.
    goal_heading: GoalHeading = GoalHeading::Exact;
    /// The metres around the goal that a car enters lined up, with no cusp left, where there is room.
    final_approach: f64 = 0.0, 0..=100;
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
    /// Without `allow_unknown`, keep the whole body out of unknown space and inside the map's edge.
    inflate_unknown: bool = false;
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
    /// A replan leaves a valid route only for one cheaper by this fraction of the stretch where they differ.
    switch_margin: f64 = 0.05, 0..=1;
    /// Straying this many metres from the path causes a replan.
    replan_distance: f64 = 0.5, 0..=1000;
    /// The goal is reached when at most this many metres of path are left.
    goal_reached_distance: f64 = 0.25, 0..=1000;
    /// The profile to plan with; empty is the parameters above as they stand.
    profile: String = String::new();
    /// A map file whose walls are zones that the whole robot stays out of.
    keepout_file: String = String::new();
    /// Whether keepout zones are in force.
    keepout_enabled: bool = true;
    /// Plan with no map: the world is open ground and what the sensors mark.
    rolling_window: bool = false;
    /// With `rolling_window`, the frame to plan in.
    global_frame: String = "map".into();
    /// With `rolling_window`, the side of a cell in metres.
    resolution: f64 = 0.05, 0.001..=100;
    /// The TF frame whose pose is the start.
    robot_frame: String = "base_link".into();
    /// The seconds after which a moving TF link whose stamp has not advanced is stale.
    transform_timeout: f64 = 2.0, 0.001..=86400;
    /// The topic of the map; patches come on that name plus `_updates`.
    map_topic: String = "map".into();
    /// A map file to load, and to publish latched on `map_topic`.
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
    /// The seconds that a sensor may be silent, or without TF, before there is no path; 0 is for ever.
    sensor_timeout: f64 = 2.0, 0..=86400;
    /// Marks out of view for this many seconds are forgotten if they bar the only way; 0 is never.
    ghost_timeout: f64 = 5.0, 0..=86400;
    /// A `nav_msgs/OccupancyGrid` topic whose walls are keepout zones.
    keepout_topic: String = String::new();
    /// A `nav2_msgs/CostmapFilterInfo` topic that names the `keepout_topic`.
    keepout_info_topic: String = String::new();
    /// With `nav2`, the filter's name in the service `global_costmap/NAME/toggle_filter`.
    keepout_filter: String = "keepout_filter".into();
    /// A Nav2 `FollowPath` action to which each plan is sent.
    follow_path_action: String = String::new();
    /// The controller that `FollowPath` goals ask for; empty will do where there is only one.
    controller_id: String = String::new();
    /// The goal checker that `FollowPath` goals ask for; empty will do where there is only one.
    goal_checker_id: String = String::new();
    /// The progress checker that `FollowPath` goals ask for; empty will do where there is only one.
    progress_checker_id: String = String::new();
    /// On Lyrical, the path handler that `FollowPath` goals ask for; empty will do where there is only one.
    path_handler_id: String = String::new();
    /// The folder that the service `snapshot` writes into.
    snapshot_folder: String = "~/.ros/gridway/snapshots".into();
    /// How many snapshots are kept; the oldest go first.
    max_snapshots: usize = 20, 1..=10000;
    /// Act as Nav2's planner server.
    nav2: bool = false;
    /// With `nav2`, become active without a lifecycle manager.
    autostart_node: bool = false;
    /// With `nav2`, the `planner_id` values to accept besides the profiles and an empty one, separated by spaces.
    planner_ids: String = "GridBased".into();
    /// With `nav2` on Lyrical, the sensors' layers, separated by spaces. A clearing with `plugins` must name all.
    obstacle_layers: String = "obstacle_layer".into();
    /// With `nav2` on Lyrical, a failed later leg gives the legs before it.
    allow_partial_planning: bool = false;
    /// With `nav2`, `global_costmap/footprint` carries `PolygonStamped`.
    subscribe_to_stamped_footprint: bool = false;
}

macro_rules! rows {
    ($(#[doc = $description:literal] $name:ident: $field:ty $(, $least:literal..=$most:literal)?;)*) => {
        &[$(row!($description $name: $field $(, $least..=$most)?),)*]
    };
}

/// The settings of each sensor, written `sensors.NAME.SETTING`.
pub static SENSOR_PARAMETERS: &[Parameter<Source>] = rows! {
    /// The topic; empty is the source's own name.
    topic: String;
    /// The message on the topic.
    data_type: DataType;
    /// Whether the source is used at all.
    enabled: bool;
    /// Whether its returns mark obstacles.
    marking: bool;
    /// Whether its rays clear marks, and unknown space.
    clearing: bool;
    /// Returns nearer than this mark nothing.
    obstacle_min_range: f64, 0..=1000;
    /// Returns further than this mark nothing.
    obstacle_max_range: f64, 0..=1000;
    /// Rays clear nothing nearer than this.
    raytrace_min_range: f64, 0..=1000;
    /// Rays clear nothing further than this.
    raytrace_max_range: f64, 0..=1000;
    /// Returns lower than this mark nothing.
    min_obstacle_height: f64, -100..=100;
    /// Returns higher than this mark nothing.
    max_obstacle_height: f64, -100..=100;
    /// Whether a laser's +Inf means open space, which clears.
    inf_is_valid: bool;
    /// Whether a `Range` reading at its `max_range`, or +Inf, clears its cone.
    clear_on_max_reading: bool;
    /// The seconds after which a mark that has not been seen again goes; 0 is never.
    mark_lifetime: f64, 0..=1000000;
    /// Whether marks outlast the next message; false keeps only those of the last.
    persistent: bool;
    /// The seconds of silence after which there is no path; 0 is never, and -1 is `sensor_timeout`.
    timeout: f64, -1..=86400;
    /// The frame that a cloud's rays start from, if not that of its points.
    sensor_frame: String;
    /// Subscribe reliably, so that large clouds survive lost packets. A best-effort publisher is then not heard.
    reliable: bool;
};
