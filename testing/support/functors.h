// Functors that the tests of transforms share.
#pragma once

#include <testing/support/elements.h>
#include <thrust_ext/detail/arithmetic.h>

// Each byte of the result depends on its place and on a byte of the argument.
template <class Out, class In>
struct scramble {
  THRUST_EXT_HOST_DEVICE Out operator()(In in) const {
    Out out{};
    for (size_t i = 0; i < thrust_ext::detail::larger(sizeof(Out), sizeof(In)); ++i) {
      byte& target = reinterpret_cast<byte*>(&out)[i % sizeof(Out)];
      target = static_cast<byte>((3 * target + reinterpret_cast<const byte*>(&in)[i % sizeof(In)] + i) % 128);
    }
    return out;
  }
};

template <class Out, class In>
struct scramble_by_reference {
  THRUST_EXT_HOST_DEVICE Out operator()(const In& in) const { return scramble<Out, In>{}(in); }
};
