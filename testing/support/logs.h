// Functors, elements and iterators that log their calls, and a comparison of our log with stock's.
#pragma once

#include <testing/support/threads.h>
#include <thrust/iterator/iterator_adaptor.h>

#include <atomic>

// A hash of the calling thread's entries, in their order.
struct call_log {
  static inline thread_local std::uint64_t* of_caller = nullptr;
  static inline std::atomic<bool> has_other_threads{false};
  static inline bool is_associative = true;

  static void add(std::uint64_t a, std::uint64_t b = 0, std::uint64_t c = 0) {
    if (of_caller == nullptr) {
      has_other_threads.store(true, std::memory_order_relaxed);
    } else {
      *of_caller =
          (((*of_caller * 31 + a) * 0x9E3779B97F4A7C15U + b) * 0x9E3779B97F4A7C15U + c) ^ *of_caller >> 29U;
    }
  }
};

// Its own count of calls shows in the log which object was called.
template <auto Function, class... Arguments>
struct logged {
  mutable unsigned calls = 0;

  auto operator()(Arguments... arguments) const {
    call_log::add(call_log::of_caller != nullptr ? ++calls : 0, arguments...);
    return Function(arguments...);
  }
};

struct logged_element {
  unsigned value = 0;

  logged_element() = default;
  logged_element(const logged_element& other) : value(other.value) { call_log::add(1, value); }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  logged_element& operator=(const logged_element& other) {
    call_log::add(2, value = other.value);
    return *this;
  }
  ~logged_element() = default;
};

class proxy : public thrust::iterator_adaptor<proxy, unsigned*> {
 public:
  proxy() = default;
  explicit proxy(unsigned* first) : thrust::iterator_adaptor<proxy, unsigned*>(first) {}

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the adaptor works that way.
  unsigned& dereference() const {
    call_log::add(*base());
    return *base();
  }
};

namespace logged_functions {
inline unsigned sum(unsigned total, unsigned term) {
  return total + (call_log::is_associative ? term : unsigned{term % 10 > 4});
}
inline unsigned term(unsigned x) {
  return x % 7;
}
inline bool is_odd(unsigned x) {
  return x % 2 != 0;
}
inline bool equal(unsigned a, unsigned b) {
  return a == b;
}
inline bool less(unsigned a, unsigned b) {
  return a < b;
}
}  // namespace logged_functions

struct logged_scene {
  long n;
  unsigned* a;
  unsigned* keys;  // Rising, in groups.
  unsigned* out;
  unsigned* other_out;
  logged_element* elements;
  logged_element* elements_out;
  logged<logged_functions::sum, unsigned, unsigned> sum{};
  logged<logged_functions::term, unsigned> term{};
  logged<logged_functions::is_odd, unsigned> is_odd{};
  logged<logged_functions::equal, unsigned, unsigned> equal{};
  logged<logged_functions::less, unsigned, unsigned> less{};
};

using logged_call = long (*)(logged_scene&);

#define LOGGED(...) [](logged_scene& s) -> long { return static_cast<long>((__VA_ARGS__)); }

struct logged_run {
  std::uint64_t log = 0;
  bool is_on_one_thread = false;
  // What the call has returned, and all that it could write.
  std::vector<unsigned> results;
  std::string trace;

  logged_run(logged_call call, size_t count, unsigned switches) : results(4 * count + 1) {
    std::mt19937 random(static_cast<unsigned>(count));
    const std::vector<int> keys = grouped_keys(count, random, 3000);
    std::vector<logged_element> elements(2 * count);
    for (size_t i = 0; i != count; ++i) {
      elements[i].value = results[i] = static_cast<unsigned>(random() % 100'000);
      results[count + i] = static_cast<unsigned>(keys[i]);
    }
    unsigned* const first = results.data();
    logged_scene scene{static_cast<long>(count), first,           first + count,          first + 2 * count,
                       first + 3 * count,        elements.data(), elements.data() + count};
    const with_switches set(switches);
    call_log::has_other_threads = false;
    call_log::of_caller = &log;
    trace = trace_of([&] { results.back() = static_cast<unsigned>(call(scene)); });
    call_log::of_caller = nullptr;
    is_on_one_thread = !call_log::has_other_threads;
    for (const logged_element& each : elements) {
      results.push_back(each.value);
    }
  }
};

// A run cannot show whether stock shares a call on TBB, where the workers may be late. On OpenMP it does.
enum tbb_order : bool { shared_on_tbb, in_order_on_tbb };

// Under THRUST_EXT_PURE the call must be ours at `taken_count`, unless that is 0, and give stock's results.
inline void expect_stocks_log(tbb_order order, logged_call call, size_t taken_count = always_taken) {
  namespace process = thrust_ext::detail::process;
  static int calls_so_far = 0;
  SCOPED_TRACE(testing::Message() << "call " << ++calls_so_far);
  for (const int threads : {1, 4}) {
    for (const size_t count : {size_t{1}, size_t{37}, size_t{5000}, taken_count}) {
      SCOPED_TRACE(testing::Message() << count << " elements on " << threads << " threads");
      with_threads(threads, [&] {
        const bool is_repeatable = !THRUST_EXT_HAS_TBB || threads == 1 || order == in_order_on_tbb;
        call_log::is_associative = !is_repeatable;
        const logged_run stock(call, count, process::disables);
        const logged_run ours(call, count, 0);
        EXPECT_TRUE(ours.results == stock.results);
        if (is_repeatable && (THRUST_EXT_HAS_TBB || stock.is_on_one_thread)) {
          EXPECT_TRUE(stock.is_on_one_thread && ours.is_on_one_thread);
          EXPECT_EQ(ours.log, stock.log);
        }
      });
    }
  }
  call_log::is_associative = true;
  with_threads(4, [&] {
    const logged_run pure(call, taken_count, process::pure);
    EXPECT_TRUE(pure.results == logged_run(call, taken_count, process::disables).results);
    if (taken_count != 0 && !device_is_sequential) {
      EXPECT_TRUE(mentions(pure.trace, " bytes="));
      EXPECT_FALSE(mentions(pure.trace, "in_order"));
    }
  });
}
