// Hides from a benchmark which device system it measures.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust_ext/stock.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#define HOST_DEVICE THRUST_EXT_HOST_DEVICE

using byte = unsigned char;
using action = std::function<void()>;

inline constexpr size_t kib = 1024;
inline constexpr size_t mib = 1024 * kib;
inline constexpr size_t gib = 1024 * mib;

// Each system defines these.
namespace machine {

// What the suite that tries to make us lose can change about the machine. A process has at most one.
std::vector<std::string> conditions();
inline std::string condition;
inline const std::string many_callers = "many host threads";
inline const std::string limited = "a limit of one thread";

// These set the condition up: for the whole run, for the timed rounds of a row, and before each of its calls.
void run_under_condition(const action& run);
void time_under_condition(const action& rounds);
action preparation_for_condition();

std::string description();

// What the memory's clock and bus allow, in GB/s. Zero if that is not known.
double peak_bandwidth();

// A size that no cache holds, and the largest size to measure.
size_t large_bytes();
size_t largest_bytes();

byte* allocate(size_t bytes);
void wait();

// Writes `noise(seed, i)` to each 8 bytes, and sums them weighted by position.
void scramble(byte* first, size_t bytes, std::uint64_t seed);
std::uint64_t checksum(const byte* first, size_t bytes);

// The baselines: CUDA's memset and copy, or bare loops of non-temporal stores on all threads.
void set_bytes(byte* first, size_t bytes, byte value);
void copy_bytes(byte* to, const byte* from, size_t bytes);

HOST_DEVICE inline std::uint64_t mix(std::uint64_t value) {
  value *= 0x9E3779B97F4A7C15U;
  return value ^ (value >> 29U);
}

// Every byte is 0x20 to 0x3F, so these are ordinary numbers of any floating-point type.
HOST_DEVICE inline std::uint64_t noise(std::uint64_t seed, size_t index) {
  return (mix(index + (seed << 48U)) & 0x1F1F1F1F1F1F1F1FU) | 0x2020202020202020U;
}

}  // namespace machine

#if THRUST_EXT_HAS_CUDA
namespace machine {
cudaStream_t stream();
void require(cudaError_t status);

// If so, a call must not wait for the whole device, as cudaFree does.
bool is_busy();
}  // namespace machine

inline auto ours() {
  return thrust::cuda::par_nosync.on(machine::stream());
}
#else
inline auto ours() {
  return thrust::device;
}
#endif

inline auto stock() {
  return thrust_ext::stock(ours());
}

// A second copy of stock shows what noise and the place of code in memory do to a ratio. On the host it has a
// type of its own, and so loops of its own.
#if THRUST_EXT_HAS_CUDA
template <class Policy>
auto twin_of(const Policy& policy) {
  return thrust_ext::stock(policy);
}
#else
template <template <class> class Base>
struct twin_policy : Base<twin_policy<Base>> {};

template <class Policy>
auto twin_of(const Policy& /*policy*/) {
  return thrust_ext::stock(twin_policy<thrust::device_execution_policy>{});
}

inline auto twin_of(const thrust::detail::seq_t& /*policy*/) {
  return thrust_ext::stock(twin_policy<thrust::cpp::execution_policy>{});
}
#endif
