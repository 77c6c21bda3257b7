// Cuts segmented ranges into pieces that each lie in one segment, and runs the pieces where they live.
#pragma once

#include <thrust_ext/distributed/segments.h>
#include <thrust_ext/views/batches.h>

#include <thrust/transform.h>

#include <map>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Results move between places in steps of this size, so a call's staging does not grow with its range.
inline constexpr size_t staging_bytes = size_t{32} << 20;

template <class T>
void check_range(const char* role, const segmented_iterator<T>& first, const segmented_iterator<T>& last) {
  if (first.table() == nullptr || first.table() != last.table()) {
    refuse("thrust_ext: the iterators of the %s are not of one range", role);
  }
  detail::check_bounds(role, first.index(), last.index(), first.table()->size());
}

template <class T>
std::vector<segment<T>> pieces_of(const char* role, segmented_iterator<T> first,
                                  const segmented_iterator<T>& last) {
  detail::check_range(role, first, last);
  std::vector<segment<T>> pieces;
  for (; first != last; first += static_cast<std::ptrdiff_t>(pieces.back().size())) {
    pieces.push_back(first.piece(static_cast<size_t>(last - first)));
  }
  return pieces;
}

// One event for each GPU: an event after each piece would keep its kernels from following on closely.
template <class T>
std::vector<event> work_so_far(const std::vector<segment<T>>& pieces) {
  std::vector<place> seen;
  std::vector<event> events;
  for (const segment<T>& piece : pieces) {
    if (std::find(seen.begin(), seen.end(), piece.place()) == seen.end()) {
      seen.push_back(piece.place());
      events.push_back(detail::work_so_far(piece.place()));
    }
  }
  return events;
}

// GPUs go first, because without TBB the host's pieces are done before anything else can start.
template <class HostPolicy, class T>
event start_fill(const HostPolicy& host_policy, const std::vector<segment<T>>& pieces, const T& value) {
#if THRUST_EXT_HAS_CUDA
  for (const segment<T>& piece : pieces) {
    if (!piece.place().is_host()) {
      const place_guard guard(piece.place());
      thrust::fill_n(thrust_ext::cuda::par_nosync, piece.data(), piece.size(), value);
    }
  }
#endif
  std::vector<event> events = detail::work_so_far(pieces);
  // As one batch, the host's pieces share its threads and are judged together against its cache.
  std::vector<::cuda::std::span<T>> on_host;
  for (const segment<T>& piece : pieces) {
    if (piece.place().is_host()) {
      on_host.emplace_back(piece.data(), piece.size());
    }
  }
  if (!on_host.empty()) {
    events.push_back(detail::start_on_host([=] { thrust_ext::fill_batch(host_policy, on_host, value); }));
  }
  return thrust_ext::when_all(events);
}

// Piece `i` of the input is transformed into piece `i` of the output.
template <class In, class Out>
struct matched_pieces {
  std::vector<segment<In>> in;
  std::vector<segment<Out>> out;

  matched_pieces(const segmented_iterator<In>& first, const segmented_iterator<In>& last,
                 segmented_iterator<Out> output) {
    for (const segment<In>& whole : detail::pieces_of("input", first, last)) {
      if (in.empty()) {
        detail::check_range("output", output, output + (last - first));
      }
      for (size_t done = 0; done < whole.size(); done += out.back().size()) {
        out.push_back(output.piece(whole.size() - done));
        in.emplace_back(whole.data() + done, out.back().size(), whole.place());
        output += static_cast<std::ptrdiff_t>(out.back().size());
      }
    }
    check_no_overlap();
  }

