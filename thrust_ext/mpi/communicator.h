// The communicator that vectors share, and how ranks learn of a failure or of calls that differ.
#pragma once

#include <mpi.h>
#include <thrust_ext/detail/arithmetic.h>
#include <array>
#include <atomic>
#include <cstdio>
#include <exception>
#include <memory>
#include <mutex>
#include <set>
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

// A vector in `main` usually outlives MPI_Finalize, which has freed everything.
inline bool is_running() {
  int finalized = 0;
  return MPI_Finalized(&finalized) == MPI_SUCCESS && finalized == 0;
}

// For destructors, which cannot throw.
inline void report(int status, const char* action) {
  if (status != MPI_SUCCESS) {
    std::fprintf(stderr, "thrust_ext: failed to %s\n", action);
  }
}

struct private_copy {
  private_copy() = default;
  private_copy(const private_copy&) = delete;
  private_copy& operator=(const private_copy&) = delete;

  ~private_copy() {
    if (handle != MPI_COMM_NULL && is_running()) {
      report(MPI_Comm_free(&handle), "free a communicator");
    }
  }

  MPI_Comm handle = MPI_COMM_NULL;
};

// The original holds its copy as an attribute, so every rank keeps that for equally long. MPI calls back into
// this code when the original is freed, so a library that is unloaded must take its attributes along. The
// class is hidden to give each library its own.
class __attribute__((visibility("hidden"))) private_copies {
 public:
  // Collective.
  static std::shared_ptr<private_copy> of(MPI_Comm original) {
    static private_copies all;
    return all.find_or_make(original);
  }

  private_copies(const private_copies&) = delete;
  private_copies& operator=(const private_copies&) = delete;

 private:
  using attribute = std::shared_ptr<private_copy>;

  private_copies() {
    mpi::check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &key_, this), "MPI_Comm_create_keyval");
  }

  ~private_copies() {
    if (is_running()) {
      for (MPI_Comm original : std::set<MPI_Comm>(originals_)) {
        report(MPI_Comm_delete_attr(original, key_), "remove an attribute from a communicator");
      }
      report(MPI_Comm_free_keyval(&key_), "free an attribute's key");
    }
  }

  static int forget(MPI_Comm original, int /*key*/, void* held, void* self) {
    delete static_cast<attribute*>(held);
    auto& all = *static_cast<private_copies*>(self);
    const std::lock_guard<std::mutex> lock(all.mutex_);
    all.originals_.erase(original);
    return MPI_SUCCESS;
  }

  attribute find_or_make(MPI_Comm original) {
    void* held = nullptr;
    int is_found = 0;
    mpi::check(MPI_Comm_get_attr(original, key_, static_cast<void*>(&held), &is_found), "MPI_Comm_get_attr");
    if (is_found != 0) {
      return *static_cast<attribute*>(held);
    }
    auto made = std::make_unique<attribute>(std::make_shared<private_copy>());
    mpi::check(MPI_Comm_dup(original, &(*made)->handle), "MPI_Comm_dup");
    mpi::check(MPI_Comm_set_errhandler((*made)->handle, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
    mpi::check(MPI_Comm_set_attr(original, key_, made.get()), "MPI_Comm_set_attr");
    const attribute& kept = *made.release();
    const std::lock_guard<std::mutex> lock(mutex_);
    originals_.insert(original);
    return kept;
  }

  int key_ = MPI_KEYVAL_INVALID;
  std::mutex mutex_;
  std::set<MPI_Comm> originals_;
};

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

// Every call starts by comparing one list of the same length, so even different calls meet in it.
class agreement {
 public:
  enum class call : std::uint8_t { construct, fill, transform, reduce };

  explicit agreement(call made) { on("which call they make", static_cast<int>(made)); }

  template <class Number>
  agreement& on(const char* name, Number value) {
    names_.at(size_) = name;
    extremes_.at(2 * size_) = static_cast<long long>(value);
    extremes_.at(2 * size_ + 1) = ~static_cast<long long>(value);
    ++size_;
    return *this;
  }

  // Collective. Throws on every rank unless all gave the same numbers.
  void check(const communicator& comm) {
    comm.keep_largest(extremes_.data(), extremes_.size());
    for (size_t i = 0; i < size_; ++i) {
      if (const long long least = ~extremes_.at(2 * i + 1); least != extremes_.at(2 * i)) {
        throw std::invalid_argument(std::string("thrust_ext: ranks disagree on ") + names_.at(i) + ": from " +
                                    std::to_string(least) + " to " + std::to_string(extremes_.at(2 * i)));
      }
    }
  }

 private:
  static constexpr size_t capacity = 12;

  size_t size_ = 0;
  std::array<const char*, capacity> names_{};
  std::array<long long, 2 * capacity> extremes_{};
};

}  // namespace detail::mpi
THRUST_EXT_NAMESPACE_END
