// A stable radix sort, which looks only at the bits in which its keys differ.
//
// The threads split a long range by its top digit, into buckets. One thread then sorts each bucket in its
// cache: by a few more digits, the lowest first, and then each span that those leave equal.
#pragma once

#include <thrust_ext/system/host/blocks.h>
#include <thrust_ext/system/host/sort/radix_loops.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail::host {

// One thread sorts a range of this size in its cache. A larger one is first split by its top digit.
inline constexpr size_t max_cached_sort_bytes = 768 * kib;
// Up to here, splitting can lose to stock's plain passes if there is one thread, or if the keys are skewed.
inline constexpr size_t max_unsplit_sort_elements = 2 * mib;

// One thread's room for the counts of a digit, and for where each of its values starts.
inline constexpr size_t counts_per_block = 2 * max_digit_values + 1;
static_assert(max_cached_digits * digit_values <= counts_per_block);

// Each function takes rows that are on the `source` side, and leaves them sorted in the range.
template <class Executor, class Coder, class Sides, size_t RowBytes>
class radix_sorter {
 public:
  // `counts` has `counts_per_block` for each of `blocks` blocks.
  static void sort(const Sides& rows, side source, size_t count, size_t blocks, size_t* counts) {
    blocks = count < min_shared_radix_elements ? 1 : smaller(blocks, count / min_sort_block_elements);
    if (count <= max_radix_insertion) {
      Coder less;
      rows.insert(source, count, side::range, less);
      return;
    }
    const block_cut cut = block_cut::even(count, blocks);
    const bool fits_cache = blocks == 1 && (Executor::is_parallel ? count * RowBytes <= max_cached_sort_bytes
                                                                  : count < max_unsplit_sort_elements);
    const key_survey<code> keys = survey(rows, source, cut);
    if (keys.is_sorted) {
      return_to_range(rows, source, cut);
    } else if (const digit last = host::top_digit(keys.differing_bits, digit_bits, max_digit_bits);
               host::fits_one_digit(keys.differing_bits) && count >= last.values() / 4) {
      distribute(last, rows, source, cut, counts, counts + cut.blocks * last.values());
      return_to_range(rows, other(source), cut);
    } else if (fits_cache) {
      sort_in_cache(rows, source, count, keys.differing_bits, counts);
    } else {
      // Small buckets would spend their time on counts.
      const auto width = static_cast<unsigned>(
          smaller(digit_bits, host::bit_length(larger(16, count / min_sort_block_elements))));
      split_by(host::top_digit(keys.differing_bits, width, width), rows, source, cut, counts);
    }
  }

 private:
  using code = typename Coder::code;

  __attribute__((noinline)) static key_survey<code> survey(const Sides& rows, side source,
                                                           const block_cut& cut) {
    block_values<key_survey<code>> found(cut.blocks);
    host::for_blocks<Executor>(cut, [&](size_t block, size_t begin, size_t end) {
      const size_t pairs = smaller(end, cut.count - 1) - begin;
      found[block] = rows.from(
          source, [=](auto from, auto /*to*/) { return host::survey_keys<Coder>(from.key(begin), pairs); });
    });
    for (size_t block = 1; block != cut.blocks; ++block) {
      found[0].add(found[block]);
    }
    return found[0];
  }

  static void return_to_range(const Sides& rows, side source, const block_cut& cut) {
    if (source == side::buffer) {
      host::for_blocks<Executor>(
          cut, [&](size_t /*block*/, size_t begin, size_t end) { (rows + begin).move(source, end - begin); });
    }
  }

  // Moves the rows to the other side, in the order of one digit.
  static void distribute(digit by, const Sides& rows, side source, const block_cut& cut, size_t* counts,
                         size_t* starts) {
    host::for_blocks<Executor>(cut, [&](size_t block, size_t begin, size_t end) {
      rows.from(source, [=](auto from, auto /*to*/) {
        host::count_digits<Coder>(from.key(begin), end - begin, by, counts + block * by.values());
      });
    });
    host::counts_to_places(counts, cut.blocks, by.values(), starts);

    host::for_blocks<Executor>(cut, [&](size_t block, size_t begin, size_t end) {
      rows.from(source, [=](auto from, auto to) {
        host::scatter_rows<Coder>(from + begin, end - begin, to, by, counts + block * by.values());
      });
    });
  }

