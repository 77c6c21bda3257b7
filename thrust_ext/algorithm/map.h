// The map primitive: `output[i] = op(inputs[i]...)`.
#pragma once

#include <thrust_ext/dispatch/call.h>
#include <thrust_ext/dispatch/functors.h>
#include <thrust_ext/system/cpp/host_map.h>
#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/system/cuda/cuda_map.h>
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

}  // namespace detail
THRUST_EXT_NAMESPACE_END
