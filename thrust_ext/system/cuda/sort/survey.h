// The fold that finds which bits differ among a sort's keys. A key has one number from each of its columns.
#pragma once

#include <thrust_ext/detail/folds.h>
#include <thrust_ext/detail/number_code.h>
#include <cuda/std/bit>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// The bits from the lowest that differs to the highest.
struct bit_span {
  unsigned shift;
  unsigned width;
};

template <size_t Columns>
struct key_bits {
  // The bits that are 1 in some code of each column, and those that are 0 in some.
  std::uint64_t ones[Columns];
  std::uint64_t zeros[Columns];
  // Too many bits differ, or a float has no code that stands for it. The survey may have stopped there.
  bool is_hopeless;

  THRUST_EXT_HOST_DEVICE bit_span span(size_t column) const {
    const std::uint64_t differing = ones[column] & zeros[column];
    const auto shift = static_cast<unsigned>(differing == 0 ? 0 : ::cuda::std::countr_zero(differing));
    return {shift, static_cast<unsigned>(::cuda::std::bit_width(differing)) - shift};
  }

  THRUST_EXT_HOST_DEVICE unsigned width() const {
    unsigned total = 0;
    for (size_t column = 0; column != Columns; ++column) {
      total += span(column).width;
    }
    return total;
  }
};

template <class... Numbers>
struct bit_survey {
  struct traits {
    static constexpr bool is_known = true;
    static constexpr functor_shape shape{is_known, true, false, false, false, 1};
  };
  using result = key_bits<sizeof...(Numbers)>;
  static constexpr fold_kind kind = fold_kind::sum;
  static constexpr bool may_stop = true;

  unsigned max_width;

  // What may be assumed of keys that have not been surveyed.
  result worst_case() const {
    constexpr bool has_floats = (std::is_floating_point_v<Numbers> || ...);
    return {{UINT64_MAX >> (64 - 8 * sizeof(Numbers))...},
            {UINT64_MAX >> (64 - 8 * sizeof(Numbers))...},
            has_floats || 8 * (sizeof(Numbers) + ...) > max_width};
  }

  THRUST_EXT_HOST_DEVICE static bool is_final(const result& found) { return found.is_hopeless; }
  THRUST_EXT_HOST_DEVICE static result start(const Numbers*... /*columns*/) { return {}; }

  THRUST_EXT_HOST_DEVICE result combine(result all, const result& other) const {
    for (size_t column = 0; column != sizeof...(Numbers); ++column) {
      all.ones[column] |= other.ones[column];
      all.zeros[column] |= other.zeros[column];
    }
    all.is_hopeless = all.is_hopeless || other.is_hopeless || all.width() > max_width;
    return all;
  }

  template <class Stretch>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void take(result& found, Stretch part,
                                                            const Numbers*... columns) const {
    size_t column = 0;
    (take_column(found, column++, part, columns), ...);
    found.is_hopeless = found.is_hopeless || found.width() > max_width;
  }

 private:
  template <class Stretch, class Number>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE static void take_column(result& found, size_t column,
                                                                          Stretch part,
                                                                          const Number* numbers) {
    using coder = number_code<Number>;
    for (unsigned i = 0; i < part.size(); ++i) {
      const Number number = numbers[Stretch::offset(i)];
      found.ones[column] |= coder::of(number);
      found.zeros[column] |= static_cast<typename coder::code>(~coder::of(number));
      if constexpr (std::is_floating_point_v<Number>) {
        // A NaN has no place in the order. Negative zero, and a subnormal that is flushed, equal zero.
        found.is_hopeless |= !(number < 0 || number > 0) && coder::bits_of(number) != 0;
      }
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
