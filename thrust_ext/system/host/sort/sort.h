// The keys for which stock's sort is as fast as our radix sort.
#pragma once

#include <thrust_ext/system/host/sort/radix_loops.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// Below this, the radix sort uses one thread. So does stock's, unless it has a team.
template <class Executor>
inline constexpr size_t min_shared_radix_elements_on =
    (Executor::stock_is_static ? 1 : 2) * min_shared_radix_elements;

// Whether stock's radix sort of such keys can be wrong: it may put negative ints last, and it puts a negative
// zero before a positive one.
template <class Key>
inline constexpr bool stock_may_missort =
    std::is_floating_point_v<Key> || (stock_missorts_ints && std::is_same_v<Key, int>);

template <class Key, class Keys>
bool has_missorted_key(Keys keys, size_t count) {
  using number = number_code<Key>;
  using code = typename number::code;
  constexpr code looked_at = std::is_floating_point_v<Key> ? static_cast<code>(~code{0}) : number::sign;
  bool has_one = false;
  host::run_loop<std::is_pointer_v<Keys>>([=, &has_one] {
    code found = 0;
    for (size_t i = 0; i != count; ++i) {
      found |= (number::bits_of(*detail::advanced(keys, i)) & looked_at) == number::sign ? ~code{0} : 0;
    }
    has_one = found != 0;
  });
  return has_one;
}

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
