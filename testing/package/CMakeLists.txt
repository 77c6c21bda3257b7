# A user's project, which `check` builds outside the checkout.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(THRUST_DEVICE_SYSTEM STREQUAL CUDA)
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual)  # Old PTX must run on any newer GPU.
  enable_language(CUDA)
  set_source_files_properties(program.cpp library.cpp PROPERTIES LANGUAGE CUDA)
endif()

if(SUBDIRECTORY)
  add_subdirectory(${SUBDIRECTORY} thrust_ext)
elseif(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(thrust_ext GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(thrust_ext)
else()
  find_package(thrust_ext 0.1 REQUIRED)
  find_package(thrust_ext 0.2 REQUIRED)
  find_package(thrust_ext 0.3 REQUIRED)
endif()

# plain.cpp does not use Thrust, and must compile without CUDA's headers.
add_executable(cccl_after program.cpp plain.cpp)
target_link_libraries(cccl_after PRIVATE thrust_ext::drop_in CCCL::CCCL)

add_executable(cccl_before program.cpp plain.cpp)
target_link_libraries(cccl_before PRIVATE CCCL::CCCL thrust_ext::drop_in)

add_executable(own_system own_system.cpp)
target_link_libraries(own_system PRIVATE thrust_ext::drop_in)

add_executable(precompiled program.cpp)
target_precompile_headers(precompiled PRIVATE <thrust/device_vector.h>)
target_compile_options(precompiled PRIVATE -H)
target_link_libraries(precompiled PRIVATE thrust_ext::drop_in)

if(THRUST_DEVICE_SYSTEM STREQUAL CUDA)
  # The C++ file comes first, so the linker would keep its definitions.
  add_executable(wrapped_namespace wrapped_host.cpp wrapped_device.cu)
  target_compile_definitions(wrapped_namespace PRIVATE THRUST_CUB_WRAPPED_NAMESPACE=wrapped)
  target_include_directories(wrapped_namespace SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_link_libraries(wrapped_namespace PRIVATE thrust_ext::drop_in)
endif()

add_executable(opt_in opt_in.cpp)
target_link_libraries(opt_in PRIVATE thrust_ext::thrust_ext)

add_library(with_drop_in SHARED library.cpp)
target_compile_definitions(with_drop_in PRIVATE ENTRY_POINT=fill_with_drop_in)
target_link_libraries(with_drop_in PRIVATE thrust_ext::drop_in)
add_library(without_drop_in SHARED library.cpp)
target_compile_definitions(without_drop_in PRIVATE ENTRY_POINT=fill_without_drop_in)
target_link_libraries(without_drop_in PRIVATE CCCL::CCCL)
add_executable(two_libraries two_libraries.cpp)
target_link_libraries(two_libraries PRIVATE with_drop_in without_drop_in)
