# Builds one folder of this directory, named by PACKAGE, as a ROS interface package.
# Each holds only the definitions that gridway uses, with the fields of Jazzy's package of that name.
cmake_minimum_required(VERSION 3.16)
project(${PACKAGE})

set(dependencies builtin_interfaces std_msgs geometry_msgs nav_msgs action_msgs)
foreach(dependency ament_cmake rosidl_default_generators ${dependencies})
  find_package(${dependency} REQUIRED)
endforeach()

file(GLOB definitions RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} msg/* srv/* action/*)
rosidl_generate_interfaces(${PROJECT_NAME} ${definitions} DEPENDENCIES ${dependencies})
ament_export_dependencies(rosidl_default_runtime)
ament_package()
