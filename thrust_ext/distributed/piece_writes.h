// Fills and transforms pieces where they live.
#pragma once

#include <thrust_ext/distributed/functor_checks.h>
#include <thrust_ext/distributed/host_tasks.h>
#include <thrust_ext/distributed/pieces.h>
#include <thrust_ext/views/batches.h>

#include <map>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Results move between places in steps of this size, so a call's staging does not grow with its range.
inline constexpr size_t staging_bytes = size_t{32} << 20;

// A host piece of this many elements is shared among all threads. Shorter ones get a thread each.
inline constexpr size_t min_shared_piece_elements = size_t{1} << 18;

// One event for each GPU: an event after each piece would keep its kernels from following on closely.
inline event work_so_far(const std::vector<place>& places) {
  std::vector<event> events;
  events.reserve(places.size());
  for (const place where : places) {
    events.push_back(detail::work_so_far(where));
  }
  return thrust_ext::when_all(events);
}

// GPUs go first, because without TBB the host's pieces are done before anything else can start.
template <class HostPolicy, class T>
event start_fill(const HostPolicy& host_policy, const std::vector<segment<T>>& pieces, const T& value) {
  std::vector<place> gpus;
  // As one batch, the host's pieces share its threads and are judged together against its cache.
  std::vector<::cuda::std::span<T>> on_host;
  for (const segment<T>& piece : pieces) {
    if (piece.place().is_host()) {
      on_host.emplace_back(piece.data(), piece.size());
    } else {
#if THRUST_EXT_HAS_CUDA
      const place_guard guard(piece.place());
      thrust::fill_n(thrust_ext::cuda::par_nosync, piece.data(), piece.size(), value);
      detail::add_once(gpus, piece.place());
#endif
    }
  }
  event on_gpus = detail::work_so_far(gpus);
  if (on_host.empty()) {
    return on_gpus;
  }
  return thrust_ext::when_all(
      {on_gpus, detail::start_on_host([=] { thrust_ext::fill_batch(host_policy, on_host, value); })});
}

// Holds the staging buffers of one transform. Freeing a GPU's memory waits for the work that uses it.
template <class Out>
class piece_transformer {
 public:
  explicit piece_transformer(size_t count)
      : staging_elements_(smaller(count, larger(1, staging_bytes / sizeof(Out)))) {}

  // Before anything is written, so that a failure leaves the output as it was.
  void reserve(place from, place to) {
    if (from != to && staging_.count(from.device()) == 0) {
      staging_[from.device()] = allocate<Out>(from, staging_elements_);
    }
  }

  // `policy` is one for the input's place. On a GPU, the work is only started.
  template <class Policy, class Op, class... In>
  void run(const Policy& policy, const input_piece<In...>& in, const segment<Out>& out, const Op& op) const {
    const place_guard guard(in.where);
    const bool is_direct = in.where == out.place();
    for (size_t done = 0, step = is_direct ? in.count : staging_elements_; done < in.count; done += step) {
      const size_t count = detail::smaller(step, in.count - done);
      Out* const results = is_direct ? out.data() : staging_.at(in.where.device()).get();
      std::apply(
          [&](In*... first) { detail::transform_catching(policy, results, count, op, first + done...); },
          in.firsts);
      if (!is_direct) {
        detail::start_copy(out.place(), out.data() + done, in.where, results, count * sizeof(Out));
      }
    }
  }

 private:
  size_t staging_elements_;
  std::map<int, std::shared_ptr<Out>> staging_;
};

template <class HostPolicy, class Out, class Op, class... In>
void transform_host_pieces(const HostPolicy& policy, const piece_transformer<Out>& transformer,
                           const matched_pieces<Out, In...>& pieces, const Op& op) {
  std::vector<size_t> side_by_side;
  std::vector<size_t> in_turn;  // Those that leave the host share its staging.
  size_t host_bytes = 0;
  for (size_t i = 0; i < pieces.in.size(); ++i) {
    if (pieces.in[i].where.is_host()) {
      const bool stays = pieces.out[i].place().is_host();
      (stays && pieces.in[i].count < min_shared_piece_elements ? side_by_side : in_turn).push_back(i);
      host_bytes += stays ? pieces.in[i].count * sizeof(Out) : 0;
    }
  }
  const auto run = [&](size_t i) { transformer.run(policy, pieces.in[i], pieces.out[i], op); };
  detail::run_host_tasks(policy, side_by_side, run);
  const cpp::enclosing_output whole(host_bytes);
  std::for_each(in_turn.begin(), in_turn.end(), run);
}

template <class HostPolicy, class Out, class Op, class... In>
void transform_pieces(const HostPolicy& host_policy, const matched_pieces<Out, In...>& pieces, Op& op) {
  require_movable_results<Out, Op, In...>();
  piece_transformer<Out> transformer(pieces.count);
  std::vector<place> places;
  for (size_t i = 0; i < pieces.in.size(); ++i) {
    transformer.reserve(pieces.in[i].where, pieces.out[i].place());
    detail::add_once(places, pieces.in[i].where);
    detail::add_once(places, pieces.out[i].place());
  }

  try {
#if THRUST_EXT_HAS_CUDA
    // A copy to pageable memory blocks the host, so the pieces that need none start first.
    for (const bool is_direct : {true, false}) {
      for (size_t i = 0; i < pieces.in.size(); ++i) {
        if (!pieces.in[i].where.is_host() && (pieces.in[i].where == pieces.out[i].place()) == is_direct) {
          transformer.run(thrust_ext::cuda::par_nosync, pieces.in[i], pieces.out[i], op);
        }
      }
    }
#endif
    detail::transform_host_pieces(host_policy, transformer, pieces, op);
  } catch (...) {
    detail::work_so_far(places).wait();  // The caller may free the ranges next.
    throw;
  }
  detail::work_so_far(places).wait();
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
