// Transforms contiguous ranges on the host: which loop is safe for a functor, and which is fastest.
#pragma once

#include <thrust_ext/detail/trace.h>
#include <thrust_ext/system/cpp/map_loops.h>
#include <thrust_ext/system/cpp/sequential.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

template <class T>
inline constexpr bool may_hold_pointer = !is_number<T> && !std::is_enum_v<T> && alignof(T) >= alignof(void*);

// State, an argument's address or a pointer in an argument could each lead to the output. Without them,
// only a global can.
template <class Op, class... Arguments>
inline constexpr bool is_self_contained =
    is_pure<Op, Arguments...> || (std::is_empty_v<Op> && ignores_addresses<Op, Arguments...> &&
                                  !(may_hold_pointer<plain_t<Arguments>> || ...));

// Whether the functor may run before the results of earlier elements are stored.
template <class Threads, class Op, class... Arguments>
inline constexpr bool may_run_ahead =
    std::is_same_v<Threads, strict_order>     ? is_pure<Op, Arguments...>
    : std::is_same_v<Threads, calling_thread> ? is_self_contained<Op, Arguments...>
                                              : true;

template <class Threads, class T, class Op, class... Arguments>
constexpr bool may_vectorize() {
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__)
  return false;  // These let vector code round differently from scalar code.
#else
  if constexpr (sizeof(T) <= line_bytes && may_run_ahead<Threads, Op, Arguments...> &&
                is_callable<void, Op, Arguments...>) {
    return assigns_as_bytes<T, call_result_t<Op, Arguments...>>;
  } else {
    return false;
  }
#endif
}

template <class Threads, class T, class Op, class... Sources>
auto serves_transform(host_system<Threads>, T*, type_list<Op, Sources...>)
    -> std::bool_constant<may_vectorize<Threads, T, Op, argument_t<Sources>...>()>;

template <class T, class Source>
bool is_in_place([[maybe_unused]] const T* out, [[maybe_unused]] const Source& source) {
  if constexpr (stored_bytes<Source> == sizeof(T)) {
    return address_of(source) == address_of(out);
  } else {
    return false;
  }
}

template <class T, class Source>
bool overlaps_partly([[maybe_unused]] const T* out, [[maybe_unused]] size_t count,
                     [[maybe_unused]] const Source& source) {
  if constexpr (stored_bytes<Source> != 0) {
    return address_of(source) < address_of(out + count) && address_of(out) < address_of(source + count) &&
           !is_in_place(out, source);
  } else {
    return false;
  }
}

// AVX2 converts no 64-bit integer to floating point, so the compiler must see that the index fits 31 bits.
struct narrow_index_source {
  static constexpr size_t end = size_t{1} << 31;

  std::ptrdiff_t operator[](size_t index) const { return static_cast<std::int32_t>(index) & INT32_MAX; }
};

template <class T, class Source>
inline constexpr bool narrows_index =
    std::is_floating_point_v<T> &&
    (std::is_same_v<Source, index_source> || std::is_same_v<Source, narrow_index_source>);

template <class T, class Source>
auto wide_source(const Source& source) {
  if constexpr (narrows_index<T, Source>) {
    return narrow_index_source{};
  } else {
    return source;
  }
}

// Without an input in memory, stock's loop is as fast in the cache or faster: a constant becomes a memset,
// and vectors are slow to compute with 64-bit integers.
template <class T, class Op, class... Sources>
inline constexpr bool gains_in_cache = is_self_contained<Op, argument_t<Sources>...> &&
                                       (((stored_bytes<Sources> != 0 || narrows_index<T, Sources>) || ...) ||
                                        (sizeof...(Sources) != 0 && std::is_integral_v<T> && sizeof(T) < 8));

// Returns whether it could. The usual in-place call, on the first input, has a loop of its own.
template <class T, class Op, class First, class... Others>
THRUST_EXT_ALWAYS_INLINE bool try_direct(T* out, size_t begin, size_t groups, Op& op, First first,
                                         Others... others) {
  if ((is_in_place(out, others) || ...)) {
    return false;
  }
  if (!is_in_place(out, first)) {
    transform_direct(out, begin, groups, op, first, others...);
    return true;
  }
  if constexpr (std::is_same_v<First, T*> || std::is_same_v<First, const T*>) {
    transform_direct(out, begin, groups, op, output_source<std::remove_pointer_t<First>>{}, others...);
    return true;
  }
  return false;
}

