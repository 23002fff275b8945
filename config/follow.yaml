# Nav2's following server, as follow.launch.py starts it.
/**:
  ros__parameters:
    base_frame: base_link
    controller_frequency: 20.0
    skip_orientation: true  # the pose's orientation is not the person's heading
    filter_coef: 0.5  # at the default of 0.1 it trails a walker by half a metre
    controller.use_collision_detection: false  # the server has none
    controller.slowdown_radius: 1.0

    # It gives up the goal if TF is later than this, and odometry may come at only 10 Hz.
    transform_tolerance: 0.3
    controller.transform_tolerance: 0.3

    # The server learns of a loss only when the newest pose is this old.
    detection_timeout: 0.5

    # Unless it searches, it sends no command while the person is lost, and the last one stands.
    # So it searches, at a turn rate of zero: that sends "stop" until a pose comes again.
    search_by_rotating: true
    controller.rotate_to_heading_angular_vel: 0.0
    controller.rotate_to_heading_max_angular_accel: 1000.0  # or it would keep up a turn
    rotate_to_object_timeout: 86400.0
    max_retries: 1000000  # each loss uses one up
