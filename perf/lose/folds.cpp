// Searches, counts, extremes and sums, with the functors and the data that suit a fold least.
#include <perf/elements.h>
#include <perf/lose/duels.h>
#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/functional.h>
#include <thrust/inner_product.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <limits>

namespace lose {
namespace {

using thrust::placeholders::_1;

template <class T>
struct is_divergent_match {
  HOST_DEVICE bool operator()(T x) const {
    return stir(low_bits(x), low_bits(x) % 32 == 0 ? 300 : 2) % 4 == 0;
  }
};

template <class T>
struct is_in_table {
  const byte* table;
  HOST_DEVICE bool operator()(T x) const { return table[low_bits(x) % 16384] < 40; }
};

template <class T>
struct is_peak {
  HOST_DEVICE bool operator()(const T& x) const { return x > (&x)[-1] && x > (&x)[1]; }
};

struct sample {
  float fields[8];
};

struct by_first_field {
  HOST_DEVICE bool operator()(const sample& x) const { return x.fields[0] < 0; }
};

template <class T>
void add_folds_of() {
  const duel_limits slow{slow_call_limit_bytes()};
  const auto find = [](const auto& on, const T* first, const T* last) {
    return thrust::find(on, first, last, 0) - first;
  };
  const auto max = [](const auto& on, const T* first, const T* last) {
    return thrust::max_element(on, first, last) - first;
  };
  const auto find_if = [](auto op) {
    return [=](const auto& on, const T* first, const T* last) {
      return thrust::find_if(on, first, last, op) - first;
    };
  };
  const auto count_if = [](auto op) {
    return
        [=](const auto& on, const T* first, const T* last) { return thrust::count_if(on, first, last, op); };
  };
  add_fold<T>("find, no match", find);
  add_fold<T>("find, match at 0", find, {}, with_planted(T{0}, 0));
  add_fold<T>("find, match at 600", find, {}, with_planted(T{0}, 600));
  add_fold<T>("find, match at 15 million", find, {SIZE_MAX, 0, 128 * mib}, with_planted(T{0}, 15'000'000));
  add_fold<T>("find_if, heavy", find_if(is_heavy_match<T>{}), slow);
  add_fold<T>("find_if, heavy, match at 0", find_if(is_heavy_match<T>{}), slow, with_planted(T{0}, 0));
  if constexpr (THRUST_EXT_HAS_CUDA != 0) {
    for (const size_t millions : {1U, 7U}) {
      for (const std::uint32_t rounds : {100U, 1000U}) {
        add_fold<T>("find_if, " + std::to_string(rounds) + " rounds, match at " + std::to_string(millions) +
                        " million",
                    find_if(is_heavy_match<T>{rounds}), {128 * mib, 0, 20 * mib},
                    with_planted(T{0}, millions * 1'000'000));
      }
    }
  }
  add_fold<T>("count_if, literal", count_if(_1 > T{48}));
  add_fold<T>("max_element, ascending", max, {}, prepare_ascending<T>);
  if constexpr (THRUST_EXT_HAS_CUDA || sizeof(T) == 1) {  // On the host these are stock's for other elements.
    add_fold<T>("count_if, own predicate", count_if(is_below<T>{48}));
    add_fold<T>("count_if, heavy", count_if(is_heavy_match<T>{}), slow);
    add_fold<T>("count_if, divergent", count_if(is_divergent_match<T>{}), slow);
    add_fold<T>("count_if, table", count_if(is_in_table<T>{input<byte>(1)}));
    add_fold<T>("count_if, neighbours", count_if(is_peak<T>{}), slow);
  }
  add_fold<T>(
      "equal, misaligned",
      [](const auto& on, const T* first, const T* last) {
        return thrust::equal(on, first, last, input<T>() + 1);
      },
      {}, [](size_t count) { return prepare_copy_of(input<T>() + 1, count * sizeof(T)); });
  add_fold<T>(
      "is_sorted",
      [](const auto& on, const T* first, const T* last) { return thrust::is_sorted(on, first, last); }, {},
      prepare_ascending<T>);
  if constexpr (std::is_floating_point_v<T>) {
    add_fold<T>("max_element, NaN at the end", max, {},
                with_planted(std::numeric_limits<T>::quiet_NaN(), SIZE_MAX));
  }
#if THRUST_EXT_HAS_CUDA
  using total = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
  const auto sum = [](const auto& on, const T* first, const T* last) {
    return thrust::reduce(on, first, last, total{0});
  };
  add_fold<T>("reduce", sum);
  add_fold<T>("reduce with par_nosync", sum, {}, {}, ours());
  add_fold<T>("inner_product", [](const auto& on, const T* first, const T* last) {
    return thrust::inner_product(on, first, last, input<T>(1), total{0});
  });
#endif
}

#if THRUST_EXT_HAS_CUDA
// Scratch on both sides of the pool's bound, and of sizes that change from call to call.
void add_scratch_duels() {
  const auto sort = [](const auto& on, const int* first, const int* last) {
    int* const out = reinterpret_cast<int*>(output_buffer()) + 2;
    thrust::sort(on, out, thrust::copy(ours(), first, last, out));
    return 0;
  };
  add_fold<int>("sort", sort);
  add_fold<int>("sorts of growing sizes",
                [=](const auto& on, const int* first, const int* last) {
                  for (std::ptrdiff_t eighths = 1; eighths <= 8; ++eighths) {
                    sort(on, first, first + (last - first) * eighths / 8);
                  }
                  return 0;
                },
                {20 * mib});
}
#endif

void add_fold_duels() {
  add_folds_of<std::int8_t>();
  add_folds_of<float>();
  add_folds_of<std::int64_t>();
  add_fold<sample>("count_if, one field", [](const auto& on, const sample* first, const sample* last) {
    return thrust::count_if(on, first, last, by_first_field{});
  });
  add_fold<sample>("find_if, one field", [](const auto& on, const sample* first, const sample* last) {
    return thrust::find_if(on, first, last, by_first_field{}) - first;
  });
#if THRUST_EXT_HAS_CUDA
  add_scratch_duels();
#endif
}

const listed_in fold_duels(other_duels, add_fold_duels);

}  // namespace
}  // namespace lose
