// Which sorts the host takes: those that gain, and those that stock would get wrong.
#pragma once

#include <thrust_ext/system/host/sort/merge.h>
#include <thrust_ext/system/host/sort/radix_sort.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// Whether stock's radix sort of such keys can be wrong: it may put negative ints last, and it puts a negative
// zero before a positive one.
template <class Key>
inline constexpr bool stock_may_missort =
    std::is_floating_point_v<Key> || (stock_missorts_ints && std::is_same_v<Key, int>);

// Where a team has the keys in its caches, it does the looking.
template <class Key, class Executor, class Keys>
bool has_missorted_key(Keys keys, size_t count) {
  using number = number_code<Key>;
  using code = typename number::code;
  using threads =
      std::conditional_t<Executor::stock_is_static && std::is_pointer_v<Keys>, Executor, calling_thread>;
  constexpr code looked_at = std::is_floating_point_v<Key> ? static_cast<code>(~code{0}) : number::sign;
  code found_by_any = 0;
  threads::split(count, min_shared_radix_elements, [=, &found_by_any](size_t begin, size_t end) {
    host::run_loop<std::is_pointer_v<Keys>>([&] {
      code found = 0;
      for (size_t i = begin; i != end; ++i) {
        found |= (number::bits_of(*detail::advanced(keys, i)) & looked_at) == number::sign ? ~code{0} : 0;
      }
      __atomic_fetch_or(&found_by_any, found, __ATOMIC_RELAXED);
    });
  });
  return found_by_any != 0;
}

// Whether a radix sort gains. Stock gives each thread a part to sort, and then merges the parts.
template <class Executor, class Key, bool StockIsRadix>
bool gains_by_radix(size_t count) {
  // Between these counts, a team of stock's wins on some patterns of keys.
  constexpr bool is_zip = !std::is_arithmetic_v<Key>;
  constexpr bool is_short_integer = std::is_integral_v<Key> && sizeof(Key) <= 4;
  constexpr size_t first_left = is_zip ? 256 : is_short_integer ? 3 * kib : 2 * kib;
  constexpr size_t next_taken = is_zip             ? min_shared_radix_elements
                                : is_short_integer ? 2 * min_shared_radix_elements
                                                   : min_shared_elements;
  if (Executor::stock_is_static && count >= first_left && count < next_taken) {
    return false;
  }
  // In the cache, stock's sequential sort of short integers is slower only with the ints that it missorts.
  const bool is_as_quick_in_cache = !Executor::is_parallel && is_short_integer && !stock_may_missort<Key> &&
                                    count > max_radix_insertion && count < min_shared_elements;
  // Stock's sort of bytes is quicker than ours at some of these counts.
  const bool is_many_bytes = sizeof(Key) == 1 && count >= min_shared_radix_elements;
  // On one or two threads, stock is as quick on small keys and floats. It is quicker on 8-byte keys that are
  // skewed or nearly in order.
  const bool needs_threads =
      sizeof(Key) < 4 || std::is_same_v<Key, float> || (sizeof(Key) > 4 && count > max_radix_insertion);
  return !StockIsRadix ||
         (!is_as_quick_in_cache && !is_many_bytes && (!needs_threads || Executor::threads() > 2));
}

template <class Executor, class Call>
struct sorts : Call {
  using key = typename Call::key;
  static constexpr bool may_be_missorted = Call::stock_is_radix && stock_may_missort<key>;
  // In a short range the processor can learn the branches of stock's merges, and on one thread those then
  // win.
  static constexpr verdict merge_gain =
      Executor::is_parallel ? take(min_shared_merge_elements)
                            : detail::leave(Call::less.is_known ? reason::element : reason::functor);
  static constexpr verdict gain =
      Call::why_unknown != reason::none && !may_be_missorted ? detail::leave(Call::why_unknown)
      : !Call::by_radix
          ? merge_gain
          : detail::take(Call::stock_is_radix || Executor::stock_is_static ? 1 : min_sort_block_elements);

  template <class Keys, class Values, class Table, class Less>
  static reason why_not_now(size_t count, const Keys& /*keys*/, const Values& /*values*/,
                            [[maybe_unused]] const Table& rows, const Less& /*less*/) {
    // A radix sort would tell apart subnormals that compare equal under -ffast-math.
    if (Call::may_compare_floats && (Call::by_radix ? float_state::current().control != float_state::usual
                                                    : !host::has_default_float_state())) {
      return reason::rounding;
    }
    const bool gains = Call::by_radix ? host::gains_by_radix<Executor, key, Call::stock_is_radix>(count)
                                      : Executor::threads() > 1;
    const reason why = gains            ? why_in_stocks_order(count)
                       : Call::by_radix ? reason::as_fast
                                        : reason::threads;
    if constexpr (may_be_missorted) {
      return why != reason::none && host::has_missorted_key<key, Executor>(rows.keys, count) ? reason::none
                                                                                             : why;
    } else {
      return why;
    }
  }

  template <class Policy, class Keys, class Values, class Table, class Less>
  static const char* run(Policy& policy, bool /*found*/, size_t count, const Keys& keys, const Values& values,
                         const Table& range, [[maybe_unused]] const Less& less) {
    sort_buffer<key, typename Call::value, Policy> buffer(policy, keys, values, count);
    const sides<Table, decltype(buffer.rows())> rows{range, buffer.rows()};
    if constexpr (Call::by_radix) {
      // A sort that is ours only because stock's would be wrong stays on this thread.
      constexpr size_t least_shared = (Executor::stock_is_static ? 1 : 2) * min_shared_radix_elements;
      const bool is_shared = count >= least_shared && why_in_stocks_order(count) == reason::none;
      host::radix_sort<Executor, radix_coder<key, Call::is_descending>, Call::element_bytes>(
          rows, count, is_shared ? Executor::threads() : 1);
      return "radix";
    } else {
      host::merge_sort<Executor>(rows, count, less);
      return "merges";
    }
  }

 private:
  static reason why_in_stocks_order(size_t count) {
    if (Call::why_unknown != reason::none || !Call::has_program_code) {
      return Call::why_unknown;
    }
    const bool stock_is_parallel = count >= Executor::stock_min_shared_sort && Executor::threads() > 1;
    return detail::unless(stock_is_parallel || detail::may_reorder(), reason::order);
  }
};

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
