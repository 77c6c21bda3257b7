// Vectors that cross between the host and the card, and vectors that come and go. Their calls name no policy,
// so stock is the same code with the drop-in switched off.
#include <perf/values.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <memory>

namespace {

void add_against_stock(const std::string& name, size_t output_bytes, const action& call,
                       const action& prepare, unsigned switches = 0, size_t calls = 1) {
  row made{name,
           0,
           output_bytes,
           {{"thrust_ext", with_switch(switches, call)},
            {"stock", switched_off(call)},
            {"twin", switched_off(call)}}};
  made.prepare = prepare;
  add_duel(made, calls);
}

void add_transfers(size_t bytes) {
  const size_t count = bytes / sizeof(int);
  const auto in = thrust::device_pointer_cast(reinterpret_cast<const int*>(input_buffer(0)));
  const auto end = in + static_cast<std::ptrdiff_t>(count);
  const auto out = thrust::device_pointer_cast(reinterpret_cast<int*>(output_buffer()));
  const auto host = std::make_shared<thrust::host_vector<int>>();
  const auto result = std::make_shared<thrust::host_vector<int>>();
  const auto add = [&](const std::string& name, const action& call) {
    add_against_stock("transfers/" + name + "/" + size_name(bytes), bytes, call, [=] {
      host->assign(in, end);
      result->resize(count);
    });
  };
  const auto check = [=](const thrust::host_vector<int>& downloaded) { out[0] = downloaded.back(); };
  add("upload", [=] { thrust::copy(host->begin(), host->end(), out); });
  add("download", [=] { thrust::copy_n(in, count, result->begin()), check(*result); });
  add("new host_vector", [=] { check(thrust::host_vector<int>(in, end)); });
  add("upload, sort and download", [=] {
    thrust::device_vector<int> keys = *host;
    thrust::sort(keys.begin(), keys.end());
    thrust::copy(keys.begin(), keys.end(), result->begin());
    check(*result);
  });
  add("new host_vector of sevens", [=] { check(thrust::host_vector<int>(count, 7)); });
}

void add_vector_loop(size_t count, const std::string& size) {
  constexpr size_t calls = 100;
  const auto in = thrust::device_pointer_cast(reinterpret_cast<const float*>(input_buffer(0)));
  const auto end = in + static_cast<std::ptrdiff_t>(count);
  const auto out = thrust::device_pointer_cast(reinterpret_cast<float*>(output_buffer()));
  const action loop = [=] {
    for (size_t call = 1; call <= calls; ++call) {
      thrust::device_vector<float> made(count);
      thrust::transform(in, end, made.begin(), 2 * thrust::placeholders::_1);
      if (call == calls) {
        out[0] = float{made.back()};
      }
    }
  };
  add_against_stock("vectors/make and transform into/" + size, sizeof(float), loop, {}, 0, calls);
  add_against_stock("vectors/the same under THRUST_EXT_NOSYNC/" + size, sizeof(float), loop, {},
                    thrust_ext::detail::process::skips_waits, calls);
}

}  // namespace

void add_rows() {
  // The first size earns the staging buffer.
  for (const size_t bytes : {256 * mib, 128 * mib, 32 * mib, 16 * mib, 4 * mib, 4 * kib}) {
    add_transfers(bytes);
  }
  add_vector_loop(1000, "1,000");
  add_vector_loop(1'000'000, "1 million");
  add_vector_loop(10'000'000, "10 million");
}
