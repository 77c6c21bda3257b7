// Scans, reductions, compactions and searches of 4-byte integers, and a loop of short calls.
#include <perf/rows/host_rows.h>
#include <thrust/for_each.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/unique.h>

namespace host_calls {
namespace {

void add_sums(size_t n, const std::string& size) {
  const size_t bytes = n * sizeof(unsigned);
  const auto* const keys = prepared_input<unsigned>();
  const auto* const in = reinterpret_cast<const unsigned*>(input_buffer(0));
  auto* const out = output<unsigned>();
  const auto name = [&](const std::string& call) { return "scans/" + call + "/" + size; };
  add_row(host_row(
      name("inclusive_scan"), 2 * bytes, {{}, bytes},
      [=](auto on) { return bytes_up_to(thrust::inclusive_scan(on, in, in + n, out)); },
      [=](auto on) { return bytes_up_to(std::inclusive_scan(on, in, in + n, out)); }));
  row with_lambda =
      host_row(name("inclusive_scan with a lambda, if pure"), 2 * bytes, {{}, bytes}, [=](auto on) {
        return bytes_up_to(
            thrust::inclusive_scan(on, in, in + n, out, [](unsigned a, unsigned b) { return a ^ b; }));
      });
  with_lambda.contenders[0].call =
      with_switch(thrust_ext::detail::process::pure, with_lambda.contenders[0].call);
  add_row(with_lambda);
  add_row(host_row(name("inclusive_scan_by_key"), 3 * bytes, {prepare_groups(n, 10), bytes}, [=](auto on) {
    return bytes_up_to(thrust::inclusive_scan_by_key(on, keys, keys + n, in, out));
  }));
  add_row(host_row(
      name("reduce"), bytes, {{}, sizeof(unsigned)},
      [=](auto on) { return *out = thrust::reduce(on, in, in + n), bytes_up_to(out + 1); },
      [=](auto on) { return *out = std::reduce(on, in, in + n), bytes_up_to(out + 1); }));
  // Any order gives this sum exactly, so it can be checked.
  const auto* const floats = prepared_input<float>();
  add_row(host_row(name("reduce of floats"), bytes,
                   {prepare<float>(n, [](size_t i) { return i % 2; }), sizeof(float)}, [=](auto on) {
                     return *output<float>() = thrust::reduce(on, floats, floats + n), bytes_up_to(out + 1);
                   }));
  for (const size_t length : {size_t{10}, size_t{1000}}) {
    add_row(host_row(name("reduce_by_key, groups of " + std::to_string(length)), 2 * (bytes + bytes / length),
                     {prepare_groups(n, length), 2 * bytes}, [=](auto on) {
                       return bytes_up_to(thrust::reduce_by_key(on, keys, keys + n, in, out, out + n).second);
                     }));
  }
}

void add_compactions(size_t n, const std::string& size) {
  const size_t bytes = n * sizeof(unsigned);
  const auto* const in = prepared_input<unsigned>();
  auto* const out = output<unsigned>();
  const action noise = prepare<unsigned>(n, random_at);
  const auto add = [&](const std::string& call, size_t moved_bytes, const scene& where, auto... calls) {
    row made = host_row("scans/" + call + "/" + size, moved_bytes, where, calls...);
    contender copy = copy_baseline(bytes);
    copy.reference = [write = copy.reference, collect = made.collect_output] { write(), collect(); };
    made.contenders.push_back(copy);
    add_row(made);
  };
  add(
      "copy_if, half", bytes * 3 / 2, {noise, bytes},
      [=](auto on) { return bytes_up_to(thrust::copy_if(on, in, in + n, out, is_odd{})); },
      [=](auto on) { return bytes_up_to(std::copy_if(on, in, in + n, out, is_odd{})); });
  add(
      "remove_if, half", bytes * 3 / 2, {noise, bytes, true},
      [=](auto on) { return bytes_up_to(thrust::remove_if(on, out, out + n, is_odd{})); },
      [=](auto on) { return bytes_up_to(std::remove_if(on, out, out + n, is_odd{})); });
  add(
      "unique, half", bytes * 3 / 2, {prepare_groups(n, 2), bytes, true},
      [=](auto on) { return bytes_up_to(thrust::unique(on, out, out + n)); },
      [=](auto on) { return bytes_up_to(std::unique(on, out, out + n)); });
}

// With a policy, stock's TBB compaction calls the predicate in order, and by default so do we.
void add_compactions_with_policy(size_t n, const std::string& size) {
  const auto* const in = prepared_input<unsigned>();
  auto* const out = output<unsigned>();
  for (const unsigned percent : {0U, 10U, 25U, 50U, 100U}) {
    add_row(make_row(
        "scans/copy_if with a policy and a lambda, " + std::to_string(percent) + "% kept/" + size,
        n * sizeof(unsigned) * (100 + percent) / 100,
        {prepare<unsigned>(n, [](size_t i) { return random_at(i) % 100; }), n * sizeof(unsigned)},
        [=](auto on) {
          return bytes_up_to(thrust::copy_if(on, in, in + n, out, [=](unsigned x) { return x < percent; }));
        },
        thrust::device));
  }
}

struct decay {
  void operator()(double& x) const { x = 0.5 * x + 1; }
};

// The calls of a loop follow one another, so each finds what the last left in the caches.
void add_short_calls() {
  auto* const out = output<double>();
  for (const size_t n : {size_t{2000}, size_t{100'000}}) {
    const auto name = [&](const std::string& call) {
      return "short calls/" + call + " of doubles/" + std::to_string(n);
    };
    add_row(host_row(name("for_each"), 2 * n * sizeof(double), {{}, n * sizeof(double)},
                     [=](auto on) { return bytes_up_to(thrust::for_each(on, out, out + n, decay{})); }));
    add_row(
        host_row(name("for_each and reduce"), 3 * n * sizeof(double), {{}, n * sizeof(double)}, [=](auto on) {
          thrust::for_each(on, out, out + n, decay{});
          return bytes_up_to(thrust::reduce(on, out, out + n) > 0 ? out + n : out);
        }));
  }
}

void add_scan_rows(size_t count, const std::string& size) {
  add_sums(count, size);
  add_compactions(count, size);
  add_compactions_with_policy(count, size);
  if (count == 1'000'000) {
    add_short_calls();
  }
}

}  // namespace
}  // namespace host_calls

void add_rows() {
  host_calls::add_scan_rows(1'000'000, "1 million");
  host_calls::add_scan_rows(30'000'000, "30 million");
}
