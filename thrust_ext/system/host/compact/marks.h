// The first pass of a compaction, and of an algorithm by key: it marks elements, with a bit for each.
//
// The predicate is called once for each element, and no branch depends on its answer.
#pragma once

#include <thrust_ext/detail/folds.h>
#include <thrust_ext/system/host/blocks.h>
#include <thrust_ext/system/host/compact/masks.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// `length` is 1 to 64.
constexpr std::uint64_t low_bits(size_t length) {
  return UINT64_MAX >> (mask_bits - length);
}

THRUST_EXT_ALWAYS_INLINE std::uint64_t mask_of(const std::int32_t (&flags)[mask_bits]) {
#if THRUST_EXT_X86
  using four __attribute__((vector_size(16), aligned(4), may_alias)) = int;
  using sixteen __attribute__((vector_size(16))) = char;
  std::uint64_t mask = 0;
  host::unrolled<mask_bits / 16>([&](size_t part) {
    const auto* const from = reinterpret_cast<const four*>(flags) + 4 * part;
    const sixteen packed = __builtin_ia32_packsswb128(__builtin_ia32_packssdw128(from[0], from[1]),
                                                      __builtin_ia32_packssdw128(from[2], from[3]));
    mask |= static_cast<std::uint64_t>(__builtin_ia32_pmovmskb128(-packed)) << 16 * part;
  });
  return mask;
#else
  byte narrow[mask_bits];
  for (size_t i = 0; i != mask_bits; ++i) {
    narrow[i] = static_cast<byte>(flags[i]);
  }
  return host::mask_of(narrow);
#endif
}

template <passed_as What, class Op, class... In>
THRUST_EXT_ALWAYS_INLINE std::uint64_t mask_where(Op& op, size_t length, In... in) {
  // g++ vectorises more predicates if their answers are as wide as their arguments.
  std::conditional_t<widest_stored_bytes<In...> == 1 || widest_stored_bytes<In...> == 2, byte, std::int32_t>
      flags[mask_bits];
  if (length == mask_bits) {
    for (size_t i = 0; i != mask_bits; ++i) {
      flags[i] = predicate_call<bool, What>::at(op, i, in...);
    }
  } else {
    for (size_t i = 0; i != mask_bits; ++i) {
      flags[i] = i < length && predicate_call<bool, What>::at(op, i, in...);
    }
  }
  return host::mask_of(flags);
}

// A marker returns the marks of up to 64 elements. This one marks those for which the predicate is `Wanted`.
template <bool Wanted, passed_as What, class Op, class In>
struct marks_answers {
  Op op;
  In in;

  THRUST_EXT_ALWAYS_INLINE std::uint64_t operator()(size_t begin, size_t length) {
    const In from = detail::advanced(in, begin);
    host::prefetch_input<mask_bits>(from);
    const std::uint64_t mask = host::mask_where<What>(op, length, from);
    return Wanted ? mask : ~mask;
  }
};

// Marks the first of each group of equal keys. Stock's `unique` passes the later key first.
template <class Op, class In>
struct marks_firsts {
  Op are_equal;
  In keys;

  THRUST_EXT_ALWAYS_INLINE std::uint64_t operator()(size_t begin, size_t length) {
    const size_t skipped = begin == 0 ? 1 : 0;
    const In earlier = detail::advanced(keys, begin + skipped - 1);
    host::prefetch_input<mask_bits>(earlier);
    return ~(host::mask_where<passed_as::element>(are_equal, length - skipped, detail::advanced(earlier, 1),
                                                  earlier)
             << skipped);
  }
};

// Marks the last of each group. It looks only ahead, so the keys behind it may have been overwritten.
template <class Op, class In>
struct marks_lasts {
  Op are_equal;
  In keys;
  size_t count;

  THRUST_EXT_ALWAYS_INLINE std::uint64_t operator()(size_t begin, size_t length) {
    const In earlier = detail::advanced(keys, begin);
    host::prefetch_input<mask_bits>(earlier);
    return ~host::mask_where<passed_as::element>(are_equal, smaller(length, count - begin - 1), earlier,
                                                 detail::advanced(earlier, 1));
  }
};

// Gives out the marks of a range that has been marked whole.
struct marks_from_memory {
  const std::uint64_t* masks;

  std::uint64_t operator()(size_t begin, size_t /*length*/) const { return masks[begin / mask_bits]; }
};

