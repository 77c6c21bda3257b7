// Sends checked views to the flat algorithms, to their system's rows, or to stock Thrust.
#pragma once

#include <thrust_ext/algorithm/all.h>
#include <thrust_ext/system/cpp/host_rows.h>
#include <thrust_ext/views/checks.h>

#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/system/cuda/cuda_rows.h>
#endif

#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include <cuda/std/tuple>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// A policy with a loop of its own keeps it.
template <class Policy, class T, class Op>
using maps_views = std::conjunction<is_served<Policy>, probe::no_user_loop<Policy, T*, Op>>;

// Transforms one element, given its number. This serves every view that its system does not take.
template <class Inputs, class T, class Op, class... In>
struct element_transform;

template <size_t... View, class T, class Op, class... In>
struct element_transform<std::index_sequence<View...>, T, Op, In...> {
  locator<1 + sizeof...(In)> elements;
  T* out;
  Op op;
  ::cuda::std::tuple<In*...> in;

  THRUST_EXT_HOST_DEVICE void operator()(size_t element) {
    const auto offset = elements.offset_bytes(element);
    detail::assign_result(*detail::offset_by(out, offset.of[0]), op,
                          *detail::offset_by(::cuda::std::get<View>(in), offset.of[View + 1])...);
  }
};

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, size_t Views, class T, class Op, class... In>
THRUST_EXT_HOST_DEVICE void transform_layout([[maybe_unused]] const char* algorithm, Policy& policy,
                                             const layout<Views>& shape, T* out, Op& op, In*... in) {
  using inputs = std::index_sequence_for<In...>;
  using one_by_one = element_transform<inputs, T, Op, In...>;
  if constexpr (maps_views<Policy, T, Op>::value) {
    if (THRUST_EXT_ON_HOST && detail::try_map_rows<functor_traits<T, Op, In*...>>(
                                  system_of<Policy>{}, algorithm, policy, shape, inputs{}, out, op, in...)) {
      return;
    }
  }
  thrust::for_each_n(policy, thrust::counting_iterator<size_t>(0), shape.elements(),
                     one_by_one{{shape, 0}, out, op, {in...}});
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class T, class Op, class First, class... Others>
THRUST_EXT_HOST_DEVICE void transform_flat(Policy& policy, T* out, size_t count, Op& op, First* first,
                                           Others*... others) {
  if constexpr (std::conjunction_v<is_served<Policy>, may_transform<Policy, T*, Op, First*, Others*...>>) {
    if (detail::try_map("transform", policy, out, static_cast<std::ptrdiff_t>(count), op, first, others...)) {
      return;
    }
  }
  thrust::transform(policy, first, first + count, others..., out, op);
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class T, size_t Rank, class Op, class... Inputs>
THRUST_EXT_HOST_DEVICE void transform_views(Policy& policy, const pitched_view<T, Rank>& out, Op& op,
                                            const Inputs&... inputs) {
  (detail::check_same_extents(out, inputs), ...);
  if (out.empty()) {
    return;
  }
  const auto shape = detail::checked_layout(out, inputs...);
  if (shape.rank == 1 && shape.has_contiguous_rows({{sizeof(T), sizeof(typename Inputs::element_type)...}})) {
    detail::transform_flat(policy, out.data_handle(), shape.elements(), op, inputs.data_handle()...);
  } else {
    detail::transform_layout("transform", policy, shape, out.data_handle(), op, inputs.data_handle()...);
  }
}

// A transform whose functor's exception reaches the caller. On OpenMP, stock's would end the program.
template <class Policy, class Out, class Op, class In, class... Others>
void transform_catching(const policy_base<Policy>& policy, Out* out, size_t count, Op op, In* in,
                        Others*... others) {
#ifdef _OPENMP
  if constexpr (std::is_same_v<system_of<Policy>, omp::system>) {
    const layout<2 + sizeof...(Others)> run{1, {{count, {{sizeof(Out), sizeof(In), sizeof(Others)...}}}}};
    detail::transform_layout("transform", detail::derived(policy), run, out, op, in, others...);
  } else
#endif
  {
    thrust::transform(policy, in, in + count, others..., out, op);
  }
}

template <class T>
struct constant_generator {
  T value;
  THRUST_EXT_HOST_DEVICE const T& operator()() const { return value; }
};

// Plain nested loops, which unroll where a kernel fills a small view of fixed size.
THRUST_EXT_NO_EXEC_CHECK
template <size_t Dimension, class T, size_t Rank, class Value>
THRUST_EXT_HOST_DEVICE void fill_nested(const pitched_view<T, Rank>& view, T* first, const Value& value) {
  if constexpr (Dimension == Rank) {
    *first = value;
  } else {
    for (size_t i = 0; i < view.extent(Dimension); ++i) {
      detail::fill_nested<Dimension + 1>(view, detail::offset_by(first, i * view.pitch_bytes(Dimension)),
                                         value);
    }
  }
}

THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class T, size_t Rank>
THRUST_EXT_HOST_DEVICE void fill_view(Policy& policy, const pitched_view<T, Rank>& view,
                                      const std::remove_cv_t<T>& value) {
  if (view.empty()) {
    return;
  }
  const layout<1> shape = detail::checked_layout(view);
  if (!THRUST_EXT_ON_HOST) {
    detail::fill_nested<0>(view, view.data_handle(), value);
  } else if constexpr (fills_runs<Policy, T> && !may_share_padding<T>()) {
    if (shape.rank == 1 && shape.has_contiguous_rows({{sizeof(T)}})) {
      detail::fill_elements("fill", policy, view.data_handle(), shape.elements(), value);
    } else {
      detail::fill_view_on(system_of<Policy>{}, policy, shape, view.data_handle(), value);
    }
  } else {
    constant_generator<std::remove_cv_t<T>> op{value};
    detail::transform_layout("fill", policy, shape, view.data_handle(), op);
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
