// Scans and reductions by key on the host. A group is a sequence of equal keys, and its last element is
// marked.
//
// A block sums the group that is open at its end, which is the next block's carry. Only a group that covers a
// whole block needs more. Where regrouping its terms would change the bits, the calling thread sums it in
// order.
#pragma once

#include <thrust_ext/system/host/compact/compact.h>
#include <thrust_ext/system/host/scan/scan.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// What a plain sum starts from. Other sums have no such number.
template <class Adder, class T>
auto plain_start([[maybe_unused]] const T* from) {
  if constexpr (Adder::is_plain_sum) {
    return from != nullptr ? *from : T{0};
  } else {
    return 0;
  }
}

template <scan_kind Kind, class Adder, class In, class Out, class T = typename Adder::sum>
THRUST_EXT_FLAT_CODE void scan_groups(const marked_lap& lap, size_t begin, size_t end, Adder adder,
                                      const T* carry, std::optional<T> init, In in, Out out) {
  [[maybe_unused]] const auto restart = host::plain_start<Adder>(host::pointer_to(init));
  T total = carry != nullptr ? *carry : detail::converted<T>(*in);
  if constexpr (Adder::is_plain_sum) {
    total = host::plain_start<Adder>(carry);
  }
  [[maybe_unused]] bool is_first = carry == nullptr;
  for (; begin < end; begin += mask_bits) {
    std::uint64_t mask = lap.mask_at(begin);
    for (size_t left = smaller(mask_bits, end - begin); left != 0;
         --left, mask >>= 1U, static_cast<void>(++in), ++out) {
      if constexpr (Adder::is_plain_sum) {
        using bits = std::make_unsigned_t<T>;
        const auto next = static_cast<bits>(static_cast<bits>(total) + static_cast<bits>(*in));
        detail::assign(*out, Kind == scan_kind::inclusive ? static_cast<T>(next) : total);
        const auto goes_on = static_cast<bits>((mask & 1U) - 1);
        total = static_cast<T>((next & goes_on) | (static_cast<bits>(restart) & ~goes_on));
      } else if constexpr (Kind == scan_kind::inclusive) {
        total = is_first ? detail::converted<T>(*in) : adder.add(total, *in);
        detail::assign(*out, total);
        is_first = (mask & 1U) != 0;
      } else {
        T next = adder.add(total, *in);
        detail::assign(*out, total);
        total = (mask & 1U) != 0 ? *init : next;
      }
    }
  }
}

// Writes the sum of each group from `begin` to `end`, where one ends, and the key of the group after it.
// `keys_left` is how far the range goes on from the lap's start.
template <class Adder, class Keys, class In, class KeysOut, class Out, class T = typename Adder::sum>
THRUST_EXT_ALWAYS_INLINE void reduce_groups(const marked_lap& lap, size_t begin, size_t end, size_t keys_left,
                                            Adder adder, const T* carry, Keys keys, In in, KeysOut keys_out,
                                            Out out) {
  const auto close_group = [&](size_t next, const T& sum) {
    detail::assign(*out, sum);
    ++out;
    if (next != keys_left) {
      ++keys_out;
      detail::assign(*keys_out, *detail::advanced(keys, next));
    }
  };
  [[maybe_unused]] auto open = host::plain_start<Adder>(carry);
  for (size_t first = begin; begin < end; begin += mask_bits) {
    std::uint64_t mask = lap.mask_at(begin);
    In from = detail::advanced(in, begin);
    if (mask == UINT64_MAX && first == begin && carry == nullptr && begin + mask_bits != keys_left) {
      // Groups of one element are only copied.
      for (size_t i = 0; i != mask_bits; ++i, static_cast<void>(++from), ++out) {
        detail::assign(*out, detail::converted<T>(*from));
      }
      host::copy_elements(detail::advanced(keys, begin + 1), mask_bits, detail::advanced(keys_out, 1));
      keys_out += mask_bits;
      first += mask_bits;
    } else if constexpr (Adder::is_plain_sum) {
      // A group's sum is the difference of two running sums, so no loop has a group's length.
      using bits = std::make_unsigned_t<T>;
      auto total = static_cast<bits>(open);
      bits closed = 0;
      if (mask == 0) {
        host::prefetch_input<mask_bits>(from);
        for (size_t i = 0; i != mask_bits; ++i, ++from) {
          total = static_cast<bits>(total + static_cast<bits>(*from));
        }
      } else {
        bits running[mask_bits];
        for (size_t i = 0, length = smaller(mask_bits, end - begin); i != length; ++i, ++from) {
          running[i] = total = static_cast<bits>(total + static_cast<bits>(*from));
        }
        for (carry = nullptr; mask != 0; mask &= mask - 1) {
          first = begin + first_mark(mask) + 1;
          const bits before = std::exchange(closed, running[first_mark(mask)]);
          close_group(first, static_cast<T>(closed - before));
        }
      }
      open = static_cast<T>(total - closed);
    } else {
      for (; mask != 0; mask &= mask - 1) {
        const size_t next = begin + first_mark(mask) + 1;
        close_group(next,
                    adder.fold(std::exchange(carry, nullptr), detail::advanced(in, first), next - first));
        first = next;
      }
    }
  }
}

