// A fold turns operands into one value. Systems cut the range into stretches, and a fold has:
//   traits                       those of its functor.
//   result                       what is known of some stretches. It is trivially copyable.
//   kind                         what it computes.
//   may_stop, is_final(result)   whether later elements can no longer matter.
//   start(in...)                 the result of no stretch.
//   take(result, stretch, in...) adds a stretch that lies after those in the result. `in` is at its start.
//   combine(a, b)                joins two results, in either order.
#pragma once

#include <thrust_ext/detail/verdict.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// The elements that one of `Lanes` lanes takes.
// `Whole` is their number, or 0 if only the run knows it.
template <unsigned Whole, unsigned Lanes = 1>
struct stretch {
  static constexpr bool is_whole = Whole != 0;
  static constexpr bool is_contiguous = Lanes == 1;

  // Holds an offset or a count. Vectors are quickest with one as narrow as the elements.
  template <class Operand>
  using counter =
      std::conditional_t<is_contiguous && stored_bytes<Operand> <= 2,
                         std::conditional_t<stored_bytes<Operand> == 1, byte, std::uint16_t>, unsigned>;

  size_t begin;
  unsigned length = Whole;

  THRUST_EXT_HOST_DEVICE constexpr unsigned size() const { return is_whole ? Whole : length; }
  THRUST_EXT_HOST_DEVICE static constexpr unsigned offset(unsigned i) { return i * Lanes; }
};

// Offsets in a contiguous stretch fit a byte, and those of a lane stay under this.
inline constexpr unsigned contiguous_stretch_elements = 128;
inline constexpr int max_lane_offset = 2048;

// How stock passes an element to a predicate. One that is overloaded, or that looks at addresses, can tell
// these apart.
enum class passed_as : std::uint8_t { element, const_element, copy, const_copy };

constexpr bool is_const(passed_as what) {
  return what == passed_as::const_element || what == passed_as::const_copy;
}
constexpr bool is_copy(passed_as what) {
  return what == passed_as::copy || what == passed_as::const_copy;
}

// A result may refer to an argument, or be of a type that cannot be copied, so it is converted at once. A
// bool stays one.
THRUST_EXT_NO_EXEC_CHECK
template <class Answer, class Result>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE auto as_answer(Result&& result) {
  return static_cast<std::conditional_t<std::is_same_v<plain_t<Result>, bool>, bool, Answer>>(
      static_cast<Result&&>(result));
}

THRUST_EXT_NO_EXEC_CHECK
template <class Answer, bool AsConst = false, class Op, class... Elements>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE auto call_on(Op& op, Elements&&... elements) {
  if constexpr (AsConst &&
                is_callable<void, Op, std::conditional_t<AsConst, const plain_t<Elements>&, Elements&>...>) {
    return detail::as_answer<Answer>(detail::call(op, static_cast<const plain_t<Elements>&>(elements)...));
  } else if constexpr (is_callable<void, Op, Elements&...>) {
    return detail::as_answer<Answer>(detail::call(op, elements...));
  } else {
    return detail::as_answer<Answer>(detail::call(op, plain_t<Elements>(elements)...));
  }
}

template <class Answer, passed_as What>
struct predicate_call {
  // A nested operand gives values, unless the functor can only take the references that newer stock gives.
  THRUST_EXT_NO_EXEC_CHECK
  template <class Op, class... In>
  THRUST_EXT_HOST_DEVICE static THRUST_EXT_ALWAYS_INLINE auto at(Op& op, size_t offset, const In&... in) {
    if constexpr (!(is_nested<In> || ...) && copies) {
      return detail::call_on<Answer, as_const>(op, plain_t<argument_t<In>>(in[offset])...);
    } else if constexpr (!(is_nested<In> || ...)) {
      return detail::call_on<Answer, as_const>(op, in[offset]...);
    } else if constexpr (takes_converted<Op, In...>) {
      return detail::call_on<Answer, as_const>(op, *(in + offset)...);
    } else {
      return detail::call_on<Answer>(op, *detail::unconverted(in + offset)...);
    }
  }

  static constexpr bool copies = detail::is_copy(What);

 private:
  static constexpr bool as_const = detail::is_const(What);
  template <class Op, class... In>
  static constexpr bool takes_converted =
      is_callable<void, Op, std::conditional_t<as_const, const plain_t<argument_t<In>>&, argument_t<In>&>...>;
};

