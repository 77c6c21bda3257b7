// adjacent_difference of numbers, with a known functor, into another range.
#pragma once

#include <thrust_ext/algorithm/map.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// On CUDA, a second launch for the first element would cost more than this test does.
template <class T, class Op>
struct difference_from_previous : unfetched_on_stock, has_buffer_on_stock {
  const T* first;
  Op op;

  THRUST_EXT_NO_EXEC_CHECK
  THRUST_EXT_HOST_DEVICE T operator()(const T& element) {
    return &element == first ? element : static_cast<T>(op(element, (&element)[-1]));
  }
};

template <class T, class Op>
inline constexpr expression of_functor<difference_from_previous<T, Op>> = of_functor<Op>;

// On CUDA, stock passes even the first element through the type of the functor's result.
template <class T, class Result>
inline constexpr bool keeps_element =
    std::is_same_v<Result, T> || std::is_same_v<Result, decltype(T{} - T{})>;

template <class System, class T, class Op>
auto differences(std::ptrdiff_t count, T* out, const T* in, [[maybe_unused]] Op op) {
  if constexpr (System::is_cuda) {
    return detail::map<System>(count, out, difference_from_previous<T, Op>{{}, {}, in, op}, in);
  } else {
    return detail::map<System>(count - 1, out + 1, op, in + 1, in);
  }
}

template <class System, class T, class Op>
using differences_t = decltype(detail::differences<System, T>(0, nullptr, nullptr, std::declval<Op>()));

template <class System>
struct algorithm<names::adjacent_difference, System> {
  template <class Input, class Output, class Op = ::cuda::std::minus<value_t<Input>>>
  static auto rewrite([[maybe_unused]] Input first, [[maybe_unused]] Input last,
                      [[maybe_unused]] Output output, [[maybe_unused]] Op op = {}) {
    using T = value_t<Input>;
    if constexpr (!System::is_parallel || !is_plain_range<Input> || !is_plain_range<Output>) {
      return left<System::is_parallel ? reason::iterator : reason::algorithm>{};
    } else if constexpr (!is_number<T> || !std::is_same_v<T, value_t<Output>>) {
      return left<reason::element>{};
    } else if constexpr (of_functor<Op>.has(expression::unknown)) {
      return left<reason::functor>{};
    } else if constexpr (constexpr reason why = detail::first_of(
                             differences_t<System, T, Op>::why,
                             detail::unless(keeps_element<T, plain_t<call_result_t<Op, const T&, const T&>>>,
                                            reason::functor));
                         why != reason::none) {
      return left<why>{};
    } else {
      using inner = differences_t<System, T, Op>;
      const auto run = [=](auto& policy, std::ptrdiff_t& count) {
        const T* const in = detail::raw_pointer(first);
        T* const out = detail::raw_pointer(output);
        if (detail::overlap(in, out, static_cast<size_t>(count))) {
          return detail::declined(reason::overlap);
        }
        inner rest = detail::differences<System>(count, out, in, op);
        const outcome how = rest.run(policy, rest.found);
        if (!System::is_cuda && how.why == reason::none) {
          *out = *in;
        }
        return how;
      };
      return detail::make_job<inner::least_count + 1>(last - first, sizeof(T), std::ptrdiff_t{last - first},
                                                      run)
          .returning(offset_from{output});
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
