cmake_minimum_required(VERSION 3.25)

file(READ thrust_ext/version.h version_header)
string(REGEX MATCH "MAJOR ([0-9]+).*_MINOR ([0-9]+).*_PATCH ([0-9]+)" _ "${version_header}")
project(thrust_ext
  VERSION ${CMAKE_MATCH_1}.${CMAKE_MATCH_2}.${CMAKE_MATCH_3}
  DESCRIPTION "A backend that speeds up unedited Thrust programs"
  LANGUAGES CXX)

option(THRUST_EXT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(THRUST_EXT_BUILD_PERF "Build the benchmark" ${PROJECT_IS_TOP_LEVEL})

if(THRUST_EXT_BUILD_TESTS OR THRUST_EXT_BUILD_PERF)
  include(cmake/development.cmake)
endif()

include(GNUInstallDirs)
include(cmake/thrust_ext-dependencies.cmake)

add_library(thrust_ext INTERFACE)
add_library(thrust_ext::thrust_ext ALIAS thrust_ext)
# A directory that has not enabled C++ knows none of its features.
target_compile_features(thrust_ext INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>)
target_include_directories(thrust_ext INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
thrust_ext_link_thrust(thrust_ext)

add_library(thrust_ext_drop_in INTERFACE)
add_library(thrust_ext::drop_in ALIAS thrust_ext_drop_in)
target_include_directories(thrust_ext_drop_in INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/thrust_ext/drop_in/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/thrust_ext/drop_in/include>)
# g++ uses a precompiled header only if it comes first, and -Wp puts our forced include after it.
set(precompiles "$<BOOL:$<TARGET_PROPERTY:PRECOMPILE_HEADERS>$<TARGET_PROPERTY:PRECOMPILE_HEADERS_REUSE_FROM>>")
set(gcc_precompiles "$<AND:$<COMPILE_LANG_AND_ID:CXX,GNU>,${precompiles}>")
set(activate thrust_ext/drop_in/activate.h)
target_compile_options(thrust_ext_drop_in INTERFACE
  "$<${gcc_precompiles}:-Wp,-include,${activate}>"
  "$<$<AND:$<COMPILE_LANGUAGE:CXX,CUDA>,$<NOT:${gcc_precompiles}>>:SHELL:-include ${activate}>")
target_link_libraries(thrust_ext_drop_in INTERFACE thrust_ext)
# As a system directory, ours would be searched after CCCL's whatever the order of linking.
set_target_properties(thrust_ext_drop_in PROPERTIES EXPORT_NAME drop_in EXPORT_NO_SYSTEM ON SYSTEM OFF)

include(cmake/install.cmake)

if(THRUST_EXT_BUILD_TESTS)
  # The tests must know which CCCL it is.
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CANCEL_CALL thrust_ext_cccl)
  _thrust_ext_link_cccl()
  enable_testing()
  add_subdirectory(testing)
endif()
if(THRUST_EXT_BUILD_PERF)
  add_subdirectory(perf)
endif()
