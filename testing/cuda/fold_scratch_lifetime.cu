// Held memory from a process's start to its exit. Each test has a process of its own.
#include <sys/resource.h>
#include <testing/support/scratch.h>
#include <fstream>

namespace {

using ScratchProcess = InAProcess;

bool uses_held_memory() {
  return earns_pool_where_allowed() && computes_rightly(thrust::device);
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

TEST_F(ScratchProcess, OnlyThePrimaryContextHoldsMemory) {
  expect_success([] {
    cudaMemPool_t primary = earn_held_memory();
    bool is_right = true;
    for (int round = 0; round < 20; ++round) {
      const own_context context(round < 2 ? own_context::kind::plain : own_context::kind::green);
      is_right &= earn_held_memory() == nullptr && !keeps_byte() && computes_rightly(thrust::device);
    }
    return is_right && primary != nullptr && pool_serving(4 * mib) == primary && uses_held_memory();
  });
}

TEST_F(ScratchProcess, ABufferOutlivesTheGreenContextThatMadeIt) {
  expect_success([] {
    std::optional<scratch_array<>> array;
    for (int round = 0; round < 2; ++round) {
      const own_context context(own_context::kind::green);
      earn_held_memory();
      if (round == 0) {
        set_bytes(array.emplace(4 * mib).data(), 7, 4 * mib);
      }
    }
    return uses_held_memory() && read_elements(array->data(), 4 * mib) == std::vector<char>(4 * mib, 7);
  });
}

size_t address_space_bytes() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * static_cast<size_t>(sysconf(_SC_PAGESIZE));
}

TEST_F(ScratchProcess, ThePoolReservesLittleAddressSpace) {
  expect_success([] {
    const size_t before = computes_rightly(thrust::device) ? address_space_bytes() : 0;
    return uses_held_memory() && address_space_bytes() - before <= 2 * held::max_held_bytes() + 512 * mib;
  });
}

TEST_F(ScratchProcess, APoolThatFailsMustBeEarnedAgainAtTwiceThePrice) {
  expect_success([] {
    require(cudaFree(nullptr));
    held::scratch_pool pool;
    const auto requests_until_served = [&](size_t most) {
      size_t requests = 0;
      while (requests != most && !pool.lend(4 * mib, held::lending::with_wait, [] { return 8192 * mib; })) {
        ++requests;
      }
      return requests;
    };
    rlimit limit{address_space_bytes() + 256 * mib, RLIM_INFINITY};
    const bool fails = setrlimit(RLIMIT_AS, &limit) == 0 &&
                       requests_until_served(requests_to_earn_pool + 1) == requests_to_earn_pool + 1;
    limit.rlim_cur = RLIM_INFINITY;
    return fails && setrlimit(RLIMIT_AS, &limit) == 0 &&
           requests_until_served(1000) == 2 * requests_to_earn_pool;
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
    return !earn_held_memory() && computes_rightly(thrust::device) && held::held_memory::current() == nullptr;
  });
}

TEST_F(ScratchProcess, TheOffSwitchHoldsNothing) {
  expect_success([] {
    thrust_ext::detail::process::switches = thrust_ext::detail::process::disables;
    return trace_of([] { earn_held_memory(); }).empty() && !pool_serving(4 * mib) && !keeps_byte();
  });
}

TEST_F(ScratchProcess, ABadSettingGetsAMessageAndTheDefault) {
  expect_success([] { return setenv("THRUST_EXT_SCRATCH_MIB", "lots", 1) == 0 && uses_held_memory(); },
                 "ignoring THRUST_EXT_SCRATCH_MIB=\"lots\"");
}

// testing/sanitize_gpu runs this one alone, with the leak check.
TEST_F(ScratchProcess, DISABLED_LeavesNoLeakAtResetOrExit) {
  EXPECT_TRUE(computes_across_resets());
  EXPECT_TRUE(uses_held_memory());
}

}  // namespace
