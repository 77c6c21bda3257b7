// Rows for calls that return a value, and the inputs that they need.
#pragma once

#include <perf/harness.h>
#include <thrust/copy.h>
#include <thrust/fill.h>
#include <thrust/tabulate.h>

#include <cstring>
#include <utility>

// These calls wait whatever the policy, and few programs name `par_nosync` for them.
inline auto waiting() {
#if THRUST_EXT_HAS_CUDA
  return thrust::cuda::par.on(machine::stream());
#else
  return thrust::device;
#endif
}

// Makes a call under one of the environment's switches.
inline action with_switch(unsigned added, action call) {
  return [added, call = std::move(call)] {
    namespace process = thrust_ext::detail::process;
    const unsigned before = std::exchange(process::switches, process::switches | added);
    call();
    process::switches = before;
  };
}

// For calls that name no policy, and for stock's parallel sorts, whose sequential parts the drop-in would
// take.
inline action switched_off(action call) {
  return with_switch(thrust_ext::detail::process::disables, std::move(call));
}

inline volatile std::int64_t last_value = 0;

template <class Call, class Policy>
action keeping_value(Call call, Policy policy) {
  return [=] {
    const auto value = call(policy);
    std::int64_t bits = 0;
    std::memcpy(&bits, &value, sizeof(value));
    last_value = bits;
  };
}

// `call(policy)` returns a number, which is checked like any output.
template <class Call, class Policy = decltype(waiting())>
row value_row(const std::string& name, size_t read_bytes, Call call, action prepare = {},
              Policy policy = waiting()) {
  row made{name,
           read_bytes,
           sizeof(last_value),
           {{"thrust_ext", keeping_value(call, policy)},
            {"stock", keeping_value(call, thrust_ext::stock(policy))}}};
  made.collect_output = [] {
    thrust::fill_n(ours(), reinterpret_cast<std::int64_t*>(output_buffer()), 1, std::int64_t{last_value});
  };
  made.prepare = std::move(prepare);
  return made;
}

// Adds a copy that moves as many bytes as the row's call reads.
inline row with_copy_baseline(row made) {
  contender copy = copy_baseline(made.moved_bytes / 2);
  copy.reference = [write = copy.reference, collect = made.collect_output] { write(), collect(); };
  made.contenders.push_back(copy);
  return made;
}

// An input that each row prepares for itself.
template <class T>
T* prepared_input() {
  return reinterpret_cast<T*>(spare_buffer());
}

template <class T>
struct ramp {
  double step;
  HOST_DEVICE T operator()(std::ptrdiff_t index) const {
    return static_cast<T>(step * static_cast<double>(index));
  }
};

template <class T>
action prepare_ascending(size_t count) {
  const double top = sizeof(T) == 1 ? 100 : sizeof(T) == 2 ? 30'000 : 2e9;
  return [=] {
    thrust::tabulate(ours(), prepared_input<T>(), prepared_input<T>() + count,
                     ramp<T>{top / static_cast<double>(count)});
  };
}

inline action prepare_copy_of(const void* original, size_t bytes) {
  return [=] { thrust::copy_n(ours(), static_cast<const byte*>(original), bytes, spare_buffer()); };
}

template <class T>
struct is_below {
  T limit;
  HOST_DEVICE bool operator()(T x) const { return x < limit; }
};

template <class T>
struct is_below_by_reference {
  T limit;
  HOST_DEVICE bool operator()(const T& x) const { return x < limit; }
};
