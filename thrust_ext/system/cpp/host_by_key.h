// Scans and reductions by key on the host. A group is a stretch of equal keys, and its last element is
// marked.
//
// A block sums the group that is open at its end, which is the next block's carry. Only a group that covers a
// whole block needs more. Where regrouping its terms would change the bits, the calling thread sums it in
// order.
#pragma once

#include <thrust_ext/system/cpp/group_loops.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::cpp {

// Takes the rounds in order, and finds the carry into each block.
template <class Call, bool Regroups, class Adder, class T = typename Adder::sum>
class group_carries {
 public:
  // Each group starts from `init`, if there is one.
  group_carries(const marked_round& round, const Adder& adder, const std::optional<T>& init)
      : values_(round.most_blocks()), adder_(adder), init_(init), carry_(init) {}

  // Marks the round, whose terms start at `in`. `sum_in_order(carry, begin, end)` returns the sum after a
  // block.
  template <class Marker, class In, class SumInOrder>
  const std::optional<T>* find(marked_round& round, const Marker& marker, In in,
                               const SumInOrder& sum_in_order) {
    std::optional<T>* const sums = values_.data();
    round.mark<typename Call::executor, Call::functor.is_known>(
        marker, [this, &round, sums, in](size_t block, size_t begin, size_t end) {
          const size_t open = round.after_last_mark(begin, end);
          if (open == end) {
            sums[block] = init_;
          } else if (open != begin || Regroups) {
            cpp::fold_block<Call>(sums[block], adder_, open != begin ? cpp::pointer_to(init_) : nullptr,
                                  detail::advanced(in, open), end - open);
          }
        });
    for (size_t block = 0; block != round.cut().blocks; ++block) {
      if (round.before(block) == round.before(block + 1)) {
        if constexpr (Regroups) {
          sums[block] = adder_.join(cpp::pointer_to(carry_), *sums[block]);
        } else {
          sums[block] = sum_in_order(cpp::pointer_to(carry_), round.cut().begin_of(block),
                                     round.cut().begin_of(block + 1));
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

template <class Call, scan_kind Kind, bool Regroups, class Marker, class Adder, class In, class Out,
          class T = typename Adder::sum>
__attribute__((noinline)) void scan_by_key(size_t count, const Marker& marker, const Adder& adder,
                                           const std::optional<T>& init, In in, Out out) {
  using executor = typename Call::executor;
  marked_round round(count, executor::threads(), Call::functor.is_cheap);
  group_carries<Call, Regroups, Adder> carries(round, adder, init);
  while (round.next()) {
    const In from = detail::advanced(in, round.start());
    const Out to = detail::advanced(out, round.start());
    const auto scan_one_group = [=](const T* carry, size_t begin, size_t end) {
      return cpp::scan_block<Kind>(adder, carry, detail::advanced(from, begin), detail::advanced(to, begin),
                                   end - begin);
    };
    const std::optional<T>* const into = carries.find(round, marker, from, scan_one_group);
    const bool has_marks = round.before(0) != round.before(round.cut().blocks);
    const auto finish = [=, &round](size_t block, size_t begin, size_t end) {
      if (round.before(block) != round.before(block + 1)) {
        cpp::scan_groups<Kind>(round, begin, end, adder, cpp::pointer_to(into[block]), init,
                               detail::advanced(from, begin), detail::advanced(to, begin));
      } else if (Regroups) {
        scan_one_group(cpp::pointer_to(into[block]), begin, end);
      }
    };
    cpp::for_blocks<executor>(round.cut(), finish, !Regroups && !has_marks);
  }
}

// Returns the number of groups.
template <class Call, bool Regroups, class Marker, class Adder, class Keys, class In, class KeysOut,
          class Out, class T = typename Adder::sum>
__attribute__((noinline)) size_t reduce_by_key(size_t count, const Marker& marker, const Adder& adder,
                                               Keys keys, In in, KeysOut keys_out, Out out) {
  using executor = typename Call::executor;
  marked_round round(count, executor::threads(), Call::functor.is_cheap);
  group_carries<Call, Regroups, Adder> carries(round, adder, std::nullopt);
  detail::assign(*keys_out, *keys);
  while (round.next()) {
    const Keys keys_from = detail::advanced(keys, round.start());
    const In from = detail::advanced(in, round.start());
    const std::optional<T>* const into =
        carries.find(round, marker, from, [=](const T* carry, size_t begin, size_t end) {
          std::optional<T> total;
          cpp::fold_block<Call>(total, adder, carry, detail::advanced(from, begin), end - begin);
          return total;
        });
    const size_t earlier = round.before(0);
    const size_t groups = round.before(round.cut().blocks) - earlier;
    if (groups == 0) {
      continue;
    }
    // Thrust forbids an overlap, but on OpenMP a program can reduce in place. In order, that works here too.
    const size_t keys_left = count - round.start();
    const size_t length = round.cut().count;
    const bool overlaps = detail::overlap(detail::advanced(out, earlier), groups, from, length) ||
                          detail::overlap(detail::advanced(keys_out, earlier),
                                          groups + (length != keys_left ? 1 : 0), keys_from, length);
    const auto finish = [=, &round](size_t block, size_t begin, size_t end) {
      cpp::run_loop<Adder::is_plain_sum && Call::functor.is_known>([&] {
        cpp::reduce_groups(round, begin, round.after_last_mark(begin, end), keys_left, adder,
                           cpp::pointer_to(into[block]), keys_from, from,
                           detail::advanced(keys_out, round.before(block)),
                           detail::advanced(out, round.before(block)));
      });
    };
    cpp::for_blocks<executor>(round.cut(), finish, overlaps);
  }
  return round.before(0);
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

// Whether a few samples suggest that groups cover whole blocks. Summing those in order is what stock does.
template <class Marker>
bool has_long_groups(const Marker& marker, size_t count) {
  constexpr size_t samples = 4;
  constexpr size_t length = 2 * min_block_elements;
  for (size_t sample = 0; sample != samples; ++sample) {
    if (cpp::has_mark(marker, count / samples * sample, count / samples * sample + length)) {
      return false;
    }
  }
  return true;
}

// Whether a group covers one of the blocks into which stock's parallel OpenMP scan cuts the range. Only then
// do its sums differ from those in order.
template <class Executor, class Marker>
bool covers_a_stock_block(const Marker& marker, size_t count) {
  const block_cut cut = block_cut::of_length(count, detail::ceil_div(count, Executor::stock_scan_blocks()));
  for (size_t block = 1; count >= stock_min_shared_scan && block + 1 < cut.blocks; ++block) {
    // A group starts in the block if one ends between the element before it and its last but one.
    if (!cpp::has_mark(marker, cut.begin_of(block) - 1, cut.begin_of(block + 1) - 1)) {
      return true;
    }
  }
  return false;
}

}  // namespace detail::cpp
THRUST_EXT_NAMESPACE_END
