// Built with -ffast-math, which lets the compiler assume that there are no NaNs. With NaNs all the same, each
// search, extreme and sort must end, stay within its range, and lose no element.
#include <sys/mman.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/sort.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <random>
#include <vector>

namespace {

using bit_vector = std::vector<std::uint32_t>;

// Its neighbouring pages may not be touched.
float* guarded_range(size_t bytes) {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  void* const all = mmap(nullptr, bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  void* const first = all == MAP_FAILED ? nullptr : static_cast<char*>(all) + page;
  return mprotect(first, bytes, PROT_READ | PROT_WRITE) == 0 ? static_cast<float*>(first) : nullptr;
}

// One in `period` is a NaN, an infinity, a subnormal or a zero.
bit_vector hostile_floats(size_t count, size_t period, std::mt19937& random) {
  const std::uint32_t unusual[] = {0x7FC00000, 0xFFC00001, 0x7FC00000, 0x7F800000, 0xFF800000, 3, 0x80000000};
  bit_vector bits(count);
  for (std::uint32_t& each : bits) {
    each = random() % period == 0 ? unusual[random() % 7]
                                  : 0x3F000000U + static_cast<std::uint32_t>(random() % 0x2000000);
  }
  bits[0] = random() % 2 == 0 ? unusual[0] : bits[0];
  return bits;
}

bool survives(float* first, const bit_vector& bits) {
  float* const last = first + bits.size();
  const size_t bytes = bits.size() * sizeof(float);
  std::memcpy(first, bits.data(), bytes);
  const auto both = thrust::minmax_element(thrust::device, first, last);
  const float* const elements[] = {both.first, both.second, thrust::min_element(thrust::device, first, last),
                                   thrust::max_element(thrust::device, first, last)};
  const float* const places[] = {
      thrust::find(thrust::device, first, last, *both.first),
      thrust::find_if(thrust::device, first, last, [](float x) { return !(x * x + x < 50); }),
      thrust::is_sorted_until(thrust::device, first, last)};
  bool holds =
      std::all_of(elements, elements + 4, [=](const float* at) { return at >= first && at < last; }) &&
      std::all_of(places, places + 3, [=](const float* at) { return at >= first && at <= last; });

  const auto keeps_every_element = [&](auto less) {
    std::memcpy(first, bits.data(), bytes);
    thrust::sort(thrust::device, first, last, less);
    bit_vector after(bits.size());
    std::memcpy(after.data(), first, bytes);
    bit_vector before = bits;
    std::sort(before.begin(), before.end());
    std::sort(after.begin(), after.end());
    return after == before;
  };
  holds = keeps_every_element(::cuda::std::less<float>{}) && holds;
  return keeps_every_element([](float a, float b) { return a * a - a < b * b - b; }) && holds;
}

}  // namespace

int main() {
  constexpr size_t most = 3 * 65536;
  float* const room = guarded_range(most * sizeof(float));
  std::mt19937 random(35);
  bool holds = room != nullptr;
  for (const size_t count : {size_t{600}, size_t{20'001}, most}) {
    for (const size_t period : {size_t{1}, size_t{3}, size_t{200}, size_t{9000}}) {
      holds = holds && survives(room, hostile_floats(count, period, random)) &&
              survives(room + most - count, hostile_floats(count, period, random));
    }
  }
  std::fputs(holds ? "all held\n" : "a call went wrong\n", stderr);
}
