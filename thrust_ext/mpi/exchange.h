// How the results of a transform travel between blocks.
#pragma once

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
THRUST_EXT_NAMESPACE_END
