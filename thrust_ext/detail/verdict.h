// Whether a call is ours, and what a system may know of the call when it decides.
#pragma once

#include <thrust_ext/detail/arithmetic.h>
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
  order,
  flags,
  rounding,
  as_fast,
  keys,
  scratch,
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

// The loop or kernel that runs a call.
enum class path : std::uint8_t {
  stock,
  // The primitive has only one.
  usual,
  // A sort on CUDA that moves indices in place of its values.
  gather,
  // A map on the host. The streamed ones gain only where the output is larger than the cache.
  vectors,
  streamed_vectors,
  streamed,
};

// What the types of a call decide.
struct verdict {
  path way;
  size_t least_count;
  reason why;
};

constexpr verdict take(path way, size_t least_count = 1) {
  return {way, least_count, reason::none};
}

constexpr verdict leave(reason why) {
  return {path::stock, SIZE_MAX, why};
}

// What became of a call that the verdict let through. One that is declined has written nothing.
struct outcome {
  reason why;
  const char* traced_path;
};

constexpr outcome done(const char* traced_path) {
  return {reason::none, traced_path};
}

constexpr outcome declined(reason why) {
  return {why, "stock"};
}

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

struct fill_shape {
  size_t element_bytes;
  bool may_share_padding;
};

struct map_shape {
  functor_shape functor;
  // Zero in a `for_each`.
  size_t out_bytes;
  footprint in;
  size_t out_alignment;
  size_t inputs;
  bool has_nested_input;
  bool has_zipped_input;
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

// A call that the host runs on blocks.
struct block_shape {
  functor_shape functor;
  bool stock_is_parallel;
  // Whether the second pass does the work of the first again, as in a scan.
  bool repeats_work;
};

struct sort_shape {
  functor_shape less;
  bool by_radix;
  bool has_compound_keys;
};

// A sort on CUDA, whose keys are numbers and whose values are plain data.
struct radix_shape {
  footprint keys;
  footprint values;
  bool has_float_keys;
};

enum class fold_kind : std::uint8_t { search, sum, extreme };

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
