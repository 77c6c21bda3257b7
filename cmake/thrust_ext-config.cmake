if(TARGET thrust_ext::thrust_ext)
  return()
endif()

cmake_policy(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/thrust_ext-dependencies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/thrust_ext-targets.cmake")

thrust_ext_link_thrust(thrust_ext::thrust_ext)
