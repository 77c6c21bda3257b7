// partition, stable_partition and their _copy forms, on TBB and OpenMP.
#pragma once

#include <thrust_ext/algorithm/compactions.h>
#include <thrust_ext/system/cpp/host_partition.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class System, bool IsStable>
struct partition_in_place {
  template <class Range, class Stencil, class Predicate>
  static auto rewrite(Range first, Range last, Stencil stencil, Predicate predicate) {
    constexpr reason why = detail::first_of(why_not_movable<Range>, why_not_block_inputs<Stencil>);
    // Stock's `partition` runs on one thread on every system.
    constexpr bool stock_is_parallel = IsStable && System::stock_shares_copy_if;
    constexpr bool has_program_code = applies_program_code<Predicate, Stencil> || is_opaque<Range>;
    using call =
        block_call<System, stock_is_parallel, detail::ordered_below(has_program_code, stock_is_parallel),
                   !IsStable, bool, Predicate, Range, Stencil>;
    const auto partition = [=]([[maybe_unused]] auto& policy, size_t count, auto taken) {
      if constexpr (IsStable) {
        Predicate own = predicate;
        return cpp::partition_stably<decltype(taken), value_t<Range>>(
            policy, count, detail::marks_of<decltype(taken), true, handed::raw>(stencil, own),
            detail::operand_of(first));
      } else {
        const cpp::marks_answers<true, shown::element, Predicate, operand_t<Stencil>> marker{
            predicate, detail::operand_of(stencil)};
        return cpp::partition_as_stock<decltype(taken), value_t<Range>>(count, marker,
                                                                        detail::operand_of(first));
      }
    };
    return detail::compaction_job<call, why, IsStable ? 1 : cpp::min_swapped_elements>(first, last, partition)
        .returning(offset_from{first});
  }

  template <class Range, class Predicate>
  static auto rewrite(Range first, Range last, Predicate predicate) {
    return partition_in_place::rewrite(first, last, first, predicate);
  }
};

template <class System>
struct algorithm<names::partition, System, if_host_threads<System>> : partition_in_place<System, false> {};

template <class System>
struct algorithm<names::stable_partition, System, if_host_threads<System>>
    : partition_in_place<System, true> {};

template <class System>
struct copying_partition {
  template <class Input, class Stencil, class Trues, class Falses, class Predicate>
  static auto rewrite(Input first, Input last, Stencil stencil, Trues trues, Falses falses,
                      Predicate predicate) {
    constexpr reason why =
        detail::first_of(why_not_block_inputs<Input, Stencil>, why_not_block_outputs<Trues, Falses>);
    const auto partition = [=](auto& /*policy*/, size_t count, auto call) {
      Predicate own = predicate;
      const auto in = detail::operand_of(first);
      return cpp::compact<decltype(call)>(
          count, detail::marks_of<decltype(call), true, handed::raw>(stencil, own),
          cpp::column(in, detail::operand_of(trues)), cpp::column<false>(in, detail::operand_of(falses)));
    };
    constexpr bool has_program_code = applies_program_code<Predicate, Stencil> ||
                                      copies_with_program_code<Input, Trues> ||
                                      copies_with_program_code<Input, Falses>;
    return detail::compaction_job<
               compaction_call<System, has_program_code, Predicate, Input, Stencil, Trues, Falses>, why>(
               first, last, partition)
        .returning([=](auto marked) {
          return ::cuda::std::make_pair(
              offset_from{trues}(marked),
              offset_from{falses}(static_cast<decltype(marked)>(last - first) - marked));
        });
  }

  template <class Input, class Trues, class Falses, class Predicate>
  static auto rewrite(Input first, Input last, Trues trues, Falses falses, Predicate predicate) {
    return copying_partition::rewrite(first, last, first, trues, falses, predicate);
  }
};

template <class System>
struct algorithm<names::partition_copy, System, if_host_threads<System>> : copying_partition<System> {};

template <class System>
struct algorithm<names::stable_partition_copy, System, if_host_threads<System>> : copying_partition<System> {
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END
