# Gives the drop-in to every target of a CMake project, which needs no edit:
#   cmake -DCMAKE_PROJECT_INCLUDE=/path/to/thrust_ext/drop_in/project.cmake ...
include_guard(GLOBAL)

function(_thrust_ext_switch_on directory)
  get_filename_component(root "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../.." ABSOLUTE)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(NOT type MATCHES "INTERFACE_LIBRARY|UTILITY")
      target_include_directories(${target} BEFORE PRIVATE "${root}/thrust_ext/drop_in/include")
      target_include_directories(${target} PRIVATE "${root}")
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _thrust_ext_switch_on("${child}")
  endforeach()
endfunction()

# Only when the whole project has been read can our folder be put before its own CCCL.
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _thrust_ext_switch_on "${CMAKE_SOURCE_DIR}")
