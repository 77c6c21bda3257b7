// The communicator that vectors share, and how ranks learn of a failure.
#pragma once

#include <thrust_ext/mpi/private_copies.h>

#include <atomic>
#include <exception>
#include <vector>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::mpi {

// If any rank has failed, each throws: its own error, or one that names such a rank.
inline void throw_failure(const std::exception_ptr& error, long long failed_rank, const char* step) {
  if (error) {
    std::rethrow_exception(error);
  }
  if (failed_rank >= 0) {
    throw std::runtime_error("thrust_ext: rank " + std::to_string(failed_rank) + " failed to " + step);
  }
}

// A private copy of the user's communicator, so that our messages never meet theirs. All vectors on one
// communicator share it: MPI has few to give, and ranks that name different vectors must still meet.
class communicator {
 public:
  // Collective.
  explicit communicator(MPI_Comm original) {
    int initialized = 0;
    check(MPI_Initialized(&initialized), "MPI_Initialized");
    if (initialized == 0 || original == MPI_COMM_NULL) {
      throw std::invalid_argument(initialized == 0 ? "thrust_ext: MPI_Init has not been called"
                                                   : "thrust_ext: the communicator is MPI_COMM_NULL");
    }
    check(MPI_Comm_rank(original, &rank_), "MPI_Comm_rank");
    check(MPI_Comm_size(original, &ranks_), "MPI_Comm_size");
    owned_ = private_copies::of(original);
  }

  // Copying only, so that a move leaves one behind.
  communicator(const communicator&) = default;
  communicator& operator=(const communicator&) = default;
  ~communicator() = default;

  MPI_Comm handle() const { return owned_->handle; }
  size_t rank() const { return static_cast<size_t>(rank_); }
  size_t ranks() const { return static_cast<size_t>(ranks_); }

  bool has_ranks_of(const communicator& other) const {
    int relation = MPI_UNEQUAL;
    check(MPI_Comm_compare(handle(), other.handle(), &relation), "MPI_Comm_compare");
    return relation == MPI_IDENT || relation == MPI_CONGRUENT;
  }

  // The rest are collective.
  void keep_largest(long long* numbers, size_t count) const {
    check(MPI_Allreduce(MPI_IN_PLACE, numbers, static_cast<int>(count), MPI_LONG_LONG, MPI_MAX, handle()),
          "MPI_Allreduce");
  }

  // One that all ranks get, and that none has had before.
  long long new_number() const {
    static std::atomic<long long> last{0};
    long long number = ++last;
    keep_largest(&number, 1);
    for (long long seen = last; seen < number && !last.compare_exchange_weak(seen, number);) {
    }
    return number;
  }

  template <class T>
  std::vector<T> gather_from_all(const T& own) const {
    std::vector<T> all(ranks(), own);
    mpi::check(MPI_Allgather(&own, int{sizeof(T)}, MPI_BYTE, all.data(), int{sizeof(T)}, MPI_BYTE, handle()),
               "MPI_Allgather");
    return all;
  }

  void share_failure(const std::exception_ptr& error, const char* step) const {
    long long failed_rank = error ? rank_ : -1;
    keep_largest(&failed_rank, 1);
    mpi::throw_failure(error, failed_rank, step);
  }

 private:
  std::shared_ptr<private_copy> owned_;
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
