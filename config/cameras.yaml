# What kinect.launch.py and camera.launch.py know about each `model`, from the drivers' sources.
#
#   source         where to get a driver that apt does not have
#   namespace      of the driver, below the launch's own; `topic` is relative to it
#   parameters     those that give depth alone, at full rate
#   optical_frame  of the depth images
#   body_frame     x along the view and z up; `mount` places it
#   optical_root   the top of the driver's own frames, if that has optical axes
#   housing        the top of the driver's own frames, if the view is tilted down from that
#   tilt           by so many degrees
#   colour         for colour:=true: its `camera_info`, and the `parameters` that turn it on; where the
#                  driver has no TF, its `frame`, which is nominally `baseline` metres to the right

v1:
  name: Kinect v1
  package: kinect_ros2
  executable: kinect_ros2_node
  source: https://github.com/fadlio/kinect_ros2
  namespace: camera
  topic: depth/image_raw
  optical_frame: kinect_depth
  body_frame: kinect_link
  optical_root: kinect_depth
  colour: {camera_info: camera_info, frame: kinect_rgb, baseline: 0.025}

v2:
  name: Kinect v2
  package: kinect2_bridge
  executable: kinect2_bridge_node
  source: https://github.com/krepa098/kinect2_ros2
  namespace: ""
  topic: kinect2/sd/image_depth_rect
  parameters:
    base_name_tf: kinect2  # empty unless given, whatever base_name is
    publish_tf: true
  optical_frame: kinect2_ir_optical_frame
  body_frame: kinect2_body
  optical_root: kinect2_link
  colour: {camera_info: kinect2/qhd/camera_info}

azure:
  name: Azure Kinect
  package: azure_kinect_ros_driver
  executable: node
  source: the humble branch of https://github.com/microsoft/Azure_Kinect_ROS_Driver
  namespace: camera  # not a remapping: it counts subscribers by the topic's original name
  topic: depth/image_raw
  parameters:
    color_enabled: false
    point_cloud: false
    rgb_point_cloud: false
    depth_mode: NFOV_UNBINNED
    fps: 30
  optical_frame: depth_camera_link
  body_frame: camera_view
  housing: camera_base
  tilt: 6
  colour: {camera_info: rgb/camera_info, parameters: {color_enabled: true}}

realsense:
  name: RealSense
  package: realsense2_camera
  executable: realsense2_camera_node
  namespace: camera
  topic: camera/depth/image_rect_raw
  parameters:  # without its own launch file, the node turns these on
    enable_color: false
    enable_infra1: false
    enable_infra2: false
    enable_accel: false
    enable_gyro: false
  optical_frame: camera_depth_optical_frame
  body_frame: camera_link
  colour: {camera_info: camera/color/camera_info, parameters: {enable_color: true}}

openni2:
  name: OpenNI2 camera
  package: openni2_camera
  executable: openni2_camera_driver
  namespace: camera
  topic: depth/image  # float metres; release 2.2.1 renamed the topic of millimetres
  parameters:
    depth_registration: false  # or the images are warped into the colour camera's frame
    depth_frame_id: camera_depth_optical_frame
  optical_frame: camera_depth_optical_frame
  body_frame: camera_link
  optical_root: camera_depth_optical_frame
  colour:
    camera_info: rgb/camera_info
    parameters: {rgb_frame_id: camera_rgb_optical_frame}
    frame: camera_rgb_optical_frame
    baseline: 0.025