// Takes the laps in order, and finds the carry into each block.
template <class Call, bool Regroups, class Adder, class T = typename Adder::sum>
class group_carries {
 public:
  // Each group starts from `init`, if there is one.
  group_carries(const marked_lap& lap, const Adder& adder, const std::optional<T>& init)
      : values_(lap.most_blocks()), adder_(adder), init_(init), carry_(init) {}

  // Marks the lap, whose terms start at `in`.
  template <class Marker, class In>
  const std::optional<T>* find(marked_lap& lap, const Marker& marker, In in) {
    std::optional<T>* const sums = values_.data();
    lap.mark<typename Call::executor, Call::functor.is_known>(
        marker, [this, &lap, sums, in](size_t block, size_t begin, size_t end) {
          const size_t open = lap.after_last_mark(begin, end);
          if (open == end) {
            sums[block] = init_;
          } else if (open != begin || Regroups) {
            host::fold_block<Call>(sums[block], adder_, open != begin ? host::pointer_to(init_) : nullptr,
                                   detail::advanced(in, open), end - open);
          }
        });
    for (size_t block = 0; block != lap.cut().blocks; ++block) {
      if (lap.before(block) == lap.before(block + 1)) {
        if constexpr (Regroups) {
          sums[block] = adder_.join(host::pointer_to(carry_), *sums[block]);
        } else {
          const size_t begin = lap.cut().begin_of(block);
          host::fold_block<Call>(sums[block], adder_, host::pointer_to(carry_), detail::advanced(in, begin),
                                 lap.cut().begin_of(block + 1) - begin);
        }
      }
      sums[block] = std::exchange(carry_, std::move(sums[block]));
    }
    return sums;
  }

 private:
  block_values<std::optional<T>> values_;
  Adder adder_;
  std::optional<T> init_;
  std::optional<T> carry_;
};

template <class Call, scan_kind Kind, class Marker, class Adder, class In, class Out,
          class T = typename Adder::sum>
__attribute__((noinline)) void scan_by_key(size_t count, const Marker& marker, const Adder& adder,
                                           const std::optional<T>& init, In in, Out out) {
  using executor = typename Call::executor;
  marked_lap lap(count, executor::threads(), Call::functor.is_cheap);
  group_carries<Call, true, Adder> carries(lap, adder, init);
  while (lap.next()) {
    const In from = detail::advanced(in, lap.start());
    const Out to = detail::advanced(out, lap.start());
    const std::optional<T>* const into = carries.find(lap, marker, from);
    const auto finish = [=, &lap](size_t block, size_t begin, size_t end) {
      if (lap.before(block) != lap.before(block + 1)) {
        host::scan_groups<Kind>(lap, begin, end, adder, host::pointer_to(into[block]), init,
                                detail::advanced(from, begin), detail::advanced(to, begin));
      } else {
        host::scan_block<Kind>(adder, host::pointer_to(into[block]), detail::advanced(from, begin),
                               detail::advanced(to, begin), end - begin);
      }
    };
    host::for_blocks<executor>(lap.cut(), finish);
  }
}

// Returns the number of groups.
template <class Call, bool Regroups, class Marker, class Adder, class Keys, class In, class KeysOut,
          class Out, class T = typename Adder::sum>
__attribute__((noinline)) size_t reduce_by_key(size_t count, const Marker& marker, const Adder& adder,
                                               Keys keys, In in, KeysOut keys_out, Out out) {
  using executor = typename Call::executor;
  marked_lap lap(count, executor::threads(), Call::functor.is_cheap);
  group_carries<Call, Regroups, Adder> carries(lap, adder, std::nullopt);
  detail::assign(*keys_out, *keys);
  while (lap.next()) {
    const Keys keys_from = detail::advanced(keys, lap.start());
    const In from = detail::advanced(in, lap.start());
    const std::optional<T>* const into = carries.find(lap, marker, from);
    const size_t earlier = lap.before(0);
    const size_t groups = lap.before(lap.cut().blocks) - earlier;
    if (groups == 0) {
      continue;
    }
    // Thrust forbids an overlap, but on OpenMP a program can reduce in place. In order, that works here too.
    const size_t keys_left = count - lap.start();
    const size_t length = lap.cut().count;
    const bool overlaps = detail::overlap(detail::advanced(out, earlier), groups, from, length) ||
                          detail::overlap(detail::advanced(keys_out, earlier),
                                          groups + (length != keys_left ? 1 : 0), keys_from, length);
    const auto finish = [=, &lap](size_t block, size_t begin, size_t end) {
      host::run_loop<Adder::is_plain_sum && Call::functor.is_known>([&] {
        host::reduce_groups(lap, begin, lap.after_last_mark(begin, end), keys_left, adder,
                            host::pointer_to(into[block]), keys_from, from,
                            detail::advanced(keys_out, lap.before(block)),
                            detail::advanced(out, lap.before(block)));
      });
    };
    host::for_blocks<executor>(lap.cut(), finish, overlaps);
  }
  return lap.before(0);
}