// The offset of the first element for which `test(offset)` holds, or the largest Counter. It has no branch.
THRUST_EXT_NO_EXEC_CHECK
template <class Counter, class Stretch, class Test>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE Counter first_offset(Stretch part, Test test) {
  auto first = static_cast<Counter>(-1);
  if constexpr (Stretch::is_contiguous) {
    Counter offset = 0;
    for (size_t i = 0; i < part.size(); ++i, ++offset) {
      const auto candidate = static_cast<Counter>(offset | (static_cast<Counter>(test(i)) - 1));
      first = candidate < first ? candidate : first;
    }
  } else {
    for (unsigned i = part.size(); i-- != 0;) {
      first = test(Stretch::offset(i)) ? Stretch::offset(i) : first;
    }
  }
  return first;
}

// What a search asks its predicate: of each operand's element, or of the next element and this one.
enum class sought : std::uint8_t { match, mismatch, descent };

inline constexpr size_t nowhere = SIZE_MAX;

// The fold that finds the first index at which a predicate gives the wanted answer.
template <class Traits, class Op, sought Sought, passed_as What = passed_as::element>
struct search_fold {
  using predicate = predicate_call<bool, What>;
  using traits = Traits;
  using result = size_t;
  static constexpr size_t none = nowhere;
  static constexpr fold_kind kind = fold_kind::search;
  static constexpr bool may_stop = true;

  Op op;

  template <class... In>
  THRUST_EXT_HOST_DEVICE static result start(In... /*in*/) {
    return none;
  }
  THRUST_EXT_HOST_DEVICE static bool is_final(result index) { return index != none; }
  THRUST_EXT_HOST_DEVICE static result combine(result a, result b) { return smaller(a, b); }

  template <class... In>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE bool is_sought(size_t offset, In... in) {
    if constexpr (Sought == sought::descent) {
      return predicate::at(op, offset, (in + 1)..., in...);
    } else {
      return predicate::at(op, offset, in...) == (Sought == sought::match);
    }
  }

  template <class Stretch, class First, class... Others>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void take(result& index, Stretch part, First first,
                                                            Others... others) {
    // One element a cycle keeps up with the memory here, and the predicate may not suit vectors.
    if constexpr (Stretch::is_contiguous && !Traits::is_cheap && stored_bytes<First> > 4) {
      for (size_t i = 0; i < part.size(); ++i) {
        if (is_sought(i, first, others...)) {
          index = part.begin + i;
          return;
        }
      }
    } else {
      // Without AVX2, only bytes have an unsigned minimum.
      using counter = typename Stretch::template counter<std::conditional_t<Traits::is_cheap, First, byte*>>;
      const counter offset =
          detail::first_offset<counter>(part, [&](size_t at) { return is_sought(at, first, others...); });
      if (offset != static_cast<counter>(-1)) {
        index = detail::smaller(index, part.begin + offset);
      }
    }
  }
};

// Adds up the predicate's answers, each converted to `Answer`.
template <class Traits, class Op, class Answer, passed_as What = passed_as::element>
struct count_fold {
  using traits = Traits;
  using result = std::ptrdiff_t;
  using predicate = predicate_call<Answer, What>;
  static constexpr fold_kind kind = fold_kind::sum;
  static constexpr bool may_stop = false;

  Op op;

  template <class In>
  THRUST_EXT_HOST_DEVICE static std::ptrdiff_t start(In /*in*/) {
    return 0;
  }
  THRUST_EXT_HOST_DEVICE static bool is_final(result /*total*/) { return false; }

  THRUST_EXT_HOST_DEVICE static std::ptrdiff_t combine(std::ptrdiff_t a, std::ptrdiff_t b) { return a + b; }

  THRUST_EXT_NO_EXEC_CHECK
  template <class Stretch, class In>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void take(std::ptrdiff_t& total, Stretch part, In in) {
    using answer = decltype(predicate::at(op, 0, in));
    // A counter that is as wide as the element shares its vector lane.
    using lane = std::conditional_t<Stretch::is_contiguous && stored_bytes<In> == 8, size_t,
                                    typename Stretch::template counter<In>>;
    using counter = std::conditional_t<std::is_same_v<answer, bool>, lane, Answer>;
    counter count = 0;
    for (unsigned i = 0; i < part.size(); ++i) {
      count = static_cast<counter>(count + predicate::at(op, Stretch::offset(i), in));
    }
    total += static_cast<std::ptrdiff_t>(count);
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
