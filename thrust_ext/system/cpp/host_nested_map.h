// The map on the host, where the output is not a pointer. Only the parallel systems take one.
#pragma once

#include <thrust_ext/system/cpp/host_map.h>
#include <thrust_ext/system/cpp/nested_loops.h>
#include <thrust_ext/system/cpp/select_loop.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {
namespace cpp {

template <class Out>
struct stencil_traits {
  static constexpr size_t bytes = 0;
  static constexpr bool has_indirect_output = false;
  static constexpr bool suits_masks = false;
  static constexpr bool is_const_callable = true;
};

template <class Out, class Stencil, class Predicate>
struct stencil_traits<selection<Out, Stencil, Predicate>> {
  static constexpr size_t bytes = stored_bytes<Stencil>;
  static constexpr bool has_indirect_output = is_indirect<Out>;
  static constexpr size_t element_bytes =
      is_indirect<Out> ? footprint_of<Out>.indirect_bytes : widest_stored_bytes<Out>;
  static constexpr bool suits_masks =
      bytes != 0 && detail::larger(element_bytes, widest_stored_bytes<Stencil>) <= max_selected_bytes;
  static constexpr bool is_const_callable = is_callable<void, const Predicate, argument_t<Stencil>>;
};

template <class Work>
THRUST_EXT_FLAT_CODE void run_flat(Work work) {
  work();
}

}  // namespace cpp

template <class Executor, class Traits, class Out, class... In>
struct mapper<cpp::host_system<Executor>, Traits, Out, In...> {
  using stencil = cpp::stencil_traits<Out>;

  // A loop with no output is stock's own. Where its threads share the iterators, though, it reads them again
  // after each byte that the functor stores.
  static constexpr bool visits_bytes = std::is_same_v<Out, no_output> && Executor::stock_shares_functor &&
                                       widest_stored_bytes<In...> == 1 && total_stored_bytes<In...> > 1;
  static constexpr bool suits_elements =
      stencil::suits_masks || (is_bufferable<Out> && !(is_indirect<In> || ...)) || visits_bytes;
  static constexpr bool suits_functor = cpp::rounds_as_stock<Traits> && Traits::may_test_ahead &&
                                        (Traits::is_known || !Executor::stock_shares_functor ||
                                         (Traits::is_const_callable() && stencil::is_const_callable));
  static constexpr bool takes_every_size = false;

  template <class Policy, class Op>
  static bool try_map(const char* algorithm, Policy& /*policy*/, const Out& out, size_t count, Op& op,
                      const In&... in) {
    cpp::store_kind kind = cpp::store_kind::cached;
    if constexpr (is_bufferable<Out>) {
      if (!detail::may_buffer<Op>(out, count, in...)) {
        detail::blame(reason::iterator);
        return false;
      }
      if (!std::is_base_of_v<works_in_place, Op>) {
        detail::for_each_run(out, [&](auto each) {
          kind = cpp::choose_stores<Executor>(each.lowest(count), count * sizeof(*each.first),
                                              count * stored_bytes<Out>);
        });
      }
    }
    if (!gains(count, kind) || !cpp::may_reorder<Executor, Traits>()) {
      return false;
    }

    detail::trace(algorithm, Executor::name, count * traced_bytes<Out, In...>, cpp::name_of(kind));
    const auto work = [=](size_t begin, size_t end) {
      const cpp::store_fence fence(kind);
      const auto loop = [&] {
        map_part(kind, detail::advanced(out, begin), end - begin, op, detail::advanced(in, begin)...);
      };
      if constexpr (Traits::is_known) {
        cpp::run_vectorized(loop);
      } else {
        cpp::run_flat(loop);
      }
    };
    Executor::split(
        count, cpp::map_grain<Traits, moved_bytes>, work,
        Traits::is_known && cpp::leaves_cache(kind) ? cpp::placement::free : cpp::placement::as_stock);
    return true;
  }

 private:
  static constexpr size_t moved_bytes =
      detail::larger(1, traced_bytes<Out> + stencil::bytes + total_stored_bytes<In...>);

  static bool gains(size_t count, [[maybe_unused]] cpp::store_kind kind) {
    constexpr bool follows_indices = stencil::has_indirect_output || (is_indirect<In> || ...);
    if constexpr (is_selection<Out> && (follows_indices || !Traits::is_cheap)) {
      // Asking for the number of threads takes longer than a small call does.
      const cpp::processor& host = cpp::this_processor();
      if (count < cpp::min_unknown_loop_elements && host.holds(count * moved_bytes, 1)) {
        return false;
      }
      // In the cache, masks lose to stock's loop on indices that lie far apart.
      const size_t threads = Executor::threads();
      return !host.holds(count * moved_bytes, threads) ||
             (!follows_indices && count >= threads * cpp::min_unknown_selections_per_thread);
    } else if constexpr (is_bufferable<Out>) {
      return Traits::is_cheap || cpp::leaves_cache(kind);
    } else {
      return Traits::is_cheap || count >= cpp::min_unknown_loop_elements;
    }
  }

  template <class Op>
  static THRUST_EXT_ALWAYS_INLINE void map_part([[maybe_unused]] cpp::store_kind kind, Out out, size_t count,
                                                Op op, In... in) {
    if constexpr (is_selection<Out>) {
      cpp::map_selected(out, count, op, in...);
    } else if constexpr (std::is_base_of_v<works_in_place, Op>) {
      cpp::map_in_place(out, count, op, in...);
    } else if constexpr (is_bufferable<Out>) {
      cpp::map_through_run_buffers<Traits::is_known && sizeof...(In) == 0>(kind, out, count, op, in...);
    } else {
      size_t done = 0;
      cpp::map_elements(out, count, done, op, in...);
    }
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
