// Whether a call is ours, and if not, why.
#pragma once

#include <thrust_ext/detail/arithmetic.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// dispatch/report.h explains each of these to the user.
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
  // A map on CUDA.
  tiles,
  gather,
  swap,
  // A map on the host. The streamed ones gain only where the output is larger than the cache.
  vectors,
  streamed_vectors,
  streamed,
  masks,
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

}  // namespace detail
THRUST_EXT_NAMESPACE_END
