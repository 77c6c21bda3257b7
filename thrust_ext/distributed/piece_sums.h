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

// The sums of one GPU's pieces, from their launch until they are fetched.
template <class T>
class gpu_sums {
 public:
  using sum = ::cuda::std::optional<T>;

  template <class Combine, class Term, class... In>
  gpu_sums(place where, std::vector<input_piece<In...>> pieces, const Combine& combine, const Term& term)
      : where_(where) {
    pieces.erase(
        std::remove_if(pieces.begin(), pieces.end(), [=](const auto& piece) { return piece.where != where; }),
        pieces.end());
    sums_.resize(pieces.size());
    const place_guard guard(where);
    const auto call_cub = [&](const input_piece<In...>& piece, void* scratch, size_t bytes, sum* out) {
      const auto op = std::apply(
          [&](In*... first) {
            return optional_sums<T, Combine, Term, In...>{combine, term,
                                                          ::cuda::std::tuple<In*...>(first...)};
          },
          piece.firsts);
      cuda::check(CUB_NS_QUALIFIER::DeviceReduce::TransformReduce(
                      scratch, bytes, thrust::counting_iterator<size_t>(0), out, piece.count, op, op, sum(),
                      cuda::stream_of(policy_)),
                  "thrust_ext: failed to start a reduction");
      return bytes;
    };
    size_t scratch_bytes = 0;
    for (const auto& piece : pieces) {
      scratch_bytes = detail::larger(scratch_bytes, call_cub(piece, nullptr, 0, nullptr));
    }
    auto& memory = memory_.emplace(policy_, sums_.size() * sizeof(sum), scratch_bytes);
    sum* next = memory.template result_place<sum>();
    for (const auto& piece : pieces) {
      call_cub(piece, memory.scratch(), scratch_bytes, next++);
    }
  }

  gpu_sums(const gpu_sums&) = delete;
  gpu_sums& operator=(const gpu_sums&) = delete;

  // Returning the memory waits for the kernels.
  ~gpu_sums() {
    const auto scope = cuda::try_enter_device(where_.device());
    memory_.reset();
  }

  const std::vector<sum>& fetch() {
    const place_guard guard(where_);
    // NOLINTNEXTLINE(*-unchecked-optional-access): only the destructor empties it.
    memory_->read(sums_.data(), cuda::scratch_use::goes_on);
    return sums_;
  }

 private:
  using policy = std::remove_const_t<decltype(thrust_ext::cuda::par)>;

  place where_;
  policy policy_;
  std::vector<sum> sums_;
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
  std::vector<place> places{place::host()};
  std::list<gpu_sums<T>> gpus;
  for (const auto& piece : pieces) {
    if (detail::add_once(places, piece.where)) {
      gpus.emplace_back(piece.where, pieces, combine, term);
    }
  }
#endif
  if constexpr (!std::is_same_v<HostPolicy, no_host>) {
    const std::vector<partial<T>> sums = detail::reduce_on_host(host_policy, pieces, sample, combine, term);
    std::for_each(sums.begin(), sums.end(), add);
  }
#if THRUST_EXT_HAS_CUDA
  for (gpu_sums<T>& gpu : gpus) {
    for (const auto& sum : gpu.fetch()) {
      add({*sum});
    }
  }
#endif
  return start;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
