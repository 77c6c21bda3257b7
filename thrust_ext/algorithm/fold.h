// The fold primitive: operands to one value. An algorithm tries it, and else calls stock.
#pragma once

#include <thrust_ext/dispatch/functors.h>
#include <thrust_ext/dispatch/overloads.h>
#include <thrust_ext/dispatch/user_overloads.h>
#include <thrust_ext/system/cpp/host_fold.h>

#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/system/cuda/cuda_fold.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

namespace probe {
THRUST_EXT_DECLARE_DECOYS(reduce, A, A);
THRUST_EXT_DECLARE_DECOYS(reduce, A, A, B);
THRUST_EXT_DECLARE_SYSTEM_DECOYS(reduce, A, A, B, C);
THRUST_EXT_DECLARE_DECOYS(transform_reduce, A, A, B, C, D);
THRUST_EXT_DEFINE_PROBE(reduce);
THRUST_EXT_DEFINE_PROBE(transform_reduce);

// On the host, stock builds every fold on these two.
template <class Policy, class Input, class Op>
using no_user_fold = std::conjunction<
    no_user_reduce<void, Policy, Input, Input, std::ptrdiff_t, visitor<Op>>,
    no_user_transform_reduce<void, Policy, Input, Input, visitor<Op>, std::ptrdiff_t, visitor<Op>>>;
}  // namespace probe

template <class Input>
using fold_operand_t = operand_t<Input, handed::value>;

// A fold gains by how it reads memory, so it takes no input that is only computed.
template <class Policy, class Input>
using is_foldable =
    std::conjunction<is_readable<Policy, Input>,
                     need<reason::iterator, std::bool_constant<survey_of<Input>.memory.runs != 0>>>;

template <class Op, class... Inputs>
using predicate_traits = functor_traits<bool, Op, fold_operand_t<Inputs>...>;

// Stock cannot show a predicate the element behind a wrapped reference, such as a device_vector's.
template <class... Inputs>
constexpr shown unless_wrapped(shown what) {
  return (std::is_reference_v<decltype(*std::declval<Inputs&>())> && ...) ? what : shown::const_copy;
}

template <class Policy, class Fold, class... Inputs>
using folder_of = folder<system_of<Policy>, Fold, fold_operand_t<Inputs>...>;

// `Choice::type` is the fold. It is named only once the inputs are known to be foldable.
template <class Policy, class Choice, class... Inputs>
struct system_folds : std::bool_constant<folder_of<Policy, typename Choice::type, Inputs...>::suits_functor> {
};

template <class Policy, class Choice, class... Inputs>
using may_fold = std::conjunction<is_foldable<Policy, Inputs>...,
                                  need<reason::functor, system_folds<Policy, Choice, Inputs...>>>;

// Whether `try_fold` can return false. If not, stock's algorithm is never compiled.
template <class Policy, class Fold, class... Inputs>
inline constexpr bool fold_may_decline = !folder_of<Policy, Fold, Inputs...>::takes_every_size;

// Returns whether `result` is set. `count` is positive.
THRUST_EXT_NO_EXEC_CHECK
template <class Policy, class Fold, class... Inputs>
THRUST_EXT_HOST_DEVICE THRUST_EXT_ALWAYS_INLINE bool try_fold(const char* algorithm, Policy& policy,
                                                              typename Fold::result& result,
                                                              std::ptrdiff_t count, Fold& fold,
                                                              Inputs... inputs) {
  if (THRUST_EXT_ON_HOST) {
    return folder_of<Policy, Fold, Inputs...>::try_fold(algorithm, policy, result, static_cast<size_t>(count),
                                                        fold, detail::operand_of<handed::value>(inputs)...);
  }
  // A call from a kernel runs in the calling thread, as on stock.
  if constexpr (!THRUST_EXT_ON_HOST && !fold_may_decline<Policy, Fold, Inputs...>) {
    result = fold.start(detail::operand_of<handed::value>(inputs)...);
    for (size_t i = 0; i < static_cast<size_t>(count) && !Fold::is_final(result); ++i) {
      fold.take(result, stretch<0>{i, 1}, (detail::operand_of<handed::value>(inputs) + i)...);
    }
  }
  return !fold_may_decline<Policy, Fold, Inputs...>;
}

// Stock's CUDA reductions wait even if the range is empty, and refuse one that is reversed.
THRUST_EXT_NO_EXEC_CHECK
template <class Policy>
THRUST_EXT_HOST_DEVICE void finish_empty_sum([[maybe_unused]] Policy& policy,
                                             [[maybe_unused]] std::ptrdiff_t count) {
#if THRUST_EXT_HAS_CUDA && !defined(__CUDA_ARCH__)
  if constexpr (runs_on_cuda<Policy>) {
    cuda::check(count == 0 ? cudaSuccess : cudaErrorInvalidValue,
                "thrust_ext: the range ends before it starts");
    cuda::check(thrust::cuda_cub::synchronize(policy), "thrust_ext: failed to synchronize");
    cuda::wait_as_stocks_buffer_does(policy);
  }
#endif
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
