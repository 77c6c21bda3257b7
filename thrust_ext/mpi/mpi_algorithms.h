// The collective algorithms on an mpi::vector.
#pragma once

#include <thrust_ext/distributed/segment_algorithms.h>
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
  detail::attempt(error, [&] {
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

template <class T>
struct spread<mpi::iterator<T>> {
  using iterator = mpi::iterator<T>;
  using default_policy = mpi::device_policy;

  // Ranks compare their arguments, but no elements are sent.
  template <class Policy>
  static void fill(const policy_base<Policy>& policy, iterator first, iterator last, const T& value) {
    const auto& vector = first.vector();
    mpi::agreement(mpi::agreement::call::fill)
        .on("the output vector", vector.number)
        .on("the output's start", first.index())
        .on("the output's end", last.index())
        .on("the vector of the output's end", last.vector().number)
        .check(vector.comm);
    mpi::check_range("output", first, last);
    vector.fill(mpi::block_policy(policy), static_cast<size_t>(first.index()),
                static_cast<size_t>(last.index()), value);
  }

  template <class Policy, class Out, class Op, class... Others>
  static auto transform(const policy_base<Policy>& policy, iterator first, iterator last,
                        mpi::iterator<Out> out, const Op& op, const Others&... others) {
    return mpi::transform(policy, first, last, out, op, others.first.vector()...);
  }

  template <class Policy, class Sum, class Combine, class Term, class... Others>
  static auto reduce(const policy_base<Policy>& policy, iterator first, iterator /*last*/, const Sum& init,
                     Combine combine, Term term, const Others&... others) {
    detail::require_host_device_functor(combine, no_element<Sum>, no_element<Sum>);
    return mpi::reduce(policy, init, combine, term, first.vector(), others.first.vector()...);
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
