// Whether a call is ours, and what a system may know of the call when it decides.
#pragma once

#include <thrust_ext/detail/operands.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// report/report.h explains each of these to the user.
enum class reason : std::uint8_t {
  none,
  algorithm,
  policy,
  overload,
  iterator,
  overlap,
  memory,
  element,
  functor,
  inner,
  copying,
  order,
  flags,
  rounding,
  as_fast,
  keys,
  scratch,
  pinned,
  size,
  cached,
  threads,
  disabled
};

template <class... Reasons>
constexpr reason first_of(Reasons... reasons) {
  reason first = reason::none;
  ((first = first == reason::none ? reasons : first), ...);
  return first;
}

constexpr reason unless(bool holds, reason otherwise) {
  return holds ? reason::none : otherwise;
}

// A map on the host has several loops. The streamed ones gain only on a large output, or on new pages.
enum class path : std::uint8_t { usual, vectors, streamed_vectors, streamed };

// What the types of a call decide.
struct verdict {
  reason why;
  size_t least_count;
  path way;
};

constexpr verdict take(size_t least_count = 1, path way = path::usual) {
  return {reason::none, least_count, way};
}

constexpr verdict leave(reason why) {
  return {why, SIZE_MAX, path::usual};
}

// What became of a call. One that is not taken has written nothing.
struct outcome {
  reason why = reason::none;
  const char* traced_path = "stock";

  constexpr outcome(const char* path) : traced_path(path) {}  // NOLINT(*-explicit-*)
  constexpr outcome(reason refusal) : why(refusal) {}         // NOLINT(*-explicit-*)
};

struct functor_shape {
  // It has no effect and reads no memory, so nothing can tell when or where it ran.
  bool is_known;
  // It is known, and vector instructions can compute it.
  bool is_cheap;
  bool uses_floats;
  // Inlined beside its literals, it may become other instructions: a shift, or narrower arithmetic.
  bool gains_from_literals;
  // It tells stock that it does not look at the addresses of its arguments.
  bool proclaims_copyable;
  unsigned operations;
};

struct map_shape {
  functor_shape functor;
  // Zero in a `for_each`.
  size_t out_bytes;
  footprint in;
  size_t out_alignment;
  size_t inputs;
  bool has_nested_input;
  // No input counts or repeats a value.
  bool reads_only_memory;
  // The call is a `tabulate` or a `sequence`.
  bool is_generator;
  // An input is read at indices that come from memory.
  bool is_gather;
  bool narrows_index;
  // This looks at the call operator, which the host cannot do for a `__device__` lambda. It is false on CUDA,
  // and for cheap functors.
  bool has_movable_result;
};

enum class fold_kind : std::uint8_t { search, sum, extreme };

// The traits of a fold that has no functor but one step of integer arithmetic.
struct own_fold_traits {
  static constexpr bool is_known = true;
  static constexpr functor_shape shape{is_known, true, false, false, false, 1};
};

struct fold_shape {
  functor_shape functor;
  fold_kind kind;
  footprint in;
  bool has_nested_input;
  bool has_zipped_input;
};

template <class Fold, class... In>
inline constexpr fold_shape shape_of_fold{Fold::traits::shape, Fold::kind, total_footprint<In...>,
                                          (is_nested<In> || ...), ((footprint_of<In>.runs > 1) || ...)};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
