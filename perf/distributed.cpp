// Segmented ranges, asynchronous fills and MPI. Every call here waits, so the flat baselines do too.
#include <perf/harness.h>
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
void add_gpu_rows(size_t bytes) {
  byte* const out = output_buffer();
  const byte* const in = input_buffer(0);
  // The harness waits for its own stream only, so this times the call and not the fill.
  add_row({"distributed/fill_async returning/" + size_name(bytes),
           bytes,
           bytes,
           {{"thrust_ext", [=] { static_cast<void>(thrust_ext::fill_async(out, out + bytes, 7)); }},
            {"flat", [=] { thrust::fill_n(thrust::device, out, bytes, 7); }}},
           [] { machine::require(cudaDeviceSynchronize()); }});

  // Pinning takes a while, so it is left until this row runs.
  const auto on_host = [bytes]() -> thrust_ext::distributed_vector<byte>& {
    static thrust_ext::distributed_vector<byte> vector(bytes, {place::host()});
    return vector;
  };
  const auto host_bytes = [=] { return on_host().segments()[0].data(); };
  row job{"distributed/GPU to host/" + size_name(bytes),
          bytes,
          bytes,
          {{"thrust_ext", [=] { thrust_ext::transform(in_segments(in, bytes, 1), on_host(), add_one{}); },
            [=] { thrust::transform(stock(), in, in + bytes, out, add_one{}); }},
           {"ceiling", [=] { machine::require(cudaMemcpy(host_bytes(), in, bytes, cudaMemcpyDeviceToHost)); },
            copy_ceiling(bytes).call}}};
  job.collect_output = [=] {
    machine::require(cudaMemcpy(out, host_bytes(), bytes, cudaMemcpyHostToDevice));
  };
  add_row(job);
}
#endif

}  // namespace

void add_distributed_rows() {
  const size_t bytes = machine::large_bytes();
  byte* const out = output_buffer();
  const byte* const in = input_buffer(0);
  const auto outputs = in_segments(out, bytes, 8);
  const auto inputs = in_segments(in, bytes, 8);
  add_row({"distributed/fill 8 segments/" + size_name(bytes),
           bytes,
           bytes,
           {{"thrust_ext", [=] { thrust_ext::fill(outputs, 7); }},
            {"flat", [=] { thrust::fill_n(thrust::device, out, bytes, 7); }}}});
  add_row({"distributed/transform 8 segments/" + size_name(bytes),
           2 * bytes,
           bytes,
           {{"thrust_ext", [=] { thrust_ext::transform(inputs, outputs, add_one{}); }},
            {"flat", [=] { thrust::transform(thrust::device, in, in + bytes, out, add_one{}); }}}});
#if THRUST_EXT_HAS_CUDA
  add_gpu_rows(bytes);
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
  job.collect_output = [=] { machine::copy_at_ceiling(output_buffer(), block, bytes); };
  add_row(job);
}
#endif
