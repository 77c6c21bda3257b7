// A compaction on the calling thread, which does all that stock's loop does in the same order. It only saves
// the branch on the predicate's answer: an element that is not kept is stored too, to a spare place.
#pragma once

#include <thrust_ext/detail/number_code.h>
#include <thrust_ext/system/host/compact/marks.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// Many virtual machines let no load pass a store whose address is not known yet. So this many elements of
// the stencil are read together, and each is checked again in case the predicate has changed it since.
inline constexpr size_t stencil_elements_ahead = 4;

// The first 64 answers of so many decide whether the others are taken with branches.
inline constexpr size_t sampled_span_elements = 16 * kib;

// Stock's branches cost less than our stores unless both answers are this common among 64.
inline constexpr int min_unguessed_answers = 14;

// Whether a call suits the loop. A predicate that can hold a pointer may load through it, and on those
// machines each such load would wait for the answer before.
template <class Predicate, class Tested, class T>
inline constexpr bool suits_ordered_compaction =
    sizeof(Predicate) < sizeof(void*) && std::is_arithmetic_v<Tested> && sizeof(Tested) <= 8 &&
    sizeof(T) <= 16;

// The predicate takes its argument by value. One object of it sees every element, once and in order.
template <bool Wanted, class Predicate, class Tested, class In, class T>
THRUST_EXT_FLAT_CODE size_t compact_in_order(Predicate predicate, const Tested* stencil, In in, size_t count,
                                             T* const first_out) {
  using bits = unsigned_of<8 * sizeof(Tested)>;
  T* out = first_out;
  alignas(T) byte spare[sizeof(T)];
  const auto keeps = [&](Tested tested) {
    return static_cast<bool>(detail::call(predicate, tested)) == Wanted;
  };
  const auto take_with_branch = [&](size_t index) {
    const bool is_kept = keeps(stencil[index]);
    if (is_kept) {
      detail::assign(*out++, *detail::advanced(in, index));
    }
    return is_kept;
  };
  for (size_t index = 0; index != count;) {
    const size_t end = smaller(count, index + sampled_span_elements);
    std::uint64_t answers = 0;
    for (const size_t sampled = smaller(end, index + mask_bits); index != sampled; ++index) {
      answers = 2 * answers + std::uint64_t{take_with_branch(index)};
    }
    const bool is_hard_to_guess = __builtin_popcountll(answers) >= min_unguessed_answers &&
                                  __builtin_popcountll(~answers) >= min_unguessed_answers &&
                                  !host::suits_branches(answers);
    for (; is_hard_to_guess && end - index >= stencil_elements_ahead; index += stencil_elements_ahead) {
      bits ahead[stencil_elements_ahead];
      host::unrolled<stencil_elements_ahead>(
          [&](size_t i) { std::memcpy(ahead + i, stencil + index + i, sizeof(bits)); });
      host::unrolled<stencil_elements_ahead>([&](size_t i) {
        bits now = 0;
        std::memcpy(&now, stencil + index + i, sizeof(bits));
        // The empty assembly keeps the compiler from using the later load in place of the earlier.
        bits earlier = ahead[i];
        asm("" : "+r"(earlier));
        if (__builtin_expect(now != earlier, false)) {
          asm volatile("");
          ahead[i] = now;
        }
        Tested tested{};
        std::memcpy(&tested, ahead + i, sizeof(bits));
        const bool is_kept = keeps(tested);
        detail::assign(*host::either(is_kept, reinterpret_cast<T*>(spare), out),
                       *detail::advanced(in, index + i));
        out += size_t{is_kept};
      });
    }
    // Unrolled, this keeps up with stock's loop however the compiler lays out its branches.
    for (; end - index >= stencil_elements_ahead; index += stencil_elements_ahead) {
      host::unrolled<stencil_elements_ahead>([&](size_t i) { take_with_branch(index + i); });
    }
  }
  return static_cast<size_t>(out - first_out);
}

// Runs in order the calls that `Shared` refuses.
template <class Shared>
struct or_in_order : Shared {
  template <class... Operands>
  static reason why_not_now(size_t /*count*/, const Operands&... /*operands*/) {
    return reason::none;
  }

  template <class Policy, bool Wanted, passed_as What, class Op, class In, class Column>
  static const char* run(Policy& policy, size_t& kept, size_t count,
                         const marks_answers<Wanted, What, Op, In>& marker, const Column& column) {
    if (Shared::why_not_now(count) == reason::none) {
      return Shared::run(policy, kept, count, marker, column);
    }
    kept = host::compact_in_order<Wanted>(marker.op, marker.in, column.in, count, column.out);
    return "in_order";
  }
};

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
