# The driver's head, from a camera on the dashboard. It starts, and starts again, with no operator.
/**:
  ros__parameters:
    target.class_id: face
    target.nearest: true
    target.region: [0.2, 0.05, 0.6, 0.9]
    target.band: [0.4, 1.15]  # the front seats
    target.top: 0.23  # for a click
    target.restart_after: 3.0
