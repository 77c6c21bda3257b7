// The collective algorithms on an mpi::vector.
#pragma once

#include <thrust_ext/distributed/reductions.h>
#include <thrust_ext/mpi/exchange.h>
#include <thrust_ext/mpi/mpi_vector.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {
namespace mpi {

using device_policy = std::remove_const_t<decltype(thrust_ext::device)>;

// A policy means what it does for segments. Under CUDA no block is on the host.
template <class Policy>
auto block_policy(const policy_base<Policy>& policy) {
  [[maybe_unused]] const auto on_host = detail::host_policy_after(policy);
  if constexpr (THRUST_EXT_HAS_CUDA) {
    return device_policy{};
  } else {
    return on_host;
  }
}

template <class T>
iterator<T> begin_of(thrust_ext::mpi::vector<T>& vector) {
  return vector.begin();
}
template <class T>
iterator<T> begin_of(const iterator<T>& first) {
  return first;
}

template <class Output>
using if_output = decltype(mpi::begin_of(std::declval<Output&>()), 0);

// Adds any second input to `terms`, and checks them. Every later check then goes the same way on each rank.
template <class A>
void check_inputs(agreement& terms, const blocks<A>& a) {
  terms.check(a.comm);
}

template <class A, class B>
void check_inputs(agreement& terms, const blocks<A>& a, const blocks<B>& b) {
  const bool has_same_ranks = a.comm.has_ranks_of(b.comm);
  terms.on("the second input vector", has_same_ranks ? b.number : 0)
      .on("the second input's communicator", has_same_ranks)
      .on("whether the inputs are distributed alike, on one device", a.where == b.where || a.size == 0);
  mpi::check_inputs(terms, a);
  detail::check_same_length(a.size, b.size);
  if (!has_same_ranks || (a.where != b.where && a.size != 0)) {
    refuse("thrust_ext: the inputs are not distributed alike: their %s differ",
           has_same_ranks ? "devices" : "ranks");
  }
}

template <class Policy, class In, class Out, class Op, class... Others>
iterator<Out> transform(const policy_base<Policy>& policy, iterator<In> first, iterator<In> last,
                        iterator<Out> output, const Op& op, const blocks<Others>&... others) {
  static_assert(!std::is_const_v<Out>, "thrust_ext: the output must not be const");
  const auto& in = first.vector();
  const auto& out = output.vector();
  const bool has_same_ranks = in.comm.has_ranks_of(out.comm);
  agreement terms(agreement::call::transform);
  terms.on("the number of inputs", 1 + sizeof...(Others))
      .on("the input vector", in.number)
      .on("the input's start", first.index())
      .on("the input's end", last.index())
      .on("the vector of the input's end", last.vector().number)
      .on("the output's start", output.index())
      .on("the output's communicator", has_same_ranks)
      .on("the output vector", has_same_ranks ? out.number : 0);
  mpi::check_inputs(terms, in, others...);
  if (!has_same_ranks) {
    throw std::invalid_argument("thrust_ext: the input and the output are not spread over the same ranks");
  }
  const std::ptrdiff_t count = last - first;
  mpi::check_range("input", first, last);
  detail::check_bounds("output", output.index(), output.index() + count, out.size);
  if (const std::ptrdiff_t shift = output.index() - first.index();
      ((in.number == out.number) || ... || (others.number == out.number)) && shift != 0 && shift < count &&
      -shift < count) {
    throw std::invalid_argument(
        "thrust_ext: the input and the output overlap without being the same elements");
  }

  require_movable_results<Out, Op, std::remove_const_t<In>, Others...>();
  std::optional<decltype(mpi::block_policy(policy))> on;
  mpi::exchange(
      in, static_cast<size_t>(first.index()), out, static_cast<size_t>(output.index()),
      static_cast<size_t>(count), [&] { on.emplace(mpi::block_policy(policy)); },
      [&](size_t index, size_t length, Out* results) {
        const place_guard guard(in.where);
        detail::transform_catching(*on, results, length, op, in.at(index), others.at(index)...);
      });
  return output + count;
}

// One collective carries the results and the failures. Rank 0 starts from `init`, so all use the same.
template <class T, class Policy, class Combine, class Term, class First, class... Others>
T reduce(const policy_base<Policy>& policy, const T& init, Combine combine, const Term& term,
         const blocks<First>& in, const blocks<Others>&... others) {
  agreement terms(agreement::call::reduce);
  terms.on("the number of inputs", 1 + sizeof...(Others))
      .on("the input vector", in.number)
      .on("the size of the result", sizeof(T));
  mpi::check_inputs(terms, in, others...);

  struct report {
    partial<T> total;
    bool has_total;
    bool has_failed;
  } own{{init}, false, false};
  std::exception_ptr error;
  mpi::attempt(error, [&] {
    std::vector<input_piece<const First, const Others...>> pieces;
    if (in.own_size() != 0) {
      pieces.push_back({in.where, in.own_size(), {in.memory.get(), others.memory.get()...}});
    }
    const auto host_policy = detail::host_policy_after(policy);
    const auto total = detail::reduce_pieces<T>(
        std::get<THRUST_EXT_HAS_CUDA>(std::tuple(host_policy, no_host{})), pieces,
        in.comm.rank() == 0 ? std::optional<T>(init) : std::nullopt, init, combine, term);
    own = {{total.value_or(init)}, total.has_value(), false};
  });
  own.has_failed = error != nullptr;

  const std::vector<report> reports = in.comm.gather_from_all(own);
  const auto failed =
      std::find_if(reports.begin(), reports.end(), [](const report& each) { return each.has_failed; });
  mpi::throw_failure(error, failed == reports.end() ? -1 : failed - reports.begin(), "reduce its elements");
  T total = reports.front().total.value;
  for (size_t rank = 1; rank < reports.size(); ++rank) {
    if (reports[rank].has_total) {
      total = static_cast<T>(detail::call(combine, total, reports[rank].total.value));
    }
  }
  return total;
}

}  // namespace mpi

