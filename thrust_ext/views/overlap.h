// Whether an input view shares memory with the output in a way that makes the result depend on the order.
#pragma once

#include <thrust_ext/views/pitched_view.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// The sums that can be made by taking each of a few pitches up to a number of times.
template <size_t Capacity>
class pitch_sums {
 public:
  // Keeps the pitches in falling order, and joins equal ones.
  THRUST_EXT_HOST_DEVICE void add(size_t pitch_bytes, size_t max_steps) {
    if (pitch_bytes == 0 || max_steps == 0) {
      return;
    }
    largest_ += pitch_bytes * max_steps;
    for (size_t i = 0; i != size_; ++i) {
      if (terms_[i].pitch_bytes == pitch_bytes) {
        terms_[i].max_steps += max_steps;
        return;
      }
    }
    size_t i = size_++;
    for (; i != 0 && terms_[i - 1].pitch_bytes < pitch_bytes; --i) {
      terms_[i] = terms_[i - 1];
    }
    terms_[i] = {pitch_bytes, max_steps};
  }

  THRUST_EXT_HOST_DEVICE size_t largest() const { return largest_; }

  // Whether a sum lies in (last - width, last]. Two views with the same pitches leave each term at most a few
  // choices. Others may leave more than `tries`, and the answer is then no.
  template <size_t Term = 0>
  THRUST_EXT_HOST_DEVICE bool reach(size_t last, size_t width, size_t rest, size_t& tries) const {
    if constexpr (Term != Capacity) {
      if (Term != size_) {
        const term each = terms_[Term];
        rest -= each.pitch_bytes * each.max_steps;
        for (size_t steps = detail::smaller(each.max_steps, last / each.pitch_bytes) + 1;
             steps-- != 0 && tries != 0;) {
          --tries;
          const size_t left = last - steps * each.pitch_bytes;
          if (left >= width && left - width >= rest) {
            return false;
          }
          if (reach<Term + 1>(left, width, rest, tries)) {
            return true;
          }
        }
        return false;
      }
    }
    return last < width;
  }

 private:
  struct term {
    size_t pitch_bytes;
    size_t max_steps;
  };

  term terms_[larger(1, Capacity)] = {};
  size_t size_ = 0;
  size_t largest_ = 0;
};

inline constexpr size_t max_overlap_tries = size_t{1} << 16U;

// Whether each element of one view lies within the same element of the other, as a member does.
template <class T, class In, size_t Rank>
THRUST_EXT_HOST_DEVICE bool are_same_elements(const pitched_view<T, Rank>& out,
                                              const pitched_view<In, Rank>& in) {
  for (size_t d = 0; d != Rank; ++d) {
    if (out.extent(d) > 1 && (out.pitch_bytes(d) != in.pitch_bytes(d) || in.pitch_bytes(d) < sizeof(In))) {
      return false;
    }
  }
  const auto out_first = reinterpret_cast<std::uintptr_t>(out.data_handle());
  const auto in_first = reinterpret_cast<std::uintptr_t>(in.data_handle());
  return (in_first <= out_first && out_first + sizeof(T) <= in_first + sizeof(In)) ||
         (out_first <= in_first && in_first + sizeof(In) <= out_first + sizeof(T));
}

// Two elements share a byte if their distance is under their size. Counted from the input's last element,
// that distance grows by a pitch for each step forward in the output, and for each step back in the input.
template <class T, class In, size_t Rank>
THRUST_EXT_HOST_DEVICE bool share_bytes(const pitched_view<T, Rank>& out, const pitched_view<In, Rank>& in) {
  pitch_sums<2 * Rank> sums;
  for (size_t d = 0; d != Rank; ++d) {
    sums.add(in.pitch_bytes(d), in.extent(d) - 1);
  }
  const size_t in_end = reinterpret_cast<std::uintptr_t>(in.data_handle()) + sums.largest() + sizeof(In);
  for (size_t d = 0; d != Rank; ++d) {
    sums.add(out.pitch_bytes(d), out.extent(d) - 1);
  }
  const auto out_first = reinterpret_cast<std::uintptr_t>(out.data_handle());
  size_t tries = max_overlap_tries;
  return out_first < in_end &&
         sums.reach(in_end - 1 - out_first, sizeof(T) + sizeof(In) - 1, sums.largest(), tries);
}

// The views have been checked, and have equal extents.
template <class T, class In, size_t Rank>
THRUST_EXT_HOST_DEVICE void check_apart(const pitched_view<T, Rank>& out, const pitched_view<In, Rank>& in) {
  if (!detail::are_same_elements(out, in) && detail::share_bytes(out, in)) {
    detail::refuse("thrust_ext: %s overlaps the output without being the same elements", "an input");
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
