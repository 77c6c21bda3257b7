// Transforms of ranges in memory, with functors as people write them.
#include <perf/elements.h>
#include <perf/lose/duels.h>
#include <thrust/copy.h>
#include <thrust/transform.h>

#include <cuda/functional>

namespace lose {
namespace {

template <class Out, class In = Out>
struct plus_one {
  HOST_DEVICE Out operator()(In x) const { return static_cast<Out>(x + 1); }
};

template <class T>
struct clamp_to {
  T low, high;
  HOST_DEVICE T operator()(T x) const { return x < low ? low : x > high ? high : x; }
};

template <class T>
struct heavy {
  HOST_DEVICE T operator()(T x) const { return static_cast<T>(stir(low_bits(x), 100) >> 25U); }
};

// One element in 32 takes far longer than the rest.
template <class T>
struct divergent {
  HOST_DEVICE T operator()(T x) const {
    return static_cast<T>(stir(low_bits(x), low_bits(x) % 32 == 0 ? 300 : 2) >> 25U);
  }
};

template <class T>
struct look_up {
  const T* table;
  std::uint32_t mask;
  HOST_DEVICE T operator()(T x) const { return table[low_bits(x) * 0x9E3779B1U >> 8U & mask]; }
};

template <class T>
struct blur_by_address {
  HOST_DEVICE T operator()(const T& x) const { return static_cast<T>(((&x)[-1] + x + x + (&x)[1]) / 4); }
};

template <class T>
struct stir_one_member {
  HOST_DEVICE T operator()(T x) const {
    x.members[0] = static_cast<byte>(stir(low_bits(x), 100));
    return x;
  }
};

template <class Out, class In, class Op>
void add_unary(const std::string& name, Op op, size_t max_bytes = SIZE_MAX) {
  const std::string types = type_name<In>() + (std::is_same_v<In, Out> ? "" : " to " + type_name<Out>());
  add_duels<Out>(name + ", " + types,
                 [op, in = input<In>()](const auto& policy, Out* out, size_t count) {
                   thrust::transform(policy, in, in + count, out, op);
                 },
                 {max_bytes, sizeof(In)});
}

// Through a pointer to const, so that this shares its code with `add_unary`.
template <class T, class Op>
void add_both_ways(const std::string& name, Op op) {
  add_unary<T, T>(name, op);
  add_duels<T>(name + " in place, " + type_name<T>(), [op](const auto& policy, T* out, size_t count) {
    const T* const in = out;
    thrust::transform(policy, in, in + count, out, op);
  });
}

// `make_op()` is called beside the transform, so that the compiler sees its literals as it does in a program.
template <class Out, class In, class MakeOp>
void add_known(const std::string& name, MakeOp make_op) {
  add_duels<Out>(name + ", " + type_name<In>(),
                 [make_op, in = input<In>()](const auto& policy, Out* out, size_t count) {
                   thrust::transform(policy, in, in + count, out, make_op());
                 },
                 {SIZE_MAX, sizeof(In)});
}

template <class Out, class In, class Op>
void add_binary(const std::string& name, Op op, bool is_in_place = false) {
  add_duels<Out>(name + (is_in_place ? " in place, " : ", ") + type_name<In>(),
                 [=, in = input<In>(0), other = input<In>(1)](const auto& policy, Out* out, size_t count) {
                   thrust::transform(policy, in, in + count,
                                     is_in_place ? reinterpret_cast<const In*>(out) : other, out, op);
                 },
                 {SIZE_MAX, sizeof(In)});
}

template <class T>
void add_unknown_functors(T middle) {
  const auto low = static_cast<T>(middle * 9 / 10);
  add_both_ways<T>("trivial", plus_one<T>{});
  add_unary<T, T>("capturing", clamp_to<T>{low, middle});
  add_unary<T, T>("heavy", heavy<T>{}, slow_call_limit_bytes());
  add_unary<T, T>("divergent", divergent<T>{}, slow_call_limit_bytes());
  add_unary<T, T>("large table", look_up<T>{input<T>(1), 65535}, 128 * mib);
  add_unary<T, T>("stencil", blur_by_address<T>{});
}

void add_known_functors() {
  using namespace thrust::placeholders;
  add_known<byte, byte>("_1 % 7", [] { return _1 % 7; });
  add_known<bool, byte>("_1 > 48", [] { return _1 > 48; });
  add_known<float, byte>("_1 * 0.1F", [] { return _1 * 0.1F; });
  add_known<float, float>("_1 * 2.0", [] { return _1 * 2.0; });
  add_known<float, float>("_1 over 2.0F", [] { return _1 / 2.0F; });
  add_known<std::uint64_t, std::uint64_t>("_1 * 2", [] { return _1 * 2U; });
  add_binary<byte, byte>("plus<>", ::cuda::std::plus<>{});
  add_binary<bool, double>("less", ::cuda::std::less<double>{});
  add_binary<std::uint64_t, std::uint64_t>("multiplies", ::cuda::std::multiplies<>{});
  add_binary<float, float>("a * _1 + _2", 0.5F * _1 + _2, true);
}

// On TBB, stock builds these on transform.
void add_indirect_calls() {
  add_duels<byte>("copy, int64 to int8",
                  [in = input<std::int64_t>()](const auto& policy, byte* out, size_t count) {
                    thrust::copy(policy, in, in + count, out);
                  },
                  {SIZE_MAX, 8});
  add_duels<float>("copy, float", [in = input<float>()](const auto& policy, float* out, size_t count) {
    thrust::copy(policy, in, in + count, out);
  });
}

void add_functor_duels() {
  add_unknown_functors<byte>(48);
  add_unknown_functors<float>(1e-9F);
  add_unary<double, double>("trivial", plus_one<double>{});
  add_unary<float, byte>("trivial", plus_one<float, byte>{});
  add_unary<std::uint16_t, byte>("trivial", plus_one<std::uint16_t, byte>{});
  add_unary<byte, std::uint16_t>("trivial", plus_one<byte, std::uint16_t>{});
  add_unary<byte, byte>("proclaim_copyable_arguments", ::cuda::proclaim_copyable_arguments(plus_one<byte>{}));
  add_both_ways<rgb>("one member", change_one_member<rgb>{});
  add_both_ways<record<float, 8>>("one member", change_one_member<record<float, 8>>{});
  add_unary<record<double, 6>, record<double, 6>>("one member", change_one_member<record<double, 6>>{});
  add_unary<rgb, rgb>("heavy", stir_one_member<rgb>{}, slow_call_limit_bytes());
  add_unary<record<int, 16>, record<int, 16>>("heavy", stir_one_member<record<int, 16>>{}, 128 * mib);
  add_known_functors();
  if constexpr (!THRUST_EXT_HAS_CUDA) {
    add_indirect_calls();
  }
}

const listed_in functor_duels(other_duels, add_functor_duels);

}  // namespace
}  // namespace lose
