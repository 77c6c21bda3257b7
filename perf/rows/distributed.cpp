// Segmented ranges, asynchronous fills and MPI. Every call here waits, so the flat ones do too.
#include <perf/values.h>
#include <thrust/inner_product.h>
#include <thrust/transform_reduce.h>
#include <thrust_ext/distributed.h>

#ifdef THRUST_EXT_PERF_MPI
#include <thrust_ext/mpi.h>
#endif

namespace {

using thrust_ext::place;

const place device_place = THRUST_EXT_HAS_CUDA ? place::cuda(0) : place::host();

struct add_one {
  HOST_DEVICE byte operator()(byte value) const { return static_cast<byte>(value + 1); }
};

template <class T>
thrust_ext::segmented_span<T> in_segments(T* first, size_t count, size_t segments) {
  std::vector<thrust_ext::segment<T>> parts;
  parts.reserve(segments);
  for (size_t i = 0; i < segments; ++i) {
    parts.emplace_back(first + count / segments * i, count / segments, device_place);
  }
  return thrust_ext::segmented_span<T>(parts);
}

#if THRUST_EXT_HAS_CUDA
void add_gpu_to_host_row(size_t bytes) {
  byte* const out = output_buffer();
  const byte* const in = input_buffer(0);
  // Pinning takes a while, so it is left until this row runs.
  const auto on_host = [bytes]() -> thrust_ext::distributed_vector<byte>& {
    static thrust_ext::distributed_vector<byte> vector(bytes, {place::host()});
    return vector;
  };
  const auto host_bytes = [=] { return on_host().segments()[0].data(); };
  row job{
      "distributed/GPU to host/" + size_name(bytes),
      bytes,
      bytes,
      {{"thrust_ext", [=] { thrust_ext::transform(in_segments(in, bytes, 1), on_host(), add_one{}); },
        [=] { thrust::transform(stock(), in, in + bytes, out, add_one{}); }},
       {"baseline", [=] { machine::require(cudaMemcpy(host_bytes(), in, bytes, cudaMemcpyDeviceToHost)); },
        copy_baseline(bytes).call}}};
  job.collect_output = [=] {
    machine::require(cudaMemcpy(out, host_bytes(), bytes, cudaMemcpyHostToDevice));
  };
  add_row(job);
}
#endif

// `spread(a, b, out)` and `flat(a, b, out, count)` are one call, on ranges of floats and on pointers. Sums
// are of another order than Thrust's, so only the tests compare them.
template <class Add>
void for_each_solver_call(Add add) {
  using thrust::placeholders::_1;
  using thrust::placeholders::_2;
  constexpr cuda::std::plus<> plus;
  const auto keep = [](float sum) { last_value = static_cast<std::int64_t>(sum); };
  add(
      "transform of two", 3, [](auto& a, auto& b, auto& out) { thrust_ext::transform(a, b, out, _1 + _2); },
      [](auto* a, auto* b, auto* out, size_t n) {
        thrust::transform(thrust::device, a, a + n, b, out, _1 + _2);
      });
  add(
      "reduce", 1, [=](auto& a, auto& /*b*/, auto& /*out*/) { keep(thrust_ext::reduce(a, 0.0F)); },
      [=](auto* a, auto* /*b*/, auto* /*out*/, size_t n) {
        keep(thrust::reduce(thrust::device, a, a + n, 0.0F));
      });
  add(
      "transform_reduce", 1,
      [=](auto& a, auto& /*b*/, auto& /*out*/) {
        keep(thrust_ext::transform_reduce(a, 0.0F, plus, _1 * _1));
      },
      [=](auto* a, auto* /*b*/, auto* /*out*/, size_t n) {
        keep(thrust::transform_reduce(thrust::device, a, a + n, _1 * _1, 0.0F, plus));
      });
  add(
      "inner_product", 2,
      [=](auto& a, auto& b, auto& /*out*/) { keep(thrust_ext::inner_product(a, b, 0.0F)); },
      [=](auto* a, auto* b, auto* /*out*/, size_t n) {
        keep(thrust::inner_product(thrust::device, a, a + n, b, 0.0F));
      });
}

void add_solver_rows(size_t bytes) {
  const size_t count = bytes / sizeof(float);
  const auto* const a = reinterpret_cast<const float*>(input_buffer(0));
  const auto* const b = reinterpret_cast<const float*>(input_buffer(1));
  auto* const out = reinterpret_cast<float*>(output_buffer());
  for_each_solver_call([&](const std::string& name, size_t ranges, auto spread, auto flat) {
    add_row({"distributed/" + name + ", 8 segments/" + size_name(bytes),
             ranges * bytes,
             bytes,
             {{"thrust_ext", [spread, as = in_segments(a, count, 8), bs = in_segments(b, count, 8),
                              outs = in_segments(out, count, 8)] { spread(as, bs, outs); }},
              {"flat", [=] { flat(a, b, out, count); }}}});
  });
}

// `call(count)` works on `count` events or segments. "tenths" is ten calls on a tenth as many.
template <class Call>
void add_growth_rows(const std::string& name, Call call) {
  for (const size_t count : {10'000, 100'000}) {
    const auto tenths = [=] {
      for (int i = 0; i < 10; ++i) {
        call(count / 10);
      }
    };
    add_duel({"calls, many parts/" + name + "/" + std::to_string(count),
              0,
              0,
              {{"thrust_ext", [=] { call(count); }}, {"tenths", tenths}}});
  }
  add_memory_row("memory, many parts/" + name + "/100000", 100'000, call);
}

void add_growth_rows() {
  auto* const out = reinterpret_cast<int*>(spare_buffer());
  const auto* const in = reinterpret_cast<const int*>(input_buffer(0));
  add_growth_rows("a chain of when_all", [=](size_t count) {
    thrust_ext::event all;
    for (size_t i = 0; i < count; ++i) {
      all = thrust_ext::when_all({all, thrust_ext::fill_async(out + i, out + i + 1, 7)});
    }
    all.wait();
  });
  add_growth_rows("fill of segments",
                  [=](size_t count) { thrust_ext::fill(in_segments(out, 16 * count, count), 7); });
  add_growth_rows("transform of segments", [=](size_t count) {
    thrust_ext::transform(in_segments(in, 16 * count, count), in_segments(out, 16 * count, count),
                          cuda::std::negate<>{});
  });
  add_growth_rows("reduce of segments", [=](size_t count) {
    last_value = thrust_ext::reduce(in_segments(in, 16 * count, count), 0L);
  });
}

}  // namespace

void add_rows() {
  const size_t bytes = machine::large_bytes();
  byte* const out = output_buffer();
  const byte* const in = input_buffer(0);
  const auto outputs = in_segments(out, bytes, 8);
  const auto inputs = in_segments(in, bytes, 8);
  add_row({"distributed/fill, 8 segments/" + size_name(bytes),
           bytes,
           bytes,
           {{"thrust_ext", [=] { thrust_ext::fill(outputs, 7); }},
            {"flat", [=] { thrust::fill_n(thrust::device, out, bytes, 7); }}}});
  add_row({"distributed/transform, 8 segments/" + size_name(bytes),
           2 * bytes,
           bytes,
           {{"thrust_ext", [=] { thrust_ext::transform(inputs, outputs, add_one{}); }},
            {"flat", [=] { thrust::transform(thrust::device, in, in + bytes, out, add_one{}); }}}});
  add_solver_rows(bytes);
  add_growth_rows();
#if THRUST_EXT_HAS_CUDA
  add_gpu_to_host_row(bytes);
#endif
}

#ifdef THRUST_EXT_PERF_MPI
// "flat" is each process filling its own block with no knowledge of the other. Barriers line both up.
void add_mpi_rows() {
  const size_t bytes = machine::large_bytes();
  const size_t fills = THRUST_EXT_HAS_CUDA ? 40 : 2;  // Long enough to span the GPU's time slices.
  const auto vector = std::make_shared<thrust_ext::mpi::vector<byte>>(MPI_COMM_WORLD, 2 * bytes);
  const auto barrier = [] { thrust_ext::detail::mpi::check(MPI_Barrier(MPI_COMM_WORLD), "MPI_Barrier"); };
  const auto repeated = [=](auto fill) {
    return [=] {
      for (size_t i = 0; i < fills; ++i) {
        fill();
      }
      barrier();
    };
  };
  byte* const block = vector->local().data();
  const auto expect = [=](byte value) {
    return [=] { thrust::fill_n(ours(), output_buffer(), bytes, value); };
  };
  row job{"distributed/fill on 2 MPI ranks/" + size_name(bytes) + " each",
          2 * bytes * fills,
          bytes,
          {{"thrust_ext", repeated([=] { thrust_ext::fill(*vector, 7); }), expect(7)},
           {"flat", repeated([=] { thrust::fill_n(thrust::device, block, bytes, 8); }), expect(8)}},
          barrier};
  job.collect_output = [=] { machine::copy_bytes(output_buffer(), block, bytes); };
  add_row(job);

  using floats = thrust_ext::mpi::vector<float>;
  const size_t count = bytes / sizeof(float);
  const auto make = [=] { return std::make_shared<floats>(MPI_COMM_WORLD, 2 * count); };
  const auto a = make(), b = make(), out = make();
  thrust_ext::fill(*a, 0.5F);
  thrust_ext::fill(*b, 0.25F);
  for_each_solver_call([&](const std::string& name, size_t ranges, auto spread, auto flat) {
    add_row({"distributed/" + name + " on 2 MPI ranks/" + size_name(bytes) + " each",
             2 * ranges * bytes * fills,
             0,
             {{"thrust_ext", repeated([=] { spread(*a, *b, *out); })},
              {"flat",
               repeated([=] { flat(a->local().data(), b->local().data(), out->local().data(), count); })}},
             barrier});
  });
}
#endif
