// The private copy of each of the user's communicators.
#pragma once

#include <thrust_ext/mpi/status.h>

#include <cstdio>
#include <memory>
#include <mutex>
#include <set>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::mpi {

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

}  // namespace detail::mpi
THRUST_EXT_NAMESPACE_END
