// How a vector is cut into blocks, and how results travel between them.
#pragma once

#include <thrust_ext/distributed/segment_algorithms.h>
#include <thrust_ext/mpi/communicator.h>

#include <array>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::mpi {

inline constexpr size_t max_message_bytes = size_t{8} << 20;

template <class T>
struct blocks {
  communicator comm;
  size_t size;
  place where = place::host();
  std::shared_ptr<T> memory;

  blocks(MPI_Comm original, size_t count) : comm(original), size(count) {}

  size_t start(size_t rank) const { return block_start(size, comm.ranks(), rank); }
  size_t own_begin() const { return start(comm.rank()); }
  size_t own_end() const { return start(comm.rank() + 1); }
  T* at(size_t index) const { return memory.get() + (index - own_begin()); }

  void fill(size_t begin, size_t end, const T& value) const {
    begin = detail::larger(begin, own_begin());
    end = detail::smaller(end, own_end());
    if (begin < end) {
      const place_guard guard(where);
      thrust::fill(thrust_ext::device, at(begin), at(end), value);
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
template <class In, class Out, class Op>
void exchange(const blocks<In>& in, size_t in_first, const blocks<Out>& out, size_t out_first, size_t count,
              const Op& op) {
  require_movable_results<Out, In, Op>();
  const communicator& comm = in.comm;
  const size_t message_elements = smaller(count, larger(1, max_message_bytes / sizeof(Out)));
  std::vector<transfer> sends = mpi::transfers_of(in, in_first, out, out_first, count, message_elements);
  std::vector<transfer> receives = mpi::transfers_of(out, out_first, in, in_first, count, message_elements);
  const auto is_local = [&](const transfer& each) {
    return each.peer == comm.rank() && in.where == out.where;
  };

  std::exception_ptr error;
  std::shared_ptr<Out> results, outgoing, incoming;
  mpi::attempt(error, [&] {
    const bool sends_any = !std::all_of(sends.begin(), sends.end(), is_local);
    const bool receives_any = !std::all_of(receives.begin(), receives.end(), is_local);
    results = detail::allocate<Out>(in.where, sends_any ? message_elements : 0);
    outgoing = in.where.is_host() ? results : allocate<Out>(place::host(), sends_any ? message_elements : 0);
    incoming = allocate<Out>(place::host(), receives_any ? message_elements : 0);
  });
  comm.share_failure(error, "allocate its staging");

  const auto compute = [&](const transfer& part, Out* to) {
    const place_guard guard(in.where);
    detail::transform_catching(thrust_ext::device, in.at(in_first + part.offset), part.count, to, op);
  };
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
      mpi::attempt(error, [&] {
        compute(*send, results.get());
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
      mpi::attempt(error, [&] {
        detail::start_copy(out.where, out.at(out_first + receive->offset), place::host(), incoming.get(),
                           static_cast<size_t>(bytes));
        detail::work_so_far(out.where).wait();
      });
      ++receive;
    }
  }

  if (const auto local = std::find_if(sends.begin(), sends.end(), is_local); local != sends.end()) {
    mpi::attempt(error, [&] { compute(*local, out.at(out_first + local->offset)); });
  }
  comm.share_failure(error, "transform its elements");
}

}  // namespace detail::mpi
THRUST_EXT_NAMESPACE_END
