#pragma once

// Shows our overloads of `name` to argument-dependent lookup on Thrust's own policies: those of the host
// all derive from the sequential one.
#define THRUST_EXT_ROUTE(name)                 \
  THRUST_NAMESPACE_BEGIN                       \
  namespace system::detail::sequential {       \
  using ::thrust_ext::detail::overloads::name; \
  }                                            \
  namespace cuda_cub {                         \
  using ::thrust_ext::detail::overloads::name; \
  }                                            \
  THRUST_NAMESPACE_END
