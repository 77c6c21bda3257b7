// Held memory from a process's start to its exit. Each test has a process of its own.
#include <testing/support/scratch.h>

namespace {

class ScratchProcess : public OnDevice {
 protected:
  static void expect_success(bool (*program)()) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(std::exit(program() ? 0 : 1), testing::ExitedWithCode(0), "");
  }
};

bool uses_held_memory() {
  return earn_held_memory() != nullptr && computes_rightly(thrust::device);
}

bool computes_across_resets() {
  bool is_right = true;
  for (int round = 0; round < 3; ++round) {
    {
      // It may take the address of memory that the reset freed.
      const device_buffer bystander(2 * mib);
      is_right = is_right && uses_held_memory() && bystander.read() == byte_vector(2 * mib, guard_byte);
    }
    require(cudaDeviceReset());
  }
  return is_right;
}

TEST_F(ScratchProcess, AFewCallsStartNoPool) {
  expect_success([] { return computes_rightly(thrust::device) && keeps_byte() && !pool_serving(4 * mib); });
}

TEST_F(ScratchProcess, SurvivesResets) {
  expect_success([] { return computes_across_resets() && uses_held_memory() && keeps_byte(); });
}

TEST_F(ScratchProcess, EachContextHasItsOwn) {
  expect_success([] {
    cudaMemPool_t primary = earn_held_memory();
    bool is_right = true;
    for (int round = 0; round < 2; ++round) {
      void* context = nullptr;  // The driver gives these two as CUDA 12.0 had them.
      is_right &= held::driver_function<int(void**, void*, int, unsigned, int)>("cuCtxCreate")(
                      &context, nullptr, 0, 0, 0) == 0;
      is_right &= uses_held_memory() && pool_serving(4 * mib) != primary;
      is_right &= held::driver_function<int(void*)>("cuCtxDestroy")(context) == 0;
    }
    return is_right && pool_serving(4 * mib) == primary && computes_rightly(thrust::device);
  });
}

TEST_F(ScratchProcess, ServesCallsDuringExit) {
  expect_success([] {
    require(cudaFree(nullptr));
    return std::atexit([] { std::_Exit(uses_held_memory() ? 0 : 2); }) == 0 && uses_held_memory();
  });
}

TEST_F(ScratchProcess, TheSettingMovesTheBound) {
  expect_success([] {
    setenv("THRUST_EXT_SCRATCH_MIB", "64", 1);
    return uses_held_memory() && pool_serving(64 * mib) && !pool_serving(65 * mib);
  });
  expect_success([] {
    setenv("THRUST_EXT_SCRATCH_MIB", "0", 1);
    return !earn_held_memory() && computes_rightly(thrust::device) && !keeps_byte() &&
           !held::per_context<held::result_pages>::current()->borrow();
  });
}

TEST_F(ScratchProcess, TheOffSwitchHoldsNothing) {
  expect_success([] {
    thrust_ext::detail::process::switches = thrust_ext::detail::process::disables;
    return trace_of([] { earn_held_memory(); }).empty() && !pool_serving(4 * mib) && !keeps_byte();
  });
}

TEST_F(ScratchProcess, ABadSettingThrowsBeforeAnythingIsWritten) {
  expect_success([] {
    setenv("THRUST_EXT_SCRATCH_MIB", "lots", 1);
    const device_range<int> ones(std::vector<int>(100, 1));
    const auto scan = [&] {
      return thrust::inclusive_scan(thrust::device, ones.first, ones.last, ones.first);
    };
    return mentions(refusal_of(scan), "\"lots\"") &&
           read_elements(ones.first, 100) == std::vector<int>(100, 1);
  });
}

// testing/sanitize_gpu runs this one alone, with the leak check.
TEST_F(ScratchProcess, DISABLED_LeavesNoLeakAtResetOrExit) {
  EXPECT_TRUE(computes_across_resets());
  EXPECT_TRUE(uses_held_memory());
}

}  // namespace
