// Fills and transforms pieces where they live.
#pragma once

#include <thrust/for_each.h>
#include <thrust_ext/distributed/pieces.h>
#include <thrust_ext/views/batches.h>
#include <exception>
#include <map>
#include <vector>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// What a functor must be able to do when places are known only at run time.
template <class Op>
inline constexpr bool is_device_lambda =
#ifdef __CUDACC_EXTENDED_LAMBDA__
    __nv_is_extended_device_lambda_closure_type(Op);
#else
    false;
#endif

// A result may be assigned in a staging buffer, where the element's old value is not.
template <class Out, class Op, class... In>
constexpr void require_movable_results() {
  if constexpr (!is_device_lambda<Op>) {
    static_assert(assigns_as_bytes<Out, call_result_t<Op, In&...>>,
                  "thrust_ext: results that move between places must be assignable as bytes; return the "
                  "output's own type");
  }
}

#if THRUST_EXT_HAS_CUDA
template <class Op, class... In>
__global__ void call_on_gpu(Op op, In*... element) {
  static_cast<void>(op(*element...));
}
#endif

// Thrust calls functors with nvcc's check of execution spaces turned off. Here it is on, and nothing runs.
// nvcc checks a call to the device only in a template that it instantiates at once, so this function and
// all of its callers return `auto`.
template <class Op, class... In>
auto require_host_device_functor([[maybe_unused]] Op& op, [[maybe_unused]] In*... null) {
  static_assert(!is_device_lambda<Op>,
                "thrust_ext: it may run on the host, so the functor must be __host__ __device__");
#if THRUST_EXT_HAS_CUDA
  if (((null != nullptr) && ...)) {
    static_cast<void>(op(*null...));
    detail::call_on_gpu<<<1, 1>>>(op, null...);
  }
#endif
}

template <class T>
inline constexpr T* no_element = nullptr;

// Skips `step` after an error, and keeps the first.
template <class Step>
void attempt(std::exception_ptr& error, Step step) {
  try {
    if (!error) {
      step();
    }
  } catch (...) {
    error = std::current_exception();
  }
}

// Calls `work(task)` for each task, and then throws the exception of the first that had one. Thrust's own
// loop would end the program on OpenMP.
template <class Policy, class Work>
void run_host_tasks(const Policy& policy, size_t tasks, const Work& work) {
  std::vector<std::exception_ptr> errors(tasks);
  thrust::for_each_n(policy, errors.data(), tasks, [&](std::exception_ptr& error) {
    detail::attempt(error, [&] { work(static_cast<size_t>(&error - errors.data())); });
  });
  for (const std::exception_ptr& error : errors) {
    if (error) {
      std::rethrow_exception(error);
    }
  }
}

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
  for (size_t i = 0; i < pieces.in.size(); ++i) {
    if (pieces.in[i].where.is_host()) {
      const bool stays = pieces.out[i].place().is_host();
      (stays && pieces.in[i].count < min_shared_piece_elements ? side_by_side : in_turn).push_back(i);
    }
  }
  const auto run = [&](size_t i) { transformer.run(policy, pieces.in[i], pieces.out[i], op); };
  detail::run_host_tasks(policy, side_by_side.size(), [&](size_t task) { run(side_by_side[task]); });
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
