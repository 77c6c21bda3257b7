// The loops that sum and scan one block, with an associative operator.
//
// A `carry` is the sum of what came before, or null if nothing did. No count is 0.
#pragma once

#include <thrust_ext/detail/folds.h>
#include <thrust_ext/system/host/stores.h>
#include <optional>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// On TBB these fix the order of a floating-point sum, so they do not depend on the threads.
inline constexpr size_t min_sum_blocks = 16;
inline constexpr size_t max_short_sum_blocks = 64;
inline constexpr size_t max_block_values_bytes = 16 * kib;
inline constexpr size_t sum_tile_elements = 128;

enum class scan_kind : std::uint8_t { inclusive, exclusive };

// How many blocks may each keep a sum.
template <class T>
inline constexpr size_t max_sum_blocks =
    detail::larger(min_sum_blocks, smaller(max_blocks, max_block_values_bytes / sizeof(std::optional<T>)));

template <class T>
const T* pointer_to(const std::optional<T>& value) {
  return value ? __builtin_addressof(*value) : nullptr;
}

// With `ConvertsTerms`, each term becomes a T before the operator sees it, as in some of stock's loops.
// `IsPlainSum` says that the operator adds integers, which can be done without it and without a branch.
template <class T, class Op, bool ConvertsTerms, bool IsPlainSum = false>
struct adder {
  using sum = T;
  static constexpr bool is_plain_sum = IsPlainSum;

  Op op;

  template <class Term>
  THRUST_EXT_ALWAYS_INLINE T add(T& total, Term&& term) {
    if constexpr (ConvertsTerms) {
      T value = detail::converted<T>(static_cast<Term&&>(term));
      return static_cast<T>(detail::call(op, total, value));
    } else {
      return static_cast<T>(detail::call(op, total, static_cast<Term&&>(term)));
    }
  }

  T join(const T* carry, T& later) {
    if (carry == nullptr) {
      return later;
    }
    T earlier = *carry;
    return static_cast<T>(detail::call(op, earlier, later));
  }

  template <class In>
  THRUST_EXT_ALWAYS_INLINE T fold(const T* carry, In in, size_t count) {
    T total = carry != nullptr ? *carry : detail::converted<T>(*in);
    if (carry == nullptr) {
      ++in, --count;
    }
    for (; count != 0; --count, ++in) {
      total = add(total, *in);
    }
    return total;
  }

  // The same for a known operator. The compiler vectorises a loop of whole stretches even at -O2. After each
  // such loop it combines a vector's lanes, so short elements get longer ones.
  template <class In>
  THRUST_EXT_ALWAYS_INLINE T fold_long(const T* carry, In in, size_t count) {
    constexpr size_t stretch = contiguous_stretch_elements;
    constexpr size_t longest = sizeof(T) < 4 ? kib / sizeof(T) : stretch;
    size_t done = (count - 1) % stretch + 1;
    T total = fold(carry, in, done);
    for (size_t length = 0; done != count; done += length) {
      length = longest == stretch ? stretch : smaller(count - done, longest) / stretch * stretch;
      In from = detail::advanced(in, done);
      host::prefetch_input<longest>(from);
      for (size_t i = 0; i != length; ++i, ++from) {
        total = add(total, *from);
      }
    }
    return total;
  }

  // Sums each tile as a tree, so that few additions wait for one another. Only neighbours are combined, as on
  // stock, so terms that cancel there cancel here. The order is the same with any instructions.
  template <class In>
  THRUST_EXT_ALWAYS_INLINE T fold_in_pairs(In in, size_t count) {
    if (count < sum_tile_elements) {
      return fold(nullptr, in, count);
    }
    T total = fold_tile(in);
    for (; (count -= sum_tile_elements) >= sum_tile_elements;) {
      in += sum_tile_elements;
      total = add(total, fold_tile(in));
    }
    return count == 0 ? total : fold(&total, detail::advanced(in, sum_tile_elements), count);
  }

  template <class In>
  THRUST_EXT_ALWAYS_INLINE T fold_tile(In in) {
    host::prefetch_input<sum_tile_elements>(in);
    T pairs[sum_tile_elements / 2];
    for (T& pair : pairs) {
      T first = detail::converted<T>(*in);
      ++in;
      pair = add(first, *in);
      ++in;
    }
    return fold_tree(pairs);
  }

  template <size_t Count>
  THRUST_EXT_ALWAYS_INLINE T fold_tree(T (&sums)[Count]) {
    if constexpr (Count == 1) {
      return sums[0];
    } else {
      T pairs[Count / 2];
      for (size_t i = 0; i != Count / 2; ++i) {
        pairs[i] = add(sums[2 * i], sums[2 * i + 1]);
      }
      return fold_tree(pairs);
    }
  }

  // Returns the sum of the carry and all terms. An exclusive scan always has a carry.
  template <scan_kind Kind, class In, class Out>
  THRUST_EXT_ALWAYS_INLINE T scan(const T* carry, In in, Out out, size_t count) {
    T total = carry != nullptr ? *carry : detail::converted<T>(*in);
    if (carry == nullptr) {
      detail::assign(*out, total);
      ++in, ++out, --count;
    }
    for (; count != 0; --count, static_cast<void>(++in), ++out) {
      T next = add(total, *in);
      detail::assign(*out, Kind == scan_kind::inclusive ? next : total);
      total = std::move(next);
    }
    return total;
  }
};

// These two run one of the loops above in a function of its own, on a copy of the operator.
template <class Call, bool InPairs = false, class Adder, class In, class T = typename Adder::sum>
void fold_block(std::optional<T>& result, const Adder& shared, [[maybe_unused]] const T* carry, const In& in,
                size_t count) {
  host::run_loop<Call::functor.is_known>([&] {
    if constexpr (InPairs) {
      result.emplace(Adder(shared).fold_in_pairs(in, count));
    } else if constexpr (Call::functor.is_cheap && std::is_integral_v<T>) {
      result.emplace(Adder(shared).fold_long(carry, in, count));
    } else {
      result.emplace(Adder(shared).fold(carry, in, count));
    }
  });
}

template <scan_kind Kind, class Adder, class In, class Out, class T = typename Adder::sum>
THRUST_EXT_FLAT_CODE T scan_block(Adder own, const T* carry, In in, Out out, size_t count) {
  return own.template scan<Kind>(carry, in, out, count);
}

struct no_init {};

template <class T, class Init>
std::optional<T> carry_from([[maybe_unused]] const Init& init) {
  if constexpr (std::is_same_v<Init, no_init>) {
    return std::nullopt;
  } else {
    return detail::converted<T>(init);
  }
}

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
