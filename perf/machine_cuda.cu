#include <perf/machine.h>

#include <stdexcept>

namespace machine {
namespace {

constexpr size_t helper_threads = size_t{1} << 18;

__global__ void scramble_words(std::uint64_t* words, size_t count, std::uint64_t seed) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += helper_threads) {
    words[i] = noise(seed, i);
  }
}

__global__ void sum_words(const std::uint64_t* words, size_t count, unsigned long long* total) {
  unsigned long long sum = 0;
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += helper_threads) {
    sum += mix(words[i] + mix(i));
  }
  atomicAdd(total, sum);
}

cudaDeviceProp properties() {
  cudaDeviceProp found{};
  require(cudaGetDeviceProperties(&found, 0));
  return found;
}

}  // namespace

void require(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

cudaStream_t stream() {
  static cudaStream_t only = [] {
    cudaStream_t created = nullptr;
    require(cudaStreamCreate(&created));
    return created;
  }();
  return only;
}

void keep_small_allocation(bool keeps) {
  static byte* kept = nullptr;
  require(cudaFree(kept));
  kept = keeps ? allocate(8) : nullptr;
}

std::string description() {
  return std::string("CUDA on ") + properties().name;
}

double peak_bandwidth() {
  int kilohertz = 0;
  require(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, 0));
  constexpr double transfers_per_tick = 2;
  return transfers_per_tick * kilohertz * properties().memoryBusWidth / 8 / 1e6;
}

size_t large_bytes() {
  return gib;
}

size_t largest_bytes() {
  static const size_t bytes = properties().totalGlobalMem > 48 * gib ? 10 * gib : gib;
  return bytes;
}

byte* allocate(size_t bytes) {
  byte* memory = nullptr;
  require(cudaMalloc(&memory, bytes));
  return memory;
}

void wait() {
  require(cudaStreamSynchronize(stream()));
}

void scramble(byte* first, size_t bytes, std::uint64_t seed) {
  scramble_words<<<helper_threads / 256, 256, 0, stream()>>>(reinterpret_cast<std::uint64_t*>(first),
                                                             bytes / 8, seed);
  require(cudaGetLastError());
  wait();
}

std::uint64_t checksum(const byte* first, size_t bytes) {
  static auto* const total = reinterpret_cast<unsigned long long*>(allocate(2 * mib));  // Not a small one.
  require(cudaMemsetAsync(total, 0, 8, stream()));
  sum_words<<<helper_threads / 256, 256, 0, stream()>>>(reinterpret_cast<const std::uint64_t*>(first),
                                                        bytes / 8, total);
  require(cudaGetLastError());
  std::uint64_t sum = 0;
  require(cudaMemcpy(&sum, total, 8, cudaMemcpyDeviceToHost));
  return sum;
}

void set_bytes(byte* first, size_t bytes, byte value) {
  require(cudaMemsetAsync(first, value, bytes, stream()));
}

void copy_bytes(byte* to, const byte* from, size_t bytes) {
  require(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream()));
}

}  // namespace machine
