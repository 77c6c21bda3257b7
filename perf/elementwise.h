// One simple call of each element-wise algorithm, and of transform with each nested iterator.
#pragma once

#include <perf/values.h>
#include <thrust/for_each.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/transform.h>
#include <thrust/tuple.h>
#include <thrust/uninitialized_copy.h>
#include <thrust/zip_function.h>

namespace elementwise {

// What a call needs for each of its `count` steps.
struct needs {
  // The least traffic. A line that is written in part must be read too.
  size_t moved_bytes;
  size_t output_bytes;
};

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

  add("transform from a zip", needs{3 * size, size}, [=](auto policy, size_t n) {
    thrust::transform(policy, zip(a, b), zip(a, b) + n, out, sum_of_tuple<T>{});
  });
  add("transform with a zip_function", needs{3 * size, size}, [=](auto policy, size_t n) {
    thrust::transform(policy, zip(a, b), zip(a, b) + n, out, thrust::make_zip_function(cuda::std::plus<T>{}));
  });
  add("copy from a transform iterator", needs{2 * size, size}, [=](auto policy, size_t n) {
    thrust::copy_n(policy, thrust::make_transform_iterator(a, plus_one<T>{}), n, out);
  });
}

template <class T, class Add>
void for_each_algorithm_call(Add add) {
  using other = std::conditional_t<std::is_integral_v<T>, std::make_signed<T>,
                                   std::conditional<sizeof(T) == 4, std::int32_t, std::int64_t>>;
  constexpr size_t size = sizeof(T);
  const auto* const a = reinterpret_cast<const T*>(input_buffer(0));
  const auto* const b = reinterpret_cast<const T*>(input_buffer(1));
  auto* const out = reinterpret_cast<T*>(output_buffer());

  add("copy to another type", needs{2 * size, size}, [=](auto policy, size_t n) {
    thrust::copy_n(policy, reinterpret_cast<const typename other::type*>(a), n, out);
  });
  add("uninitialized_copy", needs{2 * size, size},
      [=](auto policy, size_t n) { thrust::uninitialized_copy(policy, a, a + n, out); });
  add("for_each in place", needs{2 * size, size},
      [=](auto policy, size_t n) { thrust::for_each(policy, out, out + n, increment<T>{}); });
  add("for_each over a zip", needs{3 * size, size},
      [=](auto policy, size_t n) { thrust::for_each_n(policy, zip(a, b, out), n, sum_into_third<T>{}); });
}

template <class Call>
row make_row(const std::string& name, const needs& each, size_t count, Call call) {
  return {name,
          count * each.moved_bytes,
          count * each.output_bytes,
          {{"thrust_ext", [=] { call(ours(), count); }}, {"stock", [=] { call(stock(), count); }}}};
}

}  // namespace elementwise
