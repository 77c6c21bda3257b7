// The map primitive: `output[i] = op(inputs[i]...)`. An algorithm tries it, and else calls stock.
#pragma once

#include <thrust_ext/dispatch/functors.h>
#include <thrust_ext/dispatch/overloads.h>
#include <thrust_ext/dispatch/user_overloads.h>
#include <thrust_ext/system/cpp/host_map.h>
#include <thrust_ext/system/cpp/host_nested_map.h>

#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/system/cuda/cuda_map.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Enable, class Policy, class Output, class Op, class... Inputs>
struct lowered_map {
  using out = output_t<Policy, Output>;
  using system =
      mapper<system_of<Policy>, functor_traits<std::remove_pointer_t<out>, Op, operand_t<Inputs>...>, out,
             operand_t<Inputs>...>;

  static THRUST_EXT_ALWAYS_INLINE bool try_map(const char* algorithm, Policy& policy, const Output& output,
                                               size_t count, Op& op, const Inputs&... inputs) {
    return system::try_map(algorithm, policy, detail::output_of<Policy>(output), count, op,
                           detail::operand_of(inputs)...);
  }
};

template <class Policy, class Output, class Op, class Zip, class... Parts, size_t... Index>
auto unzipped_map(type_list<Parts...> /*parts*/, std::index_sequence<Index...> /*indices*/) {
  using inner = lowered_map<void, Policy, Output, typename unzipped<Op>::type, Parts...>;
  struct unzipping : inner {
    static bool try_map(const char* algorithm, Policy& policy, const Output& output, size_t count, Op& op,
                        const Zip& zip) {
      return inner::try_map(algorithm, policy, output, count, unzipped<Op>::of(op),
                            anatomy<Zip>::template part<Index>(zip)...);
    }
  };
  return unzipping{};
}

// A `zip_function` of a zip is its functor of the zip's parts.
template <class Policy, class Output, class Op, class Zip>
struct lowered_map<
    std::enable_if_t<nesting_of<Zip> == nesting::zip && !std::is_void_v<typename unzipped<Op>::type>>, Policy,
    Output, Op, Zip>
    : decltype(detail::unzipped_map<Policy, Output, Op, Zip>(
          typename anatomy<Zip>::parts{}, std::make_index_sequence<anatomy<Zip>::parts::size>{})) {};

template <class Policy, class Output, class Op, class... Inputs>
using mapper_of = typename lowered_map<void, Policy, Output, Op, Inputs...>::system;

template <class Policy, class Output, class Op, class... Inputs>
struct system_may_gain
    : std::conjunction<
          need<reason::element, std::bool_constant<mapper_of<Policy, Output, Op, Inputs...>::suits_elements>>,
          need<reason::functor,
               std::bool_constant<mapper_of<Policy, Output, Op, Inputs...>::suits_functor>>> {};

// The policy is served. `Output` may also be a `selection` of iterators, or `no_output`.
template <class Policy, class Output, class Op, class... Inputs>
using may_map = std::conjunction<is_writable<Policy, Output>, is_readable<Policy, Inputs>...,
                                 system_may_gain<Policy, Output, Op, Inputs...>>;

// Whether `try_map` can return false. If not, stock's algorithm is never compiled.
template <class Policy, class Output, class Op, class... Inputs>
inline constexpr bool may_decline =
    THRUST_EXT_HAS_DEVICE_CODE || !mapper_of<Policy, Output, Op, Inputs...>::takes_every_size;

// Returns whether the map is done. If not, nothing has been written and `op` has not been called.
THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Output, class Op, class... Inputs>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE bool try_map(const char* algorithm, Policy& policy,
                                                             Output output, std::ptrdiff_t count, Op& op,
                                                             Inputs... inputs) {
  if (!THRUST_EXT_ON_HOST) {
    return false;
  }
  if (count <= 0) {
    return mapper_of<Policy, Output, Op, Inputs...>::takes_every_size;
  }
  return lowered_map<void, Policy, Output, Op, Inputs...>::try_map(algorithm, policy, output,
                                                                   static_cast<size_t>(count), op, inputs...);
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
