# Which of the outside projects in `check` are built.

if(runs_common_tests OR THRUST_EXT_TEST_PACKAGING)
  set(package_cases installed)
endif()
if(THRUST_EXT_TEST_PACKAGING)
  if(runs_common_tests)
    list(APPEND package_cases cccl_linked_first two_libraries relocated_archive fetched_from_git)
  endif()
  if(runs_common_tests OR THRUST_DEVICE_SYSTEM STREQUAL OMP)
    list(APPEND package_cases pkg_config)
  endif()
  if(THRUST_DEVICE_SYSTEM STREQUAL CUDA)
    list(APPEND package_cases cuda_only nvcc_flags)
    if(THRUST_EXT_TEST_SLOW_BUILDS)
      list(APPEND package_cases wrapped_namespace)
    endif()
  elseif(THRUST_DEVICE_SYSTEM STREQUAL CPP)  # These do not depend on the system.
    list(APPEND package_cases subdirectory unset_system bad_system conflicting_system changed_system fetched_cccl
      own_cccl_before own_cccl_after unserved_cccl precompiled_header absolute_include_dir
      compiler_on_path project_include every_header_loads_it command_builds command_from_git command_with_clang)
  endif()
endif()

foreach(case IN LISTS package_cases)
  add_test(NAME Package.${case}
    COMMAND ${CMAKE_CURRENT_LIST_DIR}/check ${case} ${THRUST_DEVICE_SYSTEM} ${PROJECT_BINARY_DIR} ${CCCL_DIR})
  set_tests_properties(Package.${case} PROPERTIES
    COST 100 SKIP_RETURN_CODE 77 ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CUDACXX=${CMAKE_CUDA_COMPILER}")
endforeach()
