// Which maps tiles make faster than stock's kernels, and from what size.
#pragma once

#include <thrust_ext/detail/outputs.h>
#include <thrust_ext/system/cuda/tuning.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cuda {

enum class gain : std::uint8_t {
  never,
  // As soon as each resident lane has a round of work.
  early,
  // Stock's kernel has blocks of two elements a lane. Until a range is large, those share out a heavy functor
  // more evenly, and wider elements that the cache holds come as fast without tiles.
  late,
};

inline constexpr size_t min_late_lane_elements = 64;

// The first cache must hold the tiles of all resident warps.
inline constexpr size_t max_nested_element_bytes = 8;
inline constexpr size_t max_unknown_zip_bytes = 6;

constexpr gain gain_if(bool gains, gain from = gain::early) {
  return gains ? from : gain::never;
}

constexpr gain early_if(bool is_early) {
  return is_early ? gain::early : gain::late;
}

template <class Traits>
inline constexpr bool stock_widens = (stock_widens_proclaimed_functors && Traits::proclaims_copyable) ||
                                     (stock_widens_generators && Traits::is_generator);

// Whether stock has a wide path for this functor, which fills the bandwidth too.
template <class Traits, class Out, class... In>
constexpr bool stock_is_wide() {
  // It does not see through a zip or an index.
  const bool has_words = stock_widens<Traits> && ((!is_indirect<In> && footprint_of<In>.runs <= 1) && ...) &&
                         (std::is_pointer_v<Out> || Traits::has_stored_input);
  const bool has_bulk_copies = stock_fetches_in_bulk && Traits::proclaims_copyable &&
                               Traits::has_stored_input && (std::is_pointer_v<In> && ...) &&
                               footprint_of<Out>.bytes <= 4;
  return !is_selection<Out> && (has_words || has_bulk_copies);
}

template <class Traits, class Out, class... In>
constexpr gain gain_of_map() {
  constexpr footprint out = footprint_of<Out>;
  constexpr footprint in = (footprint_of<In> + ... + footprint{});
  constexpr footprint all = out + in;
  constexpr bool has_nested_input = (is_nested<In> || ...);
  constexpr bool is_narrow = all.widest_bytes <= 2 && all.bytes <= max_nested_element_bytes;

  if constexpr (std::is_same_v<Out, no_output>) {
    // Every run is fetched, even one that the functor only writes.
    return cuda::gain_if(
        in.runs != 0 && in.indirect_bytes == 0 && (in.bytes <= 2 || (in.widest_bytes == 1 && in.runs <= 4)),
        gain::late);
  } else if constexpr (!is_bufferable<Out>) {
    return gain::never;  // A scatter gains a fifth on bytes, and loses a tenth if it transposes them.
  } else if constexpr (in.indirect_bytes != 0) {
    return cuda::gain_if(std::is_pointer_v<Out> && sizeof...(In) == 1 && in.runs == 1 && in.bytes <= 8 &&
                         larger(in.indirect_bytes, out.bytes) <= 4);
  } else if constexpr (!Traits::is_fetched_on_stock && is_nested<Out>) {
    // A swap. Newer stock has a wide one for two plain ranges.
    return cuda::gain_if(has_nested_input || !stock_widens_proclaimed_functors || all.widest_bytes == 1,
                         cuda::early_if(all.widest_bytes == 1));
  } else if constexpr (!Traits::is_fetched_on_stock) {
    return cuda::gain_if(is_narrow, cuda::early_if(Traits::is_known));
  } else if constexpr (has_nested_input) {
    // Newer stock copies a zip in short steps, whatever its elements.
    const bool copies_zips = stock_widens<Traits> && in.runs == 2 && out.runs == 2 && all.widest_bytes <= 8;
    const bool is_small = out.bytes <= 4 && cuda::are_too_narrow_for_stock(out.bytes, in.bytes);
    // An unknown functor may look at only one part of a zip, and stock then fetches no other.
    const bool may_waste_too_much = !Traits::is_known && in.runs > 1 && all.bytes > max_unknown_zip_bytes;
    return cuda::gain_if((is_narrow || is_small || copies_zips) && !may_waste_too_much,
                         cuda::early_if(Traits::is_known || in.runs == 1 || in.widest_bytes == 1));
  } else if constexpr (is_nested<Out>) {
    return cuda::gain_if(in.runs == 0
                             ? is_narrow && out.widest_bytes <= (stock_widens_generators ? 2 : 1)
                             : out.bytes <= 4 && cuda::are_too_narrow_for_stock(out.bytes, in.bytes));
  } else {
    const bool is_stored_in_parts = in.bytes != 0 && out.bytes >= min_struct_bytes &&
                                    out.bytes >= min_struct_stores * alignof(std::remove_pointer_t<Out>) &&
                                    cuda::fits_tile(out.bytes, in.bytes);
    return cuda::gain_if(is_stored_in_parts || cuda::are_too_narrow_for_stock(out.bytes, in.bytes));
  }
}

template <class Traits, class Out, class... In>
inline constexpr gain gain_of = cuda::gain_of_map<Traits, Out, In...>();

template <class Traits, class Out, class Stencil, class... In>
constexpr gain gain_of_selection() {
  constexpr footprint all = footprint_of<Out> + (footprint_of<In> + ... + footprint_of<Stencil>);
  // Wider elements, gathers and scatters can lose to stock.
  return cuda::gain_if(stored_bytes<Stencil> != 0 && all.indirect_bytes == 0 &&
                           all.bytes <= 2 * max_nested_element_bytes && all.widest_bytes <= 2,
                       cuda::early_if(Traits::is_known && all.widest_bytes == 1));
}

template <class Traits, class Out, class Stencil, class Predicate, class... In>
inline constexpr gain gain_of<Traits, selection<Out, Stencil, Predicate>, In...> =
    cuda::gain_of_selection<Traits, Out, Stencil, In...>();

}  // namespace detail::cuda
THRUST_EXT_NAMESPACE_END
