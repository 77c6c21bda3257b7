// Which iterators our loops can use, and as what operand.
//
// The operand of a nested iterator keeps the iterator, so each element is what stock would get from it. It
// tells a system which runs of memory lie underneath.
#pragma once

#include <thrust_ext/dispatch/iterators/anatomy.h>
#include <thrust_ext/dispatch/iterators/ranges.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// What holds for an iterator and all that it is built on.
struct survey {
  bool is_readable = false;
  footprint memory;
  expression computed;

  constexpr survey operator+(survey other) const {
    return {is_readable && other.is_readable, memory + other.memory, computed + other.computed};
  }
};

template <class Iterator, class... Parts>
constexpr survey take_survey(type_list<Parts...> parts);

template <class Iterator>
inline constexpr survey survey_of = detail::take_survey<Iterator>(typename anatomy<Iterator>::parts{});

template <class Iterator, class... Parts>
constexpr survey take_survey(type_list<Parts...> /*parts*/) {
  constexpr nesting kind = nesting_of<Iterator>;
  if constexpr (kind != nesting::none) {
    survey all = (survey_of<Parts> + ... + survey{true, {}, of_functor<typename anatomy<Iterator>::functor>});
    all.is_readable &= kind != nesting::transform_output && kind != nesting::discard;
    if constexpr (kind == nesting::permutation) {
      all.computed.parts |= expression::indirection;
    } else if constexpr (kind == nesting::transform) {
      all.computed = all.computed + of_type<value_t<Iterator>>;
    }
    return all;
  } else if constexpr (is_computed<Iterator>) {
    using value = plain_t<argument_t<Iterator>>;
    return {true, {}, is_constant<Iterator> ? of_constant<value> : of_type<value>};
  } else if constexpr (is_plain_range<Iterator>) {
    using T = element_t<Iterator>;
    return {true, footprint_of<T*>, of_type<plain_t<T>>};
  } else {
    return {false, {}, {expression::unknown}};
  }
}

// An iterator travels in a kernel's parameters.
inline constexpr size_t max_nested_bytes = 512;

template <class Iterator>
inline constexpr bool is_nested_input =
    survey_of<Iterator>.is_readable && sizeof(Iterator) <= max_nested_bytes;

// Calls `visit(run)` for each contiguous iterator underneath.
template <direction Way, class Iterator>
struct leaves {
  THRUST_EXT_NO_EXEC_CHECK
  template <class Visit>
  THRUST_EXT_HOST_DEVICE static THRUST_EXT_ALWAYS_INLINE void each([[maybe_unused]] const Iterator& iterator,
                                                                   [[maybe_unused]] Visit& visit) {
    if constexpr (nesting_of<Iterator> != nesting::none) {
      each_part(iterator, visit, typename anatomy<Iterator>::parts{},
                std::make_index_sequence<anatomy<Iterator>::parts::size>{});
    } else if constexpr (is_array<Iterator>) {
      // A reverse iterator stands one past its element.
      visit(run<element_t<Iterator>, Way>{
          detail::raw_pointer(Way == direction::forward ? iterator : iterator - 1)});
    }
  }

 private:
  static constexpr direction inner_way =
      (nesting_of<Iterator> == nesting::reverse) == (Way == direction::forward) ? direction::backward
                                                                                : direction::forward;

  THRUST_EXT_NO_EXEC_CHECK
  template <class Visit, class... Parts, size_t... Index>
  THRUST_EXT_HOST_DEVICE static THRUST_EXT_ALWAYS_INLINE void each_part(
      [[maybe_unused]] const Iterator& iterator, [[maybe_unused]] Visit& visit, type_list<Parts...> /*parts*/,
      std::index_sequence<Index...> /*indices*/) {
    (leaves<inner_way, Parts>::each(anatomy<Iterator>::template part<Index>(iterator), visit), ...);
  }
};

// How stock reads an element: with Thrust's wrapped references made plain, or converted to the iterator's
// value type.
enum class read_as : std::uint8_t { reference, value };

template <class Iterator, read_as As>
struct nested_operand {
  using difference_type = size_t;
  static constexpr footprint memory = survey_of<Iterator>.memory;

  Iterator iterator;

  THRUST_EXT_NO_EXEC_CHECK
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE nested_operand operator+(difference_type count) const {
    return {iterator + static_cast<difference_t<Iterator>>(count)};
  }

  THRUST_EXT_ALWAYS_INLINE void operator++() { ++iterator; }
  THRUST_EXT_ALWAYS_INLINE void operator+=(difference_type count) {
    iterator += static_cast<difference_t<Iterator>>(count);
  }

  // The result may refer into this operand.
  THRUST_EXT_NO_EXEC_CHECK
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE decltype(auto) operator*() {
    using reference = decltype(*iterator);
    if constexpr (As == read_as::value &&
                  !std::is_same_v<plain_t<raw_reference_t<Iterator>>, value_t<Iterator>>) {
      value_t<Iterator> value = *iterator;
      return value;
    } else if constexpr (std::is_same_v<plain_t<raw_reference_t<Iterator>>, plain_t<reference>>) {
      return *iterator;
    } else {
      return thrust::raw_reference_cast(*iterator);
    }
  }

  THRUST_EXT_NO_EXEC_CHECK
  THRUST_EXT_HOST_DEVICE nested_operand<Iterator, read_as::reference> unconverted() const {
    return {iterator};
  }

  template <class Visit>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void for_each_run(Visit& visit) const {
    leaves<direction::forward, Iterator>::each(iterator, visit);
  }
};

template <class Iterator, read_as As>
inline constexpr expression of_type<nested_operand<Iterator, As>> = survey_of<Iterator>.computed;

template <class Iterator>
inline constexpr reason why_unreadable =
    nesting_of<Iterator> != nesting::none ? detail::unless(is_nested_input<Iterator>, reason::iterator)
    : is_computed<Iterator>               ? reason::none
                                          : why_not_plain<Iterator>;

template <>
inline constexpr reason why_not_plain<no_output> = reason::none;

// The range must not be empty.
THRUST_EXT_NO_EXEC_CHECK
template <read_as As = read_as::reference, class Iterator>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE auto operand_of(const Iterator& first) {
  if constexpr (nesting_of<Iterator> != nesting::none) {
    return nested_operand<Iterator, As>{first};
  } else if constexpr (is_computed<Iterator> || std::is_same_v<Iterator, no_output>) {
    return first;
  } else if constexpr (why_not_plain<Iterator> == reason::iterator) {
    return nested_operand<Iterator, As>{first};  // Only a call that mends stock runs on such an iterator.
  } else {
    return detail::raw_pointer(first);
  }
}

template <class Iterator, read_as As = read_as::reference>
using operand_t = decltype(detail::operand_of<As>(std::declval<Iterator>()));

// A nested operand is not dereferenced, which would compile its functor for the host.
template <class Operand>
constexpr expression find_of_operand() {
  if constexpr (is_nested<Operand>) {
    return of_type<Operand>;
  } else if constexpr (is_constant<Operand>) {
    return of_constant<plain_t<argument_t<Operand>>>;
  } else {
    return of_type<plain_t<argument_t<Operand>>>;
  }
}

template <class Operand>
inline constexpr expression of_operand = detail::find_of_operand<Operand>();

}  // namespace detail
THRUST_EXT_NAMESPACE_END
