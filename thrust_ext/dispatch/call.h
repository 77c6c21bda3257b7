// Decides whether a call is ours, and then runs its job or calls stock. Nothing else calls stock.
#pragma once

#include <thrust_ext/dispatch/functors/inner_calls.h>
#include <thrust_ext/dispatch/iterators/lowering.h>
#include <thrust_ext/dispatch/job.h>
#include <thrust_ext/dispatch/routes.h>
#include <thrust_ext/dispatch/systems.h>
#if THRUST_EXT_HAS_CUDA
#include <thrust_ext/dispatch/cuda/one_wait.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class Enable, class Algorithm, class... Arguments>
inline constexpr reason why_not_rewritten = reason::algorithm;

template <class Algorithm, class... Arguments>
inline constexpr reason why_not_rewritten<
    std::void_t<decltype(Algorithm::rewrite(std::declval<const Arguments&>()...))>, Algorithm, Arguments...> =
    decltype(Algorithm::rewrite(std::declval<const Arguments&>()...))::why;

// Each question is asked only if those before it have passed, because it may not compile otherwise.
template <class Name, class Policy, class First = void, class... Others>
constexpr reason find_reason() {
  using system = system_of<Policy>;
  if constexpr (!is_served<Policy>) {
    return reason::policy;
  } else if constexpr (std::is_base_of_v<unserved, algorithm<Name, system>>) {
    return reason::algorithm;
  } else if constexpr (constexpr bool mends = mends_stock<void, algorithm<Name, system>, First, Others...>;
                       !mends && probe::is_inner_call<First, Others...>) {
    return reason::inner;
  } else if constexpr (!mends && !system::is_cuda && !is_array<First> &&
                       why_unreadable<First> != reason::none) {
    return why_unreadable<First>;  // A rewrite subtracts iterators, which CUDA's always allow.
  } else if constexpr (THRUST_EXT_HAS_DEVICE_CODE && !mends && !system::is_parallel &&
                       !(std::is_trivially_copy_constructible_v<Others> && ...)) {
    return reason::copying;  // The call may be a kernel's, with an argument that the host cannot copy.
  } else if constexpr (Name::template is_overloaded<Policy, First, Others...>) {
    return reason::overload;  // Its arguments may mean nothing to a rewrite.
  } else if constexpr (constexpr reason why =
                           why_not_rewritten<void, algorithm<Name, system>, First, Others...>;
                       why != reason::none) {
    return why;
  } else {
    return detail::unless(!Name::template has_overloaded_foundation<Policy, First, Others...>,
                          reason::overload);
  }
}

// Why no primitive takes a call with these types.
template <class Name, class Policy, class... Arguments>
inline constexpr reason why_no_job = detail::find_reason<Name, Policy, Arguments...>();

// Why no call with these types is ours.
template <class Name, class Policy, class... Arguments>
inline constexpr reason why_left =
#if THRUST_EXT_HAS_CUDA
    why_no_job<Name, Policy, Arguments...> != reason::none
        ? detail::why_not_one_wait<Name, Policy, Arguments...>(why_no_job<Name, Policy, Arguments...>)
        :
#endif
        why_no_job<Name, Policy, Arguments...>;

template <class First, class Second, class... Others>
inline constexpr bool has_count = std::is_integral_v<Second>;

// Always inlined, so that a call which is too short to take costs only the test of its size, even at -Os.
template <class Algorithm, class... Arguments>
__attribute__((flatten)) THRUST_EXT_ALWAYS_INLINE auto job_of(const Arguments&... arguments) {
  return Algorithm::rewrite(arguments...);
}

// How an argument is passed to a function that is not inlined. Small ones go by value, because a reference
// would force the caller to keep them in memory.
template <class T>
using parameter_t =
    std::conditional_t<std::is_trivially_copy_constructible_v<T> && !std::is_volatile_v<T> && sizeof(T) <= 16,
                       T, const T&>;

// In a function of its own, stock's call is compiled as it is without us.
template <class Name, class Policy, class... Arguments>
__attribute__((noinline)) auto run_stock_apart(Policy& policy, parameter_t<Arguments>... arguments) {
  return Name::run_stock(policy, arguments...);
}

template <class Primitive, class Policy, class Found>
struct job_runner {
  using primitive = Primitive;

  Policy& policy;
  Found& found;
  size_t count;

  template <class... Operands>
  THRUST_EXT_ALWAYS_INLINE outcome operator()(Operands&&... operands) const {
    const reason why = Primitive::why_not_now(count, operands...);
    return why != reason::none ? outcome(why) : outcome(Primitive::run(policy, found, count, operands...));
  }
};

template <class Job, class Policy>
THRUST_EXT_ALWAYS_INLINE outcome try_job(Job& work, Policy& policy) {
  if (work.count < std::ptrdiff_t{Job::least_count}) {
    return reason::size;
  }
  using runner = job_runner<typename Job::primitive, Policy, decltype(work.found)>;
  return detail::is_disabled()
             ? reason::disabled
             : work.with_operands(runner{policy, work.found, static_cast<size_t>(work.count)});
}

