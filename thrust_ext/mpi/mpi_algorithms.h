// The collective algorithms on an mpi::vector, and how the results of a transform travel between ranks.
#pragma once

#include <thrust_ext/distributed/segment_algorithms.h>
#include <thrust_ext/mpi/mpi_vector.h>
#include <array>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::mpi {

inline constexpr size_t max_message_bytes = size_t{8} << 20;

// `count` elements of a call from `offset` on, whose other side is on rank `peer`.
struct transfer {
  size_t peer;
  size_t offset;
  size_t count;
};

// This rank's elements among `count` from `own_first` of `own`, cut where the rank that holds their partners
// in `other` changes, and then into messages. Both ranks of a pair find the same cuts, in the same order.
template <class Own, class Other>
std::vector<transfer> transfers_of(const Own& own, size_t own_first, const Other& other, size_t other_first,
                                   size_t count, size_t message_elements) {
  const auto offset_of = [count](size_t index, size_t first) {
    return smaller(larger(index, first) - first, count);
  };
  std::vector<transfer> transfers;
  for (size_t peer = 0; peer < own.comm.ranks(); ++peer) {
    const size_t end =
        detail::smaller(offset_of(own.own_end(), own_first), offset_of(other.start(peer + 1), other_first));
    const size_t step = peer == own.comm.rank() && own.where == other.where ? count : message_elements;
    for (size_t offset =
             detail::larger(offset_of(own.own_begin(), own_first), offset_of(other.start(peer), other_first));
         offset < end; offset += step) {
      transfers.push_back({peer, offset, smaller(step, end - offset)});
    }
  }
  return transfers;
}

// One send and one receive are open at a time. Every rank goes through its messages in the order of their
// elements, so the first message that is not done always has both its ends open: there is no deadlock.
// If `prepare()` fails on any rank, nothing is written. `compute(index, count, results)` transforms this
// rank's inputs from `index` on.
template <class In, class Out, class Prepare, class Compute>
void exchange(const blocks<In>& in, size_t in_first, const blocks<Out>& out, size_t out_first, size_t count,
              const Prepare& prepare, const Compute& compute) {
  const communicator& comm = in.comm;
  const size_t message_elements = smaller(count, larger(1, max_message_bytes / sizeof(Out)));
  std::vector<transfer> sends = mpi::transfers_of(in, in_first, out, out_first, count, message_elements);
  std::vector<transfer> receives = mpi::transfers_of(out, out_first, in, in_first, count, message_elements);
  const auto is_local = [&](const transfer& each) {
    return each.peer == comm.rank() && in.where == out.where;
  };

  std::exception_ptr error;
  std::shared_ptr<Out> results, outgoing, incoming;
  detail::attempt(error, [&] {
    prepare();
    const bool sends_any = !std::all_of(sends.begin(), sends.end(), is_local);
    const bool receives_any = !std::all_of(receives.begin(), receives.end(), is_local);
    results = detail::allocate<Out>(in.where, sends_any ? message_elements : 0);
    outgoing = in.where.is_host() ? results : allocate<Out>(place::host(), sends_any ? message_elements : 0);
    incoming = allocate<Out>(place::host(), receives_any ? message_elements : 0);
  });
  comm.share_failure(error, "prepare its transform");

  std::array<MPI_Request, 2> open{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  auto send = sends.begin();
  auto receive = receives.begin();
  for (;;) {
    receive = std::find_if_not(receive, receives.end(), is_local);
    if (open[0] == MPI_REQUEST_NULL && receive != receives.end()) {
      mpi::check(MPI_Irecv(incoming.get(), static_cast<int>(receive->count * sizeof(Out)), MPI_BYTE,
                           static_cast<int>(receive->peer), 0, comm.handle(), &open[0]),
                 "MPI_Irecv");
    }
    send = std::find_if_not(send, sends.end(), is_local);
    if (open[1] == MPI_REQUEST_NULL && send != sends.end()) {
      detail::attempt(error, [&] {
        compute(in_first + send->offset, send->count, results.get());
        if (results != outgoing) {
          detail::start_copy(place::host(), outgoing.get(), in.where, results.get(),
                             send->count * sizeof(Out));
          detail::work_so_far(in.where).wait();
        }
      });
      // After an error the message is empty, so that its receiver neither hangs nor stores it.
      mpi::check(MPI_Isend(outgoing.get(), error ? 0 : static_cast<int>(send->count * sizeof(Out)), MPI_BYTE,
                           static_cast<int>(send->peer), 0, comm.handle(), &open[1]),
                 "MPI_Isend");
      ++send;
    }

    int done = MPI_UNDEFINED;
    MPI_Status status;
    check(MPI_Waitany(2, open.data(), &done, &status), "MPI_Waitany");
    if (done == MPI_UNDEFINED) {
      break;
    }
    if (done == 0) {
      int bytes = 0;
      check(MPI_Get_count(&status, MPI_BYTE, &bytes), "MPI_Get_count");
      detail::attempt(error, [&] {
        detail::start_copy(out.where, out.at(out_first + receive->offset), place::host(), incoming.get(),
                           static_cast<size_t>(bytes));
        detail::work_so_far(out.where).wait();
      });
      ++receive;
    }
  }

  if (const auto local = std::find_if(sends.begin(), sends.end(), is_local); local != sends.end()) {
    detail::attempt(
        error, [&] { compute(in_first + local->offset, local->count, out.at(out_first + local->offset)); });
  }
  comm.share_failure(error, "transform its elements");
}

}  // namespace detail::mpi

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
