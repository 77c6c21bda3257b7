// The algorithms that thrust_ext may take.
//
// A row has the algorithm's name, what stock builds it on, and each of its forms. A program that overloads
// the algorithm, or what it is built on, keeps its call.
//
// A form lists the parameters after the policy, with one letter for each type. It starts with where stock
// overloads it: `generic` for all systems at once, `cuda` if CUDA also has its own, and `each` if the host's
// do too. `host` is `each` for a route that CUDA does not have.
#pragma once

#include <thrust_ext/detail/probe.h>
#include <thrust_ext/dispatch/policies.h>

// clang-format off
#define THRUST_EXT_ROUTES(ROW) \
  ROW(fill,                 fill,      (cuda, A, A, const B&)) \
  ROW(fill_n,               fill,      (cuda, A, B, const C&)) \
  ROW(uninitialized_fill,   fill,      (cuda, A, A, const B&)) \
  ROW(uninitialized_fill_n, fill,      (cuda, A, B, const C&)) \
  ROW(for_each,             loop,      (each, A, A, B)) \
  ROW(for_each_n,           loop,      (each, A, B, C)) \
  ROW(transform,            loop,      (cuda, A, A, B, C), (cuda, A, A, B, C, D)) \
  ROW(tabulate,             transform, (cuda, A, A, B)) \
  ROW(sequence,             transform, (generic, A, A), (generic, A, A, B), (generic, A, A, B, B)) \
  ROW(copy,                 transform, (each, A, A, B)) \
  ROW(copy_n,               transform, (each, A, B, C)) \
  ROW(uninitialized_copy,   transform, (cuda, A, A, B)) \
  ROW(uninitialized_copy_n, transform, (cuda, A, B, C)) \
  ROW(find,                 find,      (cuda, A, A, const B&)) \
  ROW(find_if,              find,      (each, A, A, B)) \
  ROW(find_if_not,          find,      (cuda, A, A, B)) \
  ROW(all_of,               find,      (generic, A, A, B)) \
  ROW(any_of,               find,      (generic, A, A, B)) \
  ROW(none_of,              find,      (generic, A, A, B)) \
  ROW(mismatch,             find,      (cuda, A, A, B), (cuda, A, A, B, C)) \
  ROW(equal,                find,      (cuda, A, A, B), (cuda, A, A, B, C)) \
  ROW(is_sorted,            find,      (generic, A, A), (generic, A, A, B)) \
  ROW(is_sorted_until,      find,      (generic, A, A), (generic, A, A, B)) \
  ROW(count,                reduce,    (cuda, A, A, const B&)) \
  ROW(count_if,             reduce,    (cuda, A, A, B)) \
  ROW(min_element,          reduce,    (cuda, A, A), (each, A, A, B)) \
  ROW(max_element,          reduce,    (cuda, A, A), (each, A, A, B)) \
  ROW(minmax_element,       reduce,    (cuda, A, A), (each, A, A, B)) \
  ROW(reduce,               reduce,    (cuda, A, A), (cuda, A, A, B), (each, A, A, B, C)) \
  ROW(transform_reduce,     reduce,    (cuda, A, A, B, C, D)) \
  ROW(inner_product,        reduce,    (cuda, A, A, B, C), (cuda, A, A, B, C, D, E)) \
  ROW(inclusive_scan,           scan,      (generic, A, A, B), (host, A, A, B, C), (host, A, A, B, C, D)) \
  ROW(exclusive_scan,           scan,      (generic, A, A, B), (generic, A, A, B, C), (host, A, A, B, C, D)) \
  ROW(transform_inclusive_scan, scan,      (generic, A, A, B, C, D), (generic, A, A, B, C, D, E)) \
  ROW(transform_exclusive_scan, scan,      (generic, A, A, B, C, D, E)) \
  ROW(inclusive_scan_by_key,    by_key,    (generic, A, A, B, C), (generic, A, A, B, C, D), (host, A, A, B, C, D, E)) \
  ROW(exclusive_scan_by_key,    by_key,    (generic, A, A, B, C), (generic, A, A, B, C, D), (generic, A, A, B, C, D, E), \
                                           (host, A, A, B, C, D, E, F)) \
  ROW(sort,                     sort,      (cuda, A, A), (cuda, A, A, B)) \
  ROW(stable_sort,              sort,      (cuda, A, A), (each, A, A, B)) \
  ROW(sort_by_key,              sort,      (cuda, A, A, B), (cuda, A, A, B, C)) \
  ROW(stable_sort_by_key,       sort,      (cuda, A, A, B), (each, A, A, B, C)) \
  ROW(merge,                    merge,     (generic, A, A, B, B, C), (host, A, A, B, B, C, D)) \
  ROW(merge_by_key,             merge,     (generic, A, A, B, B, C, D, E, F), (host, A, A, B, B, C, D, E, F, G)) \
  THRUST_EXT_COUNTING_ROUTES(ROW)

