// mpi::vector, and how it is cut into blocks, one on each rank.
#pragma once

#include <thrust_ext/distributed/piece_writes.h>
#include <thrust_ext/mpi/communicator.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::mpi {

template <class T>
struct blocks {
  communicator comm;
  // The same on every rank, and unlike that of any other vector. One that has been moved from has 0.
  long long number = 0;
  size_t size = 0;
  place where = place::host();
  std::shared_ptr<T> memory;

  explicit blocks(const communicator& shared) : comm(shared) {}

  size_t start(size_t rank) const { return block_start(size, comm.ranks(), rank); }
  size_t own_begin() const { return start(comm.rank()); }
  size_t own_end() const { return start(comm.rank() + 1); }
  size_t own_size() const { return own_end() - own_begin(); }
  T* at(size_t index) const { return memory.get() + (index - own_begin()); }

  template <class Policy>
  void fill(const Policy& policy, size_t begin, size_t end, const T& value) const {
    begin = detail::larger(begin, own_begin());
    end = detail::smaller(end, own_end());
    if (begin < end) {
      const place_guard guard(where);
      thrust::fill(policy, at(begin), at(end), value);
    }
  }
};

// A position only: an element may be on another rank.
template <class T>
class iterator : public position<iterator<T>> {
 public:
  using value_type = std::remove_const_t<T>;
  using owner = blocks<value_type>;

  iterator(const owner* vector, size_t start)
      : position<iterator>(static_cast<std::ptrdiff_t>(start)), vector_(vector) {}
  const owner& vector() const { return *vector_; }

 private:
  const owner* vector_;
};

template <class T>
void check_range(const char* role, const iterator<T>& first, const iterator<T>& last) {
  if (first.vector().number != last.vector().number) {
    refuse("thrust_ext: the %s is not a range: its iterators are of two vectors", role);
  }
  detail::check_bounds(role, first.index(), last.index(), first.vector().size);
}

}  // namespace detail::mpi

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
    detail::attempt(error, [&] {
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
