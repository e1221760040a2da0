# The padding, and a radius wider than the car's own, leave room for tracking.
/**:
  ros__parameters:
    scan_topic: scan
    footprint: "[[0.52, 0.2], [0.52, -0.2], [-0.12, -0.2], [-0.12, 0.2]]"
    footprint_padding: 0.06
    min_turning_radius: 0.6
    allow_reverse: true
