// Serves an algorithm that is a map by another name.
//
// Each of its forms has a function `rewrite(name, as_map, arguments...)`, which returns
// `as_map(result, extent, output, op, inputs...)`. The algorithm returns `result` plus the count, or nothing.
#pragma once

#include <thrust_ext/algorithm/map.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// These leave counting until the iterators are known to allow it.
template <class Iterator>
struct between {
  Iterator first;
  Iterator last;

  std::ptrdiff_t count() const { return static_cast<std::ptrdiff_t>(last - first); }
};
template <class Iterator>
between(Iterator, Iterator) -> between<Iterator>;

template <class Size>
struct counted {
  static_assert(std::is_integral_v<Size>);
  Size size;

  std::ptrdiff_t count() const { return static_cast<std::ptrdiff_t>(size); }
};
template <class Size>
counted(Size) -> counted<Size>;

template <class Output, class Stencil, class Predicate>
selection<Output, Stencil, Predicate> where(Output output, Stencil stencil, Predicate predicate) {
  return {output, stencil, predicate};
}

template <class Elements, class Indices>
thrust::permutation_iterator<Elements, Indices> permuted(Elements elements, Indices indices) {
  return thrust::permutation_iterator<Elements, Indices>(elements, indices);
}

// As `as_map`, it gives the conditions on which the map is ours.
template <class Policy>
struct map_conditions {
  static constexpr bool is_on_cuda = runs_on_cuda<Policy>;

  template <class... Conditions>
  struct unevaluated {
    using type = std::conjunction<Conditions...>;
  };

  template <class Result, class Extent, class Output, class Op, class... Inputs>
  auto operator()(Result /*result*/, Extent /*extent*/, Output /*output*/, Op /*op*/,
                  Inputs... /*inputs*/) const {
    return unevaluated<may_map<Policy, Output, Op, Inputs...>,
                       need<reason::overload, probe::no_user_loop<Policy, Result, Op>>>{};
  }
};

// As `as_map`, it does the map, or else returns `on_stock()`.
template <class Policy, class Stock>
struct map_or_stock {
  static constexpr bool is_on_cuda = runs_on_cuda<Policy>;

  const char* algorithm;
  Policy& policy;
  Stock on_stock;

  template <class Result, class Extent, class Output, class Op, class... Inputs>
  auto operator()(Result result, Extent extent, Output output, Op op, Inputs... inputs) const {
    const std::ptrdiff_t count = extent.count();
    // Some of stock's loops never end on a negative count.
    if (count < 0 || (count > 0 && detail::try_map(algorithm, policy, output, count, op, inputs...))) {
      return static_cast<decltype(on_stock())>(result + (count < 0 ? 0 : count));
    }
    return on_stock();
  }
};

template <class Policy>
using in_parallel = need<reason::policy, std::bool_constant<runs_in_parallel<Policy>>>;

template <class... Iterators>
using holds_numbers = need<reason::element, std::bool_constant<(is_number<value_t<Iterators>> && ...)>>;

// An algorithm specialises this if only some calls should be rewritten. It is looked at first.
template <class Name, class Policy, class... Arguments>
struct may_rewrite : in_parallel<Policy> {};

// On the host, stock builds such an algorithm on another, and so brings it to us.
template <class Policy, class... Conditions>
using only_on_cuda =
    std::conjunction<need<reason::policy, std::bool_constant<runs_on_cuda<Policy>>>, Conditions...>;

template <class Enable, class Name, class Policy, class... Arguments>
struct rewrites_to_map : need<reason::iterator, std::false_type> {};

// Follows the probe and the rewrites of `name`.
#define THRUST_EXT_IMPLEMENT_BY_REWRITE(name)                                                              \
  THRUST_EXT_DEFINE_STOCK_CALL(name)                                                                       \
  template <class Policy, class... Arguments>                                                              \
  using rewritten_##name = decltype(detail::rewrite(                                                       \
      static_cast<names::name*>(nullptr), map_conditions<Policy>{}, std::declval<const Arguments&>()...)); \
  template <class Policy, class... Arguments>                                                              \
  struct rewrites_to_map<std::void_t<rewritten_##name<Policy, Arguments...>>, names::name, Policy,         \
                         Arguments...> : rewritten_##name<Policy, Arguments...>::type {};                  \
  template <class Policy, class... Arguments>                                                              \
  struct rewritten<names::name, Policy, Arguments...>                                                      \
      : std::conjunction<may_rewrite<names::name, Policy, Arguments...>,                                   \
                         rewrites_to_map<void, names::name, Policy, Arguments...>,                         \
                         need<reason::overload, probe::no_user_##name<void, Policy, Arguments...>>> {      \
    THRUST_EXT_INLINE_MEMBER auto run(Policy& policy, const Arguments&... arguments) {                     \
      const auto stock = [&] { return lookup::stock_##name(policy, arguments...); };                       \
      if (THRUST_EXT_ON_HOST) {                                                                            \
        return detail::rewrite(static_cast<names::name*>(nullptr),                                         \
                               map_or_stock<Policy, decltype(stock)>{#name, policy, stock}, arguments...); \
      }                                                                                                    \
      return stock();                                                                                      \
    }                                                                                                      \
  }

// The functors that several rewrites share.
struct copy_element : ::cuda::std::identity {};
template <>
inline constexpr expression of_functor<copy_element>{};
template <>
inline constexpr bool stock_proclaims_copyable<copy_element> = stock_widens_copies;

template <class Op>
struct unfetched : Op, unfetched_on_stock {};
template <class Op>
inline constexpr expression of_functor<unfetched<Op>> = of_functor<Op>;
template <class Op>
inline constexpr bool stock_proclaims_copyable<unfetched<Op>> = stock_proclaims_copyable<Op>;

template <class Value>
struct constant {
  Value value;

  THRUST_EXT_HOST_DEVICE const Value& operator()() const { return value; }
};
template <class Value>
inline constexpr expression of_functor<constant<Value>> = of_type<Value>;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