// On CUDA, stock ends each of these by fetching a count.
#define THRUST_EXT_COUNTING_ROUTES(ROW) \
  ROW(reduce_by_key,         by_key,  (cuda, A, A, B, C, D), (cuda, A, A, B, C, D, E), (each, A, A, B, C, D, E, F)) \
  ROW(copy_if,               select,  (cuda, A, A, B, C), (each, A, A, B, C, D)) \
  ROW(remove,                select,  (cuda, A, A, const B&)) \
  ROW(remove_if,             select,  (each, A, A, B), (each, A, A, B, C)) \
  ROW(remove_copy,           nothing, (cuda, A, A, B, const C&)) \
  ROW(remove_copy_if,        select,  (each, A, A, B, C), (each, A, A, B, C, D)) \
  ROW(unique,                unique,  (cuda, A, A), (each, A, A, B)) \
  ROW(unique_copy,           unique,  (cuda, A, A, B), (each, A, A, B, C)) \
  ROW(unique_by_key,         unique,  (cuda, A, A, B), (each, A, A, B, C)) \
  ROW(unique_by_key_copy,    nothing, (cuda, A, A, B, C, D), (each, A, A, B, C, D, E)) \
  ROW(partition,             nothing, (cuda, A, A, B), (cuda, A, A, B, C)) \
  ROW(partition_copy,        nothing, (cuda, A, A, B, C, D), (cuda, A, A, B, C, D, E)) \
  ROW(stable_partition,      nothing, (cuda, A, A, B), (cuda, A, A, B, C)) \
  ROW(stable_partition_copy, nothing, (cuda, A, A, B, C, D), (cuda, A, A, B, C, D, E)) \
  ROW(set_difference,                  nothing, (cuda, A, A, B, B, C), (cuda, A, A, B, B, C, D)) \
  ROW(set_intersection,                nothing, (cuda, A, A, B, B, C), (cuda, A, A, B, B, C, D)) \
  ROW(set_symmetric_difference,        nothing, (cuda, A, A, B, B, C), (cuda, A, A, B, B, C, D)) \
  ROW(set_union,                       nothing, (cuda, A, A, B, B, C), (cuda, A, A, B, B, C, D)) \
  ROW(set_difference_by_key,           nothing, (cuda, A, A, B, B, C, D, E, F), (cuda, A, A, B, B, C, D, E, F, G)) \
  ROW(set_intersection_by_key,         nothing, (cuda, A, A, B, B, C, D, E), (cuda, A, A, B, B, C, D, E, F)) \
  ROW(set_symmetric_difference_by_key, nothing, (cuda, A, A, B, B, C, D, E, F), (cuda, A, A, B, B, C, D, E, F, G)) \
  ROW(set_union_by_key,                nothing, (cuda, A, A, B, B, C, D, E, F), (cuda, A, A, B, B, C, D, E, F, G))

// The algorithms that are always left to stock. Those with forms are what it builds a route on.
#define THRUST_EXT_FOUNDATIONS(ROW) \
  ROW(generate,     , (cuda, A, A, B)) \
  ROW(generate_n,   , (cuda, A, B, C)) \
  ROW(transform_if, , (cuda, A, A, B, C, D, E))
#define THRUST_EXT_UNROUTED(ROW) THRUST_EXT_FOUNDATIONS(ROW) \
  ROW(adjacent_difference, ) ROW(binary_search, ) ROW(equal_range, ) ROW(gather, ) ROW(gather_if, ) \
  ROW(is_partitioned, ) ROW(lower_bound, ) ROW(partition_point, ) ROW(reduce_into, ) ROW(replace, ) \
  ROW(replace_copy, ) ROW(replace_copy_if, ) ROW(replace_if, ) ROW(reverse, ) ROW(reverse_copy, ) \
  ROW(scatter, ) ROW(scatter_if, ) ROW(shuffle, ) ROW(shuffle_copy, ) ROW(swap_ranges, ) \
  ROW(transform_if_n, ) ROW(transform_n, ) ROW(unique_count, ) ROW(upper_bound, )

