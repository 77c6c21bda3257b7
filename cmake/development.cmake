# Settings shared by the tests and the benchmark.

if(NOT THRUST_DEVICE_SYSTEM)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    set(THRUST_DEVICE_SYSTEM CUDA)
  else()
    set(THRUST_DEVICE_SYSTEM CPP)
  endif()
  message(STATUS "thrust_ext: THRUST_DEVICE_SYSTEM is unset, so building for ${THRUST_DEVICE_SYSTEM}")
endif()

set(CMAKE_CXX_STANDARD 17 CACHE STRING "C++ standard of the tests and the benchmark")
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(unit_extension cpp)
if(THRUST_DEVICE_SYSTEM STREQUAL CUDA)
  set(unit_extension cu)
  set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "GPU architectures of the tests and the benchmark")
  enable_language(CUDA)
endif()

set(warnings -Wall -Wextra -Wshadow)
list(JOIN warnings , nvcc_warnings)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:${warnings};-Wpedantic;-Wconversion>"
  # A plain flag for the standard, because CMake 3.25 does not know C++20 for CUDA.
  "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++${CMAKE_CXX_STANDARD};--extended-lambda;-Xcompiler=${nvcc_warnings}>")

# Adds an executable that is compiled for the device system as one translation unit, because parsing
# Thrust is most of the cost of a file. CMake 3.25 has no unity builds for CUDA.
function(thrust_ext_add_program name)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"\n" OUTPUT_VARIABLE includes)
  string(JOIN "" includes ${includes})
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/${name}.${unit_extension})
  file(CONFIGURE OUTPUT ${unit} CONTENT "${includes}")
  add_executable(${name} ${unit})
  target_link_libraries(${name} PRIVATE thrust_ext::drop_in)
endfunction()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)

# Where there is MPI, links it and defines `macro`.
function(thrust_ext_link_mpi target macro)
  if(MPI_FOUND)
    target_compile_definitions(${target} PRIVATE ${macro})
    target_link_libraries(${target} PUBLIC MPI::MPI_CXX)
  endif()
endfunction()
