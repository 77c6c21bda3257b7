// The second pass of a scan or a reduction by key, for one block. The last element of each group is marked.
#pragma once

#include <thrust_ext/system/cpp/host_compact.h>
#include <thrust_ext/system/cpp/sums.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

// What a plain sum starts from. Other sums have no such number.
template <class Adder, class T>
auto plain_start([[maybe_unused]] const T* from) {
  if constexpr (Adder::is_plain_sum) {
    return from != nullptr ? *from : T{0};
  } else {
    return 0;
  }
}

template <scan_kind Kind, class Adder, class In, class Out, class T = typename Adder::sum>
THRUST_EXT_FLAT_CODE void scan_groups(const marked_round& round, size_t begin, size_t end, Adder adder,
                                      const T* carry, std::optional<T> init, In in, Out out) {
  [[maybe_unused]] const auto restart = cpp::plain_start<Adder>(cpp::pointer_to(init));
  T total = carry != nullptr ? *carry : detail::converted<T>(*in);
  if constexpr (Adder::is_plain_sum) {
    total = cpp::plain_start<Adder>(carry);
  }
  [[maybe_unused]] bool is_first = carry == nullptr;
  for (; begin < end; begin += mask_bits) {
    std::uint64_t mask = round.mask_at(begin, end);
    for (size_t left = smaller(mask_bits, end - begin); left != 0;
         --left, mask >>= 1U, static_cast<void>(++in), ++out) {
      if constexpr (Adder::is_plain_sum) {
        using bits = std::make_unsigned_t<T>;
        const auto next = static_cast<bits>(static_cast<bits>(total) + static_cast<bits>(*in));
        detail::assign(*out, Kind == scan_kind::inclusive ? static_cast<T>(next) : total);
        const auto goes_on = static_cast<bits>((mask & 1U) - 1);
        total = static_cast<T>((next & goes_on) | (static_cast<bits>(restart) & ~goes_on));
      } else if constexpr (Kind == scan_kind::inclusive) {
        total = is_first ? detail::converted<T>(*in) : adder.add(total, *in);
        detail::assign(*out, total);
        is_first = (mask & 1U) != 0;
      } else {
        T next = adder.add(total, *in);
        detail::assign(*out, total);
        total = (mask & 1U) != 0 ? *init : next;
      }
    }
  }
}

// Writes the sum of each group from `begin` to `end`, where one ends, and the key of the group after it.
// `keys_left` is how far the range goes on from the round's start.
template <class Adder, class Keys, class In, class KeysOut, class Out, class T = typename Adder::sum>
THRUST_EXT_ALWAYS_INLINE void reduce_groups(const marked_round& round, size_t begin, size_t end,
                                            size_t keys_left, Adder adder, const T* carry, Keys keys, In in,
                                            KeysOut keys_out, Out out) {
  const auto close_group = [&](size_t next, const T& sum) {
    detail::assign(*out, sum);
    ++out;
    if (next != keys_left) {
      ++keys_out;
      detail::assign(*keys_out, *detail::advanced(keys, next));
    }
  };
  [[maybe_unused]] auto open = cpp::plain_start<Adder>(carry);
  for (size_t first = begin; begin < end; begin += mask_bits) {
    std::uint64_t mask = round.mask_at(begin, end);
    In from = detail::advanced(in, begin);
    if (mask == UINT64_MAX && first == begin && carry == nullptr && begin + mask_bits != keys_left) {
      // Groups of one element are only copied.
      for (size_t i = 0; i != mask_bits; ++i, static_cast<void>(++from), ++out) {
        detail::assign(*out, detail::converted<T>(*from));
      }
      cpp::copy_elements(detail::advanced(keys, begin + 1), mask_bits, detail::advanced(keys_out, 1));
      keys_out += mask_bits;
      first += mask_bits;
    } else if constexpr (Adder::is_plain_sum) {
      // A group's sum is the difference of two running sums, so no loop has a group's length.
      using bits = std::make_unsigned_t<T>;
      auto total = static_cast<bits>(open);
      bits closed = 0;
      if (mask == 0) {
        cpp::prefetch_input<mask_bits>(from);
        for (size_t i = 0; i != mask_bits; ++i, ++from) {
          total = static_cast<bits>(total + static_cast<bits>(*from));
        }
      } else {
        bits running[mask_bits];
        for (size_t i = 0, length = smaller(mask_bits, end - begin); i != length; ++i, ++from) {
          running[i] = total = static_cast<bits>(total + static_cast<bits>(*from));
        }
        for (carry = nullptr; mask != 0; mask &= mask - 1) {
          first = begin + first_mark(mask) + 1;
          const bits before = std::exchange(closed, running[first_mark(mask)]);
          close_group(first, static_cast<T>(closed - before));
        }
      }
      open = static_cast<T>(total - closed);
    } else {
      for (; mask != 0; mask &= mask - 1) {
        const size_t next = begin + first_mark(mask) + 1;
        close_group(next,
                    adder.fold(std::exchange(carry, nullptr), detail::advanced(in, first), next - first));
        first = next;
      }
    }
  }
}

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
