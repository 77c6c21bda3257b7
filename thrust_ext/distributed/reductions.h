// reduce, transform_reduce and inner_product, of segmented ranges and of vectors spread over ranks.
#pragma once

#include <thrust_ext/distributed/piece_writes.h>
#include <thrust_ext/distributed/pieces.h>
#include <thrust_ext/distributed/segment_algorithms.h>
#include <list>
#include <optional>

#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/distributed/chunk_kernel.h>
#include <thrust_ext/system/cuda/launch.h>
#include <thrust_ext/system/cuda/memory/result.h>

#include <thrust/detail/temporary_array.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Reduces pieces where they live, with the same result on every run.
//
// Each piece is cut into chunks whose size depends on the range alone, and their results are combined in
// order.
// A range is cut into about as many chunks as the largest GPU runs blocks at once. Their results then usually
// fit one result page.
template <class T>
inline constexpr size_t target_chunks = sizeof(T) <= 4 ? 1000 : 490;
inline constexpr size_t min_chunk_elements = 8192;
inline constexpr size_t max_chunk_elements = size_t{1} << 30;

template <class T>
struct partial {
  static_assert(std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>,
                "thrust_ext: a result that moves between places must be trivially copyable");
  T value;
};

template <class... In>
struct chunk_list {
  const std::vector<input_piece<In...>>& pieces;
  size_t chunk_elements = 0;
  // Numbers the chunks of all pieces.
  run_index numbers;

  chunk_list(const std::vector<input_piece<In...>>& all, size_t chunks) : pieces(all) {
    size_t count = 0;
    for (const auto& piece : pieces) {
      count += piece.count;
    }
    chunk_elements = smaller(round_up(larger(1, count / chunks), min_chunk_elements), max_chunk_elements);
    for (const auto& piece : pieces) {
      numbers.add(detail::ceil_div(piece.count, chunk_elements));
    }
  }
};

#if THRUST_EXT_HAS_CUDA
// The chunks on one GPU, from their launch until their results are fetched.
template <class T, class... In>
class gpu_chunks {
 public:
  template <class Combine, class Term>
  gpu_chunks(place where, const chunk_list<In...>& list, Combine combine, Term term) : where_(where) {
    for (size_t i = 0; i < list.pieces.size(); ++i) {
      if (const auto& piece = list.pieces[i]; piece.where == where) {
        std::apply(
            [&](In*... first) {
              runs_.push_back({numbers_.size(), piece.count, ::cuda::std::tuple<In*...>(first...)});
            },
            piece.firsts);
        for (size_t chunk = list.numbers.start(i); chunk != list.numbers.start(i + 1); ++chunk) {
          numbers_.push_back(chunk);
        }
      }
    }
    const place_guard guard(where);
    cuda::chunk_plan<cuda::device_block, T, In...> plan{
        {}, nullptr, runs_.size(), list.chunk_elements, numbers_.size(), nullptr};
    const size_t list_bytes = runs_.size() <= cuda::max_listed_runs ? 0 : runs_.size() * sizeof(run);
    auto& memory = memory_.emplace(policy_, numbers_.size() * sizeof(T), list_bytes);
    if (list_bytes == 0) {
      std::copy(runs_.begin(), runs_.end(), plan.listed_runs);
    } else {
      plan.copied_runs = reinterpret_cast<run*>(memory.scratch());
      cuda::check(cudaMemcpyAsync(memory.scratch(), runs_.data(), list_bytes, cudaMemcpyHostToDevice,
                                  cuda::stream_of(policy_)),
                  "thrust_ext: failed to copy the list of segments");
    }
    plan.results = memory.template result_place<T>();
    cuda::launch<cuda::reduce_segments_kernel>(plan, cuda::stream_of(policy_), combine, term);
  }
  gpu_chunks(const gpu_chunks&) = delete;
  gpu_chunks& operator=(const gpu_chunks&) = delete;

  // Returning the memory waits for the kernel.
  ~gpu_chunks() {
    const cuda::device_scope scope(where_.device(), std::nothrow);
    memory_.reset();
  }

  void fetch_into(std::vector<partial<T>>& all) {
    const place_guard guard(where_);
    std::vector<partial<T>> own(numbers_.size(), all.front());
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only the destructor empties it.
    memory_->read(own.data());
    for (size_t i = 0; i < own.size(); ++i) {
      all[numbers_[i]] = own[i];
    }
  }

 private:
  using run = cuda::chunked_run<In...>;
  using policy = std::remove_const_t<decltype(thrust_ext::cuda::par)>;

  place where_;
  policy policy_;
  std::vector<run> runs_;
  std::vector<size_t> numbers_;
  std::optional<cuda::call_memory<policy>> memory_;
};
#endif

template <class T, class Combine, class Term, class... In>
THRUST_EXT_FLAT_CODE T reduce_chunk(size_t count, Combine combine, Term term, In*... first) {
  T total = static_cast<T>(detail::call(term, *first...));
  for (size_t i = 1; i < count; ++i) {
    total = static_cast<T>(detail::call(combine, total, static_cast<T>(detail::call(term, first[i]...))));
  }
  return total;
}

