// The outputs of a map that are not simply assigned, and what its functor may say of itself.
#pragma once

#include <thrust_ext/detail/assign.h>
#include <thrust_ext/detail/operands.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// The functor is called for its effects.
struct no_output {
  using difference_type = std::ptrdiff_t;

  THRUST_EXT_HOST_DEVICE no_output operator+(difference_type /*count*/) const { return {}; }
};

// Where `predicate` refuses the stencil's element, neither the output nor an input is looked at.
template <class Out, class Stencil, class Predicate>
struct selection {
  Out out;
  Stencil stencil;
  Predicate predicate;

  using difference_type = std::ptrdiff_t;
  THRUST_EXT_NO_EXEC_CHECK
  THRUST_EXT_HOST_DEVICE selection operator+(difference_type count) const {
    return {detail::advanced(out, static_cast<size_t>(count)),
            detail::advanced(stencil, static_cast<size_t>(count)), predicate};
  }
};

template <class Out>
inline constexpr bool is_selection = false;
template <class Out, class Stencil, class Predicate>
inline constexpr bool is_selection<selection<Out, Stencil, Predicate>> = true;

template <class Out>
Out written(const Out& out) {
  return out;
}

template <class Out, class Stencil, class Predicate>
Out written(const selection<Out, Stencil, Predicate>& target) {
  return target.out;
}

// What the trace counts for each element: the output, or where there is none the inputs.
template <class Out, class... In>
inline constexpr size_t traced_bytes = stored_bytes<Out> != 0 ? stored_bytes<Out> : total_stored_bytes<In...>;
template <class Out, class Stencil, class Predicate, class... In>
inline constexpr size_t traced_bytes<selection<Out, Stencil, Predicate>, In...> = traced_bytes<Out, In...>;

// The output's runs can be gathered in a buffer, and stored together.
template <class Out>
inline constexpr bool is_bufferable = stored_bytes<Out> != 0 && !is_indirect<Out>;

THRUST_EXT_NO_EXEC_CHECK
template <class Predicate, class Stencil>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE bool is_selected(Predicate& predicate, const Stencil& stencil,
                                                                 size_t index) {
  return static_cast<bool>(detail::call(predicate, *detail::advanced(stencil, index)));
}

// Like stock, this works on a new copy of each iterator, and so of any functor inside it.
THRUST_EXT_NO_EXEC_CHECK
template <class Out, class Op, class... In>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void map_element(size_t index,
                                                                 [[maybe_unused]] const Out& out, Op& op,
                                                                 const In&... in) {
  if constexpr (std::is_same_v<Out, no_output>) {
    static_cast<void>(detail::call(op, *detail::advanced(in, index)...));
  } else {
    detail::assign_result(*detail::advanced(out, index), op, *detail::advanced(in, index)...);
  }
}

// A functor that derives from this returns values, so a nested output may be its own input.
struct works_in_place {};

// Stock gives such a call a kernel that, unlike its transform, does not fetch the inputs ahead.
struct unfetched_on_stock {};

// Stock allocates a temporary buffer for such a call.
struct has_buffer_on_stock {};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
