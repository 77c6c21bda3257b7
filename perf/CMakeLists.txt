find_package(benchmark REQUIRED)

# Usage: add_benchmark_objects(NAME FLAGS SOURCE...). thrust_ext and stock share each file, and so its flags.
function(add_benchmark_objects name flags)
  add_library(${name} OBJECT ${ARGN})
  if(THRUST_DEVICE_SYSTEM STREQUAL CUDA)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
    target_link_libraries(${name} PUBLIC cuda)
  else()
    # Where a short loop happens to lie can halve its speed, for us and for stock alike. g++ would also merge
    # stock's loops with its twin's.
    target_compile_options(${name} PRIVATE -falign-loops=64 -falign-functions=64 $<$<CXX_COMPILER_ID:GNU>:-fno-ipa-icf>)
  endif()
  target_compile_options(${name} PRIVATE "SHELL:${flags}")
  target_compile_definitions(${name} PRIVATE NDEBUG THRUST_EXT_PERF_FLAGS="${flags}")
  target_link_libraries(${name} PUBLIC thrust_ext::drop_in benchmark::benchmark)
endfunction()

if(THRUST_DEVICE_SYSTEM STREQUAL CUDA)
  add_benchmark_objects(harness -O3 harness.cpp machine_cuda.cu)
else()
  add_benchmark_objects(harness -O3 harness.cpp machine_host.cpp)
endif()

# The rows come first in the link, so that their copy of an inline function is the one that is kept.
function(add_benchmark name flags)
  add_benchmark_objects(${name}_rows ${flags} ${ARGN})
  add_executable(${name})
  target_link_libraries(${name} PRIVATE ${name}_rows harness)
endfunction()

add_subdirectory(programs)
add_benchmark(thrust_ext_summary -O3 summary.cpp)
add_custom_target(quick DEPENDS thrust_ext_summary ${quick_programs})

set(sources fill.cpp transform.cpp maps.cpp folds.cpp views.cpp distributed.cpp rival_fills.cpp main.cpp)
if(THRUST_DEVICE_SYSTEM STREQUAL CUDA)
  list(APPEND sources calls.cu)
  set_source_files_properties(fresh/calls.cpp PROPERTIES LANGUAGE CUDA)
endif()
add_benchmark(thrust_ext_perf -O3 ${sources})
thrust_ext_link_mpi(thrust_ext_perf_rows THRUST_EXT_PERF_MPI)

if(THRUST_DEVICE_SYSTEM MATCHES "TBB|OMP")
  file(GLOB host_sources CONFIGURE_DEPENDS host/*.cpp)
  add_benchmark(thrust_ext_host -O3 ${host_sources})
endif()

# The suite that tries to make us lose.
add_custom_target(lose)
foreach(build thrust_ext stock)
  add_executable(fresh.${build} fresh/calls.cpp)
  target_compile_options(fresh.${build} PRIVATE -O3)
  target_link_libraries(fresh.${build} PRIVATE thrust_ext::$<IF:$<STREQUAL:${build},stock>,thrust_ext,drop_in>)
  add_dependencies(lose fresh.${build})
endforeach()

function(add_lose_suite name flags)
  add_benchmark(thrust_ext_lose_${name} ${flags} ${ARGN})
  add_dependencies(lose thrust_ext_lose_${name})
endfunction()

file(GLOB every_duel CONFIGURE_DEPENDS lose/*.cpp)
if(NOT THRUST_DEVICE_SYSTEM MATCHES "TBB|OMP")
  list(FILTER every_duel EXCLUDE REGEX "/(scans|sorts).cpp$")
endif()
add_lose_suite(O3 -O3 ${every_duel})
if(NOT THRUST_DEVICE_SYSTEM STREQUAL CUDA)
  add_lose_suite(O2 -O2 lose/main.cpp lose/core.cpp lose/functors.cpp)
  add_lose_suite(O1 -O1 lose/main.cpp lose/core.cpp)
  add_lose_suite(Os -Os lose/main.cpp lose/core.cpp)
  add_lose_suite(native "-O3 -march=native" lose/main.cpp lose/core.cpp)
endif()
