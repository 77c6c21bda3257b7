# A user's project that never enables C++.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_CUDA_ARCHITECTURES 75-virtual)
project(cuda_only CUDA)

add_subdirectory(${SUBDIRECTORY} thrust_ext)
set_source_files_properties(../program.cpp PROPERTIES LANGUAGE CUDA)
add_executable(program ../program.cpp)
target_link_libraries(program PRIVATE thrust_ext::drop_in)
