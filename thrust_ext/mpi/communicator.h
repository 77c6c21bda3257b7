// Checked MPI calls, the communicator that vectors share, and how ranks learn of a failure.
#pragma once

#include <thrust_ext/detail/arithmetic.h>

#include <mpi.h>

#include <atomic>
#include <cstdio>
#include <exception>
#include <memory>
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
    owned_ = copy_of(original);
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
  using shared_owner = std::shared_ptr<owner>;

  static int attribute_key() {
    static const int key = [] {
      const auto forget = [](MPI_Comm /*original*/, int /*key*/, void* attribute, void* /*state*/) -> int {
        delete static_cast<shared_owner*>(attribute);
        return MPI_SUCCESS;
      };
      int created = MPI_KEYVAL_INVALID;
      check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, +forget, &created, nullptr),
            "MPI_Comm_create_keyval");
      return created;
    }();
    return key;
  }

  // The original holds the copy as an attribute, so every rank keeps it for equally long.
  static shared_owner copy_of(MPI_Comm original) {
    void* attribute = nullptr;
    int is_found = 0;
    check(MPI_Comm_get_attr(original, attribute_key(), static_cast<void*>(&attribute), &is_found),
          "MPI_Comm_get_attr");
    if (is_found != 0) {
      return *static_cast<shared_owner*>(attribute);
    }
    auto made = std::make_unique<shared_owner>(std::make_shared<owner>());
    check(MPI_Comm_dup(original, &(*made)->handle), "MPI_Comm_dup");
    check(MPI_Comm_set_errhandler((*made)->handle, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
    check(MPI_Comm_set_attr(original, attribute_key(), made.get()), "MPI_Comm_set_attr");
    return *made.release();
  }

  shared_owner owned_;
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
