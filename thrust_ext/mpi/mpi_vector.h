// mpi::vector.
#pragma once

#include <thrust_ext/mpi/blocks.h>

THRUST_EXT_NAMESPACE_BEGIN

namespace mpi {

/// `size()` value-initialised elements in blocks of nearly equal size, one on each rank, in the memory of
/// Thrust's device system (under CUDA, of the device that is current at construction).
///
///   thrust_ext::mpi::vector<float> m(MPI_COMM_WORLD, n);
template <class T>
class vector {
 public:
  using value_type = T;
  using iterator = detail::mpi::iterator<T>;
  using const_iterator = detail::mpi::iterator<const T>;
  static_assert(std::is_trivially_copyable_v<T>,
                "thrust_ext: elements that move between ranks must be trivially copyable");

  /// Collective.
  vector(MPI_Comm comm, std::size_t count)
      : none_(detail::mpi::communicator(comm)),
        blocks_(std::make_unique<detail::mpi::blocks<T>>(none_.comm)) {
    detail::mpi::agreement(detail::mpi::agreement::call::construct)
        .on("the vector's size", count)
        .on("the size of an element", sizeof(T))
        .check(none_.comm);
    blocks_->number = none_.comm.new_number();
    blocks_->size = count;
    std::exception_ptr error;
    detail::mpi::attempt(error, [&] {
      blocks_->where = detail::current_place();
      blocks_->memory = detail::allocate<T>(blocks_->where, blocks_->own_size());
      blocks_->fill(thrust_ext::device, 0, count, T());
    });
    none_.comm.share_failure(error, "allocate its block");
  }

  std::size_t size() const { return held().size; }
  iterator begin() { return {&held(), 0}; }
  iterator end() { return {&held(), size()}; }
  const_iterator begin() const { return {&held(), 0}; }
  const_iterator end() const { return {&held(), size()}; }

  /// This rank's block, as a range of Thrust's device iterators, and the index of its first element.
  local_range<T> local() { return {held().memory.get(), held().own_size()}; }
  local_range<const T> local() const { return {held().memory.get(), held().own_size()}; }
  std::size_t local_offset() const { return held().own_begin(); }

 private:
  const detail::mpi::blocks<T>& held() const { return blocks_ ? *blocks_ : none_; }

  // What is left after a move. It keeps the communicator, so a rank that uses it by mistake can tell the
  // others.
  detail::mpi::blocks<T> none_;
  std::unique_ptr<detail::mpi::blocks<T>> blocks_;
};

}  // namespace mpi

THRUST_EXT_NAMESPACE_END
