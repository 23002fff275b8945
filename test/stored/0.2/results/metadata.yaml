rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 300000000
  files:
  - duration:
      nanoseconds: 300000000
    message_count: 32
    path: results.db3
    starting_time:
      nanoseconds_since_epoch: 1000000000
  message_count: 32
  relative_file_paths:
  - results.db3
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1000000000
  storage_identifier: sqlite3
  topics_with_message_count:
  - message_count: 4
    topic_metadata:
      name: /depth_tracker/detection
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vision_msgs/msg/Detection2D
      type_description_hash: 
        RIHS01_0d12b69df5c593b3455b7346fac8205437a7d4bcb09b9e0e0b2dde787ded38ea
  - message_count: 4
    topic_metadata:
      name: /depth_tracker/detections
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vision_msgs/msg/Detection2DArray
      type_description_hash: 
        RIHS01_214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968
  - message_count: 4
    topic_metadata:
      name: /depth_tracker/detections_3d
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vision_msgs/msg/Detection3DArray
      type_description_hash: 
        RIHS01_793f5eab9595ac1c0da07873cc859db42eae51f0ee76056db8562515d830e018
  - message_count: 4
    topic_metadata:
      name: /depth_tracker/pose
      offered_qos_profiles: ''
      serialization_format: cdr
      type: geometry_msgs/msg/PoseStamped
      type_description_hash: 
        RIHS01_10f3786d7d40fd2b54367835614bff85d4ad3b5dab62bf8bca0cc232d73b4cd8
  - message_count: 4
    topic_metadata:
      name: /depth_tracker/odometry
      offered_qos_profiles: ''
      serialization_format: cdr
      type: nav_msgs/msg/Odometry
      type_description_hash: 
        RIHS01_3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0
  - message_count: 4
    topic_metadata:
      name: /depth_tracker/tracks
      offered_qos_profiles: ''
      serialization_format: cdr
      type: depth_tracker_ros/msg/TrackArray
      type_description_hash: 
        RIHS01_f1d4feae8ebbc39bfab6e77a1857bce8b729db997b67888469e0cf7f82571e6a
  - message_count: 4
    topic_metadata:
      name: /depth_tracker/status
      offered_qos_profiles: ''
      serialization_format: cdr
      type: depth_tracker_ros/msg/TrackerStatus
      type_description_hash: 
        RIHS01_332b2c3929487bd0633959c4c877c513518976515513083b2618379dc708cf43
  - message_count: 4
    topic_metadata:
      name: /tf
      offered_qos_profiles: ''
      serialization_format: cdr
      type: tf2_msgs/msg/TFMessage
      type_description_hash: 
        RIHS01_e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087
  version: 8
