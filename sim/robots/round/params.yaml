# The default robot_radius suits it.
/**:
  ros__parameters:
    scan_topic: scan
