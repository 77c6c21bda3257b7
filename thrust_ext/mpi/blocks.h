// How a vector is cut into blocks, one on each rank.
#pragma once

#include <thrust_ext/distributed/segments.h>
#include <thrust_ext/mpi/agreement.h>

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
  using owner = blocks<std::remove_const_t<T>>;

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
THRUST_EXT_NAMESPACE_END
