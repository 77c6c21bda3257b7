// The sorts on CUDA, also against stock with a pool. Keys that use all their bits leave us nothing to save.
#include <perf/elements.h>
#include <perf/lose/duels.h>
#include <perf/pooled.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

namespace lose {
namespace {

template <class T>
struct random_bits {
  unsigned bits;
  T middle;
  HOST_DEVICE T operator()(std::ptrdiff_t index) const {
    return static_cast<T>(machine::mix(machine::mix(static_cast<size_t>(index) + 1)) >> (64 - bits)) - middle;
  }
};

// `Columns` arrays of `count` elements, one after another.
template <class T, size_t Columns = 1>
struct table {
  using element = T;
  static constexpr size_t columns = Columns;
  static constexpr size_t row_bytes = Columns * sizeof(T);

  template <size_t... Column>
  static auto zipped(T* first, size_t count, std::index_sequence<Column...> /*columns*/) {
    return thrust::make_zip_iterator(first + Column * count...);
  }

  static auto at(byte* first, [[maybe_unused]] size_t count) {
    if constexpr (Columns == 1) {
      return reinterpret_cast<T*>(first);
    } else {
      return zipped(reinterpret_cast<T*>(first), count, std::make_index_sequence<Columns>{});
    }
  }
};

// Most are just past a size from which some sort is ours.
const std::pair<size_t, const char*> sort_sizes[] = {
    {10'000, "10,000"},         {270'000, "270,000"},       {530'000, "530,000"},
    {1'100'000, "1.1 million"}, {2'200'000, "2.2 million"}, {4'400'000, "4.4 million"},
    {10'000'000, "10 million"}, {30'000'000, "30 million"}, {100'000'000, "100 million"}};

// Each thread remembers whether surveys of its keys have paid, so each row sorts on a thread of its own.
// The earlier rows have earned the pool.
template <class Keys, class Values = table<byte, 0>>
void add_sort(const std::string& name, unsigned bits, typename Keys::element middle = 0) {
  using key = typename Keys::element;
  for (const auto& size : sort_sizes) {
    const size_t count = size.first;
    const size_t bytes = count * (Keys::row_bytes + Values::row_bytes);
    if (bytes > machine::largest_bytes() / 5) {
      return;
    }
    const auto sort = [=](const auto& on) {
      const auto keys = Keys::at(output_buffer(), count);
      if constexpr (Values::columns == 0) {
        thrust::sort(on, keys, keys + count);
      } else {
        thrust::sort_by_key(on, keys, keys + count,
                            Values::at(output_buffer() + count * Keys::row_bytes, count));
      }
    };
    row made{row_name("sort of " + name, size.second), 0, bytes, duellists(waiting(), sort)};
    made.has_own_thread = true;
    made.contenders.insert(made.contenders.end() - 1, {"pool", [=] { sort(pooled_stock()); }});
    made.prepare = [=] {
      prepare_copy_of(input_buffer(0), bytes)();
      thrust::tabulate(ours(), prepared_input<key>(), prepared_input<key>() + count * Keys::columns,
                       random_bits<key>{bits, middle});
    };
    made.before_each_call = [=] { machine::copy_bytes(output_buffer(), spare_buffer(), bytes); };
    add_duel(made);
  }
}

const listed_in radix_duels(other_duels, [] {
  using ints = table<int>;
  using pairs = table<int, 2>;
  using longs = table<std::int64_t>;
  const auto used = [](unsigned bits) { return std::to_string(bits) + "-bit numbers"; };
  for (const unsigned bits : {16U, 20U, 32U}) {
    add_sort<ints>(used(bits) + " in ints", bits);
    add_sort<ints, ints>(used(bits) + " in ints, with int values", bits);
    add_sort<longs, ints>(used(2 * bits) + " in int64s, with int values", 2 * bits);
    add_sort<pairs>("zips of two " + used(bits), bits);
    add_sort<pairs, ints>("zips of two " + used(bits) + ", with int values", bits);
    add_sort<pairs, table<double>>("zips of two " + used(bits) + ", with double values", bits);
  }
  add_sort<ints>("-512 to 511 in ints", 10, 512);
  add_sort<ints, ints>("-512 to 511 in ints, with int values", 10, 512);
  add_sort<longs, ints>("signed 48-bit numbers in int64s, with int values", 48, std::int64_t{1} << 47);
  for (const unsigned bits : {16U, 32U}) {
    add_sort<ints, table<record<float, 4>>>(used(bits) + " in ints, with 16-byte values", bits);
    add_sort<ints, table<record<double, 3>>>(used(bits) + " in ints, with 24-byte values", bits);
    add_sort<ints, table<record<float, 8>>>(used(bits) + " in ints, with 32-byte values", bits);
    add_sort<ints, table<float, 4>>(used(bits) + " in ints, with zips of four floats", bits);
    add_sort<ints, table<double, 4>>(used(bits) + " in ints, with zips of four doubles", bits);
  }
  add_sort<pairs, table<record<float, 8>>>("zips of two 20-bit numbers, with 32-byte values", 20);
  add_sort<table<std::uint16_t>, table<record<float, 8>>>("int16s, with 32-byte values", 16);
});

}  // namespace
}  // namespace lose
