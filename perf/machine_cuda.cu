#include <cuda.h>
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

const std::string pinned = "pinned memory";
const std::string managed = "managed memory";
const std::string few_processors = "16 multiprocessors";
const std::string busy = "a busy card";

std::vector<byte*> managed_buffers;

__device__ volatile int must_stop = 0;

// One block watches the host's flag, because reads of host memory from all would stall the card. The kernel
// gives up after some seconds, in case a call waits for the whole device.
__global__ void occupy(const volatile int* stop, int run) {
  for (const long long start = clock64();
       threadIdx.x == 0 && must_stop != run && clock64() - start < 5'000'000'000;) {
    if (blockIdx.x == 0 && *stop != 0) {
      must_stop = run;
    }
    __nanosleep(50'000);
  }
  __syncthreads();
}

cudaStream_t stream_on_few_processors() {
  const auto require_driver = [](CUresult status) { require(static_cast<cudaError_t>(status)); };
  CUdevResource all{};
  CUdevResource part{};
  unsigned parts = 1;
  CUdevResourceDesc resources = nullptr;
  CUgreenCtx context = nullptr;
  CUstream created = nullptr;
  require(cudaFree(nullptr));
  require_driver(cuDeviceGetDevResource(0, &all, CU_DEV_RESOURCE_TYPE_SM));
  require_driver(cuDevSmResourceSplitByCount(&part, &parts, &all, nullptr, 0, 16));
  require_driver(cuDevResourceGenerateDesc(&resources, &part, 1));
  require_driver(cuGreenCtxCreate(&context, resources, 0, CU_GREEN_CTX_DEFAULT_STREAM));
  require_driver(cuGreenCtxStreamCreate(&created, context, CU_STREAM_NON_BLOCKING, 0));
  return created;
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
    if (condition == few_processors || condition == many_callers) {
      return condition == many_callers ? cudaStreamPerThread : stream_on_few_processors();
    }
    cudaStream_t created = nullptr;
    require(cudaStreamCreate(&created));
    return created;
  }();
  return only;
}

std::vector<std::string> conditions() {
  return {pinned, managed, few_processors, busy, many_callers};
}

// Beside a small allocation, stock's cudaMalloc finds room in a block that is already mapped, and is far
// quicker. The first call of ours would give it that anyway.
void run_under_condition(const action& run) {
  void* small = nullptr;
  require(cudaMalloc(&small, 1));
  run();
}

bool is_busy() {
  return condition == busy;
}

// On a busy card, another kernel holds seven eighths of the threads.
void time_under_condition(const action& rounds) {
  if (!is_busy()) {
    rounds();
    return;
  }
  static const cudaDeviceProp card = properties();
  static cudaStream_t other = nullptr;
  static int* stop = nullptr;
  static int runs = 0;
  if (stop == nullptr) {
    require(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    require(cudaMallocHost(&stop, sizeof(int)));
    // Otherwise a kernel that needs shared memory could not run beside this one.
    require(cudaFuncSetAttribute(occupy, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
    cudaMemPool_t pool = nullptr;
    std::uint64_t keeps_all = UINT64_MAX;
    require(cudaDeviceGetDefaultMemPool(&pool, 0));
    require(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keeps_all));
  }
  *stop = 0;
  occupy<<<card.multiProcessorCount*(card.maxThreadsPerMultiProcessor / 256) * 7 / 8, 256, 0, other>>>(
      stop, ++runs);
  require(cudaGetLastError());
  rounds();
  __atomic_store_n(stop, 1, __ATOMIC_SEQ_CST);
  require(cudaStreamSynchronize(other));
}

// Managed pages start each call on the host.
action preparation_for_condition() {
  const auto move_to_host = [] {
    for (volatile byte* const buffer : managed_buffers) {
      for (size_t offset = 0; offset < largest_bytes(); offset += 4 * kib) {
        buffer[offset] = buffer[offset];
      }
    }
  };
  return condition == managed ? action(move_to_host) : action();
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
  return condition == managed  ? 4 * mib
         : condition == pinned ? 32 * mib
         : condition.empty()   ? gib
                               : 128 * mib;
}

size_t largest_bytes() {
  static const size_t bytes = properties().totalGlobalMem > 48 * gib ? 10 * gib : gib;
  return condition.empty() ? bytes : large_bytes();
}

byte* allocate(size_t bytes) {
  byte* memory = nullptr;
  if (condition == managed) {
    require(cudaMallocManaged(&memory, bytes));
    managed_buffers.push_back(memory);
  } else {
    require(condition == pinned ? cudaMallocHost(&memory, bytes) : cudaMalloc(&memory, bytes));
  }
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
  static unsigned long long* total = nullptr;
  require(total == nullptr ? cudaMalloc(&total, 8) : cudaSuccess);
  require(cudaMemsetAsync(total, 0, 8, stream()));
  sum_words<<<helper_threads / 256, 256, 0, stream()>>>(reinterpret_cast<const std::uint64_t*>(first),
                                                        bytes / 8, total);
  require(cudaGetLastError());
  std::uint64_t sum = 0;
  wait();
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
