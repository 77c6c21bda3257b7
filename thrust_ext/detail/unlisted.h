#pragma once

#include <thrust_ext/detail/config.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Acts as `Policy` does, but is not on the list: a call with it resolves as it would without thrust_ext.
template <class Policy>
struct unlisted : Policy {
  explicit unlisted(const Policy& policy) : Policy(policy) {}
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