template <class Marker>
THRUST_EXT_FLAT_CODE bool has_mark(Marker marker, size_t begin, size_t end) {
  for (; begin < end; begin += mask_bits) {
    const size_t length = smaller(mask_bits, end - begin);
    if ((marker(begin, length) & low_bits(length)) != 0) {
      return true;
    }
  }
  return false;
}

// Whether a group covers one of the blocks into which stock's parallel OpenMP scan cuts the range. Only then
// do its sums differ from those in order.
template <class Executor, class Marker>
bool covers_a_stock_block(const Marker& marker, size_t count) {
  const block_cut cut = block_cut::of_length(count, detail::ceil_div(count, Executor::stock_scan_blocks()));
  for (size_t block = 1; count >= stock_min_shared_scan && block + 1 < cut.blocks; ++block) {
    // A group starts in the block if one ends between the element before it and its last but one.
    if (!host::has_mark(marker, cut.begin_of(block) - 1, cut.begin_of(block + 1) - 1)) {
      return true;
    }
  }
  return false;
}

// Stock runs these on one thread on every system. The sums must have the same bits in any grouping.
template <class Call, scan_kind Kind>
struct scans_by_key : on_blocks<Call, false, true, 3> {
  template <class Marker, class Adder, class Init, class Keys, class In, class Out>
  static reason why_not_now(size_t count, const Marker& /*marker*/, const Adder& /*adder*/,
                            const Init& /*init*/, const Keys& keys, const In& in, const Out& out) {
    const bool overlaps =
        detail::overlap_out_of_step(out, in, count) || detail::overlap_out_of_step(out, keys, count);
    return overlaps ? reason::overlap : scans_by_key::on_blocks::why_not_now(count);
  }

  template <class Policy, class Marker, class Adder, class Init, class Keys, class In, class Out>
  static const char* run(Policy& /*policy*/, size_t /*found*/, size_t count, const Marker& marker,
                         const Adder& adder, const Init& init, const Keys& /*keys*/, const In& in,
                         const Out& out) {
    host::scan_by_key<Call, Kind>(count, marker, adder, host::carry_from<typename Adder::sum>(init), in, out);
    return "blocks";
  }
};

// Stock's TBB `reduce_by_key` runs on one thread below this.
inline constexpr size_t stock_min_shared_runs = 10'000;

// On OpenMP, stock compares the keys in parallel, and leaves the sums to a scan.
template <class System>
inline constexpr bool stock_sums_groups_in_order =
    System::executor::stock_compacts_by_scans && !System::stock_scans_in_parallel;

// `Regroups` says that stock's bits allow any grouping, and `RegroupsIfPure` that THRUST_EXT_PURE does.
template <class Call, bool Regroups, bool RegroupsIfPure>
struct reductions_by_key : on_blocks<Call, true, stock_sums_groups_in_order<typename Call::system>> {
  using base = typename reductions_by_key::on_blocks;
  using executor = typename Call::executor;
  // On TBB, stock sums some groups backwards, and is about as fast as we would be in that order.
  static constexpr verdict gain = executor::stock_compacts_by_scans ? base::gain
                                  : Regroups                        ? take(stock_min_shared_runs)
                                                                    : leave(reason::rounding);

  template <class Marker, class Adder, class Keys, class In, class KeysOut, class Out>
  static reason why_not_now(size_t count, [[maybe_unused]] const Marker& marker, const Adder& /*adder*/,
                            const Keys& keys, const In& in, const KeysOut& keys_out, const Out& out) {
    if (const reason why = base::why_not_now(count); why != reason::none) {
      return why;
    }
    // Each output may overwrite its own input, but not the other.
    if (detail::overlap(out, 1, keys, count) || detail::overlap(keys_out, 1, in, count)) {
      return reason::overlap;
    }
    if constexpr (!Regroups && Call::system::stock_scans_in_parallel) {
      return detail::unless(
          (RegroupsIfPure && detail::is_pure()) || !host::covers_a_stock_block<executor>(marker, count),
          reason::rounding);
    }
    return reason::none;
  }

  template <class Policy, class... Operands>
  static const char* run(Policy& /*policy*/, size_t& groups, size_t count, const Operands&... operands) {
    groups = host::reduce_by_key<Call, Regroups>(count, operands...);
    return "blocks";
  }
};

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
