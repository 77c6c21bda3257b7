// Contiguous fills.
#include <perf/elements.h>
#include <perf/harness.h>
#include <sys/mman.h>
#include <thrust/fill.h>
#include <thrust/generate.h>

namespace {

// Behind a call, as `stock_fill` is.
template <class T>
__attribute__((noinline)) void our_fill(T* first, size_t count, const T& value) {
  thrust::fill(ours(), first, first + count, value);
}

template <class T>
row fill_row(const std::string& name, size_t bytes, size_t offset = 0, const T& value = distinct_bytes<T>()) {
  T* const first = reinterpret_cast<T*>(output_buffer()) + offset;
  const size_t count = bytes / sizeof(T);
  row job{name,
          count * sizeof(T),
          bytes,
          {{"thrust_ext", [=] { our_fill(first, count, value); }},
           {"stock", [=] { stock_fill(first, count, value); }}}};
  if (THRUST_EXT_HAS_CUDA || bytes >= machine::large_bytes()) {
    job.contenders.push_back(memset_baseline(bytes));
  }
  return job;
}

#if THRUST_EXT_HAS_CUDA
template <size_t WordBytes, class T>
contender in_words_of(T* first, size_t count) {
  namespace detail = thrust_ext::detail;
  const detail::cuda::fill_plan<detail::period_of<T>, WordBytes> plan(
      reinterpret_cast<byte*>(first), count * sizeof(T),
      detail::cuda::make_word_pattern(distinct_bytes<T>()));
  return {std::to_string(8 * WordBytes) + "-bit",
          [=] { detail::cuda::launch<detail::cuda::fill_kernel>(plan, machine::stream()); }};
}

template <class T>
struct constant {
  T value;
  HOST_DEVICE T operator()() const { return value; }
};

// The classic scheme: one stock `generate` each for the head, a body of 64-bit words and the tail.
template <class T>
contender three_generates(T* first, size_t count) {
  const T value = distinct_bytes<T>();
  std::uint64_t word = 0;
  for (size_t offset = 0; offset < 8; offset += sizeof(T)) {
    std::memcpy(reinterpret_cast<byte*>(&word) + offset, &value, sizeof(T));
  }
  const size_t head =
      thrust_ext::detail::bytes_to_boundary(thrust_ext::detail::address_of(first), 8) / sizeof(T);
  auto* const body = reinterpret_cast<std::uint64_t*>(first + head);
  const size_t words = (count - head) * sizeof(T) / 8;
  return {"3 generates", [=] {
            thrust::generate(stock(), first, first + head, constant<T>{value});
            thrust::generate(stock(), body, body + words, constant<std::uint64_t>{word});
            thrust::generate(stock(), reinterpret_cast<T*>(body + words), first + count, constant<T>{value});
          }};
}

template <class T>
void add_word_width_rows() {
  for (const size_t bytes : {64 * kib, gib}) {
    row job = fill_row<T>("fill, word widths/" + element_name<T>() + " +1/" + size_name(bytes), bytes, 1);
    T* const first = reinterpret_cast<T*>(output_buffer()) + 1;
    const size_t count = bytes / sizeof(T);
    job.contenders.push_back(in_words_of<4>(first, count));
    job.contenders.push_back(in_words_of<8>(first, count));
    job.contenders.push_back(in_words_of<16>(first, count));
    if constexpr (8 % sizeof(T) == 0) {
      job.contenders.push_back(three_generates(first, count));
    }
    add_row(job);
  }
}
#else
template <class T>
void add_untouched_row(const std::string& name, const T& value) {
  const size_t bytes = 256 * mib;
  row job = fill_row<T>("fill, untouched pages/" + name + "/" + size_name(bytes), bytes, 0, value);
  job.contenders.resize(2);
  job.before_each_call = [=] {
    if (madvise(output_buffer(), bytes, MADV_DONTNEED) != 0) {
      throw std::runtime_error("madvise failed");
    }
  };
  add_row(job);
}
#endif

template <class T>
void add_element_rows() {
  const std::string name = element_name<T>();
  const size_t large = machine::large_bytes();
  add_row(fill_row<T>("fill/" + name + "/" + size_name(large), large));
  add_row(fill_row<T>("fill/" + name + " +1/" + size_name(large), large, 1));
  if (!THRUST_EXT_HAS_CUDA) {
    add_row(fill_row<T>("fill, small/" + name + "/16 elements", 16 * sizeof(T)));
  }
  for (const size_t bytes : {4 * kib, 256 * kib}) {
    add_row(fill_row<T>("fill, small/" + name + "/" + size_name(bytes), bytes));
  }
}

template <class T>
void add_size_rows() {
  for (const size_t bytes : other_sizes()) {
    add_row(fill_row<T>("fill, by size/" + element_name<T>() + "/" + size_name(bytes), bytes));
  }
}

}  // namespace

void add_rows() {
#define ADD_ROWS(...) add_element_rows<__VA_ARGS__>();
  FOR_EACH_ELEMENT(ADD_ROWS)
  for (const size_t bytes : {4 * kib, 256 * kib, machine::large_bytes()}) {
    add_row(fill_row<float>("fill, zeros/4-byte/" + size_name(bytes), bytes, 0, 0.0F));
  }
  add_size_rows<byte>();
  add_size_rows<rgb>();
  add_size_rows<float>();
#if THRUST_EXT_HAS_CUDA
  add_word_width_rows<byte>();
  add_word_width_rows<rgb>();
#else
  add_untouched_row("1-byte", byte{7});
  add_untouched_row("3-byte", distinct_bytes<rgb>());
  add_untouched_row("4-byte zeros", 0.0F);
  add_untouched_row("4-byte sevens", 7.0F);
#endif
}