  // A bucket that is too large for one thread gets all of them. The threads then take the others as they
  // come.
  __attribute__((noinline)) static void split_by(digit top, const Sides& rows, side source,
                                                 const block_cut& cut, size_t* counts) {
    size_t starts[digit_values + 1];
    distribute(top, rows, source, cut, counts, starts);
    const size_t most_for_one =
        cut.blocks == 1 ? 0 : larger(min_shared_radix_elements, 2 * cut.count / larger(4, cut.blocks));
    size_t next = 0;
    const auto take_buckets = [&](size_t block, size_t /*begin*/, size_t /*end*/) {
      for (size_t value = 0; (value = __atomic_fetch_add(&next, 1, __ATOMIC_RELAXED)) < top.values();) {
        if (const size_t length = starts[value + 1] - starts[value]; length != 0 && length <= most_for_one) {
          sort(rows + starts[value], other(source), length, 1, counts + block * counts_per_block);
        }
      }
    };
    if (cut.blocks != 1) {
      host::for_blocks<Executor>(block_cut::even(cut.blocks, cut.blocks), take_buckets);
    }
    for (size_t value = 0; value != top.values(); ++value) {
      if (const size_t length = starts[value + 1] - starts[value]; length > most_for_one) {
        sort(rows + starts[value], other(source), length, cut.blocks, counts);
      }
    }
  }

  __attribute__((noinline)) static void sort_in_cache(const Sides& rows, side source, size_t count,
                                                      code differing, size_t* room) {
    digit digits[max_cached_digits];
    size_t used = 0;
    for (code rest = differing; rest != 0 && used != max_cached_digits; rest = digits[used++].below(rest)) {
      digits[used] = {host::top_digit(rest, digit_bits, digit_bits).shift, digit_bits};
    }
    auto* const counts = reinterpret_cast<size_t (*)[digit_values]>(room);
    rows.from(source, [&](auto from, auto /*to*/) {
      host::count_several_digits<Coder>(from.keys, count, digits, used, counts);
    });
    // Lower digits are left out once the higher ones leave hardly any keys equal.
    size_t passes = 0;
    for (size_t equal_in_256 = 256 * count; passes != used && equal_in_256 >= 16; ++passes) {
      equal_in_256 = equal_in_256 * host::counts_to_starts(counts[passes], digits[passes].values()) / count;
    }
    for (size_t pass = passes; pass-- != 0; source = other(source)) {
      rows.from(source, [&](auto from, auto to) {
        host::scatter_rows<Coder>(from, count, to, digits[pass], counts[pass]);
      });
    }
    if (source == side::buffer) {
      rows.move(source, count);
    }
    if (const digit lowest = digits[passes - 1]; lowest.below(differing) != 0) {
      sort_equal_spans(rows, count, lowest.shift, room);
    }
  }

  static void sort_equal_spans(const Sides& rows, size_t count, unsigned shift, size_t* counts) {
    for (row_span found{0, 0}; found.end != count;) {
      found = host::find_unsorted<Coder>(rows.range.keys, found.end, count, shift);
      sort(rows + found.begin, side::range, found.end - found.begin, 1, counts);
    }
  }
};

template <class Executor, class Coder, size_t RowBytes, class Sides>
void radix_sort(const Sides& rows, size_t count, size_t threads) {
  const size_t blocks =
      threads == 1 ? 1 : smaller(smaller(2 * threads, max_blocks), count / min_sort_block_elements);
  block_values<size_t> counts(count <= max_radix_insertion ? 0 : blocks * counts_per_block);
  radix_sorter<Executor, Coder, Sides, RowBytes>::sort(rows, side::range, count, blocks, counts.data());
}

}  // namespace detail::host
THRUST_EXT_NAMESPACE_END
