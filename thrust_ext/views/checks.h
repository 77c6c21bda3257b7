// Checks views before anything is written, and turns them into a layout.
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

template <size_t Rank>
THRUST_EXT_HOST_DEVICE void check_not_negative(const char* what, const index_list<Rank>& list) {
  for (size_t d = 0; d != Rank; ++d) {
    if (list.values[d] > max_object_bytes) {
      detail::refuse(
          "thrust_ext: the %s of dimension %llu is negative or overflows (-%llu as a signed number)", what, d,
          ~list.values[d] + 1);
    }
  }
}

template <class T, size_t Rank>
THRUST_EXT_HOST_DEVICE pitched_view<T, Rank> checked_pitched(T* first, const index_list<Rank>& extents,
                                                             const index_list<Rank>& pitch_bytes) {
  detail::check_not_negative("extent", extents);
  detail::check_not_negative("pitch", pitch_bytes);
  return {first, extents, pitch_bytes};
}

// The view is not empty.
template <class T, size_t Rank>
THRUST_EXT_HOST_DEVICE void check_view(const char* role, const pitched_view<T, Rank>& view) {
  size_t span_bytes = sizeof(T);
  size_t elements = 1;
  for (size_t d = 0; d != Rank; ++d) {
    const size_t extent = view.extent(d);
    if (extent > 1 && view.pitch_bytes(d) % alignof(T) != 0) {
      detail::refuse(
          "thrust_ext: dimension %llu of the %s has a pitch of %llu bytes, misaligned for elements of "
          "alignment %llu",
          d, role, view.pitch_bytes(d), alignof(T));
    }
    if (detail::overflows(extent - 1, view.pitch_bytes(d), span_bytes) || overflows(elements, extent)) {
      detail::refuse(
          "thrust_ext: the size of the %s overflows at dimension %llu, of extent %llu and pitch %llu bytes",
          role, d, extent, view.pitch_bytes(d));
    }
    span_bytes += (extent - 1) * view.pitch_bytes(d);
    elements *= extent;
  }
  detail::check_pointer(role, view.data_handle(), elements);
}

template <class T, size_t Rank>
THRUST_EXT_HOST_DEVICE pitched_view<T, Rank> checked_box(const pitched_view<T, Rank>& parent,
                                                         const index_list<Rank>& offsets,
                                                         const index_list<Rank>& extents) {
  detail::check_not_negative("offset", offsets);
  detail::check_not_negative("extent", extents);
  index_list<Rank> pitch_bytes;
  size_t offset_bytes = 0;
  for (size_t d = 0; d != Rank; ++d) {
    if (offsets.values[d] + extents.values[d] > parent.extent(d)) {
      detail::refuse(
          "thrust_ext: the subview exceeds its parent in dimension %llu: offset %llu and extent %llu, in a "
          "parent of extent %llu",
          d, offsets.values[d], extents.values[d], parent.extent(d));
    }
    pitch_bytes.values[d] = parent.pitch_bytes(d);
    offset_bytes += offsets.values[d] * parent.pitch_bytes(d);
  }
  if (const pitched_view<T, Rank> box(parent.data_handle(), extents, pitch_bytes); box.empty()) {
    return box;
  }
  detail::check_view("parent", parent);  // Moving a bad pointer would hide that it is bad.
  return {detail::offset_by(parent.data_handle(), offset_bytes), extents, pitch_bytes};
}

// Sorted by pitch, each dimension must step over all that the ones inside it span.
template <class T, size_t Rank>
THRUST_EXT_HOST_DEVICE void check_no_overlap(const pitched_view<T, Rank>& view) {
  for (size_t d = 0; d != Rank; ++d) {
    size_t inner_bytes = sizeof(T);
    for (size_t other = 0; other != Rank; ++other) {
      if (view.pitch_bytes(other) < view.pitch_bytes(d) ||
          (view.pitch_bytes(other) == view.pitch_bytes(d) && other > d)) {
        inner_bytes += (view.extent(other) - 1) * view.pitch_bytes(other);
      }
    }
    if (view.extent(d) > 1 && view.pitch_bytes(d) < inner_bytes) {
      detail::refuse(
          "thrust_ext: elements of the output overlap: dimension %llu has a pitch of %llu bytes, but what is "
          "inside it spans %llu",
          d, view.pitch_bytes(d), inner_bytes);
    }
  }
}

template <class T, class In, size_t Rank, size_t InRank>
THRUST_EXT_HOST_DEVICE void check_same_extents(const pitched_view<T, Rank>& out,
                                               const pitched_view<In, InRank>& in) {
  static_assert(InRank == Rank, "thrust_ext: an input and the output differ in rank");
  for (size_t d = 0; d != Rank; ++d) {
    if (in.extent(d) != out.extent(d)) {
      detail::refuse("thrust_ext: extents differ in dimension %llu: an input has %llu and the output %llu", d,
                     in.extent(d), out.extent(d));
    }
  }
}

// The views have equal extents and are not empty.
template <class T, size_t Rank, class... Inputs>
THRUST_EXT_HOST_DEVICE layout<1 + sizeof...(Inputs)> checked_layout(const pitched_view<T, Rank>& out,
                                                                    const Inputs&... inputs) {
  static_assert(!std::is_const_v<T>, "thrust_ext: the output's elements must not be const");
  detail::check_view("output", out);
  detail::check_no_overlap(out);
  (detail::check_view("input", inputs), ...);
  (detail::check_apart(out, inputs), ...);
  layout<1 + sizeof...(Inputs)> shape;
  for (size_t d = 0; d != Rank; ++d) {
    shape.insert({out.extent(d), {{out.pitch_bytes(d), inputs.pitch_bytes(d)...}}});
  }
  shape.merge({{sizeof(T), sizeof(typename Inputs::element_type)...}});
  return shape;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
