cmake_minimum_required(VERSION 3.20)
project(depth_tracker_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/HeadState.msg
  msg/Track.msg
  msg/TrackArray.msg
  msg/TrackEvent.msg
  msg/TrackerStatus.msg
  srv/ChooseTrack.srv
  srv/SetTarget.srv
  DEPENDENCIES builtin_interfaces geometry_msgs std_msgs
)

# The interfaces have claimed this Python package's name, so `ament_python_install_package` would
# collide with them. Our modules join theirs. Which is installed last depends on the ROS release, so
# their empty `__init__.py` is made a copy of ours.
configure_file(${PROJECT_NAME}/__init__.py rosidl_generator_py/${PROJECT_NAME}/__init__.py COPYONLY)
ament_get_python_install_dir(python_dir)
install(DIRECTORY ${PROJECT_NAME} DESTINATION ${python_dir} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY config/presets DESTINATION ${python_dir}/${PROJECT_NAME})
install(DIRECTORY config launch resource DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

function(install_executable name module)
  configure_file(resource/executable.py.in scripts/${name} @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE
  )
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/scripts/${name} DESTINATION lib/${PROJECT_NAME})
endfunction()

install_executable(tracker_node ros.node)
install_executable(player ros.player)
install_executable(bag_gate ros.bag_gate)
install_executable(depth-tracker cli.main)
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/scripts/depth-tracker DESTINATION bin)

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(pytest test TIMEOUT 1800 WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