// The forms that stock overloads for TBB's tag itself, by value. Each has its result and its name, and
// then the types, parameters and arguments that follow the first range.
#define THRUST_EXT_TAG_FORMS(FORM) \
  FORM(B, inclusive_scan, (class B, class C), (B b, C c), (b, c)) \
  FORM(B, inclusive_scan, (class B, class C, class D), (B b, C c, D d), (b, c, d)) \
  FORM(B, exclusive_scan, (class B, class C, class D), (B b, C c, D d), (b, c, d)) \
  FORM(C, copy_if,        (class B, class C, class D), (B b, C c, D d), (b, c, d))
// clang-format on

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Each of Thrust's algorithms starts with two iterators, or with one and a count. A library may have a
// function of the same name with other parameters, which must be left alone.
template <class First, class Second, class... Others,
          std::enable_if_t<std::is_same_v<First, Second> || std::is_integral_v<Second>, int> = 0>
auto starts_with_range(First first, Second, const Others&...) -> decltype(++first, static_cast<void>(*first));

namespace probe {

#define THRUST_EXT_DECOYS_none(...)
#define THRUST_EXT_DECOYS_generic(...) THRUST_EXT_DECOY(thrust, __VA_ARGS__)
#define THRUST_EXT_DECOYS_cuda(...) \
  THRUST_EXT_DECOYS_generic(__VA_ARGS__) THRUST_EXT_DECOY(thrust::cuda_cub, __VA_ARGS__)
#define THRUST_EXT_DECOYS_host(...)                                                                        \
  THRUST_EXT_DECOYS_generic(__VA_ARGS__) THRUST_EXT_DECOY(thrust::system::detail::sequential, __VA_ARGS__) \
      THRUST_EXT_DECOY(thrust::system::tbb::detail, __VA_ARGS__)                                           \
          THRUST_EXT_DECOY(thrust::system::omp::detail, __VA_ARGS__)
#define THRUST_EXT_DECOYS_each(...) \
  THRUST_EXT_DECOYS_host(__VA_ARGS__) THRUST_EXT_DECOY(thrust::cuda_cub, __VA_ARGS__)

// These unpack a row of up to four forms.
#define THRUST_EXT_UNPACK(...) __VA_ARGS__
#define THRUST_EXT_UNPACKED_FORM(name, where, ...) THRUST_EXT_DECOYS_##where(name, __VA_ARGS__)
#define THRUST_EXT_FORM(...) THRUST_EXT_UNPACKED_FORM(__VA_ARGS__)
#define THRUST_EXT_FORMS(name, a, b, c, d, ...) \
  THRUST_EXT_FORM(name, THRUST_EXT_UNPACK a)    \
  THRUST_EXT_FORM(name, THRUST_EXT_UNPACK b)    \
  THRUST_EXT_FORM(name, THRUST_EXT_UNPACK c) THRUST_EXT_FORM(name, THRUST_EXT_UNPACK d)
#define THRUST_EXT_PROBE_ROW(name, built_on, ...) \
  THRUST_EXT_FORMS(name, __VA_ARGS__, (none, A), (none, A), (none, A), A) THRUST_EXT_PROBE(name)

// Stock's overloads take the tag itself, so ours can win only by being more specific about the iterator. They
// take the tag by reference, so that passing a temporary tag reaches stock.
#define THRUST_EXT_TAG_OVERLOADS(result, name, types, parameters, ...)                      \
  template <template <class...> class Iterator, class... As, THRUST_EXT_UNPACK types>       \
  result name(THRUST_NS_QUALIFIER::system::tbb::detail::tag& policy, Iterator<As...> first, \
              Iterator<As...> last, THRUST_EXT_UNPACK parameters)                           \
      __VA_ARGS__ template <class A, THRUST_EXT_UNPACK types>                               \
      result name(THRUST_NS_QUALIFIER::system::tbb::detail::tag& policy, A* first, A* last, \
                  THRUST_EXT_UNPACK parameters) __VA_ARGS__
#define THRUST_EXT_TAG_DECOYS(result, name, types, parameters, arguments) \
  THRUST_EXT_TAG_OVERLOADS(decoy_wins, name, types, parameters, ;)

THRUST_EXT_TAG_FORMS(THRUST_EXT_TAG_DECOYS)
THRUST_EXT_ROUTES(THRUST_EXT_PROBE_ROW)
THRUST_EXT_FOUNDATIONS(THRUST_EXT_PROBE_ROW)

// Stands for the functor that stock would make of a call's arguments, and leads lookup to their namespaces.
template <class... Arguments>
struct inner_functor {};

// Whether the program overloads what stock builds a call on. `Range` is the call's first iterator.
template <class Policy, class Range, class... Others>
struct foundation {
  using op = inner_functor<Others...>;
  using size = std::ptrdiff_t;

  static constexpr bool nothing() { return false; }

  static constexpr bool loop() {
    return overloads_for_each<void, Policy, Range, Range, op> ||
           overloads_for_each_n<void, Policy, Range, size, op>;
  }

