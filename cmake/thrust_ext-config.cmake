if(TARGET thrust_ext::thrust_ext)
  return()
endif()

cmake_policy(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/thrust_ext-dependencies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/thrust_ext-targets.cmake")

thrust_ext_find_thrust(_thrust_ext_thrust_target)
target_link_libraries(thrust_ext::thrust_ext INTERFACE ${_thrust_ext_thrust_target})
unset(_thrust_ext_thrust_target)
