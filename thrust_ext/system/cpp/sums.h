// The loops that sum and scan one block, with any associative operator.
//
// A `carry` is the sum of what came before, or null if nothing did. No count is 0.
#pragma once

#include <thrust_ext/detail/fold/stretch.h>
#include <thrust_ext/system/cpp/map_loops.h>
#include <optional>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

enum class scan_kind : std::uint8_t { inclusive, exclusive };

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

  // The same for a known operator. The compiler vectorises a loop of a fixed length even at -O2.
  template <class In>
  THRUST_EXT_ALWAYS_INLINE T fold_long(const T* carry, In in, size_t count) {
    constexpr size_t stretch = contiguous_stretch_elements;
    size_t done = (count - 1) % stretch + 1;
    T total = fold(carry, in, done);
    for (; done != count; done += stretch) {
      In from = detail::advanced(in, done);
      cpp::prefetch_input<stretch>(from);
      for (size_t i = 0; i != stretch; ++i, ++from) {
        total = add(total, *from);
      }
    }
    return total;
  }

  // For an operator that commutes. Each lane sums every so many terms, so no addition waits for the one
  // before. The order is the same with any instructions.
  template <class In>
  THRUST_EXT_ALWAYS_INLINE T fold_in_lanes(In in, size_t count) {
    constexpr size_t lanes = 2 * line_bytes / sizeof(T);
    if (count < 2 * lanes) {
      return fold(nullptr, in, count);
    }
    T totals[lanes];
    for (size_t lane = 0; lane != lanes; ++lane, ++in) {
      totals[lane] = detail::converted<T>(*in);
    }
    for (count -= lanes; count >= lanes; count -= lanes) {
      cpp::prefetch_input<lanes>(in);
      for (size_t lane = 0; lane != lanes; ++lane, ++in) {
        totals[lane] = add(totals[lane], *in);
      }
    }
    for (size_t half = lanes / 2; half != 0; half /= 2) {
      for (size_t lane = 0; lane != half; ++lane) {
        totals[lane] = add(totals[lane], totals[lane + half]);
      }
    }
    return count == 0 ? totals[0] : fold(&totals[0], in, count);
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

// These three run one of the loops above in a function of its own, on a copy of the operator.
template <class Call, class Adder, class In, class T = typename Adder::sum>
void fold_block(std::optional<T>& result, const Adder& shared, const T* carry, const In& in, size_t count) {
  cpp::run_loop<Call::functor.is_known>([&] {
    if constexpr (Call::functor.is_cheap && std::is_integral_v<T>) {
      result.emplace(Adder(shared).fold_long(carry, in, count));
    } else {
      result.emplace(Adder(shared).fold(carry, in, count));
    }
  });
}

template <class Call, class Adder, class In, class T = typename Adder::sum>
void fold_block_in_lanes(std::optional<T>& result, const Adder& shared, const In& in, size_t count) {
  cpp::run_loop<Call::functor.is_known>([&] { result.emplace(Adder(shared).fold_in_lanes(in, count)); });
}

template <scan_kind Kind, class Adder, class In, class Out, class T = typename Adder::sum>
THRUST_EXT_FLAT_CODE T scan_block(Adder own, const T* carry, In in, Out out, size_t count) {
  return own.template scan<Kind>(carry, in, out, count);
}

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
