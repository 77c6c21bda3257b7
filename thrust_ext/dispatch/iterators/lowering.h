// Which iterators our loops can use, and as what operand.
//
// The operand of a nested iterator keeps the iterator, so each element is what stock would get from it. It
// tells a system which runs of memory lie underneath.
#pragma once

#include <thrust_ext/detail/operands.h>
#include <thrust_ext/dispatch/iterators/anatomy.h>
#include <thrust_ext/dispatch/iterators/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace detail {
template <typename>
class normal_iterator;
}  // namespace detail
THRUST_NAMESPACE_END

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Makes a contiguous iterator of the type `Leaf` at another address.
template <class Leaf>
struct leaf_maker : std::is_constructible<Leaf, element_t<Leaf>*> {
  THRUST_EXT_NO_EXEC_CHECK
  THRUST_EXT_HOST_DEVICE static Leaf at(element_t<Leaf>* address) { return Leaf(address); }
};

template <class Pointer>
struct leaf_maker<thrust::detail::normal_iterator<Pointer>> : leaf_maker<Pointer> {
  THRUST_EXT_HOST_DEVICE static auto at(element_t<Pointer>* address) {
    return thrust::detail::normal_iterator<Pointer>(leaf_maker<Pointer>::at(address));
  }
};

// What holds for an iterator and all that it is built on.
struct survey {
  bool is_readable = false;
  // Assigning to it overwrites one number in each run, so the runs may be moved to a buffer meanwhile.
  bool is_stageable = false;
  footprint memory;
  expression computed;

  constexpr survey operator+(survey other) const {
    return {is_readable && other.is_readable, is_stageable && other.is_stageable, memory + other.memory,
            computed + other.computed};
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
    survey all =
        (survey_of<Parts> + ... + survey{true, true, {}, of_functor<typename anatomy<Iterator>::functor>});
    all.is_readable &= kind != nesting::transform_output && kind != nesting::discard;
    all.is_stageable &= kind != nesting::transform && kind != nesting::permutation;
    if constexpr (kind == nesting::permutation) {
      // With computed indices there is nothing to fetch ahead.
      all.is_readable &= all.memory.runs != 0;
      all.memory.indirect_bytes = sizeof(value_t<Iterator>);
      all.computed.parts |= expression::indirection;
    } else if constexpr (kind == nesting::transform) {
      all.computed = all.computed + of_type<value_t<Iterator>>;
    }
    return all;
  } else if constexpr (is_computed<Iterator>) {
    using value = plain_t<argument_t<Iterator>>;
    return {true, false, {}, is_constant<Iterator> ? of_constant<value> : of_type<value>};
  } else if constexpr (is_plain_range<Iterator>) {
    using T = element_t<Iterator>;
    return {true, is_number<T> && !std::is_const_v<T> && leaf_maker<Iterator>::value, footprint_of<T*>,
            of_type<plain_t<T>>};
  } else {
    return {false, false, {}, {expression::unknown}};
  }
}

// A kernel's parameters hold up to two copies of an iterator, where stock's hold one.
inline constexpr size_t max_nested_bytes = 512;

template <class Iterator>
inline constexpr bool is_nested_input =
    survey_of<Iterator>.is_readable && sizeof(Iterator) <= max_nested_bytes;

template <class Iterator>
inline constexpr bool is_nested_output =
    (nesting_of<Iterator> == nesting::permutation ? survey_of<Iterator>.is_readable
                                                  : survey_of<Iterator>.is_stageable) &&
    sizeof(Iterator) <= max_nested_bytes;

