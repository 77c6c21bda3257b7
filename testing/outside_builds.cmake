# Tests that compile code as a user would: installs, examples, lone headers, and what must not compile.

set(lacks_gpu OFF)
if(THRUST_DEVICE_SYSTEM STREQUAL CUDA)
  execute_process(COMMAND nvidia-smi -L RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  string(COMPARE NOTEQUAL "${status}" 0 lacks_gpu)
endif()

set(package_cases installed)
if(THRUST_DEVICE_SYSTEM STREQUAL CPP OR THRUST_EXT_TEST_SLOW_BUILDS)
  list(APPEND package_cases relocated_archive fetched_from_git pkg_config)

  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/thrust_ext ${PROJECT_SOURCE_DIR}/thrust_ext/*.h)
  file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/examples/*.cpp)
  find_package(TBB QUIET)
  if(NOT TBB_FOUND)
    list(REMOVE_ITEM headers tbb.h)
  endif()
  if(NOT MPI_FOUND)
    list(REMOVE_ITEM headers mpi.h)
    list(FILTER examples EXCLUDE REGEX ranks.cpp$)
  endif()

  add_library(lone_headers OBJECT)
  target_link_libraries(lone_headers PRIVATE thrust_ext::thrust_ext $<TARGET_NAME_IF_EXISTS:TBB::tbb> $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)
  foreach(header IN LISTS headers)
    set(unit ${CMAKE_CURRENT_BINARY_DIR}/lone_headers/${header}.${unit_extension})
    file(CONFIGURE OUTPUT ${unit} CONTENT "#include <thrust_ext/${header}>\n")
    target_sources(lone_headers PRIVATE ${unit})
  endforeach()

  foreach(example IN LISTS examples)
    cmake_path(GET example STEM name)
    thrust_ext_add_program(example_${name} ../docs/examples/${name}.cpp)
    set(launcher)
    if(name STREQUAL ranks)
      target_link_libraries(example_${name} PRIVATE MPI::MPI_CXX)
      set(launcher ${PROJECT_SOURCE_DIR}/scripts/mpirun 2)
    endif()
    add_test(NAME Example.${name} COMMAND ${launcher} $<TARGET_FILE:example_${name}>)
    set_tests_properties(Example.${name} PROPERTIES DISABLED ${lacks_gpu})
  endforeach()
endif()

if(THRUST_DEVICE_SYSTEM STREQUAL CPP)  # These do not depend on the system.
  list(APPEND package_cases subdirectory omp unset_system bad_system conflicting_system changed_system fetched_cccl)
  add_test(NAME Docs.AreCurrent COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_docs.py)
  add_test(NAME Layers.IncludesPointDown COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_layers.py)
endif()

foreach(case IN LISTS package_cases)
  add_test(NAME Package.${case}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check ${case} ${THRUST_DEVICE_SYSTEM} ${PROJECT_BINARY_DIR} ${CCCL_DIR})
  set_tests_properties(Package.${case} PROPERTIES
    COST 100 SKIP_RETURN_CODE 77 ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CUDACXX=${CMAKE_CUDA_COMPILER}")
endforeach()

if(THRUST_DEVICE_SYSTEM STREQUAL CUDA)
  set(compiler ${CMAKE_CUDA_COMPILER} --extended-lambda)
else()
  set(compiler ${CMAKE_CXX_COMPILER} -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
endif()
file(GLOB refusals CONFIGURE_DEPENDS refusals/*.${unit_extension})
foreach(refusal IN LISTS refusals)
  cmake_path(GET refusal STEM name)
  add_test(NAME Refusal.${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/refusals/check ${refusal} ${compiler} -std=c++17 -I${PROJECT_SOURCE_DIR} -I${_THRUST_INCLUDE_DIR})
endforeach()
