# Configures Thrust for THRUST_DEVICE_SYSTEM. Used by the build and by the installed package.

include("${CMAKE_CURRENT_LIST_DIR}/thrust_ext-cccl.cmake")

# CCCL's targets read their own variable, so ours seeds it.
function(_thrust_ext_seed_cccl_system)
  set(systems CUDA TBB CPP OMP)
  if(NOT THRUST_DEVICE_SYSTEM IN_LIST systems)
    list(JOIN systems ", " systems)
    message(FATAL_ERROR "THRUST_DEVICE_SYSTEM is '${THRUST_DEVICE_SYSTEM}', but must be one of ${systems}.")
  endif()
  # A value left by our own last run is not the user's choice, and may change with ours.
  if(NOT DEFINED CCCL_THRUST_DEVICE_SYSTEM OR
     (CCCL_THRUST_DEVICE_SYSTEM STREQUAL "${_THRUST_EXT_SEEDED_SYSTEM}" AND NOT TARGET CCCL::Thrust))
    set(CCCL_THRUST_DEVICE_SYSTEM ${THRUST_DEVICE_SYSTEM} CACHE STRING "Device system of CCCL::Thrust" FORCE)
    set(_THRUST_EXT_SEEDED_SYSTEM ${THRUST_DEVICE_SYSTEM} CACHE INTERNAL "")
  endif()
  if(NOT CCCL_THRUST_DEVICE_SYSTEM STREQUAL THRUST_DEVICE_SYSTEM)
    message(FATAL_ERROR
      "THRUST_DEVICE_SYSTEM is ${THRUST_DEVICE_SYSTEM}, but CCCL_THRUST_DEVICE_SYSTEM is "
      "${CCCL_THRUST_DEVICE_SYSTEM}. Set both to the same system, or find thrust_ext before CCCL.")
  endif()
endfunction()

function(_thrust_ext_link_tbb)
  get_target_property(CMAKE_PREFIX_PATH thrust_ext::_dependencies PREFIX_PATH)
  if(NOT TARGET TBB::tbb)
    find_package(TBB CONFIG REQUIRED)
  endif()
  target_link_libraries(thrust_ext::_dependencies INTERFACE TBB::tbb)
endfunction()

# Gives `target` Thrust and its systems. The project may yet bring its own CCCL or TBB, so those are settled
# only when all of it has been read.
function(thrust_ext_link_thrust target)
  # The installed package chooses anew for each project, so nothing here is exported.
  if(NOT TARGET thrust_ext::_dependencies)
    add_library(thrust_ext::_dependencies INTERFACE IMPORTED GLOBAL)
    set_target_properties(thrust_ext::_dependencies PROPERTIES PREFIX_PATH "${CMAKE_PREFIX_PATH}")
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" ID thrust_ext_cccl CALL _thrust_ext_link_cccl)
  endif()
  target_link_libraries(${target} INTERFACE $<BUILD_INTERFACE:thrust_ext::_dependencies>)

  if(NOT THRUST_DEVICE_SYSTEM)
    if(NOT DEFINED CCCL_THRUST_DEVICE_SYSTEM)
      set(_THRUST_EXT_SEEDED_SYSTEM CUDA CACHE INTERNAL "")  # CCCL is going to cache this default.
    endif()
    return()
  endif()
  _thrust_ext_seed_cccl_system()
  set(definitions THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_${THRUST_DEVICE_SYSTEM})
  if(CCCL_THRUST_HOST_SYSTEM MATCHES "TBB|OMP")
    list(APPEND definitions THRUST_HOST_SYSTEM=THRUST_HOST_SYSTEM_${CCCL_THRUST_HOST_SYSTEM})
  endif()
  target_compile_definitions(${target} INTERFACE "$<BUILD_INTERFACE:${definitions}>")
  if(definitions MATCHES TBB)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _thrust_ext_link_tbb)
  endif()
  if(definitions MATCHES OMP)
    find_package(OpenMP REQUIRED COMPONENTS CXX)
    target_link_libraries(${target} INTERFACE $<BUILD_INTERFACE:OpenMP::OpenMP_CXX>)
    target_compile_options(${target} INTERFACE
      "$<BUILD_INTERFACE:$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=${OpenMP_CXX_FLAGS}>>")
  endif()
endfunction()
