# Every parameter of the gridway planner, at its default. The node reads this file through
# `params_file:=` or `--params-file`, and the command line through `--params`.
/**:
  ros__parameters:
    # The search algorithm. One of astar, dijkstra, weighted_astar, bidirectional, greedy, bfs, dfs, iddfs.
    algorithm: astar
    # The estimate of the distance left; auto is the tightest that never overestimates. One of auto, octile, manhattan,
    # euclidean, chebyshev.
    heuristic: auto
    # How far weighted_astar inflates the estimate; its route costs at most this times the least.
    heuristic_weight: 1.5
    # The neighbours that a step may reach. One of 4, 8.
    connectivity: 8

    # The radius of a round robot, in metres.
    robot_radius: 0.22
    # The corners of the body in robot_frame, as Nav2 writes them. It replaces robot_radius.
    # For example: "[[0.3, 0.2], [0.3, -0.2], [-0.3, -0.2], [-0.3, 0.2]]"
    footprint: ""
    # The metres added around every footprint.
    footprint_padding: 0.01
    # The tightest turn, in metres; 0 is a robot that can turn on the spot.
    min_turning_radius: 0.0
    # Whether a shaped or steered robot may drive backwards.
    allow_reverse: false
    # What a metre backwards costs in metres forwards.
    reverse_penalty: 2.0
    # The heading that a shaped or steered robot ends with; either also takes the opposite. One of exact, either, any.
    goal_heading: exact
    # The metres around the goal that a car enters lined up, with no cusp left, where there is room.
    final_approach: 0.0

    # Cells within this many metres of a wall cost extra.
    inflation_radius: 0.7
    # How fast that extra cost falls with distance, per metre.
    cost_scaling_factor: 3.0
    # How much cell cost counts against length; 0 gives the shortest route.
    cost_weight: 2.0
    # Occupancy at or above this is a wall.
    lethal_threshold: 65
    # Occupancy at or below this is free; cost rises evenly between the two thresholds.
    free_threshold: 25
    # Whether unknown cells may be crossed, at the highest cost.
    allow_unknown: true
    # Without allow_unknown, keep the whole body out of unknown space and inside the map's edge.
    inflate_unknown: false
    # The map is already a Nav2 costmap: translate it back and do not inflate it.
    map_is_costmap: false

    # How many metres from a blocked or cut-off goal a path may end.
    goal_tolerance: 0.5
    # How many metres a robot that is too near a wall may travel to get clear.
    start_tolerance: 0.5
    # Straighten, round and evenly space the path; false gives cell centres between the exact ends.
    smooth: true
    # The seconds after which a search gives up with timeout.
    max_planning_time: 5.0

    # A replan leaves a valid route only for one cheaper by this fraction of the stretch where they differ.
    switch_margin: 0.05
    # Straying this many metres from the path causes a replan.
    replan_distance: 0.5
    # The goal is reached when at most this many metres of path are left.
    goal_reached_distance: 0.25

    # All profiles share the rest.

    # The profile to plan with; empty is the parameters above as they stand.
    profile: ""
    # A map file whose walls are zones that the whole robot stays out of.
    keepout_file: ""
    # Whether keepout zones are in force.
    keepout_enabled: true

    # Plan with no map: the world is open ground and what the sensors mark.
    rolling_window: false
    # With rolling_window, the frame to plan in.
    global_frame: map
    # With rolling_window, the side of a cell in metres.
    resolution: 0.05

    # The rest concern only the node.

    # The TF frame whose pose is the start.
    robot_frame: base_link
    # The seconds after which a moving TF link whose stamp has not advanced is stale.
    transform_timeout: 2.0
    # The topic of the map; patches come on that name plus _updates.
    map_topic: map
    # A map file to load, and to publish latched on map_topic.
    map_file: ""

    # A sensor_msgs/LaserScan topic that marks and clears obstacles.
    scan_topic: ""
    # Scan returns within this many metres mark obstacles.
    obstacle_max_range: 2.5
    # Scan returns nearer than this many metres mark nothing.
    obstacle_min_range: 0.0
    # The corners of the robot's body in robot_frame, as in Nav2's footprint. Scan returns inside mark nothing.
    # For example: "[[0.3, 0.2], [0.3, -0.2], [-0.3, -0.2], [-0.3, 0.2]]"
    scan_blind_zone: ""
    # Scan rays clear marked obstacles within this many metres.
    raytrace_max_range: 3.0
    # The seconds that a sensor may be silent, or without TF, before there is no path; 0 is for ever.
    sensor_timeout: 2.0
    # Marks out of view for this many seconds are forgotten if they bar the only way; 0 is never.
    ghost_timeout: 5.0

    # A nav_msgs/OccupancyGrid topic whose walls are keepout zones.
    keepout_topic: ""
    # A nav2_msgs/CostmapFilterInfo topic that names the keepout_topic.
    keepout_info_topic: ""
    # With nav2, the filter's name in the service global_costmap/NAME/toggle_filter.
    keepout_filter: keepout_filter

    # A Nav2 FollowPath action to which each plan is sent.
    follow_path_action: ""
    # The controller that FollowPath goals ask for; empty will do where there is only one.
    controller_id: ""
    # The goal checker that FollowPath goals ask for; empty will do where there is only one.
    goal_checker_id: ""
    # The progress checker that FollowPath goals ask for; empty will do where there is only one.
    progress_checker_id: ""
    # On Lyrical, the path handler that FollowPath goals ask for; empty will do where there is only one.
    path_handler_id: ""

    # The folder that the service snapshot writes into.
    snapshot_folder: "~/.ros/gridway/snapshots"
    # How many snapshots are kept; the oldest go first.
    max_snapshots: 20

    # Act as Nav2's planner server.
    nav2: false
    # With nav2, become active without a lifecycle manager.
    autostart_node: false
    # With nav2, the planner_id values to accept besides the profiles and an empty one, separated by spaces.
    planner_ids: GridBased
    # With nav2 on Lyrical, the sensors' layers, separated by spaces. A clearing with plugins must name all.
    obstacle_layers: obstacle_layer
    # With nav2 on Lyrical, a failed later leg gives the legs before it.
    allow_partial_planning: false
    # With nav2, global_costmap/footprint carries PolygonStamped.
    subscribe_to_stamped_footprint: false

    # Named profiles override any parameter above `profile`:
    # profiles:
    #   loaded:
    #     robot_radius: 0.5

    # Any number of sensors; docs/parameters.md lists their settings:
    # sensors:
    #   camera:
    #     topic: camera/points
    #     data_type: PointCloud2
