// With THRUST_EXT_EXPLAIN, the trace names each call that is left to stock, and why.
#pragma once

#include <thrust_ext/dispatch/user_overloads.h>

#include <utility>

THRUST_NAMESPACE_BEGIN
namespace system::detail::generic {
struct thrust_ext_lookup;
}  // namespace system::detail::generic
THRUST_NAMESPACE_END

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

// Lives through one call. What stock calls in the course of it is not reported again.
class explanation {
 public:
  explanation(const char* algorithm, reason blamed) : algorithm_(algorithm) {
    // Where the system has no form of the algorithm, the one that stock builds it on knows the reason.
    if (depth()++ == 0 || pending_reason() == reason::policy) {
      pending_reason() = blamed;
    }
  }
  explanation(const explanation&) = delete;
  explanation& operator=(const explanation&) = delete;

  ~explanation() {
    constexpr const char* reasons[] = {"policy", "iterator", "element", "functor", "overload", "size"};
    if (--depth() == 0 && pending_reason() != reason::none && trace_enabled()) {
      std::fprintf(stderr, "thrust_ext: algorithm=%s path=stock reason=%s\n", algorithm_,
                   reasons[static_cast<size_t>(pending_reason())]);
    }
  }

 private:
  static unsigned& depth() {
    static thread_local unsigned calls = 0;
    return calls;
  }

  const char* algorithm_;
};

// A policy as it goes on, past the overloads below. Its second argument leads lookup to Thrust's generic
// algorithms, which may not be declared yet.
template <class Policy, class = thrust::system::detail::generic::thrust_ext_lookup>
struct explained : Policy {};

template <class Policy>
std::enable_if_t<!std::is_final_v<Policy>, Policy> policy_to_explain(const policy_base<Policy>&);
template <class Policy>
void policy_to_explain(const explained<Policy>&) = delete;
template <class Policy>
void policy_to_explain(const probe::unlisted<Policy>&) = delete;

}  // namespace detail
THRUST_EXT_NAMESPACE_END

#ifdef __CUDA_ARCH__
#define THRUST_EXT_EXPLAIN_CALL(name, blamed)
#else
#define THRUST_EXT_EXPLAIN_CALL(name, blamed) const ::thrust_ext::detail::explanation scope(#name, blamed)
#endif

// Catches the calls that are not ours, where the program makes them or where Thrust dispatches them.
#define THRUST_EXT_DEFINE_CATCH(name)                                                                   \
  THRUST_EXT_NO_EXEC_CHECK                                                                              \
  template <class Given, class... Arguments,                                                            \
            class Policy = decltype(::thrust_ext::detail::policy_to_explain(::std::declval<Given&>())), \
            class Call =                                                                                \
                ::thrust_ext::detail::is_ours<::thrust_ext::detail::names::name, Policy, Arguments...>, \
            ::std::enable_if_t<!Call::value, int> = 0>                                                  \
  THRUST_EXT_HOST_DEVICE auto name(const Given& policy, Arguments... arguments) {                       \
    THRUST_EXT_EXPLAIN_CALL(name, Call::blamed);                                                        \
    return name(                                                                                        \
        static_cast<::thrust_ext::detail::explained<Policy>&>(::thrust_ext::detail::derived(policy)),   \
        arguments...);                                                                                  \
  }

THRUST_NAMESPACE_BEGIN
THRUST_EXT_FOR_EACH_ALGORITHM(THRUST_EXT_DEFINE_CATCH)
THRUST_NAMESPACE_END

#undef THRUST_EXT_DEFINE_CATCH