  static constexpr bool transform() {
    return loop() || overloads_transform<void, Policy, Range, Range, Range, op> ||
           overloads_transform<void, Policy, Range, Range, Range, Range, op> ||
           overloads_transform_if<void, Policy, Range, Range, Range, Range, op, op> ||
           overloads_tabulate<void, Policy, Range, Range, op> ||
           overloads_copy<void, Policy, Range, Range, Range>;
  }

  static constexpr bool fill() {
    using last =
        const std::remove_pointer_t<decltype((static_cast<void>(0), ..., std::add_pointer_t<Others>{}))>;
    return loop() || overloads_generate<void, Policy, Range, Range, op> ||
           overloads_generate_n<void, Policy, Range, size, op> ||
           overloads_fill<void, Policy, Range, Range, last> ||
           overloads_fill_n<void, Policy, Range, size, last>;
  }

  static constexpr bool reduce() {
    return overloads_reduce<void, Policy, Range, Range, size, op> ||
           overloads_transform_reduce<void, Policy, Range, Range, op, size, op>;
  }

  static constexpr bool find() {
    return reduce() || overloads_find_if<void, Policy, Range, Range, op> ||
           overloads_find_if_not<void, Policy, Range, Range, op> ||
           overloads_mismatch<void, Policy, Range, Range, Range, op> ||
           overloads_is_sorted_until<void, Policy, Range, Range, op>;
  }

  static constexpr bool scan() {
    return overloads_inclusive_scan<void, Policy, Range, Range, Range, op> ||
           overloads_inclusive_scan<void, Policy, Range, Range, Range, size, op> ||
           overloads_exclusive_scan<void, Policy, Range, Range, Range, size, op>;
  }

  static constexpr bool by_key() {
    return scan() || transform() ||
           overloads_inclusive_scan_by_key<void, Policy, Range, Range, Range, Range, op, op> ||
           overloads_exclusive_scan_by_key<void, Policy, Range, Range, Range, Range, size, op, op> ||
           overloads_reduce_by_key<void, Policy, Range, Range, Range, Range, Range, op, op>;
  }

  static constexpr bool select() {
    return scan() || transform() || overloads_copy_if<void, Policy, Range, Range, Range, Range, op> ||
           overloads_remove_if<void, Policy, Range, Range, op> ||
           overloads_remove_copy_if<void, Policy, Range, Range, Range, op> ||
           overloads_remove_copy_if<void, Policy, Range, Range, Range, Range, op>;
  }

  static constexpr bool unique() {
    return select() || overloads_unique<void, Policy, Range, Range, op> ||
           overloads_unique_copy<void, Policy, Range, Range, Range, op> ||
           overloads_unique_by_key<void, Policy, Range, Range, Range, op> ||
           overloads_unique_by_key_copy<void, Policy, Range, Range, Range, Range, Range, op>;
  }

  static constexpr bool merge() {
    return overloads_merge<void, Policy, Range, Range, Range, Range, Range, op> ||
           overloads_merge_by_key<void, Policy, Range, Range, Range, Range, Range, Range, Range, Range, op>;
  }

  static constexpr bool sort() {
    if constexpr (system_of<Policy>::is_cuda) {
      return false;  // Each of stock's sorts calls CUB itself.
    } else {
      return merge() || overloads_sort<void, Policy, Range, Range, op> ||
             overloads_stable_sort<void, Policy, Range, Range, op> ||
             overloads_sort_by_key<void, Policy, Range, Range, Range, op> ||
             overloads_stable_sort_by_key<void, Policy, Range, Range, Range, op>;
    }
  }
};

}  // namespace probe

// Each route has a type in `names`. Its call of stock leaves it to argument-dependent lookup to find Thrust's
// function, whose header may come after ours.
#define THRUST_EXT_NAME_ROW(name, built_on, ...)                                                           \
  THRUST_EXT_DEFINE_STOCK_CALL(name)                                                                       \
  namespace names {                                                                                        \
  struct name : lookup::stock_##name {                                                                     \
    static constexpr const char* text = #name;                                                             \
    template <class Policy, class... Arguments>                                                            \
    static constexpr bool is_overloaded = probe::overloads_##name<void, Policy, Arguments...>;             \
    template <class Policy, class... Arguments>                                                            \
    static constexpr bool has_overloaded_foundation = probe::foundation<Policy, Arguments...>::built_on(); \
  };                                                                                                       \
  }

THRUST_EXT_ROUTES(THRUST_EXT_NAME_ROW)

}  // namespace detail
THRUST_EXT_NAMESPACE_END
