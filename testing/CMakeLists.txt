find_package(GTest REQUIRED)
include(GoogleTest)

option(THRUST_EXT_SANITIZE "Run the host tests under AddressSanitizer and UBSan" ON)
option(THRUST_EXT_TEST_SUITES_ONLY "Leave out the tests of outside projects, examples and kernels' arithmetic" OFF)
option(THRUST_EXT_TEST_PACKAGING "Build each public header alone, and every kind of outside project" ON)
option(THRUST_EXT_TEST_SLOW_BUILDS "Repeat on any system the slow tests that CPP runs for all" OFF)
option(THRUST_EXT_TEST_OTHER_COMPILERS "Compare results with stock's under more flags, clang++ and aarch64" OFF)

set(runs_common_tests ${THRUST_EXT_TEST_SLOW_BUILDS})
if(THRUST_DEVICE_SYSTEM STREQUAL CPP)
  set(runs_common_tests ON)
endif()

# These take most of the GPU's memory, or watch how much of it is free.
set(serial_tests *OnAFullDevice*:Gpus.Staging*:Gpus.AFailedAllocation*)
set(test_filter -Ranks.*:${serial_tests})
if((THRUST_DEVICE_SYSTEM MATCHES "TBB|OMP" OR THRUST_EXT_TEST_SUITES_ONLY) AND NOT THRUST_EXT_TEST_SLOW_BUILDS)
  string(APPEND test_filter :*.CountsPast32Bits)
endif()

function(register_suite name)
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  get_target_property(sources ${name} SOURCES)
  if(THRUST_EXT_SANITIZE AND NOT sources MATCHES "\\.cu$")
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_options(${name} PRIVATE ${sanitizers})
    target_link_options(${name} PRIVATE ${sanitizers})
  endif()
  # Idle threads of OpenMP would spin on the core that another test needs.
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST TEST_FILTER ${test_filter} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
  if(THRUST_DEVICE_SYSTEM STREQUAL CUDA)
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST TEST_FILTER ${serial_tests} PROPERTIES RUN_SERIAL ON)
  endif()
endfunction()

# The suite's sources are conformance/NAME_*, and the same in the folders of the device system.
function(add_suite name)
  set(folders conformance)
  if(THRUST_DEVICE_SYSTEM STREQUAL CUDA)
    list(APPEND folders cuda)
  elseif(THRUST_DEVICE_SYSTEM STREQUAL TBB)
    list(APPEND folders host tbb)
  elseif(THRUST_DEVICE_SYSTEM STREQUAL OMP)
    list(APPEND folders host omp)
  else()
    list(APPEND folders host)
  endif()
  list(TRANSFORM folders APPEND "/${name}_*")
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folders})
  thrust_ext_add_program(${name}_tests ${sources})
  register_suite(${name}_tests)
endfunction()

add_suite(fill)
add_suite(transform)
add_suite(map)
add_suite(fold)
if(THRUST_EXT_SANITIZE AND NOT THRUST_DEVICE_SYSTEM STREQUAL CUDA)
  # Thrust's device_reference picks its system by binding a reference to null.
  target_compile_options(map_tests PRIVATE -fno-sanitize=null)
  target_compile_options(fold_tests PRIVATE -fno-sanitize=null)
endif()
if(THRUST_EXT_TEST_SLOW_BUILDS)
  target_compile_definitions(map_tests PRIVATE THRUST_EXT_TEST_EVERY_SIZE)
endif()
add_suite(view)
if(runs_common_tests OR THRUST_DEVICE_SYSTEM STREQUAL TBB)
  add_suite(explain)
  target_compile_definitions(explain_tests PRIVATE THRUST_EXT_EXPLAIN)
endif()

# With MPI, the distributed suite also runs under mpirun.
add_suite(distributed)
thrust_ext_link_mpi(distributed_tests THRUST_EXT_TEST_MPI)
if(MPI_FOUND)
  foreach(ranks RANGE 1 4)
    add_test(NAME Mpi.Ranks${ranks} COMMAND ${PROJECT_SOURCE_DIR}/scripts/mpirun ${ranks} $<TARGET_FILE:distributed_tests> --gtest_filter=Ranks.* --gtest_brief=1)
    # Open MPI keeps some memory until exit.
    set_tests_properties(Mpi.Ranks${ranks} PROPERTIES
      TIMEOUT 120 PROCESSORS 2 ENVIRONMENT ASAN_OPTIONS=detect_leaks=0 SKIP_REGULAR_EXPRESSION "no GPU")
  endforeach()
else()
  message(WARNING "MPI was not found, so its tests are left out")
endif()

if(runs_common_tests AND THRUST_EXT_TEST_PACKAGING)
  include(lone_headers.cmake)
endif()

if(THRUST_EXT_TEST_SUITES_ONLY)
  return()
endif()

if(THRUST_DEVICE_SYSTEM STREQUAL CUDA)
  file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/*.cpp)
  add_executable(kernel_tests ${kernel_sources})
  set_target_properties(kernel_tests PROPERTIES UNITY_BUILD ON)
  target_link_libraries(kernel_tests PRIVATE thrust_ext::thrust_ext)
  target_compile_options(kernel_tests PRIVATE -UTHRUST_DEVICE_SYSTEM -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
  register_suite(kernel_tests)

  add_library(ptx_probe OBJECT kernels/ptx_probe.cu)
  target_link_libraries(ptx_probe PRIVATE thrust_ext::drop_in)
  set_target_properties(ptx_probe PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 75-virtual)
  add_test(NAME Ptx.KernelsExistAndUseWideWords
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kernels/check_ptx $<TARGET_OBJECTS:ptx_probe>)
endif()

if(THRUST_DEVICE_SYSTEM STREQUAL TBB AND THRUST_EXT_TEST_SLOW_BUILDS)
  # It takes a file with many transforms for the compiler to misjudge which of them run.
  add_library(loop_probe OBJECT ../perf/transform.cpp)
  target_link_libraries(loop_probe PRIVATE thrust_ext::drop_in)
  target_compile_options(loop_probe PRIVATE -O2)
  add_test(NAME HostLoops.AreCompiledForSpeed
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/host/check_hot_loops $<TARGET_OBJECTS:loop_probe>)
endif()

include(outside_builds.cmake)
