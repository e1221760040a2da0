# Lets colcon build and install gridway. Cargo does the building.
cmake_minimum_required(VERSION 3.16)
project(gridway LANGUAGES NONE)
find_package(ament_cmake_core REQUIRED)

if("$ENV{ROS_DISTRO}" STREQUAL "kilted")
  message(FATAL_ERROR "gridway cannot be built for ROS 2 Kilted: r2r, its client library, does not support it. "
    "Use Humble, Jazzy or Lyrical.")
endif()

include(cmake/find_cargo.cmake)

# Fixed at the first build. Sourcing the workspace changes the prefixes; r2r would then spend minutes on new bindings,
# and on coming back to prefixes that it has seen before it builds without simulated time.
set(GRIDWAY_ROS_PREFIXES "$ENV{AMENT_PREFIX_PATH}" CACHE STRING "Where r2r looks for ROS")
set(ENV{AMENT_PREFIX_PATH} "${GRIDWAY_ROS_PREFIXES}")

# build.rs finds out which release it is.
ament_index_has_resource(has_nav2 packages nav2_msgs)
set(feature ros)
if(has_nav2)
  set(feature nav2)
endif()

set(target_dir "${CMAKE_CURRENT_BINARY_DIR}/cargo")
if(DEFINED ENV{CARGO_TARGET_DIR})
  get_filename_component(target_dir "$ENV{CARGO_TARGET_DIR}" ABSOLUTE)
endif()

# In the source folder, so that .cargo/config.toml applies. Cargo reports progress on stderr, which colcon flags.
add_custom_target(programs ALL
  COMMAND "${CMAKE_COMMAND}" -E env --unset=CMAKE_PREFIX_PATH "AMENT_PREFIX_PATH=${GRIDWAY_ROS_PREFIXES}"
    "PATH=${CARGO_FOLDER}:$ENV{PATH}"
    "${CARGO}" build --quiet --release --locked --bins --features ${feature} --target-dir "${target_dir}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  VERBATIM)

set(built "${target_dir}/release")
install(PROGRAMS "${built}/gridway" DESTINATION bin)
install(PROGRAMS "${built}/gridway" "${built}/gridway_node" "${built}/gridway_follower" DESTINATION lib/gridway)
install(DIRECTORY config launch maps sim DESTINATION share/gridway PATTERN __pycache__ EXCLUDE)

ament_package()
