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

// What the types of a map's operands say, for its system to run it by.
template <class System, class Out, class Op, class... In>
struct map_call {
  static constexpr map_shape shape = detail::shape_of_map<!System::is_cuda, Out, Op, In...>();
  static constexpr verdict gain = detail::choose(System{}, shape);
};

template <class System, class Output, class Op, class Zip, size_t... Part>
auto map_unzipped(std::ptrdiff_t count, const Output& output, Op op, const Zip& zip,
                  std::index_sequence<Part...> parts);

// The job returns the end of the output. That may also be a `selection` of iterators, or `no_output`.
template <class System, class Output, class Op, class... Inputs>
auto map([[maybe_unused]] std::ptrdiff_t count, [[maybe_unused]] const Output& output,
         [[maybe_unused]] const Op& op, [[maybe_unused]] const Inputs&... inputs) {
  if constexpr (constexpr reason why = detail::first_of(why_unwritable<Output>, why_unreadable<Inputs>...);
                why != reason::none) {
    return left<why>{};
  } else if constexpr (!std::is_void_v<typename unzipped<Op>::type> && sizeof...(Inputs) == 1 &&
                       ((nesting_of<Inputs> == nesting::zip) && ...)) {
    return detail::map_unzipped<System>(count, output, op, inputs...,
                                        std::make_index_sequence<(anatomy<Inputs>::parts::size + ...)>{});
  } else {
    using out = output_t<System, Output>;
    using call = map_call<System, out, Op, operand_t<Inputs>...>;
    if constexpr (call::gain.why != reason::none) {
      return left<call::gain.why>{};
    } else {
      const auto run = [=](auto& policy, std::ptrdiff_t& elements) __attribute__((always_inline)) {
        return detail::map_on<call>(System{}, policy, detail::output_of<System>(output),
                                    static_cast<size_t>(elements), op, detail::operand_of(inputs)...);
      };
      return detail::make_job<call::gain.least_count>(count, traced_bytes<out, operand_t<Inputs>...>, count,
                                                      run)
          .returning(offset_from{detail::written(output)});
    }
  }
}

// A `zip_function` of a zip is its functor of the zip's parts.
template <class System, class Output, class Op, class Zip, size_t... Part>
auto map_unzipped(std::ptrdiff_t count, const Output& output, Op op, const Zip& zip,
                  std::index_sequence<Part...> /*parts*/) {
  return detail::map<System>(count, output, unzipped<Op>::of(op), anatomy<Zip>::template part<Part>(zip)...);
}

template <class Output, class Stencil, class Predicate>
selection<Output, Stencil, Predicate> where(Output output, Stencil stencil, Predicate predicate) {
  return {output, stencil, predicate};
}

// The functors that several algorithms share.
struct copy_element : ::cuda::std::identity {};

template <>
inline constexpr expression of_functor<copy_element>{};

template <>
inline constexpr bool stock_proclaims_copyable<copy_element> = stock_widens_copies;

template <class Value>
struct constant {
  Value value;
  THRUST_EXT_HOST_DEVICE const Value& operator()() const { return value; }
};

template <class Value>
inline constexpr expression of_functor<constant<Value>> = of_type<Value>;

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
struct algorithm<names::transform_if, System> {
  template <class Input, class Output, class Op, class Predicate>
  static auto rewrite(Input first, Input last, Output output, Op op, Predicate predicate) {
    return detail::map<System>(last - first, detail::where(output, first, predicate), op, first);
  }

  template <class Input, class Stencil, class Output, class Op, class Predicate>
  static auto rewrite(Input first, Input last, Stencil stencil, Output output, Op op, Predicate predicate) {
    return detail::map<System>(last - first, detail::where(output, stencil, predicate), op, first);
  }

  template <class Input1, class Input2, class Stencil, class Output, class Op, class Predicate>
  static auto rewrite(Input1 first1, Input1 last1, Input2 first2, Stencil stencil, Output output, Op op,
                      Predicate predicate) {
    return detail::map<System>(last1 - first1, detail::where(output, stencil, predicate), op, first1, first2);
  }
};

template <class System>
struct algorithm<names::for_each, System> {
  template <class Input, class Op>
  static auto rewrite(Input first, Input last, Op op) {
    return detail::map<System>(last - first, no_output{}, op, first).returning(offset_from{first});
  }
};

template <class System>
struct algorithm<names::for_each_n, System> {
  template <class Input, class Size, class Op, if_count<Size> = 0>
  static auto rewrite(Input first, Size count, Op op) {
    return detail::map<System>(static_cast<std::ptrdiff_t>(count), no_output{}, op, first)
        .returning(offset_from{first});
  }
};

