// Looking at the memory that thrust_ext holds on CUDA.
#pragma once

#include <cuda.h>
#include <testing/support/ranges.h>
#include <thrust/count.h>
#include <thrust/memory.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>

namespace held = thrust_ext::detail::cuda;

inline constexpr size_t mib = size_t{1} << 20U;

using held::pool_of;

// What an algorithm gets for its scratch.
template <class Policy = std::decay_t<decltype(thrust::device)>>
class scratch_array {
 public:
  explicit scratch_array(size_t bytes, const Policy& policy = {}) : policy_(policy), array_(policy_, bytes) {}

  char* data() { return array_.data().get(); }

 private:
  Policy policy_;
  thrust::detail::temporary_array<char, Policy> array_;
};

// The pool that serves such an array, which is returned at once.
template <class Policy = std::decay_t<decltype(thrust::device)>>
cudaMemPool_t pool_serving(size_t bytes, const Policy& policy = {}) {
  return pool_of(scratch_array<Policy>(bytes, policy).data());
}

using held::requests_to_earn_pool;

// Makes the calls after which a pool and a result page are in use. Returns the pool.
inline cudaMemPool_t earn_held_memory() {
  const device_range<int> one(std::vector<int>{1});
  for (unsigned call = 0; call <= held::results_to_earn_page; ++call) {
    static_cast<void>(thrust::reduce(thrust::device, one.first, one.last));
  }
  for (size_t call = 0; call < requests_to_earn_pool; ++call) {
    pool_serving(2 * mib);
  }
  return pool_serving(2 * mib);
}

// No pool starts under compute-sanitizer.
inline bool earns_pool_where_allowed() {
  return (earn_held_memory() == nullptr) == held::is_under_sanitizer();
}

inline size_t reserved_bytes(cudaMemPool_t pool) {
  std::uint64_t bytes = 0;
  if (pool != nullptr) {
    require(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &bytes));
  }
  return bytes;
}

inline bool keeps_byte() {
  const held::held_memory* const memory = held::held_memory::current();
  return memory != nullptr && memory->keeps_byte();
}

// For tests that each need a process of their own.
class InAProcess : public OnDevice {
 protected:
  static void expect_success(bool (*program)(), const char* output = "") {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(std::exit(program() ? 0 : 1), testing::ExitedWithCode(0), output);
  }
};

// A context of the program's own, which is current while it lives.
class own_context {
 public:
  enum class kind : std::uint8_t { plain, green };

  explicit own_context(kind wanted) {
    require(cudaFree(nullptr));
    if (wanted == kind::green) {
      CUdevResource processors{};
      CUdevResourceDesc description = nullptr;
      call("cuDeviceGetDevResource", 12040, CUdevice{0}, &processors, CU_DEV_RESOURCE_TYPE_SM);
      call("cuDevResourceGenerateDesc", 12040, &description, &processors, 1U);
      call("cuGreenCtxCreate", 12040, &green_, description, CUdevice{0},
           unsigned{CU_GREEN_CTX_DEFAULT_STREAM});
      call("cuCtxFromGreenCtx", 12040, &context_, green_);
      require(held::driver().push(context_));
    } else {
      call("cuCtxCreate", 12000, &context_, nullptr, 0, 0U, CUdevice{0});
    }
  }
  own_context(const own_context&) = delete;
  own_context& operator=(const own_context&) = delete;

  ~own_context() {  // NOLINT(bugprone-exception-escape): ending the test is right.
    void* popped = nullptr;
    require(held::driver().pop(&popped));
    green_ != nullptr ? call("cuGreenCtxDestroy", 12040, green_) : call("cuCtxDestroy", 12000, context_);
  }

 private:
  template <class... Arguments>
  static void call(const char* name, unsigned version, Arguments... arguments) {
    void* function = nullptr;
    require(cudaGetDriverEntryPointByVersion(name, &function, version, cudaEnableDefault));
    require(reinterpret_cast<held::driver_call<Arguments...>>(function)(arguments...));
  }

  CUgreenCtx green_ = nullptr;
  CUcontext context_ = nullptr;
};

// A scan, a count and a sum of `count` ones, each of which needs scratch.
template <class Policy>
bool computes_rightly(const Policy& policy, int count = 100'000) {
  const device_range<int> range(std::vector<int>(static_cast<size_t>(count), 1));
  const bool sums = thrust::reduce(policy, range.first, range.last, 0.0) == count;
  thrust::inclusive_scan(policy, range.first, range.last, range.first);
  return sums && thrust::count(policy, range.first, range.last, count) == 1;
}