  // Pieces run in no order, so no result could be relied on.
  void check_no_overlap() const {
    for (size_t i = 0; i < in.size(); ++i) {
      for (size_t j = 0; j < out.size(); ++j) {
        const size_t from = detail::address_of(in[i].data());
        const size_t to = detail::address_of(out[j].data());
        const bool is_in_place = i == j && from == to && sizeof(In) == sizeof(Out);
        if (!is_in_place && from < to + out[j].size() * sizeof(Out) &&
            to < from + in[i].size() * sizeof(In)) {
          throw std::invalid_argument(
              "thrust_ext: the input and the output overlap without being the same elements");
        }
      }
    }
  }
};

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
  template <class Policy, class In, class Op>
  void run(const Policy& policy, const segment<In>& in, const segment<Out>& out, const Op& op) const {
    const place_guard guard(in.place());
    const bool is_direct = in.place() == out.place();
    for (size_t done = 0, step = is_direct ? in.size() : staging_elements_; done < in.size(); done += step) {
      const size_t count = detail::smaller(step, in.size() - done);
      Out* const results = is_direct ? out.data() : staging_.at(in.place().device()).get();
      detail::transform_catching(policy, in.data() + done, count, results, op);
      if (!is_direct) {
        detail::start_copy(out.place(), out.data() + done, in.place(), results, count * sizeof(Out));
      }
    }
  }

 private:
  size_t staging_elements_;
  std::map<int, std::shared_ptr<Out>> staging_;
};

template <class Op>
inline constexpr bool is_device_lambda =
#ifdef __CUDACC_EXTENDED_LAMBDA__
    __nv_is_extended_device_lambda_closure_type(Op);
#else
    false;
#endif

// A result may be assigned in a staging buffer, where the element's old value is not.
template <class Out, class In, class Op>
constexpr void require_movable_results() {
  if constexpr (!is_device_lambda<Op>) {
    static_assert(assigns_as_bytes<Out, call_result_t<Op, In&>>,
                  "thrust_ext: results that move between places must be assignable as bytes; return the "
                  "output's own type");
  }
}

#if THRUST_EXT_HAS_CUDA
template <class Op, class In>
__global__ void call_on_gpu(Op op, In* element) {
  static_cast<void>(op(*element));
}
#endif

// Thrust calls functors with nvcc's check of execution spaces turned off. Here it is on, and nothing runs.
// nvcc checks a call to the device only in a template that it instantiates at once, so this function and
// all of its callers return `auto`.
template <class In, class Op>
auto require_host_device_functor([[maybe_unused]] Op& op) {
  static_assert(!is_device_lambda<Op>,
                "thrust_ext: a segment may be on the host, so the functor must be __host__ __device__");
#if THRUST_EXT_HAS_CUDA
  if (In* element = nullptr; element != nullptr) {
    static_cast<void>(op(*element));
    detail::call_on_gpu<<<1, 1>>>(op, element);
  }
#endif
}

template <class HostPolicy, class In, class Out, class Op>
void transform_pieces(const HostPolicy& host_policy, const matched_pieces<In, Out>& pieces, size_t count,
                      Op& op) {
  require_movable_results<Out, In, Op>();
  piece_transformer<Out> transformer(count);
  std::vector<size_t> on_host;
  std::vector<size_t> from_host;
  for (size_t i = 0; i < pieces.in.size(); ++i) {
    transformer.reserve(pieces.in[i].place(), pieces.out[i].place());
    if (pieces.in[i].place().is_host()) {
      (pieces.out[i].place().is_host() ? on_host : from_host).push_back(i);
    }
  }
  const auto run_on_host = [&](size_t i) { transformer.run(host_policy, pieces.in[i], pieces.out[i], op); };
  const auto wait_for_gpus = [&] {
    thrust_ext::when_all({thrust_ext::when_all(detail::work_so_far(pieces.in)),
                          thrust_ext::when_all(detail::work_so_far(pieces.out))})
        .wait();
  };

  try {
#if THRUST_EXT_HAS_CUDA
    // A copy to pageable memory blocks the host, so the pieces that need none start first.
    for (const bool is_direct : {true, false}) {
      for (size_t i = 0; i < pieces.in.size(); ++i) {
        if (!pieces.in[i].place().is_host() && (pieces.in[i].place() == pieces.out[i].place()) == is_direct) {
          transformer.run(thrust_ext::cuda::par_nosync, pieces.in[i], pieces.out[i], op);
        }
      }
    }
#endif
    thrust::for_each(host_policy, on_host.begin(), on_host.end(), run_on_host);
    std::for_each(from_host.begin(), from_host.end(), run_on_host);  // These share the host's staging.
  } catch (...) {
    wait_for_gpus();  // The caller may free the ranges next.
    throw;
  }
  wait_for_gpus();
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