template <class Name, class Policy, class... Arguments>
__attribute__((noinline)) auto run_job_or_stock(Policy& policy, parameter_t<Arguments>... arguments) {
  using system = system_of<Policy>;
  using result = decltype(Name::run_stock(policy, arguments...));
  auto work = detail::job_of<algorithm<Name, system>>(arguments...);
  const watch call(system{}, Name::text,
                   detail::count_from(work.count) * decltype(work)::primitive::element_bytes, reason::size);
  if (call.record(detail::try_job(work, policy))) {
    return static_cast<result>(work.finish(work.found));
  }
  // On a negative count, some of stock's host loops would never end. On CUDA stock throws, and so must we.
  if constexpr (!system::is_cuda && has_count<Arguments...>) {
    if (work.count < 0) {
      return static_cast<result>(work.finish(0));
    }
  }
  return detail::run_stock_apart<Name, Policy, Arguments...>(policy, arguments...);
}

// We call stock's loop from two places, where the program alone has one. Without `flatten` the compiler might
// stop inlining it.
template <class Name, class Policy, class... Arguments>
__attribute__((flatten)) THRUST_EXT_ALWAYS_INLINE auto run_stock_inline(Policy& policy,
                                                                        const Arguments&... arguments) {
  return Name::run_stock(policy, arguments...);
}

template <class Name, class Policy, class... Arguments>
inline constexpr size_t least_count_of =
    decltype(algorithm<Name, system_of<Policy>>::rewrite(std::declval<const Arguments&>()...))::least_count;

// Whether the report may miss a call whose length is a constant. Stock's loop then often becomes a few
// instructions, beside which even a test of the switches would show.
#ifdef THRUST_EXT_EXPLAIN
#define THRUST_EXT_IS_CONSTANT(count) false
#else
#define THRUST_EXT_IS_CONSTANT(count) __builtin_constant_p(count)
#endif

// A short call on the host may take only a few nanoseconds. So it goes straight to stock, after one test of
// its size and one of the switches.
template <class Name, class Policy, class... Arguments>
THRUST_EXT_ALWAYS_INLINE auto run_if_long(Policy& policy, const Arguments&... arguments) {
  using system = system_of<Policy>;
  if constexpr (!system::is_cuda && least_count_of<Name, Policy, Arguments...> > 1) {
    const auto work = detail::job_of<algorithm<Name, system>>(arguments...);
    const auto count = static_cast<size_t>(work.count);
    if (__builtin_expect(
            count < work.least_count &&
                ((!system::is_parallel && THRUST_EXT_IS_CONSTANT(count)) || !detail::is_watched()),
            true)) {
      if constexpr (!system::is_parallel && !std::is_base_of_v<has_long_stock, algorithm<Name, system>>) {
        return detail::run_stock_inline<Name>(policy, arguments...);
      } else {
        return Name::run_stock(policy, arguments...);
      }
    }
  }
  return detail::run_job_or_stock<Name, Policy, Arguments...>(policy, arguments...);
}

#if THRUST_EXT_HAS_CUDA
template <class Name, class Policy, class First, class... Others>
auto run_with_one_wait(Policy& policy, const First& first, const First& last, const Others&... others) {
  const size_t count = detail::count_from(last - first);
  const watch watched(cuda::system{}, Name::text, count * survey_of<First>.memory.bytes, reason::size);
  cuda::one_wait call(cuda::stream_of(policy), count != 0 && !detail::is_disabled());
  wrapped::stock_policy<Policy&> stock(policy);
  if (watched.record(call.slot() != nullptr  ? outcome("one_wait")
                     : count == 0            ? reason::size
                     : detail::is_disabled() ? reason::disabled
                                             : reason::pinned)) {
    stock.call = &call;
  }
  auto result = Name::run_as(stock, first, last, others...);
  call.wait();
  return result;
}
#endif

template <class Name, class Policy, class... Arguments>
THRUST_EXT_ALWAYS_INLINE auto run_call(Policy& policy, const Arguments&... arguments) {
  if constexpr (why_no_job<Name, Policy, Arguments...> == reason::none) {
    return detail::run_if_long<Name>(policy, arguments...);
  } else {
#if THRUST_EXT_HAS_CUDA
    return detail::run_with_one_wait<Name>(policy, arguments...);
#endif
  }
}

namespace wrapped {

// Stock builds other algorithms on its scans, which are wrong on a short OpenMP team. This takes those inner
// scans of a call that we have left to stock.
template <class Name, class Policy, class... Arguments>
auto run_mended(stock_policy<Policy&>& stock, const Arguments&... arguments) {
  auto work = algorithm<Name, system_of<Policy>>::rewrite(arguments...);
  if (detail::try_job(work, stock.policy).why == reason::none) {
    return work.finish(work.found);
  }
  using base = typename policy_system<Policy>::template stock_base<stock_policy<Policy&>>;
  return Name::run_as(static_cast<base&>(stock), arguments...);
}

}  // namespace wrapped

// Stock has parallel scans and a parallel `copy_if` only for TBB's tag, which stands for no policy.
template <class Name, class Tag, class... Arguments>
auto run_with_tag(Tag& tag, const Arguments&... arguments) {
  if constexpr (why_left<Name, Tag, Arguments...> == reason::none) {
    return detail::run_call<Name>(tag, arguments...);
  } else {
    return Name::run_as(Tag(), arguments...);
  }
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END
