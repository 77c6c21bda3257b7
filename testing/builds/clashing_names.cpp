// A program whose own names are those of POSIX, and those of thrust_ext's helpers.
#include <thrust/count.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/fill.h>
#include <thrust/find.h>
#include <thrust/reduce.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>

#ifdef __CUDACC__
void check(cudaError_t status, const char* what);
void report(cudaError_t status, const char* what);
#endif

// Thrust itself brings <unistd.h> on some systems, so these clash only if they did not on stock.
#if THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CPP || \
    (THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_TBB && THRUST_VERSION < 300100)
enum class mapping { MAP_TYPE, MAP_SHARED };
int link = 0;
int pause = 0;
#endif

// Each would be the best match for a call that finds it.
// clang-format off
#define DECOY(name) template <class... Arguments> void name(Arguments&&...) = delete;
DECOY(launch) DECOY(raw_pointer) DECOY(finish) DECOY(call) DECOY(trace) DECOY(advanced) DECOY(address_of)
DECOY(overlaps) DECOY(make_pattern) DECOY(fill_on) DECOY(fill_short) DECOY(unrolled) DECOY(stream_of)
DECOY(count_from) DECOY(derived) DECOY(offset_by) DECOY(run_vectorized) DECOY(prefetch) DECOY(split)
DECOY(search) DECOY(compute) DECOY(try_fold) DECOY(call_on) DECOY(first_offset) DECOY(fold_part)
    // clang-format on

    struct pixel {
  unsigned char red, green, blue;
};

struct brighten {
  _CCCL_HOST_DEVICE pixel operator()(pixel in) const { return {255, in.green, in.blue}; }
  _CCCL_HOST_DEVICE pixel operator()(std::ptrdiff_t) const { return {}; }
};

struct is_darker {
  _CCCL_HOST_DEVICE bool operator()(pixel in) const { return in.red < 9; }
  _CCCL_HOST_DEVICE bool operator()(pixel a, pixel b) const { return a.red < b.red; }
};

struct own_policy : thrust::device_execution_policy<own_policy> {};

void use(pixel* first, pixel* last, pixel* out) {
  thrust::fill(own_policy{}, first, last, pixel{1, 2, 3});
  thrust::fill(thrust::seq, first, last, pixel{1, 2, 3});
  thrust::transform(own_policy{}, first, last, out, brighten{});
  thrust::tabulate(own_policy{}, first, last, brighten{});
}

std::ptrdiff_t fold(pixel* first, pixel* last) {
  return thrust::count_if(own_policy{}, first, thrust::find_if(own_policy{}, first, last, is_darker{}),
                          is_darker{}) +
         (thrust::min_element(own_policy{}, first, last, is_darker{}) - first);
}
