find_package(benchmark REQUIRED)

# Usage: add_benchmark(NAME FLAGS SOURCE...). thrust_ext and stock share one file, and so its flags.
function(add_benchmark name flags)
  if(THRUST_DEVICE_SYSTEM STREQUAL CUDA)
    thrust_ext_add_program(${name} harness.cpp machine_cuda.cu ${ARGN})
  else()
    thrust_ext_add_program(${name} harness.cpp machine_host.cpp ${ARGN})
    # Where a short loop happens to lie can halve its speed, for us and for stock alike.
    target_compile_options(${name} PRIVATE -falign-loops=64 -falign-functions=64)
  endif()
  target_compile_options(${name} PRIVATE "SHELL:${flags}")
  target_compile_definitions(${name} PRIVATE NDEBUG THRUST_EXT_PERF_FLAGS="${flags}")
  target_link_libraries(${name} PRIVATE benchmark::benchmark)
endfunction()

add_subdirectory(programs)

add_benchmark(thrust_ext_summary -O3 summary.cpp)
add_custom_target(quick DEPENDS thrust_ext_summary ${quick_programs})

set(sources fill.cpp transform.cpp maps.cpp folds.cpp views.cpp distributed.cpp rival_fills.cpp main.cpp)
if(THRUST_DEVICE_SYSTEM STREQUAL CUDA)
  list(APPEND sources calls.cu)
endif()
add_benchmark(thrust_ext_perf -O3 ${sources})
thrust_ext_link_mpi(thrust_ext_perf THRUST_EXT_PERF_MPI)

set(lose_sources lose/functors.cpp lose/indices.cpp lose/fills.cpp lose/maps.cpp lose/folds.cpp lose/main.cpp)
add_benchmark(thrust_ext_lose_O3 -O3 ${lose_sources})
if(NOT THRUST_DEVICE_SYSTEM STREQUAL CUDA)
  add_benchmark(thrust_ext_lose_O2 -O2 ${lose_sources})
  add_benchmark(thrust_ext_lose_native "-O3 -march=native" ${lose_sources})
endif()
