// mpi::vector, and its collective algorithms.
#pragma once

#include <thrust_ext/mpi/exchange.h>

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

  /// Collective, as destruction is.
  vector(MPI_Comm comm, std::size_t count) : blocks_(std::make_unique<detail::mpi::blocks<T>>(comm, count)) {
    blocks_->comm.check_agreement({{"the vector's size", static_cast<std::ptrdiff_t>(count)}});
    std::exception_ptr error;
    detail::mpi::attempt(error, [&] {
      blocks_->where = detail::current_place();
      blocks_->memory = detail::allocate<T>(blocks_->where, local_size());
      blocks_->fill(0, count, T());
    });
    blocks_->comm.share_failure(error, "allocate its block");
  }

  std::size_t size() const { return blocks_->size; }
  iterator begin() { return {blocks_.get(), 0}; }
  iterator end() { return {blocks_.get(), size()}; }
  const_iterator begin() const { return {blocks_.get(), 0}; }
  const_iterator end() const { return {blocks_.get(), size()}; }

  /// This rank's block, as a range of Thrust's device iterators, and the index of its first element.
  local_range<T> local() { return {blocks_->memory.get(), local_size()}; }
  local_range<const T> local() const { return {blocks_->memory.get(), local_size()}; }
  std::size_t local_offset() const { return blocks_->own_begin(); }

 private:
  std::size_t local_size() const { return blocks_->own_end() - blocks_->own_begin(); }

  std::unique_ptr<detail::mpi::blocks<T>> blocks_;
};

}  // namespace mpi

/// Each rank fills its own block. Nothing is sent. Returns the vector's end.
template <class T, class Value>
auto fill(mpi::vector<T>& vector, const Value& value) {
  vector.begin().vector().fill(0, vector.size(), static_cast<T>(value));
  return vector.end();
}

/// The same for a part. Ranks compare their positions, but no elements are sent.
template <class T, class Value>
auto fill(detail::mpi::iterator<T> first, detail::mpi::iterator<T> last, const Value& value) {
  const auto& vector = first.vector();
  vector.comm.check_agreement({{"the output's start", first.index()}, {"the output's end", last.index()}});
  detail::check_bounds("output", first.index(), &last.vector() == &vector ? last.index() : -1, vector.size);
  vector.fill(static_cast<std::size_t>(first.index()), static_cast<std::size_t>(last.index()),
              static_cast<T>(value));
  return last;
}

/// Each rank transforms the inputs that it holds, and sends only those results that belong on another
/// rank. The functor need only run on the device system. If it throws on one rank, every rank throws.
///
///   thrust_ext::transform(m, other.begin() + 5, op);
template <class In, class Out, class Op>
auto transform(detail::mpi::iterator<In> first, detail::mpi::iterator<In> last,
               detail::mpi::iterator<Out> output, Op op) {
  static_assert(!std::is_const_v<Out>, "thrust_ext: the output must not be const");
  const auto& in = first.vector();
  const auto& out = output.vector();
  int relation = MPI_UNEQUAL;
  detail::mpi::check(MPI_Comm_compare(in.comm.handle(), out.comm.handle(), &relation), "MPI_Comm_compare");
  in.comm.check_agreement({{"the input's start", first.index()},
                           {"the input's end", last.index()},
                           {"the output's start", output.index()},
                           {"the output's size", static_cast<std::ptrdiff_t>(out.size)},
                           {"the output's communicator", relation}});
  if (relation != MPI_IDENT && relation != MPI_CONGRUENT) {
    throw std::invalid_argument("thrust_ext: the input and the output are not spread over the same ranks");
  }
  const std::ptrdiff_t count = last - first;
  detail::check_bounds("input", first.index(), &last.vector() == &in ? last.index() : -1, in.size);
  detail::check_bounds("output", output.index(), output.index() + count, out.size);
  if (const std::ptrdiff_t shift = output.index() - first.index();
      relation == MPI_IDENT && shift != 0 && shift < count && -shift < count) {
    throw std::invalid_argument(
        "thrust_ext: the input and the output overlap without being the same elements");
  }
  detail::mpi::exchange(in, static_cast<std::size_t>(first.index()), out,
                        static_cast<std::size_t>(output.index()), static_cast<std::size_t>(count), op);
  return transform_result<decltype(last), decltype(output)>{last, output + count};
}

template <class In, class Out, class Op>
auto transform(const mpi::vector<In>& vector, detail::mpi::iterator<Out> output, Op op) {
  return thrust_ext::transform(vector.begin(), vector.end(), output, op);
}

template <class In, class Out, class Op>
auto transform(mpi::vector<In>& vector, detail::mpi::iterator<Out> output, Op op) {
  return thrust_ext::transform(vector.begin(), vector.end(), output, op);
}

THRUST_EXT_NAMESPACE_END
