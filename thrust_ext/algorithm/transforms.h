// The overloads of transform, generate and tabulate that Thrust finds by argument-dependent lookup.
// A generator is a transform of no input, and thrust::sequence arrives as a tabulate.
#pragma once

#include <thrust_ext/dispatch/inputs.h>
#include <thrust_ext/dispatch/systems.h>
#include <thrust_ext/dispatch/user_overloads.h>
#include <thrust_ext/system/cpp/host_map.h>

#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/system/cuda/cuda_map.h>
#endif

THRUST_NAMESPACE_BEGIN
namespace detail {
template <typename>
struct fill_functor;
}  // namespace detail
THRUST_NAMESPACE_END

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {
THRUST_EXT_DECLARE_DECOYS(transform, A, A, B, C);
THRUST_EXT_DECLARE_DECOYS(transform, A, A, B, C, D);
THRUST_EXT_DECLARE_DECOYS(generate, A, A, B);
THRUST_EXT_DECLARE_DECOYS(generate_n, A, C, B);
THRUST_EXT_DECLARE_DECOYS(tabulate, A, A, B);
THRUST_EXT_DEFINE_PROBE(transform);
THRUST_EXT_DEFINE_PROBE(generate);
THRUST_EXT_DEFINE_PROBE(generate_n);
THRUST_EXT_DEFINE_PROBE(tabulate);
}  // namespace probe

template <class Policy, class T, class Op, class... Sources>
using system_serves =
    decltype(serves_transform(system_of<Policy>{}, std::declval<T*>(), type_list<Op, Sources...>{}));

template <class Policy, class Output, class Op, class... Sources>
struct sources_are_served : system_serves<Policy, element_t<Output>, Op, Sources...> {};

template <class Policy, class Output, class Op, class... Inputs>
struct inputs_are_served : sources_are_served<Policy, Output, Op, source_t<Inputs>...> {};

template <class Policy, class Output, class Op, class First, class... Others>
using if_transform_is_ours = std::enable_if_t<
    std::conjunction_v<is_served<Policy>, is_plain_range<Output>, is_readable<First>, is_readable<Others>...,
                       inputs_are_served<Policy, Output, Op, First, Others...>,
                       probe::no_user_transform<void, Policy, First, First, Others..., Output, Op>>,
    int>;

template <class Policy, class Output, class Op, class... Conditions>
using if_output_is_ours =
    std::enable_if_t<std::conjunction_v<is_served<Policy>, is_plain_range<Output>, Conditions...>, int>;

// On the host, a fill that was left to stock goes on as a generate.
template <class Op>
struct is_own_generator : std::true_type {};
template <class T>
struct is_own_generator<thrust::detail::fill_functor<T>> : std::false_type {};

template <class Policy, class Output, class Op, class Size = std::ptrdiff_t>
using if_generate_is_ours = if_output_is_ours<Policy, Output, Op, std::is_integral<Size>,
                                              is_own_generator<Op>, sources_are_served<Policy, Output, Op>,
                                              probe::no_user_generate<void, Policy, Output, Output, Op>,
                                              probe::no_user_generate_n<void, Policy, Output, Size, Op>>;

template <class Policy, class Output, class Op>
using if_tabulate_is_ours =
    if_output_is_ours<Policy, Output, Op, sources_are_served<Policy, Output, Op, index_source>,
                      probe::no_user_tabulate<void, Policy, Output, Output, Op>>;

// `count` is not zero.
THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class T, class Op, class... Sources>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void transform_sources(const char* algorithm, Policy& policy,
                                                                       T* out, size_t count, Op& op,
                                                                       const Sources&... sources) {
  if (THRUST_EXT_ON_HOST) {
    transform_on(system_of<Policy>{}, algorithm, policy, out, count, op, sources...);
  } else if constexpr (!THRUST_EXT_ON_HOST) {
    for (size_t i = 0; i < count; ++i) {
      detail::assign_result(out[i], op, sources[i]...);
    }
  }
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Output, class Op, class First, class... Others>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE Output transform_ranges(Policy& policy, Output output, Op& op,
                                                                        First first, First last,
                                                                        Others... others) {
  const size_t count = count_from(last - first);
  if (count == 0) {
    return output;
  }
  detail::transform_sources("transform", policy, raw_pointer(output), count, op, source_of(first),
                            source_of(others)...);
  return output + static_cast<std::ptrdiff_t>(count);
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Output, class Op>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE Output generate_range(const char* algorithm, Policy& policy,
                                                                      Output first, size_t count, Op& op) {
  if (count != 0) {
    detail::transform_sources(algorithm, policy, raw_pointer(first), count, op);
  } else if (THRUST_EXT_ON_HOST) {
    finish_empty_fill(system_of<Policy>{}, policy);
  }
  return first + static_cast<std::ptrdiff_t>(count);
}

namespace overloads {

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Input, class Output, class Op,
          if_transform_is_ours<Policy, Output, Op, Input> = 0>
THRUST_EXT_HOST_DEVICE Output transform(Policy& policy, Input first, Input last, Output output, Op op) {
  return detail::transform_ranges(policy, output, op, first, last);
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Input1, class Input2, class Output, class Op,
          if_transform_is_ours<Policy, Output, Op, Input1, Input2> = 0>
THRUST_EXT_HOST_DEVICE Output transform(Policy& policy, Input1 first1, Input1 last1, Input2 first2,
                                        Output output, Op op) {
  return detail::transform_ranges(policy, output, op, first1, last1, first2);
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Output, class Op, if_generate_is_ours<Policy, Output, Op> = 0>
THRUST_EXT_HOST_DEVICE void generate(Policy& policy, Output first, Output last, Op op) {
  detail::generate_range("generate", policy, first, count_from(last - first), op);
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Output, class Size, class Op, if_generate_is_ours<Policy, Output, Op, Size> = 0>
THRUST_EXT_HOST_DEVICE Output generate_n(Policy& policy, Output first, Size count, Op op) {
  return detail::generate_range("generate_n", policy, first, count_from(count), op);
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Output, class Op, if_tabulate_is_ours<Policy, Output, Op> = 0>
THRUST_EXT_HOST_DEVICE void tabulate(Policy& policy, Output first, Output last, Op op) {
  if (const size_t count = count_from(last - first); count != 0) {
    detail::transform_sources(is_sequence_functor<Op> ? "sequence" : "tabulate", policy, raw_pointer(first),
                              count, op, index_source{});
  }
}

}  // namespace overloads
}  // namespace detail
THRUST_EXT_NAMESPACE_END