template <class Executor, class Marker>
marks_from_memory mark_whole(const Marker& marker, size_t count, std::uint64_t* masks) {
  const block_cut cut = block_cut::of_length(
      count, detail::round_up(detail::ceil_div(count, host::blocks_for(Executor::threads())), mask_bits));
  host::for_blocks<Executor>(cut, [=](size_t /*block*/, size_t begin, size_t end) {
    host::run_flat([&] {
      Marker own = marker;
      for (size_t at = begin; at < end; at += mask_bits) {
        masks[at / mask_bits] = own(at, smaller(mask_bits, end - at));
      }
    });
  });
  return {masks};
}

// An algorithm of two passes takes a long range in laps, so that the second finds its elements in the
// cache. A long compaction has longer laps.
inline constexpr size_t marked_lap_elements = 512 * kib;
inline constexpr size_t long_lap_elements = 2 * mib;

constexpr size_t compaction_lap_elements(size_t count) {
  return count >= 2 * long_lap_elements ? long_lap_elements : marked_lap_elements;
}

// Takes a range one lap at a time. Indices count from the start of the lap.
class marked_lap {
 public:
  // NOLINTNEXTLINE(*-member-init): a lap sets the counts that it uses.
  marked_lap(size_t count, size_t threads, bool is_cheap, size_t longest = marked_lap_elements)
      : own_masks_(ceil_div(smaller(count, longest), mask_bits)),
        masks_(own_masks_.data()),
        longest_(longest),
        count_(count),
        max_blocks_(is_cheap && count <= max_unshared_elements ? 1 : blocks_for(threads)),
        least_length_(is_cheap ? min_block_elements : mask_bits) {
    marks_before_[0] = 0;
  }
  marked_lap(const marked_lap&) = delete;
  marked_lap& operator=(const marked_lap&) = delete;

  // Goes on to the next lap, if there is one.
  bool next() {
    marks_before_[0] = marks_before_[cut_.blocks];
    start_ += cut_.count;
    const size_t length = smaller(count_ - start_, longest_);
    cut_ = block_cut::of_length(length,
                                round_up(larger(least_length_, ceil_div(length, max_blocks_)), mask_bits));
    return length != 0;
  }

  // Marks the lap. The thread that has marked a block then calls `then(block, begin, end)`.
  template <class Executor, bool IsKnown, class Marker, class Then>
  void mark(const Marker& marker, const Then& then) {
    host::for_blocks<Executor>(cut_, [this, marker, then](size_t block, size_t begin, size_t end) {
      host::run_loop<IsKnown>([&] { marks_before_[block + 1] = mark_block(marker, start_, begin, end); });
      then(block, begin, end);
    });
    for (size_t block = 0; block != cut_.blocks; ++block) {
      marks_before_[block + 1] += marks_before_[block];
    }
  }

  template <class Executor, bool IsKnown, class Marker>
  void mark(const Marker& marker) {
    mark<Executor, IsKnown>(marker, [](size_t /*block*/, size_t /*begin*/, size_t /*end*/) {});
  }

  size_t start() const { return start_; }
  const block_cut& cut() const { return cut_; }
  size_t most_blocks() const { return max_blocks_; }

  // How many marks come before a block, in this lap and all earlier ones.
  size_t before(size_t block) const { return marks_before_[block]; }

  // The marks of the 64 elements from `index` on.
  std::uint64_t mask_at(size_t index) const { return masks_[index / mask_bits]; }

  // The index after a block's last mark, or `begin` if it has none.
  size_t after_last_mark(size_t begin, size_t end) const {
    for (size_t index = round_up(end, mask_bits); index != begin; index -= mask_bits) {
      if (const std::uint64_t mask = masks_[index / mask_bits - 1]; mask != 0) {
        return index - static_cast<size_t>(__builtin_clzll(mask));
      }
    }
    return begin;
  }

 private:
  template <class Marker>
  THRUST_EXT_ALWAYS_INLINE size_t mark_block(Marker marker, size_t start, size_t begin, size_t end) {
    size_t marks = 0;
    for (; begin < end; begin += mask_bits) {
      const size_t length = smaller(mask_bits, end - begin);
      const std::uint64_t mask = marker(start + begin, length) & low_bits(length);
      masks_[begin / mask_bits] = mask;
      marks += static_cast<size_t>(__builtin_popcountll(mask));
    }
    return marks;
  }

  block_values<std::uint64_t> own_masks_;
  std::uint64_t* masks_;
  size_t longest_;
  size_t count_;
  size_t max_blocks_;
  size_t least_length_;
  size_t start_ = 0;
  block_cut cut_{};
  alignas(2 * line_bytes) size_t marks_before_[max_blocks + 1];
};

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
