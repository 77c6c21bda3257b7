// One simple call of each element-wise algorithm, and of transform and fill with each nested iterator.
#pragma once

#include <perf/values.h>
#include <thrust/adjacent_difference.h>
#include <thrust/for_each.h>
#include <thrust/gather.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/replace.h>
#include <thrust/reverse.h>
#include <thrust/scatter.h>
#include <thrust/swap.h>
#include <thrust/transform.h>
#include <thrust/tuple.h>
#include <thrust/uninitialized_copy.h>
#include <thrust/zip_function.h>

namespace elementwise {

using index = std::uint32_t;

// What a call needs for each of its `count` steps.
struct needs {
  // The least traffic. A line that is written in part must be read too.
  size_t moved_bytes;
  size_t output_bytes;
  // Makes the indices, in the spare buffer.
  void (*prepare)(size_t count) = nullptr;
  // The call changes what its predicate finds, so the output is made anew before each.
  bool spoils_output = false;

  size_t widest_bytes() const { return std::max(output_bytes, prepare != nullptr ? sizeof(index) : 0); }
};

// Each index is within 4 of its place.
struct nearby {
  size_t count;
  HOST_DEVICE index operator()(std::ptrdiff_t place) const {
    return static_cast<index>(static_cast<size_t>(place | 3) < count ? place ^ 3 : place);
  }
};

// A random permutation: a bijection on the next power of two, repeated until it falls inside.
struct shuffled {
  size_t count;
  HOST_DEVICE index operator()(std::ptrdiff_t place) const {
    size_t mask = 1;
    while (mask < count - 1) {
      mask = 2 * mask + 1;
    }
    auto drawn = static_cast<size_t>(place);
    do {
      for (int round = 0; round < 3; ++round) {
        drawn = (drawn * 0x9E3779B97F4A7C15U + 1) & mask;
        drawn ^= drawn >> 11U;
      }
    } while (drawn >= count);
    return static_cast<index>(drawn);
  }
};

// Steps of a large prime reach each place once, and return to a line as late as can be.
struct strided {
  size_t count;
  HOST_DEVICE index operator()(std::ptrdiff_t place) const {
    return static_cast<index>(static_cast<size_t>(place) * 2654435761U % count);
  }
};

template <class Order>
void prepare_indices(size_t count) {
  thrust::tabulate(stock(), prepared_input<index>(), prepared_input<index>() + count, Order{count});
}

// Half of the noise lies below 0x30 in every byte, and none below 0x20.
template <class T>
T of_bytes(byte each) {
  T value;
  std::memset(&value, each, sizeof(T));
  return value;
}

template <class T>
struct plus_one {
  HOST_DEVICE T operator()(T x) const { return static_cast<T>(x + 1); }
};

template <class T>
struct sum_of_tuple {
  template <class Tuple>
  HOST_DEVICE T operator()(const Tuple& both) const {
    return static_cast<T>(thrust::get<0>(both) + thrust::get<1>(both));
  }
};

template <class T>
struct to_neighbours {
  HOST_DEVICE thrust::tuple<T, T> operator()(T x) const {
    return {static_cast<T>(x - 1), static_cast<T>(x + 1)};
  }
};

template <class T>
struct increment {
  HOST_DEVICE void operator()(T& x) const { x = static_cast<T>(x + 1); }
};

template <class T>
struct sum_into_third {
  template <class Tuple>
  HOST_DEVICE void operator()(Tuple all) const {
    thrust::get<2>(all) = sum_of_tuple<T>{}(all);
  }
};

template <class... Iterators>
auto zip(Iterators... iterators) {
  return thrust::make_zip_iterator(thrust::make_tuple(iterators...));
}

// Calls `add(name, needs, call)`, where `call(policy, count)` writes to the output buffer.
template <class T, class Add>
void for_each_iterator_call(Add add) {
  constexpr size_t size = sizeof(T);
  const auto* const a = reinterpret_cast<const T*>(input_buffer(0));
  const auto* const b = reinterpret_cast<const T*>(input_buffer(1));
  auto* const out = reinterpret_cast<T*>(output_buffer());

  add("fill of a zip", needs{2 * size, 2 * size}, [=](auto policy, size_t n) {
    thrust::fill_n(policy, zip(out, out + n), n, thrust::make_tuple(T{1}, T{2}));
  });
  add("transform from a zip", needs{3 * size, size}, [=](auto policy, size_t n) {
    thrust::transform(policy, zip(a, b), zip(a, b) + n, out, sum_of_tuple<T>{});
  });
  add("transform with a zip_function", needs{3 * size, size}, [=](auto policy, size_t n) {
    thrust::transform(policy, zip(a, b), zip(a, b) + n, out, thrust::make_zip_function(cuda::std::plus<T>{}));
  });
  add("transform to a zip", needs{3 * size, 2 * size}, [=](auto policy, size_t n) {
    thrust::transform(policy, a, a + n, zip(out, out + n), to_neighbours<T>{});
  });
  add("copy, zip to zip", needs{4 * size, 2 * size},
      [=](auto policy, size_t n) { thrust::copy(policy, zip(a, b), zip(a, b) + n, zip(out, out + n)); });
  add("copy from a transform iterator", needs{2 * size, size}, [=](auto policy, size_t n) {
    thrust::copy_n(policy, thrust::make_transform_iterator(a, plus_one<T>{}), n, out);
  });
  add("copy to a transform_output iterator", needs{2 * size, size}, [=](auto policy, size_t n) {
    thrust::copy(policy, a, a + n, thrust::make_transform_output_iterator(out, plus_one<T>{}));
  });
}

template <class T, class Add>
void for_each_algorithm_call(Add add) {
  using thrust::placeholders::_1;
  using other = std::conditional_t<std::is_integral_v<T>, std::make_signed<T>,
                                   std::conditional<sizeof(T) == 4, std::int32_t, std::int64_t>>;
  constexpr size_t size = sizeof(T);
  const auto* const a = reinterpret_cast<const T*>(input_buffer(0));
  const auto* const b = reinterpret_cast<const T*>(input_buffer(1));
  const auto* const indices = prepared_input<index>();
  auto* const out = reinterpret_cast<T*>(output_buffer());
  const auto is_low = _1 < of_bytes<T>(0x30);

  add("copy to another type", needs{2 * size, size}, [=](auto policy, size_t n) {
    thrust::copy_n(policy, reinterpret_cast<const typename other::type*>(a), n, out);
  });
  add("uninitialized_copy", needs{2 * size, size},
      [=](auto policy, size_t n) { thrust::uninitialized_copy(policy, a, a + n, out); });
  add("replace, no match", needs{size, size},
      [=](auto policy, size_t n) { thrust::replace(policy, out, out + n, T{1}, T{2}); });
  add("replace_if, half match", needs{2 * size, size, nullptr, true},
      [=](auto policy, size_t n) { thrust::replace_if(policy, out, out + n, is_low, T{2}); });
  add("replace_if with a stencil", needs{3 * size, size},
      [=](auto policy, size_t n) { thrust::replace_if(policy, out, out + n, b, is_low, T{2}); });
  add("replace_copy_if", needs{2 * size, size},
      [=](auto policy, size_t n) { thrust::replace_copy_if(policy, a, a + n, out, is_low, T{2}); });
  add("transform_if with a stencil", needs{4 * size, size},
      [=](auto policy, size_t n) { thrust::transform_if(policy, a, a + n, b, out, plus_one<T>{}, is_low); });
  add("reverse", needs{2 * size, size},
      [=](auto policy, size_t n) { thrust::reverse(policy, out, out + n); });
  add("reverse_copy", needs{2 * size, size},
      [=](auto policy, size_t n) { thrust::reverse_copy(policy, a, a + n, out); });
  add("swap_ranges", needs{4 * size, 2 * size},
      [=](auto policy, size_t n) { thrust::swap_ranges(policy, out, out + n, out + n); });
  add("gather, nearby", needs{2 * size + 4, size, prepare_indices<nearby>},
      [=](auto policy, size_t n) { thrust::gather(policy, indices, indices + n, a, out); });
  add("gather_if, nearby", needs{4 * size + 4, size, prepare_indices<nearby>},
      [=](auto policy, size_t n) { thrust::gather_if(policy, indices, indices + n, b, a, out, is_low); });
  add("scatter, nearby", needs{2 * size + 4, size, prepare_indices<nearby>},
      [=](auto policy, size_t n) { thrust::scatter(policy, a, a + n, indices, out); });
  add("scatter_if, nearby", needs{4 * size + 4, size, prepare_indices<nearby>},
      [=](auto policy, size_t n) { thrust::scatter_if(policy, a, a + n, indices, b, out, is_low); });
  add("gather, random", needs{2 * size + 4, size, prepare_indices<shuffled>},
      [=](auto policy, size_t n) { thrust::gather(policy, indices, indices + n, a, out); });
  add("scatter, random", needs{2 * size + 4, size, prepare_indices<shuffled>},
      [=](auto policy, size_t n) { thrust::scatter(policy, a, a + n, indices, out); });
  add("adjacent_difference", needs{2 * size, size},
      [=](auto policy, size_t n) { thrust::adjacent_difference(policy, a, a + n, out); });
  add("for_each in place", needs{2 * size, size},
      [=](auto policy, size_t n) { thrust::for_each(policy, out, out + n, increment<T>{}); });
  add("for_each over a zip", needs{3 * size, size},
      [=](auto policy, size_t n) { thrust::for_each_n(policy, zip(a, b, out), n, sum_into_third<T>{}); });
}

template <class Call>
row make_row(const std::string& name, const needs& each, size_t count, Call call) {
  row made{name,
           count * each.moved_bytes,
           count * each.output_bytes,
           {{"thrust_ext", [=] { call(ours(), count); }}, {"stock", [=] { call(stock(), count); }}}};
  if (each.prepare != nullptr) {
    made.prepare = [=] { each.prepare(count); };
  }
  if (each.spoils_output) {
    made.before_each_call = [=] {
      machine::scramble(output_buffer(), (count * each.output_bytes + 7) / 8 * 8, 7);
    };
  }
  return made;
}

}  // namespace elementwise
