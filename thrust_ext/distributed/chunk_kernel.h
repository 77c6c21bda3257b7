// Reduces many runs in one launch, a chunk to a block.
//
// A Thrust reduction of each run would wait for each, and needs an initial value that a part of a range
// lacks.
#pragma once

#include <thrust_ext/detail/assign.h>
#include <thrust_ext/system/cuda/tuning.h>

#include <cuda/std/tuple>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

template <class... In>
struct chunked_run {
  size_t first_chunk;
  size_t count;
  ::cuda::std::tuple<In*...> firsts;
};

// So many runs travel as the kernel's parameters, which saves a copy.
inline constexpr size_t max_listed_runs = 16;

template <class Block, class T, class... In>
struct chunk_plan {
  chunked_run<In...> listed_runs[max_listed_runs];
  const chunked_run<In...>* copied_runs;
  size_t run_count;
  size_t chunk_elements;
  size_t chunks;
  T* results;

  size_t blocks() const { return chunks; }

  template <class Memory, class Combine, class Term>
  THRUST_EXT_HOST_DEVICE void run(unsigned block, unsigned thread, Memory /*memory*/, Combine& combine,
                                  Term& term) const {
    const chunked_run<In...>* const runs = run_count <= max_listed_runs ? listed_runs : copied_runs;
    size_t low = 0;
    for (size_t high = run_count; high - low > 1;) {
      const size_t middle = (low + high) / 2;
      (runs[middle].first_chunk <= block ? low : high) = middle;
    }
    const size_t begin = (block - runs[low].first_chunk) * chunk_elements;
    reduce(block, thread, static_cast<unsigned>(detail::smaller(chunk_elements, runs[low].count - begin)),
           combine, term, runs[low], begin, std::index_sequence_for<In...>{});
  }

 private:
  template <class Combine, class Term, size_t... Input>
  THRUST_EXT_HOST_DEVICE void reduce(unsigned block, unsigned thread, unsigned count, Combine& combine,
                                     Term& term, chunked_run<In...> run, size_t begin,
                                     std::index_sequence<Input...> /*inputs*/) const {
    const auto add = [&](const T& a, const T& b) -> T { return static_cast<T>(detail::call(combine, a, b)); };
    const auto term_at = [&](size_t index) -> T {
      return static_cast<T>(detail::call(term, ::cuda::std::get<Input>(run.firsts)[begin + index]...));
    };
    constexpr unsigned steps = cuda::fold_lane_elements((sizeof(In) + ...), /*is_known=*/true);
    const T sum =
        Block::combine(thread, static_cast<unsigned>(smaller(count, block_threads)), add, [&](unsigned each) {
          T total = term_at(each < count ? each : 0);
          size_t next = each + block_threads;
          for (; next + (steps - 1) * block_threads < count; next += steps * block_threads) {
            for (unsigned step = 0; step < steps; ++step) {
              total = add(total, term_at(next + step * block_threads));
            }
          }
          for (; next < count; next += block_threads) {
            total = add(total, term_at(next));
          }
          return total;
        });
    if (thread == 0) {
      results[block] = sum;
    }
  }
};

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
