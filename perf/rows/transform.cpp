// Contiguous transforms and generators. Stock is built with the same flags.
#include <perf/elements.h>
#include <perf/harness.h>
#include <thrust/sequence.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>

#include <algorithm>
#include <tuple>

#if THRUST_EXT_HAS_CUDA
#include <cuda_fp16.h>
#endif

namespace {

// `call(policy, out, count)` writes `count` elements, reading `input_bytes` for each.
template <class Out, class Call>
row writer_row(const std::string& name, size_t count, size_t input_bytes, Call call) {
  auto* const out = reinterpret_cast<Out*>(output_buffer());
  return {name,
          count * (sizeof(Out) + input_bytes),
          count * sizeof(Out),
          {{"thrust_ext", [=] { call(ours(), out, count); }}, {"stock", [=] { call(stock(), out, count); }}}};
}

// The largest of the ranges holds `bytes`. Input `i` starts `(i + 1) * skew` elements off alignment.
template <class Out, class... In, class Op, size_t... Index>
void add_transform(const std::string& name, size_t bytes, Op op, size_t skew,
                   std::index_sequence<Index...> /*inputs*/) {
  const std::tuple inputs{reinterpret_cast<const In*>(input_buffer(Index)) + (Index + 1) * skew...};
  row job = writer_row<Out>(name + "/" + size_name(bytes), bytes / std::max({sizeof(Out), sizeof(In)...}),
                            (sizeof(In) + ...), [=](const auto& policy, Out* out, size_t count) {
                              const auto run = [&](auto first, auto... others) {
                                thrust::transform(policy, first, first + count, others..., out, op);
                              };
                              std::apply(run, inputs);
                            });
  if (bytes >= machine::large_bytes()) {
    job.contenders.push_back(copy_baseline(bytes));
  }
  add_row(job);
}

template <class Out, class... In, class Op>
void add_transform(const std::string& name, size_t bytes, Op op, size_t skew = 0) {
  add_transform<Out, In...>(name, bytes, op, skew, std::index_sequence_for<In...>{});
}

template <class Out, class... In, class Op>
void add_case(const std::string& name, Op op, bool also_skewed = false) {
  add_transform<Out, In...>("transform/" + name, machine::large_bytes(), op);
  if (also_skewed) {
    add_transform<Out, In...>("transform/" + name + " +1", machine::large_bytes(), op, 1);
  }
  for (const size_t bytes : {4 * kib, 256 * kib, 4 * mib}) {
    add_transform<Out, In...>("transform, small/" + name, bytes, op);
  }
}

template <class T, class Call>
void add_generator(const std::string& algorithm, Call call) {
  const auto make_row = [&](const std::string& group, size_t bytes) {
    return writer_row<T>(group + algorithm + " " + element_name<T>() + "/" + size_name(bytes),
                         bytes / sizeof(T), 0, call);
  };
  row large = make_row("generate/", machine::large_bytes());
  large.contenders.push_back(memset_baseline(machine::large_bytes()));
  add_row(large);
  add_row(make_row("generate, small/", 4 * kib));
  add_row(make_row("generate, small/", mib));
}

template <class T>
struct triple_index {
  HOST_DEVICE T operator()(std::ptrdiff_t i) const { return static_cast<T>(3 * i); }
};

template <class T>
void add_sequence(const std::string& name) {
  add_generator<T>(
      name, [](const auto& policy, T* out, size_t count) { thrust::sequence(policy, out, out + count); });
}

template <class T>
void add_generators() {
  add_sequence<T>("sequence");
  add_generator<T>("tabulate", [](const auto& policy, T* out, size_t count) {
    thrust::tabulate(policy, out, out + count, triple_index<T>{});
  });
}

template <class T>
HOST_DEVICE T hash_200_rounds(T in) {
  std::uint32_t state = in;
  for (std::uint32_t round = 0; round < 200; ++round) {
    state = (state ^ (state >> 15U)) * 0x2C1B3C6DU + round;
  }
  return static_cast<T>(state);
}

HOST_DEVICE byte grey(const rgb& pixel) {
  return static_cast<byte>((77 * pixel.members[0] + 150 * pixel.members[1] + 29 * pixel.members[2]) >> 8);
}

}  // namespace

// Plain lambdas, as people write them for each system.
#if THRUST_EXT_HAS_CUDA
#define LAMBDA [] __device__
#else
#define LAMBDA []
#endif

void add_rows() {
  const auto increment = LAMBDA(byte x) {
    return static_cast<byte>(x + 1);
  };
  add_case<byte, byte>("bytes", increment, true);
  add_case<byte, byte>("bytes by reference", LAMBDA(const byte& x) { return static_cast<byte>(x + 1); });
  add_case<byte, byte, byte>("add bytes", ::cuda::std::plus<>{}, true);
  add_case<float, float, float>("add floats", ::cuda::std::plus<float>{}, true);
  add_case<rgb, rgb>(
      "RGB to BGR", LAMBDA(rgb x) { return rgb{{x.members[2], x.members[1], x.members[0]}}; }, true);
  add_case<point, point>(
      "scale 3 floats",
      LAMBDA(point x) { return point{{2 * x.members[0], 2 * x.members[1], 2 * x.members[2]}}; }, true);
  add_case<float, byte>("bytes to float", LAMBDA(byte x) { return static_cast<float>(x) * (1.0F / 255); });
  add_case<byte, float>("float to bytes", LAMBDA(float x) { return static_cast<byte>(x * 255); });
  add_case<byte, rgb>("RGB to grey", LAMBDA(rgb x) { return grey(x); });
  add_case<byte, rgb>("RGB to grey by reference", LAMBDA(const rgb& x) { return grey(x); });
#if THRUST_EXT_HAS_CUDA
  add_case<__half, float>("float to half", LAMBDA(float x) { return __float2half(x); });
#else
  add_case<std::uint64_t, std::uint64_t>(
      "scalar-only hash", LAMBDA(std::uint64_t x) { return machine::mix(x); });
#endif

  using namespace thrust::placeholders;
  add_transform<double, double>("transform/STREAM copy", machine::large_bytes(), _1);
  add_transform<double, double>("transform/STREAM scale", machine::large_bytes(), 3.0 * _1);
  add_transform<double, double, double>("transform/STREAM add", machine::large_bytes(), _1 + _2);
  add_transform<double, double, double>("transform/STREAM triad", machine::large_bytes(), _1 + 3.0 * _2);

  for (const size_t bytes : other_sizes()) {
    add_transform<byte, byte>("transform, by size/bytes", bytes, increment);
    if (bytes <= (THRUST_EXT_HAS_CUDA ? 64 * mib : 64 * kib)) {
      add_transform<byte, byte>(
          "transform, heavy/bytes", bytes, LAMBDA(byte x) { return hash_200_rounds(x); });
      add_transform<unsigned, unsigned>(
          "transform, heavy/4-byte", bytes, LAMBDA(unsigned x) { return hash_200_rounds(x); });
    }
  }

  add_generators<byte>();
  add_generators<std::uint16_t>();
  add_generators<int>();
  add_generators<std::int64_t>();
  add_sequence<float>("real sequence");
  add_sequence<double>("real sequence");
}
