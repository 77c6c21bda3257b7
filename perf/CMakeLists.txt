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

add_benchmark_objects(rows_main -O3 main.cpp)
add_custom_target(lose)

# Usage: add_benchmark(FAMILY NAME FLAGS SOURCE...). It builds families/FAMILY/NAME, which the target FAMILY_family makes.
# The rows come first in the link, so that their copy of an inline function is the one that is kept.
function(add_benchmark family name flags)
  add_benchmark_objects(${name}_objects "${flags}" ${ARGN})
  add_executable(${name})
  target_link_libraries(${name} PRIVATE ${name}_objects harness)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY families/${family})
  if(NOT TARGET ${family}_family)
    add_custom_target(${family}_family)
  endif()
  add_dependencies(${family}_family ${name})
endfunction()

# Usage: add_rows(FAMILY NAME SOURCE...)
function(add_rows family name)
  add_benchmark(${family} rows_${name} -O3 ${ARGN})
  target_link_libraries(rows_${name} PRIVATE rows_main)
endfunction()

# Usage: add_duels(FAMILY SOURCE FLAGS). Duels make up the suite that tries to make us lose.
function(add_duels family source flags)
  string(REGEX REPLACE "[.].*" "" name ${source})
  string(REGEX REPLACE ".*[-=]" "lose_${name}_" name ${flags})
  add_benchmark(${family} ${name} "${flags}" lose/${source} lose/main.cpp)
  add_dependencies(lose ${name})
endfunction()

add_subdirectory(programs)
add_rows(summary summary summary.cpp)
add_custom_target(quick DEPENDS rows_summary ${quick_programs})

add_rows(fill fill fill.cpp)
add_duels(fill fills.cpp -O3)

add_rows(map transform transform.cpp)
add_rows(map maps maps.cpp)
foreach(source algorithms functors indices maps)
  add_duels(map ${source}.cpp -O3)
endforeach()

add_rows(fold folds folds.cpp)
add_duels(fold folds.cpp -O3)

add_rows(views views views.cpp)
add_benchmark_objects(rival_fills -O3 rival_fills.cpp)
target_link_libraries(rows_fill PRIVATE rival_fills)
target_link_libraries(rows_views PRIVATE rival_fills)
add_benchmark(distributed rows_distributed -O3 distributed.cpp distributed_main.cpp)
thrust_ext_link_mpi(rows_distributed_objects THRUST_EXT_PERF_MPI)

add_duels(core core.cpp -O3)
foreach(build thrust_ext stock)
  add_executable(fresh.${build} fresh/calls.cpp)
  target_compile_options(fresh.${build} PRIVATE -O3)
  target_link_libraries(fresh.${build} PRIVATE thrust_ext::$<IF:$<STREQUAL:${build},stock>,thrust_ext,drop_in>)
  add_dependencies(lose fresh.${build})
  add_dependencies(core_family fresh.${build})
endforeach()

if(THRUST_DEVICE_SYSTEM STREQUAL CUDA)
  set_source_files_properties(fresh/calls.cpp PROPERTIES LANGUAGE CUDA)
  add_rows(fold calls calls.cu)
  add_duels(sort radix_sorts.cu -O3)
else()
  foreach(flags -O2 -O1 -Os "-O3 -march=native")
    add_duels(core core.cpp "${flags}")
  endforeach()
  add_duels(map functors.cpp -O2)
  add_duels(sort sorts.cpp -O3)
  add_duels(sort merges.cpp -O3)
endif()

if(THRUST_DEVICE_SYSTEM MATCHES "TBB|OMP")
  add_rows(scan scans host/scans.cpp)
  add_duels(scan scans.cpp -O3)
  add_rows(sort sorts host/sorts.cpp)
endif()