// Calls `visit(leaf, run)` for each contiguous iterator underneath.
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
      visit(iterator, run<element_t<Iterator>, Way>{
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

// How stock hands an element on: as the iterator gives it, with Thrust's wrapped references made plain, or
// converted to the iterator's value type.
enum class handed : std::uint8_t { as_is, raw, value };

template <class Iterator, handed As>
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
    if constexpr (As == handed::value &&
                  !std::is_same_v<plain_t<raw_reference_t<Iterator>>, value_t<Iterator>>) {
      value_t<Iterator> value = *iterator;
      return value;
    } else if constexpr (As == handed::as_is ||
                         std::is_same_v<plain_t<raw_reference_t<Iterator>>, plain_t<reference>>) {
      return *iterator;
    } else {
      return thrust::raw_reference_cast(*iterator);
    }
  }

  THRUST_EXT_NO_EXEC_CHECK
  THRUST_EXT_HOST_DEVICE nested_operand<Iterator, handed::raw> unconverted() const { return {iterator}; }

  template <class Visit>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void for_each_run(Visit& visit) const {
    run_visitor<Visit> visitor{visit};
    leaves<direction::forward, Iterator>::each(iterator, visitor);
  }

  THRUST_EXT_NO_EXEC_CHECK
  template <class Place>
  THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE nested_operand moved_to(Place place) const {
    nested_operand moved = *this;
    leaf_mover<Place> mover{place};
    leaves<direction::forward, Iterator>::each(moved.iterator, mover);
    return moved;
  }

 private:
  template <class Visit>
  struct run_visitor {
    Visit& visit;

    THRUST_EXT_NO_EXEC_CHECK
    template <class Leaf, class Run>
    THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void operator()(const Leaf& /*leaf*/, Run each) const {
      visit(each);
    }
  };

  // Nested iterators hide their functors, so one cannot be built anew at another address. This changes the
  // parts of a copy in place.
  template <class Place>
  struct leaf_mover {
    Place& place;

    THRUST_EXT_NO_EXEC_CHECK
    template <class Leaf, class Run>
    THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE void operator()(const Leaf& leaf, Run each) const {
      const_cast<Leaf&>(leaf) =
          leaf_maker<Leaf>::at(place(each).first + (Run::way == direction::forward ? 0 : 1));
    }
  };
};

template <class Iterator, handed As>
inline constexpr expression of_type<nested_operand<Iterator, As>> = survey_of<Iterator>.computed;

template <class Iterator>
inline constexpr reason why_unreadable =
    nesting_of<Iterator> != nesting::none ? detail::unless(is_nested_input<Iterator>, reason::iterator)
    : is_computed<Iterator>               ? reason::none
                                          : why_not_plain<Iterator>;

template <class Iterator>
inline constexpr reason why_unwritable =
    nesting_of<Iterator> != nesting::none ? detail::unless(is_nested_output<Iterator>, reason::iterator)
                                          : why_not_plain<Iterator>;

template <>
inline constexpr reason why_unwritable<no_output> = reason::none;

template <class Output, class Stencil, class Predicate>
inline constexpr reason why_unwritable<selection<Output, Stencil, Predicate>> =
    detail::first_of(why_unwritable<Output>, why_unreadable<Stencil>);

template <class Iterator>
inline constexpr reason why_unknown =
    why_unwritable<Iterator> == reason::none ? reason::none : why_unreadable<Iterator>;

// The range must not be empty.
THRUST_EXT_NO_EXEC_CHECK
template <handed As = handed::raw, class Iterator>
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

template <class Iterator, handed As = handed::raw>
using operand_t = decltype(detail::operand_of<As>(std::declval<Iterator>()));

template <class System, class Output>
THRUST_EXT_ALWAYS_INLINE auto output_of(const Output& first) {
  return detail::operand_of<(System::is_cuda ? handed::as_is : handed::raw)>(first);
}

template <class System, class Output, class Stencil, class Predicate>
auto output_of(const selection<Output, Stencil, Predicate>& target) {
  using out = decltype(detail::output_of<System>(target.out));
  return selection<out, operand_t<Stencil>, Predicate>{detail::output_of<System>(target.out),
                                                       detail::operand_of(target.stencil), target.predicate};
}

template <class System, class Output>
using output_t = decltype(detail::output_of<System>(std::declval<Output>()));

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

template <class Out, class Stencil, class Predicate>
inline constexpr expression of_type<selection<Out, Stencil, Predicate>> =
    of_type<std::remove_pointer_t<Out>> + of_operand<Stencil> + of_functor<Predicate>;

}  // namespace detail
THRUST_EXT_NAMESPACE_END
