// Turns MPI's statuses into exceptions.
#pragma once

#include <thrust_ext/detail/arithmetic.h>

#include <mpi.h>

#include <stdexcept>
#include <string>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::mpi {

inline void check(int status, const char* call) {
  if (status != MPI_SUCCESS) {
    char text[MPI_MAX_ERROR_STRING];
    int length = 0;
    const bool is_known = MPI_Error_string(status, text, &length) == MPI_SUCCESS;
    throw std::runtime_error(std::string("thrust_ext: ") + call +
                             " failed: " + (is_known ? text : std::to_string(status)));
  }
}

}  // namespace detail::mpi
THRUST_EXT_NAMESPACE_END