template <class T, class HostPolicy, class Combine, class Term, class... In>
void reduce_host_chunks(const HostPolicy& policy, const chunk_list<In...>& list,
                        std::vector<partial<T>>& results, const Combine& combine, const Term& term) {
  std::vector<size_t> chunks;
  for (size_t i = 0; i < list.pieces.size(); ++i) {
    for (size_t chunk = list.numbers.start(i);
         list.pieces[i].where.is_host() && chunk != list.numbers.start(i + 1); ++chunk) {
      chunks.push_back(chunk);
    }
  }
  detail::run_host_tasks(policy, chunks, [&](size_t chunk) {
    const size_t number = list.numbers.run_of(chunk);
    const size_t begin = (chunk - list.numbers.start(number)) * list.chunk_elements;
    const size_t count = detail::smaller(list.chunk_elements, list.pieces[number].count - begin);
    results[chunk].value = std::apply(
        [&](In*... first) { return detail::reduce_chunk<T>(count, combine, term, first + begin...); },
        list.pieces[number].firsts);
  });
}

// Stands for the host's policy where no piece is on the host, and so `Term` need not run there.
struct no_host {};

// Combines `start`, if there is one, and every term. `sample` is any T.
template <class T, class HostPolicy, class Combine, class Term, class... In>
std::optional<T> reduce_pieces([[maybe_unused]] const HostPolicy& host_policy,
                               const std::vector<input_piece<In...>>& pieces, std::optional<T> start,
                               const T& sample, Combine combine, Term term) {
  const chunk_list<In...> list(pieces, target_chunks<T>);
  std::vector<partial<T>> results(list.numbers.elements(), {sample});
#if THRUST_EXT_HAS_CUDA
  std::vector<place> places{place::host()};
  for (const auto& piece : pieces) {
    detail::add_once(places, piece.where);
  }
  std::list<gpu_chunks<T, In...>> gpus;
  for (size_t i = 1; i < places.size(); ++i) {
    gpus.emplace_back(places[i], list, combine, term);
  }
#endif
  if constexpr (!std::is_same_v<HostPolicy, no_host>) {
    detail::reduce_host_chunks(host_policy, list, results, combine, term);
  }
#if THRUST_EXT_HAS_CUDA
  for (auto& gpu : gpus) {
    gpu.fetch_into(results);
  }
#endif
  for (const partial<T>& each : results) {
    start.emplace(start ? static_cast<T>(detail::call(combine, *start, each.value)) : each.value);
  }
  return start;
}

// Each kind of range that can be reduced specialises this, with a `default_policy` and a function
// `reduce(policy, init, combine, term, ranges...)`.
template <class Range, class = void>
struct reducer {};

template <class Range>
struct reducer<Range, std::void_t<if_segmented_range<Range>>> {
  using default_policy = default_host_policy;

  template <class Policy, class T, class Combine, class Term, class... Ranges>
  static auto reduce(const policy_base<Policy>& policy, const T& init, Combine combine, Term term,
                     Ranges&... ranges) {
    detail::require_host_device_functor(combine, no_element<T>, no_element<T>);
    detail::require_host_device_functor(term, no_element<element_of_t<Ranges>>...);
    const auto pieces = detail::input_pieces_of(ranges...);
    return detail::reduce_pieces<T>(detail::host_policy_after(policy), pieces, init, init, combine, term)
        .value_or(init);
  }
};

template <class Range>
using default_policy_for = typename reducer<plain_t<Range>>::default_policy;

}  // namespace detail

/// Combines `init` and `transform_op` of each element with `reduce_op`, which must be associative and
/// commutative. The result is the same on every run, and on every rank.
///
///   const double squares = thrust_ext::transform_reduce(r, 0.0, cuda::std::plus<>{}, _1 * _1);
template <class Policy, class Range, class T, class Reduce, class Transform,
          class = detail::default_policy_for<Range>>
auto transform_reduce(const detail::policy_base<Policy>& policy, Range&& range, T init, Reduce reduce_op,
                      Transform transform_op) {
  return detail::reducer<detail::plain_t<Range>>::reduce(policy, init, reduce_op, transform_op, range);
}

template <class Range, class T, class Reduce, class Transform,
          class Policy = detail::default_policy_for<Range>>
auto transform_reduce(Range&& range, T init, Reduce reduce_op, Transform transform_op) {
  return thrust_ext::transform_reduce(Policy{}, range, init, reduce_op, transform_op);
}

/// The same for the elements themselves.
template <class Policy, class Range, class T, class Op = ::cuda::std::plus<>,
          class = detail::default_policy_for<Range>>
auto reduce(const detail::policy_base<Policy>& policy, Range&& range, T init, Op op = {}) {
  return thrust_ext::transform_reduce(policy, range, init, op, ::cuda::std::identity{});
}

template <class Range, class T, class Op = ::cuda::std::plus<>,
          class Policy = detail::default_policy_for<Range>>
auto reduce(Range&& range, T init, Op op = {}) {
  return thrust_ext::reduce(Policy{}, range, init, op);
}

/// Adds the products of two ranges to `init`. They must be as long as each other, and distributed alike.
template <class Policy, class A, class B, class T, class = detail::default_policy_for<A>,
          class = detail::default_policy_for<B>>
auto inner_product(const detail::policy_base<Policy>& policy, A&& a, B&& b, T init) {
  return detail::reducer<detail::plain_t<A>>::reduce(policy, init, ::cuda::std::plus<>{},
                                                     ::cuda::std::multiplies<>{}, a, b);
}

template <class A, class B, class T, class Policy = detail::default_policy_for<A>,
          class = detail::default_policy_for<B>>
auto inner_product(A&& a, B&& b, T init) {
  return thrust_ext::inner_product(Policy{}, a, b, init);
}

THRUST_EXT_NAMESPACE_END
