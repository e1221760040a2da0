# The padding leaves room for tracking.
/**:
  ros__parameters:
    scan_topic: scan
    footprint: "[[0.6, 0.25], [0.6, -0.25], [-0.6, -0.25], [-0.6, 0.25]]"
    footprint_padding: 0.06