template <class Element>
struct reducer<thrust_ext::mpi::vector<Element>> {
  using default_policy = mpi::device_policy;

  template <class Policy, class T, class Combine, class Term, class... Vectors>
  static auto reduce(const policy_base<Policy>& policy, const T& init, Combine combine, Term term,
                     Vectors&... vectors) {
    detail::require_host_device_functor(combine, no_element<T>, no_element<T>);
    return mpi::reduce(policy, init, combine, term, vectors.begin().vector()...);
  }
};

}  // namespace detail

/// Each rank fills its part. Ranks compare their arguments, but no elements are sent. Returns the output's
/// end.
template <class Policy, class T, class Value>
auto fill(const detail::policy_base<Policy>& policy, detail::mpi::iterator<T> first,
          detail::mpi::iterator<T> last, const Value& value) {
  const auto& vector = first.vector();
  detail::mpi::agreement(detail::mpi::agreement::call::fill)
      .on("the output vector", vector.number)
      .on("the output's start", first.index())
      .on("the output's end", last.index())
      .on("the vector of the output's end", last.vector().number)
      .check(vector.comm);
  detail::mpi::check_range("output", first, last);
  vector.fill(detail::mpi::block_policy(policy), static_cast<std::size_t>(first.index()),
              static_cast<std::size_t>(last.index()), static_cast<T>(value));
  return last;
}

template <class Policy, class T, class Value>
auto fill(const detail::policy_base<Policy>& policy, mpi::vector<T>& vector, const Value& value) {
  return thrust_ext::fill(policy, vector.begin(), vector.end(), value);
}

template <class T, class Value>
auto fill(detail::mpi::iterator<T> first, detail::mpi::iterator<T> last, const Value& value) {
  return thrust_ext::fill(detail::mpi::device_policy{}, first, last, value);
}

template <class T, class Value>
auto fill(mpi::vector<T>& vector, const Value& value) {
  return thrust_ext::fill(vector.begin(), vector.end(), value);
}

/// Each rank transforms the inputs that it holds, and sends only those results that belong on another
/// rank. The output is an iterator or a vector. The functor need only run on the device system. If it throws
/// on one rank, every rank throws.
///
///   thrust_ext::transform(m, other.begin() + 5, op);
template <class Policy, class In, class Output, class Op, detail::mpi::if_output<Output> = 0>
auto transform(const detail::policy_base<Policy>& policy, detail::mpi::iterator<In> first,
               detail::mpi::iterator<In> last, Output&& output, Op op) {
  const auto end = detail::mpi::transform(policy, first, last, detail::mpi::begin_of(output), op);
  return transform_result<decltype(last), detail::plain_t<decltype(end)>>{last, end};
}

template <class Policy, class In, class Output, class Op, detail::mpi::if_output<Output> = 0>
auto transform(const detail::policy_base<Policy>& policy, const mpi::vector<In>& vector, Output&& output,
               Op op) {
  return thrust_ext::transform(policy, vector.begin(), vector.end(), output, op);
}

template <class In, class Output, class Op, detail::mpi::if_output<Output> = 0>
auto transform(detail::mpi::iterator<In> first, detail::mpi::iterator<In> last, Output&& output, Op op) {
  return thrust_ext::transform(detail::mpi::device_policy{}, first, last, output, op);
}

template <class In, class Output, class Op, detail::mpi::if_output<Output> = 0>
auto transform(const mpi::vector<In>& vector, Output&& output, Op op) {
  return thrust_ext::transform(vector.begin(), vector.end(), output, op);
}

template <class In, class Output, class Op, detail::mpi::if_output<Output> = 0>
auto transform(mpi::vector<In>& vector, Output&& output, Op op) {
  return thrust_ext::transform(vector.begin(), vector.end(), output, op);
}

/// The same with two inputs of one size, on the same ranks. Returns the output's end.
template <class Policy, class A, class B, class Output, class Op, detail::mpi::if_output<Output> = 0>
auto transform(const detail::policy_base<Policy>& policy, const mpi::vector<A>& a, const mpi::vector<B>& b,
               Output&& output, Op op) {
  return detail::mpi::transform(policy, a.begin(), a.end(), detail::mpi::begin_of(output), op,
                                b.begin().vector());
}

template <class A, class B, class Output, class Op, detail::mpi::if_output<Output> = 0>
auto transform(const mpi::vector<A>& a, const mpi::vector<B>& b, Output&& output, Op op) {
  return thrust_ext::transform(detail::mpi::device_policy{}, a, b, output, op);
}

THRUST_EXT_NAMESPACE_END
