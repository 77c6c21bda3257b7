# Finds Thrust and configures it for THRUST_DEVICE_SYSTEM. Used by the build and by the installed package.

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

function(_thrust_ext_find_cccl)
  find_package(CUDAToolkit QUIET)
  find_package(CCCL 3.0 CONFIG QUIET HINTS "${CUDAToolkit_LIBRARY_DIR}/cmake")
  if(NOT CCCL_FOUND)
    message(STATUS "thrust_ext: no CCCL 3.0 or later is installed, so fetching it")
    include(FetchContent)
    # SOURCE_SUBDIR names no directory, so CCCL is used as a package and not added to the build.
    FetchContent_Declare(CCCL
      GIT_REPOSITORY https://github.com/NVIDIA/cccl.git GIT_TAG v3.0.1 GIT_SHALLOW ON SOURCE_SUBDIR none)
    FetchContent_MakeAvailable(CCCL)
    find_package(CCCL 3.0 CONFIG REQUIRED NO_DEFAULT_PATH PATHS "${cccl_SOURCE_DIR}/lib/cmake/cccl")
  endif()
endfunction()

# Sets `result` to the target that brings Thrust.
function(thrust_ext_find_thrust result)
  if(THRUST_DEVICE_SYSTEM)
    _thrust_ext_seed_cccl_system()
    set(${result} CCCL::Thrust PARENT_SCOPE)
  else()
    if(NOT DEFINED CCCL_THRUST_DEVICE_SYSTEM)
      set(_THRUST_EXT_SEEDED_SYSTEM CUDA CACHE INTERNAL "")  # CCCL is about to cache this default.
    endif()
    set(${result} Thrust::Thrust PARENT_SCOPE)  # The headers alone, with no system defined.
  endif()
  if(NOT TARGET CCCL::Thrust)
    _thrust_ext_find_cccl()
  endif()
endfunction()
