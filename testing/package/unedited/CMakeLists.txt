# A project that has never heard of thrust_ext, with a library and an executable that both call Thrust.
cmake_minimum_required(VERSION 3.19)
project(unedited CXX)

add_compile_definitions(THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
add_library(library SHARED ../library.cpp)
target_compile_definitions(library PRIVATE ENTRY_POINT=fill_in_library)
target_include_directories(library BEFORE PUBLIC ${CCCL})
add_executable(program main.cpp)
target_link_libraries(program PRIVATE library)
