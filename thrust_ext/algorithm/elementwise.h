// The algorithms that are maps: `output[i] = op(inputs[i]...)`.
#pragma once

#include <thrust_ext/dispatch/call.h>
#include <thrust_ext/dispatch/functors/traits.h>
#include <thrust_ext/system/host/map/map.h>

#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/system/cuda/map/map.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// What the types of a map's operands say, for its system to decide by.
template <bool IsOnHost, class Out, class Op, class... In>
struct map_call {
  static constexpr map_shape shape = detail::shape_of_map<IsOnHost, Out, Op, In...>();
  // The trace counts the output, or where there is none the input.
  static constexpr size_t element_bytes =
      stored_bytes<Out> != 0 ? stored_bytes<Out> : total_stored_bytes<In...>;
};

template <class System, class Out, class Op, class... In>
using maps_on = typename System::template maps<map_call<!System::is_cuda, Out, Op, In...>>;

// The job returns the end of the output. That may also be `no_output`.
template <class System, class Output, class Op, class... Inputs>
auto map([[maybe_unused]] std::ptrdiff_t count, [[maybe_unused]] const Output& output,
         [[maybe_unused]] const Op& op, [[maybe_unused]] const Inputs&... inputs) {
  if constexpr (constexpr reason why = detail::first_of(why_not_plain<Output>, why_unreadable<Inputs>...);
                why != reason::none) {
    return left<why>{};
  } else {
    const auto operands = [=](auto use) {
      return use(detail::operand_of(output), op, detail::operand_of(inputs)...);
    };
    return detail::make_job<maps_on<System, operand_t<Output>, Op, operand_t<Inputs>...>>(count, count,
                                                                                          operands)
        .returning(offset_from{output});
  }
}

struct copy_element : ::cuda::std::identity {};

template <>
inline constexpr expression of_functor<copy_element>{};

template <>
inline constexpr bool stock_proclaims_copyable<copy_element> = stock_widens_copies;

template <class System>
struct algorithm<names::transform, System> {
  template <class Input, class Output, class Op>
  static auto rewrite(Input first, Input last, Output output, Op op) {
    return detail::map<System>(last - first, output, op, first);
  }

  template <class Input1, class Input2, class Output, class Op>
  static auto rewrite(Input1 first1, Input1 last1, Input2 first2, Output output, Op op) {
    return detail::map<System>(last1 - first1, output, op, first1, first2);
  }
};

template <class System>
struct algorithm<names::for_each_n, System, std::enable_if_t<!System::is_cuda>> {
  template <class Input, class Size, class Op, if_count<Size> = 0>
  static auto rewrite(Input first, Size count, Op op) {
    return detail::map<System>(static_cast<std::ptrdiff_t>(count), no_output{}, op, first)
        .returning(offset_from{first});
  }
};

template <class System>
struct algorithm<names::for_each, System, std::enable_if_t<!System::is_cuda>> {
  template <class Input, class Op>
  static auto rewrite(Input first, Input last, Op op) {
    return detail::map<System>(last - first, no_output{}, op, first).returning(offset_from{first});
  }
};

template <class System>
struct algorithm<names::tabulate, System> {
  template <class Output, class Op>
  static auto rewrite(Output first, Output last, Op op) {
    return detail::map<System>(last - first, first, op, index_operand{0});
  }
};

template <class T>
struct progression {
  T init;
  T step;
  THRUST_EXT_HOST_DEVICE T operator()(std::ptrdiff_t index) const {
    return static_cast<T>(init + step * static_cast<T>(index));
  }
};

// The step is nearly always a literal.
template <class T>
inline constexpr expression of_functor<progression<T>> =
    (std::is_integral_v<T> ? of_constant<T> : of_type<T>)+expression{expression::scaling, 2};

template <class System>
struct algorithm<names::sequence, System> {
  template <class Output, class T = value_t<Output>,
            std::enable_if_t<std::is_arithmetic_v<T> && !std::is_same_v<T, bool>, int> = 0>
  static auto rewrite(Output first, Output last, T init = 0, T step = 1) {
    return detail::map<System>(last - first, first, progression<T>{init, step}, index_operand{0});
  }
};

template <class Input, class Output>
using is_memcpy =
    std::conjunction<thrust::is_contiguous_iterator<Input>, thrust::is_contiguous_iterator<Output>,
                     std::is_same<value_t<Input>, value_t<Output>>>;

template <class Input, class Output>
inline constexpr bool constructs_by_assigning =
    (is_number<value_t<Input>> && is_number<value_t<Output>>) ||
    (std::is_same_v<value_t<Input>, value_t<Output>> && host::is_storable<value_t<Output>>);

// A vector that is made from another copies on one thread, unless both are of a parallel system.
template <class Input, class Output>
auto copy_on_one_thread([[maybe_unused]] Input first, [[maybe_unused]] std::ptrdiff_t count,
                        [[maybe_unused]] Output output) {
  if constexpr (!is_memcpy<Input, Output>::value) {
    return left<reason::as_fast>{};
  } else if constexpr (constexpr reason why = detail::first_of(
                           why_not_plain<Input>, why_not_plain<Output>,
                           detail::unless(host::is_storable<value_t<Output>>, reason::element));
                       why != reason::none) {
    return left<why>{};
  } else {
    const auto operands = [=](auto use) {
      return use(detail::raw_pointer(output), detail::raw_pointer(first));
    };
    return detail::make_job<host::byte_copies<sizeof(value_t<Output>)>>(count, count, operands)
        .returning(offset_from{output});
  }
}

template <class System, bool Constructs>
struct copies {
  template <class Input, class Size, class Output, if_count<Size> = 0>
  static auto rewrite([[maybe_unused]] Input first, [[maybe_unused]] Size count,
                      [[maybe_unused]] Output output) {
    if constexpr (!System::is_parallel) {
      return detail::copy_on_one_thread(first, static_cast<std::ptrdiff_t>(count), output);
    } else if constexpr (System::is_cuda && (Constructs || is_memcpy<Input, Output>::value)) {
      return left<reason::as_fast>{};  // Stock's is a cudaMemcpy.
    } else if constexpr (Constructs && !constructs_by_assigning<Input, Output>) {
      return left<reason::element>{};
    } else {
      return detail::map<System>(static_cast<std::ptrdiff_t>(count), output, copy_element{}, first);
    }
  }

  template <class Input, class Output>
  static auto rewrite(Input first, Input last, Output output) {
    return copies::rewrite(first, static_cast<std::ptrdiff_t>(last - first), output);
  }
};

template <class System>
struct algorithm<names::copy, System> : copies<System, false> {};
template <class System>
struct algorithm<names::copy_n, System> : copies<System, false> {};
template <class System>
struct algorithm<names::uninitialized_copy, System> : copies<System, true> {};
template <class System>
struct algorithm<names::uninitialized_copy_n, System> : copies<System, true> {};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
