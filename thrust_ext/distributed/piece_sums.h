// Reduces pieces where they live. Their sums are combined in order, so the result is the same on every run.
#pragma once

#include <thrust_ext/distributed/piece_writes.h>
#include <list>
#include <optional>

#if THRUST_EXT_HAS_CUDA
#include <thrust/detail/temporary_array.h>

#include <cuda/std/optional>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class T>
struct partial {
  static_assert(std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>,
                "thrust_ext: a result that moves between places must be trivially copyable");
  T value;
};

#if THRUST_EXT_HAS_CUDA
// CUB starts from an initial value, which a part of a range lacks. An empty sum stands in for it.
template <class T, class Combine, class Term, class... In>
struct optional_sums {
  using sum = ::cuda::std::optional<T>;

  mutable Combine combine;
  mutable Term term;
  ::cuda::std::tuple<In*...> firsts;

  __host__ __device__ sum operator()(const sum& a, const sum& b) const {
    return a && b ? sum(static_cast<T>(detail::call(combine, *a, *b))) : a ? a : b;
  }

  __host__ __device__ sum operator()(size_t index) const {
    return term_at(index, std::index_sequence_for<In...>{});
  }

  template <size_t... Input>
  __host__ __device__ T term_at([[maybe_unused]] size_t index,
                                std::index_sequence<Input...> /*inputs*/) const {
#ifdef __CUDA_ARCH__
    return static_cast<T>(detail::call(term, ::cuda::std::get<Input>(firsts)[index]...));
#else
    __builtin_unreachable();  // The term may be a `__device__` lambda.
#endif
  }
};

// The sum of one piece on a GPU, from its launch until it is fetched.
template <class T>
class gpu_sum {
 public:
  template <class Combine, class Term, class... In>
  gpu_sum(const input_piece<In...>& piece, const Combine& combine, const Term& term) : where_(piece.where) {
    const place_guard guard(where_);
    const auto sums = std::apply(
        [&](In*... first) {
          return optional_sums<T, Combine, Term, In...>{combine, term, ::cuda::std::tuple<In*...>(first...)};
        },
        piece.firsts);
    size_t bytes = 0;
    const auto call_cub = [&](void* scratch, sum* out) {
      cuda::check(CUB_NS_QUALIFIER::DeviceReduce::TransformReduce(
                      scratch, bytes, thrust::counting_iterator<size_t>(0), out, piece.count, sums, sums,
                      sum(), cuda::stream_of(policy_)),
                  "thrust_ext: failed to start a reduction");
    };
    call_cub(nullptr, nullptr);
    auto& memory = memory_.emplace(policy_, sizeof(sum), bytes);
    call_cub(memory.scratch(), memory.template result_place<sum>());
  }

  gpu_sum(const gpu_sum&) = delete;
  gpu_sum& operator=(const gpu_sum&) = delete;

  // Returning the memory waits for the kernel.
  ~gpu_sum() {
    const cuda::device_scope scope(where_.device(), std::nothrow);
    memory_.reset();
  }

  // NOLINTBEGIN(bugprone-unchecked-optional-access): only the destructor empties the memory, and no piece is
  // empty.
  T fetch() {
    const place_guard guard(where_);
    sum found;
    memory_->read(&found);
    return *found;
  }
  // NOLINTEND(bugprone-unchecked-optional-access)

 private:
  using sum = ::cuda::std::optional<T>;
  using policy = std::remove_const_t<decltype(thrust_ext::cuda::par)>;

  place where_;
  policy policy_;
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

// The host's pieces are cut into chunks of one size, so the order of the sums does not depend on the threads.
template <class T, class HostPolicy, class Combine, class Term, class... In>
std::vector<partial<T>> reduce_on_host(const HostPolicy& policy,
                                       const std::vector<input_piece<In...>>& pieces, const T& sample,
                                       const Combine& combine, const Term& term) {
  constexpr size_t chunk_elements = 32768;
  std::vector<input_piece<In...>> chunks;
  for (const auto& piece : pieces) {
    for (size_t begin = 0; piece.where.is_host() && begin < piece.count; begin += chunk_elements) {
      chunks.push_back(piece.part(begin, detail::smaller(chunk_elements, piece.count - begin)));
    }
  }
  std::vector<partial<T>> sums(chunks.size(), {sample});
  detail::run_host_tasks(policy, chunks.size(), [&](size_t i) {
    sums[i].value = std::apply(
        [&](In*... first) { return detail::reduce_chunk<T>(chunks[i].count, combine, term, first...); },
        chunks[i].firsts);
  });
  return sums;
}

// Stands for the host's policy where no piece is on the host, and so `Term` need not run there.
struct no_host {};

// Combines `start`, if there is one, and every term. `sample` is any T.
template <class T, class HostPolicy, class Combine, class Term, class... In>
std::optional<T> reduce_pieces([[maybe_unused]] const HostPolicy& host_policy,
                               const std::vector<input_piece<In...>>& pieces, std::optional<T> start,
                               [[maybe_unused]] const T& sample, Combine combine, Term term) {
  const auto add = [&](const partial<T>& sum) {
    start.emplace(start ? static_cast<T>(detail::call(combine, *start, sum.value)) : sum.value);
  };
#if THRUST_EXT_HAS_CUDA
  std::list<gpu_sum<T>> on_gpus;
  for (const auto& piece : pieces) {
    if (!piece.where.is_host()) {
      on_gpus.emplace_back(piece, combine, term);
    }
  }
#endif
  if constexpr (!std::is_same_v<HostPolicy, no_host>) {
    const std::vector<partial<T>> sums = detail::reduce_on_host(host_policy, pieces, sample, combine, term);
    std::for_each(sums.begin(), sums.end(), add);
  }
#if THRUST_EXT_HAS_CUDA
  for (gpu_sum<T>& each : on_gpus) {
    add({each.fetch()});
  }
#endif
  return start;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
