// Checked MPI calls, and how ranks come to agree on arguments and on failure.
#pragma once

#include <thrust_ext/detail/arithmetic.h>

#include <mpi.h>

#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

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

// A private copy of the user's communicator, so that our messages never meet theirs.
class communicator {
 public:
  explicit communicator(MPI_Comm original) {
    int initialized = 0;
    check(MPI_Initialized(&initialized), "MPI_Initialized");
    if (initialized == 0 || original == MPI_COMM_NULL) {
      throw std::invalid_argument(initialized == 0 ? "thrust_ext: MPI_Init has not been called"
                                                   : "thrust_ext: the communicator is MPI_COMM_NULL");
    }
    check(MPI_Comm_rank(original, &rank_), "MPI_Comm_rank");
    check(MPI_Comm_size(original, &ranks_), "MPI_Comm_size");
    check(MPI_Comm_dup(original, &owned_.handle), "MPI_Comm_dup");
    check(MPI_Comm_set_errhandler(handle(), MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
  }

  MPI_Comm handle() const { return owned_.handle; }
  size_t rank() const { return static_cast<size_t>(rank_); }
  size_t ranks() const { return static_cast<size_t>(ranks_); }

  struct named_number {
    const char* name;
    std::ptrdiff_t value;
  };

  // Collective. Throws on every rank unless all give the same numbers.
  void check_agreement(std::initializer_list<named_number> numbers) const {
    std::vector<long long> extremes;
    for (const named_number& number : numbers) {
      extremes.insert(extremes.end(), {number.value, ~number.value});
    }
    check(MPI_Allreduce(MPI_IN_PLACE, extremes.data(), static_cast<int>(extremes.size()), MPI_LONG_LONG,
                        MPI_MAX, handle()),
          "MPI_Allreduce");
    const long long* largest = extremes.data();
    for (const named_number& number : numbers) {
      if (largest[0] != ~largest[1]) {
        throw std::invalid_argument(std::string("thrust_ext: ranks disagree on ") + number.name + ": from " +
                                    std::to_string(~largest[1]) + " to " + std::to_string(largest[0]));
      }
      largest += 2;
    }
  }

  // Collective. If any rank has an error, each throws: its own, or one that names such a rank.
  void share_failure(const std::exception_ptr& error, const char* step) const {
    int failed_rank = error ? rank_ : -1;
    check(MPI_Allreduce(MPI_IN_PLACE, &failed_rank, 1, MPI_INT, MPI_MAX, handle()), "MPI_Allreduce");
    if (error) {
      std::rethrow_exception(error);
    }
    if (failed_rank >= 0) {
      throw std::runtime_error("thrust_ext: rank " + std::to_string(failed_rank) + " failed to " + step);
    }
  }

 private:
  struct owner {
    owner() = default;
    owner(const owner&) = delete;
    owner& operator=(const owner&) = delete;

    // A vector in `main` usually outlives MPI_Finalize, which has freed the communicator.
    ~owner() {
      int finalized = 0;
      if (handle != MPI_COMM_NULL && (MPI_Finalized(&finalized) != MPI_SUCCESS ||
                                      (finalized == 0 && MPI_Comm_free(&handle) != MPI_SUCCESS))) {
        std::fputs("thrust_ext: failed to free a communicator\n", stderr);
      }
    }

    MPI_Comm handle = MPI_COMM_NULL;
  };

  owner owned_;
  int rank_ = 0;
  int ranks_ = 0;
};

// Skips `step` after an error, and keeps the first, so that this rank can go on answering the others.
template <class Step>
void attempt(std::exception_ptr& error, Step step) {
  try {
    if (!error) {
      step();
    }
  } catch (...) {
    error = std::current_exception();
  }
}

}  // namespace detail::mpi
THRUST_EXT_NAMESPACE_END
