# Compiles each header as a file's only include. What Thrust's headers bring with them differs between releases.

# Usage: add_lone_headers(TARGET HEADER...)
function(add_lone_headers target)
  add_library(${target} OBJECT)
  foreach(header IN LISTS ARGN)
    set(unit ${CMAKE_CURRENT_BINARY_DIR}/lone_headers/${header}.${unit_extension})
    file(CONFIGURE OUTPUT ${unit} CONTENT "#include <${header}>\n")
    target_sources(${target} PRIVATE ${unit})
  endforeach()
endfunction()

set(drop_in_include ${PROJECT_SOURCE_DIR}/thrust_ext/drop_in/include)
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${drop_in_include} ${drop_in_include}/thrust/*.h)
add_lone_headers(lone_thrust_headers ${headers})
target_link_libraries(lone_thrust_headers PRIVATE thrust_ext::drop_in)

file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/thrust_ext/*.h)
find_package(TBB QUIET)
if(NOT TBB_FOUND)
  list(REMOVE_ITEM headers thrust_ext/tbb.h)
endif()
if(NOT MPI_FOUND)
  list(REMOVE_ITEM headers thrust_ext/mpi.h)
endif()
add_lone_headers(lone_public_headers ${headers})
target_link_libraries(lone_public_headers PRIVATE
  thrust_ext::thrust_ext $<TARGET_NAME_IF_EXISTS:TBB::tbb> $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)