// Does as much of [begin, end) as makes whole groups or chunks, and returns where it stopped.
template <class T, class Op, class... Sources>
THRUST_EXT_ALWAYS_INLINE size_t transform_body(store_kind kind, T* out, size_t begin, size_t end, Op& op,
                                               Sources... sources) {
  if constexpr (gains_in_cache<T, Op, Sources...>) {
    if (const size_t groups = (end - begin) / group_elements<T>;
        !leaves_cache(kind) && try_direct(out, begin, groups, op, sources...)) {
      return begin + groups * group_elements<T>;
    }
  }
  // Elements that are less aligned than their size may never start on a line.
  const bool is_aligned = address_of(out + begin) % line_bytes == 0;
  const size_t chunks = (end - begin) / chunk_elements<T>;
  transform_buffered(is_aligned ? kind : store_kind::cached, out, begin, chunks, op, sources...);
  return begin + chunks * chunk_elements<T>;
}

// Does the head and the body, and returns where the tail starts. The caller fences the stores.
template <class T, class Op, class... Sources>
__attribute__((noinline)) size_t transform_up_to_tail(store_kind kind, T* out, size_t begin, size_t end,
                                                      Op op, Sources... sources) {
  // Aligning a short run costs more in narrow steps than it saves.
  const bool is_short = (end - begin) * sizeof(T) < page_bytes && !leaves_cache(kind);
  const size_t body =
      is_short ? begin
               : smaller(end, begin + elements_to_boundary<sizeof(T)>(address_of(out + begin), line_bytes));
  transform_narrow(out, begin, body, op, sources...);
  return transform_body(kind, out, body, end, op, sources...);
}

template <class T, class Op, class... Sources>
bool gains_from_wide(store_kind kind) {
  return (gains_in_cache<T, Op, Sources...> || leaves_cache(kind)) && runs_vector_code();
}

// In place, each line is in the cache already, so streaming it saves no read.
template <class Threads, class T, class... Sources>
store_kind choose_transform_stores(const T* out, size_t count, const Sources&... sources) {
  const size_t bytes = count * sizeof(T);
  const size_t input_bytes = count * (stored_bytes<Sources> + ... + 0);
  return this_processor().holds(bytes + input_bytes, 1) || (is_in_place(out, sources) || ...)
             ? store_kind::cached
             : choose_stores(out, bytes, Threads::count(bytes), input_bytes);
}

template <class Threads, class Policy, class T, class Op, class... Sources>
THRUST_EXT_ALWAYS_INLINE void transform_on(host_system<Threads> /*system*/, const char* algorithm,
                                           Policy& /*policy*/, T* out, size_t count, Op& op,
                                           const Sources&... sources) {
  const size_t grain = Threads::grain(count, sizeof(T), is_pure<Op, argument_t<Sources>...>);
  store_kind kind = store_kind::cached;
  bool is_wide = false;
  if (!(overlaps_partly(out, count, sources) || ...)) {
    if (smaller(count, grain) > chunk_elements<T>) {
      kind = choose_transform_stores<Threads>(out, count, sources...);
      is_wide = gains_from_wide<T, Op, Sources...>(kind);
    }
    trace(algorithm, Threads::name, count * sizeof(T), is_wide ? name_of(kind) : "narrow");
  }
  Threads::split_on_demand(count, grain, [=](size_t begin, size_t end) {
    Op own_op = op;
    const size_t wide_end = (narrows_index<T, Sources> || ...) ? smaller(end, narrow_index_source::end) : end;
    if (is_wide && begin < wide_end) {
      const store_fence fence(kind);
      begin = transform_up_to_tail(kind, out, begin, wide_end, own_op, wide_source<T>(sources)...);
    }
    transform_narrow(out, begin, end, own_op, sources...);
  });
}

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