template <class System>
struct algorithm<names::generate, System> {
  template <class Output, class Op>
  static auto rewrite(Output first, Output last, Op op) {
    return detail::map<System>(last - first, first, op);
  }
};

template <class System>
struct algorithm<names::generate_n, System> {
  template <class Output, class Size, class Op, if_count<Size> = 0>
  static auto rewrite(Output first, Size count, Op op) {
    return detail::map<System>(static_cast<std::ptrdiff_t>(count), first, op);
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

// Stock copies with memmove on one thread, and with cudaMemcpy on CUDA.
template <class System, class Input, class Output>
auto copy_range([[maybe_unused]] Input first, [[maybe_unused]] std::ptrdiff_t count,
                [[maybe_unused]] Output output) {
  if constexpr (!System::is_parallel || (System::is_cuda && is_memcpy<Input, Output>::value)) {
    return left<reason::as_fast>{};
  } else {
    return detail::map<System>(count, output, copy_element{}, first);
  }
}

// Constructing a number from a number is assigning it.
template <class System, class Input, class Output>
auto construct_range([[maybe_unused]] Input first, [[maybe_unused]] std::ptrdiff_t count,
                     [[maybe_unused]] Output output) {
  if constexpr (System::is_cuda) {
    return left<reason::algorithm>{};
  } else if constexpr (!is_plain_range<Output> || !is_number<value_t<Input>> || !is_number<value_t<Output>>) {
    return left<reason::element>{};
  } else {
    return detail::copy_range<System>(first, count, output);
  }
}

template <class System>
struct algorithm<names::copy, System> {
  template <class Input, class Output>
  static auto rewrite(Input first, Input last, Output output) {
    return detail::copy_range<System>(first, last - first, output);
  }
};

template <class System>
struct algorithm<names::copy_n, System> {
  template <class Input, class Size, class Output, if_count<Size> = 0>
  static auto rewrite(Input first, Size count, Output output) {
    return detail::copy_range<System>(first, static_cast<std::ptrdiff_t>(count), output);
  }
};

template <class System>
struct algorithm<names::uninitialized_copy, System> {
  template <class Input, class Output>
  static auto rewrite(Input first, Input last, Output output) {
    return detail::construct_range<System>(first, last - first, output);
  }
};

template <class System>
struct algorithm<names::uninitialized_copy_n, System> {
  template <class Input, class Size, class Output, if_count<Size> = 0>
  static auto rewrite(Input first, Size count, Output output) {
    return detail::construct_range<System>(first, static_cast<std::ptrdiff_t>(count), output);
  }
};

template <class System>
struct algorithm<names::reverse_copy, System> {
  template <class Input, class Output>
  static auto rewrite(Input first, Input last, Output output) {
    return detail::map<System>(last - first, output, copy_element{}, stock_reverse_iterator<Input>(last));
  }
};

// The result passes through the common type of the two, as on stock.
template <class Predicate, class Value>
struct replacement {
  mutable Predicate predicate;
  Value value;

  THRUST_EXT_NO_EXEC_CHECK
  template <class T, class Stencil>
  THRUST_EXT_HOST_DEVICE auto operator()(const T& element, const Stencil& stencil) const {
    return static_cast<bool>(detail::call(predicate, stencil)) ? value : element;
  }
  template <class T>
  THRUST_EXT_HOST_DEVICE auto operator()(const T& element) const {
    return (*this)(element, element);
  }
};
template <class Predicate, class Value>
inline constexpr expression of_functor<replacement<Predicate, Value>> =
    of_functor<Predicate> + of_type<Value>;

template <class Value>
auto equal_to(const Value& value) {
  return placeholders::actor<placeholders::argument<0>>{} == value;
}

template <class Value, class... Iterators>
using if_numbers =
    std::enable_if_t<is_number<Value> && ((is_number<value_t<Iterators>> &&
                                           nesting_of<Iterators> != nesting::transform_output) &&
                                          ...),
                     int>;

template <class System>
struct algorithm<names::replace_if, System> {
  template <class Iterator, class Stencil, class Predicate, class Value, if_numbers<Value, Iterator> = 0>
  static auto rewrite(Iterator first, Iterator last, Stencil stencil, Predicate predicate, Value value) {
    return detail::map<System>(last - first, detail::where(first, stencil, predicate),
                               constant<Value>{value});
  }

  template <class Iterator, class Predicate, class Value, if_numbers<Value, Iterator> = 0>
  static auto rewrite(Iterator first, Iterator last, Predicate predicate, Value value) {
    return algorithm::rewrite(first, last, first, predicate, value);
  }
};

template <class System>
struct algorithm<names::replace, System> {
  template <class Iterator, class Value, if_numbers<Value, Iterator> = 0>
  static auto rewrite(Iterator first, Iterator last, Value old_value, Value value) {
    return algorithm<names::replace_if, System>::rewrite(first, last, detail::equal_to(old_value), value);
  }
};

template <class System>
struct algorithm<names::replace_copy_if, System> {
  template <class Input, class Stencil, class Output, class Predicate, class Value,
            if_numbers<Value, Input, Output> = 0>
  static auto rewrite(Input first, Input last, Stencil stencil, Output output, Predicate predicate,
                      Value value) {
    return detail::map<System>(last - first, output, replacement<Predicate, Value>{predicate, value}, first,
                               stencil);
  }

  template <class Input, class Output, class Predicate, class Value, if_numbers<Value, Input, Output> = 0>
  static auto rewrite(Input first, Input last, Output output, Predicate predicate, Value value) {
    return detail::map<System>(last - first, output, replacement<Predicate, Value>{predicate, value}, first);
  }
};

template <class System>
struct algorithm<names::replace_copy, System> {
  template <class Input, class Output, class Value, if_numbers<Value, Input, Output> = 0>
  static auto rewrite(Input first, Input last, Output output, Value old_value, Value value) {
    return algorithm<names::replace_copy_if, System>::rewrite(first, last, output,
                                                              detail::equal_to(old_value), value);
  }
};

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

template <class Elements, class Indices>
thrust::permutation_iterator<Elements, Indices> permuted(Elements elements, Indices indices) {
  return thrust::permutation_iterator<Elements, Indices>(elements, indices);
}

template <class System>
struct algorithm<names::gather, System> {
  template <class Map, class Input, class Output>
  static auto rewrite(Map first, Map last, Input input, Output output) {
    return detail::map<System>(last - first, output, copy_element{}, detail::permuted(input, first));
  }
};

template <class System>
struct algorithm<names::gather_if, System> {
  template <class Map, class Stencil, class Input, class Output, class Predicate = ::cuda::std::identity>
  static auto rewrite(Map first, Map last, Stencil stencil, Input input, Output output,
                      Predicate predicate = {}) {
    return detail::map<System>(last - first, detail::where(output, stencil, predicate), copy_element{},
                               detail::permuted(input, first));
  }
};

template <class System>
struct algorithm<names::scatter_if, System> {
  template <class Input, class Map, class Stencil, class Output, class Predicate = ::cuda::std::identity>
  static auto rewrite(Input first, Input last, Map indices, Stencil stencil, Output output,
                      Predicate predicate = {}) {
    return detail::map<System>(last - first,
                               detail::where(detail::permuted(output, indices), stencil, predicate),
                               copy_element{}, first);
  }
};

template <class T>
struct swap_values : works_in_place, unfetched_on_stock {
  THRUST_EXT_HOST_DEVICE ::cuda::std::tuple<T, T> operator()(T left, T right) const { return {right, left}; }
};

template <class T>
inline constexpr expression of_functor<swap_values<T>>{};

template <class System, class One, class Other>
auto swap_elements([[maybe_unused]] One one, [[maybe_unused]] std::ptrdiff_t count,
                   [[maybe_unused]] Other other) {
  if constexpr (!is_number<value_t<One>> || !std::is_same_v<value_t<One>, value_t<Other>>) {
    return left<reason::element>{};
  } else if constexpr (!is_nested_output<One> || !is_nested_output<Other>) {
    return left<reason::iterator>{};
  } else {
    using both = ::cuda::std::tuple<One, Other>;
    return detail::map<System>(count, thrust::zip_iterator<both>(both(one, other)),
                               swap_values<value_t<One>>{}, one, other)
        .returning(offset_from{other});
  }
}

template <class System>
struct algorithm<names::swap_ranges, System> {
  template <class One, class Other>
  static auto rewrite(One first, One last, Other other) {
    return detail::swap_elements<System>(first, last - first, other);
  }
};

template <class System>
struct algorithm<names::reverse, System> {
  template <class Iterator>
  static auto rewrite(Iterator first, Iterator last) {
    return detail::swap_elements<System>(first, (last - first) / 2, stock_reverse_iterator<Iterator>(last));
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
